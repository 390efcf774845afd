"""The leading gene sets, as the story names them."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from coassign.errors import count
from coassign.profiling.enrichment import CORRELATION
from coassign.report.outcome import Outcome

_ACCESSION = re.compile(r"(?:[A-Za-z]+[:-])+\d{4,}|(?:WP|hsa|mmu)\d+")
_NO_WORDS = re.compile(r"|na|n/a|https?:.*|\S*\d", re.IGNORECASE)
_IN_ALL, _MOST_EACH = 18, 3
"""How many sets the story names."""


class Leading(NamedTuple):
    """The sets that are higher in one cluster, or that go one way along a gradient."""

    cluster: int | None
    direction: str
    rows: list[dict[str, Any]]


def set_label(outcome: Outcome, row: Mapping[str, Any]) -> str:
    """Give a set's name in words: its description, if its name is only an accession."""
    name, description = row["set"], row["description"] or ""
    if _ACCESSION.fullmatch(name) and not _NO_WORDS.fullmatch(description):
        name = description
    return name.replace("_", " ") + (f" ({row['view']})" if outcome.annotation.views else "")


def leading_sets(outcome: Outcome, in_all: int = _IN_ALL, each: int = _MOST_EACH) -> list[Leading]:
    """Give every cluster's leading sets, or a gradient's both ways. Each gets at least one."""
    if (table := outcome.table("enrichment")).empty:
        return []
    groups: list[tuple[int | None, str]] = [(None, "higher"), (None, "lower")]
    if table["cluster"].notna().any():
        groups = [(cluster, "higher") for cluster in range(1, int(table["cluster"].max()) + 1)]
    most = max(1, min(each, in_all // len(groups)))
    rows = [row for rank in range(1, most + 1) for row in outcome.rows("enrichment", leading=rank)]
    return [
        Leading(*group, [row for row in rows if (row["cluster"], row["direction"]) == group][:most])
        for group in groups
    ]


def gene_set_sentences(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    """Say how the sets were tested."""
    if (table := outcome.table("enrichment")).empty:
        return
    sets, noun = count(table["set"].nunique(), "gene set"), outcome.noun
    corrected = f"with control of the false discovery rate{cite('Benjamini & Hochberg 1995')}"
    if table["overlap"].notna().any():
        yield (
            f"The clusters were tested for their overlap with {sets} by the hypergeometric test, "
            f"against all clustered genes and {corrected}."
        )
        return
    statistic = "Cohen's d between each cluster and the rest"
    if table["cluster"].isna().all():
        statistic = "Cohen's d between the two halves of the gradient"
        if outcome.annotation.of_samples is not None:
            statistic = "their positions on the gradient"
    yield (
        f"Genes were scored by {statistic}, and {sets} ranked by the competitive test of "
        f"camera{cite('Wu & Smyth 2012')}, with a correlation of {CORRELATION} between genes and "
        f"{corrected}. Its p-values are descriptive, since the same {noun}s were used throughout."
    )
