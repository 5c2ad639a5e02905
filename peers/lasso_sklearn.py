"""Seconds for a lasso path in scikit-learn, from rows held in memory.

usage: lasso_sklearn.py ROWS COLUMNS OWN_VARIANCE
"""

import sys
import warnings

import numpy as np
from sklearn.linear_model import lars_path
from sklearn.preprocessing import StandardScaler
from workload import best_seconds, sample


def path(x, y):
    """Down to a thousandth of the largest penalty, as far as LassoCV's grid goes."""
    x, y = StandardScaler().fit_transform(x), y - y.mean()
    smallest = 1e-3 * np.abs(y @ x).max() / len(y)
    lars_path(x, y, Gram="auto", method="lasso", alpha_min=smallest, max_iter=10 * x.shape[1])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    x, y = sample(*sys.argv[1:])
    print(f"lasso-path,lars_path,{best_seconds(lambda: path(x, y))}")
