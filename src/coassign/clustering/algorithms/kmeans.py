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
from coassign.kernels import kernel
from coassign.lanes import aligned, padded, whole_lanes
from coassign.loops import seed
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
        uniform, room = rng.random((starts, k, 2 + int(np.log(k)))), aligned(starts + 3, width)
        tightest, labels = _seed_each(square, rows.astype(np.uintp), uniform, room), room[:starts]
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
def _seed_each(square: Floats, rows: Any, uniform: Floats, room: Floats) -> float:
    """Write each start's labels into its row of `room`; return the lowest sum of squares of any.

    `uniform` holds the random numbers: starts x k x candidates for each centre.
    """
    tightest = np.inf
    for start in range(len(uniform)):
        tightest = min(tightest, seed(square, rows, len(rows), uniform[start], room[start:]))
    return tightest
