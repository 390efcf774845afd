"""Quick partitions of a few principal components: for mixtures to start from, and for the verdict.

They are made by the thousand, for which the registered k-means, on its square matrix of distances,
is too slow. `axes` is components x samples, so that inner loops run along a row.
"""

from collections.abc import Callable

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.outliers import smallest_cluster
from coassign.kernels import kernel, subroutine
from coassign.lanes import WIDTH, aligned, filled, load, next_marked, padded, store, summed, where
from coassign.loops import add_up, centre, dot, factorise, pick, squared_from, whiten

MOST_REFITS = 3
LEAST_SHARE_KEPT = 0.85
_CANDIDATES = 3
# This share of each component's variance keeps a covariance invertible.
RIDGE = 1e-6
MOST_ROUNDS = 10


def round_clusters(scores: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """k-means. Samples that differ only beyond these components can leave it fewer clusters."""
    labels = round_partition(scores.T, rng.random((starts, k, _CANDIDATES)))
    return _without_empty(labels)


def parallel_clusters(scores: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """Clusters of one shape, however long: k-means at unit variance, then classification EM."""
    scaled = np.subtract(scores.T, scores.mean(axis=0)[:, None], order="C")
    spreads = np.sqrt(np.einsum("ij,ij->i", scaled, scaled) / len(scores))
    # Once outliers are set aside, a component may hold nothing but round-off.
    spreads[spreads <= 1e-9 * np.abs(scores).max()] = np.inf
    scaled /= spreads[:, None]
    start = round_clusters(scaled.T, k, starts, rng)
    labels, _ = parallel_partition(scaled, start, start.max() + 1)
    return _without_empty(labels)


def without_outliers(scores: Floats, partition: Callable[[Floats], Ints]) -> Ints:
    """Partition again while tiny clusters appear. Their members are labelled -1."""
    kept, found = np.arange(len(scores)), partition(scores)
    if min(np.bincount(found).tolist()) >= smallest_cluster(len(scores)):
        return found
    for _ in range(MOST_REFITS):
        remaining = kept[np.bincount(found)[found] >= smallest_cluster(len(scores))]
        if len(remaining) == len(kept) or len(remaining) < LEAST_SHARE_KEPT * len(scores):
            break
        kept, found = remaining, partition(scores[remaining])
    labels = np.full(len(scores), -1)
    labels[kept] = found
    return labels


def _without_empty(labels: Ints) -> Ints:
    sizes = np.bincount(labels)
    return labels if all(sizes.tolist()) else ((sizes > 0).cumsum() - 1)[labels]


def round_partition(axes: Floats, uniform: Floats) -> Ints:
    """Lloyd's k-means from greedy k-means++ starts; `uniform` is starts x k x candidates."""
    (dimensions, size), k = axes.shape, uniform.shape[1]
    axes, labels = padded(axes), np.empty(size, np.int64)
    centres, totals = np.empty((dimensions, k)), np.empty((k, dimensions + 1))
    _lloyd(axes, uniform, labels, centres, totals, aligned(4, axes.shape[1]))
    return labels


def parallel_partition(axes: Floats, start: Ints, k: int) -> tuple[Ints, Floats]:
    """Classification EM with one covariance: the labels, and the axes whitened by it."""
    dimensions, size = axes.shape
    axes, labels = padded(axes), padded(start, -1)
    whitened = aligned(*axes.shape)
    centres, squares = np.empty((2, dimensions, k)), np.empty((2, dimensions, dimensions))
    totals, ridge = np.empty((k, dimensions + 1)), np.full(dimensions, RIDGE * size)
    _classify(axes, ridge, labels, whitened, centres, totals, squares)
    return labels[:size].astype(np.int64), whitened[:, :size]


@kernel
def _lloyd(
    axes: Floats, uniform: Floats, best: Ints, centres: Floats, totals: Floats, room: Floats
) -> None:
    labels, lowest = room[0], np.inf
    for start in range(len(uniform)):
        sse = _seed(axes, len(best), uniform[start], room)
        add_up(axes, labels, totals)
        for _ in range(1, MOST_ROUNDS):
            for cluster in range(len(totals)):
                centre(totals, cluster, centres)
            previous, (sse, _) = sse, _assign(axes, centres, labels, axes, totals)
            if sse >= previous * (1 - 1e-3):
                break
        if sse < lowest * (1 - 1e-9):
            lowest = sse
            for i in range(len(best)):
                best[i] = labels[i]


@kernel
def _classify(
    axes: Floats,
    ridge: Floats,
    labels: Floats,
    whitened: Floats,
    both_centres: Floats,
    totals: Floats,
    squares: Floats,
) -> None:
    overall, root, centres, means = squares[0], squares[1], both_centres[0], both_centres[1]
    for a in range(len(axes)):
        for b in range(a + 1):
            overall[a, b] = dot(axes[a], axes[b])
    add_up(axes, labels, totals)
    for _ in range(MOST_ROUNDS):
        for cluster in range(len(totals)):
            centre(totals, cluster, centres)
        for a in range(len(axes)):
            for b in range(a + 1):
                root[a, b] = overall[a, b]
                for c in range(len(totals)):
                    root[a, b] -= totals[c, a] * centres[b, c]
        factorise(root, 1.0, ridge)
        whiten(root, axes, whitened)
        whiten(root, centres, means)
        if not _assign(whitened, means, labels, axes, totals)[1]:
            break


@subroutine
def _seed(axes: Floats, size: int, uniform: Floats, room: Floats) -> float:
    """Choose centres by greedy k-means++, and give the sum of squares about them.

    `uniform` holds the random numbers, as clusters x candidates. The first of four rows of `room`
    gets each sample's nearest centre, and -1 past the last sample. The others are scratch.
    """
    nearest, trial, kept, weight = 1, 2, 3, 0.0
    for i in range(room.shape[1]):
        room[0, i], room[nearest, i] = -1, np.inf if i < size else 0
    for cluster in range(len(uniform)):
        lowest = np.inf
        for draw in range(uniform.shape[1] if cluster else 1):
            at = uniform[cluster, draw]
            candidate = pick(room[nearest], size, at * weight) if cluster else int(at * size)
            costs = filled(0)
            for j in range(0, size, WIDTH):
                old, new = load(room, (nearest, j)), squared_from(axes, j, axes, candidate)
                lesser = where(new < old, new, old)
                store(room, (trial, j), lesser)
                costs += lesser
            cost = summed(costs)
            # Two samples that are nearest to each other tie, and round-off must not decide.
            if cost < lowest * (1 - 1e-9):
                lowest, kept, trial = cost, trial, kept
        for j in range(0, size, WIDTH):
            new = load(room, (kept, j))
            store(room, (0, j), where(new < load(room, (nearest, j)), cluster, load(room, (0, j))))
            store(room, (nearest, j), new)
        weight = lowest
    return weight


@subroutine
def _assign(
    seen: Floats, centres: Floats, labels: Floats, axes: Floats, totals: Floats
) -> tuple[float, bool]:
    """Give each sample to the centre that is nearest on the `seen` axes, and update `totals`.

    Return the sum of squares, and whether any sample moved.
    """
    squares, has_moved = filled(0), False
    for j in range(0, len(labels), WIDTH):
        old = new = load(labels, (j,))
        nearest = where(old < 0, 0, np.inf)
        for cluster in range(len(totals)):
            squared = squared_from(seen, j, centres, cluster)
            is_nearer = squared < nearest
            new, nearest = where(is_nearer, cluster, new), where(is_nearer, squared, nearest)
        squares += nearest
        place = next_marked(new != old, -1)
        while place >= 0:
            i, source, target = np.uintp(j + place), np.uintp(old[place]), np.uintp(new[place])
            for axis in range(len(axes) + 1):
                term = axes[axis, i] if axis < len(axes) else 1.0
                totals[source, axis] -= term
                totals[target, axis] += term
            place, has_moved = next_marked(new != old, place), True
        store(labels, (j,), new)
    return summed(squares), has_moved
