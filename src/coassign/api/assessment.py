"""The verdict as a Python caller gets it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from coassign.arrays import Row
from coassign.errors import CoassignError
from coassign.notes.grades import counted_grades
from coassign.report.notebook import as_html
from coassign.study.dataset import Annotation
from coassign.verdict import answer
from coassign.verdict.record import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    """What the report's first figure is drawn from. It holds no matrix."""

    tables: dict[str, list[Row]]
    annotation: Annotation
    verdict: Verdict


@dataclass(frozen=True, repr=False)
class Assessment(answer.Finding):
    """The verdict on one matrix, as `assess` gives it.

    Attributes
    ----------
    sentence : str
        The answer in words.
    status : {"structure", "none", "too_few"}
    pattern : {"clusters", "gradient", "none"}
    p_value : float or None
        One p-value for the whole search. None if there are too few samples to test.
    k : int
        The number of clusters, which is 1 without structure.
    labels : ndarray or Series
        Clusters from 1, largest first, and negative for outliers.
    assignments : DataFrame
        By sample, its `cluster`, the best cut as `candidate`, its `grade` and any `position`.
    cuts : dict
        The labels of every scored cut of the tree by its k, whatever the status.
    grades : dict
        For the graded cuts, whether each cluster is distinct, overlapping or unstable.
    finer : int or None
        The k of a finer cut to look at. It is an offer, and no claim.
    warnings : list
        As in verdict.json, each with its `kind`, its `message` and whether it is a `remark`.
    """

    _picture: Picture | None = field(default=None, compare=False)

    @property
    def doubts(self) -> list[str]:
        """The messages of the warnings that are more than remarks."""
        return [each.message for each in self.warnings if not each.remark]

    def plot(self) -> "Figure":
        """Draw the report's first figure: the answer on the first two principal components.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from coassign.report.figures.on_demand import answer_plot

        if not (picture := self._picture):
            raise CoassignError("Only what `assess` gave can be drawn.")
        return answer_plot(iter(picture.tables.items()), picture.annotation, picture.verdict)

    def __repr__(self) -> str:
        clusters = ", ".join(
            f"{row['samples']:,} ({row['grade']})" if row["grade"] else f"{row['samples']:,}"
            for row in self._clusters()
        )
        sizes = [f"Cluster sizes: {clusters}."] * bool(clusters)
        return "\n".join(
            [*self._sentences(), *sizes, *(f"Warning: {each}" for each in self.doubts)]
        )

    def _repr_html_(self) -> str:
        import pandas as pd

        table = pd.DataFrame(self._clusters())
        return as_html("Verdict", self._sentences(), self.doubts, table)

    def _sentences(self) -> list[str]:
        said = list(filter(None, [self.sentence, self.evidence.reach]))
        if k := self.finer:
            said.append(f"A finer cut to look at is .cuts[{k}]: {counted_grades(self.grades[k])}.")
        return said

    def _clusters(self) -> list[dict[str, Any]]:
        if self.status != "structure":
            return []
        labels, grades = np.asarray(self.labels), dict(enumerate(self.grades[self.cut_at], 1))
        return [
            {"cluster": each, "samples": int(np.sum(labels == each)), "grade": grades.get(each, "")}
            for each in range(1, self.k + 1)
        ]
