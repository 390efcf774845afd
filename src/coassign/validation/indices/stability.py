"""How alike the clusterings of different resamples are."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.labels import Runs, clusters_in
from coassign.coclustering.alignment import Alignment
from coassign.coclustering.histogram import PairHistogram
from coassign.errors import Undefined
from coassign.overlap import contingency
from coassign.streams import stream
from coassign.validation.partition import ratio

_NO_PAIRS = "no two samples were eligible together often enough"
_RANDOM_LABELLINGS = 200


@dataclass(frozen=True)
class Resampled:
    """The runs at one k."""

    runs: Runs
    k: int
    is_split: bool = False
    counted: PairHistogram | None = None

    @cached_property
    def histogram(self) -> PairHistogram:
        return self.counted or PairHistogram.of(self.runs.counted(self.k))

    @cached_property
    def verdicts(self) -> tuple[float, float, float]:
        """Over every two runs and every pair that both saw: together in both, one, or neither."""
        histogram = self.histogram
        together = histogram.together.astype(np.float64)
        apart = histogram.eligible - together
        counts = (together * (together - 1) / 2, together * apart, apart * (apart - 1) / 2)
        both, one, neither = (float(np.sum(count * histogram.pairs)) for count in counts)
        return both, one, neither

    @cached_property
    def halves(self) -> list[Ints]:
        """For each half of each split: its own clusters x those that the other half predicts."""
        if not self.is_split:
            raise Undefined("it needs resampling.scheme to be split")
        labels, predicted = self.runs.labels[self.k], self.runs.predicted[self.k]
        tables = [
            contingency(labels[run], predicted[run ^ 1]) for run in range(len(labels) // 2 * 2)
        ]
        if not any(table.size for table in tables):
            raise Undefined("no split had two fitted halves")
        if clusters_in(labels).max() < 2:
            raise Undefined("no half had more than one cluster")
        return [table for table in tables if table.size]

    @cached_property
    def note(self) -> str | None:
        clusters = clusters_in(self.runs.labels[self.k])
        notes = [
            f"{count:,} of {len(clusters):,} runs {what}"
            for count, what in (
                (np.sum(clusters == 0), "clustered nothing"),
                (np.sum((clusters > 0) & (clusters < self.k)), "gave fewer than k clusters"),
            )
            if count
        ]
        return "; ".join(notes) or None


def pac(resampled: Resampled) -> float:
    share = resampled.histogram.pac()
    if np.isnan(share):
        raise Undefined(_NO_PAIRS)
    return share


def run_agreement(resampled: Resampled) -> float:
    both, one, neither = resampled.verdicts
    together = ratio(both + one / 2, both + one + neither, _NO_PAIRS)
    by_chance = 2 * together * (1 - together)
    return 1 - ratio(one / (both + one + neither), by_chance, "no run split any pair, or all did")


def run_jaccard(resampled: Resampled) -> float:
    both, one, _ = resampled.verdicts
    return ratio(both, both + one, _NO_PAIRS)


def fit_agreement(alignment: Alignment) -> float:
    return ratio(*alignment.pairs_kept(), _NO_PAIRS)


def jaccard_stability(alignment: Alignment) -> float:
    if np.isnan(alignment.stability).any():
        raise Undefined("a cluster was in no run")
    return float(alignment.stability.min())


def prediction_strength(resampled: Resampled) -> float:
    def weakest(table: Ints) -> float:
        sizes = table.sum(axis=1)
        kept = np.sum(table * (table - 1), axis=1)[sizes > 1]
        return np.min(kept / (sizes * (sizes - 1))[sizes > 1], initial=1)

    return float(np.mean([weakest(table) for table in resampled.halves]))


def split_instability(resampled: Resampled) -> float:
    sizes = sorted({int(table.sum()) for table in resampled.halves})
    by_chance = {size: np.mean(list(_random_errors(size, resampled.k))) for size in sizes}
    observed = np.mean([_error(table) for table in resampled.halves])
    expected = np.mean([by_chance[int(table.sum())] for table in resampled.halves])
    return ratio(float(observed), float(expected), "the halves are too small")


def _error(table: Ints) -> float:
    """The share of samples that disagree under the best matching of the labels."""
    from scipy.optimize import linear_sum_assignment

    return 1 - table[linear_sum_assignment(table, maximize=True)].sum() / table.sum()


def _random_errors(size: int, k: int) -> Iterator[float]:
    rng = stream(0, "random labels", size, k)
    for _ in range(_RANDOM_LABELLINGS):
        yield _error(rng.multinomial(size, np.full(k * k, 1 / k**2)).reshape(k, k))
