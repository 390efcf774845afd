"""Samples of which only the distances are known."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from coassign.arrays import Clustered, Floats, Ints, Matrix
from coassign.clustering.points import Points
from coassign.errors import CoassignError, Undefined
from coassign.registry.algorithms import MOST_FOR_DISTANCES
from coassign.settings.procedure import PRECOMPUTED, Clusterer

_ROUNDING = 1e-6
"""Of the largest distance."""


class GivenDistances(Points):
    """Its `values` are the square matrix of distances."""

    def subset(self, rows: Ints) -> Points:
        return GivenDistances(self.values[np.ix_(rows, rows)], PRECOMPUTED, self.units_of(rows))

    def copy_of(self, rows: Ints) -> Points:
        return self if len(rows) == self.size else self.subset(rows)

    @property
    def complete(self) -> Floats:
        raise Undefined("it needs the features, and only distances were given")

    def tiles(self) -> Iterator[tuple[int, int, Floats]]:
        yield 0, 0, self.distances

    @cached_property
    def _distances_or_nan(self) -> Floats:
        return self.values


def points_for(data: Clustered, clusterer: Clusterer | None) -> Points:
    """Give the samples as a clusterer sees them."""
    values, distance = data.matrix.values, clusterer.distance if clusterer else "euclidean"
    if clusterer and clusterer.complete_features and not data.views:
        values = values.compress(~np.isnan(values).any(axis=0), axis=1)
    kind = GivenDistances if distance == PRECOMPUTED else Points
    return kind(values, distance, data.units, data.views)


def check_distances(matrix: Matrix) -> None:
    """Refuse a matrix that cannot hold the distances between its samples."""
    if fault := _fault(matrix):
        raise CoassignError(f"The distance is {PRECOMPUTED}, but the matrix {fault}.")


def _fault(matrix: Matrix) -> str | None:
    values, (rows, columns) = matrix.values, matrix.values.shape
    if rows != columns:
        return f"is not square: it is {rows:,} x {columns:,}"
    if rows > MOST_FOR_DISTANCES:
        return f"has {rows:,} samples, and the limit is {MOST_FOR_DISTANCES:,}"
    if matrix.samples != matrix.features and set(matrix.samples) == set(matrix.features):
        return "has its rows and its columns in different orders"
    rounding = _ROUNDING * np.nan_to_num(np.abs(values)).max()
    signs = {
        "has a missing value (NaN)": np.isnan(values),
        "has a negative value": values < -rounding,
        "is not symmetric": np.abs(values - values.T) > rounding,
        "holds similarities, or else its diagonal would be 0": np.diag(
            values.diagonal() > rounding
        ),
    }
    found = (f"{sign}, as at {matrix.first_cell(at)}" for sign, at in signs.items() if at.any())
    return next(found, None)
