"""How many pairs have each count of (together, eligible). Every summary of C is exact from it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.triangles import above_diagonal
from coassign.coclustering.pair_counts import Tile, consensus, tiles
from coassign.errors import CoassignError
from coassign.kernels import is_loaded, kernel

_SHIFT = 32


@dataclass(frozen=True)
class PairHistogram:
    """Over unordered pairs of different samples. Summaries of C leave undefined pairs out."""

    codes: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """`eligible` in the upper half of each integer and `together` in the lower."""
    pairs: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @staticmethod
    def of(labels: Ints) -> "PairHistogram":
        """From runs x samples."""
        histogram = PairHistogram()
        for tile in tiles(labels):
            histogram = histogram.plus(tile)
        return histogram

    def plus(self, tile: Tile) -> "PairHistogram":
        """A new histogram that also counts the tile's pairs."""
        codes, pairs = _tally(tile)
        if not len(self.codes):
            return PairHistogram(codes, pairs)
        # Both are in order, so a stable sort only has to merge them.
        order = np.argsort(both := np.concatenate([self.codes, codes]), kind="stable")
        firsts = np.flatnonzero(np.diff(both[order], prepend=-1))
        total = np.add.reduceat(np.concatenate([self.pairs, pairs])[order], firsts)
        return PairHistogram(both[order[firsts]], total)

    @cached_property
    def eligible(self) -> Ints:
        return self.codes >> _SHIFT

    @cached_property
    def together(self) -> Ints:
        return self.codes & (2**_SHIFT - 1)

    @cached_property
    def values(self) -> Floats:
        """C for each entry."""
        return consensus(self.together, self.eligible)

    @property
    def undefined_pairs(self) -> int:
        return int(self.pairs[self.eligible == 0].sum())

    def pac(self, lower: float = 0.1, upper: float = 0.9) -> float:
        """The share of pairs with lower < C < upper."""
        if not 0 <= lower < upper <= 1:
            raise CoassignError(f"PAC needs 0 <= lower < upper <= 1, not {lower} and {upper}.")
        return self._mean((self.values > lower) & (self.values < upper))

    def cdf(self, at: float) -> float:
        """The share of pairs whose C is at most this."""
        return self._mean(self.values <= at)

    def area(self) -> float:
        """The area under the CDF, which is 1 - mean(C)."""
        return 1 - self._mean(np.nan_to_num(self.values))

    @cached_property
    def _defined_pairs(self) -> int:
        return int(self.pairs.sum()) - self.undefined_pairs

    def _mean(self, per_entry: Floats | Bools) -> float:
        total = float(np.sum(per_entry * self.pairs))
        return total / self._defined_pairs if self._defined_pairs else np.nan


def _tally(tile: Tile) -> tuple[Ints, Ints]:
    together, eligible = tile.together, tile.eligible
    width = int(eligible.max(initial=0)) + 1
    if width**2 > 4 * eligible.size or not is_loaded():
        if tile.on_diagonal:
            above = above_diagonal(len(together))
            together, eligible = together[above], eligible[above]
        return np.unique(eligible.astype(np.int64) << _SHIFT | together, return_counts=True)
    # Counting beats sorting, where there are more pairs than possible counts.
    _count(together, eligible, width, tile.on_diagonal, counts := np.zeros(width**2, np.int64))
    seen = np.flatnonzero(counts)
    return seen // width << _SHIFT | seen % width, counts[seen]


@kernel
def _count(together: Ints, eligible: Ints, width: int, on_diagonal: bool, counts: Ints) -> None:
    for i in range(len(together)):
        for j in range((i + 1) * on_diagonal, together.shape[1]):
            counts[eligible[i, j] * width + together[i, j]] += 1
