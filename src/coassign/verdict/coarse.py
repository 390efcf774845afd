"""Smooth discrete features, such as 0/1 calls and capped Ct values, whose steps look like gaps."""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Bools, Floats
from coassign.clustering.observations import standard_order
from coassign.clustering.points import Points, leading_scores
from coassign.streams import stream

LEVERAGE = 0.4
"""A feature's summed squared loadings. With less, its steps are lost among the other features."""
CAP = 3.0
"""Ties at either end are a floor or a cap if they lie so many usual steps from the next value."""
NOTABLE = 0.1
"""The share of a feature's variance that smoothing must add for it to be named as coarse."""


@dataclass(frozen=True)
class Smoothed:
    scores: Floats
    coarse: list[int]
    """The features that smoothing changed notably."""


def smoothed_scores(points: Points, components: int) -> Smoothed:
    """Give the leading components, once the ties in the features that carry them are spread out.

    The null data are continuous, so the tests must see data that are no coarser.
    """
    scores = leading_scores(points, components)
    smooth, coarse = without_steps(points, scores)
    return Smoothed(scores if smooth is points else leading_scores(smooth, components), coarse)


def without_steps(points: Points, scores: Floats) -> tuple[Points, list[int]]:
    """Spread the ties in the features that carry these scores, and list those that changed much."""
    squares = np.sum(scores**2, axis=0)
    # A feature cannot carry more than it varies, which in a wide matrix rules out nearly all.
    varied = np.flatnonzero(points.most_squares >= LEVERAGE * squares.min(initial=np.inf))
    loadings = points.of_features(varied).T @ (scores / squares)
    heavy = varied[np.sum(loadings**2, axis=1) >= LEVERAGE]
    if not heavy.size:
        return points, []
    values, floors = points.values, _own_floors(points.values)
    values = values if floors is None else values - floors
    tied = [int(j) for j in heavy if 1 < len(np.unique(values[:, j])) < points.size]
    if not tied:
        return points, []
    rng, order, smooth = stream(0, "smoothing"), standard_order(values), values.copy()
    coarse = []
    for j in tied:
        spread = spread_ties(values[order, j], rng)
        smooth[order, j] = spread * values[:, j].std() / spread.std()
        if np.var(spread - values[order, j]) >= NOTABLE * spread.var():
            coarse.append(j)
    return Points(smooth if floors is None else smooth + floors), coarse


def _own_floors(values: Floats) -> Floats | None:
    """Give each sample's lowest value, if those differ and most samples have theirs many times.

    Log-ratios move a sample's zeros together, which hides that an absent taxon is a tie.
    """
    lowest = values.min(axis=1, keepdims=True)
    are_floors = np.ptp(lowest) > 0 and np.median((values == lowest).sum(axis=1)) > 2
    return lowest if are_floors else None


def spread_ties(values: Floats, rng: np.random.Generator) -> Floats:
    """Spread equal values evenly over the step that they were rounded to.

    A value's step is the smaller of the two beside it, so a real gap stays.
    """
    distinct, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    gaps = np.diff(distinct)
    steps = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1]))
    spread = values + np.where(counts > 1, steps, 0)[which] * rng.uniform(-0.5, 0.5, len(values))
    if len(distinct) > 2:
        for sign, end in ((-1, 0), (1, -1)):
            if counts[end] > 1 and gaps[end] > CAP * np.median(gaps[1:] if end == 0 else gaps[:-1]):
                spread = sign * _uncapped(sign * spread, values == distinct[end], rng)
    return spread


def _uncapped(values: Floats, capped: Bools, rng: np.random.Generator) -> Floats:
    """Replace values at a detection limit with the Gaussian tail that lies beyond it."""
    from scipy.special import ndtri

    ranks = np.argsort(np.lexsort((rng.random(len(values)), np.where(capped, np.inf, values))))
    normal = ndtri((ranks + 0.5) / len(values))
    slope = values[~capped].std() / normal[~capped].std()
    tail = values[~capped].max() + slope * (normal - normal[~capped].max())
    return np.where(capped, tail, values)
