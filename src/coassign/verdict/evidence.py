"""Is there structure? One Monte Carlo p-value that pays for the search. See docs/verdict.md."""

from dataclasses import dataclass
from math import floor
from statistics import median

import numpy as np

from coassign.arrays import Floats
from coassign.clustering.outliers import smallest_cluster
from coassign.clustering.points import leading_scores
from coassign.errors import count
from coassign.pca import FEWEST_TESTED
from coassign.streams import stream
from coassign.verdict.cohort import Cohort
from coassign.verdict.null_clouds import along_components, along_factors, along_path, round_rings
from coassign.verdict.valleys import separations

LARGEST_K = 8
"""Fixed, so that no setting can change the status. More clusters show among the first 8 too."""
NULL_MODELS = (along_components, along_factors)
LEAST_SPREAD = 0.3
"""Scores spread by about 1. Much less is an accident of the few null sets that gave a score."""
LEAST_SCORE = 3
"""A shallower valley is no evidence: in a large study it only shows where a null model misfits."""
BORDERLINE_ERRORS = 2
SEARCHES = 5
"""The data are searched so often, and the median p counts, so that no lucky start decides."""


@dataclass(frozen=True)
class Evidence:
    status: str
    """structure, none or too_few."""
    p_value: float | None
    monte_carlo_se: float | None
    borderline: bool
    """The call could flip with other null data sets."""
    tested: int
    """Samples, or units, that the test saw: without exact copies and those set aside."""
    components: int
    """Leading principal components that it looked at."""
    variance_share: float
    """Their share of the variance; NaN where there was no test."""
    reason: str | None
    """For too_few, what would be enough."""
    features: int = 0
    """Features without missing values, which are the ones used."""
    set_aside: int = 0
    """Samples, or units, left out for being far from all others."""
    behind_factors: bool = False
    """Whether the components were turned to show groups that larger factors hid."""
    stray_zeros: bool = False
    """Whether zeros that no other feature predicts were taken as not measured."""
    clearest_gap: float | None = None
    """The highest pair score in the data, but at least 0. Under `LEAST_SCORE`, p is 1."""
    detectable: float | None = None
    """For a "none": how far apart two equal groups must be to be found four times in five.

    It is the distance between their centres, in standard deviations of a typical feature.
    """
    detectable_doubled: float | None = None
    """The same, in a study of twice the size."""
    reach: str | None = None
    """Those two in words."""

    @property
    def in_brief(self) -> str:
        """The p-value, with the reason if it is 1 only because no gap was clear enough to count."""
        if self.clearest_gap is None or self.clearest_gap >= LEAST_SCORE:
            return f"p = {self.p_value:.2g} against data without clusters"
        score = floor(10 * self.clearest_gap) / 10
        return f"p = 1, as the clearest gap scored {score:g} and at least {LEAST_SCORE} is needed"


def null_statistics(cohort: Cohort, seed: int, datasets: range) -> Floats:
    """Data sets x null models x searches x k. A data set's numbers do not depend on the range."""
    if not cohort.testable:
        return np.empty((len(datasets), len(NULL_MODELS), 2, 0))
    ks = _tested_ks(cohort)
    scores = cohort.smoothed.scores
    clouds = [fit(scores) for fit in NULL_MODELS]
    # One component cannot bend.
    if cohort.position is not None and cohort.components.above_noise > 1:
        clouds.append(along_path(scores, cohort.position))
    if cycles := round_rings(scores):
        clouds.append(cycles)
    found = np.empty((len(datasets), len(clouds), 2, len(ks)))
    for model, cloud in enumerate(clouds):
        for row, dataset in enumerate(datasets):
            rng = stream(seed, "verdict", model, dataset)
            found[row, model] = separations(cloud.draw(rng, cohort.removed), ks, rng)
    return found


def weigh(cohort: Cohort, nulls: Floats, level: float) -> Evidence:
    """Test for structure. `nulls` holds the results of `null_statistics`, concatenated in order."""
    points = cohort.points
    if not cohort.testable:
        reason, sizes = too_few(cohort), (points.dimensions, cohort.observed.set_aside)
        return Evidence("too_few", None, None, False, points.size, 0, np.nan, reason, *sizes)
    scores = cohort.smoothed.scores
    # The seed picks the null sets alone, so the Monte Carlo error covers all that it changes.
    rng = stream(0, "verdict", "observed")
    searches = [separations(scores, _tested_ks(cohort), rng) for _ in range(SEARCHES)]
    p = median(max(p_value(each, null) for null in nulls.swapaxes(0, 1)) for each in searches)
    clearest = median(each.max(where=np.isfinite(each), initial=-np.inf) for each in searches)
    error = (p * (1 - p) / len(nulls)) ** 0.5
    return Evidence(
        status="structure" if p <= level else "none",
        p_value=p,
        monte_carlo_se=error,
        borderline=abs(p - level) < BORDERLINE_ERRORS * error and p > 1 / (len(nulls) + 1),
        tested=points.size,
        components=scores.shape[1],
        variance_share=_variance_share(cohort),
        reason=None,
        features=points.dimensions,
        set_aside=cohort.observed.set_aside,
        behind_factors=cohort.behind_factors,
        stray_zeros=cohort.has_stray_zeros,
        clearest_gap=max(0.0, float(clearest)),
    )


def too_few(cohort: Cohort) -> str:
    """Why a cohort cannot be tested."""
    noun = "different one" if cohort.units is None else "different unit"
    adjusted = f", less {count(cohort.terms, 'term')} that were adjusted for" * bool(cohort.terms)
    return (
        f"With {count(cohort.points.distinct, noun)}{adjusted}, clusters cannot be told from "
        f"chance. The test needs at least {FEWEST_TESTED}."
    )


def p_value(observed: Floats, nulls: Floats) -> float:
    """The share of all data sets, the observed included, whose best z-score is as high as its."""
    everything = np.concatenate([observed[None], nulls])
    scored = np.isfinite(everything)
    times = scored.sum(axis=0).clip(1)
    centred = np.where(scored, everything - everything.sum(axis=0, where=scored) / times, 0)
    z = centred / np.sqrt(np.square(centred).sum(axis=0) / times).clip(LEAST_SPREAD)
    best = z.max(axis=(1, 2), where=everything >= LEAST_SCORE, initial=-np.inf)
    return float(np.mean(best >= best[0]))


def _variance_share(cohort: Cohort) -> float:
    """From the observations' own components: the tested ones may be rescaled or smoothed."""
    scores = leading_scores(cohort.points, cohort.smoothed.scores.shape[1])
    return min(1.0, float(scores.var(axis=0).sum() / cohort.points.values.var(axis=0).sum()))


def _tested_ks(cohort: Cohort) -> range:
    size = cohort.points.size
    return range(2, min(LARGEST_K, size // smallest_cluster(size)) + 1)
