"""Samples that belong to no cluster."""

from math import log

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.labels import FAILED
from coassign.clustering.neighbours import nearest
from coassign.clustering.points import Points
from coassign.clustering.triangles import above_diagonal
from coassign.gaps import complete_features
from coassign.kernels import kernel
from coassign.loops import dot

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


def detached_pairs(points: Points, labels: Ints, known: dict[bytes, list[int]]) -> Bools:
    """Mark each two samples that lie together, and far from the rest of their cluster.

    Nested partitions share most of their clusters, whose pairs are then kept in `known`.
    """
    found = np.zeros(points.size, np.bool_)
    for cluster in np.flatnonzero(np.bincount(labels) >= 5):
        members = labels == cluster
        if (key := members.tobytes()) not in known:
            known[key] = _detached_pair(points.squared, members)
        if known[key]:
            found[known[key]] = True
    return found


def _detached_pair(squared: Floats, members: Bools) -> list[int]:
    """The two are nearly as far from their cluster as from any other, or only one of its parts."""
    rows = np.flatnonzero(members)
    far = _loneliest(squared, rows)
    mate, gap = _two_nearest(squared, rows, far)
    back, other_gap = _two_nearest(squared, rows, mate)
    two, gap = rows[[far, mate]], min(gap, other_gap)
    if back != far or gap <= squared[two][:, ~members].min(initial=np.inf) / ISOLATION**2:
        return []
    # The pair's own distances must not widen the yardstick of a small cluster.
    rest = np.delete(rows, [far, mate])[:: 1 + len(rows) // 100]
    typical = _median(squared[np.ix_(rest, rest)][above_diagonal(len(rest))])
    return list(two) if gap > ISOLATION**2 * typical else []


def _two_nearest(squared: Floats, rows: Ints, member: int) -> tuple[int, float]:
    """Give a member's nearest other, and its distance to the second nearest."""
    distances = squared[rows[member], rows]
    distances[member] = np.inf
    distances[nearest := int(distances.argmin())] = np.inf
    return nearest, distances.min()


@kernel
def _loneliest(squared: Floats, rows: Ints) -> int:
    """Find the first member whose second nearest other is furthest.

    The verdict has the outer samples last, and after those most are ruled out in a few steps.
    """
    found, furthest = 0, -1.0
    for i in range(len(rows) - 1, -1, -1):
        first = second = np.inf
        for j in range(len(rows)):
            distance = squared[rows[i], rows[j]]
            if i != j and distance < second:
                first, second = (distance, first) if distance < first else (first, distance)
                if second < furthest:
                    break
        if second >= furthest:
            found, furthest = i, second
    return found


def _far_out(squared: Floats, labels: Ints, known: dict[bytes, Floats]) -> Bools:
    radii, usual = np.zeros((2, len(labels)))
    for cluster in range(labels.max() + 1):
        if len(members := np.flatnonzero(labels == cluster)):
            if (key := members.tobytes()) not in known:
                _sum_within(squared, (labels == cluster) * 1.0, sums := np.zeros(len(labels)))
                means = sums[members] / len(members)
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
def _sum_within(squared: Floats, is_member: Floats, sums: Floats) -> None:
    """Add up each member's distances to the others. Only the lower triangle is read."""
    for i in range(len(sums)):
        if is_member[i]:
            sums[i] = dot(squared[i][:i], is_member)
            for j in range(i):
                sums[j] += squared[i, j]
