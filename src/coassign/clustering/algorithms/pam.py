"""Partitioning around medoids, with the result of Kaufman & Rousseeuw's algorithm.

One pass over the distances prices every possible swap (Schubert & Rousseeuw 2021).
"""

from typing import TypeAlias

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.fitting import TOO_FEW, Fit
from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.kernels import kernel, subroutine
from coassign.lanes import aligned

Prices: TypeAlias = tuple[Ints, float, Floats, Floats]
"""The labels, their total distance, `kept` and `lost`. With a candidate added, the total is its
`kept`; with a medoid then ousted, it grows by `lost`, which is medoids x candidates."""


def pam(points: Points) -> Fit:
    distances = points.distances
    # The greedy build for k is the start of the build for k + 1.
    built = [int(distances.sum(axis=0).argmin())]

    def priced(medoids: list[int]) -> Prices:
        """Price the swaps from a build. The same pass finds the build's next medoid."""
        prices = _prices(distances, np.array(medoids))
        _, total, kept, _ = prices
        if len(medoids) == len(built) and total > 0:
            built.append(int(kept.argmin()))
        return prices

    def fit(k: int, rng: np.random.Generator) -> Ints:
        for known in range(len(built), k):
            priced(built[:known])
            if len(built) == known:
                raise Undefined(TOO_FEW)
        return _swap(distances, np.array(built[:k]), priced(built[:k]))

    return fit


def _prices(distances: Floats, medoids: Ints) -> Prices:
    size = len(distances)
    labels, two, prices = (
        np.zeros(size, np.int64),
        np.full((2, size), np.inf),
        aligned(len(medoids) + 1, size),
    )
    prices.fill(0)
    _price(distances, medoids, labels, two[0], two[1], prices[0], prices[1:])
    return labels, two[0].sum(), prices[0], prices[1:]


@kernel
def _price(
    distances: Floats,
    medoids: Ints,
    labels: Ints,
    nearest: Floats,
    second: Floats,
    kept: Floats,
    lost: Floats,
) -> None:
    size = len(distances)
    _assign(distances, medoids, labels, nearest, second)
    for i in range(size):
        row, own, near, far = distances[i], lost[labels[i]], nearest[i], second[i]
        for candidate in range(size):
            distance = row[candidate]
            if_kept = distance if distance < near else near
            kept[candidate] += if_kept
            own[candidate] += (distance if distance < far else far) - if_kept


def _swap(distances: Floats, medoids: Ints, prices: Prices) -> Ints:
    while True:
        labels, total, kept, lost = prices
        totals = (lost + kept).T
        chosen, ousted = divmod(totals.argmin(), len(medoids))
        if totals[chosen, ousted] >= total * (1 - 1e-12):
            return labels
        medoids[ousted] = chosen
        prices = _prices(distances, medoids)


@subroutine
def _assign(
    distances: Floats, medoids: Ints, labels: Ints, nearest: Floats, second: Floats
) -> None:
    """Each sample's nearest medoid, and its distances to that and to the second nearest."""
    size = len(distances)
    for cluster in range(len(medoids)):
        row = distances[medoids[cluster]]
        for i in range(size):
            if row[i] < nearest[i] or i == medoids[cluster]:
                labels[i], nearest[i], second[i] = cluster, row[i], nearest[i]
            elif row[i] < second[i]:
                second[i] = row[i]
