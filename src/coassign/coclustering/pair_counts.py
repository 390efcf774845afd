"""Count, for pairs of samples, the runs in which both were eligible and both were together."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.kernels import is_loaded, kernel

TILE = 1024
_FEW_LABELS, _FEW_CLUSTERS = 300_000, 16


@dataclass(frozen=True)
class Tile:
    """A block of the two square count matrices."""

    rows: slice
    columns: slice
    together: Ints
    eligible: Ints

    @property
    def on_diagonal(self) -> bool:
        return self.rows == self.columns


def tiles(labels: Ints, size: int = TILE) -> Iterator[Tile]:
    """The blocks on and above the diagonal, from runs x samples; negative is not eligible."""
    blocks = [slice(at, min(at + size, labels.shape[1])) for at in range(0, labels.shape[1], size)]
    is_small = labels.size <= _FEW_LABELS and labels.max(initial=0) <= _FEW_CLUSTERS
    if len(blocks) == 1 and is_small and not is_loaded():
        together = sum(_both(labels == cluster) for cluster in range(labels.max(initial=0) + 1))
        yield Tile(blocks[0], blocks[0], np.asarray(together), _both(labels >= 0))
        return
    parts = [np.array(labels[:, block], order="C") for block in blocks]
    for i, rows in enumerate(blocks):
        for columns, part in zip(blocks[i:], parts[i:], strict=True):
            together, eligible = np.zeros((2, parts[i].shape[1], part.shape[1]), np.int32)
            _count(parts[i], part, together, eligible, *np.zeros((2, part.shape[1]), np.uint8))
            yield Tile(rows, columns, together, eligible)


def consensus(together: Ints, eligible: Ints) -> Floats:
    """C, which is NaN where a pair was never eligible."""
    return np.divide(together, eligible, out=np.full(together.shape, np.nan), where=eligible > 0)


def _both(marked: Bools) -> Ints:
    """Count the runs that mark both samples. Single precision adds so few ones exactly."""
    ones = marked.astype(np.float32)
    return (ones.T @ ones).astype(np.int32)


@kernel
def _count(rows: Ints, columns: Ints, together: Ints, eligible: Ints, same: Any, both: Any) -> None:
    """The last two are byte counters, which take dozens of pairs at once, and hold 255 runs."""
    runs, width = columns.shape
    for first in range(0, runs, 255):
        for i in range(rows.shape[1]):
            for run in range(first, min(first + 255, runs)):
                label, others = rows[run, i], columns[run]
                if label >= 0:
                    for j in range(width):
                        same[j] += others[j] == label
                        both[j] += others[j] >= 0
            for j in range(width):
                together[i, j] += same[j]
                eligible[i, j] += both[j]
                same[j] = both[j] = 0
