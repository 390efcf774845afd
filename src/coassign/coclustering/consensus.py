"""Summaries of C and E from one pass over their tiles, so that neither need exist whole."""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Floats, Ints, Row, divided
from coassign.clustering.labels import membership
from coassign.coclustering.histogram import PairHistogram
from coassign.coclustering.pair_counts import TILE, Tile, tiles

FEW_RUNS = 20
"""On fewer runs, the standard error of a C of 0.5 is above 0.11."""


@dataclass(frozen=True)
class ConsensusSummary:
    """One k of one method: C over all pairs, and within a partition's clusters."""

    histogram: PairHistogram
    sample_consensus: Floats
    """Samples x clusters: mean C between the sample and the cluster's other members."""
    cluster_consensus: Floats
    """For each cluster, mean C over its pairs."""
    consistent: bool
    """The counts are symmetric, lie within their range, and have the right diagonal."""


def summarise(labels: Ints, partition: Ints, tile_size: int = TILE) -> ConsensusSummary:
    """`labels` is runs x samples. Means are over defined pairs, and NaN where there are none."""
    members = membership(partition)
    histogram, consistent = PairHistogram(), True
    sums, pairs = np.zeros((2, *members.shape))
    for tile in tiles(labels, tile_size):
        histogram = histogram.plus(tile)
        consistent &= is_consistent(tile, labels)
        values = tile.together / np.maximum(tile.eligible, 1)
        if tile.on_diagonal:
            np.fill_diagonal(values, 0)
        _add_by_cluster(sums, values, tile, members)
        if tile.on_diagonal or not tile.eligible.all():
            defined = (tile.eligible > 0).astype(np.float64)
            if tile.on_diagonal:
                np.fill_diagonal(defined, 0)
            _add_by_cluster(pairs, defined, tile, members)
        else:
            pairs[tile.rows] += members[tile.columns].sum(axis=0)
            pairs[tile.columns] += members[tile.rows].sum(axis=0)
    within = divided((sums * members).sum(axis=0), (pairs * members).sum(axis=0))
    return ConsensusSummary(histogram, divided(sums, pairs), within, consistent)


def _add_by_cluster(totals: Floats, block: Floats, tile: Tile, members: Floats) -> None:
    totals[tile.rows] += block @ members[tile.columns]
    if not tile.on_diagonal:
        totals[tile.columns] += (members[tile.rows].T @ block).T


def is_consistent(tile: Tile, labels: Ints) -> bool:
    """Whether these runs could have given the tile's counts."""
    together, eligible = tile.together, tile.eligible
    in_range = (
        together.min() >= 0 and (together <= eligible).all() and eligible.max() <= len(labels)
    )
    if not (in_range and tile.on_diagonal):
        return bool(in_range)
    runs = np.count_nonzero(labels[:, tile.rows] >= 0, axis=0)
    return all(
        (counts == counts.T).all() and (counts.diagonal() == runs).all()
        for counts in (together, eligible)
    )


def diagnose(summary: ConsensusSummary, labels: Ints, chances: tuple[float, float] | None) -> Row:
    """Whether E is large enough, beside the `expected_eligibility` of the scheme if it is known."""
    runs, histogram = len(labels), summary.histogram
    eligible = np.sum(labels >= 0, axis=0)
    found = {
        "thin_pairs": histogram.pairs[histogram.eligible < FEW_RUNS].sum(),
        "pairs": histogram.pairs.sum(),
        "rare_samples": np.sum((eligible < np.median(eligible) / 2) | (eligible == 0)),
        "mean_eligible": np.average(histogram.eligible, weights=histogram.pairs),
        "expected_eligible": None,
        "pairs_below_expected": None,
        "consistent": summary.consistent,
    }
    if chances:
        least, mean = chances
        floor = runs * least - 4 * np.sqrt(runs * least * (1 - least))
        found["expected_eligible"] = runs * mean
        found["pairs_below_expected"] = histogram.pairs[histogram.eligible < floor].sum()
    return found
