"""Take each pair of samples once from a square table."""

from functools import lru_cache

import numpy as np

from coassign.arrays import Bools, Floats, Ints

_STRIP = 64
"""So many rows at a time stay in the processor's cache."""


def upper_triangle(square: Floats, rows: Ints) -> Floats:
    """List the pairs of these rows and columns, row by row, without a square copy."""
    pairs, filled = np.empty(len(rows) * (len(rows) - 1) // 2), 0
    for start in range(0, len(rows), _STRIP):
        strip = square[rows[start : start + _STRIP]].take(rows[start:], axis=1, mode="clip")
        above = strip[_above_in_strip(len(rows))[: len(strip), : strip.shape[1]]]
        pairs[filled : filled + len(above)] = above
        filled += len(above)
    return pairs


@lru_cache(maxsize=2)
def _above_in_strip(size: int) -> Bools:
    return np.arange(_STRIP)[:, None] < np.arange(size)


@lru_cache(maxsize=2)
def above_diagonal(size: int) -> Bools:
    """The mask that takes each pair of a square matrix once. It is shared: do not change it."""
    return np.arange(size)[:, None] < np.arange(size)
