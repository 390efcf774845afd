"""The samples as every part of the verdict sees them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from coassign.arrays import Clustered, Floats, Ints
from coassign.clustering.placing import fitted_rows
from coassign.clustering.points import Points
from coassign.gaps import complete_features
from coassign.pca import FEWEST_TESTED, TESTED_COMPONENTS, affordable
from coassign.streams import stream
from coassign.units import unit_means
from coassign.verdict.coarse import Smoothed, smoothed_scores
from coassign.verdict.components import Components, components_of
from coassign.verdict.gradient import gradient
from coassign.verdict.tree import Observed
from coassign.verdict.zeros import without_stray_zeros

MOST_ADJUSTED = 0.1


class Cohort:
    """Independent observations in a standard order, without those that lie far from all others."""

    def __init__(
        self,
        values: Floats,
        units: Ints | None,
        design: Floats | None = None,
        views: Sequence[int] = (),
    ) -> None:
        """`design` has the terms, such as batches, whose effects were removed from the values."""
        self.whole = Points(values, units=units, views=views)
        self.rows = fitted_rows(self.whole)
        """The samples that are looked at, and that `values` and `units` have."""
        part = self.whole.copy_of(self.rows)
        self.values, self.units = part.values, part.units
        complete = Points(complete_features(self.values), units=self.units)
        filled = without_stray_zeros(complete)
        self.has_stray_zeros = filled is not complete
        self.observed = Observed(filled)
        self.points, rows = self.observed.points, self.observed.rows
        self.removed = None
        """Observations x orthonormal terms. Null data must lose the same."""
        if design is not None:
            self.removed = _basis(unit_means(design[self.rows][rows >= 0], rows[rows >= 0]))
        self.terms = 0 if self.removed is None else self.removed.shape[1]
        self.testable = self.points.distinct - self.terms >= FEWEST_TESTED

    @cached_property
    def components(self) -> Components:
        """What the clusters and the gradient are sought in."""
        return components_of(self.points)

    @cached_property
    def smoothed(self) -> Smoothed:
        """What the test looks at."""
        size = self.points.size + self.observed.set_aside - self.terms
        points, most = off_the_sphere(self.points), affordable(TESTED_COMPONENTS, size)
        return tested_scores(points, self.components if self.behind_factors else None, most)

    @cached_property
    def position(self) -> Floats | None:
        """Each observation's place along a gradient, if there is one."""
        return gradient(self.components.strong) if self.testable else None

    @property
    def behind_factors(self) -> bool:
        """Whether the test looks at groups that factors hid.

        Adjusting for small batches mirrors their samples, so that some direction shows two sides.
        """
        return self.terms <= MOST_ADJUSTED * self.points.size and self.components.were_hidden


def off_the_sphere(points: Points) -> Points:
    """Give standardised profiles the lengths that Gaussian noise has, drawn at random.

    They lie on a sphere, whose hollow is a valley in every direction. With such lengths, evenly
    spread directions make one Gaussian cloud, and directions that gather still stand apart.
    """
    values = points.values
    if not 2 < points.dimensions < points.size:
        return points
    centred = values - values.mean(axis=1, keepdims=True)
    spreads = centred.std(axis=1)
    if max(np.ptp(spreads), np.ptp(values.mean(axis=1))) >= 0.01 * spreads.mean():
        return points
    lengths = np.sqrt(stream(0, "lengths").chisquare(points.dimensions - 1, points.size))
    return Points(centred * lengths[:, None])


def tested_scores(points: Points, components: Components | None, most: int) -> Smoothed:
    """Give the leading components with coarse values smoothed, or those that show hidden groups."""
    if components and components.were_hidden:
        return Smoothed(components.signal[:, :most].copy(), [])
    return smoothed_scores(points, most)


def cohort_of(data: Clustered) -> Cohort:
    return Cohort(data.matrix.values, data.units, data.design, data.views)


def _basis(design: Floats) -> Floats:
    """Terms that are the same in all observations, as a batch within each unit is, drop out."""
    centred = (design - design.mean(axis=0)) / np.linalg.norm(design, axis=0).clip(1e-300)
    axes, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    return axes[:, lengths > 1e-8]
