"""How far clusters stand apart: the statistic of every test in the verdict."""

from collections.abc import Sequence

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.outliers import smallest_cluster
from coassign.clustering.starts import RIDGE, parallel_partition, round_partition
from coassign.kernels import kernel, subroutine

STARTS = 4
WINDOW = 0.35
"""The half-width over which samples are counted, where the two centres are 1 apart."""
FLAT = 12**0.5
"""The halves of a flat gradient have centres this many standard deviations apart."""


def separations(scores: Floats, ks: Sequence[int], rng: np.random.Generator) -> Floats:
    """Score the partitions that two searches find at each k: k-means, and clusters of one shape.

    The result is searches x k, with NaN where under two clusters are large enough.
    """
    axes = np.ascontiguousarray(scores.T)
    standard = axes / axes.std(axis=1, keepdims=True)
    smallest = smallest_cluster(len(scores))
    found = np.empty((2, len(ks)))
    for j, k in enumerate(ks):
        uniform = rng.random((2, STARTS, k, 2))
        labels = round_partition(axes, uniform[0])
        found[0, j] = best_separation(axes, labels, k, smallest)
        # At unit variance every further component is as loud as the signal, so few are taken.
        start = round_partition(standard[: k + 1], uniform[1])
        labels, whitened = parallel_partition(standard[: k + 1], start, k)
        found[1, j] = best_separation(whitened, labels, k, smallest)
    return found


def discriminant_score(scores: Floats, second: Ints) -> float:
    """Score two groups, marked 0 and 1, along their linear discriminant."""
    axes, members = np.ascontiguousarray(scores.T), np.array([1.0 - second, second])
    residuals = axes - (axes @ members.T / members.sum(axis=1)) @ members
    within = residuals @ residuals.T + RIDGE * len(scores) * np.diag(axes.var(axis=1))
    whitened = np.linalg.inv(np.linalg.cholesky(within)) @ axes
    return best_separation(whitened, second.astype(np.int64), 2, 1)


@kernel
def best_separation(axes: Floats, labels: Ints, k: int, smallest: int) -> float:
    """Score the best-separated cluster. NaN unless two clusters have `smallest` members."""
    scores = _separations(axes, labels, k, smallest)
    return scores.max() if len(scores) > 1 else np.nan


@kernel
def worst_separation(axes: Floats, labels: Ints, k: int, smallest: int) -> float:
    """Score the two closest clusters. NaN unless all have `smallest` members."""
    scores = _separations(axes, labels, k, smallest)
    return scores.min() if len(scores) == k else np.nan


@subroutine
def _separations(axes: Floats, labels: Ints, k: int, smallest: int) -> Floats:
    """Score each large enough cluster against its nearest rival. `axes` is components x samples."""
    sizes, centres = np.zeros(k), np.zeros((k, len(axes)))
    for i in range(len(labels)):
        sizes[labels[i]] += 1
        for axis in range(len(axes)):
            centres[labels[i], axis] += axes[axis, i]
    centres /= np.maximum(sizes, 1).reshape(-1, 1)
    products, between = centres @ axes, centres @ centres.T
    members = [np.flatnonzero(labels == cluster) for cluster in range(k)]
    lowest, positions = np.full(k, np.inf), np.empty(len(labels))
    for a in range(k):
        for b in range(a):
            if not (sizes[a] and sizes[b]):
                continue
            origin = between[a, b] - between[a, a]
            length = between[b, b] - between[a, b] - origin
            filled = 0
            for cluster in (a, b):
                for j in members[cluster]:
                    positions[filled] = (products[b, j] - products[a, j] - origin) / length
                    filled += 1
            score = _pair_score(positions[:filled], len(members[a]))
            lowest[a], lowest[b] = min(lowest[a], score), min(lowest[b], score)
    return lowest[sizes >= smallest]


@subroutine
def _pair_score(positions: Floats, first: int) -> float:
    """Add the depth of the valley between two clusters to the distance between their centres.

    The `first` positions have mean 0, and the others mean 1.
    Both terms are near 0 on a flat gradient and grow with the root of the sample size. The valley
    tells clusters from skew; the distance sees tight groups that are too small to show a valley.
    """
    left = middle = right = within = 0.0
    for i, position in enumerate(positions):
        left += max(0.0, 1 - (position / WINDOW) ** 2)
        middle += max(0.0, 1 - ((position - 0.5) / WINDOW) ** 2)
        right += max(0.0, 1 - ((position - 1) / WINDOW) ** 2)
        within += (position - (i >= first)) ** 2
    # Anscombe's transform gives the difference of two counts a variance of about 1.
    valley = np.sqrt(2 * min(left, right) + 0.75) - np.sqrt(2 * middle + 0.75)
    freedom = max(len(positions) - 2, 1)
    weight = np.sqrt(2 * (first - 1) * (len(positions) - first - 1) / freedom)
    # The addend keeps equal samples from being infinitely far apart.
    return valley + weight * np.log(np.sqrt(freedom / (within + 1e-3)) / FLAT)
