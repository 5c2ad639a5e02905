"""The plain values that the compiled code takes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Positions: TypeAlias = NDArray[np.int64]
# Its kind, its name, its numbers or codes, and the labels of any codes.
Column: TypeAlias = tuple[str, str, NDArray[Any], list[str]]
# A path, or a data frame's name and columns.
Input: TypeAlias = str | tuple[str, list[Column]]
# The rows to fit, and those to predict.
Split: TypeAlias = tuple[Positions, Positions]
# The names of the predictors and of the responses.
Names: TypeAlias = tuple[list[str] | None, list[str] | None]
# X, Y, the weights, the groups and the splits.
Rows: TypeAlias = tuple[Array, Array, Array | None, Positions | None, list[Split] | None]
