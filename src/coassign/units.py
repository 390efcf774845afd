"""Units of replicates: each sample has the number of its unit, from 0."""

import numpy as np

from coassign.arrays import Floats, Ints, divided

FOLDS = 10


def folds_of(clusters: Ints, units: Ints) -> Ints:
    """Deal each cluster's units out to the folds of a cross-validation, and give each sample's."""
    by_cluster = dict.fromkeys(units[np.argsort(clusters, kind="stable")].tolist())
    fold_of = {unit: place % FOLDS for place, unit in enumerate(by_cluster)}
    return np.array([fold_of[unit] for unit in units.tolist()])


def units_among(units: Ints | None, rows: Ints) -> Ints | None:
    """Give the units of these samples, numbered afresh."""
    return None if units is None else np.unique(units[rows], return_inverse=True)[1]


def unit_means(values: Floats, units: Ints) -> Floats:
    """Average the values that are not missing, which gives units x features."""
    order = np.argsort(units, kind="stable")
    starts = np.searchsorted(units[order], np.arange(units.max() + 1))
    present = np.add.reduceat(~np.isnan(values[order]), starts)
    return divided(np.add.reduceat(np.nan_to_num(values[order]), starts), present)


def shared(values: Floats, units: Ints | None) -> Floats:
    """Give, for each unit, the value of all its samples that have one; NaN where they differ."""
    if units is None:
        return values
    low, high = np.full((2, units.max() + 1), np.nan)
    np.fmin.at(low, units, values)
    np.fmax.at(high, units, values)
    return np.where(low == high, low, np.nan)


def mixed_units(values: Floats, units: Ints | None) -> int:
    """Count the units that have samples with different values."""
    if units is None:
        return 0
    return len(np.unique(units[~np.isnan(values) & np.isnan(shared(values, units))[units]]))
