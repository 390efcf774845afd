"""Means and spreads of columns, safe from missing values and round-off."""

import numpy as np

from coassign.arrays import Bools, Floats, Matrix
from coassign.inputs.sparse import SparseMatrix, feature_blocks

# Text files keep about 15 digits, so values closer than this are the same value.
_ROUND_OFF = 1e-14


def ends(values: Floats) -> tuple[Floats, Floats]:
    """Give each column's lowest and highest value."""
    return np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)


def varies(values: Floats) -> Bools:
    """Mark the columns whose values differ by more than round-off."""
    low, high = ends(values)
    return high - low > _ROUND_OFF * np.maximum(np.abs(low), np.abs(high))


def means(values: Floats) -> Floats:
    """Give each column's mean, or 0 where it has no value to subtract that from."""
    present = np.count_nonzero(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.maximum(present, 1)


def medians(values: Floats) -> Floats:
    """Give each column's median, or 0 where it has no value to subtract that from."""
    return np.nanmedian(np.where(np.isnan(values).all(axis=0), 0, values), axis=0)


def centred(values: Floats) -> Floats:
    """Subtract each column's mean. A constant column becomes exactly 0, not its round-off."""
    shifted = (values - ends(values)[0]) * varies(values)
    shifted -= means(shifted)
    return shifted


def standard_deviations(values: Floats) -> Floats:
    """Give each column's standard deviation (n - 1), or NaN where it has under two values."""
    deviations = centred(values)
    # Squares of tiny values would vanish, so they are taken relative to the largest.
    largest = ends(deviations)[1]
    deviations /= np.where(largest > 0, largest, 1)
    present = np.count_nonzero(~np.isnan(values), axis=0)
    squares = np.nansum(np.square(deviations, out=deviations), axis=0)
    return largest * np.sqrt(squares / np.where(present > 1, present - 1, np.nan))


def feature_spreads(matrix: Matrix | SparseMatrix) -> Floats:
    """Give each feature's standard deviation, without a dense copy of the matrix."""
    if isinstance(matrix, Matrix):
        return np.concatenate([standard_deviations(block) for block in feature_blocks(matrix)])
    size, squares = len(matrix.samples), np.empty(len(matrix.features))
    for j, stored in enumerate(np.split(matrix.values.data, matrix.values.indptr[1:-1])):
        mean = stored.sum(dtype=float) / size
        squares[j] = np.square(stored - mean).sum() + (size - len(stored)) * mean**2
    return np.sqrt(squares / (size - 1))


def median_deviations(values: Floats) -> Floats:
    """Give each column's median absolute deviation, or NaN where it has under two values."""
    enough = np.count_nonzero(~np.isnan(values), axis=0) > 1
    usable = values[:, enough]
    spreads = np.full(len(enough), np.nan)
    if usable.size:
        spreads[enough] = np.nanmedian(np.abs(usable - np.nanmedian(usable, axis=0)), axis=0)
    return spreads
