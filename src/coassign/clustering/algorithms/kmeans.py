"""k-means by Hartigan's single moves, from greedy k-means++ starts.

With many features it works on squared distances, so a step costs no more for any number of them.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.algorithms.single_moves import descend_on_axes, descend_on_table
from coassign.clustering.distances import standardised
from coassign.clustering.fitting import Fit
from coassign.clustering.gathering import gathered
from coassign.clustering.points import Points
from coassign.kernels import kernel, subroutine, summation
from coassign.lanes import aligned, padded, whole_lanes
from coassign.loops import pick
from coassign.registry.algorithms import CORRELATIONS, needs_all_distances

_MOST_IN_CACHE = 400
"""The squared distances of more samples outgrow the processor's cache, and memory sets the pace."""
_SAMPLES_PER_FEATURE = 30
"""With so few features, a distance is computed faster than memory gives it."""
_MOST_UNLIKE = 2.0
"""1 less a correlation of -1."""
_TIGHT = 1e-3
"""Where the mean square within clusters is under this share of the largest, all digits count."""


def kmeans(points: Points, starts: int = 10) -> Fit:
    """Under a correlation, it clusters the standardised samples."""
    size, is_plain = points.size, points.distance not in CORRELATIONS
    if not needs_all_distances("kmeans", size, points.dimensions):
        values = points.complete
        return _by_lloyd(values if is_plain else standardised(values, points.distance), starts)
    square, rows = points.in_squared_table() if is_plain else points.in_table()
    largest = points.largest_squared if is_plain else _MOST_UNLIKE
    width = whole_lanes(size)
    table = cache(partial(gathered, square, rows, width))
    axes = cache(lambda: padded((points.values - points.values.mean(axis=0)).T))

    def fit(k: int, rng: np.random.Generator) -> Ints:
        uniform, labels = rng.random((starts, k, 2 + int(np.log(k)))), aligned(starts, width)
        labels.fill(-1)
        tightest = _seed(square, rows.astype(np.uintp), uniform, labels, np.empty((3, size)))
        if size <= _MOST_IN_CACHE or tightest <= _TIGHT * size * largest:
            sse = descend_on_table(table(), labels, k)
        elif is_plain and size > _SAMPLES_PER_FEATURE * points.dimensions:
            sse = descend_on_axes(axes(), labels, k)
        else:
            # Half the bytes hold nine digits of the largest distance.
            sse = descend_on_table(table(np.int32, (2**31 - 2) / largest), labels, k)
        return labels[sse.argmin(), :size].astype(np.int64)

    return fit


def _by_lloyd(values: Floats, starts: int) -> Fit:
    from sklearn.cluster import KMeans

    def fit(k: int, rng: np.random.Generator) -> Ints:
        return KMeans(k, n_init=starts, random_state=rng.integers(2**32)).fit_predict(values)

    return fit


@kernel
def _seed(square: Floats, rows: Any, uniform: Floats, labels: Floats, spare: Floats) -> float:
    """Give each sample its nearest seed; return the lowest sum of squares of any start.

    `uniform` holds the random numbers: starts x k x candidates for each centre.
    """
    size, tightest = len(rows), np.inf
    nearest, trial, kept = spare[0], spare[1], spare[2]
    for start in range(len(uniform)):
        weight = 0.0
        for i in range(size):
            nearest[i] = np.inf
        for cluster in range(uniform.shape[1]):
            lowest = np.inf
            for draw in range(uniform.shape[2] if cluster else 1):
                at = uniform[start, cluster, draw]
                candidate = pick(nearest, size, at * weight) if cluster else int(at * size)
                _look_up(square[rows[candidate]], rows, trial)
                cost = _sum_of_lesser(nearest, trial)
                if cost < lowest:
                    lowest, kept, trial = cost, trial, kept
            weight = lowest
            for i in range(size):
                is_nearer = kept[i] < nearest[i]
                labels[start, i] = cluster if is_nearer else labels[start, i]
                nearest[i] = kept[i] if is_nearer else nearest[i]
        tightest = min(tightest, weight)
    return tightest


@subroutine
def _look_up(row: Floats, places: Any, found: Floats) -> None:
    """Copy a row's entries at these places. Being unsigned, they need no test for a minus."""
    # Memory gives a row far faster in order than at random, so touch each cache line first.
    touched = 0.0
    for j in range(0, len(row), 8):
        touched += row[j]
    found[0] = touched  # Or the compiler would drop that loop.
    for j in range(len(places)):
        found[j] = row[places[j]]


@summation
def _sum_of_lesser(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] if first[i] < second[i] else second[i]
    return total
