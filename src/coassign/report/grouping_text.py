"""What a paper's Methods say of the grouping: who chose it, and its grades."""

from collections.abc import Callable, Iterator

from coassign.errors import count
from coassign.notes.grades import counted_grades
from coassign.registry.algorithms import ALGORITHMS
from coassign.report.outcome import Outcome
from coassign.verdict.grades import COMES_BACK


def chosen_sentences(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    """Say that the analyst chose the grouping, and what would have been reported otherwise."""
    assert outcome.verdict
    (method, k), verdict = outcome.focus, outcome.verdict
    if outcome.is_advised:
        yield f"The {k} clusters of {method} were described."
        return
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
