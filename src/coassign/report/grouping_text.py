"""What the page and a paper's Methods say of the grouping: who chose it, and its grades."""

import re
from collections.abc import Callable, Iterator

from coassign.errors import count
from coassign.notes.grades import counted_grades
from coassign.registry.algorithms import ALGORITHMS
from coassign.report.outcome import Outcome
from coassign.verdict.grades import COMES_BACK

_OF_THE_TEST = re.compile(
    r" (?=The automatic answer|There is no evi|There are too few|The \S+ \w+ lie along)"
)


def claim_and_rest(outcome: Outcome) -> tuple[str, str]:
    """Divide the verdict's sentence into the part that the page sets large, and the rest."""
    assert outcome.verdict
    sentence = outcome.verdict.sentence
    if outcome.is_chosen or (outcome.described and not outcome.supported):
        claim = _OF_THE_TEST.split(sentence)[0]
    elif outcome.status == "too_few":
        claim = sentence.partition(". ")[0] + "."
    else:
        claim = sentence.partition(" (p ")[0]
    return claim, sentence.removeprefix(claim)


def status_line(outcome: Outcome, warnings: int, on_survival: bool) -> tuple[str, str]:
    """Give the line above the answer, and its style."""
    noun, grades = outcome.noun, outcome.verdict.solution.grades if outcome.verdict else []
    warned = ("with no warnings", "with a warning", "with warnings")[min(warnings, 2)]
    if outcome.described and outcome.warns_of("technical"):
        return (
            f"Clusters {'chosen' if outcome.is_chosen else 'found'}, but they may be technical",
            "caution",
        )
    if outcome.is_chosen:
        is_sound = set(grades) == {"distinct"} and not warnings
        return (
            f"Chosen by the analyst: {counted_grades(grades)}",
            "structure" if is_sound else "caution",
        )
    if outcome.supported:
        warned = "with a caution on survival" if on_survival and not warnings else warned
        return f"Clusters found, {warned}", "caution" if warnings else "structure"
    if outcome.described:
        return "A summary, with no evidence of gaps", "none"
    if outcome.pattern == "gradient":
        return "A gradient, not clusters", "gradient"
    words = {"none": "No evidence of clusters", "too_few": f"Too few {noun}s to test"}
    return words.get(outcome.status, "Not tested"), outcome.status


def chosen_sentences(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    """Say that the analyst chose the grouping, and what would have been reported otherwise."""
    assert outcome.verdict
    (method, k), verdict = outcome.focus, outcome.verdict
    what = f"The reported solution ({outcome.focus})"
    if method in outcome.sheet.partitions:
        what = f"The reported grouping, the {k} groups of {method},"
    elif verdict.solution.partition == "consensus":
        yield (
            f"Consensus classes were cut from the consensus matrix C{cite('Monti et al. 2003')}, "
            "by average linkage on 1 \N{MINUS SIGN} C."
        )
    elif all(method == each.method for each in verdict.alternatives):
        yield (
            f"The {outcome.noun}s were divided step by step with mixtures of t distributions"
            f"{cite(ALGORITHMS['trimmed'].source)}, leaving outliers unassigned."
        )
        what = f"The number of clusters, k = {k},"
    otherwise = "and not by a test"
    if outcome.supported:
        otherwise = f"in place of the automatic choice of {count(verdict.automatic_k, 'cluster')}"
    yield f"{what} was chosen by the analyst, {otherwise}."


def grade_sentences(outcome: Outcome) -> Iterator[str]:
    assert outcome.verdict
    yield (
        "A cluster was graded distinct if it tested apart from all others, overlapping if it did "
        f"not but recurred in resamples (mean Jaccard overlap ≥ {COMES_BACK:g}), and otherwise "
        f"unstable (here: {counted_grades(outcome.verdict.solution.grades)})."
    )
