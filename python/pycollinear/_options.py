"""The keywords that several verbs share. They have the names of the program's options."""

from collections.abc import Iterable
from typing import Literal, TypedDict


class ReadingOptions(TypedDict, total=False):
    """How a file is read, and which values are missing."""

    na: str | float | Iterable[str | float] | None
    not_na: str | Iterable[str] | None
    sheet: str | int | None
    separator: str | None
    decimal: Literal["point", "comma", ".", ","] | None
    encoding: str | None


class DataOptions(ReadingOptions, total=False):
    """Which rows count, and how they hang together."""

    weights: str | None
    group: str | None
    time: str | None
    horizon: int | None
    independent: bool
    skip_lines: int | Iterable[int] | None
    fill_missing: bool


class FittingOptions(DataOptions, total=False):
    """How predictors are scaled, and rows dealt into folds."""

    no_scale: bool
    folds: int | None
    seed: int | None
