"""What ConsensusClustering keeps of a fit, and works out from it when asked."""

import warnings
from collections import Counter
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coassign.api.assessment import Assessment
from coassign.api.verdict import assessed
from coassign.arrays import Ints
from coassign.clustering.fitting import UNDECIDED
from coassign.clustering.labels import Clustering
from coassign.coclustering.tables import consensus_tables
from coassign.errors import CoassignError, count
from coassign.settings.models import Arguments
from coassign.study.in_memory import StudyInMemory

_SUMMARY = ["pac", "area", "delta_area", "runs", "failed_runs", "min_eligible", "mean_eligible"]
_SUMMARY += ["undefined_pairs", "mean_clusters", "noise_share"]


class _NoChoice(CoassignError, AttributeError):
    """Tools that inspect an estimator expect the second kind for an attribute that it lacks."""


class Fitted:
    """One method's labels, by the caller's names. There is no `study` for distances."""

    def __init__(
        self, clustering: Clustering, samples: pd.Index, study: StudyInMemory | None, seed: int
    ) -> None:
        assert clustering.fits and clustering.runs
        self.clustering, self.samples, self._seed = clustering, samples, seed
        self.fits, self.runs, self.ks = clustering.fits, clustering.runs, [*clustering.fits.labels]
        # The caller may change the matrix before the verdict is asked for.
        self._study = deepcopy(study) if len(self.ks) > 1 else None

    @cached_property
    def verdict(self) -> Assessment | None:
        """It takes longer than the resamples often do, and C and E do not need it."""
        if self._study is None:
            return None
        given = Arguments.model_validate({"k": self.ks, "seed": self._seed, "verdict": {}})
        found, self._study = assessed(self._study, given, self.samples, stacklevel=4), None
        return found

    @property
    def chosen_k(self) -> int:
        if len(self.ks) == 1:
            return self.ks[0] if self.fits.labels[self.ks[0]].max() > 0 else 0
        if self.verdict is None:
            raise _NoChoice(f"The verdict cannot choose k from distances. Give one of {self.ks}.")
        # A small tree can end before the lowest k that was asked for.
        return max(self.verdict.cut_at, self.ks[0]) if self.verdict.status == "structure" else 1

    @cached_property
    def labels_from_zero(self) -> Ints:
        """The fit as scikit-learn numbers it. At 1 all samples are one cluster, and at 0 noise."""
        if (k := self.chosen_k) not in self.ks:
            return np.full(len(self.samples), k - 1, np.int64)
        if why := self.fits.failures.get(k):
            warnings.warn(f"No sample has a cluster, since the fit failed: {why}.", stacklevel=4)
        return np.maximum(self.fits.labels[k], 0).astype(np.int64) - 1

    @cached_property
    def summary(self) -> pd.DataFrame:
        tables = consensus_tables(self.clustering, list(map(str, self.samples)))
        rows = [row for name, rows in tables if name == "consensus" for row in rows]
        return pd.DataFrame(rows).set_index("k")[_SUMMARY].apply(pd.to_numeric)

    def square(self, values: Any) -> pd.DataFrame:
        return pd.DataFrame(values, self.samples.copy(), self.samples.copy())

    def warn_of_failures(self) -> None:
        """Refuse a method that gives no C, or no partition, at any k."""
        in_runs: Counter[str] = sum(map(Counter, self.runs.failures.values()), Counter())
        reasons, runs = in_runs + Counter(self.fits.failures.values()), self.runs.labels.values()
        if not reasons:
            return
        [(why, _)], method = reasons.most_common(1), self.clustering.method
        if in_runs.total() == sum(map(len, runs)) or len(self.fits.failures) == len(self.ks):
            raise CoassignError(f"{method} gives no result at any k: {why}.")
        if reasons.keys() - set(UNDECIDED):
            failed = f"{count(reasons.total(), 'fit')} of {method} failed"
            warnings.warn(f"{failed}, and count in neither C nor E: {why}.", stacklevel=3)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the verdict, and not the matrix that it needed."""
        return {"verdict": self.verdict, **vars(self)}
