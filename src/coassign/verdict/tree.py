"""The verdict's algorithm, `trimmed`: a tree in which a t mixture divides one cluster at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.algorithms.tmix import Space, from_partition, ward_start
from coassign.clustering.fitting import Fit
from coassign.clustering.observations import observations, order_of, standard_order
from coassign.clustering.outliers import detached_pairs, isolated, strays
from coassign.clustering.points import Points
from coassign.clustering.starts import parallel_clusters, round_clusters, without_outliers
from coassign.errors import Undefined
from coassign.pca import affordable, scores_from_features
from coassign.streams import stream
from coassign.verdict.components import Components, components_of
from coassign.verdict.valleys import halves_separation, sphered
from coassign.verdict.zeros import without_stray_zeros

SMALLEST = 2
"""A pair of replicates can be a cluster."""
MOST_FOR_WARD = 500
"""Samples behind the start from Ward's tree. EM then sees all."""


@dataclass(frozen=True)
class Division:
    half: Ints
    """The rows of one of the two halves."""
    clarity: float
    """From 0 to 1, as the valley between the halves deepens. An even spread gives 0.4."""
    parted: float
    """The sum of squares between the halves."""


class Tree:
    """Nested partitions, grown only as far as they are asked for.

    Of a cluster's fitted divisions, that with the clearest valley counts. Each step then divides
    the cluster in which that parts the most variance, weighed by the clarity.
    """

    def __init__(self, seen: Components, components: int = 8, starts: int = 20) -> None:
        self._seen, self._components, self._starts = seen, components, starts
        self._cuts = [np.zeros(len(seen.signal), np.int64)]
        self._possible: dict[int, Division | None] = {}
        self.clarity: dict[int, float] = {}
        """For each k that was cut, the clarity of the division that made it."""

    def cut(self, k: int) -> Ints:
        """Label k clusters from 0, or fewer if no more can be made. The newest has k - 1."""
        while len(self._cuts) < k:
            labels, count = self._cuts[-1].copy(), len(self._cuts)
            for cluster in set(range(count)) - set(self._possible):
                self._possible[cluster] = self._divide(np.flatnonzero(labels == cluster))
            divisions = {c: each for c in range(count) if (each := self._possible[c])}
            if not divisions:
                break
            chosen = max(divisions, key=lambda c: divisions[c].parted * divisions[c].clarity)
            del self._possible[chosen]
            labels[divisions[chosen].half] = count
            self.clarity[count + 1] = divisions[chosen].clarity
            self._cuts.append(labels)
        return self._cuts[:k][-1]

    def _divide(self, rows: Ints) -> Division | None:
        part = self._seen.of(rows)
        if len(rows) < 2 * SMALLEST or (part.signal == part.signal[0]).all():
            return None
        wanted = max(2, affordable(self._components, len(rows) // 2))
        scores = scores_from_features(part.signal, wanted)
        halves = _halves(np.array(list(self._partitions(scores, part.profiles))))
        if not len(halves):
            return None
        valleys = halves_separation(sphered(scores), halves)
        both = valleys + halves_separation(part.profiles.T, halves)
        # Halves with one centre have no score.
        if not np.isfinite(both[best := int(np.argmax(np.fmax(both, -np.inf)))]):
            return None
        half, depth = halves[best], float(np.logaddexp(0, valleys[best]))
        first, second = np.count_nonzero(half), np.count_nonzero(~half)
        step = part.signal[half].sum(axis=0) / first - part.signal[~half].sum(axis=0) / second
        parted = float(step @ step * first * second / len(rows))
        return Division(rows[half], depth / (1 + depth), parted)

    def _partitions(self, scores: Floats, profiles: Floats) -> Iterator[Ints]:
        """Give k-means' halves of the profiles, and mixtures of two and of three groups.

        Each mixture starts from round clusters of the profiles, from long ones, and from Ward's.
        """
        rng = stream(0, "tree")
        space, ward = Space(scores), ward_start(scores, MOST_FOR_WARD, rng)
        for k in (2, 3)[: len(scores) // SMALLEST - 1]:
            by_kmeans = round_clusters(profiles[:, : 2 * self._components], k, self._starts, rng)
            long = partial(parallel_clusters, k=k, starts=self._starts, rng=rng)
            starts = by_kmeans, without_outliers(scores[:, : k + 1], long), ward(k)
            if k == 2:
                yield by_kmeans
            different = {start.tobytes(): start for start in starts}.values()
            yield from (from_partition(space, start, k).labels for start in different)


def _halves(partitions: Ints) -> Bools:
    """Set each group apart from the rest, and mark the half that lacks the first sample.

    Taking one group from two others keeps whole the middle one, which a fit of two may halve.
    """
    groups = (partitions[:, None] == np.arange(3)[:, None]).reshape(-1, partitions.shape[1])
    marks = groups != groups[:, :1]
    sizes = marks.sum(axis=1)
    marks = marks[(sizes >= SMALLEST) & (sizes <= marks.shape[1] - SMALLEST)]
    return marks[list({half.tobytes(): row for row, half in enumerate(marks)}.values())]


def trimmed(points: Points, components: int = 8, starts: int = 20) -> Fit:
    """Cut one tree at each k, with outliers left as noise."""
    if points.has_gaps:
        if (gaps := np.isnan(points.values).any(axis=0)).all():
            raise Undefined("every feature has missing values")
        points = Points(np.ascontiguousarray(points.values[:, ~gaps]), units=points.units)
    observed = Observed(points.after(without_stray_zeros))
    grown = Tree(components_of(observed.points), components, starts)
    return lambda k, rng: observed.labels(grown.cut(k))


class Observed:
    """The independent observations in a standard order, less those far from all others."""

    def __init__(self, samples: Points) -> None:
        self._radii: dict[bytes, Floats] = {}
        self._pairs: dict[bytes, list[int]] = {}
        # A resample looks its distances up. The study's own must not round by its samples' order.
        if type(samples) is Points or samples.units is not None or samples.distinct < samples.size:
            values, rows = observations(samples.values, samples.units)
            everyone, self._samples, self._order = Points(values), samples, np.arange(samples.size)
            if everyone.size == samples.size:
                self._samples, self._order = everyone, np.argsort(rows)
        else:
            self._order = order_of(samples)
            everyone, rows = samples.subset(self._order), np.argsort(self._order)
            self._samples = everyone
        kept = np.flatnonzero(~isolated(everyone))
        self.set_aside = everyone.size - len(kept)
        if self.set_aside:
            # The order goes by the centre, which the outliers pulled on.
            kept = kept[standard_order(everyone.values[kept])]
        self.points = everyone.subset(kept) if self.set_aside else everyone
        places = np.full(everyone.size, -1)
        places[kept] = np.arange(len(kept))
        self.rows: Ints = places[rows]
        """Each sample's observation, or -1 if that was set aside."""

    def labels(self, clusters: Ints) -> Ints:
        """Give each sample its observation's cluster, or -1 if it belongs to none."""
        clusters = np.where(detached_pairs(self.points, clusters, self._pairs), -1, clusters)
        labels = np.where(self.rows < 0, -1, clusters[self.rows])
        labels[self._order[strays(self._samples, labels[self._order], self._radii)]] = -1
        return labels
