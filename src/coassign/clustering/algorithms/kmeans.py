"""k-means by Hartigan's single moves, from greedy k-means++ starts.

With many features it works on squared distances, so a step costs no more for any number of them.
"""

from functools import cache, partial
from math import frexp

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
_TIGHT = 1e-3
"""Where the mean square within clusters is under this share of the largest, all digits count."""


def kmeans(points: Points, starts: int = 10) -> Fit:
    """Under a correlation, it clusters the standardised samples."""
    size, is_plain = points.size, points.distance not in CORRELATIONS
    if not needs_all_distances("kmeans", size, points.dimensions):
        values = points.complete
        return _by_lloyd(values if is_plain else standardised(values, points.distance), starts)
    if is_plain and size > max(_MOST_IN_CACHE, _SAMPLES_PER_FEATURE * points.dimensions):
        return _on_axes(points.complete, starts)
    square, rows = points.in_squared_table() if is_plain else points.in_table()
    largest = points.largest_in(square) if size > _MOST_IN_CACHE else 0.0
    exact = cache(partial(gathered, square, rows, whole_lanes(size)))
    # Half the bytes hold nine digits. A power of two keeps whole numbers exact, and so their ties.
    scale = 2.0 ** (31 - frexp(largest)[1])
    compact = gathered(square, rows, whole_lanes(size), np.int32, scale) if largest else None

    def fit(k: int, rng: np.random.Generator) -> Ints:
        uniform = _draws(starts, k, rng)
        table = exact() if compact is None else compact
        labels, tightest = _seeded(table, True, size, uniform)
        if table is compact and tightest < _TIGHT * size * largest * scale:
            labels, _ = _seeded(table := exact(), True, size, uniform)
        return labels[descend_on_table(table, labels, k).argmin(), :size].astype(np.int64)

    return fit


def _on_axes(values: Floats, starts: int) -> Fit:
    size, axes = len(values), padded((values - values.mean(axis=0)).T)

    def fit(k: int, rng: np.random.Generator) -> Ints:
        labels, _ = _seeded(axes, False, size, _draws(starts, k, rng))
        return labels[descend_on_axes(axes, labels, k).argmin(), :size].astype(np.int64)

    return fit


def _by_lloyd(values: Floats, starts: int) -> Fit:
    from sklearn.cluster import KMeans

    def fit(k: int, rng: np.random.Generator) -> Ints:
        return KMeans(k, n_init=starts, random_state=rng.integers(2**32)).fit_predict(values)

    return fit


def _draws(starts: int, k: int, rng: np.random.Generator) -> Floats:
    """Give the random numbers of the seeding: starts x k x candidates for each centre."""
    return rng.random((starts, k, 2 + int(np.log(k))))


def _seeded(source: Floats, is_table: bool, size: int, uniform: Floats) -> tuple[Floats, float]:
    """Give each start's labels, and the lowest sum of squares of any."""
    room = aligned(len(uniform) + 3, source.shape[1])
    return room[:-3], _seed_each(source, is_table, size, uniform, room)


@kernel
def _seed_each(source: Floats, is_table: bool, size: int, uniform: Floats, room: Floats) -> float:
    """A start's labels stay in its row of `room`, and the rows of later starts are its scratch."""
    tightest = np.inf
    for start in range(len(uniform)):
        tightest = min(tightest, seed(source, is_table, size, uniform[start], room[start:]))
    return tightest
