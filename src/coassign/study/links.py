"""How closely a column follows a grouping of the samples, such as a class or the clusters."""

import numpy as np

from coassign.arrays import Floats, Ints, ranks
from coassign.errors import Undefined
from coassign.inputs.columns import Column
from coassign.monte_carlo import p_value
from coassign.overlap import Overlap, contingency
from coassign.streams import stream

PERMUTATIONS = 999
NEARLY_THE_SAME, NOTABLE = 0.8, 0.3


def link(column: Column, groups: Ints, units: Ints | None, seed: int) -> tuple[float, float, int]:
    """Give the effect, from 0 for chance to 1 for a complete overlap, its p and the samples."""
    kind, values = column.kind, column.values
    rows = np.flatnonzero(~np.isnan(values) & (groups >= 0))
    if units is not None and len(set(zip(units[rows], values[rows], strict=True))) == len(
        set(units[rows])
    ):
        # The column describes whole units, whose replicates are no further evidence.
        rows = rows[np.unique(np.c_[units[rows], groups[rows]], axis=0, return_index=True)[1]]
    values, groups = values[rows], np.unique(groups[rows], return_inverse=True)[1]
    if len(set(values)) < 2:
        raise Undefined("it has the same value, or none, for every clustered sample")
    if kind == "categorical" and len(set(values)) == len(values):
        raise Undefined("it has a different value for every sample")
    if not 1 < len(set(groups)) < len(groups):
        raise Undefined("there are too few samples or clusters to compare")
    statistic = _cramer if kind == "categorical" else _rank_variance
    observed, shuffled = statistic(values, groups, stream(seed, "technical"))
    chance = shuffled.mean()
    if chance > 1 - 1e-9:
        raise Undefined("any grouping of these samples would line up with it")
    effect = np.sqrt(np.clip((observed - chance) / (1 - chance), 0, 1))
    return float(effect), p_value(observed, shuffled, "higher"), len(rows)


def between(one: Column, other: Column, units: Ints | None, seed: int) -> tuple[float, float, int]:
    """Link two columns, of which at least one must hold groups."""
    if one.levels is None and other.levels is None:
        raise Undefined("both hold amounts")
    column, groups = (other, one) if other.levels is None else (one, other)
    return link(column, groups.codes, units, seed)


def _cramer(values: Floats, groups: Ints, rng: np.random.Generator) -> tuple[float, Floats]:
    """Cramér's V, squared."""
    overlap = Overlap.of(contingency(values.astype(np.intp), groups))
    margins, freedom = np.outer(overlap.classes, overlap.clusters), min(overlap.table.shape) - 1
    observed, shuffled = (
        (np.sum(table**2 / margins, axis=(-2, -1)) - 1) / freedom
        for table in (overlap.table, overlap.shuffled(PERMUTATIONS, rng).table)
    )
    return observed, shuffled


def _rank_variance(values: Floats, groups: Ints, rng: np.random.Generator) -> tuple[float, Floats]:
    """Kruskal and Wallis's statistic, over its value for groups that do not overlap at all."""
    places, sizes = ranks(values) - (len(values) + 1) / 2, np.bincount(groups)

    def between(order: Floats) -> float:
        return float(np.sum(np.bincount(groups, order) ** 2 / sizes))

    apart, means = np.empty(len(places)), np.bincount(groups, places) / sizes
    apart[np.argsort(means[groups], kind="stable")] = np.sort(places)
    shuffled = np.array([between(rng.permutation(places)) for _ in range(PERMUTATIONS)])
    return between(places) / between(apart), shuffled / between(apart)
