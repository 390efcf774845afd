"""Samples under a distance. What is costly is computed when first needed, and only once."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from coassign.arrays import Floats, Ints, ranks
from coassign.clustering.triangles import upper_triangle
from coassign.errors import Undefined
from coassign.euclidean import squared_euclidean
from coassign.pca import scores_from_distances, scores_from_features
from coassign.registry.algorithms import DISTANCES
from coassign.units import units_among

if TYPE_CHECKING:
    from coassign.clustering.neighbours import Neighbours

NEIGHBOURS = 10
MOST_IN_ONE_TILE = 4_000
MOST_LOOKED_UP = 8_000


class Points:
    """Samples x features under a registered distance, as every algorithm takes them."""

    units: Ints | None = None
    """For each sample, its unit from 0, where some samples are replicates."""

    views: Sequence[int] = ()
    """The column at which each view ends. A sample that lacks a view has NaN throughout it."""

    _candidates: "Neighbours | None" = None

    def __init__(
        self,
        values: Floats,
        distance: str = "euclidean",
        units: Ints | None = None,
        views: Sequence[int] = (),
    ) -> None:
        self._values = values
        self.distance, self.units, self.views = distance, units, views
        self.size, self.dimensions = values.shape

    def subset(self, rows: Ints) -> "Points":
        """These samples, in this order. Their distances are looked up, where all can be held."""
        if self.size > MOST_LOOKED_UP:
            return _LargeSubset(self, rows)
        return _PointsSubset(self, rows)

    def copy_of(self, rows: Ints) -> "Points":
        """These samples, whose distances are then their own affair."""
        if len(rows) == self.size:
            return self
        return Points(self.values[rows], self.distance, self.units_of(rows))

    def after(self, step: Callable[["Points"], "Points"]) -> "Points":
        """Apply a step that changes the values. A subset takes its rows of the whole's result."""
        if step not in self._after:
            # Holding itself would keep the distances in memory until a garbage collection.
            self._after[step] = None if (changed := step(self)) is self else changed
        return self._after[step] or self

    @cached_property
    def _after(self) -> dict[Callable[["Points"], "Points"], "Points | None"]:
        return {}

    @cached_property
    def with_every_view(self) -> Ints:
        """The rows of the samples that lack no view."""
        if not self.views:
            return np.arange(self.size)
        return np.flatnonzero(~np.isnan(self.values[:, np.array(self.views) - 1]).any(axis=1))

    def units_of(self, rows: Ints) -> Ints | None:
        """The units of these samples, numbered afresh from 0."""
        return units_among(self.units, rows)

    def at_most(self, samples: int, rng: np.random.Generator) -> tuple[Ints, "Points"]:
        """Of the samples with every view, all or so many at random: their rows, and themselves."""
        rows = self.with_every_view
        if len(rows) > samples:
            rows = rows[np.sort(rng.permutation(len(rows))[:samples])]
        return rows, self.copy_of(rows)

    @cached_property
    def values(self) -> Floats:
        """Samples x features; NaN marks a missing value."""
        return self._values

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @property
    def complete(self) -> Floats:
        """The values, for a use that cannot do with missing ones."""
        if self.has_gaps:
            raise Undefined("the matrix has missing values")
        return self.values

    @cached_property
    def distances(self) -> Floats:
        return self._checked(self._distances_or_nan)

    def _checked(self, distances: Floats) -> Floats:
        if np.isnan(distances.sum()):
            raise Undefined(
                f"the {self.distance} distance is undefined for some samples: they are constant, "
                "or share too few features"
            )
        return distances

    @cached_property
    def _all_defined(self) -> bool:
        return not np.isnan(self._distances_or_nan.sum())

    def tiles(self) -> Iterator[tuple[int, int, Floats]]:
        """All distances, in blocks with their first row and column. A row's come left to right."""
        if self.size <= MOST_IN_ONE_TILE:
            yield 0, 0, self.distances
            return
        side = MOST_IN_ONE_TILE // 4
        for row, column in combinations_with_replacement(range(0, self.size, side), 2):
            blocks = [self.values[first : first + side] for first in sorted({row, column})]
            both = Points(np.vstack(blocks), self.distance).distances
            if row == column:
                yield row, row, both
            else:
                yield row, column, both[:side, side:].copy()
                yield column, row, both[side:, :side].copy()

    @cached_property
    def squared(self) -> Floats:
        """Squared Euclidean distances, whatever the distance."""
        return squared_euclidean(self.complete)

    def summed_squares(self) -> Floats:
        """For each sample, the sum of its squared distances to all."""
        return self.squared.sum(axis=1)

    @cached_property
    def most_squares(self) -> Floats:
        """For each feature, at least its sum of squares about its mean."""
        return self.values.var(axis=0) * self.size

    def of_features(self, features: Ints) -> Floats:
        """Give these columns of the values."""
        return self.values[:, features]

    def in_table(self) -> tuple[Floats, Ints]:
        """Give a square table that holds all their distances, and their rows in it."""
        return self.distances, np.arange(self.size)

    def in_squared_table(self) -> tuple[Floats, Ints]:
        """Give a square table that holds `squared`, and their rows in it."""
        return self.squared, np.arange(self.size)

    @cached_property
    def largest_squared(self) -> float:
        """The largest entry of that table."""
        return float(self.squared.max())

    def distances_from(self, rows: Ints) -> Floats:
        """Give these rows of `distances`, in a new array."""
        return self.distances[rows]

    def candidates(self, wanted: int) -> "Neighbours":
        """List each sample's nearest others, and usually more than so many. -1 is to be skipped."""
        from coassign.clustering.neighbours import nearest

        if self._candidates is None or self._candidates.samples.shape[1] <= wanted:
            most = min(wanted + 1, self.size - 1)
            self._candidates = nearest([(0, 0, self.distances)], self.size, most)
        return self._candidates

    def condensed(self) -> Floats:
        """The distances above the diagonal, row by row, in a new array."""
        return upper_triangle(self.distances, np.arange(self.size))

    @cached_property
    def ranked_distances(self) -> Floats:
        return ranks(self.condensed())

    @cached_property
    def spread_of_ranks(self) -> float:
        """The standard deviation of `ranked_distances`."""
        return float(self.ranked_distances.std())

    @cached_property
    def spread_of_distances(self) -> float:
        """The standard deviation over pairs of different samples."""
        pairs, squares = self.size * (self.size - 1), 0.0
        mean = sum(tile.sum() for _, _, tile in self.tiles()) / pairs
        for row, column, tile in self.tiles():
            deviations = tile - mean
            if row == column:
                np.fill_diagonal(deviations, 0)
            squares += np.vdot(deviations, deviations)
        return float(np.sqrt(squares / pairs))

    @cached_property
    def neighbours(self) -> "Neighbours":
        from coassign.clustering.neighbours import nearest

        return nearest(self.tiles(), self.size, min(NEIGHBOURS, self.size - 1))

    def nearest(self, wanted: int) -> Ints:
        """Samples x so many others, the nearest first. The search is exact."""
        from coassign.clustering.neighbours import nearest

        if self.size <= MOST_IN_ONE_TILE or self.distance != "euclidean":
            return nearest(self.tiles(), self.size, wanted).samples
        from sklearn.neighbors import NearestNeighbors

        centred = self.complete - self.complete.mean(axis=0)
        return NearestNeighbors(n_neighbors=wanted).fit(centred).kneighbors(return_distance=False)

    @cached_property
    def scores(self) -> dict[int, Floats]:
        """What `leading_scores` has given, by the number of components."""
        return {}

    @cached_property
    def _searched(self) -> dict[int, Ints]:
        return {}

    @cached_property
    def distinct(self) -> int:
        """How many different samples there are."""
        return len(np.unique(self.first_equal))

    @cached_property
    def first_equal(self) -> Ints:
        """For each sample, a number that it shares with its exact copies alone."""
        return first_equal(self.values)

    @cached_property
    def _distances_or_nan(self) -> Floats:
        # Only if it is there already: asking for it would keep a second table of all pairs.
        if self.distance == "euclidean" and "squared" in vars(self):
            return np.sqrt(self.squared)
        return DISTANCES[self.distance].load()(self.values)


class _LargeSubset(Points):
    """Of so many samples that all their distances cannot be held."""

    def __init__(self, whole: Points, rows: Ints) -> None:
        super().__init__(whole.values[rows], whole.distance, whole.units_of(rows))
        self._whole, self._rows = whole, rows

    def nearest(self, wanted: int) -> Ints:
        """From one wider search among all. Where too few of those were drawn, the rest is -1."""
        whole = self._whole
        wider = min(whole.size - 1, wanted * (1 + ceil(2 * whole.size / self.size)))
        if wider not in whole._searched:
            whole._searched[wider] = whole.nearest(wider)
        places = np.full(whole.size, -1)
        places[self._rows] = np.arange(self.size)
        found = places[whole._searched[wider][self._rows]]
        return np.take_along_axis(found, np.argsort(found < 0, axis=1, stable=True)[:, :wanted], 1)

    @cached_property
    def first_equal(self) -> Ints:
        return self._whole.first_equal[self._rows]


class _PointsSubset(Points):
    def __init__(self, whole: Points, rows: Ints) -> None:
        self._whole, self._rows = whole, rows
        self.distance, self.units = whole.distance, whole.units_of(rows)
        self.size, self.dimensions = len(rows), whole.dimensions

    def after(self, step: Callable[[Points], Points]) -> Points:
        changed = self._whole.after(step)
        return self if changed is self._whole else changed.subset(self._rows)

    def subset(self, rows: Ints) -> Points:
        return _PointsSubset(self._whole, self._rows[rows])

    @cached_property
    def values(self) -> Floats:
        return self._whole.values[self._rows]

    @cached_property
    def has_gaps(self) -> bool:
        return self._whole.has_gaps and bool(np.isnan(self.values).any())

    def summed_squares(self) -> Floats:
        drawn = np.bincount(self._rows, minlength=self._whole.size).astype(np.float64)
        return (self._whole.squared @ drawn)[self._rows]

    @cached_property
    def most_squares(self) -> Floats:
        return self._whole.most_squares

    def of_features(self, features: Ints) -> Floats:
        return self._whole.of_features(features)[self._rows]

    def in_table(self) -> tuple[Floats, Ints]:
        whole = self._whole
        return (whole.distances, self._rows) if whole._all_defined else super().in_table()

    def in_squared_table(self) -> tuple[Floats, Ints]:
        return self._whole.squared, self._rows

    @cached_property
    def largest_squared(self) -> float:
        return self._whole.largest_squared

    def distances_from(self, rows: Ints) -> Floats:
        return self._checked(self._whole._distances_or_nan[np.ix_(self._rows[rows], self._rows)])

    def candidates(self, wanted: int) -> "Neighbours":
        whole = self._whole
        if not whole._all_defined:
            return super().candidates(wanted)
        wider = whole.candidates(ceil((wanted + 6) * whole.size / self.size))
        places = np.full(whole.size, -1)
        places[self._rows] = np.arange(self.size)
        return type(wider)(places[wider.samples[self._rows]], wider.distances[self._rows])

    @cached_property
    def distinct(self) -> int:
        return self.size if self._whole.distinct == self._whole.size else super().distinct

    @cached_property
    def squared(self) -> Floats:
        return self._gather(self._whole.squared)

    def condensed(self) -> Floats:
        return self._checked(upper_triangle(self._whole._distances_or_nan, self._rows))

    def _checked(self, distances: Floats) -> Floats:
        return distances if self._whole._all_defined else super()._checked(distances)

    @cached_property
    def first_equal(self) -> Ints:
        return self._whole.first_equal[self._rows]

    @cached_property
    def _distances_or_nan(self) -> Floats:
        return self._gather(self._whole._distances_or_nan)

    def _gather(self, square: Floats) -> Floats:
        # Methods that need no square table never load numba.
        from coassign.clustering.gathering import gathered

        return gathered(square, self._rows, self.size)


def leading_scores(points: Points, most: int) -> Floats:
    """Scores on up to `most` principal components; those without variance are left out."""
    if points.distinct < 2:
        raise Undefined("all samples are the same")
    if most not in points.scores:
        points.scores[most] = (
            scores_from_distances(points.squared, most)
            if points.size <= points.dimensions
            else scores_from_features(points.complete, most)
        )
    return points.scores[most].copy()


def first_equal(rows: Floats | Ints) -> Ints:
    """For each row, the position of the first that equals it."""
    if len(np.unique(rows[:, :32].sum(axis=1))) == len(rows):
        return np.arange(len(rows))
    seen: dict[bytes, int] = {}
    # Adding zero turns -0.0 into 0.0.
    return np.array([seen.setdefault((x + 0).tobytes(), i) for i, x in enumerate(rows)])
