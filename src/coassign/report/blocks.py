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
    bin_of, bins = np.repeat(np.arange(len(sizes)), sizes), len(sizes)
    shares, undefined = sums = np.zeros((2, bins, bins))
    for tile in tiles(labels):
        rows, columns = bin_of[tile.rows], bin_of[tile.columns]
        own = sums[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        cells = np.add.outer((rows - rows[0]) * own.shape[2], columns - columns[0]).ravel()
        terms = tile.together / np.maximum(tile.eligible, 1), tile.eligible == 0
        for total, term in zip(own, terms, strict=True):
            term = np.triu(term, 1) if tile.on_diagonal else term
            if term.any():
                total += np.bincount(cells, term.ravel(), total.size).reshape(total.shape)
    sums += sums.transpose(0, 2, 1)
    # In each run, a block has as many eligible pairs as the product of its two sides' samples.
    drawn = np.add.reduceat(labels >= 0, edges[:-1], axis=1, dtype=float)
    runs, alone = drawn.sum(axis=0), np.flatnonzero(sizes == 1)
    eligible = drawn.T @ drawn - np.diag(runs * (sizes > 1))
    sums[:, alone, alone] = runs[alone] > 0, runs[alone] == 0
    pairs = np.outer(sizes, sizes) - np.diag(sizes * (sizes > 1))
    return divided(shares, pairs - undefined), eligible / pairs
