"""Put the verdict together: the test, the grouping that is reported, the warnings and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from coassign.arrays import Clustered, Ints, Matrix, Tables
from coassign.clustering.labels import Clustering
from coassign.coclustering.alignment import Alignment
from coassign.inputs.features import FeatureInfo
from coassign.notes.alerts import Caution
from coassign.notes.verdict import could_explain, filled_gaps
from coassign.settings.choice import VERDICT_ALGORITHM
from coassign.study.dataset import Annotation
from coassign.verdict.answer import Finding
from coassign.verdict.cautions import cautions, study_cautions, technical_causes
from coassign.verdict.filled_gaps import share_of_gaps
from coassign.verdict.grades import standings
from coassign.verdict.record import Recommendation, Verdict
from coassign.verdict.sensitivity import Repeats
from coassign.verdict.summary import Grouping, Summary
from coassign.verdict.tables import cut_tables, verdict_tables
from coassign.verdict.technical import Association, associations, technical_tables


@dataclass(frozen=True)
class Conclusion:
    """Only a full run has `clusterings` and `variants`."""

    summary: Summary
    measured: Matrix
    """The features before any was chosen, or any gap was filled."""
    features: FeatureInfo
    clusterings: Mapping[str, Clustering] = field(default_factory=dict)
    seeks: Mapping[str, str] = field(default_factory=dict)
    """The kind of cluster that each method looks for."""
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The verdict under each other preprocessing, by its matrix's digest."""
    refits: Mapping[str, Ints] = field(default_factory=dict)
    """For each of those, the labels from the method and the k that the analyst chose."""

    @staticmethod
    def automatic(
        found: Finding,
        test: Mapping[str, Any],
        data: Clustered,
        annotation: Annotation,
        measured: Matrix,
    ) -> "Conclusion":
        """Conclude from the test alone, before any resampling and without the analyst's choice."""
        grouping = Grouping(VERDICT_ALGORITHM, found.cut_at, "verdict", found.candidate, None)
        summary = Summary(found, {**test, "method": grouping.method}, grouping, data, annotation)
        return Conclusion(summary, measured, {})

    @property
    def sentence(self) -> str:
        """The answer in words, which needs its technical causes and none of its other warnings."""
        return self.summary.verdict(replace(self.summary.found, explained_by=self._causes)).sentence

    def verdict(
        self, own_partitions: Recommendation | None = None, on_survival: Sequence[Caution] = ()
    ) -> Verdict:
        found = replace(self.assessment, warnings=[*self.assessment.warnings, *on_survival])
        verdict = self.summary.verdict(found, own_partitions)
        doubt = could_explain(self._causes_behind_choice, "That answer follows")
        return replace(verdict, sentence=verdict.sentence + doubt)

    @cached_property
    def assessment(self) -> Finding:
        """What the test found, with its warnings and any technical causes."""
        summary, links = self.summary, self._links
        warnings = list(cautions(summary, links, self.clusterings, self.seeks))
        if self._share_of_gaps:
            warnings.insert(0, Caution("technical", filled_gaps(self._share_of_gaps).text))
        warnings += [*study_cautions(summary, self.features, links), *self._repeats.cautions()]
        return replace(self._graded_by_runs(), explained_by=self._causes, warnings=warnings)

    def tables(self) -> Tables:
        summary = self.summary
        yield from verdict_tables(summary)
        classes = summary.annotation.sheet.classes
        yield from cut_tables(self.assessment, summary.matrix.samples, classes)
        yield from self._repeats.tables()
        yield from technical_tables(self._links, summary.annotation.sheet, summary.grouping.labels)

    def _graded_by_runs(self) -> Finding:
        """Grade the cuts by the run's own resamples, where it has them, as the grouping is."""
        summary, found = self.summary, self.summary.found
        cuts, graded = dict(found.cuts), dict(found.standings)
        tree = self.clusterings.get(summary.test["method"])
        if tree and (runs := tree.runs):
            for k in graded.keys() & runs.labels.keys():
                jaccards = Alignment(runs.counted(k), cuts[k]).stability
                graded[k] = standings([each.apart for each in graded[k]], jaccards)
        if summary.is_chosen and summary.is_of_the_tree:
            k = summary.grouping.k
            cuts[k], graded[k] = summary.grouping.labels, summary.standings
        return replace(found, cuts=cuts, standings=graded)

    @property
    def _causes(self) -> list[str]:
        of_gaps = ["the pattern of missing values"] if self._share_of_gaps else []
        return technical_causes(self.summary, self._links) + of_gaps

    @property
    def _causes_behind_choice(self) -> list[str]:
        """The sentence on a chosen grouping ends with the automatic answer, which has its own."""
        summary = self.summary
        if not summary.is_chosen or summary.found.pattern == "none":
            return []
        given = summary.found, summary.test, summary.data, summary.annotation, self.measured
        return [cause for cause in self.automatic(*given)._causes if cause not in self._causes]

    @cached_property
    def _share_of_gaps(self) -> float | None:
        summary = self.summary
        if not summary.is_described:
            return None
        of_profiles = summary.annotation.of_samples is not None
        return share_of_gaps(summary.data, self.measured, summary.grouping.labels, of_profiles)

    @cached_property
    def _links(self) -> list[Association]:
        summary = self.summary
        sheet, labels = summary.annotation.sheet, summary.grouping.labels
        return associations(sheet, labels, summary.units, summary.test["seed"])

    @cached_property
    def _repeats(self) -> Repeats:
        return Repeats(self.summary, self.variants, self.refits)
