"""The first screen's judgement: what is claimed, in which order, and how far it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from coassign.errors import count
from coassign.notes.alerts import Alerts, sort_warnings
from coassign.notes.grades import counted_grades
from coassign.report.groups_text import groups_sentence
from coassign.report.outcome import Outcome
from coassign.report.wording import listed, share
from coassign.verdict.sensitivity import HOLDS_FROM

_OF_THE_TEST = re.compile(
    r" (?=The automatic answer|There is no evi|There are too few|The \S+ \w+ lie along)"
)


class Statement(NamedTuple):
    place: str
    """Its id on the page."""
    claim: str
    rest: str


@dataclass(frozen=True)
class FirstScreen:
    statements: list[Statement]
    """The one that answers the user's own question comes first, and is set largest."""
    status: str
    style: str
    alerts: Alerts
    robustness: str
    """What becomes of the answer under other preprocessing, unless a warning says it."""


def judgement_of(outcome: Outcome) -> FirstScreen:
    alerts = sort_warnings(outcome.warnings)
    status, style = _status(outcome, alerts)
    return FirstScreen(list(_statements(outcome)), status, style, alerts, _robustness(outcome))


def _statements(outcome: Outcome) -> Iterator[Statement]:
    said = {"sentence": _of_the_verdict(outcome)}
    if advice := outcome.verdict and outcome.verdict.own_partitions:
        said["partitions-sentence"] = advice.sentence, f" {advice.reason}"
    if outcome.lead:
        claim, numbers = groups_sentence(outcome, outcome.lead)
        said["groups-sentence"] = claim, f" {numbers}"
    first = "sentence"
    if outcome.is_advised:
        first = "partitions-sentence"
    elif outcome.lead and outcome.lead["finding"] and not outcome.described:
        first = "groups-sentence"
    for place in sorted(said, key=lambda place: place != first):
        yield Statement(place, *said[place])


def _of_the_verdict(outcome: Outcome) -> tuple[str, str]:
    """Divide the verdict's sentence into its claim and the rest."""
    if not outcome.verdict:
        return (
            "These runs were made elsewhere.",
            " Without the data matrix, nothing here can say whether their clusters are real.",
        )
    sentence = outcome.verdict.sentence
    if outcome.is_chosen or (outcome.described and not outcome.supported):
        claim = _OF_THE_TEST.split(sentence)[0]
    elif outcome.status == "too_few":
        claim = sentence.partition(". ")[0] + "."
    else:
        claim = sentence.partition(" (p ")[0]
    return claim, sentence.removeprefix(claim)


def _status(outcome: Outcome, alerts: Alerts) -> tuple[str, str]:
    """Give the line above the verdict, and its style. It never claims that all is well."""
    grades = outcome.verdict.solution.grades if outcome.verdict else []
    if outcome.described and outcome.warns_of("technical"):
        which = (
            "Your clusters"
            if outcome.is_advised
            else "Clusters chosen, but they"
            if outcome.is_chosen
            else "Clusters found, but they"
        )
        return f"{which} may be technical", "caution"
    if outcome.is_chosen:
        whose = "Your clusters" if outcome.is_advised else "Chosen by the analyst"
        is_sound = set(grades) == {"distinct"} and not alerts.first
        return f"{whose}: {counted_grades(grades)}", "structure" if is_sound else "caution"
    if outcome.supported:
        if alerts.first:
            return (
                f"Clusters found, with {'warnings' if alerts.first[1:] else 'a warning'}",
                "caution",
            )
        on_survival = bool(alerts.remarks.get("answer"))
        return "Clusters found" + ", with a caution on survival" * on_survival, "structure"
    if outcome.described:
        return "A summary, with no evidence of gaps", "none"
    if outcome.pattern == "gradient":
        return "A gradient, not clusters", "gradient"
    words = {"none": "No evidence of clusters", "too_few": f"Too few {outcome.noun}s to test"}
    return words.get(outcome.status, "Not tested"), outcome.status


def _robustness(outcome: Outcome) -> str:
    """Count the other ways to preprocess by their result. "The same" is kept for the very same."""
    rows = [r for r in outcome.rows("sensitivity") if r["status"] and r["variant"] != "unadjusted"]
    if outcome.warns_of("sensitive") or all(row["holds"] is None for row in rows):
        return ""
    column = "ari_chosen" if outcome.is_chosen else "ari"
    held = [row for row in rows if row["holds"]]
    near = [row[column] for row in held if row[column] is not None and row[column] < 1 - 1e-9]
    what = "clusters" if any(row[column] is not None for row in held) else "answer"
    least = "at least " * (len(near) > 1) + share(min(near, default=1))
    results = {
        f"the same {what}": len(held) - len(near),
        f"similar clusters (agreement {least} of 1)": len(near),
        "another answer": sum(row["holds"] is False for row in rows),
        "no clear result": sum(row["holds"] is None for row in rows),
    }
    tried = count(len(rows), "other way")
    if len(found := {words: ways for words, ways in results.items() if ways}) == 1:
        return f"Preparing the data in {tried} gave {next(iter(found))}."
    told = listed(f"{ways} gave {words}" for words, ways in found.items())
    return f"Of {tried} to prepare the data, {told}.{_survivors(outcome, rows)}"


def _survivors(outcome: Outcome, variants: list[dict[str, Any]]) -> str:
    """Name the clusters that some way to preprocess does not give."""
    lost = {
        row["cluster"]
        for variant in variants
        if variant["holds"] is False
        for row in outcome.rows("variant_clusters", variant=variant["variant"])
        if row["jaccard"] is not None and row["jaccard"] < HOLDS_FROM
    }
    if not lost:
        return ""
    names = listed(map(outcome.label, sorted(lost)))
    return f" There, {'clusters' if len(lost) > 1 else 'cluster'} {names} did not survive."
