"""Arithmetic on WIDTH neighbouring numbers at once (SIMD), for use in kernels.

A compiler vectorises only an innermost loop, and so passes every partial sum through memory. With
lanes, a kernel keeps the sums of WIDTH samples in registers while it loops over axes or clusters.

Here they are short NumPy arrays, and `lane_code` has numba compile them to vector instructions.
They take an index, + - * and /, and the comparisons < == and !=, which give a mask. Compiled code
checks no bounds, so the rows of an array must be `padded`.
"""

from ctypes import addressof, c_char
from math import prod
from typing import Any, TypeAlias

import numpy as np

from coassign.arrays import Bools, Floats

WIDTH = 16

Lanes: TypeAlias = Floats


def load(array: Any, index: tuple[Any, ...]) -> Lanes:
    """Read floats or 32-bit integers along the last axis, from this index on."""
    return array[index[:-1]][index[-1] + np.arange(WIDTH)].astype(np.float64)


def store(array: Floats, index: tuple[Any, ...], lanes: Lanes) -> None:
    """Write along the last axis, from this index on."""
    array[index[:-1]][index[-1] + np.arange(WIDTH)] = lanes


def filled(number: float) -> Lanes:
    return np.full(WIDTH, number, np.float64)


def where(mask: Bools, marked: Lanes | float, other: Lanes | float) -> Lanes:
    return np.where(mask, marked, other).astype(np.float64)


def summed(lanes: Lanes) -> float:
    return float(lanes.sum())


def next_marked(mask: Bools, after: int) -> int:
    """Give the first marked lane after this one, or -1 if there is none."""
    return next((place for place in range(after + 1, WIDTH) if mask[place]), -1)


def whole_lanes(size: int) -> int:
    """Round a length up to a multiple of WIDTH."""
    return size + -size % WIDTH


def aligned(*shape: int, dtype: Any = np.float64) -> Any:
    """Make an empty array that starts on a cache line, so that no wide store straddles two."""
    spare: Any = np.empty(prod(shape) * np.dtype(dtype).itemsize + 63, np.uint8)
    return np.ndarray(shape, dtype, spare, -addressof(c_char.from_buffer(spare)) % 64)


def padded(rows: Any, fill: float = 0.0) -> Floats:
    """Copy an array as floats, with its last axis filled up to whole lanes."""
    size = rows.shape[-1]
    longer = aligned(*rows.shape[:-1], whole_lanes(size))
    longer[..., :size], longer[..., size:] = rows, fill
    return longer
