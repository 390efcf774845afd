"""How well a partition or a tree keeps the distances."""

from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints, ranks
from coassign.clustering.algorithms.hierarchical import LINKAGES, tree
from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.kernels import kernel, summation
from coassign.registry.algorithms import MOST_FOR_DISTANCES
from coassign.validation.partition import Part, Partition, ratio

MOST_RANKED = 3_000
"""Ranking the pairs of more samples would take gigabytes."""
_ALIKE = "all pairs of samples are alike"


def ranked_part(points: Points) -> Part:
    """The samples whose pairs are ranked. They are the same for every method and seed."""
    return Part(points, MOST_RANKED, seed=0)


class Dendrogram:
    """The tree of all samples, judged on the pairs within a part of them.

    Where they are too many for one tree, or some lack a view, it is the part's own.
    """

    def __init__(self, part: Part, algorithm: str) -> None:
        self._part, self._algorithm, self.note = part, algorithm, part.note

    @cached_property
    def heights(self) -> Floats:
        """For each pair of samples, the height at which they join."""
        if self._algorithm not in LINKAGES:
            raise Undefined("the method builds no tree")
        from scipy.cluster.hierarchy import cophenet

        whole, rows = self._part.whole, self._part.rows
        if whole.size > MOST_FOR_DISTANCES or len(whole.with_every_view) < whole.size:
            return cophenet(tree(self._part.points, self._algorithm))
        heights = cophenet(tree(whole, self._algorithm))
        starts = rows * (2 * whole.size - rows - 3) // 2 - 1
        return np.concatenate([heights[at + rows[i + 1 :]] for i, at in enumerate(starts)])

    @cached_property
    def pearson(self) -> float:
        return correlation(self.heights, self._part.points.condensed())

    @cached_property
    def spearman(self) -> float:
        return correlation(ranks(self.heights), self._part.points.ranked_distances)


def hubert_gamma(partition: Partition) -> float:
    partition.need_two_clusters()
    between = ~np.eye(partition.k, dtype=bool)
    return float(np.average(partition.mean_distances * between, weights=partition.pairs))


def normalised_gamma(partition: Partition) -> float:
    """The correlation of distance with being split, from their means and variances."""
    gamma, pairs = hubert_gamma(partition), partition.pairs
    mean = np.average(partition.mean_distances, weights=pairs)
    return _with_being_split(partition, gamma, mean, partition.points.spread_of_distances)


def spearman_gamma(partition: Partition) -> float:
    """Ranking two values only rescales them, so this too follows from means and variances."""
    partition.need_two_clusters()
    ranked, spread = partition.points.ranked_distances, partition.points.spread_of_ranks
    gamma = _sum_where_split(ranked, partition.labels) / len(ranked)
    return _with_being_split(partition, gamma, (len(ranked) + 1) / 2, spread)


def _with_being_split(partition: Partition, gamma: float, mean: float, spread: float) -> float:
    """Correlate a value of the pairs with being split. `gamma` is their mean product."""
    if spread < 1e-12 * mean:
        raise Undefined(_ALIKE)
    split = 1 - partition.pairs.trace() / partition.pairs.sum()
    return ratio(gamma - mean * split, spread * np.sqrt(split * (1 - split)), _ALIKE)


@kernel
def _sum_where_split(condensed: Floats, labels: Ints) -> float:
    found, first = 0.0, 0
    for i in range(len(labels) - 1):
        found += _sum_of_others(condensed[first:], labels[i + 1 :], labels[i])
        first += len(labels) - i - 1
    return found


@summation
def _sum_of_others(values: Floats, labels: Ints, own: int) -> float:
    found = 0.0
    for j in range(len(labels)):
        found += values[j] * (labels[j] != own)
    return found


def cophenetic_pearson(dendrogram: Dendrogram) -> float:
    return dendrogram.pearson


def cophenetic_spearman(dendrogram: Dendrogram) -> float:
    return dendrogram.spearman


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's, of two values for each pair of samples. It is undefined if either is constant."""
    # Shifting by a member first leaves constant values exactly zero.
    a, b = ((shifted := values - values[0]) - shifted.mean() for values in (first, second))
    return ratio(a @ b, np.sqrt(a @ a) * np.sqrt(b @ b), _ALIKE)
