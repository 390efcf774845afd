"""k-means by Hartigan's single moves, from greedy k-means++ starts.

It works on squared distances alone, so a step costs the same for any number of features.
"""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.distances import standardised
from coassign.clustering.fitting import Fit
from coassign.clustering.points import Points
from coassign.kernels import kernel, subroutine, summation
from coassign.registry.algorithms import CORRELATIONS, needs_all_distances

_AT_ONCE = 10
"""The sums of so many starts stay in the processor's cache."""


def kmeans(points: Points, starts: int = 10) -> Fit:
    """Under a correlation, it clusters the standardised samples."""
    is_plain = points.distance not in CORRELATIONS
    if not needs_all_distances("kmeans", points.size, points.dimensions):
        values = points.complete
        return _on_features(values if is_plain else standardised(values, points.distance), starts)
    squared = points.squared if is_plain else points.distances
    return lambda k, rng: _best_of(squared, rng.random((starts, k, 2 + int(np.log(k)))))


def _on_features(values: Floats, starts: int) -> Fit:
    from sklearn.cluster import KMeans

    def fit(k: int, rng: np.random.Generator) -> Ints:
        return KMeans(k, n_init=starts, random_state=rng.integers(2**32)).fit_predict(values)

    return fit


@kernel
def _best_of(squared: Floats, uniform: Floats) -> Ints:
    """`uniform` holds the random numbers: starts x k x candidates for each centre."""
    starts, k, _ = uniform.shape
    labels = np.zeros((starts, len(squared)), np.int64)
    for start in range(starts):
        _seed(squared, uniform[start], labels[start])
    best, lowest = 0, np.inf
    for first in range(0, starts, _AT_ONCE):
        sums = _summed(squared, labels[first : first + _AT_ONCE], k)
        for start in range(first, first + len(sums)):
            sse = _descend(squared, labels[start], sums[start - first])
            if sse < lowest:
                best, lowest = start, sse
    return labels[best]


@subroutine
def _seed(squared: Floats, uniform: Floats, labels: Ints) -> None:
    size = len(squared)
    nearest = squared[int(uniform[0, 0] * size)].copy()
    total = nearest.sum()
    for cluster in range(1, len(uniform)):
        chosen, lowest = 0, np.inf
        for draw in uniform[cluster]:
            candidate = _pick(nearest, draw * total)
            cost = _sum_of_lesser(nearest, squared[candidate])
            if cost < lowest:
                chosen, lowest = candidate, cost
        total = lowest
        for i in range(size):
            if squared[chosen, i] < nearest[i]:
                labels[i], nearest[i] = cluster, squared[chosen, i]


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


@subroutine
def _summed(squared: Floats, labels: Ints, k: int) -> Floats:
    """Give starts x clusters x samples: the sum of squared distances to the members.

    Memory is slower than adding, so rows are fetched once for all starts, and added in fours.
    """
    starts, size = labels.shape
    sums, waiting = np.zeros((starts, k, size)), np.zeros((starts, k, 4), np.uintp)
    counts = np.zeros((starts, k), np.int64)
    for i in range(size):
        for start in range(starts):
            own = labels[start, i]
            waiting[start, own, counts[start, own] % 4] = i
            counts[start, own] += 1
            if counts[start, own] % 4 == 0:
                a, b, c, d = waiting[start, own]
                for j in range(size):
                    total = sums[start, own, j] + squared[a, j] + squared[b, j]
                    sums[start, own, j] = total + squared[c, j] + squared[d, j]
    for start, own in np.ndindex(starts, k):
        for row in waiting[start, own, : counts[start, own] % 4]:
            for j in range(size):
                sums[start, own, j] += squared[row, j]
    return sums


@subroutine
def _descend(squared: Floats, labels: Ints, to_members: Floats) -> float:
    """Move single samples until no move lowers the sum of squares, which is returned."""
    k, size = to_members.shape
    # A cluster's sum of squares is the sum over its pairs, divided by its size.
    sizes, sse = np.zeros(k), np.zeros(k)
    for i in range(size):
        sizes[labels[i]] += 1
    for i in range(size):
        sse[labels[i]] += to_members[labels[i], i] / (2 * sizes[labels[i]])
    # Round-off in the running sums must not let a sample swing to and fro for ever.
    least_gain = 1e-12 * sse.sum()
    joining, unmoved = 1 / (sizes + 1), 0
    while unmoved < size and least_gain > 0:
        for i in range(size):
            own = target = labels[i]
            unmoved += 1
            # Most samples stay, and this shows it without a division or a branch.
            least = np.inf
            for other in range(k):
                cost = (to_members[other, i] - sse[other]) * joining[other]
                least = cost if (other != own) & (cost < least) else least
            if sizes[own] < 2 or least * (sizes[own] - 1) > to_members[own, i] - sse[own]:
                continue
            saved = (to_members[own, i] - sse[own]) / (sizes[own] - 1)
            added = saved - least_gain
            for other in range(k):
                cost = (to_members[other, i] - sse[other]) / (sizes[other] + 1)
                if other != own and cost < added:
                    target, added = other, cost
            if target != own:
                labels[i], unmoved = target, 0
                sse[own], sizes[own] = sse[own] - saved, sizes[own] - 1
                sse[target], sizes[target] = sse[target] + added, sizes[target] + 1
                joining[own], joining[target] = 1 / (sizes[own] + 1), 1 / (sizes[target] + 1)
                for j in range(size):
                    to_members[own, j] -= squared[i, j]
                    to_members[target, j] += squared[i, j]
    return sse.sum()
