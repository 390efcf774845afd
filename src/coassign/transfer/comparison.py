"""A new cohort's tables: its samples, which clusters recur, their markers, and its sheet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from coassign.arrays import Row
from coassign.inputs.feature_names import symbol_of
from coassign.profiling.markers import EACH_WAY, score
from coassign.profiling.rankings import LEAST_EFFECT
from coassign.profiling.tables import answer_tables
from coassign.study.cohort import NewCohort
from coassign.transfer.assignment import Assignment


def cohort_tables(
    assignment: Assignment,
    new: NewCohort,
    level: float,
    seed: int,
    references: Mapping[str, str],
) -> dict[str, Sequence[Row]]:
    """Give each table that has rows. `references` has the old Cox model's reference levels."""
    markers, arrivals = list(_marker_agreement(assignment)), assignment.arrivals
    replication = []
    for row in assignment.replication(new.units, level, seed):
        own = [m["same_way"] for m in markers if m["cluster"] == row["cluster"]]
        known = [each for each in own if each is not None]
        agreement = {"markers": len(known), "markers_same_way": sum(known) if known else None}
        replication.append({**row, **agreement, "name": assignment.names.get(row["cluster"])})
    tables: dict[str, list[Row]] = defaultdict(list)
    tables |= {
        "assigned": list(assignment.rows()),
        "replication": [*replication],
        "markers": markers,
    }
    tables["matched"] = [
        {
            "feature": feature,
            "symbol": symbol_of(feature, assignment.symbols),
            "new_feature": partner,
        }
        for feature, partner in zip(arrivals.features, arrivals.partners, strict=True)
    ]
    if (answer := assignment.new_answer).levels:
        for name, rows in answer_tables(answer, new.sheet, new.units, seed, references):
            tables[name] += rows
    return {name: rows for name, rows in tables.items() if rows}


def _marker_agreement(assignment: Assignment) -> Iterator[Row]:
    """Give each cluster's leading markers among the matched features, with d in both cohorts."""
    labels, clusters = assignment.answer.clusters, assignment.new_answer.clusters
    assert labels is not None
    if clusters is None or len(np.unique(clusters[clusters > 0])) < 2:
        return
    old = score(assignment.old, labels)
    new = score(np.where(assignment.gaps, np.nan, assignment.values), clusters).effect
    for cluster in range(1, len(old.effect) + 1):
        for direction, leading in old.leading(cluster):
            for j in leading[np.abs(old.effect[cluster - 1, leading]) >= LEAST_EFFECT][:EACH_WAY]:
                then, now = (
                    old.effect[cluster - 1, j],
                    new[cluster - 1, j] if cluster <= len(new) else np.nan,
                )
                yield {
                    "cluster": cluster,
                    "direction": direction,
                    "feature": (feature := assignment.features[j]),
                    "symbol": symbol_of(feature, assignment.symbols),
                    "old_effect": float(then),
                    "new_effect": float(now),
                    "same_way": None if np.isnan(now) else bool(np.sign(now) == np.sign(then)),
                }
