"""Judge partitions made elsewhere: which clusters are apart, which to merge, and how stable."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Clustered, Ints
from coassign.clustering.labels import Runs
from coassign.clustering.points import Points
from coassign.coclustering.alignment import Alignment
from coassign.verdict.answer import Pair
from coassign.verdict.pairs import PairTests


@dataclass(frozen=True)
class Judged:
    """One partition, with clusters from 1. Its lists are empty unless k is 2 to MOST_COMPARED."""

    k: int
    pairs: list[Pair]
    groups: list[int]
    """For each cluster, the lowest number among those that it is merged with."""
    stability: list[float | None]
    """Each cluster's mean Jaccard overlap in the runs of the stand-in."""
    shares: list[float | None]
    """For each sample, the share of its runs that kept it in its cluster."""

    @property
    def pairs_apart(self) -> float | None:
        """The share that are apart and not linked. One that could not be tested is not."""
        return sum(bool(p.is_parted) for p in self.pairs) / len(self.pairs) if self.pairs else None

    @property
    def mean_stability(self) -> float | None:
        known = [each for each in self.stability if each is not None]
        return sum(known) / len(known) if known else None

    @property
    def merged_k(self) -> int | None:
        return len(set(self.groups)) or None

    @staticmethod
    def of_record(record: Mapping[str, Any]) -> "Judged":
        """Restore one from its fields, as JSON held them."""
        return Judged(**{**record, "pairs": [Pair(**each) for each in record["pairs"]]})


def judge(
    data: Clustered,
    partitions: Mapping[str, Ints],
    runs: Runs,
    seed: int,
    datasets: int,
    level: float,
) -> dict[str, Judged]:
    """Judge each partition at whose k the stand-in has `runs`. A negative label is no cluster."""
    points = Points(data.matrix.values, units=data.units, views=data.views)
    rows = points.with_every_view
    part = points.copy_of(rows)
    tests = PairTests(part.values, part.units, seed, datasets, level)
    found = {}
    for name, labels in partitions.items():
        if (k := int(labels.max())) not in runs.labels:
            found[name] = Judged(k, [], [], [], [])
            continue
        alignment = Alignment(runs.labels[k], labels)
        own = alignment.shares()[np.arange(len(labels)), (labels - 1).clip(0)]
        found[name] = Judged(
            k,
            tests.pairs(labels[rows], k),
            merged_groups(tests, labels[rows], k),
            _listed(alignment.stability),
            _listed(np.where(labels > 0, own, np.nan)),
        )
    return found


def merged_groups(tests: PairTests, labels: Ints, k: int) -> list[int]:
    """Merge the clusters that mix and are not shown to be apart, and give each one's group.

    Two that overlap each other most are joined, and then tested afresh against the rest. Joining
    all that are not apart at once would let one small cluster chain two large ones together.
    """
    groups = np.arange(k + 1)
    while unproven := _mixing(tests, groups[labels.clip(0)], k):
        met: set[int] = set()
        for pair in sorted(unproven, key=lambda pair: -(pair.overlap or 0)):
            if met.isdisjoint(both := (pair.cluster, pair.other_cluster)):
                groups[groups == pair.other_cluster] = pair.cluster
            met.update(both)
    return groups[1:].tolist()


def _mixing(tests: PairTests, labels: Ints, k: int) -> list[Pair]:
    """Give the pairs that are not apart, and exchange at least one sample's worth of neighbours.

    A cut through a continuum does so. A rare type that does not has only too few cells to test.
    """
    sizes = np.bincount(labels, minlength=k + 1)

    def exchanged(pair: Pair) -> float:
        return 2 * (pair.overlap or 0) / (1 / sizes[pair.cluster] + 1 / sizes[pair.other_cluster])

    return [pair for pair in tests.pairs(labels, k) if pair.apart is False and exchanged(pair) >= 1]


def advised(judged: Mapping[str, Judged]) -> str | None:
    """Name the finest partition whose clusters are all apart, or else the one nearest to that.

    A partition that merges into one cluster is never advised. Of equals, the more stable is taken.
    """

    def merit(name: str) -> tuple[float, int, float]:
        each = judged[name]
        return each.pairs_apart or 0, each.k, each.mean_stability or 0

    usable = [
        name
        for name, each in judged.items()
        if any(pair.apart for pair in each.pairs) and each.merged_k != 1
    ]
    return max(usable, key=merit, default=None)


def _listed(values: Any) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]
