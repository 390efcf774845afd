"""How firmly a solution's clusters, and the samples in them, hold under resampling."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Ints, divided
from coassign.clustering.labels import membership
from coassign.coclustering.alignment import Alignment
from coassign.coclustering.consensus import FEW_RUNS, summarise
from coassign.coclustering.histogram import PairHistogram

# Hennig 2007 reads a mean Jaccard overlap in this way.
FIRM_CLUSTER, FAIR_CLUSTER = 0.85, 0.6
FIRM_SAMPLE = 0.8
HOLDS = 0.95
"""The mean C from which samples are said to stay together in every resample."""


class Firmness:
    def __init__(self, runs: Ints, labels: Ints, outliers: Bools) -> None:
        self._runs, self._labels, self._outliers = runs, labels, outliers
        self._summary, self._alignment = summarise(runs, labels), Alignment(runs, labels)

    def clusters(self) -> list[dict[str, Any]]:
        """The rows of clusters.tsv."""
        rows = []
        for cluster, jaccard in enumerate(self._alignment.stability, start=1):
            size, to_cores = int(np.sum(self._labels == cluster)), self._cores[cluster - 1]
            core, others = to_cores[cluster - 1], np.delete(to_cores, cluster - 1)
            grade = _grade(jaccard, firm=FIRM_CLUSTER, fair=FAIR_CLUSTER, weak=0)
            if grade == "weak" and core >= HOLDS and not (others >= HOLDS).any():
                grade = "fair"
            rows.append(
                {
                    "cluster": cluster,
                    "size": size,
                    "consensus": self._summary.cluster_consensus[cluster - 1],
                    "jaccard": jaccard,
                    # One sample has no pair that could hold or part.
                    "firmness": grade if size > 1 else None,
                    "core": core,
                }
            )
        return rows

    @cached_property
    def _cores(self) -> Floats:
        """Clusters x clusters: the mean C between their firmer halves."""
        k, labels = max(0, int(self._labels.max())), self._labels
        cores = np.zeros_like(labels)
        for cluster in range(1, k + 1):
            members = np.flatnonzero(labels == cluster)
            own = self._summary.sample_consensus[members, cluster - 1]
            cores[members[np.argsort(-own, kind="stable")][: max(2, len(own) // 2)]] = cluster
        inside = cores > 0
        if not inside.any():
            return np.empty((k, k))
        means = summarise(self._runs[:, inside], cores[inside]).sample_consensus
        members_of = membership(cores[inside]).T
        return divided(members_of @ np.nan_to_num(means), members_of @ ~np.isnan(means))

    def samples(self, names: Sequence[str]) -> list[dict[str, Any]]:
        rows, shares = [], self._alignment.shares()
        for i, (name, cluster) in enumerate(zip(names, self._labels.tolist(), strict=True)):
            own = shares[i, cluster - 1] if cluster > 0 else np.nan
            others = {c: s for c, s in enumerate(shares[i], start=1) if c != cluster and s > 0}
            grade = _grade(own, firm=FIRM_SAMPLE, doubtful=0)
            rows.append(
                {
                    "sample": name,
                    "candidate": cluster if cluster > 0 else None,
                    "consensus": self._summary.sample_consensus[i, cluster - 1]
                    if cluster > 0
                    else None,
                    "share": own,
                    "next_cluster": max(others, key=others.__getitem__, default=None),
                    "firmness": "outlier" if self._outliers[i] else grade,
                }
            )
        return rows

    def thin_pairs(self, rows: Ints) -> int:
        """Among the clustered samples of these rows: an outlier's pairs are thin by its nature."""
        rows, histogram = rows[self._labels[rows] > 0], self._summary.histogram
        if len(rows) < len(self._labels) and histogram.eligible.min() < FEW_RUNS:
            histogram = PairHistogram.of(self._runs[:, rows])
        return int(histogram.pairs[histogram.eligible < FEW_RUNS].sum())


def _grade(value: float, **floors: float) -> str | None:
    return next((name for name, floor in floors.items() if value >= floor), None)
