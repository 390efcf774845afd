"""The Methods of a paper, written from the settings and from what the run in fact did."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from itertools import chain
from typing import Any
from unicodedata import normalize

from coassign.errors import count
from coassign.registry.algorithms import ALGORITHMS, MOST_FITTED, fits_a_part
from coassign.registry.indices import INDICES
from coassign.registry.null_models import FIRST_LOOK, NULL_MODELS
from coassign.registry.own_code import is_own
from coassign.registry.steps import STEPS
from coassign.report import study_text
from coassign.report.methods_brief import brief_sentences
from coassign.report.outcome import Outcome
from coassign.report.page_rows import by_type, null_models, random_subsets
from coassign.report.verdict_text import verdict_sentences
from coassign.report.wording import listed, span
from coassign.settings.procedure import share_of
from coassign.validation.nulls import AS_GOOD, CLEAR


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
    """Holds the `brief` text and the long form's `paragraphs`, each with its references."""

    def __init__(self, outcome: Outcome, spec: Mapping[str, Any]) -> None:
        self._outcome, self._spec, self._settings = outcome, spec, spec["settings"]
        self._cite = Citations()
        independent = "sample" if spec["units"] == len(outcome.samples) else "unit"
        self._noun = outcome.worded(independent)
        parts: list[Iterable[str]] = [
            [*self._data(), *study_text.sample_sentences(outcome)],
            study_text.factor_sentences(outcome, self._cite),
            chain(
                map(outcome.worded, verdict_sentences(outcome, spec, independent, self._cite)),
                study_text.variant_sentences(outcome),
            ),
            study_text.partition_sentences(outcome, spec, self._cite),
            self._resampling(),
            [*self._indices(), *self._subsets(), *self._columns()],
            chain(
                study_text.association_sentences(outcome, self._cite),
                study_text.marker_sentences(outcome),
            ),
        ]
        self.paragraphs = [text for part in parts if (text := " ".join(part))]
        self.references = self._cite.references()
        cite = Citations()
        self.brief = " ".join(brief_sentences(outcome, spec, self.procedure(), cite))
        self.brief_references = cite.references()

    def procedure(self) -> str:
        """What one run holds."""
        resampling, units = self._settings["resampling"], self._spec["units"]
        noun = "unit" if self._noun == "unit" else "sample"
        residuals = "replicates' means" if noun == "unit" else "sample and feature effects"
        text = {
            "subsample": f"{share_of(units, resampling['sample_fraction']):,} of the "
            f"{count(units, noun)}, drawn without replacement",
            "bootstrap": f"a bootstrap sample of the {noun}s, with repeats dropped",
            "split": f"one half of a random split of the {noun}s",
            "noise": f"all samples, plus Gaussian noise of {resampling['noise_sd']:g} times each "
            "feature's standard deviation",
            "residuals": f"all samples, plus resampled residuals about the {residuals}",
        }[resampling["scheme"]]
        if resampling["feature_fraction"] < 1:
            text += f", and a random {100 * resampling['feature_fraction']:g}% of the features"
        return self._outcome.worded(text)

    def _data(self) -> Iterator[str]:
        annotation, software = self._outcome.annotation, self._spec["software"]
        samples = count(len(self._outcome.samples), self._outcome.noun)
        yield (
            f"Clustering of {samples} was assessed with coassign {software['coassign']}, a "
            f"Snakemake workflow{self._cite('Mölder et al. 2021')}, with the random seed "
            f"{self._settings['seed']}."
        )
        if annotation.excluded:
            yield f"The analyst excluded {count(annotation.excluded, 'sample')} beforehand."
        if not self._spec["features"]:
            return
        steps, read = annotation.preprocessing, count(annotation.features_read, "feature")
        applied = [
            (STEPS[next(iter(step))].source, text)
            for step, text, is_idle in zip(steps.steps, steps.sentences, steps.idle, strict=True)
            if not is_idle
        ]
        done = [
            f"({i}) {text.removesuffix('.')}{self._cite(source)}."
            for i, (source, text) in enumerate(applied, start=1)
        ]
        if done:
            yield f"The {read} were preprocessed once, before any resampling, as follows."
            yield from done
            yield f"Clustering used {count(self._spec['features'], self._outcome.measured)}."
        else:
            yield f"The values of {read} were used as supplied."
        if annotation.of_samples is not None:
            yield (
                "For the test alone, each standardised profile was given a random length, "
                "distributed as that of Gaussian noise."
            )
        if self._noun == "unit":
            yield (
                f"Samples that shared a value of {self._settings['input']['unit']} were treated "
                f"as replicates ({count(self._spec['units'], 'unit')}): they were drawn together, "
                "and both the test and the automatic solution used their mean."
            )

    def _resampling(self) -> Iterator[str]:
        outcome, resampling = self._outcome, self._settings["resampling"]
        if own := self._spec["methods"]:
            yield (
                f"Stability was assessed in {count(resampling['runs'], 'run')}, each holding "
                f"{self.procedure()}. Every run, and the whole data set, was clustered at k = "
                f"{span(self._settings['k'])} by {listed(map(self._method, own))}."
            )
            if outcome.verdict and outcome.focus.k not in self._settings["k"]:
                yield f"Only {outcome.focus.method} was also run at k = {outcome.focus.k}."
        names = {*(method["name"] for method in own), *outcome.sheet.partitions}
        if imported := dict.fromkeys(s.method for s in outcome.resampled if s.method not in names):
            yield f"Runs made with other software were imported ({listed(imported)})."
        predicted = ", or had one predicted" * bool(own and resampling["count_predicted"])
        yield (
            f"For two {outcome.noun}s, the consensus C was the share of runs that put them "
            f"together, among those in which both were given a cluster{predicted}"
            f"{self._cite('Monti et al. 2003')}; pairs without such a run were left undefined. "
            "C was summarised by the proportion of ambiguous pairs"
            f"{self._cite('Șenbabaoğlu et al. 2014', 'PAC: 0.1 < C < 0.9')}."
        )
        if outcome.described:
            yield (
                "Each cluster's stability was its mean best Jaccard overlap with the clusters of "
                f"a run{self._cite('Hennig 2007')}."
            )
        if failed := int(outcome.table("failures")["fits"].sum()):
            yield f"{count(failed, 'fit')} failed, and counted neither for nor against any pair."

    def _method(self, method: Mapping[str, Any]) -> str:
        entry = ALGORITHMS[method["algorithm"]]
        asides = [entry.name] * (entry.name != method["name"])
        asides += ["the t mixture with outliers"] * (method["name"] == self._spec["verdict_method"])
        has_choice = entry.any_distance and not is_own(entry.name)
        if has_choice or method["distance"] != "euclidean":
            asides.append(f"{method['distance'].capitalize()} distance")
        for option, value in method.items():
            if option not in ("name", "algorithm", "distance") and value is not None:
                asides.append(f"{option} = {value}")
        return method["name"] + self._cite(entry.source, ", ".join(asides))

    def _indices(self) -> Iterator[str]:
        outcome, nulls = self._outcome, self._settings["nulls"]
        drawn = outcome.table("nulls").dropna(subset="p_value")
        if not drawn.empty:
            entries = [INDICES[name] for name in by_type(set(drawn["index"]))]
            models = [NULL_MODELS[name] for name in null_models(outcome)]
            fewer = "up to " * bool(drawn["null_datasets"].min() < nulls["datasets"])
            yield (
                f"Following the advice to use indices of several types"
                f"{self._cite('Handl, Knowles & Kell 2005')}, the solutions of "
                f"{listed(dict.fromkeys(drawn['method']))} were scored by "
                f"{listed(entry.title + self._cite(entry.source) for entry in entries)}. Each was "
                f"compared, without correction for multiplicity, with its values on {fewer}"
                f"{count(nulls['datasets'], 'data set')} from the "
                f"{listed(model.name + self._cite(model.source) for model in models)} null "
                f"{'model' if len(models) == 1 else 'models'}, clustered in the same way."
            )
            if any(entry.needs in ("runs", "alignment") for entry in entries):
                yield f"In that comparison, stability used {nulls['runs']:,} runs on both sides."
                if nulls["stop_early"] and (drawn["null_datasets"] == FIRST_LOOK).any() and fewer:
                    yield (
                        f"Its null data stopped at {FIRST_LOOK} sets for each k at which "
                        f"{AS_GOOD} had done as well{self._cite('Besag & Clifford 1991')}, or none "
                        f"had and the observed value lay {CLEAR:g} standard deviations beyond them."
                    )
        if own := outcome.sheet.partitions:
            yield f"Partitions made elsewhere ({listed(own)}) were scored, but not resampled."

    def _subsets(self) -> Iterator[str]:
        if len(self._outcome.samples) > MOST_FITTED and self._outcome.verdict:
            names = [
                m["name"]
                for m in self._spec["methods"]
                if fits_a_part(m["algorithm"], len(self._outcome.samples))
            ]
            yield (
                f"The test and {listed(names)} used {count(MOST_FITTED, self._outcome.noun)} drawn "
                "at random; the others were given the nearest cluster by linear discriminants."
            )
        if subsets := random_subsets(self._outcome):
            parts = (f"{listed(names)} ({note})" for note, names in subsets.items())
            yield f"To save time, some results came from part of the data: {'; '.join(parts)}."

    def _columns(self) -> Iterator[str]:
        outcome = self._outcome
        if outcome.fitted and (classes := outcome.sheet.classes):
            yield (
                f"Known classes ({listed(classes)}) played no part in fitting, and were compared "
                f"with the clusters by the adjusted Rand index{self._cite('Hubert & Arabie 1985')}."
            )
        if tested := [row["column"] for row in outcome.rows("technical") if row["type"]]:
            yield (
                f"Association with technical variables ({listed(tested)}) was tested by "
                "permutation, using Cramér's V for categories and the Kruskal-Wallis statistic "
                "for numbers."
            )
