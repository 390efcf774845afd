"""Samples that belong to no cluster."""

from math import log

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.labels import FAILED
from coassign.clustering.neighbours import nearest
from coassign.clustering.points import Points, above_diagonal
from coassign.gaps import complete_features
from coassign.kernels import kernel, summation

ISOLATION = 1.5
STRAY_RATIO = 2.0
STRAY_DEVIATIONS = 6.0
_MAD_TO_SD = 1.4826


def smallest_cluster(samples: int) -> int:
    """Three replicates are a group. Among many samples, three or four can clump by chance."""
    return min(max(3, int(log(samples))), 5)


def isolated(points: Points) -> Bools:
    """Samples so far from all others that each would claim a principal component.

    The yardstick is wide enough to spare the tails of a cloud, and a loose cluster that holds a
    tenth of the samples.
    """
    company = smallest_cluster(points.size) - 1
    if points.size <= 2 * company:
        return np.zeros(points.size, np.bool_)
    size, squared = points.size, points.squared
    reach = nearest([(0, 0, squared)], size, company).distances[:, -1]
    strips = (squared[start : start + 64] for start in range(0, size, 64))
    typical = np.concatenate(
        [np.partition(rows, size // 2)[:, size // 2].copy() for rows in strips]
    )
    yardstick = max(np.quantile(reach, 0.9, method="lower"), np.median(typical))
    return (reach > ISOLATION**2 * yardstick) & (yardstick > 0)


def strays(points: Points, labels: Ints) -> Bools:
    """Samples far from their cluster's centre, by the measure of its members and of all samples.

    Those whose nearest neighbours are all as far out are a rare group, and are spared.
    """
    far = _strays(points.squared, labels.astype(np.int64))
    company = smallest_cluster(points.size)
    if far.sum() >= company:
        rows = np.flatnonzero(far)
        around = points.squared[rows]
        nearest_rows = np.argpartition(around, company - 1, axis=1)[:, :company]
        width = np.take_along_axis(around, nearest_rows, axis=1).max(axis=1)
        far[rows] = ISOLATION**2 * width >= around[:, ~far].min(axis=1)
    return far


def outliers(values: Floats, labels: Ints) -> Bools:
    """Samples that are noise, alone in a tiny cluster, or far from all others or their cluster."""
    points = Points(complete_features(values))
    alone = isolated(points)
    _, cluster, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    tiny = (labels >= 0) & (sizes[cluster] < smallest_cluster(int(np.sum(~alone))))
    # Where most clusters are tiny, the study is small, and they are no exception.
    tiny &= tiny.mean() < 0.25
    named = alone | tiny | ((labels < 0) & (labels != FAILED))
    # The verdict's own algorithm has made this judgement once; again, it would peel another layer.
    return named if (named & (labels < 0)).any() else named | strays(points, labels)


def detached_pairs(points: Points, labels: Ints) -> Bools:
    """Mark each two samples that lie together, and far from the rest of their cluster.

    They are nearly as far from it as from any other, or they are only one of its parts.
    """
    found = np.zeros(points.size, np.bool_)
    for cluster in np.flatnonzero(np.bincount(labels) >= 5):
        rows = np.flatnonzero(labels == cluster)
        nearest, distances = _two_nearest(points.squared, rows)
        two = [far := distances[:, 1].argmax(), nearest[far]]
        if nearest[two[1]] == far:
            # The pair's own distances must not widen the yardstick of a small cluster.
            rest = np.delete(rows, two)[:: 1 + len(rows) // 100]
            typical = np.median(points.squared[np.ix_(rest, rest)][above_diagonal(len(rest))])
            gap = distances[two, 1].min()
            to_others = points.squared[rows[two]][:, labels != cluster].min(initial=np.inf)
            found[rows[two]] = gap > max(ISOLATION**2 * typical, to_others / ISOLATION**2)
    return found


@kernel
def _two_nearest(squared: Floats, rows: Ints) -> tuple[Ints, Floats]:
    nearest, distances = np.zeros(len(rows), np.int64), np.full((len(rows), 2), np.inf)
    for i, row in enumerate(rows):
        for j, other in enumerate(rows):
            if i != j and squared[row, other] < distances[i, 1]:
                distances[i, 1] = max(distances[i, 0], squared[row, other])
                if squared[row, other] < distances[i, 0]:
                    nearest[i], distances[i, 0] = j, squared[row, other]
    return nearest, distances


@kernel
def _strays(squared: Floats, labels: Ints) -> Bools:
    radii, usual = np.zeros(len(labels)), np.zeros(len(labels))
    for cluster in range(labels.max() + 1):
        members = np.flatnonzero(labels == cluster)
        if len(members):
            to_members = _means_within(squared, members)
            radii[members] = np.sqrt(np.maximum(to_members - to_members.mean() / 2, 0))
            usual[members] = np.median(radii[members])
    judged = usual > 0
    if not judged.any():
        return judged
    spread = _MAD_TO_SD * np.median(np.abs(radii[judged] / usual[judged] - 1))
    # A few members can lie close by chance, so no cluster counts as tighter than the rest.
    usual = np.maximum(usual, np.median(radii[judged]))
    return judged & (radii > usual * (max(STRAY_RATIO, 1 + STRAY_DEVIATIONS * spread) + 1e-6))


@summation
def _means_within(squared: Floats, members: Ints) -> Floats:
    means = np.empty(len(members))
    for place, member in enumerate(members):
        total = 0.0
        for other in members:
            total += squared[member, other]
        means[place] = total / len(members)
    return means
