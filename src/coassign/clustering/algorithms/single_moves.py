"""Hartigan's descent for k-means: move one sample at a time while that lowers the sum of squares.

A move is priced from a sample's excess for each cluster: its squared distance to the centre, times
the cluster's size. That comes from the samples' axes, or from a table of squared distances.

`labels` is starts x samples, padded with -1. A descent improves it in place, and gives each
start's sum of squares.
"""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import kernel, subroutine
from coassign.lanes import WIDTH, aligned, filled, load, next_marked, store, summed, where
from coassign.loops import add_up, centre, squared_from

_LEAST_GAIN = 1e-12
"""Of the sum of squares. Round-off must not let a sample swing to and fro for ever."""
_AT_ONCE, _BLOCK = 10, 384
"""The sums of so many starts and samples stay in the processor's cache."""
_MOST_IN_ONE_BLOCK = 1_200
"""With up to so many samples, all the sums of one start fit in the cache."""
_SIZE, _JOINING, _LEAVING, _SSE = range(4)
"""The rows of a start's `clusters`. An excess, times the second or the third, prices a move."""


def descend_on_axes(axes: Floats, labels: Floats, k: int) -> Floats:
    """Descend on padded axes x samples."""
    sse, totals = np.empty(len(labels)), np.empty((k, len(axes) + 1))
    centres, clusters = np.empty((len(axes), k)), np.zeros((4, k))
    _descend_on_axes(axes, labels, sse, totals, centres, clusters, aligned(k, WIDTH))
    return sse


def descend_on_table(table: Floats, labels: Floats, k: int) -> Floats:
    """Descend on squared distances with padded rows."""
    size, width = table.shape
    block, clusters = _BLOCK if size > _MOST_IN_ONE_BLOCK else width, np.zeros((len(labels), 4, k))
    for first in range(0, len(labels), _AT_ONCE):
        some, own = labels[first : first + _AT_ONCE], clusters[first : first + _AT_ONCE]
        sums = aligned(len(some), k, width)
        sums.fill(0)
        changes = np.empty((len(some), k, 2 ** size.bit_length()), np.int32)
        counts = np.zeros((len(some), -(-width // block) + 1, k), np.int64)
        _descend_on_table(table, block, some, own, sums, changes, counts, *np.zeros((2, len(some))))
    return clusters[:, _SSE].cumsum(axis=1)[:, -1]


@kernel
def _descend_on_axes(
    axes: Floats,
    labels: Floats,
    sse: Floats,
    totals: Floats,
    centres: Floats,
    clusters: Floats,
    excess: Floats,
) -> None:
    k, width = len(totals), labels.shape[1]
    for start in range(len(labels)):
        own = labels[start]
        add_up(axes, own, totals)
        squares = filled(0)
        for cluster in range(k):
            centre(totals, cluster, centres)
            _resize(clusters, cluster, totals[cluster, len(axes)])
            for j in range(0, width, WIDTH):
                squared = squared_from(axes, j, centres, cluster)
                squares += where(load(own, (j,)) == cluster, squared, 0)
        sse[start] = summed(squares)
        least_gain, j, unmoved = _LEAST_GAIN * sse[start], 0, 0
        while unmoved < width:
            for cluster in range(0, k, 2):
                _renew(axes, j, centres, cluster, min(cluster + 1, k - 1), clusters, excess)
            place, unmoved = -1, unmoved + WIDTH
            while True:
                place, target = _next_move(own, j, place, excess, 0, clusters, least_gain)
                if place < 0:
                    break
                source, own[j + place], unmoved = int(own[j + place]), target, 0
                sse[start] += clusters[_JOINING, target] * excess[target, place]
                sse[start] -= clusters[_LEAVING, source] * excess[source, place]
                _shift(axes, j + place, source, -clusters[_LEAVING, source], centres)
                _shift(axes, j + place, target, clusters[_JOINING, target], centres)
                _resize(clusters, source, clusters[_SIZE, source] - 1)
                _resize(clusters, target, clusters[_SIZE, target] + 1)
                _renew(axes, j, centres, source, target, clusters, excess)
            j = j + WIDTH if j + WIDTH < width else 0


@subroutine
def _shift(axes: Floats, sample: int, cluster: int, share: float, centres: Floats) -> None:
    """Move a centre this share of the way to a sample."""
    i, own = np.uintp(sample), np.uintp(cluster)
    for axis in range(len(axes)):
        centres[axis, own] += share * (axes[axis, i] - centres[axis, own])


@subroutine
def _renew(
    axes: Floats, window: int, centres: Floats, a: int, b: int, clusters: Floats, excess: Floats
) -> None:
    """Work out a window's excesses for two clusters, which takes no longer than for one."""
    to_a, to_b = filled(0), filled(0)
    for axis in range(len(axes)):
        along = load(axes, (axis, window))
        off_a, off_b = along - centres[axis, np.uintp(a)], along - centres[axis, np.uintp(b)]
        to_a += off_a * off_a
        to_b += off_b * off_b
    store(excess, (a, 0), clusters[_SIZE, a] * to_a)
    store(excess, (b, 0), clusters[_SIZE, b] * to_b)


@kernel
def _descend_on_table(
    table: Floats,
    block: int,
    labels: Floats,
    clusters: Floats,
    sums: Floats,
    changes: Ints,
    counts: Ints,
    least_gains: Floats,
    unmoved: Floats,
) -> None:
    """`sums` is starts x clusters x samples: the members' rows of the table, added up.

    Memory is slower than adding, so the starts go through each block of samples together, and a
    block takes up the moves that were made elsewhere only when its turn comes. `changes` is a ring
    for each cluster of the samples that joined it, counted from 1, and that left it, as negatives.
    `counts` says how many of them each block has taken up, and in its last row how many there are.
    """
    (starts, k, width), blocks = sums.shape, counts.shape[1] - 1
    for start in range(starts):
        for i in range(len(table)):
            _record(changes[start], counts[start, blocks], int(labels[start, i]), i + 1)
        for cluster in range(k):
            _resize(clusters[start], cluster, float(counts[start, blocks, cluster]))
    turn, goes_on = 0, True
    while goes_on:
        place, goes_on = turn % blocks, False
        first, last = place * block, min(width, (place + 1) * block)
        for start in range(starts):
            if unmoved[start] == blocks:
                continue
            own, near, made = labels[start], sums[start], counts[start, blocks]
            # Integers add up exactly, so the first start's sums can stand in for a cluster's.
            spared = _largest(made) if turn < blocks and start and table.itemsize == 4 else -1
            if spared >= 0:
                counts[start, place, spared] = made[spared]
            _take_up(table, first, last, changes[start], counts[start, place], made, near)
            if spared >= 0:
                _complete(near, spared, sums[0], first, last)
            if turn < blocks:
                least_gains[start] += _LEAST_GAIN * _count(own, first, last, near, clusters[start])
            else:
                state = clusters[start], changes[start], made, least_gains[start]
                has_moved = _sweep(table, first, last, own, near, *state)
                unmoved[start] = 0 if has_moved else unmoved[start] + 1
            for cluster in range(k):
                counts[start, place, cluster] = made[cluster]
            goes_on = True
        turn += 1


@subroutine
def _largest(sizes: Ints) -> int:
    found = 0
    for cluster in range(len(sizes)):
        found = cluster if sizes[cluster] > sizes[found] else found
    return found


@subroutine
def _complete(sums: Floats, missing: int, others: Floats, first: int, last: int) -> None:
    """Fill in a cluster's row, given that all rows add up to the same as the `others` do."""
    for j in range(first, last, WIDTH):
        rest = filled(0)
        for cluster in range(len(sums)):
            rest += load(others, (cluster, j)) - load(sums, (cluster, j))
        store(sums, (missing, j), rest)


@subroutine
def _count(labels: Floats, first: int, last: int, sums: Floats, clusters: Floats) -> float:
    """Add a block's part to each cluster's sum of squares: that of its pairs, over its size."""
    overall = 0.0
    for j in range(first, last):
        if labels[j] >= 0:
            own = np.uintp(labels[j])
            part = sums[own, j] / (2 * clusters[_SIZE, own])
            clusters[_SSE, own] += part
            overall += part
    return overall


@subroutine
def _sweep(
    table: Floats,
    first: int,
    last: int,
    labels: Floats,
    sums: Floats,
    clusters: Floats,
    changes: Ints,
    made: Ints,
    least_gain: float,
) -> bool:
    """Move each of a block's samples that gains by it, in turn. Say if any did."""
    has_moved = False
    for window in range(first, last, WIDTH):
        place = -1
        while True:
            place, target = _next_move(labels, window, place, sums, window, clusters, least_gain)
            if place < 0:
                break
            i = window + place
            source, labels[i], has_moved = int(labels[i]), target, True
            for cluster, sign in ((source, -1), (target, 1)):
                size = clusters[_SIZE, cluster] + sign
                clusters[_SSE, cluster] += (
                    sign * (sums[cluster, i] - clusters[_SSE, cluster]) / size
                )
                _resize(clusters, cluster, size)
                _record(changes, made, cluster, sign * (i + 1))
            for j in range(first, last, WIDTH):
                squared = load(table, (i, j))
                store(sums, (source, j), load(sums, (source, j)) - squared)
                store(sums, (target, j), load(sums, (target, j)) + squared)
    return has_moved


@subroutine
def _next_move(
    labels: Floats,
    window: int,
    after: int,
    sums: Floats,
    column: int,
    clusters: Floats,
    least_gain: float,
) -> tuple[int, int]:
    """Among a window's samples after this place, find the first that gains by a move.

    Give its place, or -1, and its best cluster. `sums`, less the sums of squares, are the excesses.
    """
    own = best = load(labels, (window,))
    lowest, saved = filled(np.inf), filled(np.nan)
    for cluster in range(len(sums)):
        excess, is_own = load(sums, (cluster, column)) - clusters[_SSE, cluster], own == cluster
        saved = where(is_own, excess * clusters[_LEAVING, cluster], saved)
        cost = where(is_own, np.inf, excess * clusters[_JOINING, cluster])
        best, lowest = where(cost < lowest, cluster, best), where(cost < lowest, cost, lowest)
    place = next_marked(lowest < saved - least_gain, after)
    return place, -1 if place < 0 else int(best[place])


@subroutine
def _resize(clusters: Floats, cluster: int, size: float) -> None:
    """Leaving is priced as NaN for a cluster's last member, so that no move beats staying."""
    own = np.uintp(cluster)
    clusters[_SIZE, own], clusters[_JOINING, own] = size, 1 / (size + 1)
    clusters[_LEAVING, own] = 1 / (size - 1) if size > 1 else np.nan


@subroutine
def _record(changes: Ints, made: Ints, cluster: int, change: int) -> None:
    own = np.uintp(cluster)
    changes[own, np.uintp(made[own] & (changes.shape[1] - 1))] = change
    made[own] += 1


@subroutine
def _take_up(
    table: Floats, first: int, last: int, changes: Ints, taken: Ints, made: Ints, sums: Floats
) -> None:
    """Bring a block up to date, by four rows a pass. Past the last, a row stands in with sign 0."""
    ring = changes.shape[1] - 1
    for cluster in range(len(changes)):
        end = made[cluster] - 1
        for place in range(taken[cluster], end + 1, 4):
            a, b = changes[cluster, place & ring], changes[cluster, min(place + 1, end) & ring]
            c = changes[cluster, min(place + 2, end) & ring]
            d = changes[cluster, min(place + 3, end) & ring]
            p, q = np.sign(a), np.sign(b) * (place < end)
            r, s = np.sign(c) * (place + 1 < end), np.sign(d) * (place + 2 < end)
            for j in range(first, last, WIDTH):
                added = load(sums, (cluster, j)) + p * load(table, (abs(a) - 1, j))
                added += q * load(table, (abs(b) - 1, j))
                added += r * load(table, (abs(c) - 1, j))
                store(sums, (cluster, j), added + s * load(table, (abs(d) - 1, j)))
