"""Stray zeros: those that the other features' zeros do not predict. See docs/verdict.md.

After a logarithm a zero lies far below its feature's other values. If such zeros fall at random,
each feature has two peaks of its own, which pass for clusters and outweigh real ones.
"""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.observations import observations, standard_order
from coassign.clustering.points import Points, first_equal, leading_scores
from coassign.pca import TESTED_COMPONENTS, affordable
from coassign.units import unit_means, units_among
from coassign.verdict.components import MOST_COMPONENTS, above_noise

LEAST_SHARE = 1 / 3
"""Stray zeros that hold less of the leading components' variance are left as they are."""
MOST_FEATURES = 500
"""In a wider table one feature's zeros are lost among the rest, unless they move all shares."""
NEAR_THE_LIMIT = 1.5
"""In standard deviations of a feature's measured values."""
_ROUND_OFF = 1e-9
_SWEEPS = 3


@dataclass(frozen=True)
class _AboveZero:
    """Logged values, measured from what a zero became under the logarithm."""

    heights: Floats
    are_shares: bool
    """For log-ratios, a height is ln(1 + share / offset)."""


def without_stray_zeros(points: Points) -> Points:
    """Raise each zero towards its feature's usual value, as far as it is not predicted.

    Gives `points` itself unless that changes the leading components much.
    """
    if points.has_gaps or points.distinct < 2 or (found := _above_zero(points.values)) is None:
        return points
    # In a standard order, so that the order of the file does not reach the rounding.
    order = standard_order(points.values)
    values, heights = points.values[order], found.heights[order]
    if not (zeros := (heights == 0) & _is_continuous(heights) & ~_is_cut_off(heights)).any():
        return points
    stray = np.zeros(heights.shape)
    some = zeros.any(axis=0)
    observation = observations(values, units_among(points.units, order))[1]
    stray[:, some] = zeros[:, some] * (1 - _predicted_share(zeros[:, some], observation))
    change = _change_of_log_ratios(heights, stray) if found.are_shares else stray * _usual(heights)
    scores = leading_scores(Points(values), affordable(TESTED_COMPONENTS, points.size))
    if (change @ _axes(values, scores)).var(axis=0).sum() < LEAST_SHARE * scores.var(axis=0).sum():
        return points
    filled = (values + change)[first_equal(values)]
    return Points(filled[np.argsort(order)], points.distance, points.units)


def _above_zero(values: Floats) -> _AboveZero | None:
    """Know the zeros as the lowest value of the table, or of each sample's log-ratios."""
    lowest, is_narrow = values.min(axis=1, keepdims=True), values.shape[1] <= MOST_FEATURES
    if not (is_narrow or np.abs(values.mean(axis=1)).max() < _ROUND_OFF):
        return None
    of_shares = _zero_of_log_ratios(values)
    in_common = np.sum(lowest <= lowest.min() + _ROUND_OFF)
    if np.sum(lowest <= of_shares + _ROUND_OFF) > in_common:
        heights, are_shares = values - of_shares, True
    elif in_common > 1 and is_narrow:
        heights, are_shares = values - lowest.min(), False
    else:
        return None
    return _AboveZero(np.where(heights > _ROUND_OFF, heights, 0), are_shares)


def _zero_of_log_ratios(values: Floats) -> Floats:
    """Give the value that a zero would have in each sample, as a column."""
    lowest, highest = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
    # Among the logarithms of the shares, the zeros of all samples are equal.
    totals = highest + np.log(np.exp(values - highest).sum(axis=1, keepdims=True))
    of_shares: Floats = totals + (lowest - totals).min()
    # If parts were dropped after the log-ratios were taken, only the ties are left to go by.
    # Standardised profiles have such ties too, but are no shares.
    is_tied = np.sum(values == lowest, axis=1, keepdims=True) > 1
    if is_tied.mean() > 0.5 and np.ptp(values.std(axis=1)) > _ROUND_OFF:
        return np.where(is_tied, lowest, of_shares)
    return of_shares


def _is_continuous(heights: Floats) -> Bools:
    """In 0/1 calls, genotypes and scores, the lowest value is a step like any other."""
    steps = np.sum(np.diff(np.sort(heights, axis=0), axis=0) > _ROUND_OFF, axis=0)
    return steps > np.sqrt(np.sum(heights > 0, axis=0))


def _is_cut_off(heights: Floats) -> Bools:
    """A feature whose values reach down to the table's detection limit has zeros for a reason."""
    measured = np.ma.masked_equal(heights, 0)
    reach = measured.mean(axis=0) - NEAR_THE_LIMIT * measured.std(axis=0)
    return np.ma.filled(reach < measured.min(), True)


def _predicted_share(zeros: Bools, observation: Ints) -> Floats:
    """For each zero, from 0 to 1, how much of it the other features' zeros predict.

    The prediction is from the principal components of the zeros' pattern that are above the noise.
    Replicates and copies share their zeros without that being a pattern, so they count once.
    """
    standard = (zeros - zeros.mean(axis=0)) / zeros.std(axis=0)
    pattern = Points(unit_means(standard, observation))
    if pattern.distinct < 2:
        return np.zeros(zeros.shape)
    scores = leading_scores(pattern, MOST_COMPONENTS)
    axes = _axes(pattern.values, scores[:, : above_noise(pattern, scores)])
    by_other_features = standard @ axes @ axes.T - standard * np.square(axes).sum(axis=1)
    return (by_other_features / standard).clip(0, 1)


def _change_of_log_ratios(heights: Floats, stray: Floats) -> Floats:
    """The shares are made to add up again, since a lost part had raised all the others."""
    shares = np.expm1(heights)
    logs = np.log(shares, where=heights > 0, out=np.zeros(heights.shape))
    filled = np.expm1(heights + stray * np.logaddexp(0, _two_way_fit(logs, heights > 0)))
    filled *= shares.sum(axis=1, keepdims=True) / filled.sum(axis=1, keepdims=True)
    change = np.log1p(filled) - heights
    return change - change.mean(axis=1, keepdims=True)


def _usual(heights: Floats) -> Floats:
    return _two_way_fit(heights, heights > 0).clip(0)


def _two_way_fit(values: Floats, measured: Bools) -> Floats:
    """Fit the measured values as a level for each feature plus one for each sample."""
    of_samples = np.zeros((len(values), 1))
    in_feature, in_sample = measured.sum(axis=0).clip(1), measured.sum(axis=1).clip(1)
    for _ in range(_SWEEPS):
        of_features = np.sum(values - of_samples, axis=0, where=measured) / in_feature
        of_samples[:, 0] = np.sum(values - of_features, axis=1, where=measured) / in_sample
    return of_samples + of_features


def _axes(values: Floats, scores: Floats) -> Floats:
    """Give the loadings, features x components, behind principal-component scores."""
    return values.T @ (scores / np.square(scores).sum(axis=0))
