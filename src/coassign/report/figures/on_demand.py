"""The report's figures for a Python caller, who has results in memory and no finished run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib import style
from matplotlib.figure import Figure

from coassign.arrays import Tables
from coassign.clustering.labels import Clustering
from coassign.coclustering.tables import consensus_tables
from coassign.errors import CoassignError
from coassign.report.blocks import MOST_ROWS, blocks_of
from coassign.report.figures.canvas import STYLE, Canvas
from coassign.report.figures.every_k import matrices_figure
from coassign.report.figures.heatmaps import consensus_figure
from coassign.report.figures.scatter import sample_figures
from coassign.report.outcome import Outcome, Solution
from coassign.store.tables import write_tables
from coassign.study.dataset import Annotation
from coassign.study.in_memory import bare_annotation
from coassign.verdict.record import Verdict

_DOUBTS = {
    None: "; not tested",
    "too_few": "; NOT tested: too few samples",
    "none": "; NOT supported by the test",
}
_NOTEBOOK_DPI = 130


def consensus_plot(
    clustering: Clustering, samples: Sequence[str], k: int | None, status: str | None
) -> Figure:
    """Draw C beside E at this k, or else C at every k. `status` is the verdict's, if any."""
    assert clustering.runs
    runs, method = clustering.runs, clustering.method
    ks, doubt = list(runs.labels) if k is None else [k], _DOUBTS.get(status, "")
    tables = consensus_tables(clustering.at(ks), samples)
    with _drawing(tables, bare_annotation(), None) as outcome:
        labels = {each: outcome.labels(Solution(method, each)) for each in ks}
        orders = {each: outcome.order(Solution(method, each)) for each in ks}
        blocks = {j: blocks_of(runs.counted(j), orders[j], labels[j], MOST_ROWS) for j in ks}
        if k is None:
            canvas = matrices_figure(blocks, labels, about=method + doubt)
            canvas.notes += outcome.drawn_notes
            return _whole(canvas)
        outcome.described, outcome.focus = True, Solution(method, k)
        outcome.heading = f"{outcome.focus}{doubt}"
        return _whole(consensus_figure(outcome, blocks[k]))


def answer_plot(tables: Tables, annotation: Annotation, verdict: Verdict) -> Figure:
    """Draw the samples on their principal components, as the report's first screen does."""
    with _drawing(tables, annotation, verdict) as outcome:
        if canvas := next(sample_figures(outcome, annotation.features_read, False), None):
            return _whole(canvas)
    raise CoassignError("There is nothing to draw: no complete feature varies.")


@contextmanager
def _drawing(tables: Tables, annotation: Annotation, verdict: Verdict | None) -> Iterator[Outcome]:
    """Take the report's style, and leave the caller's as it was."""
    with TemporaryDirectory() as folder, style.context(["default", STYLE]):
        write_tables(Path(folder, "tables"), tables)
        yield Outcome(annotation, Path(folder), verdict)


class _Shown(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", dpi=_NOTEBOOK_DPI)
        return picture.getvalue()


def _whole(canvas: Canvas) -> Figure:
    figure = canvas.whole()
    figure.__class__ = _Shown
    figure.set_dpi(_NOTEBOOK_DPI)
    # Ticks take their style when they are first drawn.
    figure.draw_without_rendering()
    return figure
