"""Put the verdict together: the test, the grouping that is reported, the warnings and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from coassign.arrays import Matrix, Tables
from coassign.clustering.labels import Clustering
from coassign.inputs.features import FeatureInfo
from coassign.notes.alerts import Caution
from coassign.notes.verdict import filled_gaps
from coassign.verdict.answer import Assessment
from coassign.verdict.cautions import cautions, study_cautions, technical_causes
from coassign.verdict.filled_gaps import share_of_gaps
from coassign.verdict.record import Recommendation, Verdict
from coassign.verdict.sensitivity import Repeats
from coassign.verdict.summary import Summary
from coassign.verdict.tables import verdict_tables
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

    def verdict(
        self, own_partitions: Recommendation | None = None, on_survival: Sequence[Caution] = ()
    ) -> Verdict:
        found = replace(self.assessment, warnings=[*self.assessment.warnings, *on_survival])
        return self.summary.verdict(found, own_partitions)

    @cached_property
    def assessment(self) -> Assessment:
        """What the test found, with its warnings and any technical causes."""
        summary, links = self.summary, self._links
        causes = technical_causes(summary, links)
        warnings = list(cautions(summary, links, self.clusterings, self.seeks))
        labels = summary.grouping.labels
        if summary.has_structure and (share := share_of_gaps(summary.data, self.measured, labels)):
            causes.append("the pattern of missing values")
            warnings.insert(0, Caution("technical", filled_gaps(share).text))
        warnings += [*study_cautions(summary, self.features, links), *self._repeats.cautions()]
        return replace(summary.found, explained_by=causes, warnings=warnings)

    def tables(self) -> Tables:
        summary = self.summary
        yield from verdict_tables(summary)
        yield from self._repeats.tables()
        yield from technical_tables(self._links, summary.annotation.sheet, summary.grouping.labels)

    @cached_property
    def _links(self) -> list[Association]:
        summary = self.summary
        sheet, labels = summary.annotation.sheet, summary.grouping.labels
        return associations(sheet, labels, summary.units, summary.test["seed"])

    @cached_property
    def _repeats(self) -> Repeats:
        return Repeats(self.summary, self.variants)
