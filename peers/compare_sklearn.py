"""Seconds for nested ten-fold validation of OLS, ridge, PCR, PLS and the mean in scikit-learn.

usage: compare_sklearn.py ROWS COLUMNS OWN_VARIANCE [GASOLINE.csv]

One PCA and one PLS fit per inner fold serve every component count, which is many times faster than
GridSearchCV. On large data one outer fold is timed, and counted ten times.
"""

import sys
import warnings

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from workload import best_seconds, sample

FOLDS = KFold(10, shuffle=True, random_state=1)


def standardised(x, train, test):
    scaler = StandardScaler()
    return scaler.fit_transform(x[train]), scaler.transform(x[test])


def path(model, z, y, new, count):
    """Predictions from 0 to `count` components, a column for each."""
    if count == 0:
        return np.full((len(new), 1), y.mean())
    if model is PCA:
        pca = PCA(count).fit(z)
        slopes = pca.components_ @ (z.T @ y) / pca.singular_values_**2
        steps = pca.transform(new) * slopes
    else:
        pls = PLSRegression(count, scale=False).fit(z, y)
        steps = pls.transform(new) * pls.y_loadings_[0]
    return y.mean() + np.cumsum(np.column_stack([np.zeros(len(new)), steps]), axis=1)


def outer_fold(x, y, train, test):
    """Each method's squared errors on the held-out rows."""
    (z, new), inner_x, inner_y = standardised(x, train, test), x[train], y[train]
    most = min(x.shape[1], len(train) * 9 // 10 - 1)
    errors = {PCA: 0, PLSRegression: 0}
    for fitted, held in FOLDS.split(inner_x):
        inner_z, inner_new = standardised(inner_x, fitted, held)
        for model in errors:
            predictions = path(model, inner_z, inner_y[fitted], inner_new, most)
            errors[model] += ((predictions - inner_y[held, None]) ** 2).sum(0)
    predictions = [path(model, z, inner_y, new, int(curve.argmin()))[:, -1] for model, curve in errors.items()]
    # BayesianRidge tunes its penalty by marginal likelihood, as the rule `reml` does.
    others = [BayesianRidge()] + [LinearRegression()] * (len(train) > x.shape[1])
    predictions += [model.fit(z, inner_y).predict(new) for model in others] + [inner_y.mean()]
    return [((prediction - y[test]) ** 2).sum() for prediction in predictions]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if len(sys.argv) > 4:
        table = np.genfromtxt(sys.argv[4], delimiter=",", names=True)
        x = np.column_stack([table[name] for name in table.dtype.names if name != "octane"])
        y = table["octane"]
    else:
        x, y = sample(*sys.argv[1:])
    folds = list(FOLDS.split(x))[: 1 if x.size > 10**6 else 10]
    print(best_seconds(lambda: [outer_fold(x, y, *fold) for fold in folds]) * 10 / len(folds))
