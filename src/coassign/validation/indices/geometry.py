"""Indices of the shape of one partition: compactness, connectedness, separation and their mixes."""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import Undefined
from coassign.validation.partition import Partition, ratio

NO_WIDTH = "no cluster holds two different samples"
SAME_CENTROID = "two clusters have the same centroid"


def sse(partition: Partition) -> float:
    return float(partition.squared_to_centroid.sum())


def variance(partition: Partition) -> float:
    return sse(partition) / partition.n


def mean_within(partition: Partition) -> float:
    weights = np.where(partition.sizes > 1, partition.sizes, 0)
    total = np.sum(weights * partition.mean_distances.diagonal())
    return ratio(total, weights.sum(), "no cluster has a pair")


def max_diameter(partition: Partition) -> float:
    return partition.largest_within


def mean_to_centroid(partition: Partition) -> float:
    return float(np.sqrt(partition.squared_to_centroid).mean())


def max_to_centroid(partition: Partition) -> float:
    return float(np.sqrt(partition.squared_to_centroid.max()))


def connectivity(partition: Partition) -> float:
    partition.need_two_clusters()
    neighbours = partition.points.neighbours.samples
    elsewhere = partition.labels[neighbours] != partition.labels[:, None]
    return float(np.sum(elsewhere.sum(axis=0) / np.arange(1, neighbours.shape[1] + 1)))


def knn_consistency(partition: Partition) -> float:
    partition.need_two_clusters()
    nearest = partition.labels[partition.points.neighbours.samples[:, :3]]
    return float((nearest == partition.labels[:, None]).all(axis=1).mean())


def min_separation(partition: Partition) -> float:
    return smallest_between(partition, partition.nearest_distances)


def mean_between(partition: Partition) -> float:
    return _weighted_mean(partition, partition.mean_distances)


def centroid_separation(partition: Partition) -> float:
    return _weighted_mean(partition, partition.between_centroids)


def nearest_separation(partition: Partition) -> float:
    return _weighted_mean(partition, partition.nearest_distances)


def smallest_between(partition: Partition, between: Floats) -> float:
    """The least of clusters x clusters, off the diagonal."""
    partition.need_two_clusters()
    return float(between[~np.eye(partition.k, dtype=bool)].min())


def _weighted_mean(partition: Partition, between: Floats) -> float:
    """Over pairs of clusters, each weighted by the pairs of samples that it separates."""
    partition.need_two_clusters()
    return float(np.average(between, weights=np.triu(partition.pairs, 1)))


def silhouette_widths(partition: Partition) -> Floats:
    """For each sample. One that is alone in its cluster has width 0, by Rousseeuw's rule."""
    partition.need_two_clusters()
    own = partition.members > 0
    companions = partition.sizes[partition.labels] - 1
    within = partition.summed_distances[own] / np.maximum(companions, 1)
    nearest = _to_other_clusters(partition).min(axis=1)
    larger = np.maximum(within, nearest)
    return np.divide(
        nearest - within, larger, out=np.zeros(partition.n), where=(companions > 0) & (larger > 0)
    )


def nearest_clusters(partition: Partition) -> Ints:
    """Give each sample the other cluster whose members are nearest on average."""
    return _to_other_clusters(partition).argmin(axis=1)


def _to_other_clusters(partition: Partition) -> Floats:
    return np.where(partition.members > 0, np.inf, partition.summed_distances / partition.sizes)


def silhouette(partition: Partition) -> float:
    return float(silhouette_widths(partition).mean())


def dunn(partition: Partition) -> float:
    return ratio(min_separation(partition), max_diameter(partition), NO_WIDTH)


def davies_bouldin(partition: Partition) -> float:
    partition.need_two_clusters()
    apart = partition.between_centroids + np.diag(np.full(partition.k, np.inf))
    if not apart.all():
        raise Undefined(SAME_CENTROID)
    return float(((partition.spreads[:, None] + partition.spreads) / apart).max(axis=1).mean())


def calinski_harabasz(partition: Partition) -> float:
    partition.need_two_clusters()
    offsets = partition.centroids - partition.sizes @ partition.centroids / partition.n
    between = partition.sizes @ np.square(offsets).sum(axis=1)
    n, k = partition.n, partition.k
    return ratio(between * (n - k), sse(partition) * (k - 1), NO_WIDTH)


def dunn2(partition: Partition) -> float:
    width = partition.mean_distances.diagonal().max()
    return ratio(smallest_between(partition, partition.mean_distances), width, NO_WIDTH)


def gdi33(partition: Partition) -> float:
    nearest = smallest_between(partition, partition.mean_distances)
    if partition.points.distance != "euclidean":
        raise Undefined("it would divide another distance by a Euclidean one")
    return ratio(nearest, 2 * partition.spreads.max(), NO_WIDTH)


def gdi43(partition: Partition) -> float:
    nearest = smallest_between(partition, partition.between_centroids)
    return ratio(nearest, 2 * partition.spreads.max(), NO_WIDTH)


def sd_scat(partition: Partition) -> float:
    variances = partition.squares_by_feature / partition.sizes[:, None]
    overall = float(np.linalg.norm(partition.points.complete.var(axis=0)))
    return ratio(np.linalg.norm(variances, axis=1).mean(), overall, "all samples are equal")


def sd_dis(partition: Partition) -> float:
    between = partition.between_centroids
    unevenness = ratio(between.max(), smallest_between(partition, between), SAME_CENTROID)
    return unevenness * float(np.sum(1 / between.sum(axis=1)))


def sd_validity(partitions: tuple[Partition, Partition]) -> float:
    """Of a partition, and the same method's partition at the largest k."""
    partition, finest = partitions
    return sd_dis(partition) + sd_dis(finest) * sd_scat(partition)


def noise_share(labels: Ints) -> float:
    return float((labels < 0).mean())
