"""Look up a resample's distances in those of all samples."""

from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import kernel
from coassign.lanes import aligned


def gathered(
    square: Floats, rows: Ints, width: int, dtype: Any = np.float64, scale: float = 1.0
) -> Floats:
    """Copy these rows and columns, times `scale`, into a table that is `width` wide."""
    table = aligned(len(rows), width, dtype=dtype)
    table[:, len(rows) :] = 0
    _gather(square, rows.astype(np.uintp), scale, table, np.empty(len(square), dtype))
    return table


@kernel
def _gather(square: Floats, rows: Any, scale: float, table: Floats, near: Floats) -> None:
    """The rows are unsigned, which spares a check of each index."""
    for i in range(len(rows)):
        # Memory gives a row far faster in order than at random.
        source, target = square[rows[i]], table[i]
        for j in range(len(near)):
            near[j] = source[j] * scale
        for j in range(len(rows)):
            target[j] = near[rows[j]]
