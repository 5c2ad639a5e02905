"""From an estimator's arguments to the arrays that the compiled code takes."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array

from ._frames import library
from ._types import Array, Positions

# So few cells are copied in microseconds, and the caller is then free to change them.
_COPIED_CELLS = 1 << 14
# The compiled code finds a value that is not finite as it goes, and says where.
_ANY_VALUES = {"ensure_2d": False, "ensure_all_finite": False, "ensure_min_samples": 0}


def is_ready(values: Any) -> bool:
    return type(values) is np.ndarray and values.dtype == np.float64 and values.size > 0


def unwrapped(X: Any) -> tuple[Any, list[str] | None]:
    """A data frame's values and names, if those are all strings and none repeats."""
    if type(X) is pd.DataFrame:
        names = X.columns.tolist()
        if X.columns.is_unique and set(map(type, names)) == {str}:
            return X.to_numpy(), names
    elif library(X) == "polars" and type(X).__name__ == "DataFrame":
        return X.to_numpy(), X.columns
    return X, None


def column_names(values: Any) -> list[str] | None:
    """The names in a data frame of any library."""
    return [str(name) for name in values.columns] if hasattr(type(values), "columns") else None


def check_columns_are_numbers(X: Any) -> None:
    """Name a frame's first column that is not numbers, which scikit-learn's own error does not do."""
    for place, name in enumerate(column_names(X) or []):
        try:
            check_array(getattr(X, "iloc", X)[:, place], dtype=np.float64, **_ANY_VALUES)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"column `{name}` is not numbers ({error}); drop it or encode it, "
                "or use pycollinear.fit, which takes categories and dates"
            ) from None


def kept(values: Array) -> Array:
    """What a fit holds on to."""
    return values.copy("K") if values.size <= _COPIED_CELLS else values


def numbers(values: Any, name: str, rows: int) -> Array:
    array = values.to_numpy() if type(values) is pd.Series else values
    if not (is_ready(array) and array.ndim in (1, 2)):
        array = check_array(values, dtype=np.float64, input_name=name, **_ANY_VALUES)
    if len(array) != rows:
        raise ValueError(f"{name} has {len(array)} rows, but X has {rows}; make them agree")
    return array


def weights(sample_weight: Any, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    values = numbers(
        np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight, "sample_weight", rows
    )
    if values.ndim != 1:
        raise ValueError(f"sample_weight has shape {values.shape}; give one weight for each row")
    return values


def codes(groups: Any, rows: int) -> Positions | None:
    if groups is None:
        return None
    labels = np.asarray(groups, dtype=object if isinstance(groups, list) else None)
    if labels.shape != (rows,):
        raise ValueError(
            f"groups has shape {labels.shape}, but X has {rows} rows; give one label for each row"
        )
    positions = pd.factorize(labels)[0].astype(np.int64)
    if positions.min() < 0:
        raise ValueError(f"groups[{positions.argmin()}] is missing; give the row a label, or drop it")
    return positions
