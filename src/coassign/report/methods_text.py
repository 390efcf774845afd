"""The Methods of a paper, in about 300 words, written from what the run in fact did."""

from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from typing import Any
from unicodedata import normalize

from coassign.errors import count
from coassign.registry.algorithms import ALGORITHMS, MOST_FITTED
from coassign.registry.own_code import is_own
from coassign.report.data_text import data_sentences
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
from coassign.settings.procedure import share_of


class Citations:
    """Call it to cite. It then lists only the references that the text used."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def __call__(self, sources: str, *asides: str) -> str:
        """The bracket to put in the text. `sources` is as in the registry, and can be empty."""
        self._cited.update(filter(None, sources.split("; ")))
        inside = "; ".join(filter(None, [*asides, sources]))
        return f" ({inside})" if inside else ""

    def references(self) -> list[str]:
        """A source that references.txt lacks is listed by its authors and year."""
        text = files("coassign.report").joinpath("references.txt").read_text(encoding="utf-8")
        full = dict(line.split(" | ") for line in text.splitlines())
        found = (full.get(source, source) for source in self._cited)
        return sorted(found, key=lambda entry: normalize("NFD", entry).casefold())


class MethodsText:
    """Holds the text's `paragraphs`, and its `references`."""

    def __init__(self, outcome: Outcome, spec: Mapping[str, Any]) -> None:
        self._outcome, self._spec, cite = outcome, spec, Citations()
        self.paragraphs = [" ".join(_sentences(outcome, spec, self.procedure(), cite))]
        self.references = cite.references()

    def procedure(self) -> str:
        """Say what one run holds."""
        resampling, units = self._spec["settings"]["resampling"], self._spec["units"]
        noun, measured = self._outcome.noun, self._outcome.measured
        drawn = noun if units == len(self._outcome.samples) else "unit"
        residuals = "replicates' means" if drawn == "unit" else f"{noun} and {measured} effects"
        text = {
            "subsample": f"{share_of(units, resampling['sample_fraction']):,} of the "
            f"{count(units, drawn)}, drawn without replacement",
            "bootstrap": f"a bootstrap draw of the {drawn}s, with repeats dropped",
            "split": f"one half of a random split of the {drawn}s",
            "noise": f"all {noun}s, plus Gaussian noise of {resampling['noise_sd']:g} times each "
            f"{measured}'s standard deviation",
            "residuals": f"all {noun}s, plus resampled residuals about the {residuals}",
        }[resampling["scheme"]]
        if resampling["feature_fraction"] < 1:
            text += f", and a random {100 * resampling['feature_fraction']:g}% of the {measured}s"
        return text


def _sentences(
    outcome: Outcome, spec: Mapping[str, Any], procedure: str, cite: Citations
) -> Iterator[str]:
    """Say what the answer rests on. `procedure` is what one run holds."""
    settings, noun = spec["settings"], outcome.noun
    yield (
        f"Clustering of {count(len(outcome.samples), noun)} was assessed with coassign "
        f"{spec['software']['coassign']} (seed {settings['seed']})."
    )
    if spec["features"]:
        yield from data_sentences(outcome, spec, cite)
    if tested := [row["column"] for row in outcome.rows("factors") if row["p_value"]]:
        yield (
            f"The effect of {listed(tested)} was tested by PERMANOVA on Euclidean distances"
            f"{cite('Anderson 2001')}, with a statistic for unequal spreads"
            f"{cite('Alekseyenko 2016')}{', each given the others' * (len(tested) > 1)}."
        )
    yield from _verdict(outcome, cite)
    yield from _chosen_method(outcome, spec, cite)
    grouping, partitions = _grouping(outcome, cite), partition_sentences(outcome, spec, cite)
    yield from [*partitions, *grouping] if outcome.is_advised else [*grouping, *partitions]
    if spec["methods"]:
        yield (
            f"Stability was assessed by consensus clustering{cite('Monti et al. 2003')} in "
            f"{count(outcome.runs, 'run')}, each holding {procedure}."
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
        yield "Markers were ranked by Cohen's d against the other clusters, without p-values."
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
    if len(outcome.samples) > MOST_FITTED:
        yield f"The test used {count(MOST_FITTED, outcome.noun)} drawn at random."
    if test.detectable:
        yield (
            "By simulation, the test had 80% power for two equal groups whose centres lay "
            f"{number(test.detectable, 2)} standard deviations of a typical {outcome.measured} "
            "apart."
        )
    if outcome.pattern == "gradient":
        yield (
            f"The {outcome.noun}s lay along a gradient, and each was given a position on "
            "the longest path of their minimum spanning tree."
        )


def _chosen_method(outcome: Outcome, spec: Mapping[str, Any], cite: Citations) -> Iterator[str]:
    """Name the algorithm, its options and the distance, if the analyst chose a method."""
    for method in spec["methods"] if outcome.is_chosen else ():
        if method["name"] == outcome.focus.method != spec["verdict_method"]:
            algorithm = ALGORITHMS[method["algorithm"]]
            options = ", ".join(
                f"{option} = {value}"
                for option, value in method.items()
                if option not in ("name", "algorithm", "distance") and value is not None
            )
            distance = f", under the {method['distance'].capitalize()} distance"
            yield (
                f"The {outcome.noun}s were clustered with the algorithm '{method['algorithm']}'"
                f"{cite(algorithm.source, options)}{'' if is_own(algorithm.name) else distance}."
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
