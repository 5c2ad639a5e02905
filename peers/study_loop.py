"""A study file run as a loop over scikit-learn and statsmodels: the speed peer for the lasso and robust bases.

usage: study_loop.py STUDY.toml [--replications N] [--workers N] [--seconds]

Writes each estimator's mean coef_mse and prediction_mse, with their errors, to standard output.
With --seconds it prints only the time that the replications took.
Covers one cell of random predictors with normal errors and outliers in y. The estimators are
least squares, the lasso and the elastic net by `cv`, and Huber's fit alone or under ridge's `hkb`.
"""

import argparse
import multiprocessing
import os
import time
import tomllib

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import ElasticNetCV
from study_numpy import FOLDS, population


def huber(z, y, shrink):
    """The intercept and slopes on unit-length columns. The rule takes the robust variance for s²."""
    fit = sm.RLM(y, sm.add_constant(z), M=sm.robust.norms.HuberT()).fit()
    slopes, (n, p) = fit.params[1:], z.shape
    if shrink:
        u, norm = fit.resid / fit.scale, fit.model.M
        variance = fit.scale**2 * (norm.psi(u) ** 2).sum() / (n - p - 1) / norm.psi_deriv(u).mean() ** 2
        gram = z.T @ z
        slopes = np.linalg.solve(gram + p * variance / (slopes @ slopes) * np.eye(p), gram @ slopes)
    return fit.params[0], slopes


def fit(estimator, z, y):
    if estimator.get("loss") == "huber":
        return huber(z, y, estimator["method"] == "ridge")
    if estimator["method"] == "ols":
        return y.mean(), np.linalg.lstsq(z, y)[0]
    ratio = 1.0 if estimator["method"] == "lasso" else estimator.get("l1_ratio", 0.5)
    net = ElasticNetCV(l1_ratio=ratio, cv=FOLDS).fit(z * np.sqrt(len(y)), y)
    return net.intercept_, net.coef_ * np.sqrt(len(y))


def replicate(task):
    study, replication = task
    cell, rng = study["design"], np.random.default_rng([study["seed"], replication])
    cov, beta = population(cell)
    n, sigma, outliers = cell["n"], cell["sigma"], cell.get("outliers", {"y": 0})
    x = rng.standard_normal((n, cell["p"])) @ np.linalg.cholesky(cov).T
    y = x @ beta + sigma * rng.standard_normal(n)
    y[: round(outliers["y"] * n)] += sigma * outliers.get("shift", 10)
    means = x.mean(0)
    lengths = np.linalg.norm(x - means, axis=0)
    losses = []
    for estimator in study["estimator"]:
        level, slopes = fit(estimator, (x - means) / lengths, y)
        error, intercept = slopes / lengths - beta, level - means @ (slopes / lengths)
        losses.append([error @ error, sigma**2 + intercept**2 + error @ cov @ error])
    return losses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study")
    parser.add_argument("--replications", type=int)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--seconds", action="store_true")
    args = parser.parse_args()
    with open(args.study, "rb") as file:
        study = tomllib.load(file)
    count = args.replications or study["replications"]
    with multiprocessing.Pool(args.workers) as pool:
        began = time.perf_counter()
        losses = np.array(pool.map(replicate, [(study, replication) for replication in range(count)]))
        seconds = time.perf_counter() - began
    if args.seconds:
        return print(seconds)
    print("estimator,measure,estimate,mcse")
    for estimator, means, spreads in zip(study["estimator"], losses.mean(0), losses.std(0, ddof=1)):
        for measure, mean, spread in zip(("coef_mse", "prediction_mse"), means, spreads):
            print(f"{estimator.get('name', estimator['method'])},{measure},{mean:.8g},{spread / np.sqrt(count):.3g}")


if __name__ == "__main__":
    main()
