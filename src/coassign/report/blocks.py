"""C and E at the size of a picture, counted tile by tile from the runs' labels."""

import zlib
from base64 import b64encode
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints, divided
from coassign.coclustering.pair_counts import tiles

MOST_ROWS, LEAST_ROWS = 400, 50
_CELLS = 4_500_000
"""For all solutions together. A cell adds 1 to 2 bytes to the page."""


@dataclass(frozen=True)
class Blocks:
    """Mean C and E, for rows that hold one sample each or several of one cluster."""

    order: Ints
    """The samples, as shown."""
    edges: Ints
    """Row r holds `order[edges[r] : edges[r + 1]]`."""
    consensus: Floats
    eligible: Floats
    runs: int

    @property
    def exact(self) -> bool:
        return len(self.edges) - 1 == len(self.order)

    def packed(self) -> dict[str, Any]:
        """For the page's script: the counts, or else mean C in thousandths and E in tenths.

        The samples are numbered among those that are shown.
        """
        upper = np.triu_indices(len(self.eligible))
        means, eligible = np.nan_to_num(self.consensus[upper]), self.eligible[upper]
        if self.exact:
            cells = [np.rint(means * eligible), eligible]
        else:
            # A mean that is not quite 0 or 1 must not become it.
            cells = [
                np.rint(1000 * means).clip(means > 0, 1000 - (means < 1)),
                np.rint(10 * eligible).clip(eligible > 0),
            ]
        numbers = np.concatenate([self.order.argsort().argsort(), self.edges, *cells]).astype("<u4")
        # All low bytes first: the higher ones hardly vary, and so compress to nothing.
        planes = numbers.view(np.uint8).reshape(-1, 4).T.tobytes()
        return {"rows": len(self.eligible), "runs": self.runs, "data": deflated(planes)}


def deflated(content: bytes) -> str:
    """As text that the page's script can inflate."""
    return b64encode(zlib.compress(content, 6)).decode()


def rows_for(solutions: int) -> int:
    """The rows that each of so many solutions can have, for a page of modest size."""
    return min(MOST_ROWS, max(LEAST_ROWS, isqrt(_CELLS // solutions)))


def row_edges(ordered_clusters: Ints, rows: int) -> Ints:
    """About so many rows, none of which mixes clusters."""
    size = len(ordered_clusters)
    bounds = [0, *(np.flatnonzero(np.diff(ordered_clusters)) + 1), size]
    parts = [
        np.linspace(start, stop, 1 + max(1, (stop - start) * min(rows, size) // size))
        for start, stop in pairwise(bounds)
    ]
    return np.unique(np.rint(np.concatenate(parts)).astype(np.int64))


def blocks_of(labels: Ints, order: Ints, clusters: Ints, rows: int) -> Blocks:
    """`labels` is runs x samples."""
    edges = row_edges(clusters[order], rows)
    return Blocks(order, edges, *binned(labels[:, order], edges), len(labels))


def binned(labels: Ints, edges: Ints) -> tuple[Floats, Floats]:
    """Give mean C, over defined pairs, and mean E in the blocks between `edges`.

    A sample is always with itself, which would draw a false diagonal through any data. So that
    pair counts only where the sample has a row of its own.
    """
    sizes = np.diff(edges)
    bin_of, sums = np.repeat(np.arange(len(sizes)), sizes), np.zeros((3, len(sizes), len(sizes)))
    for tile in tiles(labels):
        cells = (bin_of[tile.rows, None] * len(sizes) + bin_of[tile.columns]).ravel()
        eligible = np.triu(tile.eligible, 1) if tile.on_diagonal else tile.eligible
        shares = tile.together * (eligible > 0) / np.maximum(eligible, 1)
        for total, terms in zip(sums, (shares, eligible > 0, eligible), strict=True):
            total += np.bincount(cells, terms.ravel(), total.size).reshape(total.shape)
    sums += sums.transpose(0, 2, 1)
    alone = np.flatnonzero(sizes == 1)
    runs = np.count_nonzero(labels[:, edges[alone]] >= 0, axis=0)
    sums[:, alone, alone] = runs > 0, runs > 0, runs
    pairs = np.outer(sizes, sizes) - np.diag(sizes * (sizes > 1))
    return divided(sums[0], sums[1]), sums[2] / pairs
