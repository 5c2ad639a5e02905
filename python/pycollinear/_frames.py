"""From a data frame to the columns that the compiled code takes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ._types import Column, Input

_DAY = pd.Timedelta(days=1)
# Past this, whole numbers that differ may be one float.
_LARGEST_EXACT = 2**53


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def library(data: Any) -> str:
    """The package that the type of `data` comes from, without importing any."""
    return type(data).__module__.partition(".")[0]


def is_dask(data: Any) -> bool:
    return library(data) in ("dask", "dask_expr")


def path(name: str | os.PathLike[str]) -> str:
    return os.path.expanduser(name)


def file(data: Any) -> str | None:
    """The file that the data are in, if they are."""
    return os.path.abspath(path(data)) if is_path(data) else None


def as_input(data: Any, options: Mapping[str, Any] | None = None, name: str = "data") -> Input:
    """A path, or a frame's name and columns. With `options`, the frame is one to fit."""
    if is_path(data):
        return path(data)
    if library(data) == "polars" and hasattr(data, "collect_schema"):
        return name, [_from_polars(series) for series in data.lazy().collect().iter_columns()]
    frame = _as_pandas(data)
    columns = [_from_pandas(str(label), series) for label, series in frame.items()]
    for level, label in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        is_time = isinstance(values, pd.DatetimeIndex | pd.PeriodIndex)
        label = "date" if label is None and is_time else label
        # Dates are never predictors, but any other index would become one.
        if (
            label is not None
            and label not in frame
            and (is_time or options is None or _is_named(label, options))
        ):
            columns.append(_from_pandas(str(label), pd.Series(values)))
    return name, columns


def _is_named(label: object, options: Mapping[str, Any]) -> bool:
    periods = [name.strip() for name in str(options.get("time") or "").split(",")]
    return label in periods or any(options.get(name) == label for name in ("y", "weights", "group", "time"))


def _as_pandas(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        return pd.DataFrame(dict(data))
    if is_dask(data):
        raise TypeError("only fit and diagnose take a Dask frame; call its compute(), or use map_partitions")
    if library(data) == "pyarrow" and hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    raise TypeError(
        f"the data must be a path, a data frame or a dict of columns, and not {type(data).__name__}; "
        "for arrays, use an estimator such as pycollinear.Ridge"
    )


def _from_pandas(name: str, series: pd.Series[Any]) -> Column:
    def numbers(values: Any) -> Any:
        return values.to_numpy(dtype=np.float64, na_value=np.nan)

    if isinstance(series.dtype, pd.CategoricalDtype):
        return "categories", name, series.cat.codes.to_numpy(np.int64), list(map(str, series.cat.categories))
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if series.dtype.kind == "M":
        return (
            "dates",
            name,
            numbers((pd.to_datetime(series, utc=True) - pd.Timestamp("1970", tz="UTC")) / _DAY),
            [],
        )
    if series.dtype.kind == "m":
        return "numbers", name, numbers(pd.to_timedelta(series) / _DAY), []
    if types.is_float_dtype(series) or types.is_integer_dtype(series):
        values = numbers(series)
        if types.is_float_dtype(series) or not (np.abs(values) > _LARGEST_EXACT).any():
            return "numbers", name, values, []
    return _as_text(name, series)


def _from_polars(series: Any) -> Column:
    import polars as pl

    name, dtype = series.name, series.dtype
    if dtype == pl.Enum:
        codes = series.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return "categories", name, codes, dtype.categories.to_list()
    if dtype in (pl.Date, pl.Datetime, pl.Duration):
        return _from_pandas(name, pd.Series(series.to_numpy()))
    if dtype.is_numeric():
        values = series.cast(pl.Float64).to_numpy()
        if not dtype.is_integer() or not (np.abs(values) > _LARGEST_EXACT).any():
            return "numbers", name, values, []
    return _as_text(name, pd.Series(series.to_list(), dtype=object))


def _as_text(name: str, series: pd.Series[Any]) -> Column:
    codes, labels = factorize(series)
    return "text", name, codes.astype(np.int64), list(map(str, labels))


def factorize(series: pd.Series[Any]) -> tuple[Any, Any]:
    """Each cell's position among the distinct ones, or -1 if it is missing, and those."""
    try:
        return pd.factorize(series)
    except (TypeError, NotImplementedError):  # Cells such as lists, which matter only if the model uses them.
        return pd.factorize(series.astype(object).map(str, na_action="ignore"))
