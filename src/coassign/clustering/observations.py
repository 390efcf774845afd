"""The independent observations in a matrix, which are what the verdict reasons about."""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.points import Points, first_equal
from coassign.gaps import complete_features
from coassign.units import unit_means


def observations(values: Floats, units: Ints | None) -> tuple[Floats, Ints]:
    """One mean for each unit and one row for each set of exact copies; and each sample's row.

    They come in `standard_order`, so nothing that follows depends on the order of the samples.
    """
    values, rows = _reordered(complete_features(values), np.arange(len(values)))
    if units is not None:
        in_order = units[np.argsort(rows)]
        unit_of = np.unique(first_equal(in_order[:, None]), return_inverse=True)[1]
        values, rows = _reordered(unit_means(values, unit_of), unit_of[rows])
    firsts, different = np.unique(first_equal(values), return_inverse=True)
    if len(firsts) == len(values) or _could_tie_by_rounding(values):
        return values, rows
    return _reordered(values[firsts], different[rows])


def standard_order(values: Floats) -> Ints:
    """An order of the rows that follows from their values alone.

    It is by distance from the centre, which no change of axes alters. The bytes break its ties,
    and fix the order in which the centre is summed.
    """
    rows = np.ascontiguousarray(values).view(f"V{values[0].nbytes}").ravel()
    by_bytes = np.argsort(rows, kind="stable")
    centred = values[by_bytes]
    centred -= centred.mean(axis=0)
    return by_bytes[np.argsort(np.einsum("ij,ij->i", centred, centred), kind="stable")]


def order_of(points: Points) -> Ints:
    """Give `standard_order`, from the distances alone unless two samples nearly tie."""
    sums = points.summed_squares()
    order = np.argsort(sums)
    is_clear = (np.diff(sums[order]) > 1e-12 * sums.max()).all()
    return order if is_clear else standard_order(points.values)


def _reordered(values: Floats, rows: Ints) -> tuple[Floats, Ints]:
    order = standard_order(values)
    return values[order], np.argsort(order)[rows]


def _could_tie_by_rounding(values: Floats) -> bool:
    """Whether the values lie on a grid of fewer cells than the samples' number, squared."""
    steps = np.diff(np.sort(values, axis=0), axis=0)
    finest = np.min(steps, axis=0, where=steps > 0, initial=np.inf)
    return bool(np.log1p(np.ptp(values, axis=0) / finest).sum() < 2 * np.log(len(values)))
