"""How far clusters stand apart: the statistic of every test in the verdict."""

from collections.abc import Sequence

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.outliers import smallest_cluster
from coassign.clustering.starts import RIDGE, parallel_partition, round_partition
from coassign.kernels import kernel, subroutine, summation
from coassign.loops import squared_to, total

STARTS = 4
WINDOW = 0.35
"""The half-width over which samples are counted, where the two centres are 1 apart."""
FLAT = 12**0.5
"""The halves of a flat gradient have centres this many standard deviations apart."""

_Counts = tuple[float, float, float, float]
"""A cluster's members near its centre, halfway and near another's, and their sum of squares."""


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
    return best_separation(sphered(scores), second, 2, 1)


def sphered(scores: Floats) -> Floats:
    """Give axes in which the line between any two groups' centres is their linear discriminant.

    Whitening by the total covariance does that as well as by the covariance within them.
    """
    axes = (scores - scores.mean(axis=0)).T
    products = axes @ axes.T
    return np.linalg.inv(np.linalg.cholesky(products + RIDGE * np.diag(products.diagonal()))) @ axes


def best_separation(axes: Floats, labels: Ints, k: int, smallest: int) -> float:
    """Score the best-separated cluster. NaN unless two clusters have `smallest` members."""
    scores = _separations(axes, labels, k, smallest)
    return max(scores) if len(scores) > 1 else np.nan


def worst_separation(axes: Floats, labels: Ints, k: int, smallest: int) -> float:
    """Score the two closest clusters. NaN unless all have `smallest` members."""
    scores = _separations(axes, labels, k, smallest)
    return min(scores) if len(scores) == k else np.nan


def halves_separation(axes: Floats, halves: Bools) -> Floats:
    """Score each row of `halves`, which marks one of two groups. It is infinite for one centre."""
    return _scored(axes, halves, 2)[0][:, 0]


def _separations(axes: Floats, labels: Ints, k: int, smallest: int) -> list[float]:
    """Score each large enough cluster against its nearest rival. `axes` is components x samples."""
    scores, sizes = (each[0].tolist() for each in _scored(axes, labels[None], k))
    return [score for score, size in zip(scores, sizes, strict=True) if size >= smallest]


def _scored(axes: Floats, labels: Ints | Bools, k: int) -> tuple[Floats, Ints]:
    """From partitions x samples to each cluster's lowest score and size, as partitions x k."""
    lowest, places = np.empty((len(labels), k)), np.zeros((len(labels), 2, k), np.int64)
    widest = max(k, labels.shape[1])
    spare = np.empty(axes.shape), np.empty((len(axes), k)), np.empty((k + 1, widest))
    _score_each(np.ascontiguousarray(axes), np.asarray(labels, np.int64), lowest, places, *spare)
    return lowest, places[:, 0]


@kernel
def _score_each(
    axes: Floats,
    labels: Ints,
    lowest: Floats,
    places: Ints,
    grouped: Floats,
    centres: Floats,
    squared: Floats,
) -> None:
    for row in range(len(labels)):
        _score_pairs(axes, labels[row], lowest[row], places[row], grouped, centres, squared)


@subroutine
def _score_pairs(
    axes: Floats,
    labels: Ints,
    lowest: Floats,
    places: Ints,
    grouped: Floats,
    centres: Floats,
    squared: Floats,
) -> None:
    """Write each cluster's lowest score, and into the first row of `places` its size."""
    k, sizes, ends = len(lowest), places[0], places[1]
    for i in range(len(labels)):
        sizes[labels[i]] += 1
    for a in range(1, k):
        ends[a] = ends[a - 1] + sizes[a - 1]
    for i in range(len(labels)):
        for axis in range(len(axes)):
            grouped[axis, ends[labels[i]]] = axes[axis, i]
        ends[labels[i]] += 1
    for a in range(k):
        lowest[a] = np.inf
        for axis in range(len(axes)):
            centres[axis, a] = total(grouped[axis][ends[a] - sizes[a] : ends[a]]) / sizes[a]
        squared_to(grouped, centres, a, squared[a][: len(labels)])
        squared_to(centres, centres, a, squared[k][:a])
        for b in range(a):
            if sizes[a] and sizes[b]:
                of_a = _along(squared, a, b, ends[a] - sizes[a], sizes[a], squared[k, b])
                of_b = _along(squared, b, a, ends[b] - sizes[b], sizes[b], squared[k, b])
                score = _pair_score(of_a, of_b, sizes[a], sizes[b])
                lowest[a] = score if score < lowest[a] else lowest[a]
                lowest[b] = score if score < lowest[b] else lowest[b]


@summation
def _along(squared: Floats, own: int, other: int, first: int, size: int, apart: float) -> _Counts:
    """Place a cluster's members on the line from its centre, at 0, to the other's, at 1."""
    home = middle = away = within = 0.0
    scale, steepness = 0.5 / apart, 1 / (WINDOW * WINDOW)
    for member in range(size):
        i = np.uintp(first + member)
        at = (squared[own, i] - squared[other, i]) * scale + 0.5
        a, b, c = at * at, (at - 0.5) * (at - 0.5), (at - 1) * (at - 1)
        within += a
        a, b, c = 1 - a * steepness, 1 - b * steepness, 1 - c * steepness
        home += a if a > 0 else 0.0
        middle += b if b > 0 else 0.0
        away += c if c > 0 else 0.0
    return home, middle, away, within


@subroutine
def _pair_score(one: _Counts, other: _Counts, first: int, second: int) -> float:
    """Add the depth of the valley between two clusters to the distance between their centres.

    Both terms are near 0 on a flat gradient and grow with the root of the sample size. The valley
    tells clusters from skew; the distance sees tight groups that are too small to show a valley.
    """
    left, middle, right = one[0] + other[2], one[1] + other[1], one[2] + other[0]
    # Anscombe's transform gives the difference of two counts a variance of about 1.
    valley = np.sqrt(2 * min(left, right) + 0.75) - np.sqrt(2 * middle + 0.75)
    freedom = max(first + second - 2, 1)
    weight = np.sqrt(2 * (first - 1) * (second - 1) / freedom)
    # The addend keeps equal samples from being infinitely far apart.
    return valley + weight * np.log(np.sqrt(freedom / (one[3] + other[3] + 1e-3)) / FLAT)
