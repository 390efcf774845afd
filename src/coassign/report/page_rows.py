"""The tables' rows, gathered as the page shows them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from coassign.errors import AT_RANDOM, natural
from coassign.registry.indices import INDICES
from coassign.registry.own_code import is_own
from coassign.report.findings import Findings
from coassign.report.outcome import MOST_DRAWN, Outcome, Solution

_FIRST = {"outlier": 0, None: 1, "doubtful": 2, "firm": 3}
_NOTED = {
    "nulls": "the comparison with null data",
    "gap": "the gap statistic",
    "resemblance": "the correlations between distances and between trees",
}


def by_type(indices: Collection[str]) -> list[str]:
    """In the registry's order, with each type's indices together."""
    types = list(dict.fromkeys(entry.type for entry in INDICES.values()))
    known = [name for name in INDICES if name in indices]
    own = sorted(set(filter(is_own, indices)))
    return [*sorted(known, key=lambda name: types.index(INDICES[name].type)), *own]


def sample_rows(outcome: Outcome) -> list[dict[str, Any]]:
    """The least firm first, up to a limit. `place` is the sample's place in the matrix."""
    if outcome.verdict:
        rows = [row | {"cluster": row["candidate"]} for row in outcome.rows("assignments")]
    else:
        rows = outcome.rows("sample_consensus", **outcome.focus._asdict())

    def doubt(row: Mapping[str, Any]) -> tuple[float, ...]:
        values = (row.get("share"), row["consensus"])
        return (_FIRST[row.get("firmness")], *(-1 if each is None else each for each in values))

    return sorted((row | {"place": place} for place, row in enumerate(rows)), key=doubt)[
        :MOST_DRAWN
    ]


def crosstab(outcome: Outcome, column: str) -> dict[str | None, Counter[int | None]]:
    """For each level, its samples in each cluster. None stands for no level, or no cluster."""
    table: dict[str | None, Counter[int | None]] = defaultdict(Counter)
    for row in outcome.rows("composition", column=column):
        table[row["level"]][row["cluster"]] = row["samples"]
    return {
        level: table[level] for level in sorted(table, key=lambda x: (x is None, natural(x or "")))
    }


def characteristics(findings: Findings, column: str) -> dict[str | None, dict[str, Any]]:
    """For each level, or for None in a column of amounts, its row in each group."""
    table: dict[str | None, dict[str, Any]] = defaultdict(dict)
    for row in findings.rows("characteristics", column=column):
        table[row["level"]][row["group"]] = row
    return {level: table[level] for level in sorted(table, key=lambda x: natural(x or ""))}


def remarks(rows: Iterable[Mapping[str, Any]], about: str) -> dict[str, list[Any]]:
    """Each different reason or note, with the values of one column that it applies to."""
    found: dict[str, dict[Any, None]] = defaultdict(dict)
    for row in rows:
        for text in filter(None, (row.get("reason"), row.get("note"))):
            found[text][row[about]] = None
    return {text: list(names) for text, names in found.items()}


def random_subsets(outcome: Outcome) -> dict[str, list[str]]:
    """Each note that tells of a random part of the data, with the results that it applies to."""
    noted = outcome.table("indices")[["note", "index"]].dropna().drop_duplicates()
    notes = [(note, INDICES[name].title) for note, name in noted.itertuples(index=False)]
    for table, result in _NOTED.items():
        notes += [(note, result) for note in outcome.table(table)["note"].dropna().unique()]
    parts = (
        {"note": part, "result": result}
        for note, result in notes
        for part in note.split("; ")
        if part.endswith(AT_RANDOM)
    )
    return remarks(parts, "result")


def null_models(outcome: Outcome) -> list[str]:
    """Those from which data were in fact drawn and scored."""
    return list(dict.fromkeys(outcome.table("nulls").dropna(subset="null_mean")["null_model"]))


def evidence_by_k(outcome: Outcome, method: str) -> dict[str, dict[int, dict[str, Any]]]:
    """Give a method's value of each index at each k, with its largest p under the null models."""
    table: dict[str, dict[int, dict[str, Any]]] = defaultdict(dict)
    for row in outcome.rows("indices", method=method):
        table[row["index"]][row["k"]] = {"value": row["value"], "p_value": None}
    for row in outcome.rows("nulls", method=method):
        if row["p_value"] is not None:
            # A stability index is compared on fewer runs, so its value there is shown.
            cell = table[row["index"]].setdefault(row["k"], {"p_value": None})
            cell |= {"value": row["observed"], "p_value": max(cell["p_value"] or 0, row["p_value"])}
    defined = [name for name in table if any(c["value"] is not None for c in table[name].values())]
    return {name: table[name] for name in by_type(defined)}


def agreement_with_focus(outcome: Outcome) -> dict[Solution, float | None]:
    """Each other solution's adjusted Rand index with the answer's."""
    rows = outcome.rows("agreement", **outcome.focus._asdict())
    return {Solution(row["other_method"], row["other_k"]): row["ari"] for row in rows}


def cluster_sizes(outcome: Outcome, solution: Solution) -> tuple[list[int], int]:
    """Each cluster's size, and the number of samples in none."""
    sizes = Counter(outcome.labels(solution).tolist())
    return [sizes[cluster] for cluster in sorted(sizes) if cluster], sizes[0]
