"""Why this k, and not one fewer or one more."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coassign.report.outcome import Outcome, Solution
from coassign.report.wording import listed

_LOSSES = {
    "separation": "the clusters lie closer",
    "connectedness": "the clusters say less about who is close to whom",
    "stability": "its weakest cluster comes back less often",
}


def neighbours(outcome: Outcome) -> list[dict[str, Any]]:
    """List the rows of k_scores.tsv at and beside the answer, and at its levels, with a story."""
    k = outcome.focus.k
    scores = {row["k"]: row for row in outcome.rows("k_scores")}
    shown = [row for row in scores.values() if abs(row["k"] - k) <= 1 or row["is_level"]]
    return [row | {"story": _story(outcome, row, scores[k])} for row in shown if k in scores]


def _story(outcome: Outcome, row: Mapping[str, Any], chosen: Mapping[str, Any]) -> str:
    if row is chosen:
        return f"The answer. {row['reason']}"
    worst = min(_LOSSES, key=lambda factor: row[factor] / max(chosen[factor], 1e-300))
    loss = f"It scores less, mainly because {_LOSSES[worst]}."
    if row["score"] > chosen["score"]:
        loss = "It scores more, but the setting k does not allow it."
    level = row["reason"] if row["is_level"] else ""
    return f"{_change(outcome, Solution(outcome.focus.method, row['k']))} {loss} {level}".strip()


def _change(outcome: Outcome, other: Solution) -> str:
    """Say what the tree's next step, up or down, does to the answer's clusters."""
    if abs(other.k - outcome.focus.k) > 1 or other not in outcome.fitted:
        return ""
    ours, theirs = outcome.labels(outcome.focus), outcome.labels(other)
    inside = (ours > 0) & (theirs > 0)
    whole, parts = (ours, theirs) if other.k > outcome.focus.k else (theirs, ours)
    for cluster in np.unique(whole[inside]).tolist():
        pieces, sizes = np.unique(parts[inside & (whole == cluster)], return_counts=True)
        if len(pieces) > 1 and whole is ours:
            return f"It splits cluster {cluster} into {listed(sizes.tolist())} {outcome.noun}s."
        if len(pieces) > 1:
            return f"It joins clusters {listed(pieces.tolist())}."
    return ""
