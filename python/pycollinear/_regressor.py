"""What every estimator shares: scikit-learn's conventions, around a compiled model."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import check_cv
from sklearn.utils.validation import validate_data

from . import _arrays, _native
from ._notices import warn
from ._types import Array, Names, Split

if TYPE_CHECKING:
    from typing_extensions import Self


class Regressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """The methods and attributes of every estimator."""

    _method: ClassVar[str]
    _tuned: ClassVar[tuple[str, ...]] = ()
    _model: _native.Model
    # Whether y had one dimension.
    _is_flat: bool
    _owes_warnings: bool
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Tune and fit the model.

        Parameters
        ----------
        X : array or data frame of shape (rows, predictors)
            A float64 array is read in place, in any layout.
        y : array of shape (rows,) or (rows, responses)
            Each response is tuned and fitted by itself.
        sample_weight : array of shape (rows,), optional
            Precision weights. A row of weight 0 is left out.
        groups : array of shape (rows,), optional
            Rows with one label are held out together. A splitter in `cv` is given the labels.
        """
        return self._fit(X, y, sample_weight, groups, project=False)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any, *, project: bool) -> Self:
        self.__dict__.pop("_model", None)
        request, x = self._request(), self._predictors(X, reset=True)
        responses, is_flat = self._responses(y, len(x))
        x, responses = _arrays.kept(x), _arrays.kept(responses)
        splits = self._splits(x, y, groups) if self._has_splitter() else None
        weights = _arrays.weights(sample_weight, len(x))
        if weights is not None and not weights.any():
            raise ValueError("every sample weight is zero; give some rows a positive weight")
        rows = (x, responses, weights, _arrays.codes(groups, len(x)), splits)
        self._model = _native.Model.fit(request, rows, self._names(y), project)
        self._is_flat, self._owes_warnings = is_flat, False
        warn(self._model.warnings())
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Add a batch of rows, of any size.

        The model is then the one that `fit` gives on all the rows so far, tuning included. Its
        memory does not grow with the rows, and it is solved only when it is next used. Any warnings
        come then.
        """
        if self._has_splitter():
            raise ValueError("partial_fit keeps no rows for a splitter to split; give cv a number of folds")
        earlier = self.__dict__.get("_model")
        request, x = self._request(), self._predictors(X, reset=earlier is None, least_rows=0)
        responses, is_flat = self._responses(y, len(x))
        rows = (x, responses, _arrays.weights(sample_weight, len(x)), None, None)
        self._model = _native.Model.partial_fit(request, rows, self._names(y), earlier)
        self._is_flat, self._owes_warnings = is_flat, True
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Predict each row of `X`, in the shape that `y` had."""
        predictions = self._fitted().predict(self._predictors(X))
        return predictions[0] if self._is_flat else predictions.T

    def predict_interval(
        self, X: ArrayLike, level: float = 0.95, sample_weight: ArrayLike | None = None
    ) -> Array:
        """Give each row's prediction interval, with shape (rows, 2), or (rows, responses, 2).

        The first call measures the model's error on its training rows, by cross-validation unless it
        is least squares. After a weighted fit, a new row has the mean weight unless it is given one.
        """
        model, x = self._fitted(), self._predictors(X)
        ends = model.intervals(x, level, _arrays.weights(sample_weight, len(x))).T
        if np.isnan(ends).any():
            warn(["Some intervals are undefined: the fit had too few rows, or a new row has no weight."])
        return ends if self._is_flat else ends.reshape(len(x), -1, 2)

    @property
    def coef_(self) -> Array:
        """The slopes in the data's units, with shape (predictors,) or (responses, predictors)."""
        slopes = self._fitted().coefficients()[:, 1:]
        slopes.flags.writeable = False
        return slopes[0] if self._is_flat else slopes

    @property
    def intercept_(self) -> Any:
        """The intercept, or an array with one for each response."""
        return self._per_response(self._fitted().coefficients()[:, 0])

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def _fitted(self) -> _native.Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        if self._owes_warnings:
            self._owes_warnings = False
            warn(self._model.warnings())
        return self._model

    def _names(self, y: Any) -> Names:
        predictors = self.__dict__.get("feature_names_in_")
        return None if predictors is None else predictors.tolist(), _arrays.column_names(y)

    def _chosen(self, name: str, kind: type = float) -> Any:
        column = self._tuned.index(name)
        return self._per_response(np.array([row[column] for row in self._fitted().tuning()], dtype=kind))

    def _per_response(self, values: NDArray[Any]) -> Any:
        return values[0].item() if self._is_flat else values

    def _has_splitter(self) -> bool:
        cv = self.__dict__.get("cv")
        return cv is not None and not isinstance(cv, Integral)

    def _splits(self, x: Array, y: ArrayLike, groups: ArrayLike | None) -> list[Split]:
        rows = np.arange(len(x), dtype=np.int64)
        splits = [
            (rows[training], rows[held_out]) for training, held_out in check_cv(self.cv).split(x, y, groups)
        ]
        if not splits:
            raise ValueError(
                "cv gave no splits; a generator serves only one fit, so give a list or a splitter"
            )
        return splits

    def _request(self) -> _native.Request:
        parameters = {**self.__dict__, "method": self._method}
        if self._has_splitter():
            del parameters["cv"]
        elif parameters.get("cv") is not None:
            # A number of folds would mean nothing to a default rule that needs none.
            parameters.update({name: "cv" for name in self._tuned[:1] if parameters[name] is None})
        if isinstance(seed := parameters.get("random_state"), np.random.RandomState):
            parameters["random_state"] = seed.randint(2**31)
        return _native.Request(parameters)

    def _predictors(self, X: Any, *, reset: bool = False, least_rows: int = 1) -> Array:
        """`X` as float64. The usual cases skip scikit-learn's checks, which take longer than a small fit."""
        x, names = _arrays.unwrapped(X)
        if _arrays.is_ready(x) and x.ndim == 2:
            if reset:
                self.n_features_in_ = x.shape[1]
                self.__dict__.pop("feature_names_in_", None)
                if names is not None:
                    self.feature_names_in_ = np.array(names, dtype=object)
            known = self.__dict__.get("feature_names_in_")
            if x.shape[1] == self.n_features_in_ and names == (known if known is None else known.tolist()):
                return x  # type: ignore[no-any-return]
        options = {"dtype": np.float64, "ensure_all_finite": False, "ensure_min_samples": least_rows}
        try:
            return validate_data(self, X, reset=reset, **options)  # type: ignore[no-any-return]
        except (TypeError, ValueError):
            _arrays.check_columns_are_numbers(X)
            raise

    def _responses(self, y: Any, rows: int) -> tuple[Array, bool]:
        """`y` with a column for each response, and whether it had one dimension."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        values = _arrays.numbers(y, "y", rows)
        return (values[:, None], True) if values.ndim == 1 else (values, False)
