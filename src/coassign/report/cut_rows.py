"""The graded cuts of the tree, as the figure and the page list them."""

from dataclasses import dataclass
from typing import Any

from coassign.report.outcome import Outcome


@dataclass(frozen=True)
class ShownCut:
    k: int
    role: str
    """What the verdict makes of it, such as "the answer". Most cuts have no role."""
    clusters: list[dict[str, Any]]
    """Its rows of cut_clusters.tsv."""
    agreement: dict[str, float | None]
    """With each known class."""


def shown_cuts(outcome: Outcome) -> list[ShownCut]:
    if not (verdict := outcome.verdict):
        return []
    is_the_answer = outcome.described and not outcome.is_chosen
    roles = {verdict.finer: "finer", verdict.automatic_k: "the answer" if is_the_answer else "best"}
    if outcome.is_chosen and verdict.alternatives[0].method == outcome.focus.method:
        roles[outcome.focus.k] = "chosen"
    return [
        ShownCut(
            k,
            roles.get(k, ""),
            outcome.rows("cut_clusters", k=k),
            {row["column"]: row["ari"] for row in outcome.rows("cut_classes", k=k)},
        )
        for k in outcome.table("cut_clusters").dropna(subset="jaccard")["k"].unique().tolist()
    ]
