"""Consensus classes: partitions cut from C (Monti et al. 2003), and no fits to the data."""

import numpy as np

from coassign.arrays import Floats, Ints, divided
from coassign.clustering.labels import NOT_DRAWN, Fits, Runs, numbered_by_size
from coassign.coclustering.pair_counts import consensus, tiles

_FEW_SAMPLES = 300
"""Up to this, linking them here takes less time than importing the library that does it."""


def consensus_classes(runs: Runs) -> Fits:
    """Give the partition that is cut from C at each k."""
    return Fits({k: derived_partition(runs.counted(k), k) for k in runs.labels}, {})


def derived_partition(labels: Ints, k: int) -> Ints:
    """Average link on 1 - C over the defined pairs, cut at k. `labels` is runs x samples.

    A sample that was never eligible gets no cluster. Samples that were always together are never
    split, so there can be fewer than k clusters; groups with no defined pair between them are
    never joined, so there can be more.
    """
    seen = np.flatnonzero((labels >= 0).any(axis=0))
    partition, size = np.full(labels.shape[1], NOT_DRAWN), len(seen)
    if size < 2:
        return partition
    apart = _one_minus_c(labels[:, seen])
    if size <= _FEW_SAMPLES or np.isnan(apart.sum()):
        partition[seen] = _link_defined_pairs(apart, size, k)
    else:
        from coassign.clustering.algorithms.hierarchical import cut, link

        merges = link(apart, "average")
        partition[seen] = cut(merges, min(k, 1 + int(np.count_nonzero(merges[:, 2]))))
    return numbered_by_size(partition)


def _one_minus_c(labels: Ints) -> Floats:
    """Give the pairs above the diagonal, row by row."""
    size = labels.shape[1]
    apart, offsets = np.empty(size * (size - 1) // 2), _row_offsets(size)
    for tile in tiles(labels):
        start, stop = tile.columns.start, tile.columns.stop
        for row, values in enumerate(1 - consensus(tile.together, tile.eligible), tile.rows.start):
            first = max(start, row + 1)
            apart[offsets[row] + first : offsets[row] + stop] = values[first - start :]
    return apart


def _row_offsets(size: int) -> Ints:
    """Among the pairs above the diagonal, that of a < b lies at `offsets[a] + b`."""
    rows = np.arange(size)
    return rows * (2 * size - rows - 3) // 2 - 1


def _link_defined_pairs(apart: Floats, size: int, k: int) -> Ints:
    """No library's average link can leave a pair out."""
    pairs = (~np.isnan(apart)).astype(np.int32)
    merges = _merges(np.nan_to_num(apart, copy=False), pairs, size)
    merges.sort(key=lambda merge: merge[0])
    wanted = max(size - k, sum(height == 0 for height, _, _ in merges))
    clusters = np.arange(size)
    for _, a, b in merges[:wanted]:
        clusters[clusters == clusters[a]] = clusters[b]
    return clusters


def _merges(sums: Floats, pairs: Ints, size: int) -> list[tuple[float, int, int]]:
    """Give each merge's height and a member of each side, by chains of nearest neighbours.

    That works because a merged mean lies between its parts' (Murtagh 1983).
    """
    offsets, live = _row_offsets(size), np.arange(size)

    def places(group: int, others: Ints) -> Ints:
        return offsets[np.minimum(group, others)] + np.maximum(group, others)

    merges, chain = [], [0]
    while len(live) > 1:
        chain = chain or [int(live[0])]
        others = live[live != (a := chain[-1])]
        own = places(a, others)
        means = divided(sums[own], pairs[own])
        nearest = others[means == (least := np.fmin.reduce(means))]
        if not len(nearest):  # It has no defined pair with any other group.
            live, chain = others, chain[:-1]
        elif len(chain) > 1 and (b := chain[-2]) in nearest:
            merges.append((float(least), a, b))
            kept = places(b, others[others != b])
            sums[kept] += sums[own[others != b]]
            pairs[kept] += pairs[own[others != b]]
            live, chain = others, chain[:-2]
        else:
            chain.append(int(nearest[0]))
    return merges
