"""Samples that belong to no cluster."""

from math import log
from typing import Any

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
    usual = np.sort(reach)[int(0.9 * (size - 1))]
    if reach.max() <= ISOLATION**2 * usual:
        return np.zeros(size, np.bool_)
    strips = (squared[start : start + 64] for start in range(0, size, 64))
    typical = np.concatenate(
        [np.partition(rows, size // 2)[:, size // 2].copy() for rows in strips]
    )
    yardstick = max(usual, np.median(typical))
    return (reach > ISOLATION**2 * yardstick) & (yardstick > 0)


def strays(points: Points, labels: Ints, known: dict[bytes, Floats] | None = None) -> Bools:
    """Samples far from their cluster's centre, by the measure of its members and of all samples.

    Those whose nearest neighbours are all as far out are a rare group, and are spared. Nested
    partitions share most of their clusters, whose members' distances are then kept in `known`.
    """
    far = _far_out(points.squared, labels, {} if known is None else known)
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
        far = _loneliest(points.squared, rows)
        mate, gap = _two_nearest(points.squared, rows, far)
        back, other_gap = _two_nearest(points.squared, rows, mate)
        if back != far:
            continue
        two, gap = rows[[far, mate]], min(gap, other_gap)
        if gap > points.squared[two][:, labels != cluster].min(initial=np.inf) / ISOLATION**2:
            # The pair's own distances must not widen the yardstick of a small cluster.
            rest = np.delete(rows, [far, mate])[:: 1 + len(rows) // 100]
            typical = _median(points.squared[np.ix_(rest, rest)][above_diagonal(len(rest))])
            found[two] = gap > ISOLATION**2 * typical
    return found


def _two_nearest(squared: Floats, rows: Ints, member: int) -> tuple[int, float]:
    """Give a member's nearest other, and its distance to the second nearest."""
    distances = squared[rows[member], rows]
    distances[member] = np.inf
    distances[nearest := int(distances.argmin())] = np.inf
    return nearest, distances.min()


@kernel
def _loneliest(squared: Floats, rows: Ints) -> int:
    """Find the member whose second nearest other is furthest. Most are ruled out in a few steps."""
    found, furthest = 0, -1.0
    for i in range(len(rows)):
        first = second = np.inf
        for j in range(len(rows)):
            distance = squared[rows[i], rows[j]]
            if i != j and distance < second:
                first, second = (distance, first) if distance < first else (first, distance)
                if second <= furthest:
                    break
        if second > furthest:
            found, furthest = i, second
    return found


def _far_out(squared: Floats, labels: Ints, known: dict[bytes, Floats]) -> Bools:
    radii, usual = np.zeros((2, len(labels)))
    for cluster in range(labels.max() + 1):
        if len(members := np.flatnonzero(labels == cluster)):
            if (key := members.tobytes()) not in known:
                _means_within(squared, members.astype(np.uintp), means := np.empty(len(members)))
                known[key] = np.sqrt(np.maximum(means - means.mean() / 2, 0))
            radii[members], usual[members] = known[key], _median(known[key])
    judged = usual > 0
    if not judged.any():
        return judged
    spread = _MAD_TO_SD * _median(np.abs(radii[judged] / usual[judged] - 1))
    # A few members can lie close by chance, so no cluster counts as tighter than the rest.
    usual = np.maximum(usual, _median(radii[judged]))
    return judged & (radii > usual * (max(STRAY_RATIO, 1 + STRAY_DEVIATIONS * spread) + 1e-6))


def _median(values: Floats) -> float:
    """NumPy's own takes ten times as long for a few values."""
    ordered = np.sort(values)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


@kernel
def _means_within(squared: Floats, members: Any, means: Floats) -> None:
    """The members are unsigned, which spares a check of each index."""
    for place in range(len(members)):
        means[place] = _sum_at(squared[members[place]], members) / len(members)


@summation
def _sum_at(row: Floats, places: Any) -> float:
    total = 0.0
    for j in range(len(places)):
        total += row[places[j]]
    return total
