"""The verdict as verdict.json holds it, and as the terminal, the page and the workbook read it."""

from dataclasses import dataclass

from coassign.notes.alerts import Caution
from coassign.notes.grades import finer_cut


@dataclass(frozen=True)
class Level:
    """One partition among the nested ones that are reported."""

    level: int
    """Its place, from 1 for the coarsest."""
    k: int
    headline: bool
    sizes: list[int]
    parents: list[int] | None
    """Each cluster's number in the level before."""


@dataclass(frozen=True)
class ReportedSolution:
    method: str
    k: int
    chosen_by: str
    """`verdict`, `user` for `verdict.use`, or `advice` for the advised partition of cells."""
    supported: bool
    """Whether the test found structure."""
    described: bool
    """Whether it gets markers, tests and colours: if it is supported, chosen, or of features."""
    grades: list[str | None]
    """For each of its clusters."""
    partition: str = "fit"
    """`consensus` if its clusters were cut from C, and otherwise `fit`."""


@dataclass(frozen=True)
class OtherSolution:
    method: str
    k: int
    relation: str
    """near_tie, coarser or finer; or automatic, for the choice that `verdict.use` replaced."""


@dataclass(frozen=True)
class StructureTest:
    """How the test for clusters was made. Fields that `Evidence` has too are copied from it."""

    level: float
    null_datasets: int
    monte_carlo_se: float | None
    tested: int
    components: int
    variance_share: float | None
    behind_factors: bool
    scope: str | None
    """What the test looked at, and what it can miss."""
    stray_zeros: bool = False
    clearest_gap: float | None = None
    detectable: float | None = None
    detectable_doubled: float | None = None
    reach: str | None = None


@dataclass(frozen=True)
class Recommendation:
    """Which of the user's own partitions to keep."""

    recommended: str | None
    nearest: str | None
    """Unless it is also `recommended`, some of its clusters need merging."""
    sentence: str
    reason: str


@dataclass(frozen=True)
class Verdict:
    """docs/outputs.md describes each field."""

    status: str
    pattern: str
    sentence: str
    p_value: float | None
    k: int
    levels: list[Level]
    solution: ReportedSolution
    alternatives: list[OtherSolution]
    finer: int | None
    finer_grades: list[str | None]
    outliers: list[str]
    test: StructureTest
    warnings: list[Caution]
    own_partitions: Recommendation | None = None

    @property
    def is_chosen(self) -> bool:
        """Whether the grouping that is reported is the analyst's, and not the test's."""
        return self.solution.chosen_by != "verdict"

    @property
    def offer(self) -> str | None:
        """The line that names the finer cut. An analyst who has chosen needs none."""
        if self.finer is None or self.is_chosen:
            return None
        best = None if self.solution.described else self.solution.grades
        return finer_cut(self.finer, self.finer_grades, self.solution.k, best)

    @property
    def automatic_k(self) -> int:
        """The k of the tree's best cut, whatever the test says and the analyst chose."""
        replaced = (each.k for each in self.alternatives if each.relation == "automatic")
        return next(replaced, self.solution.k)
