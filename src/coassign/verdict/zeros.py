"""Stray zeros: those that the other features' zeros do not predict. See docs/verdict.md.

After a logarithm a zero lies far below its feature's other values. If such zeros fall at random,
each feature has two peaks of its own, which pass for clusters and outweigh real ones.
"""

from dataclasses import dataclass, fields

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Matrix
from coassign.clustering.observations import observations, standard_order
from coassign.clustering.points import Points, first_equal, leading_scores
from coassign.errors import count
from coassign.pca import TESTED_COMPONENTS, affordable
from coassign.preprocess.fitted import Known, State
from coassign.registry.steps import MOST_WITH_STRAY_ZEROS
from coassign.units import unit_means, units_among
from coassign.verdict.components import MOST_COMPONENTS, above_noise

LEAST_SHARE = 1 / 3
"""Stray zeros that hold less of the leading components' variance are left as they are."""
NEAR_THE_LIMIT = 1.5
"""In standard deviations of a feature's measured values."""
_ROUND_OFF = 1e-9
_SWEEPS = 3


@dataclass(frozen=True)
class _Floor:
    """What a zero became under the logarithm."""

    value: float
    are_shares: bool = False
    """For log-ratios, `value` is the logarithm of a zero's share."""
    by_ties: bool = False
    """If parts were dropped after the log-ratios were taken, only the ties are left to go by."""

    def heights(self, values: Floats) -> Floats:
        """Measure the values from it. For log-ratios, a height is ln(1 + share / offset)."""
        floor = self.value + (_log_totals(values) if self.are_shares else 0)
        if self.by_ties:
            floor = np.where(_lowest_is_tied(values), values.min(axis=1, keepdims=True), floor)
        return np.where(values - floor > _ROUND_OFF, values - floor, 0)


@dataclass(frozen=True)
class _Filling:
    """What a table says about its zeros, with which any sample's can be filled."""

    floor: _Floor
    columns: Ints
    """The features whose zeros may be stray."""
    rates: Floats
    """The share of zeros in each of those."""
    pattern: Floats
    """Those features x the components of their zeros that are above the noise."""
    levels: Floats
    """Each feature's usual value where it is measured."""

    def change(self, values: Floats) -> Floats:
        """Give what to add to the values. No sample's result depends on another."""
        heights, stray = self.floor.heights(values), np.zeros(values.shape)
        zeros = heights[:, self.columns] == 0
        stray[:, self.columns] = zeros * (1 - self._predicted_share(zeros))
        amounts = _amounts(heights, self.floor)
        usual = self.levels + _sample_levels(amounts, heights > 0, self.levels)
        if not self.floor.are_shares:
            return stray * usual.clip(0)
        # The shares are made to add up again, since a lost part had raised all the others.
        filled = np.expm1(heights + stray * np.logaddexp(0, usual))
        filled *= np.expm1(heights).sum(axis=1, keepdims=True) / filled.sum(axis=1, keepdims=True)
        change = np.log1p(filled) - heights
        return change - change.mean(axis=1, keepdims=True)

    def _predicted_share(self, zeros: Bools) -> Floats:
        """For each zero, from 0 to 1, how much of it the other features' zeros predict."""
        standard = _standardised(zeros, self.rates)
        # Not by BLAS, whose rounding would depend on the other samples.
        scores = np.einsum("ij,jk->ik", standard, self.pattern)
        by_all = np.einsum("ik,jk->ij", scores, self.pattern)
        return (by_all / standard - np.square(self.pattern).sum(axis=1)).clip(0, 1)


def without_stray_zeros(points: Points) -> Points:
    """Raise each zero towards its feature's usual value, as far as it is not predicted.

    Gives `points` itself unless that changes the leading components much.
    """
    if (filling := _filling_of(points)) is None:
        return points
    filled = points.values + filling.change(points.values)
    return Points(filled[first_equal(points.values)], points.distance, points.units)


def fit_fill_stray_zeros(matrix: Matrix, known: Known) -> tuple[State, str]:
    """Learn the same filling as a step, for use before steps that hide which values were 0."""
    if (filling := _filling_of(Points(matrix.values))) is None:
        return {"imputed": np.array(0)}, "Found no stray zeros to fill."
    zeros = np.sum(filling.floor.heights(matrix.values)[:, filling.columns] == 0)
    learnt = {**vars(filling.floor), **vars(filling), "imputed": zeros}
    return (
        {name: np.asarray(each) for name, each in learnt.items() if name != "floor"},
        f"Raised {count(int(zeros), 'zero')} towards the usual value of their feature, as far as "
        "the other features' zeros did not predict them.",
    )


def fill_stray_zeros(matrix: Matrix, state: State) -> Matrix:
    """Apply that filling. In a sample with gaps, the zeros of log-ratios cannot be recognised."""
    if not state["imputed"]:
        return matrix
    floor = _Floor(*(state[each.name].item() for each in fields(_Floor)))
    filling = _Filling(floor, *(state[each.name] for each in fields(_Filling)[1:]))
    values, whole = matrix.values.copy(), ~np.isnan(matrix.values).any(axis=1)
    values[whole] += filling.change(values[whole])
    return matrix.with_values(values)


def _filling_of(points: Points) -> _Filling | None:
    if points.has_gaps or points.distinct < 2 or (floor := _floor_of(points.values)) is None:
        return None
    # In a standard order, so that the order of the file does not reach the rounding.
    order = standard_order(points.values)
    values = points.values[order]
    heights = floor.heights(values)
    columns = np.flatnonzero(
        (heights == 0).any(axis=0) & _is_continuous(heights) & ~_is_cut_off(heights)
    )
    if not len(columns):
        return None
    zeros = heights[:, columns] == 0
    observation = observations(values, units_among(points.units, order))[1]
    levels = _feature_levels(_amounts(heights, floor), heights > 0)
    filling = _Filling(floor, columns, zeros.mean(axis=0), _pattern(zeros, observation), levels)
    scores = leading_scores(Points(values), affordable(TESTED_COMPONENTS, points.size))
    moved = (filling.change(values) @ _axes(values, scores)).var(axis=0).sum()
    return filling if moved >= LEAST_SHARE * scores.var(axis=0).sum() else None


def _floor_of(values: Floats) -> _Floor | None:
    """Know the zeros as the lowest value of the table, or of each sample's log-ratios."""
    lowest, is_narrow = values.min(axis=1, keepdims=True), values.shape[1] <= MOST_WITH_STRAY_ZEROS
    if not (is_narrow or np.abs(values.mean(axis=1)).max() < _ROUND_OFF):
        return None
    # Standardised profiles have ties at their lowest value too, but are no shares.
    by_ties = _lowest_is_tied(values).mean() > 0.5 and np.ptp(values.std(axis=1)) > _ROUND_OFF
    # Among the logarithms of the shares, the zeros of all samples are equal.
    of_shares = _Floor((lowest - _log_totals(values)).min(), True, bool(by_ties))
    in_common = np.sum(lowest <= lowest.min() + _ROUND_OFF)
    if np.sum((of_shares.heights(values) == 0).any(axis=1)) > in_common:
        return of_shares
    return _Floor(lowest.min()) if in_common > 1 and is_narrow else None


def _log_totals(values: Floats) -> Floats:
    highest = values.max(axis=1, keepdims=True)
    return highest + np.log(np.exp(values - highest).sum(axis=1, keepdims=True))


def _lowest_is_tied(values: Floats) -> Bools:
    return np.sum(values == values.min(axis=1, keepdims=True), axis=1, keepdims=True) > 1


def _is_continuous(heights: Floats) -> Bools:
    """In 0/1 calls, genotypes and scores, the lowest value is a step like any other."""
    steps = np.sum(np.diff(np.sort(heights, axis=0), axis=0) > _ROUND_OFF, axis=0)
    return steps > np.sqrt(np.sum(heights > 0, axis=0))


def _is_cut_off(heights: Floats) -> Bools:
    """A feature whose values reach down to the table's detection limit has zeros for a reason."""
    measured = np.ma.masked_equal(heights, 0)
    reach = measured.mean(axis=0) - NEAR_THE_LIMIT * measured.std(axis=0)
    return np.ma.filled(reach < measured.min(), True)


def _pattern(zeros: Bools, observation: Ints) -> Floats:
    """Give the loadings of the zeros' principal components that are above the noise.

    Replicates and copies share their zeros without that being a pattern, so they count once.
    """
    pattern = Points(unit_means(_standardised(zeros, zeros.mean(axis=0)), observation))
    if pattern.distinct < 2:
        return np.zeros((zeros.shape[1], 0))
    scores = leading_scores(pattern, MOST_COMPONENTS)
    return _axes(pattern.values, scores[:, : above_noise(pattern, scores)])


def _standardised(zeros: Bools, rates: Floats) -> Floats:
    return (zeros - rates) / np.sqrt(rates * (1 - rates))


def _amounts(heights: Floats, floor: _Floor) -> Floats:
    """Give the measured values on the scale on which a sample's level adds to a feature's."""
    if not floor.are_shares:
        return heights
    return np.log(np.expm1(heights), where=heights > 0, out=np.zeros(heights.shape))


def _feature_levels(amounts: Floats, measured: Bools) -> Floats:
    """Fit the measured values as a level for each feature plus one for each sample."""
    of_samples, times = np.zeros((len(amounts), 1)), measured.sum(axis=0).clip(1)
    for _ in range(_SWEEPS):
        levels: Floats = np.sum(amounts - of_samples, axis=0, where=measured) / times
        of_samples = _sample_levels(amounts, measured, levels)
    return levels


def _sample_levels(amounts: Floats, measured: Bools, of_features: Floats) -> Floats:
    sums = np.sum(amounts - of_features, axis=1, where=measured, keepdims=True)
    return sums / measured.sum(axis=1, keepdims=True).clip(1)


def _axes(values: Floats, scores: Floats) -> Floats:
    """Give the loadings, features x components, behind principal-component scores."""
    return values.T @ (scores / np.square(scores).sum(axis=0))
