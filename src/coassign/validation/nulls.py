"""Score null data sets, and set the observed scores beside them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from coassign.arrays import Floats
from coassign.clustering.distances import like_the_real
from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.monte_carlo import p_value
from coassign.registry.indices import INDICES
from coassign.registry.null_models import FIRST_LOOK, NULL_MODELS
from coassign.streams import stream
from coassign.units import unit_means
from coassign.validation.null_models import Draw
from coassign.validation.null_scores import NullScores
from coassign.validation.scores import Score, Trial
from coassign.workers import in_parts

AS_GOOD, CLEAR = 5, 4.0
"""A comparison is settled once so many data sets do as well (Besag & Clifford 1991), or where none
does and the observed value is so many of their standard deviations away."""


def settled_ks(observed: list[Score], first: NullScores) -> list[int]:
    """The k at which the first data sets leave no doubt about any stability index."""
    unsure = set()
    for score, values in zip(observed, first.values[:FIRST_LOOK].T, strict=True):
        if INDICES[score.index].type != "stability" or score.reason:
            continue
        null = values[~np.isnan(values)]
        as_good = (
            round(p_value(score.value, null, INDICES[score.index].better) * (1 + len(null))) - 1
        )
        is_clear = len(null) == FIRST_LOOK and abs(score.value - null.mean()) >= CLEAR * null.std(
            ddof=1
        )
        if as_good < AS_GOOD and (as_good or not is_clear):
            unsure.add(score.k)
    return sorted({score.k for score in observed} - unsure)


def score_block(
    points: Points,
    trials: Sequence[Trial],
    model: str,
    block: range,
    earlier: Sequence[list[NullScores]] | None = None,
    workers: int = 1,
    fitted: Draw | None = None,
) -> list[NullScores]:
    """Draw these data sets from the model, and put each through every trial.

    The trials share each data set and its distances, so they must see it alike. `earlier` has,
    for each trial, the first data sets that precede the block; None never stops early. A caller
    with many blocks gives the model as `null_data` has `fitted` it.
    """
    [(seed, any_axes)] = {(trial.clusterer.seed, trial.any_axes) for trial in trials}
    points = trials[0].part(points).points
    try:
        draw = fitted or null_data(points, model, any_axes)
    except Undefined as reason:
        return [_undefined(trial, len(block), str(reason)) for trial in trials]
    distance, units = points.distance, points.units

    def score(settled: Sequence[Collection[int]], datasets: range) -> list[list[NullScores]]:
        values = (draw(stream(seed, "null", model, i)) for i in datasets)
        drawn = (Points(like_the_real(x, points.values, distance), distance, units) for x in values)
        return [_scored(each, trials, settled) for each in drawn]

    def extend(datasets: range, settled: Sequence[Collection[int]]) -> None:
        for scores in chain(*in_parts(partial(score, settled), datasets, workers)):
            for own, one in zip(found, scores, strict=True):
                own.append(one)

    found: list[list[NullScores]] = [[] for _ in trials]
    stops = earlier is not None and any(trial.resamples for trial in trials)
    first = range(block.start, min(block.stop, FIRST_LOOK)) if stops else block
    extend(first, [()] * len(trials))
    if earlier and (rest := block[len(first) :]):
        looks = [NullScores.joined([*a, *b]) for a, b in zip(earlier, found, strict=True)]
        extend(rest, list(map(settled_ks, (trial.scores(points) for trial in trials), looks)))
    return list(map(NullScores.joined, found))


def _scored(
    drawn: Points, trials: Sequence[Trial], settled: Sequence[Collection[int]]
) -> list[NullScores]:
    if drawn.distance == "euclidean" and len(trials) > 1:
        drawn.squared  # noqa: B018  The distances then follow from these, whichever come first.
    total = np.array([drawn.values.var(axis=0).sum() * drawn.size])
    each = (trial.scores(drawn, ks) for trial, ks in zip(trials, settled, strict=True))
    return [
        NullScores(np.array([[s.value for s in scores]]), [s.reason for s in scores], total)
        for scores in each
    ]


def _undefined(trial: Trial, datasets: int, reason: str) -> NullScores:
    width = len(trial.clusterer.ks) * len(trial.indices)
    return NullScores(
        np.full((datasets, width), np.nan), [reason] * width, np.full(datasets, np.nan)
    )


def null_data(points: Points, model: str, any_axes: bool) -> Draw:
    """Fit a null model to the samples, and give the function that draws from it."""
    values, units, make = points.complete, points.units, NULL_MODELS[model].load()
    if units is None:
        return make(values, any_axes)
    # Replicates are small clusters, so the null has them too: new means, the same deviations.
    means = unit_means(values, units)
    draw, deviations = make(means, False), values - means[units]
    return lambda rng: draw(rng)[units] + deviations


@dataclass(frozen=True)
class Comparison:
    """An observed score beside the null's. `null_low` to `null_high` is its middle 95%."""

    k: int
    index: str
    observed: float
    null_datasets: int
    null_mean: float = np.nan
    null_sd: float = np.nan
    null_low: float = np.nan
    null_high: float = np.nan
    p_value: float = np.nan
    reason: str | None = None


def compare(observed: list[Score], nulls: NullScores) -> list[Comparison]:
    """Both must come from one trial, since they are matched by position."""
    return [
        _compare(score, null[~np.isnan(null)], reason)
        for score, null, reason in zip(observed, nulls.values.T, nulls.reasons, strict=True)
    ]


def _compare(score: Score, null: Floats, null_reason: str | None) -> Comparison:
    """Data sets for which the index is undefined are left out, and the reason says so."""
    reason = score.reason or (null_reason and f"null data sets were left out: {null_reason}")
    bare = Comparison(score.k, score.index, score.value, len(null), reason=reason)
    if not len(null):
        return bare
    low, high = np.quantile(null, [0.025, 0.975])
    return replace(
        bare,
        null_mean=null.mean(),
        null_sd=null.std(ddof=1) if len(null) > 1 else np.nan,
        null_low=low,
        null_high=high,
        p_value=np.nan if score.reason else p_value(score.value, null, INDICES[score.index].better),
    )
