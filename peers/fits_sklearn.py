"""Seconds per fit in scikit-learn, on collinear data held in memory.

usage: fits_sklearn.py ROWS COLUMNS OWN_VARIANCE
"""

import sys
import warnings

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from workload import best_seconds, sample


def models(rows, columns):
    components = min(10, columns - 1)
    if rows > columns:
        yield "ols", LinearRegression()
    yield "ridge", Ridge(alpha=1.0)
    yield "ridge-loo", RidgeCV(alphas=np.logspace(-4, 4, 50))
    yield "pcr", make_pipeline(PCA(components), LinearRegression())
    yield "pls", PLSRegression(components)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    x, y = sample(*sys.argv[1:])
    for name, model in models(*x.shape):
        print(f"{name},scikit-learn,{best_seconds(lambda: model.fit(x, y))}")
