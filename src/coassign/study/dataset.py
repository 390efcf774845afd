"""The user's data as every later job takes it: read once, preprocessed and annotated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from coassign.arrays import Clustered, Ints, Matrix, Row
from coassign.inputs.columns import Column
from coassign.inputs.features import FeatureInfo
from coassign.inputs.sparse import SparseMatrix
from coassign.inputs.survival import FollowUp
from coassign.notes.record import Note
from coassign.preprocess.fitted import FittedStep
from coassign.registry.steps import Step
from coassign.study.gene_sets import GeneSets, SetCounts


@dataclass(frozen=True)
class Sheet:
    """The typed columns by their role. A column that no setting asks for is not here."""

    classes: Mapping[str, Column] = field(default_factory=dict)
    technical: Mapping[str, Column] = field(default_factory=dict)
    covariates: Mapping[str, Column] = field(default_factory=dict)
    adjusted: Mapping[str, Column] = field(default_factory=dict)
    """Those whose effects the preprocessing removes."""
    partitions: Mapping[str, Column] = field(default_factory=dict)
    unit: Mapping[str, Column] = field(default_factory=dict)
    """At most one."""
    others: Mapping[str, Column] = field(default_factory=dict)
    """Those of `report.other_columns`."""
    survival: FollowUp | None = None
    measures: Mapping[str, Column] = field(default_factory=dict)
    """Technical columns that come from the matrix itself, such as the library size."""

    @property
    def batches(self) -> list[Column]:
        """The columns that were named as technical, or adjusted for."""
        return list({**self.technical, **self.adjusted}.values())


@dataclass(frozen=True)
class Preprocessing:
    """What was done to the values, step by step."""

    preset: str | None
    why: str | None
    """Which preset `auto` chose, and why."""
    steps: Sequence[Step]
    sentences: Sequence[str]
    idle: Sequence[bool]
    """For each step, whether it found nothing to do."""


@dataclass(frozen=True)
class Subset:
    """The samples that `input.keep` and `input.within` chose."""

    rules: Sequence[str]
    left_out: int
    by_clustering: bool


@dataclass(frozen=True)
class Variant:
    """Another matrix on which the verdict is repeated, or the reason why there is none."""

    name: str
    digest: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Annotation:
    """All that is known of a study besides its values. Any of it may be published."""

    checksums: Mapping[str, str]
    """Each input's SHA-256. Its name is not here, so a renamed file redoes only the page."""
    layout: str
    features_read: int
    views: Sequence[str]
    """Their names. There are none for a single matrix."""
    excluded: int
    subset: Subset | None
    sheet: Sheet
    preprocessing: Preprocessing
    drops_features: bool
    detection_limits: Mapping[str, float | None]
    """Each view's, if its gaps lie below one. A single matrix has the empty name."""
    variants: Sequence[Variant]
    notes: Sequence[Note]
    details: str
    """A digest of the Details."""
    of_samples: Sheet | None = None
    """Where features are clustered: the sheet, whose samples are then the matrix's columns."""
    of_cells: bool = False
    gene_sets: SetCounts | None = None

    @property
    def nouns(self) -> tuple[str, str]:
        """What is clustered, and what it is clustered on."""
        if self.of_samples is not None:
            return "feature", "sample"
        return "cell" if self.of_cells else "sample", "feature"

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.warning]


@dataclass(frozen=True)
class Details:
    """The large parts, which only single jobs read."""

    wide: Matrix
    """Every feature that passed the filters, normalised but not chosen, filled or rescaled."""
    feature_info: FeatureInfo
    tables: Mapping[str, Sequence[Row]]
    """The published tables that rest on no clustering."""
    variants: Mapping[str, Clustered]
    """By their digests."""
    expression: SparseMatrix | None = None
    """The genes by which single cells are described."""
    gene_sets: GeneSets | None = None
    """Among the features of `expression`, or else of `wide`."""


@dataclass(frozen=True)
class Screen:
    """What only the person who runs the analysis sees."""

    notes: Sequence[Note]
    columns: Sequence[str]
    """All that the sheet offers."""


@dataclass(frozen=True)
class Dataset:
    """What `prepare` stores. The matrix's rows give the order of samples in all the rest."""

    clustered: Clustered
    fitted: Sequence[FittedStep]
    annotation: Annotation
    partitions: Mapping[str, Ints]
    """The user's own, by their column."""
    runs: Mapping[str, Mapping[int, Ints]]
    """The user's own: for each method and k, runs x samples."""
    screen: Screen
    details: Details | None = None
    """None once it is stored."""

    @property
    def matrix(self) -> Matrix:
        return self.clustered.matrix

    def without_notes(self, name: str) -> "Dataset":
        """Drop a kind of note that settings which were not read with the files make needless."""
        public, whole = (
            [note for note in part.notes if note.name != name]
            for part in (self.annotation, self.screen)
        )
        annotation = replace(self.annotation, notes=public)
        return replace(self, annotation=annotation, screen=replace(self.screen, notes=whole))
