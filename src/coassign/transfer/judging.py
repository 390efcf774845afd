"""How firmly a new sample belongs to a cluster, by the measure of held-out old samples."""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Bools, Floats, Ints, divided
from coassign.clustering.discriminant import Discriminant
from coassign.streams import stream
from coassign.study.failures import robust_spread
from coassign.units import folds_of

DEVIATIONS, LEAST_EXCESS = 2.5, (1.1, 1.25)
"""A sample is like no cluster if either measure of remoteness is so far above its members'."""
LEAST_CONFIDENCE, LEAST_MARGIN = 0.8, 1 / 3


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
    """1 at the centre of the cluster at `places`, and 0 on the border with its nearest rival."""
    rows = np.arange(len(distances))
    with np.errstate(divide="ignore", invalid="ignore"):
        towards = (distances - distances[rows, places, None]) / between[places]
    towards[rows, places] = np.inf
    return towards.min(axis=1)


class Judge:
    """For one level of the verdict. Replicates, which share a `unit`, are held out together."""

    def __init__(self, values: Floats, labels: Ints, units: Ints) -> None:
        self.model = Discriminant(values, labels)
        kept = labels > 0
        margin, logs = _held_out(values[kept], labels[kept], units[kept])
        self._margin, self._scatter = (
            float(np.nanmedian(margin)),
            max(float(np.nanstd(margin)), 0.05),
        )
        known, self.recovered = ~np.isnan(margin), _recovered(margin, labels[kept])
        self.usually_between = float(self._weighed(np.abs(margin[known]))[1].mean())
        which, logs = np.searchsorted(self.model.clusters, labels[kept])[known], logs[:, known]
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
            margins(distances, self.model.between_centres(), places)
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

    def _weighed(self, margin: Floats) -> tuple[Floats, Bools]:
        """Give the confidence at these margins, and whether they lie between the clusters."""
        margin = margin.clip(max=abs(self._margin))
        # Members and rivals each follow a t distribution with 4 degrees of freedom.
        own, rival = (
            (1 + ((margin - centre) / self._scatter) ** 2 / 4) ** -2.5
            for centre in (self._margin, -self._margin)
        )
        confidence = own / (own + rival)
        return confidence, (confidence < LEAST_CONFIDENCE) | (margin < LEAST_MARGIN * self._margin)


def recovered(values: Floats, labels: Ints, units: Ints, seen: Floats) -> Floats:
    """Give the share of each cluster that comes back when held out, and `seen` as these values."""
    kept = labels > 0
    return _recovered(
        _held_out(values[kept], labels[kept], units[kept], seen[kept])[0], labels[kept]
    )


def _recovered(margin: Floats, labels: Ints) -> Floats:
    """It is undefined for a cluster of one unit, which leaves nothing to learn it from."""
    return divided(*(np.bincount(labels, each)[1:] for each in (margin > 0, ~np.isnan(margin))))


def _held_out(
    values: Floats, labels: Ints, units: Ints, seen: Floats | None = None
) -> tuple[Floats, Floats]:
    """Each sample's margin and remoteness, from a model that has not seen it."""
    margin, logs = np.full(len(values), np.nan), np.zeros((2, len(values)))
    folds, seen = folds_of(labels, units), values if seen is None else seen
    for fold in np.unique(folds):
        model = Discriminant(values[folds != fold], labels[folds != fold])
        rows = np.flatnonzero((folds == fold) & np.isin(labels, model.clusters))
        if len(rows) and len(model.clusters) > 1:
            places = np.searchsorted(model.clusters, labels[rows])
            margin[rows] = margins(model.distances(seen[rows]), model.between_centres(), places)
            logs[:, rows] = model.remoteness(seen[rows], places)
    return margin, logs
