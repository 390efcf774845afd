"""Put the verdict together: the test, the grouping that is reported, the warnings and tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from coassign.arrays import Tables
from coassign.clustering.labels import Clustering
from coassign.inputs.features import FeatureInfo
from coassign.notes.alerts import Caution
from coassign.verdict.cautions import cautions, study_cautions
from coassign.verdict.record import Recommendation, Verdict
from coassign.verdict.sensitivity import Repeats
from coassign.verdict.summary import Summary
from coassign.verdict.tables import verdict_tables
from coassign.verdict.technical import Association, associations, technical_tables


@dataclass(frozen=True)
class Conclusion:
    """Only a full run has `clusterings` and `variants`."""

    summary: Summary
    features: FeatureInfo
    clusterings: Mapping[str, Clustering] = field(default_factory=dict)
    seeks: Mapping[str, str] = field(default_factory=dict)
    """The kind of cluster that each method looks for."""
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The verdict under each other preprocessing, by its matrix's digest."""

    def verdict(self, own_partitions: Recommendation | None = None) -> Verdict:
        return self.summary.verdict(self.warnings, own_partitions)

    @cached_property
    def warnings(self) -> list[Caution]:
        return [
            *cautions(self.summary, self._links, self.clusterings, self.seeks),
            *study_cautions(self.summary, self.features, self._links),
            *self._repeats.cautions(),
        ]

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
