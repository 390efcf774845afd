"""Figures of the user's own columns: the variance that each explains, and who resembles whom."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter

from coassign.arrays import Matrix
from coassign.errors import Undefined, random_part
from coassign.report.colours import BLUES, INK, MUTED, OTHER, Key
from coassign.report.figures.canvas import ONE_COLUMN, SMALLEST_TEXT, Canvas, drawable
from coassign.report.figures.heatmaps import (
    BELOW,
    LEFT,
    SIDE,
    TRACK,
    draw_scale,
    label_square,
    show_cells,
)
from coassign.report.groups_text import p_text
from coassign.report.outcome import Outcome
from coassign.report.tracks import MOST_COLUMNS, cluster_track, tracks_of
from coassign.report.wording import percent, share
from coassign.streams import stream
from coassign.study.correlation import correlation_tree

_MOST_SHOWN = 200
# Inches.
_TREE, _BAR = 0.6, 0.3
_ROLES = {"class": Key("known class", BLUES[3]), "technical": Key("technical", OTHER)}


def variance_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Give one figure with a bar for each column, or none where no column has a share."""
    rows = outcome.rows("factors")
    if all(row["r2"] is None for row in rows):
        return
    canvas = Canvas("variance", 1, (ONE_COLUMN, 0.6 + _BAR * len(rows)))
    axes = canvas.panel("variance", margins=(1.3, 0.45, 0.2, 0.1))
    shares = [row["r2"] or 0 for row in rows]
    axes.barh(range(len(rows)), shares, 0.7, color=[_ROLES[row["role"]].colour for row in rows])
    for place, row in enumerate(rows):
        text = "not known" if row["r2"] is None else percent(row["r2"])
        text += f", {p_text(row)}" if row["p_value"] else ""
        axes.text(shares[place], place, f" {text}", va="center", size=SMALLEST_TEXT)
    axes.set_yticks(range(len(rows)), [drawable(row["column"], 18) for row in rows], color=INK)
    axes.set(xlabel="variance explained", ylim=(len(rows) - 0.5, -0.5))
    axes.set_xlim(0, 1.6 * max(*shares, 0.05))
    axes.set_xticks([x for x in axes.xaxis.get_majorticklocs()[:-1] if x <= 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    if len({row["role"] for row in rows}) > 1:
        canvas.legend("", list(_ROLES.values()))
    canvas.table = outcome.table("factors")[["column", "role", "r2", "p_value"]]
    yield canvas


def correlation_figures(outcome: Outcome, matrix: Matrix) -> Iterator[Canvas]:
    """Give the heat map of correlations with its tree, where the settings name some factor."""
    sheet, size = outcome.sheet, len(outcome.samples)
    if not (tracks := tracks_of({**sheet.classes, **sheet.technical})[:MOST_COLUMNS]):
        return
    shown = np.sort(stream(0, "drawn").permutation(size)[:_MOST_SHOWN])
    try:
        tree = correlation_tree(matrix.values[shown])
    except Undefined:
        return
    tracks = [cluster_track(outcome)] * outcome.described + tracks
    order, bars = shown[tree.order], TRACK * len(tracks)
    cell = (LEFT + SIDE + 0.1, BELOW + SIDE + bars + _TREE + 0.1)
    canvas = Canvas("correlation", 1, cell)
    cells = tree.correlations[np.ix_(tree.order, tree.order)]
    axes = canvas.panel("correlation", margins=(LEFT, BELOW, 0.1, bars + _TREE + 0.1))
    others = cells[~np.eye(len(cells), dtype=bool)]
    low, high, scale = others.min(), others.max(), colormaps["Blues"]
    show_cells(axes, scale(((cells - low) / ((high - low) or 1)).clip(0, 1), bytes=True))
    draw_scale(canvas, scale, (f"r = {share(low)}", f"{share(high)} or more"), LEFT, SIDE)
    label_square(canvas, outcome, tracks, order, np.arange(len(order) + 1))
    above = canvas.axes(LEFT, BELOW + SIDE + bars, SIDE, _TREE)
    above.add_collection(LineCollection(list(tree.branches), colors=MUTED, linewidths=0.5))
    above.set(xlim=(0, len(order)), ylim=(0, 1.03 * tree.branches[..., 1].max() or 1))
    above.set_axis_off()
    if len(shown) < size:
        canvas.notes.append(f"The picture is {random_part(len(shown), size, f'{outcome.noun}s')}.")
    names = [outcome.samples[i] for i in order]
    square = pd.DataFrame(cells.round(4), names, names)
    canvas.table = square.reset_index(names=outcome.noun, allow_duplicates=True)
    yield canvas
