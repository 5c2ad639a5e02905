"""Seconds per fit called from Python, by pycollinear or by the fastest of its peers.

usage: fits.py ours|peers WORK ROWS COLUMNS OWN_VARIANCE [--by-rows]
"""

import contextlib
import io
import signal
import sys
import warnings

import numpy as np
from workload import best_seconds, sample

COMPONENTS, SEARCHED_COMPONENTS, FOLDS = 10, 30, 10


def ours(work, x, y):
    import pycollinear as pc

    models = {
        "ols": pc.LinearRegression(),
        "ridge": pc.Ridge(1 / len(x)),
        "tuned-ridge": pc.Ridge(),
        "ridge-loo": pc.Ridge("loo"),
        "pcr": pc.PCR(COMPONENTS),
        "pls": pc.PLS(COMPONENTS),
        "tuned-pls": pc.PLS(),
        "tuned-lasso": pc.Lasso(),
    }
    return best_seconds(lambda: models[work].fit(x, y))


def peers(work, x, y):
    """Each peer's name, and a call that does the work."""
    import fastridge
    import ikpls.fast_cross_validation.numpy
    import ikpls.numpy
    import sklearnex.decomposition
    import sklearnex.linear_model
    from sklearn import cross_decomposition, decomposition, linear_model
    from sklearn.pipeline import make_pipeline

    def fitting(model):
        return lambda: model.fit(x, y)

    def validated_pls(algorithm):
        def squared_errors(observed, predicted):
            return ((predicted - observed) ** 2).sum((1, 2))

        most, folds = min(SEARCHED_COMPONENTS, x.shape[1]), np.arange(len(x)) % FOLDS
        search = ikpls.fast_cross_validation.numpy.PLS(algorithm)
        errors = search.cross_validate(x, y, most, folds, squared_errors, n_jobs=1, verbose=0)
        ikpls.numpy.PLS(algorithm).fit(x, y, 1 + int(sum(errors.values()).argmin()))

    libraries = [
        ("scikit-learn", linear_model, decomposition),
        ("sklearnex", sklearnex.linear_model, sklearnex.decomposition),
    ]
    for name, linear, components in libraries:
        if work == "ols":
            yield name, fitting(linear.LinearRegression())
        elif work == "ridge":
            yield name, fitting(linear.Ridge(alpha=1.0))
        elif work == "pcr":
            yield name, fitting(make_pipeline(components.PCA(COMPONENTS), linear.LinearRegression()))
    if work in ("tuned-ridge", "ridge-loo"):
        yield "fastridge", fitting(fastridge.RidgeEM())
        yield "fastridge", fitting(fastridge.RidgeLOOCV())
        yield "scikit-learn", fitting(linear_model.RidgeCV(alphas=np.logspace(-4, 4, 50)))
    elif work == "tuned-lasso":
        yield "scikit-learn", fitting(linear_model.LassoLarsCV(cv=FOLDS))
        yield "scikit-learn", fitting(linear_model.LassoCV(cv=FOLDS))
    elif work == "pls":
        yield from (("ikpls", lambda it=it: ikpls.numpy.PLS(it).fit(x, y, COMPONENTS)) for it in (1, 2))
        yield "scikit-learn", fitting(cross_decomposition.PLSRegression(COMPONENTS))
    elif work == "tuned-pls":
        yield from (("ikpls", lambda it=it: validated_pls(it)) for it in (1, 2))


def fastest(calls):
    """The best time and its peer. A peer is abandoned once its time shows that it cannot win."""

    def abandon(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, abandon)
    times = []
    for name, call in calls:
        with contextlib.suppress(TimeoutError):
            signal.setitimer(signal.ITIMER_REAL, 3 + 2 * min(times)[0] if times else 0)
            times.append((best_seconds(call), name))
    signal.setitimer(signal.ITIMER_REAL, 0)
    return min(times)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    who, work, *shape = sys.argv[1:6]
    x, y = sample(*shape)
    x = x if "--by-rows" in sys.argv else np.asfortranarray(x)
    if who == "ours":
        print(ours(work, x, y))
    else:
        with contextlib.redirect_stdout(io.StringIO()):
            seconds, name = fastest(peers(work, x, y))
        print(f"{name},{seconds}")
