"""The Methods in about 250 words, for the main text of a paper."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from coassign.errors import count
from coassign.registry.algorithms import ALGORITHMS
from coassign.registry.own_code import is_own
from coassign.report.gene_sets_text import gene_set_sentences
from coassign.report.grouping_text import chosen_sentences, grade_sentences
from coassign.report.outcome import Outcome
from coassign.report.study_text import (
    TESTS,
    class_survival_sentences,
    cox_sentences,
    partition_sentences,
)
from coassign.report.wording import listed, number, span


def brief_sentences(
    outcome: Outcome, spec: Mapping[str, Any], procedure: str, cite: Callable[[str], str]
) -> Iterator[str]:
    """Say what the answer rests on. `procedure` is what one run holds."""
    settings, noun = spec["settings"], outcome.noun
    yield (
        f"Clustering of {count(len(outcome.samples), noun)} was assessed with coassign "
        f"{spec['software']['coassign']} (seed {settings['seed']})."
    )
    if spec["features"]:
        yield from _data(outcome, spec)
    if tested := [row["column"] for row in outcome.rows("factors") if row["p_value"]]:
        yield (
            f"The effect of {listed(tested)} was tested by PERMANOVA on Euclidean distances"
            f"{cite('Anderson 2001')}, with a statistic for unequal spreads"
            f"{cite('Alekseyenko 2016')}{', each given the others' * (len(tested) > 1)}."
        )
    yield from _verdict(outcome, cite)
    yield from _chosen_method(outcome, spec, cite)
    yield from _grouping(outcome, cite)
    yield from partition_sentences(outcome, spec, cite)
    if spec["methods"]:
        yield (
            f"Stability was assessed by consensus clustering{cite('Monti et al. 2003')} in "
            f"{count(settings['resampling']['runs'], 'run')}, each holding {procedure}."
        )
    else:
        yield f"Imported runs were summarised by their consensus{cite('Monti et al. 2003')}."
    if len(compared := outcome.table("nulls").dropna(subset="p_value")):
        yield (
            f"For context, {listed(dict.fromkeys(compared['method']))} clustering at k = "
            f"{span(settings['k'])} was scored by validation indices beside null data"
            f"{cite('Handl, Knowles & Kell 2005')}."
        )
    yield from _associations(outcome, cite)
    if len(outcome.table("marker_sets")):
        yield "Markers were ranked by Cohen's d, without p-values."
    yield from gene_set_sentences(outcome, cite)


def _associations(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    tested = outcome.table("associations").dropna(subset="test")
    target = "position" if outcome.pattern == "gradient" and not outcome.described else "clusters"
    if len(names := tested.query("role == 'covariate'")["column"]):
        named = listed(names) if len(names) < 6 else count(len(names), "variable")
        control = f", with control of the false discovery rate{cite('Benjamini & Hochberg 1995')}"
        yield f"Association of the {target} with {named} was tested{control}."
    if outcome.row("survival", group="all"):
        tests = [TESTS[test] for test in tested.query("role == 'survival'")["test"]]
        uses = (f", and related to the {target} by {name}{cite(source)}" for name, source in tests)
        yield (
            f"Survival was estimated by the Kaplan-Meier method{cite('Kaplan & Meier 1958')}"
            f"{''.join(uses)}."
        )
    yield from class_survival_sentences(outcome, cite)
    if outcome.table("cox")["column"].nunique() > 1:
        yield from cox_sentences(outcome, cite)


def _data(outcome: Outcome, spec: Mapping[str, Any]) -> Iterator[str]:
    annotation, steps = outcome.annotation, outcome.annotation.preprocessing
    if annotation.excluded:
        yield f"The analyst excluded {count(annotation.excluded, 'sample')} beforehand."
    if subset := annotation.subset:
        yield f"Only samples for which {' and '.join(subset.rules)} were analysed."
    done = dict.fromkeys(
        next(iter(step)).replace("_", " ")
        for step, is_idle in zip(steps.steps, steps.idle, strict=True)
        if not is_idle
    )
    kept = spec["features"] if annotation.of_samples is None else len(outcome.samples)
    if done:
        read = count(annotation.features_read, "feature")
        yield f"The {read} were preprocessed ({', '.join(done)}), and {kept:,} used."
    else:
        yield f"The values of {count(kept, 'feature')} were used as supplied."
    if adjusted := outcome.sheet.adjusted:
        yield f"The effect of {listed(adjusted)} was removed."
    if spec["units"] < len(outcome.samples):
        yield f"Samples of one {listed(outcome.sheet.unit)} were treated as replicates."


def _verdict(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    if not (verdict := outcome.verdict) or outcome.status == "too_few":
        why = f"There were too few {outcome.noun}s" if verdict else "No data matrix was supplied"
        yield f"{why}, so the presence of clusters was not tested."
        return
    test, found = verdict.test, "evidence" if outcome.supported else "no evidence"
    yield (
        "The presence of clusters was tested by comparing the best-separated partition, on "
        f"{count(test.components, 'principal component')}, with that of "
        f"{count(test.null_datasets, 'data set')} from each of two null models that kept the "
        f"data's covariance but had no clusters. There was {found} of clusters (p = "
        f"{number(verdict.p_value, 2, [test.level])})."
    )
    if test.detectable:
        yield (
            "By simulation, the test had 80% power for two equal groups whose centres lay "
            f"{number(test.detectable, 2)} standard deviations of a typical {outcome.measured} "
            "apart."
        )
    if outcome.pattern == "gradient":
        yield f"The {outcome.noun}s lay along a gradient, and each was given a position on it."


def _chosen_method(
    outcome: Outcome, spec: Mapping[str, Any], cite: Callable[[str], str]
) -> Iterator[str]:
    """Name the algorithm and the distance, if the analyst chose one of our methods."""
    for method in spec["methods"] if outcome.is_chosen else ():
        is_ours = not is_own(method["algorithm"])
        if is_ours and method["name"] == outcome.focus.method != spec["verdict_method"]:
            algorithm = ALGORITHMS[method["algorithm"]]
            yield (
                f"The {outcome.noun}s were clustered with the algorithm '{algorithm.name}'"
                f"{cite(algorithm.source)}, under the "
                f"{method['distance'].capitalize()} distance."
            )


def _grouping(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    if outcome.is_chosen:
        yield from chosen_sentences(outcome, cite)
    elif outcome.described:
        yield (
            f"The {outcome.noun}s were divided step by step with mixtures of t distributions"
            f"{cite('Peel & McLachlan 2000')}, leaving outliers unassigned, and k = "
            f"{outcome.focus.k} was chosen for the highest product of silhouette width, "
            "modularity and stability."
        )
    if outcome.described:
        yield from grade_sentences(outcome)
