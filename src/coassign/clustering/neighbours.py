"""Each sample's nearest others."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import kernel
from coassign.lanes import WIDTH, load, next_marked

_CLEARLY = 1 - 1e-12
"""Distances that differ only by round-off are equal."""


@dataclass(frozen=True)
class Neighbours:
    """Samples x neighbours, the nearest first; of equals, the earlier sample."""

    samples: Ints
    distances: Floats


def nearest(tiles: Iterable[tuple[int, int, Floats]], size: int, wanted: int) -> Neighbours:
    """`tiles` is as `Points.tiles` gives it."""
    found = Neighbours(np.zeros((size, wanted), np.intp), np.full((size, wanted), np.inf))
    for first_row, first_column, tile in tiles if wanted else ():
        tile = np.ascontiguousarray(tile, np.float64)
        _insert(tile, first_row, first_column, found.samples, found.distances)
    return found


@kernel
def _insert(
    tile: Floats, first_row: int, first_column: int, samples: Ints, distances: Floats
) -> None:
    for i in range(len(tile)):
        row, who, far = tile[i], samples[first_row + i], distances[first_row + i]
        limit, j = far[-1] * _CLEARLY, 0
        while j < len(row):
            # Most samples are too far, and are passed over many at a time.
            if j + WIDTH <= len(row):
                nearer = next_marked(load(tile, (i, j)) < limit, -1)
                if nearer < 0:
                    j += WIDTH
                    continue
                j += nearer
            if row[j] < limit and first_row + i != first_column + j:
                place = len(far) - 1
                while place and row[j] < far[place - 1] * _CLEARLY:
                    who[place], far[place] = who[place - 1], far[place - 1]
                    place -= 1
                who[place], far[place] = first_column + j, row[j]
                limit = far[-1] * _CLEARLY
            j += 1
