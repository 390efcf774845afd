"""Every cut of the tree as labels for all samples, its grades, and the finer cut to offer."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.labels import NOISE, NOT_DRAWN, numbered_by_size
from coassign.clustering.placing import placed
from coassign.coclustering.alignment import Alignment
from coassign.streams import stream
from coassign.verdict.answer import Cut
from coassign.verdict.cohort import Cohort
from coassign.verdict.components import components_of
from coassign.verdict.grades import Standing, standings, without_structure
from coassign.verdict.pairs import PairTests
from coassign.verdict.score import FIRST_CUTS, FOLDS, Scorer
from coassign.verdict.tree import Tree

FINER_FROM = 40
"""Independent samples, from which a finer cut is offered."""
SHOWN = range(2, FIRST_CUTS + 2)
"""The cuts that a report always grades and draws. The pairs to test grow with the square of k."""


class Cutter:
    """Cuts the scored tree for the study's samples."""

    def __init__(self, cohort: Cohort, scorer: Scorer, tests: PairTests) -> None:
        self._cohort, self._scorer, self._tests = cohort, scorer, tests
        self._known: dict[int, Ints] = {}

    def labels(self, k: int) -> Ints:
        """Label all samples as the algorithm `trimmed` does: by size, with this cut's outliers."""
        if k not in self._known:
            cohort = self._cohort
            fitted = cohort.observed.labels(self._scorer.tree.cut(k))
            labels = placed(cohort.whole, cohort.rows, np.where(fitted < 0, NOISE, fitted + 1))
            self._known[k] = numbered_by_size(labels)
        return self._known[k]

    def standings(self, k: int, status: str) -> list[Standing]:
        """Test a cut's clusters, and follow them through a few resamples."""
        fitted, observed = self.labels(k)[self._cohort.rows], self._cohort.observed
        labels = np.full(observed.points.size, NOISE)
        labels[observed.rows[fitted > 0]] = fitted[fitted > 0]
        runs = np.full((FOLDS, len(labels)), NOT_DRAWN)
        for run, (drawn, tree) in zip(runs, self._resampled, strict=False):
            run[drawn] = tree.cut(k) + 1
        jaccards = Alignment(runs, labels).stability
        if status != "structure":
            return standings(without_structure(status, len(jaccards)), jaccards)
        return standings(self._tests.apart_from_all(fitted), jaccards)

    @cached_property
    def _resampled(self) -> list[tuple[Ints, Tree]]:
        """Grow the tree without each fifth of the samples, which stands in for a full run's runs.

        Each finds its own components. On those of all samples, even noise would come back.
        """
        points = self._cohort.points
        folds = stream(0, "folds").permutation(points.size) % FOLDS
        parts = (np.flatnonzero(folds != fold) for fold in range(FOLDS))
        subsets = ((rows, points.subset(rows)) for rows in parts)
        return [(rows, Tree(components_of(own))) for rows, own in subsets if own.distinct > 1]

    def finer(self, scores: Mapping[int, Cut], headline: int) -> int | None:
        """Name the cut below the headline with the highest connectedness."""
        cohort, below = self._cohort, [k for k in scores if k > headline]
        if cohort.points.size + cohort.observed.set_aside < FINER_FROM:
            return None
        return max(below, key=lambda k: scores[k].connectedness, default=None)
