"""Every cut of the tree as labels for all samples, its grades, and the finer cut to offer."""

from collections.abc import Mapping

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.labels import NOISE, numbered_by_size
from coassign.clustering.placing import placed
from coassign.verdict.answer import Cut
from coassign.verdict.cohort import Cohort
from coassign.verdict.grades import Standing, standings
from coassign.verdict.pairs import PairTests
from coassign.verdict.score import FIRST_CUTS, Scorer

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

    def standings(self, k: int) -> list[Standing]:
        """Test a cut's clusters. Their resamples are the trees that the score grew again."""
        fitted, cut = self.labels(k)[self._cohort.rows], self._scorer.tree.cut(k)
        members = [self._cohort.observed.rows[fitted == c][0] for c in range(1, fitted.max() + 1)]
        jaccards = self._scorer.stability(cut)[cut[members]]
        return standings(self._tests.apart_from_all(fitted), jaccards)

    def finer(self, scores: Mapping[int, Cut], headline: int) -> int | None:
        """Name the cut below the headline with the highest connectedness."""
        cohort, below = self._cohort, [k for k in scores if k > headline]
        if cohort.points.size + cohort.observed.set_aside < FINER_FROM:
            return None
        return max(below, key=lambda k: scores[k].connectedness, default=None)
