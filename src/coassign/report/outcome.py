"""What a run found, as the figures, the page and the workbook read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from traceback import print_exc
from typing import Any, NamedTuple

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import CoassignError, count, random_part
from coassign.notes.alerts import Caution
from coassign.report.colours import CLUSTERS, Key, map_colours, method_key
from coassign.report.findings import Findings
from coassign.report.wording import percent
from coassign.store.datasets import read_annotation
from coassign.store.layout import VERDICT
from coassign.store.verdicts import read_verdict
from coassign.streams import stream
from coassign.study.dataset import Annotation
from coassign.verdict.record import Verdict

MOST_DRAWN = 5_000


class Solution(NamedTuple):
    """One method at one k."""

    method: str
    k: int

    def __str__(self) -> str:
        return f"{self.method}, k = {self.k}"


class Outcome(Findings):
    """The finished tables, each read when first needed, with the verdict and the annotation."""

    def __init__(
        self, annotation: Annotation, tables: Path, verdict: Verdict | None, looks: Any = None
    ) -> None:
        """There is no `verdict` where there was no matrix."""
        super().__init__(tables / "tables", looks or {})
        self.annotation, self.verdict = annotation, verdict
        self.sheet = self.annotation.sheet
        self.noun, self.measured = self.annotation.nouns
        self.status: str = self.verdict.status if self.verdict else "untested"
        self.supported = self.status == "structure"
        self.described = bool(self.verdict and self.verdict.solution.described)
        """Whether the grouping is reported: it is supported, or chosen, or of features."""
        self.is_chosen = bool(self.verdict and self.verdict.is_chosen)
        self.is_advised = bool(self.verdict and self.verdict.solution.chosen_by == "advice")
        """Whether the grouping is the advised partition of cells, which nobody had to choose."""
        self.pattern: str = self.verdict.pattern if self.verdict else "none"
        self.levels = self.verdict.levels if self.verdict else []

    @staticmethod
    def read(annotation: Path, tables: Path, verdict: list[Path], looks: Any = None) -> "Outcome":
        """Read it from the jobs' folders. `verdict` is empty where there was no matrix."""
        found = read_verdict(verdict[0] / VERDICT) if verdict else None
        return Outcome(read_annotation(annotation), tables, found, looks)

    @cached_property
    def advised(self) -> str | None:
        """The user's partition that is recommended, or else the nearest to that."""
        advice = self.verdict.own_partitions if self.verdict else None
        return advice.nearest if advice else None

    @cached_property
    def own_labels(self) -> dict[int, str]:  # type: ignore[override]
        rows = self.rows("own_clusters", method=self.focus.method)
        return {row["cluster"]: row["label"] for row in rows}

    @cached_property
    def own_colours(self) -> dict[int, str]:  # type: ignore[override]
        if not self.described or self.focus.k <= len(CLUSTERS) or self.table("embedding").empty:
            return {}
        places = self.table("embedding")[["x", "y"]].to_numpy(float)[self.drawn]
        return map_colours(places, self.labels(self.focus)[self.drawn])

    @cached_property
    def runs(self) -> int:
        """How many stand behind the C of the focus."""
        return int(self.table("consensus", **self.focus._asdict())["runs"].iloc[0])

    @cached_property
    def lead(self) -> dict[str, Any] | None:
        """The row of factors.tsv that the first screen speaks of: the first class with a test."""
        return min(self.rows("factors", role="class"), key=lambda r: not r["p_value"], default=None)

    @cached_property
    def warnings(self) -> list[Caution]:
        """As in verdict.json. Runs without a matrix have only those on their input."""
        own = [Caution(note.warning, note.text) for note in self.annotation.notes if note.warning]
        return self.verdict.warnings if self.verdict else own

    def warns_of(self, kind: str) -> bool:
        """Say whether there is a warning of this kind that is more than a remark."""
        return any(each.kind == kind and not each.remark for each in self.warnings)

    @cached_property
    def resampled(self) -> list[Solution]:
        """The solutions that have C and E."""
        return self._solutions("consensus")

    @cached_property
    def fitted(self) -> list[Solution]:
        """All but imported runs."""
        return self._solutions("partitions")

    @cached_property
    def solutions(self) -> list[Solution]:
        return list(dict.fromkeys(self.resampled + self.fitted))

    @cached_property
    def methods(self) -> dict[str, Key]:
        names = dict.fromkeys(each.method for each in self.solutions)
        return {name: method_key(name, place) for place, name in enumerate(names)}

    @cached_property
    def focus(self) -> Solution:
        """The verdict's solution; without a verdict, the first that asks for clusters."""
        if self.verdict:
            return Solution(self.verdict.solution.method, self.verdict.solution.k)
        return next((each for each in self.resampled if each.k > 1), self.resampled[0])

    @cached_property
    def heading(self) -> str:
        """The focus, named so that a figure taken out of the report does not mislead."""
        if not self.verdict:
            return f"{self.focus}; clusters derived from C, not tested"
        name = count(self.focus.k, "cluster" if self.described else "group")
        if self.is_advised:
            name += f" of {self.focus.method}"
        elif self.is_chosen:
            name += ", chosen by the analyst"
        if self.status == "too_few":
            return f"{name}; NOT tested: too few {self.noun}s"
        return name if self.supported else f"{name}; NOT supported by the test"

    @cached_property
    def drawn(self) -> Ints:
        """The samples that pictures show: all, or MOST_DRAWN at random."""
        return np.sort(stream(0, "drawn").permutation(len(self.samples))[:MOST_DRAWN])

    @property
    def drawn_notes(self) -> list[str]:
        part = random_part(len(self.drawn), len(self.samples), f"{self.noun}s")
        return [f"The picture is {part}."] * (len(self.drawn) < len(self.samples))

    @cached_property
    def samples(self) -> list[str]:
        return self._by_sample(self.focus)["sample"].tolist()

    def components(self, table: str = "pca") -> dict[str, Floats]:
        """Give the drawn samples' scores on each principal component, by its title."""
        return {
            f"PC{place} ({percent(part['variance_share'].iloc[0])} of the variance)": (
                part["score"].to_numpy()[self.drawn]
            )
            for place, part in self.table(table).groupby("component")
        }

    def labels(self, solution: Solution) -> Ints:
        """Each sample's cluster, or 0. For imported runs they are derived from C."""
        return self._by_sample(solution)["cluster"].to_numpy(float, na_value=0).astype(np.int64)

    def order(self, solution: Solution) -> Ints:
        """The drawn samples by cluster, the firmest first. By C itself, noise would look blocky."""
        labels = self.labels(solution)
        consensus = self._by_sample(solution)["consensus"].to_numpy(float, na_value=-1)
        order = np.lexsort((-consensus, labels, labels == 0))
        return order[np.isin(order, self.drawn)]

    def collapsed(self, solution: Solution) -> bool:
        """Whether the method mostly gives one cluster, which makes it look perfectly stable."""
        summary = self.row("consensus", **solution._asdict())
        if summary is None or summary["mean_clusters"] is None:
            return False
        return summary["mean_clusters"] < 1.5 or self.labels(solution).max() == 1

    def _by_sample(self, solution: Solution) -> Any:
        name = "sample_consensus" if solution in self.resampled else "partitions"
        return self.table(name, **solution._asdict())

    def _solutions(self, name: str) -> list[Solution]:
        pairs = self.table(name)[["method", "k"]].drop_duplicates()
        return [Solution(method, int(k)) for method, k in pairs.itertuples(index=False)]


@contextmanager
def presenting(
    annotation: Path, tables: Path, verdict: list[Path], looks: Any = None
) -> Iterator[Outcome]:
    """A fault in showing the results loses none of them, so its message says where they are."""
    try:
        yield Outcome.read(annotation, tables, verdict, looks)
    except Exception as error:
        print_exc()
        answer = "".join(f", and the answer is in {folder / VERDICT}" for folder in verdict)
        raise CoassignError(
            f"The report could not be made ({type(error).__name__}: {error}). No result is lost: "
            f"the finished tables are in {tables / 'tables'}{answer}."
        ) from error
