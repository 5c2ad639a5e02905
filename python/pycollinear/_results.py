"""What the verbs return."""

from __future__ import annotations

import io
import json
import os
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import _frames, _native
from ._notices import warn

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import ReadingOptions

Path = str | os.PathLike[str]


class _Values:
    """A result's JSON, whose keys are also attributes."""

    # The file that the result came from, which nothing may be written over.
    _source: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Give what the command prints with the format JSON. An undefined value is `None`."""
        return dict(json.loads(self._json()))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each table as a data frame, under its key in `to_dict()`."""
        return {key: _frame(value) for key, value in self._brief.items() if _is_table(key, value)}

    def _json(self) -> str:
        raise NotImplementedError

    def _brief_json(self) -> str:
        return self._json()

    @cached_property
    def _brief(self) -> dict[str, Any]:
        """Most keys, without the wait for such lists as every row's scores."""
        return dict(json.loads(self._brief_json()))

    @cached_property
    def _values(self) -> dict[str, Any]:
        return self.to_dict()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        values = self._brief if name in self._brief else self._values
        if name not in values:
            raise AttributeError(f"this {type(self).__name__} has no {name!r}; it has {', '.join(values)}")
        return _frame(values[name]) if _is_table(name, values[name]) else deepcopy(values[name])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]


def _is_table(key: str, value: Any) -> bool:
    return isinstance(value, list) and (isinstance(value[0], dict) if value else key == "outliers")


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows) if rows else pd.DataFrame({"line": pd.Series(dtype=int)})
    return frame.astype(dict.fromkeys(frame.columns[frame.isna().all() & (len(frame) > 0)], float))


class Report(_Values):
    """A diagnosis, a fit, a comparison or a score.

    It prints as the program's text, and shows in a notebook as its page. Each key of `to_dict()` is
    an attribute, and those that are tables are data frames: `coefficients` of a fit, `predictors` of
    a diagnosis, and `methods` of a comparison.
    """

    def __init__(self, report: _native.Report, source: str | None = None) -> None:
        self._report, self._source = report, source
        warn(report.warnings())

    def to_markdown(self) -> str:
        """Give the text as Markdown."""
        return self._report.render("markdown")

    def to_latex(self) -> str:
        """Give the text as a LaTeX document."""
        return self._report.render("latex")

    def to_html(self, path: Path | None = None) -> str:
        """Give one self-contained page with the figures, and write it to `path` if there is one."""
        page = self._report.render("page")
        if path is not None:
            _native.write(_frames.path(path), "the page", page, self._source)
        return page

    def _json(self) -> str:
        return self._report.render("json")

    def _brief_json(self) -> str:
        return self._report.render("brief json")

    def __repr__(self) -> str:
        return self._report.render("text").removesuffix("\n")

    def _repr_html_(self) -> str:
        return self._report.render("fragment")

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("this result holds its data, and cannot be pickled; keep its to_dict() or to_html()")


class SavedFit(_Values):
    """A fit without its training data, as `load` gives. `to_dict()` is the JSON of the fit that was saved."""

    def __init__(self, saved: _native.SavedFit) -> None:
        self._saved = saved

    def predict(
        self,
        data: Any,
        *,
        level: float = 0.95,
        keep: str | list[str] | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> pd.DataFrame:
        """Predict each row of a data frame or a file, whose columns are matched by name.

        The result has the index of a pandas frame, the columns to `keep`, then `prediction`, the
        interval from `lower` to `upper`, and whether the row is `unusual` for the training data. A row
        with a missing value or a new category has missing values. A fit of a logarithm adds three
        columns in the original units.
        """
        keywords = {"level": level, "keep": keep, **reading}
        kept, headings, numbers, warnings = self._saved.predict(_frames.as_input(data), keywords)
        warn(warnings)
        is_pandas = isinstance(data, pd.DataFrame)
        columns = [
            data[name].reset_index(drop=True) if is_pandas and name in data else pd.Series(cells, name=name)
            for name, cells in kept
        ]
        unusual = pd.Series(numbers[-1], name="unusual").astype("boolean")
        frame = pd.concat([*columns, pd.DataFrame(numbers[:-1].T, columns=headings), unusual], axis=1)
        return frame.set_axis(data.index) if is_pandas else frame

    def score(self, data: Any, *, level: float = 0.95, **reading: Unpack[ReadingOptions]) -> Report:
        """Judge the fit on rows that have its response. The result has `rmse`, `bias`, `r2` and `coverage`."""
        return Report(
            self._saved.score(_frames.as_input(data), {"level": level, **reading}), _frames.file(data)
        )

    def save(self, path: Path) -> None:
        """Write the fit as the program does, for `load` and for `collinear predict`."""
        _native.write(_frames.path(path), "the saved fit", self._saved.to_json(), self._source)

    def _json(self) -> str:
        return self._saved.summary()

    def __repr__(self) -> str:
        values = self._brief
        return f"<saved fit of {values.get('response')} by {values.get('method')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedFit, (self._saved,)


class Fit(Report, SavedFit):
    """A fit, as a `Report` that also predicts, scores and saves. It is pickled as a `SavedFit`."""

    @cached_property
    def _saved(self) -> _native.SavedFit:  # type: ignore[override]
        return _native.SavedFit.of(self._report)

    def residuals(self) -> pd.DataFrame:
        """Give each used row's line, fitted value, residual, leverage and influence, and mark the outliers."""
        names = ["line", "fitted", "residual", "leverage", "influence", "outlier"]
        return pd.DataFrame(self._report.rows().T, columns=names).astype({"line": int, "outlier": bool})

    __reduce__ = SavedFit.__reduce__


class StudyResults(pd.DataFrame):
    """A study's tidy results: the data frame of `results.csv`.

    Attributes
    ----------
    report : Report
        Prints as the program's summary, and shows in a notebook as the study's page.
    comparisons : DataFrame
        For each cell and loss, each estimator's paired difference from the best.

    A frame made from this one, or a pickle of it, is an ordinary data frame.
    """

    report: Report
    comparisons: pd.DataFrame

    def __reduce_ex__(self, protocol: Any) -> Any:
        return pd.DataFrame, (pd.DataFrame(self),)


def study_results(report: _native.Report) -> StudyResults:
    def tidy(text: str) -> pd.DataFrame:
        # Python's own parser reads every digit back, which pandas's has not always done.
        exact = dict.fromkeys(["estimate", "mcse", "exact", "excess"], lambda cell: float(cell or "nan"))
        names = {"estimator": str, "note": str}
        return pd.read_csv(
            io.StringIO(text), dtype=names, converters=exact, keep_default_na=False, na_values=[""]
        )

    page = Report(report)
    results = StudyResults(tidy(page.results))
    vars(results).update(report=page, comparisons=tidy(page.comparisons))
    return results
