"""Quick partitions of a few principal components: for mixtures to start from, and for the verdict.

They are made by the thousand, for which the registered k-means, on its square matrix of distances,
is too slow. `axes` is components x samples, so that inner loops run along a row.
"""

from collections.abc import Callable

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.outliers import smallest_cluster
from coassign.kernels import kernel, subroutine
from coassign.loops import dot, factorise, squared_to, total, whiten

MOST_REFITS = 3
LEAST_SHARE_KEPT = 0.85
_CANDIDATES = 3
# This share of each component's variance keeps a covariance invertible.
RIDGE = 1e-6
MOST_ROUNDS = 10


def round_clusters(scores: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """k-means. Samples that differ only beyond these components can leave it fewer clusters."""
    labels = round_partition(np.ascontiguousarray(scores.T), rng.random((starts, k, _CANDIDATES)))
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
    kept = np.arange(len(scores))
    found = partition(scores)
    for _ in range(MOST_REFITS):
        remaining = kept[np.bincount(found)[found] >= smallest_cluster(len(scores))]
        if len(remaining) == len(kept) or len(remaining) < LEAST_SHARE_KEPT * len(scores):
            break
        kept, found = remaining, partition(scores[remaining])
    labels = np.full(len(scores), -1)
    labels[kept] = found
    return labels


def _without_empty(labels: Ints) -> Ints:
    is_used = np.bincount(labels) > 0
    return labels if is_used.all() else (is_used.cumsum() - 1)[labels]


def round_partition(axes: Floats, uniform: Floats) -> Ints:
    """Lloyd's k-means from greedy k-means++ starts; `uniform` is starts x k x candidates."""
    (dimensions, size), k = axes.shape, uniform.shape[1]
    labels, centres = np.zeros((3, size), np.int64), np.empty((dimensions, k))
    _lloyd(axes, uniform, labels, centres, np.empty((k, dimensions + 1)), np.empty((3, size)))
    return labels[0]


def parallel_partition(axes: Floats, start: Ints, k: int) -> tuple[Ints, Floats]:
    """Classification EM with one covariance: the labels, and the axes whitened by it."""
    dimensions, size = axes.shape
    labels, whitened = np.empty((2, size), np.int64), np.empty(axes.shape)
    labels[0], labels[1] = start, -1
    centres, squares = np.empty((2, dimensions, k)), np.empty((2, dimensions, dimensions))
    totals, ridge = np.zeros((k, dimensions + 1)), np.full(dimensions, RIDGE * size)
    _classify(axes, ridge, labels, whitened, centres, totals, squares, np.empty((2, size)))
    return labels[0], whitened


@kernel
def _lloyd(
    axes: Floats, uniform: Floats, found: Ints, centres: Floats, totals: Floats, spare: Floats
) -> None:
    """Write the best labels into the first row of `found`."""
    best, labels, counted, lowest = found[0], found[1], found[2], np.inf
    nearest, trial = spare[0], spare[1]
    for start in range(len(uniform)):
        _seed(axes, uniform[start], centres, nearest, trial, spare[2])
        for i in range(len(counted)):
            counted[i] = -1
        for cluster in range(len(totals)):
            for axis in range(totals.shape[1]):
                totals[cluster, axis] = 0
        sse = np.inf
        for _ in range(MOST_ROUNDS):
            previous, sse = sse, _assign(axes, centres, labels, nearest, trial)
            if sse >= previous * (1 - 1e-3):
                break
            _centre(axes, labels, counted, totals, centres)
        if sse < lowest * (1 - 1e-9):
            lowest = sse
            for i in range(len(labels)):
                best[i] = labels[i]


@kernel
def _classify(
    axes: Floats,
    ridge: Floats,
    found: Ints,
    whitened: Floats,
    both_centres: Floats,
    totals: Floats,
    squares: Floats,
    spare: Floats,
) -> None:
    """Improve the first row of `found`."""
    labels, counted, overall, root = found[0], found[1], squares[0], squares[1]
    centres, means = both_centres[0], both_centres[1]
    for a in range(len(axes)):
        for b in range(a + 1):
            overall[a, b] = dot(axes[a], axes[b])
    for _ in range(MOST_ROUNDS):
        if not _centre(axes, labels, counted, totals, centres):
            break
        for a in range(len(axes)):
            for b in range(a + 1):
                root[a, b] = overall[a, b]
                for c in range(len(totals)):
                    root[a, b] -= totals[c, a] * centres[b, c]
        factorise(root, 1.0, ridge)
        whiten(root, axes, whitened)
        whiten(root, centres, means)
        _assign(whitened, means, labels, spare[0], spare[1])


@subroutine
def _seed(
    axes: Floats, uniform: Floats, centres: Floats, nearest: Floats, trial: Floats, kept: Floats
) -> None:
    size = axes.shape[1]
    for i in range(size):
        nearest[i] = np.inf
    chosen, weight = int(uniform[0, 0] * size), 0.0
    for cluster in range(len(uniform)):
        lowest = np.inf
        for draw in range(uniform.shape[1] if cluster else 1):
            candidate = _pick(nearest, uniform[cluster, draw] * weight) if cluster else chosen
            squared_to(axes, axes, candidate, trial)
            for i in range(size):
                trial[i] = nearest[i] if nearest[i] < trial[i] else trial[i]
            cost = total(trial)
            if cost < lowest * (1 - 1e-9):
                chosen, lowest, kept, trial = candidate, cost, trial, kept
        for axis in range(len(axes)):
            centres[axis, cluster] = axes[axis, chosen]
        weight, nearest, kept = lowest, kept, nearest


@subroutine
def _pick(weights: Floats, position: float) -> int:
    """Give the item at a position along the summed weights. Strides of 32 are added at once."""
    item = 0
    while item + 32 < len(weights):
        stride = total(weights[item : item + 32])
        if stride > position:
            break
        item, position = item + 32, position - stride
    position -= weights[item]
    while position >= 0 and item < len(weights) - 1:
        item += 1
        position -= weights[item]
    return item


@subroutine
def _assign(axes: Floats, centres: Floats, labels: Ints, nearest: Floats, trial: Floats) -> float:
    """Give each sample to its nearest centre; return the sum of squares."""
    for i in range(len(labels)):
        nearest[i] = np.inf
    for cluster in range(centres.shape[1]):
        squared_to(axes, centres, cluster, trial)
        for i in range(len(labels)):
            new, old, label = trial[i], nearest[i], labels[i]
            labels[i] = cluster if new < old else label
            nearest[i] = new if new < old else old
    return total(nearest)


@subroutine
def _centre(axes: Floats, labels: Ints, counted: Ints, totals: Floats, centres: Floats) -> bool:
    """Move each centre to its members' mean, or to zero if it has none. Say if any member moved.

    `totals` has each cluster's sums and then its size, under the labels `counted`. Few change.
    """
    dimensions, has_changed = len(axes), False
    for i in range(len(labels)):
        old, new = counted[i], labels[i]
        if new != old:
            counted[i], has_changed = new, True
            for cluster, sign in ((old, -1), (new, 1)):
                if cluster >= 0:
                    totals[cluster, dimensions] += sign
                    for axis in range(dimensions):
                        totals[cluster, axis] += sign * axes[axis, i]
    for cluster in range(len(totals)):
        size = totals[cluster, dimensions]
        for axis in range(dimensions):
            centres[axis, cluster] = totals[cluster, axis] / size if size else 0.0
    return has_changed
