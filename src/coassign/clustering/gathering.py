"""Look up a resample's distances in those of all samples."""

from typing import Any

from coassign.arrays import Floats
from coassign.kernels import kernel


@kernel
def gather(square: Floats, rows: Any, gathered: Floats, near: Floats) -> None:
    """Copy these rows and columns. They are unsigned, which spares a check of each index."""
    for i in range(len(rows)):
        # Memory gives a row far faster in order than at random.
        source, target = square[rows[i]], gathered[i]
        for j in range(len(near)):
            near[j] = source[j]
        for j in range(len(rows)):
            target[j] = near[rows[j]]
