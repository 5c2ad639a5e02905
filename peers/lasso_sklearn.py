"""Seconds for a lasso path and for a tuned lasso in scikit-learn, from rows held in memory.

usage: lasso_sklearn.py lasso-path|lasso ROWS COLUMNS OWN_VARIANCE
"""

import sys
import warnings

import numpy as np
from sklearn.linear_model import LassoCV, LassoLarsCV, lars_path
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from workload import best_seconds, sample


def path(x, y):
    """Down to a thousandth of the largest penalty, as far as LassoCV's grid goes."""
    x, y = StandardScaler().fit_transform(x), y - y.mean()
    smallest = 1e-3 * np.abs(y @ x).max() / len(y)
    lars_path(x, y, Gram="auto", method="lasso", alpha_min=smallest, max_iter=10 * x.shape[1])


def tuned(model, x, y):
    pipeline = make_pipeline(StandardScaler(), model(cv=10))
    return best_seconds(lambda: pipeline.fit(x, y)), model.__name__


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    x, y = sample(*sys.argv[2:])
    if sys.argv[1] == "lasso-path":
        print(f"lasso-path,lars_path,{best_seconds(lambda: path(x, y))}")
    else:
        seconds, name = min(tuned(model, x, y) for model in (LassoLarsCV, LassoCV))
        print(f"lasso,{name},{seconds}")
