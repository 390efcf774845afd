"""What indices are computed on: one clustering of a data set, or of a random part of it."""

from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.distances import euclidean
from coassign.clustering.labels import membership
from coassign.clustering.points import Points
from coassign.errors import Undefined, random_part
from coassign.kernels import kernel, summation
from coassign.streams import stream


class Part:
    """All samples, unless some lack a view or there are over `most`. Then `note` says so."""

    def __init__(self, whole: Points, most: int, seed: int) -> None:
        self.whole = whole
        self.rows, self.points = whole.at_most(most, stream(seed, "part of the samples"))
        self.note, complete = None, len(whole.with_every_view)
        if most < complete:
            self.note = random_part(most, whole.size, "points")
        elif complete < whole.size:
            self.note = f"from the {complete:,} of {whole.size:,} points that have every view"


class Partition:
    """The samples that have a cluster. Noise takes no part in any index of a partition."""

    def __init__(self, points: Points, labels: Ints, note: str | None = None) -> None:
        self.note = note
        assigned = np.flatnonzero(labels >= 0)
        if not len(assigned):
            raise Undefined("no sample has a cluster")
        self.points = points if len(assigned) == len(labels) else points.subset(assigned)
        _, self.labels, self.sizes = np.unique(
            labels[assigned], return_inverse=True, return_counts=True
        )
        self.n, self.k = len(assigned), len(self.sizes)

    def need_two_clusters(self) -> None:
        """Raise Undefined for a single cluster."""
        if self.k < 2:
            raise Undefined("there is only one cluster")

    @cached_property
    def members(self) -> Floats:
        return membership(self.labels + 1)

    @cached_property
    def _to_clusters(self) -> Floats:
        """The sum, the least and the greatest distance, each as clusters x samples."""
        found = np.zeros((3, self.k, self.n))
        found[1] = np.inf
        for row, column, tile in self.points.tiles():
            _gather(tile, self.labels[row : row + len(tile)], column, found)
        return found

    @property
    def summed_distances(self) -> Floats:
        """Samples x clusters."""
        return self._to_clusters[0].T

    @cached_property
    def nearest_distances(self) -> Floats:
        """Clusters x clusters."""
        least = self._to_clusters[1]
        return np.array([least[:, self.labels == cluster].min(axis=1) for cluster in range(self.k)])

    @property
    def largest_within(self) -> float:
        return float(self._to_clusters[2][self.labels, np.arange(self.n)].max())

    @cached_property
    def pairs(self) -> Ints:
        """Clusters x clusters: ordered pairs of different samples."""
        return np.outer(self.sizes, self.sizes) - np.diag(self.sizes)

    @cached_property
    def mean_distances(self) -> Floats:
        """Clusters x clusters, over pairs of different samples; 0 within a singleton."""
        return self.members.T @ self.summed_distances / np.maximum(self.pairs, 1)

    @cached_property
    def _values(self) -> Floats:
        return np.ascontiguousarray(self.points.complete, np.float64)

    @cached_property
    def centroids(self) -> Floats:
        # Measured from a member, a cluster of equal samples has exactly their value as its mean.
        anchors = self._values[np.unique(self.labels, return_index=True)[1]]
        _sum_offsets(self._values, self.labels, anchors, sums := np.zeros(anchors.shape))
        return anchors + sums / self.sizes[:, None]

    @cached_property
    def squared_to_centroid(self) -> Floats:
        _square_offsets(self._values, self.labels, self.centroids, squares := np.empty(self.n))
        return squares

    @cached_property
    def squares_by_feature(self) -> Floats:
        """Clusters x features: the sum of squares about the centroid."""
        offsets = (self._values[self.labels == c] - self.centroids[c] for c in range(self.k))
        return np.array([np.einsum("ij,ij->j", each, each) for each in offsets])

    @cached_property
    def spreads(self) -> Floats:
        """For each cluster, the mean distance to its centroid."""
        return np.bincount(self.labels, np.sqrt(self.squared_to_centroid)) / self.sizes

    @cached_property
    def between_centroids(self) -> Floats:
        return euclidean(self.centroids)


def ratio(numerator: float, denominator: float, if_zero: str) -> float:
    """The quotient, or Undefined with this reason."""
    if denominator <= 0:
        raise Undefined(if_zero)
    return float(numerator / denominator)


@kernel
def _sum_offsets(values: Floats, clusters: Ints, anchors: Floats, sums: Floats) -> None:
    for i in range(len(values)):
        row, anchor, total = values[i], anchors[clusters[i]], sums[clusters[i]]
        for j in range(len(row)):
            total[j] += row[j] - anchor[j]


@kernel
def _square_offsets(values: Floats, clusters: Ints, centres: Floats, squares: Floats) -> None:
    for i in range(len(values)):
        squares[i] = _squared_distance(values[i], centres[clusters[i]])


@summation
def _squared_distance(one: Floats, other: Floats) -> float:
    total = 0.0
    for j in range(len(one)):
        offset = one[j] - other[j]
        total += offset * offset
    return total


@kernel
def _gather(tile: Floats, clusters: Ints, column: int, found: Floats) -> None:
    for i in range(len(tile)):
        row = tile[i]
        total = found[0, clusters[i], column:]
        least = found[1, clusters[i], column:]
        greatest = found[2, clusters[i], column:]
        for j in range(len(row)):
            total[j] += row[j]
            least[j] = row[j] if row[j] < least[j] else least[j]
            greatest[j] = row[j] if row[j] > greatest[j] else greatest[j]
