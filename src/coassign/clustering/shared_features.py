"""Distances with missing values: each pair of samples uses the features that both have."""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.kernels import kernel, subroutine, summation

_SUMS = ("euclidean", "manhattan", "braycurtis")


def on_shared_features(values: Floats, distance: str) -> Floats:
    """Give the square matrix, with NaN for a pair that shares too few."""
    values, upper = np.array(values, np.float64, order="C"), np.zeros((len(values),) * 2)
    if distance in _SUMS:
        _by_sums(values, _SUMS.index(distance), upper)
    else:
        orders = np.argsort(values if distance == "spearman" else values[:, :0], axis=1)
        _by_angles(values, distance != "cosine", orders, np.empty((2, values.shape[1])), upper)
    return upper + upper.T


@kernel
def _by_sums(values: Floats, kind: int, upper: Floats) -> None:
    features = values.shape[1]
    for i in range(len(values)):
        for j in range(i + 1, len(values)):
            shared, squares, absolutes, both = _differences(values[i], values[j])
            if kind == 0:
                upper[i, j] = np.sqrt(squares * features / shared)
            elif kind == 1:
                upper[i, j] = absolutes * features / shared
            else:
                upper[i, j] = absolutes / both


@summation
def _differences(a: Floats, b: Floats) -> tuple[float, float, float, float]:
    shared = squares = absolutes = both = 0.0
    for j in range(len(a)):
        apart, together = abs(a[j] - b[j]), a[j] + b[j]
        is_there = not np.isnan(apart)
        shared += 1.0 if is_there else 0.0
        squares += apart * apart if is_there else 0.0
        absolutes += apart if is_there else 0.0
        both += together if is_there else 0.0
    return shared, squares, absolutes, both


@kernel
def _by_angles(values: Floats, centres: bool, orders: Ints, pair: Floats, upper: Floats) -> None:
    """1 - cosine, as half the squared distance between unit vectors. With `orders`, of ranks."""
    a, b = pair[0], pair[1]
    for i in range(len(values)):
        for j in range(i + 1, len(values)):
            for own, other, row in ((i, j, a), (j, i, b)):
                for feature in range(len(row)):
                    value = values[own, feature]
                    row[feature] = np.nan if np.isnan(values[other, feature]) else value
                if orders.shape[1]:
                    _rank(row, orders[own])
                _to_unit(row, centres)
            shared, squares, _, _ = _differences(a, b)
            upper[i, j] = squares / 2 if shared else np.nan


@subroutine
def _rank(row: Floats, order: Ints) -> None:
    """Rank the values that are there in place, with ties sharing their mean."""
    start = ranked = 0
    while start < len(order):
        value, end, tied = row[order[start]], start + 1, 1
        if not np.isnan(value):
            while end < len(order) and not row[order[end]] > value:
                tied += row[order[end]] == value
                end += 1
            for place in range(start, end):
                if not np.isnan(row[order[place]]):
                    row[order[place]] = ranked + (tied + 1) / 2
            ranked += tied
        start = end


@subroutine
def _to_unit(row: Floats, centres: bool) -> None:
    """A row without a direction becomes NaN throughout."""
    if centres:
        # Shifting by a member first leaves a constant row exactly zero; its mean alone might not.
        first = 0
        while first < len(row) - 1 and np.isnan(row[first]):
            first += 1
        member = row[first]
        for j in range(len(row)):
            row[j] -= member
        count, total, _ = _moments(row)
        for j in range(len(row)):
            row[j] -= total / count
    scale = 1 / np.sqrt(_moments(row)[2])
    for j in range(len(row)):
        row[j] *= scale


@summation
def _moments(row: Floats) -> tuple[float, float, float]:
    count = total = squares = 0.0
    for j in range(len(row)):
        value = 0.0 if np.isnan(row[j]) else row[j]
        count += 0.0 if np.isnan(row[j]) else 1.0
        total += value
        squares += value * value
    return count, total, squares
