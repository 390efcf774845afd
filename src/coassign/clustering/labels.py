"""Labels, and what holds them. Clusters count from 1; a negative code says why there is none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints

NOT_DRAWN = -1
NOISE = -2
FAILED = -3


def smallest_type(largest_label: int) -> type[np.signedinteger[Any]]:
    """One byte a label, wherever k allows it."""
    return np.int8 if largest_label <= np.iinfo(np.int8).max else np.int32


def numbered_by_size(labels: Ints) -> Ints:
    """Call the largest cluster 1, and so on; of equals, the one met first. Codes are kept."""
    assigned = labels >= 0
    _, first, cluster, sizes = np.unique(
        labels[assigned], return_index=True, return_inverse=True, return_counts=True
    )
    numbered = labels.copy()
    numbered[assigned] = np.argsort(np.lexsort((first, -sizes)))[cluster] + 1
    return numbered


def membership(labels: Ints) -> Floats:
    """Samples x clusters, of ones and zeros, for clusters that count from 1."""
    return (labels[:, None] == np.arange(1, int(labels.max(initial=0)) + 1)).astype(np.float64)


def clusters_in(labels: Ints) -> Ints:
    """How many clusters each row of runs x samples has."""
    ordered = np.sort(np.maximum(labels, 0), axis=1, kind="stable")
    return np.count_nonzero(np.diff(ordered, axis=1, prepend=0), axis=1)


@dataclass(frozen=True)
class Fits:
    """One data set's partitions."""

    labels: dict[int, Ints]
    """For each k, a label for each sample."""
    failures: dict[int, str]
    """For each k that could not be fitted, the reason."""


@dataclass(frozen=True)
class Runs:
    """The partitions of the resamples, from which C and E are counted."""

    labels: dict[int, Ints]
    """For each k, runs x samples."""
    failures: dict[int, dict[str, int]]
    """For each k, how many runs failed for each reason."""
    predicted: dict[int, Ints] = field(default_factory=dict)
    """Like `labels`, for the samples that were not drawn; empty unless the settings need it."""
    count_predicted: bool = False

    def counted(self, k: int) -> Ints:
        """The labels that C and E count."""
        labels = self.labels[k]
        if self.count_predicted:
            return np.where(labels == NOT_DRAWN, self.predicted[k], labels)
        return labels

    def with_ks_of(self, other: "Runs") -> "Runs":
        """The same runs, clustered at further k."""
        labels, failures = self.labels | other.labels, self.failures | other.failures
        return Runs(labels, failures, self.predicted | other.predicted, self.count_predicted)

    def at(self, ks: Sequence[int]) -> "Runs":
        """Only these k, in this order, and in the type that a fit to just these would have."""
        kind = smallest_type(max(ks, default=0))
        labels, predicted = (
            {k: by_k[k].astype(kind, copy=False) for k in ks if k in by_k}
            for by_k in (self.labels, self.predicted)
        )
        return Runs(labels, {k: self.failures[k] for k in ks}, predicted, self.count_predicted)

    @staticmethod
    def joined(blocks: Sequence["Runs"]) -> "Runs":
        """Stack blocks of runs, in their order."""
        first = blocks[0]
        return Runs(
            {k: np.concatenate([block.labels[k] for block in blocks]) for k in first.labels},
            {
                k: sum((Counter(block.failures[k]) for block in blocks), Counter())
                for k in first.labels
            },
            {k: np.concatenate([block.predicted[k] for block in blocks]) for k in first.predicted},
            first.count_predicted,
        )


@dataclass(frozen=True)
class Clustering:
    """One method's labels, whether they were made here or elsewhere."""

    method: str
    fits: Fits | None
    """None for imported runs."""
    runs: Runs | None
    """None for an imported partition."""
    own_labels: Sequence[str | None] | None = None
    """For an imported partition, each sample's label as the user wrote it."""

    def with_ks_of(self, fits: Fits, runs: Runs) -> "Clustering":
        """Add the same method's labels at further k."""
        assert self.fits and self.runs
        both = Fits(self.fits.labels | fits.labels, self.fits.failures | fits.failures)
        return Clustering(self.method, both, self.runs.with_ks_of(runs))

    def under_its_own_k(self) -> "Clustering":
        """For a method that was given no k: its one solution, under the number that it found."""
        assert self.fits and self.runs
        [(placeholder, labels)] = self.fits.labels.items()
        k = int(labels.max()) if labels.max() > 0 else placeholder

        def moved(by_k: dict[int, Any]) -> dict[int, Any]:
            return dict(zip([k], by_k.values(), strict=False))

        fits, runs = Fits({k: labels}, moved(self.fits.failures)), self.runs
        parts = moved(runs.labels), moved(runs.failures), moved(runs.predicted)
        return Clustering(self.method, fits, Runs(*parts, runs.count_predicted))

    def at(self, ks: Sequence[int]) -> "Clustering":
        """Without the labels at any other k."""
        fits, runs = self.fits, self.runs
        return replace(
            self,
            fits=fits and replace(fits, labels={k: fits.labels[k] for k in ks}),
            runs=runs and runs.at(ks),
        )
