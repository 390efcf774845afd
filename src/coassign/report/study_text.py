"""The parts of a paper's Methods on the sheet's columns, survival and the user's partitions."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from coassign.errors import count
from coassign.profiling.column_tests import PERMUTATIONS
from coassign.registry.algorithms import ALGORITHMS
from coassign.report.findings import Findings
from coassign.report.outcome import Outcome
from coassign.report.wording import listed
from coassign.settings.resolve import STAND_IN_RUNS

Cite: TypeAlias = Callable[[str], str]

TESTS = {
    "fisher": ("Fisher's exact test", ""),
    "chi_square": (f"a chi-square test against {PERMUTATIONS:,} permutations", ""),
    "kruskal_wallis": ("the Kruskal-Wallis test", "Kruskal & Wallis 1952"),
    "spearman": ("Spearman's correlation", ""),
    "logrank": ("the log-rank test", "Mantel 1966"),
    "cox": ("the score test of a Cox model", "Cox 1972"),
}


def association_sentences(findings: Findings, cite: Cite) -> Iterator[str]:
    tested = findings.table("associations").dropna(subset="test")
    if len(tested):
        uses = [
            f"{TESTS[test][0]}{cite(TESTS[test][1])} for {listed(rows['column'])}"
            for test, rows in tested.groupby("test", sort=False)
        ]
        target = "clusters" if tested["against"].iloc[0] == "clusters" else "position"
        yield f"Association with the {target} was tested by {'; '.join(uses)}."
        yield "Replicates counted once."
        if len(tested) > 1:
            yield f"These {len(tested)} p-values gave q-values{cite('Benjamini & Hochberg 1995')}."
    if everyone := findings.row("survival", group="all"):
        yield (
            f"Survival was estimated by the Kaplan-Meier method{cite('Kaplan & Meier 1958')}, "
            f"with log-log 95% limits, from {count(everyone['samples'], 'sample')} with "
            f"{count(everyone['events'], 'event')}."
        )
    yield from class_survival_sentences(findings, cite)
    yield from cox_sentences(findings, cite)


def class_survival_sentences(findings: Findings, cite: Cite) -> Iterator[str]:
    if len(tested := findings.table("class_survival").dropna(subset="p_value")):
        name, source = TESTS["logrank"]
        columns = listed(tested["column"].unique())
        yield f"Survival was compared between the groups of {columns} by {name}{cite(source)}."


def cox_sentences(findings: Findings, cite: Cite) -> Iterator[str]:
    """Describe the Cox model, if it gave any estimate."""
    if len(terms := findings.table("cox").dropna(subset="hazard_ratio")):
        yield (
            f"Hazard ratios came from a Cox model{cite('Cox 1972')} of "
            f"{listed(terms['column'].unique())}, with Efron's method for ties, in the "
            f"{count(terms['samples'].iloc[0], findings.noun)} that lacked none of these. "
            "Proportional hazards were tested by weighted residuals"
            f"{cite('Grambsch & Therneau 1994')}."
        )


def partition_sentences(outcome: Outcome, spec: Mapping[str, Any], cite: Cite) -> Iterator[str]:
    """Say how the user's own partitions were judged."""
    if not (rows := outcome.rows("own_partitions")):
        return
    if not (outcome.verdict and outcome.verdict.own_partitions):
        yield (
            f"In the resamples, the Leiden algorithm{cite(ALGORITHMS['leiden'].source)} stood in "
            f"for whatever defined {outcome.focus.method}, and made as many clusters."
        )
        return
    best = [row["method"] for row in rows if row["recommended"]]
    runs = min(STAND_IN_RUNS, spec["settings"]["resampling"]["runs"])
    yield (
        f"In the supplied partitions ({listed(row['method'] for row in rows)}), every two clusters "
        "were tested for a gap, allowing for their having been found in the same data. "
        + (
            f"The finest with all pairs apart was {best[0]}."
            if best
            else "No partition had all apart."
        )
    )
    yield (
        f"Their stability was their clusters' mean Jaccard overlap{cite('Hennig 2007')} in "
        f"{count(runs, 'resample')}, which the Leiden algorithm"
        f"{cite(ALGORITHMS['leiden'].source)}, "
        "standing in for the original procedure, divided into as many clusters."
    )
    if outcome.focus.method in outcome.sheet.partitions and not outcome.is_advised:
        yield f"The same stand-in made the runs of {outcome.focus.method}."
