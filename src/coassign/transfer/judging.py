"""How firmly a new sample belongs to a cluster, by the measure of held-out old samples."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from coassign.arrays import Bools, Floats, Ints, divided
from coassign.clustering.discriminant import Discriminant
from coassign.streams import stream
from coassign.study.failures import robust_spread
from coassign.units import folds_of

DEVIATIONS, LEAST_EXCESS = 2.5, (1.1, 1.25)
"""A sample is like no cluster if either measure of remoteness is so far above its members'."""
LEAST_CONFIDENCE, LEAST_MARGIN = 0.8, 1 / 3
_FREEDOM = 4
"""Of the t distributions that the margins of members and of rivals follow."""
_LEAST_SCATTER = 0.05


@dataclass(frozen=True)
class Judgement:
    """For each sample."""

    clusters: Ints
    confidence: Floats
    distance: Floats
    """From its cluster's centre, over what is usual for a member."""
    mismatch: Floats
    """What the old samples' patterns leave unexplained over what they explain, on that scale."""
    is_far: Bools
    is_between: Bools


def margins(distances: Floats, between: Floats, places: Ints) -> Floats:
    """Give samples x rivals: 1 at the centre of the cluster at `places`, and 0 on their border.

    A sample's margin against its own cluster is infinite.
    """
    rows = np.arange(len(distances))
    with np.errstate(divide="ignore", invalid="ignore"):
        towards = (distances - distances[rows, places, None]) / between[places]
    towards[rows, places] = np.inf
    return towards


class Judge:
    """For one level of the verdict. Replicates, which share a `unit`, are held out together."""

    def __init__(self, values: Floats, labels: Ints, units: Ints) -> None:
        self.model = Discriminant(values, labels)
        kept = labels > 0
        margin, logs = _held_out(values[kept], labels[kept], units[kept])
        known, self.recovered = ~np.isnan(margin).all(axis=1), _recovered(margin, labels[kept])
        which, logs = np.searchsorted(self.model.clusters, labels[kept])[known], logs[:, known]
        self._margin, self._scatter = _by_pair(margin[known], which)
        self.usually_between = float(self._weighed(np.abs(margin[known]), which)[1].mean())
        self._usual = np.tile(np.median(logs, axis=1, keepdims=True), len(self.model.sizes))
        for place in np.unique(which):
            # One imagined member draws a small cluster's towards that of all.
            own = logs[:, which == place]
            weight = own.shape[1] / (own.shape[1] + 1)
            self._usual[:, place] += weight * (np.median(own, axis=1) - self._usual[:, place])
        spreads = np.array([robust_spread(each) for each in logs - self._usual[:, which]])
        self._limits = np.maximum(np.log(LEAST_EXCESS), DEVIATIONS * spreads)[:, None]
        residuals = self.model.residuals(values[kept][known], which)
        self.typical_distance = float(np.median(np.linalg.norm(residuals, axis=1)))

    def __call__(self, values: Floats, allowed: Bools | None = None) -> Judgement:
        """`allowed` is samples x clusters, where another level has narrowed the choice."""
        distances = self.model.distances(values)
        places = np.where(True if allowed is None else allowed, distances, np.inf).argmin(axis=1)
        confidence, is_between = self._weighed(
            margins(distances, self.model.between_centres(), places), places
        )
        excess = self._excess(values, places)
        (distance, mismatch), is_far = np.exp(excess), (excess > self._limits).any(axis=0)
        clusters = self.model.clusters[places]
        return Judgement(clusters, confidence, distance, mismatch, is_far, is_between)

    @property
    def limits(self) -> Floats:
        """The distance and the mismatch above which a sample is like no cluster."""
        return np.exp(self._limits[:, 0])

    def allow_for(self, cohort: Floats) -> float:
        """Take what is usual from a cohort on another platform, and give its further distance.

        Its noise runs along other axes, so all its samples get an allowance. But a cohort that lies
        over half as far out as its own shuffled values is unlike the old one, and gets none.
        """
        own, noise = (
            np.median(self._excess(each, self.model.distances(each).argmin(axis=1)), axis=1)
            for each in (cohort, stream(0, "shuffled").permuted(cohort, axis=0))
        )
        allowance = np.where(own < noise / 2, own.clip(0), 0)
        self._usual += allowance[:, None]
        return float(np.expm1(allowance[0]))

    def is_foreign(self, values: Floats) -> Bools:
        """Far from the clusters and from all that lies between them."""
        return self.model.off_centres(values) > self._usual[0].max() + self._limits[0]

    def _excess(self, values: Floats, places: Ints) -> Floats:
        return self.model.remoteness(values, places) - self._usual[:, places]

    def _weighed(self, margin: Floats, places: Ints) -> tuple[Floats, Bools]:
        """Give the confidence against the hardest rival, and whether a sample lies in between."""
        usual, scatter = self._margin[places], self._scatter[places]
        # Beyond this margin, the heavy tails would make the two clusters alike again.
        peak = np.sqrt(usual**2 + _FREEDOM * scatter**2)
        own, rival = (
            (1 + ((np.minimum(margin, peak) - centre) / scatter) ** 2 / _FREEDOM)
            ** (-(_FREEDOM + 1) / 2)
            for centre in (usual, -usual)
        )
        confidence = np.min(own / (own + rival), axis=1, where=np.isfinite(margin), initial=1)
        is_near_border = (margin < LEAST_MARGIN * usual).any(axis=1)
        return confidence, (confidence < LEAST_CONFIDENCE) | is_near_border


def _by_pair(margin: Floats, places: Ints) -> tuple[Floats, Floats]:
    """Give, for every two clusters, the median and the scatter of their margins against each other.

    Clusters that overlap thus cast no doubt on one that stands apart. A pair that was never held
    out gets those of all samples against their nearest rivals.
    """
    k, nearest = margin.shape[1], np.fmin.reduce(margin, axis=1)
    usual, scatter = np.full((k, k), np.median(nearest)), np.full((k, k), np.std(nearest))
    for a, b in combinations(range(k), 2):
        both = np.append(margin[places == a, b], margin[places == b, a])
        if len(both := both[np.isfinite(both)]) > 1:
            usual[a, b] = usual[b, a] = np.median(both)
            scatter[a, b] = scatter[b, a] = np.std(both)
    return usual, scatter.clip(_LEAST_SCATTER)


def recovered(values: Floats, labels: Ints, units: Ints, seen: Floats) -> Floats:
    """Give the share of each cluster that comes back when held out, and `seen` as these values."""
    kept = labels > 0
    return _recovered(
        _held_out(values[kept], labels[kept], units[kept], seen[kept])[0], labels[kept]
    )


def _recovered(margin: Floats, labels: Ints) -> Floats:
    """It is undefined for a cluster of one unit, which leaves nothing to learn it from."""
    nearest = np.fmin.reduce(margin, axis=1)
    return divided(*(np.bincount(labels, each)[1:] for each in (nearest > 0, ~np.isnan(nearest))))


def _held_out(
    values: Floats, labels: Ints, units: Ints, seen: Floats | None = None
) -> tuple[Floats, Floats]:
    """Give each sample's margins and remoteness, from a model that has not seen it."""
    clusters = np.unique(labels)
    margin, logs = np.full((len(values), len(clusters)), np.nan), np.zeros((2, len(values)))
    folds, seen = folds_of(labels, units), values if seen is None else seen
    for fold in np.unique(folds):
        model = Discriminant(values[folds != fold], labels[folds != fold])
        rows = np.flatnonzero((folds == fold) & np.isin(labels, model.clusters))
        if len(rows) and len(model.clusters) > 1:
            places = np.searchsorted(model.clusters, labels[rows])
            cells = np.ix_(rows, np.searchsorted(clusters, model.clusters))
            margin[cells] = margins(model.distances(seen[rows]), model.between_centres(), places)
            logs[:, rows] = model.remoteness(seen[rows], places)
    return margin, logs
