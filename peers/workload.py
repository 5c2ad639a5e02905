"""The data and the clock that the scikit-learn peers share."""

import time

import numpy as np


def sample(rows, columns, own):
    """Equicorrelated predictors of unit variance, and their mean plus noise as the response."""
    rows, columns, own = int(rows), int(columns), float(own)
    rng = np.random.default_rng(0)
    x = rng.normal(0, own**0.5, (rows, columns))
    x += rng.normal(0, (1 - own) ** 0.5, (rows, 1))
    return x, x.mean(1) + rng.standard_normal(rows)


def best_seconds(work):
    """The best of at least two runs and 0.7 seconds; one run if that takes over five seconds."""
    times = []
    while sum(times) < (5 if len(times) < 2 else 0.7):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
