"""Follow the clusters of one partition through the runs."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints, divided


class Alignment:
    """`labels` is runs x samples. Clusters count from 1, and negative labels are left out."""

    def __init__(self, labels: Ints, partition: Ints) -> None:
        self._labels, self._partition = labels, partition
        self._clusters = max(0, int(partition.max()))

    def _overlaps(self) -> Iterator[tuple[Ints, Ints]]:
        """For each run, its labels and the table of the partition's clusters x its own."""
        rows = np.maximum(self._partition, 0).astype(np.intp)
        for run in self._labels:
            width = max(1, int(run.max())) + 1
            cells = rows * width + np.maximum(run, 0)
            counts = np.bincount(cells, minlength=(self._clusters + 1) * width)
            yield run, counts.reshape(-1, width)[1:, 1:]

    @cached_property
    def jaccards(self) -> Floats:
        """Runs x clusters: the best overlap with a cluster of the run (Hennig 2007).

        It is NaN, not 0, for a cluster that has no eligible member in that run.
        """
        best = np.full((len(self._labels), self._clusters), np.nan)
        for row, (_, table) in zip(best, self._overlaps(), strict=True):
            present = table.any(axis=1)
            union = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
            row[present] = (table[present] / union[present]).max(axis=1)
        return best

    @cached_property
    def stability(self) -> Floats:
        """For each cluster, the mean Jaccard overlap in the runs that hold it."""
        return divided(np.nansum(self.jaccards, axis=0), np.isfinite(self.jaccards).sum(axis=0))

    def pairs_kept(self) -> tuple[int, int]:
        """Over all runs: pairs of one cluster that stayed together, and that were eligible."""
        kept = eligible = 0
        for _, table in self._overlaps():
            members = table.sum(axis=1)
            kept += int(np.sum(table * (table - 1))) // 2
            eligible += int(np.sum(members * (members - 1))) // 2
        return kept, eligible

    def shares(self) -> Floats:
        """Samples x clusters: the share of a sample's eligible runs that put it in each.

        A run's clusters are matched one to one so as to overlap most. One that overlaps nothing
        left to it matches none, so a sample's shares can add up to less than 1.
        """
        from scipy.optimize import linear_sum_assignment

        landed = np.zeros((len(self._partition), self._clusters + 1))
        for run, table in self._overlaps():
            clusters, own = linear_sum_assignment(table, maximize=True)
            names = np.full(table.shape[1], -1)
            names[own] = np.where(table[clusters, own] > 0, clusters, -1)
            eligible = np.flatnonzero(run > 0)
            landed[eligible, names[run[eligible] - 1]] += 1
        return divided(landed[:, :-1], landed.sum(axis=1, keepdims=True))
