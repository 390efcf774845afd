"""Describe an answer by its features: its markers, its signature and its gene sets."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from coassign.arrays import Clustered, Ints, Matrix, Row, Tables
from coassign.inputs.features import FeatureInfo
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.enrichment import enrichment_tables
from coassign.profiling.handover import Handover
from coassign.profiling.members import member_files
from coassign.profiling.rankings import Rankings
from coassign.study.dataset import Annotation
from coassign.study.gene_sets import GeneSets
from coassign.verdict.answer import Answer


@dataclass(frozen=True)
class Description:
    """Any split of noise has markers, so an answer without a grouping gets none."""

    answer: Answer
    data: Clustered
    study: Annotation
    info: FeatureInfo
    read_wide: Callable[[], Matrix | SparseMatrix]
    """It gives the features before any was chosen, and is called only if they are needed."""
    labels: Mapping[int, str]
    """The user's own labels for the clusters, if a partition of theirs is described."""

    def tables(self, sets: GeneSets | None) -> Tables:
        """Give the markers, the signature's accuracy, and the tests of any gene sets."""
        if self._rankings:
            yield from self._rankings.tables()
        if self._handover and self._handover.found:
            yield "signature", self._handover.found.rows()
        if sets:
            given = self.answer, self.study, self._wide, self.info, self.labels
            yield from enrichment_tables(sets, *given, self._rankings)

    def texts(self) -> Iterator[tuple[str, str]]:
        """Give the files that other tools and their users read, each by its published path."""
        clusters, study = self.answer.clusters, self.study
        if self._rankings:
            yield from ((f"markers/{name}", text) for name, text in self._rankings.files())
        elif clusters is not None:
            members = member_files(self.data.matrix.samples, clusters, self.info)
            yield from ((f"markers/{name}", text) for name, text in members.items())
        if self._handover and self._handover.found:
            about = self._handover.about(study.preprocessing, study.views, study.notes)
            yield "signature/README.txt", about

    def centroids(self) -> list[Row]:
        """Give the rows of the signature, if one was found."""
        short = self._handover
        return list(short.centroids(self.labels)) if short and short.found else []

    @property
    def _of_samples(self) -> Ints | None:
        """The clusters, unless they are clusters of features."""
        return self.answer.clusters if self.study.of_samples is None else None

    @cached_property
    def _wide(self) -> Matrix | SparseMatrix:
        return self.read_wide()

    @cached_property
    def _rankings(self) -> Rankings | None:
        if (clusters := self._of_samples) is None:
            return None
        clustered, study = self.data.matrix.features, self.study
        limits = study.detection_limits
        return Rankings(
            self._wide, clusters, self.info, clustered, study.views, limits, self.labels
        )

    @cached_property
    def _handover(self) -> Handover | None:
        if (clusters := self._of_samples) is None:
            return None
        units, clustered = self.data.units, self.data.matrix.features
        return Handover(self._wide, clusters, units, self.info, clustered, self.study.views)
