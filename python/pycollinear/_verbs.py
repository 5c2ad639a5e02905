"""The program's commands, as functions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _frames, _native
from ._results import Fit, Path, Report, SavedFit, StudyResults, study_results

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import DataOptions, FittingOptions


def diagnose(
    data: Any,
    y: str | None = None,
    *,
    formula: str | None = None,
    progress: bool | None = None,
    **options: Unpack[DataOptions],
) -> Report:
    """Say whether the predictors are collinear, and which of them cause it.

    The parameters are those of `fit`. With neither `y` nor `formula`, every column is a predictor.
    The result's `predictors` is a data frame of variance inflation factors.
    """
    keywords = {"y": y, "formula": formula, "progress": progress, **options}
    return Report(_analyse("diagnose", data, keywords), _frames.file(data))


def fit(
    data: Any,
    y: str | None = None,
    *,
    formula: str | None = None,
    method: str = "ols",
    k: float | str | None = None,
    d: float | str | None = None,
    components: float | str | None = None,
    penalty: float | str | None = None,
    l1_ratio: float | str | None = None,
    loss: Literal["huber", "mm"] | None = None,
    se: Literal["classical", "hc3", "cluster", "hac"] | None = None,
    level: float = 0.95,
    progress: bool | None = None,
    **options: Unpack[FittingOptions],
) -> Fit:
    """Fit least squares or a shrinkage method, with validation and errors that suit the rows.

    Parameters
    ----------
    data : data frame or path
        A pandas, polars, Arrow or Dask frame, a dict of columns, or any file that the program reads.
    y : str
        The response. Every other column predicts it, except identifiers and dates.
    formula : str
        In place of `y`, the model in R's notation, such as "log(price) ~ area * zone".
    method : str, default="ols"
        Or "ridge", "pcr", "pls", "liu", "kl", "lasso" or "elastic_net".
    k, d, components, penalty, l1_ratio : number or str, optional
        The method's tuning, as a value or a rule. By default the method tunes itself.
    loss : {"huber", "mm"}, optional
        Makes the fit robust.
    se : {"classical", "hc3", "cluster", "hac"}, optional
        Least squares' standard errors. The default suits the rows.
    level : float, default=0.95
        The level of least squares' confidence intervals.
    progress : bool, optional
        Whether work of over half a second shows its progress on standard error. By default it does in a
        terminal or a notebook.
    weights, group, time : str, optional
        The columns of precision weights, of labels for rows that belong together, and of dates or
        periods, which may be several, as in "year,quarter". Groups and a time order are detected unless
        they are given.
    horizon : int, optional
        How many periods ahead validation predicts. The default is a tenth of them.
    independent : bool, default=False
        Take the rows as independent and of one spread, as statsmodels and R do.
    skip_lines : int or list of int, optional
        Lines of a file, or rows of a frame, to leave out. They count from 1.
    fill_missing : bool, default=False
        Fill a predictor's missing values, in place of dropping their rows.
    no_scale : bool, default=False
        Only centre the predictors, as suits columns in one unit.
    folds, seed : int, default=10 and 1
        The number of cross-validation folds, and the seed that deals rows into them.
    na, not_na : str or list of str, optional
        Further markers of a missing value, and usual ones that are categories here.
    sheet, separator, decimal, encoding : str, optional
        How to read a file, where that should not be detected.
    """
    tuning = {"k": k, "d": d, "components": components, "penalty": penalty, "l1_ratio": l1_ratio}
    model = {"y": y, "formula": formula, "method": method, "loss": loss, "se": se, "level": level}
    keywords = {**model, **tuning, "progress": progress, **options}
    return Fit(_analyse("fit", data, keywords), _frames.file(data))


def compare(
    data: Any,
    y: str | None = None,
    *,
    formula: str | None = None,
    repeats: int | None = None,
    progress: bool = True,
    **options: Unpack[FittingOptions],
) -> Report:
    """Cross-validate every method, and recommend one.

    The rows are dealt into folds `repeats` times: by default five, and fewer for large data. The
    other parameters are those of `fit`. The result's `methods` is a data frame of errors, and
    `recommended` is a `method` for `fit`.
    """
    keywords = {"y": y, "formula": formula, "repeats": repeats, "progress": progress, **options}
    return Report(_native.compare(_frames.as_input(data, keywords), keywords), _frames.file(data))


def load(path: Path) -> SavedFit:
    """Read a fit that `save` or the program wrote."""
    return SavedFit(_native.SavedFit.open(_frames.path(path)))


def simulate(
    study: Path | Mapping[str, Any],
    *,
    seed: int | None = None,
    replications: int | None = None,
    progress: bool = True,
) -> StudyResults:
    """Run a Monte Carlo study, and return a row for each cell, estimator and measure.

    `study` is a study file, or a dict with the same keys. `seed` and `replications` replace the
    study's own. Work of over half a second shows its `progress`.
    """
    description = dict(study) if isinstance(study, Mapping) else _frames.path(study)
    keywords = {"seed": seed, "replications": replications, "progress": progress}
    return study_results(_native.simulate(description, keywords))


def _analyse(verb: Literal["diagnose", "fit"], data: Any, keywords: dict[str, Any]) -> _native.Report:
    if _frames.is_dask(data):
        from . import _dask

        partitions = data.to_delayed()
        data, is_whole = _dask.sample(partitions)
        if not is_whole:
            return _dask.analyse(verb, partitions, data, keywords)
    in_memory = _native.fit if verb == "fit" else _native.diagnose
    return in_memory(_frames.as_input(data, keywords), keywords)
