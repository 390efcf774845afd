"""Indices that rest on features being correlated: what one shows, others show too."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.labels import Fits, membership
from coassign.clustering.points import Points, first_equal
from coassign.errors import Undefined, random_part
from coassign.euclidean import squared_euclidean
from coassign.kernels import kernel
from coassign.registry.algorithms import DISTANCES
from coassign.settings.procedure import Clusterer
from coassign.streams import stream
from coassign.validation.partition import Part, Partition, ratio

_DISCRIMINATES_BELOW = 0.01
_AT_ONCE = 16


class WithoutFeature(Points):
    """Where possible, the feature's part is taken off the distances of the whole."""

    def __init__(self, whole: Points, feature: int) -> None:
        self._whole, self._feature = whole, feature
        self.distance, self.units = whole.distance, whole.units
        self.size, self.dimensions = whole.size, whole.dimensions - 1

    @cached_property
    def values(self) -> Floats:
        return np.delete(self._whole.values, self._feature, axis=1)

    @cached_property
    def has_gaps(self) -> bool:
        return self._whole.has_gaps and bool(np.isnan(self.values).any())

    @cached_property
    def first_equal(self) -> Ints:
        """Samples that differ in a few other features need no copy of all."""
        few = np.delete(self._whole.values[:, :8], np.s_[self._feature : self._feature + 1], axis=1)
        found = first_equal(few)
        return found if (found == np.arange(self.size)).all() else first_equal(self.values)

    @cached_property
    def squared(self) -> Floats:
        rest = self._less(self._whole.squared, power=2)
        return squared_euclidean(self.complete) if rest is None else rest

    @cached_property
    def _distances_or_nan(self) -> Floats:
        rest = None
        if not self._whole.has_gaps:
            if self.distance == "euclidean":
                return np.sqrt(self.squared)
            if self.distance == "manhattan":
                rest = self._less(self._whole.distances, power=1)
        return DISTANCES[self.distance].load()(self.values) if rest is None else rest

    def _less(self, sums: Floats, power: int) -> Floats | None:
        """None where this feature was so much of some sum that the rest is mostly round-off."""
        column, rest = self._whole.values[:, self._feature].copy(), np.empty(sums.shape)
        return None if _take_off(sums, column, power == 2, rest) else rest


@kernel
def _take_off(sums: Floats, column: Floats, is_squared: bool, rest: Floats) -> int:
    """Write the sums without the column's part, and count those that lost four digits."""
    spoilt = 0
    for i in range(len(column)):
        for j in range(len(column)):
            step = abs(column[i] - column[j])
            rest[i, j] = sums[i, j] - (step * step if is_squared else step)
            spoilt += rest[i, j] < 1e-4 * sums[i, j]
    return spoilt


def refit_without_features(points: Points, clusterer: Clusterer, most: int) -> dict[int, Fits]:
    """The fits without each feature in turn, for at most so many features, drawn at random."""
    if points.dimensions < 2:
        raise Undefined("there is only one feature")
    chosen = stream(clusterer.seed, "left out").permutation(points.dimensions)[:most]
    return {
        j: fit_all_samples(WithoutFeature(points, j), clusterer) for j in sorted(chosen.tolist())
    }


class _Refit:
    """The samples that have a cluster both with and without one feature."""

    def __init__(self, feature: int, original: Ints, refitted: Ints) -> None:
        self.feature, self.kept = feature, (original > 0) & (refitted > 0)
        before, self.members = (self._members(labels) for labels in (original, refitted))
        self.overlap = before.T @ self.members / self.kept.sum()
        """Original clusters x clusters of the refit, as shares of the samples."""
        self.before, self.after = before / before.sum(0), self.members / self.members.sum(0)
        """Samples x clusters: the weights that give each cluster's mean."""

    def _members(self, labels: Ints) -> Floats:
        members = membership(labels * self.kept)
        return members[:, members.any(axis=0)]


class Refits:
    """One k of the fits without each feature, beside the fit with all."""

    def __init__(self, part: Part, original: Ints, labels: dict[int, Ints]) -> None:
        self.points = part.points
        self.each = [
            _Refit(feature, original, found)
            for feature, found in labels.items()
            if np.any((original > 0) & (found > 0))
        ]
        if not self.each:
            raise Undefined("every fit without a feature failed")
        notes, features = [part.note], self.points.dimensions
        if len(labels) < features:
            notes.append(random_part(len(labels), features, "variables"))
        if len(self.each) < len(labels):
            notes.append(f"{len(labels) - len(self.each):,} fits without a feature failed")
        self.note = "; ".join(filter(None, notes)) or None

    def with_means(self, values: Floats) -> Iterator[tuple[_Refit, Floats, Floats]]:
        """Give each refit with its clusters' means of the rows of `values`, before and after.

        Many share one pass over the values, and equal clusters have exactly equal means.
        """
        for start in range(0, len(self.each), _AT_ONCE):
            some = self.each[start : start + _AT_ONCE]
            parts = [weights.T for refit in some for weights in (refit.before, refit.after)]
            weights = np.ascontiguousarray(np.vstack(parts))
            firsts, places = np.unique(first_equal(weights), return_inverse=True)
            means = weights[firsts] @ values
            rows = np.split(places, np.cumsum([len(part) for part in parts]))
            for i, refit in enumerate(some):
                yield refit, means[rows[2 * i]], means[rows[2 * i + 1]]


def apn(refits: Refits) -> float:
    kept = (np.sum(r.overlap**2 / r.overlap.sum(axis=1, keepdims=True)) for r in refits.each)
    return max(0.0, 1 - float(np.mean(list(kept))))


def ad(refits: Refits) -> float:
    means = refits.with_means(refits.points.distances)
    return float(np.mean([np.sum(r.overlap * (before @ r.after)) for r, before, _ in means]))


def adm(refits: Refits) -> float:
    centred = refits.points.complete - refits.points.complete.mean(axis=0)

    def moved(refit: _Refit, before: Floats, after: Floats) -> float:
        was, became = np.nonzero(refit.overlap)
        return refit.overlap[was, became] @ np.linalg.norm(before[was] - after[became], axis=1)

    return float(np.mean([moved(*each) for each in refits.with_means(centred)]))


def fom(refits: Refits) -> float:
    def error(refit: _Refit) -> float:
        values = refits.points.complete[:, refit.feature]
        residuals = (values - refit.members @ (values @ refit.after))[refit.kept]
        freedom = len(residuals) - refit.members.shape[1]
        return np.sqrt(ratio(np.sum(residuals**2), freedom, "every sample is alone"))

    return float(np.mean([error(refit) for refit in refits.each]))


def overabundance(partition: Partition) -> float:
    from scipy.special import fdtri

    partition.need_two_clusters()
    values, n, k = partition.points.complete, partition.n, partition.k
    if n == k:
        raise Undefined("every sample is alone")
    within = partition.squares_by_feature.sum(axis=0)
    between = partition.sizes @ np.square(partition.centroids - values.mean(axis=0))
    critical = fdtri(k - 1, n - k, 1 - _DISCRIMINATES_BELOW)
    varies = np.ptp(values, axis=0) > 0
    found = np.sum(varies & (between * (n - k) > critical * within * (k - 1)))
    return ratio(found, _DISCRIMINATES_BELOW * varies.sum(), "no feature varies")
