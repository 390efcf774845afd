"""Steps that put samples, or features, on a common scale. Gaps stay gaps."""

from typing import Literal

import numpy as np

from coassign.arrays import Bools, Floats, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.preprocess.design import column_means
from coassign.preprocess.fitted import Known, State
from coassign.preprocess.spread import centred, ends, means, medians, standard_deviations, varies

Each = Literal["feature", "sample"]
Middle = Literal["mean", "median"]


def fit_normalize_median(matrix: Matrix, known: Known) -> tuple[State, str]:
    """Learn the median of the samples' medians."""
    state = _typical(matrix)
    own = _medians(matrix, state)
    shifts = np.median(own) - own
    sentence = (
        f"Shifted {count(len(shifts), 'sample')} to the same median, by {shifts.min():.3g} to "
        f"{shifts.max():.3g}."
    )
    return state | {"median": np.array(np.median(own))}, sentence


def normalize_median(matrix: Matrix, state: State) -> Matrix:
    """Shift each sample to the median that was learnt."""
    return matrix.with_values(matrix.values + (state["median"] - _medians(matrix, state))[:, None])


def fit_normalize_quantile(matrix: Matrix, known: Known) -> tuple[State, str]:
    """Learn the mean of the samples' quantiles (Bolstad et al. 2003)."""
    state = _typical(matrix)
    rows = _observed(_completed(matrix, state), "normalize_quantile")
    levels = np.linspace(0, 1, len(matrix.features))
    target = np.zeros(len(levels))
    for row in rows:
        target += np.interp(levels, np.linspace(0, 1, len(row)), np.sort(row)) / len(rows)
    return state | {"quantiles": target}, f"Gave {count(len(rows), 'sample')} the same quantiles."


def normalize_quantile(matrix: Matrix, state: State) -> Matrix:
    """Give each value the quantile of its rank. Ties take that of their mean rank."""
    levels = np.linspace(0, 1, len(matrix.features))
    whole = _completed(matrix, state)
    values = whole.values.copy()
    for result, row in zip(values, _observed(whole, "normalize_quantile"), strict=True):
        _, tie, sizes = np.unique(row, return_inverse=True, return_counts=True)
        ranks = np.cumsum(sizes) - (sizes + 1) / 2
        positions = ranks / (len(row) - 1) if len(row) > 1 else np.array([0.5])
        result[~np.isnan(result)] = np.interp(positions, levels, state["quantiles"])[tie]
    values[np.isnan(matrix.values)] = np.nan
    return matrix.with_values(values)


def fit_center(matrix: Matrix, known: Known, *, each: Each, by: Middle) -> tuple[State, str]:
    """Learn each feature's middle, as a height above its lowest value, which keeps more digits."""
    number = len(matrix.samples if each == "sample" else matrix.features)
    sentence = f"Subtracted its {by} from each of {count(number, each)}."
    if each == "sample":
        return _typical(matrix), sentence
    lows, varying = ends(matrix.values)[0], varies(matrix.values)
    heights = (means if by == "mean" else medians)((matrix.values - lows) * varying)
    return {"lows": lows, "varying": varying, "heights": heights}, sentence


def center(matrix: Matrix, state: State, *, each: Each, by: Middle = "mean") -> Matrix:
    """A feature that was constant in training becomes exactly 0."""
    if each == "sample":
        columns = _completed(matrix, state).values.T
        whole = (centred(columns) if by == "mean" else columns - medians(columns)).T
        return matrix.with_values(np.where(np.isnan(matrix.values), np.nan, whole).copy("C"))
    return matrix.with_values((matrix.values - state["lows"]) * state["varying"] - state["heights"])


def fit_scale(matrix: Matrix, known: Known, *, each: Each) -> tuple[State, str]:
    """Learn each feature's standard deviation, and drop those that have none."""
    if each == "sample":
        samples = count(len(matrix.samples), "sample")
        return _typical(matrix), f"Divided each of {samples} by its standard deviation."
    spreads = standard_deviations(matrix.values)
    kept = np.flatnonzero(spreads > 0)
    if not kept.size:
        raise CoassignError(
            "preprocess: scale would drop every feature, since none varies between samples. "
            "Check the matrix and the steps before this one."
        )
    sentence = f"Divided each of {count(kept.size, 'feature')} by its standard deviation"
    if constant := _named(matrix.features, spreads == 0):
        sentence += f"; dropped {count(len(constant), 'constant feature')} ({some(constant)})"
    if sparse := _named(matrix.features, np.isnan(spreads)):
        sentence += (
            f"; dropped {count(len(sparse), 'feature')} with under two values ({some(sparse)})"
        )
    return {"kept": kept, "spreads": spreads[kept]}, f"{sentence}."


def scale(matrix: Matrix, state: State, *, each: Each) -> Matrix:
    """Divide by the standard deviations, without centring."""
    if each == "feature":
        varying = matrix.keep_features(state["kept"])
        return varying.with_values(varying.values / state["spreads"])
    if flat := _named(matrix.samples, ~(standard_deviations(matrix.values.T) > 0)):
        raise CoassignError(
            f"preprocess: scale cannot divide {count(len(flat), 'sample')} by a standard "
            f"deviation, for want of two different values: {some(flat)}. Name such a sample in "
            f"{called('input.exclude_samples')}, or remove this step."
        )
    spreads = standard_deviations(_completed(matrix, state).values.T)
    return matrix.with_values(matrix.values / spreads[:, None])


def _typical(matrix: Matrix) -> State:
    """Learn each feature's mean, without the samples' own levels."""
    typical = column_means(matrix.values)
    if (gaps := np.isnan(matrix.values)).any() and not gaps.all():
        rows = matrix.values[~gaps.all(axis=1)]
        typical = column_means(rows - np.nanmedian(rows - typical, axis=1, keepdims=True))
    return {"typical": typical}


def _completed(matrix: Matrix, state: State) -> Matrix:
    """Stand in for each gap its feature's typical value, at the sample's own level.

    Otherwise samples that lack the same features would share a shift in all the others. Steps
    that were stored in format 2 have no typical values.
    """
    gaps = np.isnan(matrix.values)
    if "typical" not in state or not gaps.any():
        return matrix
    values = matrix.values.copy()
    for row, lacking in zip(values, gaps, strict=True):
        above = row - state["typical"]
        if (above := above[~np.isnan(above)]).size:
            row[lacking] = state["typical"][lacking] + np.median(above)
    return matrix.with_values(values)


def _medians(matrix: Matrix, state: State) -> Floats:
    rows = _observed(_completed(matrix, state), "normalize_median")
    return np.array([np.median(row) for row in rows])


def _observed(matrix: Matrix, step: str) -> list[Floats]:
    rows = [row[~np.isnan(row)] if np.isnan(row).any() else row for row in matrix.values]
    if empty := [name for name, row in zip(matrix.samples, rows, strict=True) if not row.size]:
        raise CoassignError(
            f"preprocess: {step} finds no value in {some(empty)}. Name such a sample in "
            f"{called('input.exclude_samples')}."
        )
    return rows


def _named(names: list[str], marked: Bools) -> list[str]:
    return [names[i] for i in np.flatnonzero(marked)]
