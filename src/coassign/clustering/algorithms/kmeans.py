"""k-means by Hartigan's single moves, from greedy k-means++ starts.

It works on squared distances, so a step costs no more for any number of features.
"""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.algorithms.single_moves import descend, factors_of
from coassign.clustering.distances import standardised
from coassign.clustering.fitting import Fit
from coassign.clustering.points import Points
from coassign.kernels import kernel, subroutine, summation
from coassign.registry.algorithms import CORRELATIONS, needs_all_distances

_FEWEST_FACTORED, _SAMPLES_PER_FEATURE = 1_000, 20
"""From here on, a distance is computed faster than memory gives it."""


def kmeans(points: Points, starts: int = 10) -> Fit:
    """Under a correlation, it clusters the standardised samples."""
    is_plain = points.distance not in CORRELATIONS
    if not needs_all_distances("kmeans", points.size, points.dimensions):
        values = points.complete
        return _on_features(values if is_plain else standardised(values, points.distance), starts)
    squared = points.squared if is_plain else points.distances
    is_narrow = points.size >= max(_FEWEST_FACTORED, _SAMPLES_PER_FEATURE * points.dimensions)
    factors = factors_of(points.values) if is_plain and is_narrow else None

    def fit(k: int, rng: np.random.Generator) -> Ints:
        uniform = rng.random((starts, k, 2 + int(np.log(k))))
        labels = np.zeros((starts, points.size), np.int64)
        tightest = _seed(squared, uniform, labels, np.empty(points.size))
        # The factors' round-off grows with the samples' lengths, and would swamp tight clusters.
        usable = factors if factors and tightest > factors.longest else None
        return labels[descend(squared, usable, labels, k).argmin()]

    return fit


def _on_features(values: Floats, starts: int) -> Fit:
    from sklearn.cluster import KMeans

    def fit(k: int, rng: np.random.Generator) -> Ints:
        return KMeans(k, n_init=starts, random_state=rng.integers(2**32)).fit_predict(values)

    return fit


@kernel
def _seed(squared: Floats, uniform: Floats, labels: Ints, nearest: Floats) -> float:
    """Give each sample its nearest seed; return the lowest sum of squares of any start.

    `uniform` holds the random numbers: starts x k x candidates for each centre.
    """
    size, tightest = len(squared), np.inf
    for start in range(len(uniform)):
        chosen, total = int(uniform[start, 0, 0] * size), 0.0
        for i in range(size):
            nearest[i] = squared[chosen, i]
            total += nearest[i]
        for cluster in range(1, uniform.shape[1]):
            lowest = np.inf
            for draw in range(uniform.shape[2]):
                candidate = _pick(nearest, uniform[start, cluster, draw] * total)
                cost = _sum_of_lesser(nearest, squared[candidate])
                if cost < lowest:
                    chosen, lowest = candidate, cost
            total = lowest
            for i in range(size):
                if squared[chosen, i] < nearest[i]:
                    labels[start, i], nearest[i] = cluster, squared[chosen, i]
        tightest = total if total < tightest else tightest
    return tightest


@summation
def _sum_of_lesser(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] if first[i] < second[i] else second[i]
    return total


@subroutine
def _pick(weights: Floats, position: float) -> int:
    """The item at a position along the summed weights; never one of weight zero."""
    picked = 0
    for i in range(len(weights)):
        if weights[i] > 0:
            picked = i
            position -= weights[i]
            if position < 0:
                break
    return picked
