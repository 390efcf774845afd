"""Quick partitions of a few principal components: for mixtures to start from, and for the verdict.

They are made by the thousand, for which the registered k-means, on its square matrix of distances,
is too slow. `axes` is components x samples, so that inner loops run along a row.
"""

from collections.abc import Callable

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.outliers import smallest_cluster
from coassign.kernels import kernel, subroutine, summation

MOST_REFITS = 3
LEAST_SHARE_KEPT = 0.85
_CANDIDATES = 3
# This share of each component's variance keeps a covariance invertible.
RIDGE = 1e-6
MOST_ROUNDS = 10


def round_clusters(scores: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """k-means. Samples that differ only beyond these components can leave it fewer clusters."""
    labels = round_partition(np.ascontiguousarray(scores.T), rng.random((starts, k, _CANDIDATES)))
    return np.unique(labels, return_inverse=True)[1]


def parallel_clusters(scores: Floats, k: int, starts: int, rng: np.random.Generator) -> Ints:
    """Clusters of one shape, however long: k-means at unit variance, then classification EM."""
    spreads = scores.std(axis=0)
    # Once outliers are set aside, a component may hold nothing but round-off.
    spreads[spreads <= 1e-9 * np.abs(scores).max()] = np.inf
    scaled = (scores - scores.mean(axis=0)) / spreads
    start = round_clusters(scaled, k, starts, rng)
    labels, _ = parallel_partition(np.ascontiguousarray(scaled.T), start, start.max() + 1)
    return np.unique(labels, return_inverse=True)[1]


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


@kernel
def round_partition(axes: Floats, uniform: Floats) -> Ints:
    """Lloyd's k-means from greedy k-means++ starts; `uniform` is starts x k x candidates."""
    (dimensions, size), k = axes.shape, uniform.shape[1]
    best, lowest = np.zeros(size, np.int64), np.inf
    labels, nearest, trial = np.zeros(size, np.int64), np.empty(size), np.empty(size)
    for start in range(len(uniform)):
        counted, totals = np.full(size, -1), np.zeros((k, dimensions + 1))
        centres = _seeds(axes, uniform[start], nearest, trial)
        previous = sse = np.inf
        for _ in range(MOST_ROUNDS):
            previous, sse = sse, _assign(axes, centres, labels, nearest, trial)
            if sse >= previous * (1 - 1e-3):
                break
            _centre(axes, labels, counted, totals, centres)
        if sse < lowest * (1 - 1e-9):
            best, lowest = labels.copy(), sse
    return best


@kernel
def parallel_partition(axes: Floats, start: Ints, k: int) -> tuple[Ints, Floats]:
    """Classification EM with one covariance: the labels, and the axes whitened by it."""
    dimensions, size = axes.shape
    labels, nearest, trial = start.copy(), np.empty(size), np.empty(size)
    total = axes @ axes.T + RIDGE * size * np.eye(dimensions)
    centres, whitened = np.zeros((k, dimensions)), axes
    counted, totals = np.full(size, -1), np.zeros((k, dimensions + 1))
    for _ in range(MOST_ROUNDS):
        _centre(axes, labels, counted, totals, centres)
        within = total - (centres.T * totals[:, -1]) @ centres
        whitening = np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(within)))
        whitened = whitening @ axes
        _assign(whitened, centres @ whitening.T, labels, nearest, trial)
        if (labels == counted).all():
            break
    return labels, whitened


@subroutine
def _seeds(axes: Floats, uniform: Floats, nearest: Floats, trial: Floats) -> Floats:
    size = axes.shape[1]
    centres, kept = np.empty((len(uniform), len(axes))), np.empty(size)
    _move_to(axes, int(uniform[0, 0] * size), centres[0])
    _squared_to(axes, centres[0], nearest)
    for cluster in range(1, len(uniform)):
        total, chosen, lowest = _total(nearest), 0, np.inf
        for draw in uniform[cluster]:
            candidate, left = 0, draw * total - nearest[0]
            while left >= 0 and candidate < size - 1:
                candidate += 1
                left -= nearest[candidate]
            _move_to(axes, candidate, centres[cluster])
            _squared_to(axes, centres[cluster], trial)
            _keep_lesser(trial, nearest)
            cost = _total(trial)
            if cost < lowest * (1 - 1e-9):
                chosen, lowest, kept, trial = candidate, cost, trial, kept
        _move_to(axes, chosen, centres[cluster])
        _keep_lesser(nearest, kept)
    return centres


@subroutine
def _move_to(axes: Floats, sample: int, centre: Floats) -> None:
    for axis in range(len(axes)):
        centre[axis] = axes[axis, sample]


@subroutine
def _keep_lesser(kept: Floats, other: Floats) -> None:
    for i in range(len(kept)):
        kept[i] = other[i] if other[i] < kept[i] else kept[i]


@summation
def _total(terms: Floats) -> float:
    total = 0.0
    for i in range(len(terms)):
        total += terms[i]
    return total


@subroutine
def _squared_to(axes: Floats, centre: Floats, squared: Floats) -> None:
    """Three axes a pass, since storing the sums costs more than adding to them."""
    squared[:] = 0
    single = len(axes) % 3
    for axis in range(single):
        position = centre[axis]
        for i in range(len(squared)):
            squared[i] += (axes[axis, i] - position) ** 2
    for axis in range(single, len(axes), 3):
        x, y, z = centre[axis], centre[axis + 1], centre[axis + 2]
        for i in range(len(squared)):
            total = squared[i] + (axes[axis, i] - x) ** 2 + (axes[axis + 1, i] - y) ** 2
            squared[i] = total + (axes[axis + 2, i] - z) ** 2


@subroutine
def _assign(axes: Floats, centres: Floats, labels: Ints, nearest: Floats, trial: Floats) -> float:
    """Give each sample to its nearest centre; return the sum of squares."""
    nearest[:] = np.inf
    for cluster in range(len(centres)):
        _squared_to(axes, centres[cluster], trial)
        for i in range(len(labels)):
            new, old, label = trial[i], nearest[i], labels[i]
            labels[i] = cluster if new < old else label
            nearest[i] = new if new < old else old
    return _total(nearest)


@subroutine
def _centre(axes: Floats, labels: Ints, counted: Ints, totals: Floats, centres: Floats) -> None:
    """Move each centre to its members' mean, or to zero if it has none.

    `totals` has each cluster's sums and then its size, under the labels `counted`. Few change.
    """
    dimensions = len(axes)
    for i in range(len(labels)):
        if labels[i] != counted[i]:
            for cluster, sign in ((counted[i], -1), (labels[i], 1)):
                if cluster >= 0:
                    totals[cluster, dimensions] += sign
                    for axis in range(dimensions):
                        totals[cluster, axis] += sign * axes[axis, i]
            counted[i] = labels[i]
    for cluster in range(len(centres)):
        size = totals[cluster, dimensions]
        for axis in range(dimensions):
            centres[cluster, axis] = totals[cluster, axis] / size if size else 0.0
