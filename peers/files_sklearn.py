"""From a CSV file to a ridge fit, and to predictions, with pandas or polars and scikit-learn.

    python files_sklearn.py FILE K

The response is the column y, and the predictors are the columns that start with x. K is the
penalty on the correlation scale. Each line printed is `work,reader,seconds`, without Python's
start-up and imports. `predict` writes the predictions alone, and `intervals` the four columns
that `collinear predict` writes.
"""

import os
import sys

import numpy as np
import pandas as pd
import polars as pl
import sklearn
from sklearn.linear_model import Ridge
from workload import best_seconds

path, k = sys.argv[1], float(sys.argv[2])
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def with_polars():
    frame = pl.read_csv(path)
    return frame.select(pl.selectors.starts_with("x")).to_numpy(writable=True), frame["y"].to_numpy()


def with_pandas():
    frame = pd.read_csv(path, engine="pyarrow")
    return frame.filter(regex="^x").to_numpy(copy=True), frame["y"].to_numpy()


def fit(read):
    """Scales in place, which is several times faster than StandardScaler."""
    x, y = read()
    means = x.mean(0)
    x -= means
    lengths = np.sqrt(np.einsum("ij,ij->j", x, x))
    x /= lengths
    model = Ridge(alpha=k, fit_intercept=False, copy_X=False, solver="cholesky").fit(x, y - y.mean())
    slopes = model.coef_ / lengths
    return y.mean() - means @ slopes, slopes


def predict(read, intercept, slopes):
    pl.DataFrame({"prediction": read()[0] @ slopes + intercept}).write_csv(os.devnull)


def intervals(read, intercept, slopes, means, loadings, weights):
    """Each row's variance and distance are weighted sums of its squared component scores."""
    x = read()[0]
    prediction, sums = x @ slopes + intercept, np.empty((len(x), 2))
    for first in range(0, len(x), 8192):
        scores = (x[first : first + 8192] - means) @ loadings
        sums[first : first + 8192] = np.square(scores, out=scores) @ weights
    margin = 1.96 * np.sqrt(1 + sums[:, 0])
    columns = {"prediction": prediction, "lower": prediction - margin, "upper": prediction + margin}
    pl.DataFrame({**columns, "unusual": sums[:, 1] > 1}).write_csv(os.devnull)


def pattern():
    x = with_polars()[0]
    eigenvalues, vectors = np.linalg.eigh(np.corrcoef(x, rowvar=False))
    weights = np.column_stack([eigenvalues / (eigenvalues + k) ** 2, 1 / eigenvalues])
    return x.mean(0), vectors / (x.std(0) * len(x) ** 0.5)[:, None], weights


model, components = fit(with_polars), pattern()
for name, read in [("polars", with_polars), ("pandas", with_pandas)]:
    print(f"fit,{name},{best_seconds(lambda: fit(read))}")
    print(f"predict,{name},{best_seconds(lambda: predict(read, *model))}")
    print(f"intervals,{name},{best_seconds(lambda: intervals(read, *model, *components))}")
