import io
import json
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import pycollinear as pc
from conftest import collinear, collinear_json

CALLS = [
    ("diagnose", {}),
    ("diagnose", {"y": "price", "weights": "w"}),
    ("fit", {"y": "price"}),
    ("fit", {"formula": "log(price) ~ area * zone + I(rooms^2)", "weights": "w", "se": "hc3", "level": 0.9}),
    ("fit", {"y": "price", "method": "ridge", "k": "loo", "no_scale": True, "fill_missing": True}),
    ("fit", {"formula": "price ~ area + lag(price, 1)", "time": "sold", "horizon": 3, "method": "pls"}),
    ("fit", {"y": "price", "method": "pcr", "components": 0.9, "group": "zone"}),
    ("fit", {"y": "price", "method": "elastic_net", "penalty": "cv_1se", "l1_ratio": 0.5, "seed": 3}),
    ("fit", {"y": "price", "loss": "huber", "independent": True}),
    ("compare", {"y": "price", "folds": 4, "repeats": 1}),
]


def flags(options):
    for name, value in options.items():
        yield "-y" if name == "y" else "--" + name.replace("_", "-")
        if value is not True:
            yield value


def numbers(value):
    """A result without its sentences and row numbers, which are worded for the caller."""
    if isinstance(value, dict):
        return {key: numbers(item) for key, item in value.items() if key not in ("warnings", "line")}
    if isinstance(value, list):
        return [numbers(item) for item in value]
    return None if isinstance(value, str) and value.endswith(".") else value


def read_csv(text):
    return pl.read_csv(io.StringIO(text), infer_schema_length=None).to_pandas().fillna(np.nan)


@pytest.mark.parametrize(("verb", "options"), CALLS, ids=str)
def test_a_path_and_each_frame_give_exactly_the_programs_result(verb, options, frame, file):
    expected = collinear_json(verb, file, *flags(options))
    for data in (file, frame, pl.from_pandas(frame), frame.convert_dtypes(), frame.to_dict("list")):
        result = getattr(pc, verb)(data, **options).to_dict()
        assert numbers(result) == numbers(expected)
        assert len(result["warnings"]) == len(expected["warnings"])
        assert "--" not in json.dumps(result)


def test_a_result_prints_as_the_programs_text(file):
    result = pc.fit(file, formula="price ~ area + zone")
    assert f"{result}\n" == collinear("fit", file, "--formula", "price ~ area + zone")


@pytest.mark.parametrize("method", ["ridge", "pls", "lasso"])
def test_no_text_names_a_flag_of_the_program(method):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 70))).add_prefix("x")
    wide.loc[4, "x3"] = -999
    for result in (pc.diagnose(wide, "x0"), pc.fit(wide, "x0", method=method)):
        assert not re.search(r"--[a-z]|collinear [a-z]+ -", f"{result} {result.warnings}")


def test_a_suggested_call_runs_as_printed(frame):
    text = str(pc.diagnose(frame, "price", skip_lines=[2, 5], na=["?", -1]))
    call = re.search(r"pycollinear\.\w+\(.*\)", text)[0]
    assert eval(call, {"pycollinear": pc, "data": frame}).rows_used == len(frame) - 5


def test_the_page_styles_only_itself_and_keeps_names_as_text(frame):
    page = pc.fit(frame.rename(columns={"area": "<b>area"}), "price", method="ridge")._repr_html_()
    rules = re.search(r"<style>(.*?)</style>", page, re.DOTALL)[1].strip().splitlines()
    assert all(".collinear" in rule.replace("@media print {", "").split("{")[0] for rule in rules)
    assert "<svg" in page
    assert "<b>area" not in page


def test_tables_are_data_frames(frame):
    fit = pc.fit(frame, formula="price ~ area", method="ridge")
    assert list(fit.coefficients.term) == ["(Intercept)", "area"]
    assert fit.coefficients.std_error.dtype == float
    assert_frame_equal(fit.tables["coefficients"], fit.coefficients)
    assert pc.diagnose(frame, "price").predictors.set_index("term").vif["area"] > 10


def test_an_index_is_used_but_never_predicts(frame):
    expected = pc.fit(frame, formula="price ~ area", time="sold").coefficients
    for dated in (frame.set_index("sold"), frame.set_index("sold").to_period("D")):
        assert_frame_equal(pc.fit(dated, formula="price ~ area", time="sold").coefficients, expected)
    assert "rooms" not in list(pc.fit(frame.set_index("rooms"), "price").coefficients.term)


def test_a_categorical_keeps_its_reference_level(frame):
    frame["zone"] = pd.Categorical(frame.zone, ["south", "west", "north", "east"])
    terms = pc.fit(frame, formula="price ~ zone").coefficients.term
    assert list(terms) == ["(Intercept)", "zonenorth", "zoneeast"]


def test_a_categorical_of_numbers_is_no_response(frame):
    frame["grade"] = pd.Categorical(10 * (frame.area // 50).astype(int))
    with pytest.raises(ValueError, match="`grade`.*stored as categories"):
        pc.fit(frame, formula="grade ~ area")


def test_several_levels_of_an_index_can_order_the_rows(frame):
    frame = frame.drop(columns="sold").assign(year=2000 + frame.index // 4, quarter=1 + frame.index % 4)
    options = {"formula": "price ~ lag(area)", "time": "year,quarter"}
    assert pc.fit(frame.set_index(["year", "quarter"]), **options).r2 == pc.fit(frame, **options).r2


def test_saved_fits_pass_both_ways(frame, file, tmp_path):
    options = {"formula": "log(price) ~ area + rooms + zone", "method": "ridge"}
    collinear("fit", file, *flags(options), "--save", tmp_path / "theirs.json")
    fit = pc.fit(frame, **options)
    fit.save(tmp_path / "ours.json")
    printed = collinear("predict", tmp_path / "ours.json", file, "--keep", "id")
    assert printed == collinear("predict", tmp_path / "theirs.json", file, "--keep", "id")
    frame.index = frame.index[::-1]
    expected = read_csv(printed).astype({"unusual": "boolean"}).set_axis(frame.index)
    for each in (fit, pc.load(tmp_path / "theirs.json"), pickle.loads(pickle.dumps(fit))):
        assert_frame_equal(each.predict(frame, keep="id"), expected, check_like=True, check_exact=True)
        assert each.k == fit.k


def test_scores_and_residuals_are_the_programs(frame, file, tmp_path):
    saved, rows = tmp_path / "fit.json", tmp_path / "rows.csv"
    collinear("fit", file, "-y", "price", "-m", "pls", "--save", saved, "--residuals", rows)
    fit = pc.fit(frame, "price", method="pls")
    assert fit.score(frame).rmse == collinear_json("score", saved, file)["rmse"]
    assert f"{pc.load(saved).score(file)}\n" == collinear("score", saved, file)
    assert_frame_equal(fit.residuals().eval("line = line + 1"), read_csv(rows.read_text()), check_exact=True)


def test_the_data_file_is_never_written_over(file):
    before, fit = file.read_bytes(), pc.fit(file, "price")
    for write in (fit.save, fit.to_html):
        with pytest.raises(ValueError, match="is the data file"):
            write(file)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, TypeError, "name the response"),
        ({"y": "prise"}, ValueError, "price"),
        ({"y": "price", "formula": "price ~ area"}, ValueError, "not both"),
        ({"y": "price", "wieghts": "w"}, TypeError, "did you mean 'weights'"),
        ({"y": "price", "weights": np.ones(120)}, ValueError, "a column's name"),
        ({"y": "price", "k": 1}, ValueError, 'k= needs method="ridge"'),
        ({"y": "price", "se": "cluster"}, ValueError, "group="),
        ({"y": "price", "level": 95}, ValueError, "between 0 and 1"),
        ({"formula": "log(price - 300) ~ area"}, ValueError, r"row \d"),
    ],
)
def test_errors_are_in_pythons_terms(frame, options, error, message):
    with pytest.raises(error, match=message) as caught:
        pc.fit(frame, **options)
    assert "--" not in str(caught.value)


def test_a_missing_file_is_pythons_error(tmp_path):
    for function in (pc.diagnose, pc.load, pc.simulate):
        with pytest.raises(FileNotFoundError, match="absent"):
            function(tmp_path / "absent")


def test_warnings_are_warnings(frame):
    with pytest.warns(pc.CollinearWarning, match="missing"):
        pc.fit(frame, formula="price ~ rooms")


def test_a_study_is_the_programs_from_a_path_or_a_dict(tmp_path):
    (tmp_path / "study.toml").write_text(
        "replications = 200\ndesign = { p = 4, n = [20, 30], correlation = [0.5, 0.9] }\n"
        'estimator = [{ method = "ols" }, { method = "ridge", k = "hkb" }]'
    )
    study = {
        "replications": 200,
        "design": {"p": np.int64(4), "n": range(20, 31, 10), "correlation": np.array([0.5, 0.9])},
        "estimator": [{"method": "ols"}, {"method": "ridge", "k": "hkb"}],
    }
    summary = collinear("simulate", tmp_path / "study.toml", "--seed", 5, "--out", tmp_path / "out")
    expected = read_csv((tmp_path / "out/results.csv").read_text())
    for description in (study, tmp_path / "study.toml"):
        results = pc.simulate(description, seed=5)
        assert_frame_equal(pickle.loads(pickle.dumps(results)), expected, check_exact=True, check_dtype=False)
        assert f"{results.report}\n" == summary
    with pytest.raises(ValueError, match="did you mean `design`"):
        pc.simulate({"desing": {}})


def test_a_study_reads_its_data_file_and_a_precision(file):
    design = {"predictors": {"file": file, "formula": "price ~ area + rooms"}}
    results = pc.simulate({"precision": 0.1, "design": design, "estimator": [{"method": "ols"}]})
    assert (results.query("measure == 'coef_mse'").estimate > 0).tolist() == [True]
