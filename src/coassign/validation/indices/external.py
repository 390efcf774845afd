"""Agreement with known classes. Each index also takes a stack of tables, and gives a value each."""

from contextlib import suppress
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.errors import Undefined
from coassign.overlap import Overlap, contingency, pairs_in


def ari(overlap: Overlap) -> Any:
    expected, best = overlap.on_average().both, (overlap.in_class + overlap.in_cluster) / 2
    return (overlap.both - expected) / _positive(best - expected)


def ari_between(one: Ints, other: Ints) -> float | None:
    """Compare two partitions on the samples that both place. None where that is undefined."""
    overlap = Overlap.of(contingency(one, other))
    with suppress(Undefined):
        return float(ari(overlap)) if overlap.pairs else None
    return None


def rand(overlap: Overlap) -> Any:
    return 1 - _disagreements(overlap) / overlap.pairs


def jaccard(overlap: Overlap) -> Any:
    return overlap.both / (_positive(overlap.in_class + overlap.in_cluster) - overlap.both)


def fowlkes_mallows(overlap: Overlap) -> Any:
    return overlap.both / np.sqrt(_positive(overlap.in_class * overlap.in_cluster))


def minkowski(overlap: Overlap) -> Any:
    return np.sqrt(_disagreements(overlap) / _positive(overlap.in_class))


def pairs_together(overlap: Overlap) -> Any:
    return overlap.both / _positive(overlap.in_class)


def homogeneity(overlap: Overlap) -> Any:
    pairs = pairs_in(overlap.clusters)
    _positive(overlap.in_cluster)
    return (pairs_in(overlap.table).sum(axis=-2)[..., pairs > 0] / pairs[pairs > 0]).mean(axis=-1)


def purity(overlap: Overlap) -> Any:
    return overlap.table.max(axis=-2).sum(axis=-1) / overlap.n


def completeness(overlap: Overlap) -> Any:
    return overlap.table.max(axis=-1).sum(axis=-1) / overlap.n


def f_measure(overlap: Overlap) -> Any:
    scores = 2 * overlap.table / (overlap.classes[:, None] + overlap.clusters)
    return scores.max(axis=-1) @ overlap.classes / overlap.n


def nmi(overlap: Overlap) -> Any:
    classes, clusters, joint = _entropies(overlap)
    if min(len(overlap.classes), len(overlap.clusters)) < 2:
        raise Undefined("there is only one cluster")
    return (classes + clusters - joint) / np.sqrt(classes * clusters)


def vi(overlap: Overlap) -> Any:
    classes, clusters, joint = _entropies(overlap)
    return np.maximum(2 * joint - classes - clusters, 0)


def _disagreements(overlap: Overlap) -> Any:
    return overlap.in_class + overlap.in_cluster - 2 * overlap.both


def _entropies(overlap: Overlap) -> tuple[Any, Any, Any]:
    from scipy.special import entr

    return (
        entr(overlap.classes / overlap.n).sum(),
        entr(overlap.clusters / overlap.n).sum(),
        entr(overlap.table / overlap.n).sum(axis=(-2, -1)),
    )


def _positive(pairs: float) -> float:
    if pairs <= 0:
        raise Undefined("a partition has one group, or no two samples in a group")
    return pairs
