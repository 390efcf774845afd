"""The verdict's levels as a tree, and which clusters are apart."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coassign.errors import natural
from coassign.report.colours import OTHER, Key
from coassign.report.outcome import Outcome, Solution
from coassign.verdict.record import Level


@dataclass(frozen=True)
class Node:
    """One cluster of one level."""

    path: tuple[int, ...]
    """Its ancestors' numbers, from the coarsest level, and then its own."""
    size: int
    colour: str
    """That of the headline's cluster that it lies in; grey if it joins several."""

    @property
    def cluster(self) -> int:
        return self.path[-1]


@dataclass(frozen=True)
class Contacts:
    """The pairs of one partition, under the clusters' own names."""

    apart: int
    """Those that are apart and not linked."""
    chained: list[list[str]]
    """The pairs that are apart, but run into each other through other clusters."""
    unproven: list[tuple[list[str], float]]
    """The pairs that were not shown to be apart, each with its overlap, the largest first."""
    untested: int
    never_tested: list[str]
    """Clusters that are in no tested pair."""


def tree(levels: Sequence[Level], key: Callable[[int], Key]) -> list[list[Node]]:
    """Each level's nodes, with children in the order of their parents."""
    headline = next((depth for depth, level in enumerate(levels) if level.headline), len(levels))
    rows: list[list[Node]] = []
    for depth, level in enumerate(levels):
        above = {node.cluster: node.path for node in rows[-1]} if rows else {}
        row = []
        for cluster, size in enumerate(level.sizes, start=1):
            path = (*(above[level.parents[cluster - 1]] if level.parents else ()), cluster)
            row.append(Node(path, size, OTHER if depth < headline else key(path[headline]).colour))
        rows.append(sorted(row, key=lambda node: node.path))
    for row in rows[:headline]:
        for place, node in enumerate(row):
            below = [each for each in rows[headline] if each.path[: len(node.path)] == node.path]
            if len(below) == 1:
                row[place] = replace(node, colour=below[0].colour)
    return rows


def commonest_classes(outcome: Outcome, k: int, column: str) -> dict[int, tuple[str, int]]:
    """For each cluster of the level with this k, its commonest known class and that one's count."""
    labels = outcome.table("levels", k=k)["cluster"].to_numpy(float, na_value=0)
    classes, found = outcome.sheet.classes[column].texts, {}
    for cluster in range(1, k + 1):
        known = [name for i in np.flatnonzero(labels == cluster) if (name := classes[i])]
        if known:
            found[cluster] = Counter(sorted(known, key=natural)).most_common(1)[0]
    return found


def contacts_of(outcome: Outcome, solution: Solution) -> Contacts | None:
    """Sum up the pairs of a level, or of a partition of the user's."""
    return contacts(outcome.rows("cluster_pairs", **solution._asdict()))


def contacts(rows: Sequence[Mapping[str, Any]]) -> Contacts | None:
    """Sum up a partition's rows of cluster_pairs.tsv. None where no pairs were formed."""

    def names(row: Mapping[str, Any]) -> list[str]:
        sides = (row[f"{side}label"] or str(row[f"{side}cluster"]) for side in ("", "other_"))
        return sorted(sides, key=natural)

    if not (rows := [row for row in rows if row["cluster"]]):
        return None
    results = Counter(row["apart"] for row in rows)
    chained = [names(row) for row in rows if row["apart"] and row["linked"]]
    unproven = [(names(row), row["overlap"]) for row in rows if row["apart"] is False]
    tested = {name for row in rows if row["apart"] is not None for name in names(row)}
    never = sorted({name for row in rows for name in names(row)} - tested, key=natural)
    unproven.sort(key=lambda pair: -pair[1])
    return Contacts(results[True] - len(chained), chained, unproven, results[None], never)
