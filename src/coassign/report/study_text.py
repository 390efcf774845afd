"""The parts of a paper's Methods on the samples, the sheet's columns and the variants."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from coassign.errors import count
from coassign.profiling.column_tests import PERMUTATIONS
from coassign.profiling.rankings import LEAST_EFFECT, SET_SIZE
from coassign.registry.algorithms import ALGORITHMS
from coassign.report.findings import Findings
from coassign.report.outcome import Outcome
from coassign.report.wording import listed, number
from coassign.settings.resolve import STAND_IN_RUNS
from coassign.units import FOLDS

Cite: TypeAlias = Callable[[str], str]

TESTS = {
    "fisher": ("Fisher's exact test", ""),
    "chi_square": (f"a chi-square test against {PERMUTATIONS:,} permutations", ""),
    "kruskal_wallis": ("the Kruskal-Wallis test", "Kruskal & Wallis 1952"),
    "spearman": ("Spearman's correlation", ""),
    "logrank": ("the log-rank test", "Mantel 1966"),
    "cox": ("the score test of a Cox model", "Cox 1972"),
}


def sample_sentences(outcome: Outcome) -> Iterator[str]:
    """Who was analysed, and what was found wanting in them."""
    if subset := outcome.annotation.subset:
        yield (
            f"Only samples for which {' and '.join(subset.rules)} were analysed, which left "
            f"out {subset.left_out:,}; features were chosen within this subset."
        )
        if subset.by_clustering:
            yield "That subset was itself selected by clustering the same data."
    if views := list(outcome.table("views")["view"]):
        yield (
            f"The views ({listed(views)}) were preprocessed separately, centred, scaled to the "
            "same mean variance of their first 9 principal components, and joined. Where samples "
            "lacked a view, each run used the views of one random sample, and only samples that "
            "had them."
        )
    if flags := outcome.table("quality").dropna(subset="flag")["flag"].value_counts().to_dict():
        found = listed(f"{samples:,} as {flag}" for flag, samples in flags.items())
        yield f"Quality checks flagged samples, which were kept in the analysis: {found}."


def factor_sentences(outcome: Outcome, cite: Cite) -> Iterator[str]:
    """Describe the test of the known factors."""
    if not (rows := [row for row in outcome.rows("factors") if row["p_value"]]):
        return
    uses = [
        f"{row['column']}: {'all ' * row['enumerated']}{row['permutations']:,} arrangements "
        f"{'' if row['permuted'].startswith('within') else 'of '}{row['permuted']}"
        + (f", {row['note']}" if row["note"] else "")
        for row in rows
    ]
    yield (
        "The share of variance that each known factor explained, given the others, was tested by "
        f"PERMANOVA on Euclidean distances{cite('Anderson 2001')}, with a statistic for unequal "
        f"spreads{cite('Alekseyenko 2016')}, by permuting that factor and "
        f"fitting the others anew ({'; '.join(uses)})."
    )
    if any(row["spread_p"] for row in rows):
        yield f"Groups' distances to their centres were compared likewise{cite('Anderson 2006')}."
    if outcome.table("factor_pairs")["q_value"].notna().any():
        yield (
            "Every two groups were also compared by themselves, with control of the false "
            f"discovery rate within each factor{cite('Benjamini & Hochberg 1995')}."
        )


def variant_sentences(outcome: Outcome) -> Iterator[str]:
    if adjusted := outcome.sheet.adjusted:
        yield f"The test's null data were adjusted for {listed(adjusted)} too."
        yield "No class was protected."
    for table, lead in (
        ("sensitivity", "with other preprocessing"),
        ("views", "for each view alone"),
    ):
        results = [
            f"{next(iter(row.values()))}: "
            + (f"k = {row['k']}" if row["pattern"] == "clusters" else "no clusters")
            + (f", adjusted Rand index {number(row['ari'], 2)}" if row["ari"] is not None else "")
            for row in outcome.rows(table)
            if row["status"]
        ]
        if results:
            yield f"The test and the choice of k were repeated {lead} ({'; '.join(results)})."
            yield "The reported result was not chosen from these."
        if refits := [
            row for row in outcome.rows(table) if outcome.is_chosen and row["holds"] is not None
        ]:
            indices = listed(number(row["ari_chosen"], 2) for row in refits)
            yield (
                f"The chosen method and k were also fitted {lead}, and agreed with the reported "
                f"clusters by adjusted Rand indices of {indices}."
            )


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
            f"{terms['samples'].iloc[0]:,} samples that lacked none of these. Proportional hazards "
            f"were tested by weighted residuals{cite('Grambsch & Therneau 1994')}."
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
    if outcome.focus.method in outcome.sheet.partitions:
        yield f"The same stand-in made the runs of {outcome.focus.method}."


def marker_sentences(outcome: Outcome) -> Iterator[str]:
    if len(outcome.table("marker_sets")):
        which = "genes" if len(outcome.table("marker_dots")) else "features that passed the filters"
        yield (
            f"All {which} were ranked by Cohen's d between each cluster "
            f"and the rest; up to {SET_SIZE} each way with a d of at least {LEAST_EFFECT:g} were "
            "kept as markers. No p-values were computed, since the clusters came from the same "
            "data."
        )
        if outcome.table("marker_sets")["limit"].notna().any():
            yield (
                "Only measured values were used, but where a feature was measured on one side and "
                "mostly missing on the other, those gaps were set to the detection limit."
            )
    if whole := outcome.row("signature", group="all"):
        yield (
            f"A nearest-centroid signature of {count(whole['features'], 'standardised feature')} "
            f"was chosen by {FOLDS}-fold cross-validation, and its accuracy estimated by a second "
            "one around that choice."
        )
