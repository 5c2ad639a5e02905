"""A scikit-learn regressor for each method."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from ._regressor import Regressor
from ._types import Array

Loss = Literal["huber", "mm"] | None
_Class = TypeVar("_Class", bound=type)

_SHARED = """fit_intercept : bool, default=True
        Whether to fit an intercept, which is never penalised. Without one, nothing is centred.
    scale : bool, default=True
        Whether each predictor is scaled before shrinkage, so that its units do not matter. Turn it
        off for columns in one unit, such as spectra. `coef_` is in the data's units either way.
    cv : int, splitter or list of splits, optional
        How rows are held out, for tuning and for intervals. The default is 10 shuffled folds, which
        keep groups and replicates together. Giving it makes cross-validation the default rule.
    random_state : int, optional
        The seed that deals rows into folds. The default is 1, so every fit can be repeated."""
_LOSS = """loss : {"huber", "mm"}, optional
        Makes the fit robust: to wild responses, or with "mm" to wild predictors as well."""


def _documented(estimator: _Class) -> _Class:
    """Fill in the parameters that the estimators share."""
    estimator.__doc__ = (estimator.__doc__ or "").format(shared=_SHARED, loss=_LOSS)
    return estimator


def _chosen(name: str, kind: Callable[..., Any] = float) -> Any:
    return property(
        lambda self: self._chosen(name, kind), doc=f"The {name} in use, or one for each response."
    )


class _Validated(Regressor):
    def __init__(self, *, fit_intercept: bool, scale: bool, cv: Any, random_state: Any) -> None:
        self.fit_intercept = fit_intercept
        self.scale = scale
        self.cv = cv
        self.random_state = random_state


class _Penalised(_Validated):
    _tuned = ("k",)
    k_ = _chosen("k")

    def __init__(
        self,
        k: float | str | None = None,
        *,
        loss: Loss = None,
        fit_intercept: bool = True,
        scale: bool = True,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(fit_intercept=fit_intercept, scale=scale, cv=cv, random_state=random_state)
        self.k = k
        self.loss = loss


@_documented
class LinearRegression(Regressor):
    """Least squares. A predictor that earlier ones determine exactly gets a slope of 0, and a warning.

    With more predictors than the rows can separate, it warns and gives the shortest coefficients.

    Parameters
    ----------
    fit_intercept : bool, default=True
        Whether to fit an intercept.
    {loss}
    """

    _method = "ols"

    def __init__(self, *, fit_intercept: bool = True, loss: Loss = None) -> None:
        self.fit_intercept = fit_intercept
        self.loss = loss


class Baseline(Regressor):
    """The mean of `y` alone, which any useful model must beat."""

    _method = "baseline"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags


@_documented
class Ridge(_Penalised):
    """Ridge regression. The k that it used is `k_`.

    Parameters
    ----------
    k : float or str, optional
        What is added to the diagonal of the predictors' correlation matrix, or a rule such as "gcv",
        "loo" or "hkb". The default suits the rows. scikit-learn's `alpha` after `StandardScaler` is
        rows × k, and with `scale=False` it is k.
    {loss}
    {shared}
    """

    _method = "ridge"


@_documented
class Liu(_Validated):
    """Liu's estimator, which shrinks each component by (λ + d)/(λ + 1). The d that it used is `d_`.

    Parameters
    ----------
    d : float or str, optional
        A number up to 1, or "gcv", "loo" or "cv". The default suits the rows.
    {loss}
    {shared}
    """

    _method = "liu"
    _tuned = ("d",)
    d_ = _chosen("d")

    def __init__(
        self,
        d: float | str | None = None,
        *,
        loss: Loss = None,
        fit_intercept: bool = True,
        scale: bool = True,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(fit_intercept=fit_intercept, scale=scale, cv=cv, random_state=random_state)
        self.d = d
        self.loss = loss


@_documented
class KibriaLukman(_Penalised):
    """Kibria and Lukman's estimator, which shrinks by (λ − k)/(λ + k). The k that it used is `k_`.

    Parameters
    ----------
    k : float or str, optional
        A number, or one of ridge's rules. The default suits the rows.
    {loss}
    {shared}
    """

    _method = "kl"


@_documented
class Lasso(_Validated):
    """The lasso, solved exactly. The penalty that it used is `penalty_`.

    Parameters
    ----------
    penalty : float or str, optional
        scikit-learn's `alpha` after `StandardScaler`, or "cv" (the default) or "cv_1se".
    {shared}
    """

    _method = "lasso"
    _tuned = ("penalty",)
    penalty_ = _chosen("penalty")

    def __init__(
        self,
        penalty: float | str | None = None,
        *,
        fit_intercept: bool = True,
        scale: bool = True,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(fit_intercept=fit_intercept, scale=scale, cv=cv, random_state=random_state)
        self.penalty = penalty


@_documented
class ElasticNet(_Validated):
    """The elastic net, solved exactly. What it used is in `penalty_` and `l1_ratio_`.

    Parameters
    ----------
    penalty : float or str, optional
        scikit-learn's `alpha` after `StandardScaler`, or "cv" (the default) or "cv_1se".
    l1_ratio : float or str, optional
        The lasso's share of the penalty, from 0 to 1, or "cv" (the default).
    {shared}
    """

    _method = "elastic_net"
    _tuned = ("penalty", "l1_ratio")
    penalty_ = _chosen("penalty")
    l1_ratio_ = _chosen("l1_ratio")

    def __init__(
        self,
        penalty: float | str | None = None,
        l1_ratio: float | str | None = None,
        *,
        fit_intercept: bool = True,
        scale: bool = True,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(fit_intercept=fit_intercept, scale=scale, cv=cv, random_state=random_state)
        self.penalty = penalty
        self.l1_ratio = l1_ratio


class _Components(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Validated):
    _tuned = ("components",)
    n_components_ = _chosen("components", int)

    def __init__(
        self,
        components: float | str | None = None,
        *,
        fit_intercept: bool = True,
        scale: bool = True,
        cv: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(fit_intercept=fit_intercept, scale=scale, cv=cv, random_state=random_state)
        self.components = components

    def transform(self, X: ArrayLike) -> Array:
        """Give each row's scores, with a column for each component and at least one."""
        return self._fitted().scores(self._predictors(X)).T

    def fit_transform(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Array:
        """Fit as `fit` does, and give the scores of the same rows."""
        return self._fit(X, y, sample_weight, groups, project=True).transform(X)

    @property
    def x_rotations_(self) -> Array:
        """What turns a centred row, in the data's units, into its scores. It has a row for each predictor."""
        return self._fitted().rotations().T

    @property
    def _n_features_out(self) -> int:
        return int(self.x_rotations_.shape[1])


@_documented
class PCR(_Components):
    """Principal component regression. The count that it used is `n_components_`.

    Parameters
    ----------
    components : int, float or str, optional
        A count, a share of the variance such as 0.95, or "cv" (the default), "cv_1se", "loo" or "kaiser".
    {shared}
    """

    _method = "pcr"


@_documented
class PLS(_Components):
    """Partial least squares. The count that it used is `n_components_`.

    Parameters
    ----------
    components : int or str, optional
        A count, or "cv" (the default), "cv_1se" or "loo".
    {shared}
    """

    _method = "pls"
