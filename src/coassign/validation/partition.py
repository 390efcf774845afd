"""What indices are computed on: one clustering of a data set, or of a random part of it."""

from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.distances import euclidean
from coassign.clustering.labels import membership
from coassign.clustering.points import Points
from coassign.errors import Undefined, random_part
from coassign.kernels import kernel, subroutine, summation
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
        sizes = np.bincount(labels[assigned])
        self.labels, self.sizes = ((sizes > 0).cumsum() - 1)[labels[assigned]], sizes[sizes > 0]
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
            labels = self.labels[row : row + len(tile)]
            _gather(tile, _in_fours(labels, self.k), column, found)
        return found

    @property
    def summed_distances(self) -> Floats:
        """Samples x clusters."""
        return self._to_clusters[0].T

    @cached_property
    def nearest_distances(self) -> Floats:
        """Clusters x clusters."""
        by_cluster, firsts = np.argsort(self.labels), self.sizes.cumsum() - self.sizes
        return np.minimum.reduceat(self._to_clusters[1].T[by_cluster], firsts)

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
        anchors = self._values[self.members.argmax(axis=0)]
        _sum_offsets(
            self._values, _in_fours(self.labels, self.k), anchors, sums := np.zeros(anchors.shape)
        )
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


def _in_fours(labels: Ints, k: int) -> Ints:
    """List the rows, four of one cluster at a time, since storing a sum costs more than adding.

    Each line has the cluster and then the rows. One that is short repeats its first.
    """
    lines = np.empty((len(labels) // 4 + k, 5), np.int64)
    return lines[: _line_up(labels, lines, np.zeros((2, k), np.int64))]


@kernel
def _line_up(labels: Ints, lines: Ints, open_lines: Ints) -> int:
    """`open_lines` has each cluster's last line, and how many of its places are taken."""
    count = 0
    for i in range(len(labels)):
        cluster = labels[i]
        if not open_lines[1, cluster]:
            lines[count, 0], open_lines[0, cluster], count = cluster, count, count + 1
            for place in range(1, 5):
                lines[count - 1, place] = i
        lines[open_lines[0, cluster], 1 + open_lines[1, cluster]] = i
        open_lines[1, cluster] = (open_lines[1, cluster] + 1) % 4
    return count


@kernel
def _sum_offsets(values: Floats, lines: Ints, anchors: Floats, sums: Floats) -> None:
    for line in range(len(lines)):
        cluster, a, b, c, d = lines[line]
        anchor, total = anchors[cluster], sums[cluster]
        for j in range(len(total)):
            two = (values[a, j] - anchor[j]) + (b != a) * (values[b, j] - anchor[j])
            more = (c != a) * (values[c, j] - anchor[j]) + (d != a) * (values[d, j] - anchor[j])
            total[j] += two + more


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
def _gather(tile: Floats, lines: Ints, column: int, found: Floats) -> None:
    for line in range(len(lines)):
        cluster, a, b, c, d = lines[line]
        total = found[0, cluster, column:]
        least = found[1, cluster, column:]
        greatest = found[2, cluster, column:]
        for j in range(tile.shape[1]):
            w, x, y, z = tile[a, j], tile[b, j], tile[c, j], tile[d, j]
            total[j] += (w + (b != a) * x) + ((c != a) * y + (d != a) * z)
            least[j] = _lesser(least[j], _lesser(_lesser(w, x), _lesser(y, z)))
            greatest[j] = _greater(greatest[j], _greater(_greater(w, x), _greater(y, z)))


@subroutine
def _lesser(a: float, b: float) -> float:
    """`min` takes care over NaN, and is slower for it."""
    return a if a < b else b


@subroutine
def _greater(a: float, b: float) -> float:
    return a if a > b else b
