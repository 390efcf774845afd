"""Hartigan's descent for k-means: move one sample at a time while that lowers the sum of squares.

A move is priced from the sample's summed squared distances to each cluster. Memory is slower than
adding, so those sums are held in blocks of samples, and a block takes up the moves that were made
elsewhere only when its turn comes.
"""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import aligned, kernel, subroutine

_AT_ONCE, _BLOCK, _FACTORED_BLOCK = 10, 512, 128
"""So many starts and samples stay in the processor's cache."""
_MOST_IN_ONE_BLOCK = 1_200
"""Up to here, so do all the sums of one start."""
_WINDOW = 64
_NO_FACTOR = np.empty((0, 0, 0))


@dataclass(frozen=True)
class DistanceFactors:
    """Two narrow matrices whose product is the squared distances."""

    left: Floats
    right: Floats
    """Cut into blocks of columns."""
    longest: float
    """The largest squared distance from the centre."""


def factors_of(values: Floats) -> DistanceFactors | None:
    """None if the features are too many for one block."""
    size, dimensions = values.shape
    if dimensions + 2 > _FACTORED_BLOCK:
        return None
    # `_multiply` takes four axes a pass.
    centred = np.pad(values - values.mean(axis=0), [(0, 0), (0, -(dimensions + 2) % 4)])
    lengths, ones = np.square(centred).sum(axis=1), np.ones(size)
    right = np.vstack([-2 * centred.T, ones, lengths])
    right = np.pad(right, [(0, 0), (0, -size % _FACTORED_BLOCK)])
    blocks = aligned(right.shape[1] // _FACTORED_BLOCK, len(right), _FACTORED_BLOCK)
    blocks[:] = right.reshape(len(right), -1, _FACTORED_BLOCK).swapaxes(0, 1)
    return DistanceFactors(
        np.ascontiguousarray(np.c_[centred, lengths, ones]), blocks, lengths.max()
    )


def descend(squared: Floats, factors: DistanceFactors | None, labels: Ints, k: int) -> Floats:
    """Improve starts x samples in place, and give each start's sum of squares."""
    left, right = (factors.left, factors.right) if factors else (squared, _NO_FACTOR)
    of_table = _BLOCK if len(squared) > _MOST_IN_ONE_BLOCK else len(squared)
    width = _FACTORED_BLOCK if factors else of_table
    blocks, sse = 2 if factors else -(-len(squared) // width), np.zeros((len(labels), k))
    for first in range(0, len(labels), _AT_ONCE):
        some, own = labels[first : first + _AT_ONCE], sse[first : first + _AT_ONCE]
        sums = aligned(len(some), blocks, k + 2, width)
        sums.fill(0)
        changes = np.empty((len(some), k, 2 ** len(squared).bit_length()), np.int32)
        counts, gains = np.zeros((len(some), blocks + 1, k), np.int64), np.zeros((2, len(some)))
        _descend(squared, left, right, some, own, own * 0, sums, changes, counts, *gains)
    return sse.cumsum(axis=1)[:, -1]


@kernel
def _descend(
    squared: Floats,
    left: Floats,
    right: Floats,
    labels: Ints,
    sse: Floats,
    sizes: Floats,
    sums: Floats,
    changes: Ints,
    counts: Ints,
    least_gains: Floats,
    moves: Floats,
) -> None:
    """`sums` is starts x blocks x clusters x columns: the members' rows of `left`, added up.

    With a `right` factor, its second block is room for their product. `changes` is a ring for each
    cluster of the samples that joined it, counted from 1, and that left it, as negatives. `counts`
    says how many of them each block has taken up, and in its last row how many there are.
    """
    (starts, size), k, is_factored = labels.shape, sse.shape[1], len(right) > 0
    for start in range(starts):
        for i in range(size):
            cluster = labels[start, i]
            changes[start, cluster, counts[start, -1, cluster]] = i + 1
            counts[start, -1, cluster] += 1
            sizes[start, cluster] += 1
    width, is_first, goes_on = sums.shape[3], True, True
    while goes_on:
        for first in range(0, size, width):
            block = 0 if is_factored else first // width
            for start in range(starts):
                if not (is_first or least_gains[start] > 0):
                    continue
                own, near = labels[start, first : first + width], sums[start, block + is_factored]
                _take_up(changes[start], counts[start], block, left, sums[start, block])
                if is_factored:
                    _multiply(sums[start, 0], right[first // width], near)
                if is_first:
                    # A cluster's sum of squares is the sum over its pairs, divided by its size.
                    for j in range(len(own)):
                        sse[start, own[j]] += near[own[j], j] / (2 * sizes[start, own[j]])
                    continue
                state = sse[start], sizes[start], changes[start], counts[start, -1]
                moves[start] += _move(squared, first, own, near, least_gains[start], *state)
                for cluster in range(k):
                    counts[start, block + is_factored, cluster] = counts[start, -1, cluster]
        goes_on = False
        for start in range(starts):
            if is_first:
                # Round-off in the running sums must not let a sample swing to and fro for ever.
                for cluster in range(k):
                    least_gains[start] += 1e-12 * sse[start, cluster]
            elif not moves[start]:
                least_gains[start] = 0
            goes_on, moves[start] = goes_on or least_gains[start] > 0, 0
        is_first = False


@subroutine
def _move(
    squared: Floats,
    first: int,
    labels: Ints,
    near: Floats,
    least_gain: float,
    sse: Floats,
    sizes: Floats,
    changes: Ints,
    counts: Ints,
) -> int:
    """Move each of a block's samples that gains by it, in turn, and count them."""
    k, moves = len(sse), 0
    for j in range(len(labels)):
        place = j % _WINDOW
        if not place:
            for other in range(min(_WINDOW, len(labels))):
                near[k, other] = np.inf
            for cluster in range(k):
                _price(labels, near, j, cluster, sse[cluster], sizes[cluster])
        if near[k, place] > near[k + 1, place] or sizes[labels[j]] < 2:
            continue
        own = target = labels[j]
        saved = (near[own, j] - sse[own]) / (sizes[own] - 1)
        added = saved - least_gain
        for cluster in range(k):
            cost = (near[cluster, j] - sse[cluster]) / (sizes[cluster] + 1)
            if cluster != own and cost < added:
                target, added = cluster, cost
        if target == own:
            continue
        labels[j], moves = target, moves + 1
        for other in range(len(labels)):
            distance = squared[first + j, np.uintp(first + other)]
            near[own, other] -= distance
            near[target, other] += distance
        for cluster, sign, change in ((own, -1.0, -saved), (target, 1.0, added)):
            sse[cluster], sizes[cluster] = sse[cluster] + change, sizes[cluster] + sign
            changes[cluster, counts[cluster] & (changes.shape[1] - 1)] = sign * (first + j + 1)
            counts[cluster] += 1
            _price(labels, near, j - place, cluster, sse[cluster], sizes[cluster])
    return moves


@subroutine
def _price(labels: Ints, near: Floats, begin: int, cluster: int, sse: float, size: float) -> None:
    """For a window of samples, renew the two rows that follow the clusters' sums.

    They are a floor on what any move would cost, and what leaving would save. So most samples are
    seen to stay by one comparison.
    """
    k, joining, leaving = len(near) - 2, 1 / (size + 1), 1 / (size - 1)
    for place in range(min(_WINDOW, len(labels) - begin)):
        j = np.uintp(begin + place)
        excess, floor, saving = near[cluster, j] - sse, near[k, place], near[k + 1, place]
        cost, saved = excess * joining, excess * leaving
        cost = np.inf if labels[j] == cluster else cost
        saving = saved if labels[j] == cluster else saving
        near[k, place], near[k + 1, place] = cost if cost < floor else floor, saving


@subroutine
def _take_up(changes: Ints, counts: Ints, block: int, left: Floats, sums: Floats) -> None:
    """Bring a block up to date, by four rows a pass. Past the last, a row stands in with sign 0."""
    first, ring = block * sums.shape[1], changes.shape[1] - 1
    for cluster in range(len(changes)):
        last = counts[-1, cluster] - 1
        for place in range(counts[block, cluster], last + 1, 4):
            a, b = changes[cluster, place & ring], changes[cluster, min(place + 1, last) & ring]
            c = changes[cluster, min(place + 2, last) & ring]
            d = changes[cluster, min(place + 3, last) & ring]
            p, q = np.sign(a), np.sign(b) * (place < last)
            r, s = np.sign(c) * (place + 1 < last), np.sign(d) * (place + 2 < last)
            for j in range(min(sums.shape[1], left.shape[1] - first)):
                at = np.uintp(first + j)  # Unsigned, it needs no check.
                two = sums[cluster, j] + p * left[abs(a) - 1, at] + q * left[abs(b) - 1, at]
                sums[cluster, j] = two + r * left[abs(c) - 1, at] + s * left[abs(d) - 1, at]
        counts[block, cluster] = last + 1


@subroutine
def _multiply(sums: Floats, right: Floats, near: Floats) -> None:
    """Two clusters and four axes a pass. An odd k spills into a row that is renewed before use."""
    for one in range(0, len(near) - 2, 2):
        for j in range(near.shape[1]):
            near[one, j] = near[one + 1, j] = 0
        for axis in range(0, len(right), 4):
            a, b, c, d = (
                sums[one, axis],
                sums[one, axis + 1],
                sums[one, axis + 2],
                sums[one, axis + 3],
            )
            e, f = sums[one + 1, axis], sums[one + 1, axis + 1]
            g, h = sums[one + 1, axis + 2], sums[one + 1, axis + 3]
            for j in range(near.shape[1]):
                w, x = right[axis, j], right[axis + 1, j]
                y, z = right[axis + 2, j], right[axis + 3, j]
                near[one, j] += (a * w + b * x) + (c * y + d * z)
                near[one + 1, j] += (e * w + f * x) + (g * y + h * z)
