"""The task graphs that fit and diagnose a Dask frame.

One pass takes a sample, which settles the model's columns. A second reduces each partition to
moments where it lies. If that meets categories that the sample lacked, it runs again with them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dask import delayed
from dask.dataframe.dispatch import concat

from . import _frames, _native

# A sample has so many leading rows, and a few of each of a column's first values.
_LEADING_ROWS, _VALUES, _ROWS_OF_A_VALUE = 5000, 200, 3
_MERGED_AT_ONCE = 8


class _Pass(NamedTuple):
    """What the second pass keeps of some partitions."""

    summaries: list[_native.Summary]
    misfits: list[pd.DataFrame]


def sample(partitions: list[Any]) -> tuple[pd.DataFrame, bool]:
    """Make the first pass, and say whether the sample is every row."""
    rows = _merged([delayed(_sample)(partition) for partition in partitions], _sample_of_all)
    return rows, len(rows) < _LEADING_ROWS


def analyse(
    verb: str, partitions: list[Any], sample: pd.DataFrame, keywords: dict[str, Any]
) -> _native.Report:
    """Make the second pass, and run `fit` or `diagnose` on the moments."""
    while True:
        call = _native.Partitioned(verb, _frames.as_input(sample, keywords), keywords)
        shared = delayed((verb, sample, keywords), traverse=False)
        tasks = [
            delayed(_summarise)(partition, number, shared) for number, partition in enumerate(partitions)
        ]
        summaries, misfits = _merged(tasks, _pass_of_all)
        if not misfits:
            return call.finish(summaries[0])
        sample = concat([sample, *misfits])
        if call.has_columns_of(_native.Partitioned(verb, _frames.as_input(sample, keywords), keywords)):
            raise ValueError(
                "the partitions do not agree on what the columns hold; give each column one type, "
                "and name the predictors in a formula"
            )


def _merged(tasks: list[Any], merge: Callable[..., Any]) -> Any:
    """Merge in a tree of fixed shape, so that the result does not depend on who finishes first."""
    while len(tasks) > 1:
        starts = range(0, len(tasks), _MERGED_AT_ONCE)
        tasks = [delayed(merge)(*tasks[start : start + _MERGED_AT_ONCE]) for start in starts]
    return tasks[0].compute()


def _sample(frame: pd.DataFrame) -> pd.DataFrame:
    is_kept = np.arange(len(frame)) < _LEADING_ROWS
    for _, column in frame.items():  # noqa: PERF102, since a frame's values are its rows
        if column.dtype.kind not in "fmM":
            codes = _frames.factorize(column)[0]
            rows = np.flatnonzero((codes >= 0) & (codes < _VALUES))
            is_kept[rows[pd.Series(rows).groupby(codes[rows]).cumcount().to_numpy() < _ROWS_OF_A_VALUE]] = (
                True
            )
    return frame[is_kept]


def _sample_of_all(*samples: pd.DataFrame) -> pd.DataFrame:
    return _sample(concat(list(samples)))


def _summarise(
    partition: pd.DataFrame, number: int, shared: tuple[str, pd.DataFrame, dict[str, Any]]
) -> _Pass:
    if len(partition) == 0:
        return _Pass([], [])
    (verb, sample, keywords), name = shared, f"partition {number}"
    call = _native.Partitioned(verb, _frames.as_input(sample, keywords), keywords)
    summary, rows = call.summarise(_frames.as_input(partition, keywords, name))
    if rows:
        rows = call.misfits(_frames.as_input(concat([partition, sample]), keywords, name), rows)
    return _Pass([summary], [_sample(partition.iloc[np.array(rows) - 1])] if rows else [])


def _pass_of_all(*passes: _Pass) -> _Pass:
    summaries = [summary for each in passes for summary in each.summaries]
    misfits = [rows for each in passes for rows in each.misfits]
    return _Pass(
        [reduce(_native.Summary.merged, summaries)] if summaries else [],
        [_sample_of_all(*misfits)] if misfits else [],
    )
