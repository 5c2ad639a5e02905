import os
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import pycollinear as pc
from conftest import houses
from pycollinear import _dask

METHODS = ["ols", "ridge", "pcr", "pls", "lasso"]
# Sorted, so that no partition has every zone.
FRAME = houses(24_000).sort_values("zone", ignore_index=True)


def assert_same_fit(ours, expected):
    assert list(ours.coefficients.term) == list(expected.coefficients.term)
    assert_allclose(ours.coefficients.estimate, expected.coefficients.estimate, rtol=1e-12)
    assert_allclose(ours.coefficients.std_error, expected.coefficients.std_error, rtol=1e-12)
    assert (ours.rows_used, ours.rows_dropped) == (expected.rows_used, expected.rows_dropped)
    assert ours.r2 == pytest.approx(expected.r2, rel=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", [{"y": "price"}, {"formula": "log(price) ~ area * zone", "weights": "w"}])
def test_a_fit_is_the_one_in_memory(method, model):
    ours = pc.fit(dd.from_pandas(FRAME, npartitions=11), method=method, **model)
    expected = pc.fit(FRAME, method=method, independent=True, **model)
    assert_same_fit(ours, expected)
    assert_allclose(ours.predict(FRAME[:50]).prediction, expected.predict(FRAME[:50]).prediction, rtol=1e-12)
    assert "not checked" in str(ours)
    assert "<svg" in ours._repr_html_()


@pytest.mark.parametrize("model", [{}, {"formula": "price ~ area + I(area^2) + zone"}])
def test_a_diagnosis_is_the_one_in_memory(model):
    ours, expected = pc.diagnose(dd.from_pandas(FRAME, npartitions=5), **model), pc.diagnose(FRAME, **model)
    assert_allclose(ours.predictors.vif, expected.predictors.vif, rtol=1e-12)
    assert_allclose(ours.terms.gvif, expected.terms.gvif, rtol=1e-12)
    assert (ours.severity, ours.rows_used, ours.to_dict()["outliers"]) == (
        expected.severity,
        expected.rows_used,
        None,
    )
    assert "not checked" in ours._repr_html_()


def test_rare_categories_and_empty_partitions_count_as_in_memory():
    frame = FRAME.assign(step=(FRAME.index > 20_000) + 0.5, kind="usual")
    frame.loc[23_000, "kind"] = "rare"
    frame.loc[22_000, ["step", "area"]] = [7.5, np.nan]
    frame.loc[12_000:15_999, "price"] = np.nan
    frame.loc[0, "step"] = 2.5
    frame["part"] = frame.index // 2000
    partitions, frame = dd.from_pandas(frame, npartitions=12).query("part != 9"), frame.query("part != 9")
    model = {"formula": "price ~ area + kind + factor(step)", "independent": True}
    assert_same_fit(pc.fit(partitions, **model), pc.fit(frame, **model))


@pytest.mark.parametrize(("column", "cause"), [("area", r"log\(area\)"), ("w", "negative")])
def test_a_bad_row_is_refused_with_its_place(column, cause):
    frame = FRAME.copy()
    frame.loc[18_004, column] = -1
    with pytest.raises(ValueError, match=f"partition 3, row 5.*{cause}"):
        pc.fit(dd.from_pandas(frame, npartitions=4), formula="price ~ log(area)", weights="w")


@pytest.mark.parametrize("options", [{"group": "zone"}, {"se": "hc3"}, {"loss": "huber"}], ids=str)
def test_what_needs_the_rows_is_refused(options):
    with pytest.raises(ValueError, match="rows"):
        pc.fit(dd.from_pandas(FRAME, npartitions=2), "price", **options)


def test_a_small_frame_gets_every_check(frame):
    assert pc.fit(dd.from_pandas(frame, npartitions=3), "price").to_dict() == pc.fit(frame, "price").to_dict()


def test_what_a_task_keeps_does_not_grow_with_its_rows():
    def kept(rows):
        frame = houses(rows)
        sample = _dask._sample(frame)
        return len(pickle.dumps((sample, _dask._summarise(frame, 0, ("fit", sample, {"y": "price"})))))

    assert kept(100_000) < 1.05 * kept(10_000)


def test_a_cluster_survives_a_worker_killed_while_it_holds_moments(tmp_path):
    parent, frame = os.getpid(), FRAME

    def partition(number):
        reads = tmp_path / str(number)
        with reads.open("a") as file:
            file.write(".")
        # The first read is for the sample.
        if number == 7 and reads.read_text() == ".." and os.getpid() != parent:
            os._exit(1)
        return pd.DataFrame(frame[number * 2000 : (number + 1) * 2000])

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster):
        ours = pc.fit(dd.from_map(partition, range(12), meta=FRAME[:0]), "price", method="pls")
    assert (tmp_path / "7").read_text() == "..."
    assert_same_fit(ours, pc.fit(FRAME, "price", method="pls", independent=True))
