"""Count, for pairs of samples, the runs in which both were eligible and both were together."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import is_loaded, kernel, subroutine

TILE = 500
"""The counts for so many samples by so many stay in the processor's cache."""
_WORTH_NUMBA = 4e8
"""Runs x samples x samples. For fewer, loading numba would cost more than it saves."""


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
    count = _count if is_loaded() or labels.size * labels.shape[1] > _WORTH_NUMBA else _by_numpy
    largest = int(labels.max(initial=0))
    parts = [_as_bits(labels[:, block], largest) for block in blocks]
    for i, rows in enumerate(blocks):
        for columns, part in zip(blocks[i:], parts[i:], strict=True):
            together, eligible = np.zeros((2, parts[i].shape[2], part.shape[2]), np.int32)
            count(parts[i], part, together, eligible, np.empty(part.shape[2], np.uint64))
            yield Tile(rows, columns, together, eligible)


def consensus(together: Ints, eligible: Ints) -> Floats:
    """C, which is NaN where a pair was never eligible."""
    return np.divide(together, eligible, out=np.full(together.shape, np.nan), where=eligible > 0)


def _as_bits(labels: Ints, largest: int) -> Any:
    """Give words x planes x samples, where a word has a bit for each of 64 runs.

    The first plane marks the eligible. The others, in fours, have the labels' binary digits.
    """
    (runs, size), digits = labels.shape, 4 * max(1, ceil(largest.bit_length() / 4))
    by_sample = np.full((size, runs + -runs % 64), -1, labels.dtype)
    by_sample[:, :runs] = labels.T
    planes: list[Any] = [by_sample >= 0, *(by_sample >> digit & 1 for digit in range(digits))]
    words = np.array([np.packbits(plane, axis=1) for plane in planes]).view(np.uint64)
    return np.ascontiguousarray(words.transpose(2, 0, 1))


def _by_numpy(rows: Any, columns: Any, together: Ints, eligible: Ints, _: Any) -> None:
    """Do as `_count` does, in several times as long."""
    for own, others in zip(rows[..., None], columns, strict=True):
        same = own[0] & others[0]
        eligible += np.bitwise_count(same)
        for digit, other in zip(own[1:], others[1:], strict=True):
            same &= ~digit ^ other
        together += np.bitwise_count(same)


@kernel
def _count(rows: Any, columns: Any, together: Ints, eligible: Ints, same: Any) -> None:
    """Two samples are together in the runs where both are eligible and no digit differs."""
    for i in range(rows.shape[2]):
        for word in range(len(rows)):
            own = rows[word, 0, i]
            for j in range(len(same)):
                same[j] = own & columns[word, 0, j]
                eligible[i, j] += _ones(same[j])
            for at in range(1, rows.shape[1], 4):
                a, b = rows[word, at, i], rows[word, at + 1, i]
                c, d = rows[word, at + 2, i], rows[word, at + 3, i]
                for j in range(len(same)):
                    low = (a ^ columns[word, at, j]) | (b ^ columns[word, at + 1, j])
                    high = (c ^ columns[word, at + 2, j]) | (d ^ columns[word, at + 3, j])
                    same[j] &= ~(low | high)
            for j in range(len(same)):
                together[i, j] += _ones(same[j])


@subroutine
def _ones(bits: Any) -> Any:
    """Count the bits that are set. The compiler knows this idiom, and uses one instruction."""
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + (
        bits >> np.uint64(2) & np.uint64(0x3333333333333333)
    )
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int32(bits * np.uint64(0x0101010101010101) >> np.uint64(56))
