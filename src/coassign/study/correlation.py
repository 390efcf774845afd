"""How well each sample agrees with the others, over all features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints, divided, row_medians
from coassign.errors import Undefined

_CELLS = 2**22
_FEWEST_FEATURES = 3
MOST_OTHERS = 1_000


def correlations(values: Floats) -> tuple[Floats, Floats]:
    """Each sample's median and highest Pearson correlation with another, on shared features.

    The others are at most MOST_OTHERS, evenly spaced. It works in blocks, so that neither a copy
    of the matrix nor all pairs are ever held.
    """
    size = len(values)
    median, highest = np.full(size, np.nan), np.full(size, np.nan)
    # Measured from a value of its own, a constant sample is exactly zero.
    origin = np.fmax.reduce(values, axis=1, keepdims=True)
    stride, step = -(-size // MOST_OTHERS), _CELLS // min(size, MOST_OTHERS)
    for start in range(0, size, step):
        rows = np.arange(start, min(start + step, size))
        block = _between(values, origin, slice(start, start + step), slice(0, size, stride))
        block[rows[:, None] == np.arange(0, size, stride)] = np.nan
        defined = ~np.isnan(block).all(axis=1)
        median[rows[defined]] = row_medians(block[defined])
        highest[rows[defined]] = np.nanmax(block[defined], axis=1)
    return median, highest


@dataclass(frozen=True)
class SampleTree:
    """Samples' correlations, and their tree by average link."""

    correlations: Floats
    order: Ints
    branches: Floats
    """Joins x 4 corners x (place, height). The leaves stand at 0.5, 1.5 and so on."""


def correlation_tree(values: Floats) -> SampleTree:
    """Correlate a few hundred samples, and join them by one minus that."""
    from scipy.cluster.hierarchy import dendrogram, linkage

    origin, everyone = np.fmax.reduce(values, axis=1, keepdims=True), slice(None)
    square = _between(values, origin, everyone, everyone)
    if len(square) < 3 or np.isnan(square).any():
        raise Undefined("some samples have no correlation")
    joins = linkage(1 - square[np.triu_indices(len(square), 1)], "average")
    drawn = dendrogram(joins, no_plot=True)
    corners = np.stack([np.divide(drawn["icoord"], 10), drawn["dcoord"]], axis=-1)
    return SampleTree(square, np.array(drawn["leaves"]), corners)


def _between(values: Floats, origin: Floats, rows: slice, others: slice) -> Floats:
    totals = np.zeros((6, len(values[rows]), len(values[others])))
    step = max(1, _CELLS // max(totals.shape))
    for start in range(0, values.shape[1], step):
        own, their = (
            values[each, start : start + step].astype(float) - origin[each]
            for each in (rows, others)
        )
        for total, part in zip(totals, _sums(own, their), strict=True):
            total += part
    products, shared, sums, squares, their_sums, their_squares = totals
    spreads = (shared * squares - sums**2) * (shared * their_squares - their_sums**2)
    spreads[shared < _FEWEST_FEATURES] = 0
    return divided(shared * products - sums * their_sums, np.sqrt(spreads.clip(0))).clip(-1, 1)


def _sums(own: Floats, their: Floats) -> list[Any]:
    """Over the features that each pair shares: products, their number, and each side's moments."""
    has, they_have = ~np.isnan(own), ~np.isnan(their)
    if has.all() and they_have.all():
        moments = [own.sum(axis=1)[:, None], np.square(own).sum(axis=1)[:, None]]
        return [
            own @ their.T,
            own.shape[1],
            *moments,
            their.sum(axis=1),
            np.square(their).sum(axis=1),
        ]
    own, their, one, ones = np.nan_to_num(own), np.nan_to_num(their).T, 1.0 * has, 1.0 * they_have.T
    return [own @ their, one @ ones, own @ ones, own**2 @ ones, one @ their, one @ their**2]
