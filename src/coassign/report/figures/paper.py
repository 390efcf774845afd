"""The figures that a paper on consensus clusters shows, for the grouping that is described."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from coassign.errors import random_part
from coassign.report.blocks import Blocks
from coassign.report.colours import BLUES, GREYS
from coassign.report.figures.canvas import Canvas
from coassign.report.figures.every_k import area_figure, cdf_figure, matrices_figure
from coassign.report.figures.silhouettes import silhouette_figure
from coassign.report.outcome import Outcome, Solution
from coassign.report.tracks import cluster_track, column_tracks


def paper_figures(
    outcome: Outcome, ks: Sequence[int], blocks: Callable[[int], Blocks], every_method: bool
) -> Iterator[Iterator[Canvas]]:
    """Give groups that are drawn when iterated. `blocks` gives the described method's C at a k."""
    if len(ks) > 1:
        yield _matrices(outcome, ks, blocks)
    if len(ks) > 1 or every_method:
        yield _distributions(outcome, every_method)
    yield _silhouettes(outcome)


def _distributions(outcome: Outcome, every_method: bool) -> Iterator[Canvas]:
    only = {} if every_method else {"method": outcome.focus.method}
    marked = outcome.focus if outcome.described else None
    if len(curves := outcome.table("cdf", **only).dropna(subset="cdf")):
        yield cdf_figure(curves, marked)
    if len(areas := outcome.table("consensus", **only).dropna(subset="delta_area")):
        yield area_figure(areas[["method", "k", "area", "delta_area"]], marked)


def _matrices(
    outcome: Outcome, ks: Sequence[int], blocks: Callable[[int], Blocks]
) -> Iterator[Canvas]:
    method, by_k = outcome.focus.method, {k: blocks(k) for k in ks}
    labels = {k: outcome.labels(Solution(method, k)) for k in ks}
    described = replace(cluster_track(outcome), name=f"at k = {outcome.focus.k}")
    bars = [described] * outcome.described + column_tracks(outcome)
    about, shades = f"{method}; {outcome.heading}", BLUES if outcome.described else GREYS
    canvas = matrices_figure(by_k, labels, bars, about, shades)
    canvas.notes += outcome.drawn_notes
    rows = [(k, outcome.samples[i], labels[k][i] or None) for k in ks for i in by_k[k].order]
    canvas.table = pd.DataFrame(rows, columns=["k", "sample", "cluster"], dtype=object)
    yield canvas


def _silhouettes(outcome: Outcome) -> Iterator[Canvas]:
    rows = outcome.table("silhouettes", **outcome.focus._asdict())
    if rows.empty:
        return
    widths, labels = rows["width"].to_numpy(float), rows["cluster"].to_numpy(int)
    canvas = silhouette_figure(widths, labels, outcome.key, outcome.heading)
    if len(rows) < (clustered := int((outcome.labels(outcome.focus) > 0).sum())):
        canvas.notes.append(
            f"The widths are {random_part(len(rows), clustered, outcome.noun + 's')}."
        )
    canvas.table = rows
    yield canvas
