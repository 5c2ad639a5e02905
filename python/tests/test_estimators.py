import pickle
import re
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cross_decomposition, decomposition, linear_model
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import pycollinear as pc
from conftest import collinear, collinear_rows

TUNED = [pc.Ridge(), pc.Liu(), pc.KibriaLukman(), pc.PCR(), pc.PLS(), pc.Lasso(), pc.ElasticNet()]
FIXED = [
    pc.LinearRegression(),
    pc.Baseline(),
    pc.Ridge(0.01),
    pc.Liu(0.9),
    pc.KibriaLukman(0.001),
    pc.PCR(0.999),
    pc.PLS(2),
    pc.Lasso(0.01),
    pc.ElasticNet(0.01, 0.5),
]
X, Y = collinear_rows(80, 6)


@pytest.mark.parametrize("model", FIXED + TUNED, ids=repr)
def test_scikit_learn_accepts_it(model):
    excuse = {"check_sample_weight_equivalence_on_dense_data": "a self-tuned model's weights are not repeats"}
    check_estimator(model, expected_failed_checks=excuse if model in TUNED else None, on_skip=None)


def test_every_method_of_the_program_has_an_estimator():
    listed = re.search(r"possible values: (.*)]", collinear("fit", "-", "-y", "y", "-m", "?", status=2))[1]
    assert set(listed.split(", ")) == {model._method for model in FIXED + TUNED}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (pc.LinearRegression(), [linear_model.LinearRegression()]),
        (pc.Ridge(0.05), [linear_model.Ridge(0.05 * len(X))]),
        (pc.PCR(3), [decomposition.PCA(3), linear_model.LinearRegression()]),
        (pc.PLS(3), [cross_decomposition.PLSRegression(3)]),
        (pc.Lasso(0.1), [linear_model.Lasso(0.1, tol=1e-14, max_iter=10**5)]),
        (pc.ElasticNet(0.1, 0.3), [linear_model.ElasticNet(0.1, l1_ratio=0.3, tol=1e-14, max_iter=10**5)]),
    ],
    ids=repr,
)
def test_it_predicts_as_scikit_learn_does(ours, theirs):
    expected = make_pipeline(StandardScaler(), *theirs).fit(X, Y).predict(X)
    assert_allclose(ours.fit(X, Y).predict(X), expected, atol=1e-9)
    assert_allclose(X @ ours.coef_ + ours.intercept_, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(pc.PCR(3), decomposition.PCA(3)), (pc.PLS(3), cross_decomposition.PLSRegression(3, scale=False))],
    ids=repr,
)
def test_scores_are_scikit_learns(ours, theirs):
    z = (X - X.mean(0)) / X.std(0)
    expected, stored = theirs.fit(z, Y).transform(z), pickle.dumps(clone(ours).fit(X, Y))
    for scores in (
        ours.fit_transform(X, Y),
        pickle.loads(stored).transform(X),
        (X - X.mean(0)) @ ours.x_rotations_,
    ):
        assert_allclose(scores * np.sign(scores[0] * expected[0]), expected, atol=1e-9)
    assert ours.set_output(transform="pandas").transform(X).columns[2] == f"{ours._method}2"


def test_unscaled_weighted_ridge_is_scikit_learns():
    weights = 1 + np.arange(len(X)) % 2
    for intercept in (True, False):
        ours = pc.Ridge(3, scale=False, fit_intercept=intercept).fit(X, Y, weights)
        assert_allclose(
            ours.coef_, linear_model.Ridge(3, fit_intercept=intercept).fit(X, Y, weights / 1.5).coef_
        )


def test_wide_least_squares_is_the_shortest_answer_with_a_warning():
    with pytest.warns(pc.CollinearWarning, match="no unique answer"):
        model = pc.LinearRegression().fit(X[:5], Y[:5])
    assert_allclose(model.coef_, linear_model.LinearRegression().fit(X[:5], Y[:5]).coef_)
    assert_allclose(model.partial_fit(X[5:], Y[5:]).coef_, linear_model.LinearRegression().fit(X, Y).coef_)


def test_huber_is_near_statsmodels():
    y = Y + 200 * (np.arange(len(Y)) < 4)
    expected = sm.RLM(y, sm.add_constant(X)).fit(tol=1e-12, conv="coefs").params
    assert_allclose(pc.LinearRegression(loss="huber").fit(X, y).coef_, expected[1:], rtol=1e-3)


@pytest.mark.parametrize("splitter", [KFold(4), TimeSeriesSplit(4), GroupKFold(4)], ids=repr)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_a_splitter_chooses_as_a_grid_search_on_it_does(splitter):
    for seed in range(5):
        (x, y), groups = collinear_rows(80, 8, seed), np.arange(80) // 5
        search = GridSearchCV(
            pc.PLS(), {"components": range(9)}, cv=splitter, scoring="neg_mean_squared_error"
        )
        chosen = search.fit(x, y, groups=groups).best_params_["components"]
        assert pc.PLS(cv=splitter).fit(x, y, groups=groups).n_components_ == chosen


def test_groups_and_options_give_the_programs_fit():
    frame = pd.DataFrame(X).add_prefix("x").assign(y=Y, g=[f"g{i // 4:02}" for i in range(len(X))])
    expected = pc.fit(frame, "y", method="ridge", group="g", folds=4, seed=7)
    model = pc.Ridge(cv=4, random_state=7).fit(X, Y, groups=frame.g)
    assert model.k_ == pytest.approx(expected.k, rel=1e-9)
    assert model.k_ != pytest.approx(pc.Ridge(cv=4, random_state=7).fit(X, Y).k_)


@pytest.mark.parametrize("model", TUNED, ids=repr)
def test_each_response_is_fitted_by_itself(model):
    both = np.column_stack([Y, Y[::-1] + X[:, 0]])
    together = clone(model).fit(X, both)
    for column, y in enumerate(both.T):
        alone = clone(model).fit(X, y)
        assert_allclose(together.coef_[column], alone.coef_, rtol=1e-6, atol=1e-12)
        assert_allclose(together.predict_interval(X)[:, column], alone.predict_interval(X), rtol=1e-6)


def test_layouts_types_and_frames_agree():
    x, y = collinear_rows(4000, 6)
    x = np.round(x)
    names, expected = list("abcdef"), pc.Ridge().fit(x, y).coef_
    unaligned = np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape)
    reversed_twice = x[::-1, ::-1].copy()[::-1, ::-1]
    others = [np.asfortranarray(x), np.repeat(x, 2, 1)[:, ::2], reversed_twice, unaligned, x.tolist()]
    for other in [*others, x.astype("f4"), x.astype(">f8"), x.astype(int)]:
        assert_allclose(pc.Ridge().fit(other, y).coef_, expected, rtol=1e-9)
    frame = pd.DataFrame(x, columns=names)
    for other in [frame, frame.astype({"a": int, "b": "Float64"}), pl.DataFrame(x, schema=names)]:
        model = pc.Ridge().fit(other, pl.Series(y))
        assert_allclose(model.coef_, expected, rtol=1e-9)
        assert list(model.feature_names_in_) == names
        with pytest.raises(ValueError, match="same order"):
            model.predict(frame[names[::-1]])


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_x_is_read_in_place(layout):
    x, y = collinear_rows(20_000, 50)
    x = layout(x)
    tracemalloc.start()
    pc.Ridge().fit(x, y).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size * 8 / 10


def test_intervals_of_least_squares_are_statsmodels():
    expected = sm.OLS(Y, sm.add_constant(X)).fit().get_prediction().conf_int(obs=True, alpha=0.1)
    assert_allclose(pc.LinearRegression().fit(X, Y).predict_interval(X, 0.9), expected)


def test_a_pickle_has_the_intervals_and_not_the_rows():
    x, y = collinear_rows(6000, 5)
    stored = pickle.dumps(pc.PLS().fit(x, y))
    assert len(stored) < x.nbytes / 20
    assert_array_equal(pickle.loads(stored).predict_interval(x), pc.PLS().fit(x, y).predict_interval(x))


def test_changed_training_rows_are_never_used():
    for rows in (80, 6000):
        x, y = collinear_rows(rows, 5)
        new, model = x[:9].copy(), pc.Ridge().fit(x, y)
        expected = pc.Ridge().fit(x, y).predict_interval(new)
        x[7, 2] += 1
        y[:] = 0
        for copy in (model, pickle.loads(pickle.dumps(model))):
            assert_allclose(copy.predict(new), expected.mean(1))
            if rows == 80:
                assert_array_equal(copy.predict_interval(new), expected)
            else:
                with pytest.raises(ValueError, match="changed in place"):
                    copy.predict_interval(new)


@pytest.mark.parametrize("rows", [300, 12_000])
@pytest.mark.parametrize("model", [pc.LinearRegression(), *TUNED], ids=repr)
def test_any_stream_of_batches_gives_the_whole_fit(model, rows):
    x, y = collinear_rows(rows, 6)
    weights, streamed = 1 + np.arange(rows) % 3, clone(model)
    for batch in np.split(np.arange(rows), [1, 1, 3, 100, rows // 2]):
        streamed = pickle.loads(pickle.dumps(streamed.partial_fit(x[batch], y[batch], weights[batch])))
    assert_allclose(streamed.coef_, clone(model).fit(x, y, weights).coef_, rtol=1e-12, atol=1e-13)


def test_partial_fit_continues_a_fit_and_survives_a_bad_batch():
    model = pc.Ridge().fit(X[:50], Y[:50])
    with pytest.raises(ValueError, match="NaN"):
        model.partial_fit(X[50:] * np.nan, Y[50:])
    assert_allclose(model.partial_fit(X[50:], Y[50:]).coef_, pc.Ridge().fit(X, Y).coef_, rtol=1e-12)


def test_it_works_in_a_pipeline_under_cross_validation():
    ours = cross_val_score(make_pipeline(StandardScaler(), pc.LinearRegression()), X, Y)
    assert_allclose(ours, cross_val_score(linear_model.LinearRegression(), X, Y))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (pc.Ridge("gvc"), 'k="gvc" is not understood'),
        (pc.Ridge(-1), "zero or more"),
        (pc.Ridge([0.1, 1]), "a number or a rule's name"),
        (pc.PCR(7), "the rank is 6"),
        (pc.PLS(cv=1), "cv=1 is not allowed"),
        (pc.PLS(cv=iter([])), "cv gave no splits"),
        (pc.Ridge(loss="hubert"), '"huber" or "mm"'),
        (pc.Ridge(scale="no"), "True or False"),
    ],
)
def test_a_bad_parameter_is_explained(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, Y)
    assert not hasattr(model, "coef_")


def test_a_warning_names_the_column_and_the_callers_line():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "total": X[:, 0] + X[:, 1]})
    with pytest.warns(pc.CollinearWarning, match="total is aliased") as caught:
        pc.LinearRegression().fit(frame, Y)
    assert caught[0].filename == __file__


def test_an_error_names_the_column():
    frame = pd.DataFrame(X, columns=list("abcdef"))
    gap, model = frame.copy(), pc.PLS(2).fit(frame, Y)
    gap.loc[7, "c"] = np.nan
    calls = [model.predict, model.predict_interval, model.transform]
    calls += [lambda x: pc.Ridge().fit(x, Y), lambda x: pc.Ridge().partial_fit(x, Y)]
    for call in calls:
        for x in (gap, gap.astype("Float64"), pl.from_pandas(gap)):
            with pytest.raises(ValueError, match=r"column `c`: x\[7, 2\] is NaN"):
                call(x)
    for x in (frame.assign(e="north"), pl.from_pandas(frame.assign(e="north"))):
        with pytest.raises(ValueError, match="column `e` is not numbers.*pycollinear.fit"):
            pc.Ridge().fit(x, Y)
    with pytest.raises(ValueError, match=r"column `c`: y\[7\] is NaN"):
        pc.Ridge().fit(X, gap)
    with pytest.raises(ValueError, match=r"column `y\[:, 2\]`: y\[7\] is NaN"):
        pc.Ridge().partial_fit(X, gap.to_numpy())


def test_a_warning_comes_once_and_names_the_responses_that_it_is_about():
    x = np.column_stack([X, np.ones(len(X))])
    noise = Y - pc.LinearRegression().fit(X, Y).predict(X)
    with pytest.warns(pc.CollinearWarning) as caught:
        pc.Ridge().fit(x, pd.DataFrame({"noise": noise, "signal": Y, "more": -noise}))
    first, second = (str(warning.message) for warning in caught)
    assert first == "x6 is constant and was left out."
    assert re.match("For noise and more: .* no signal", second)


@pytest.mark.filterwarnings("error")
def test_partial_fit_warns_once_when_it_is_solved():
    x = np.column_stack([X, np.ones(len(X))])
    model = pc.Ridge(0.1).partial_fit(x[:1], Y[:1]).partial_fit(x[1:], Y[1:])
    with pytest.warns(pc.CollinearWarning, match="x6 is constant") as caught:
        model.predict(x)
    assert caught[0].filename == __file__
    assert model.coef_[6] == 0
