"""The usual figures of consensus clustering, which set every k side by side (Monti et al. 2003)."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from coassign.arrays import Ints
from coassign.report.blocks import Blocks
from coassign.report.colours import BLUES, INK, MUTED, Key, cluster_key
from coassign.report.figures.canvas import Canvas
from coassign.report.figures.curves import MEDIUM, SMALL
from coassign.report.figures.heatmaps import BELOW, TRACK, draw_pairs, draw_scale, draw_tracks
from coassign.report.tracks import Track

# Inches. Three panels fill the width of a page.
_LEFT, _SIDE, _RIGHT = 0.95, 2.0, 0.05


def matrices_figure(
    blocks: Mapping[int, Blocks],
    labels: Mapping[int, Ints],
    bars: Sequence[Track] = (),
    about: str = "",
    shades: Sequence[str] = BLUES,
) -> Canvas:
    """Draw C at each k, under a bar of that k's clusters and any further `bars`.

    Clusters count from 1. They are grey, since a colour would suggest a match from k to k.
    """
    above = 0.3 + TRACK * (1 + len(bars))
    cell = (_LEFT + _SIDE + _RIGHT, BELOW + _SIDE + above)
    canvas = Canvas("consensus_by_k", len(blocks), cell, 2 if len(blocks) == 4 else 3, about)
    for k, each in blocks.items():
        axes = canvas.panel(f"k = {k}", margins=(_LEFT, BELOW, _RIGHT, above))
        canvas.write(_LEFT + _SIDE / 2, cell[1] - 0.22, f"k = {k}", weight="bold", ha="center")
        scale = draw_pairs(canvas, axes, each, each.consensus, shades)
        draw_scale(canvas, scale, ("C = 0", "1"), _LEFT, _SIDE)
        palette = [cluster_key(cluster, False).colour for cluster in range(labels[k].max() + 1)]
        own = Track("at this k", labels[k].clip(0), palette or [cluster_key(0, False).colour], [])
        draw_tracks(canvas, [own, *bars], each.order, each.edges, (_LEFT, BELOW + _SIDE, _SIDE))
    if not all(each.exact for each in blocks.values()):
        canvas.notes.append("Neighbouring rows are averaged, so a cell is a mean over many pairs.")
    return canvas


def cdf_figure(table: Any, marked: tuple[str, int] | None = None) -> Canvas:
    """Draw the distribution of C at each k, with a panel for each method.

    `table` has the columns of cdf.tsv, and `marked` is a method and a k to set off.
    """
    ks = sorted(set(table["k"]))
    shades = colormaps["viridis"](np.linspace(0, 0.92, len(ks)))
    colours = dict(zip(ks, map(to_hex, shades), strict=True))
    canvas = _by_method("cdf", table)
    canvas.legend("k", [Key(str(k), colour, "━") for k, colour in colours.items()])
    for axes, method, rows in _panels(canvas):
        axes.axvspan(0.1, 0.9, color="#f1f3f5", linewidth=0)
        for k, curve in rows.groupby("k"):
            width = 2.4 if (method, k) == marked else 1
            axes.step(curve["consensus"], curve["cdf"], where="post", color=colours[k], lw=width)
            canvas.notes += [f"The thick line is k = {k}."] * ((method, k) == marked)
        axes.set(xlabel="C", ylabel="share of pairs", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    return canvas


def area_figure(table: Any, marked: tuple[str, int] | None = None) -> Canvas:
    """Draw the relative change in the area under that distribution, with a panel for each method.

    `table` has the columns `method`, `k` and `delta_area`.
    """
    canvas = _by_method("delta_area", table)
    for axes, method, rows in _panels(canvas):
        ks = range(rows["k"].min(), rows["k"].max() + 1)
        # A k without a value breaks the line.
        changes = rows.set_index("k")["delta_area"].reindex(ks).to_numpy(float)
        axes.axhline(0, color=MUTED, linewidth=0.4)
        axes.plot(ks, changes, "o-", color=INK)
        if marked and marked[0] == method and marked[1] in ks:
            axes.axvline(marked[1], color=MUTED, linewidth=0.9, linestyle=":", zorder=0)
            canvas.legend("", [Key(f"k = {marked[1]}, which is described", MUTED, "⋮")])
        axes.set(xlabel="k", ylabel="relative change in area", xlim=(ks[0] - 0.5, ks[-1] + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return canvas


def _by_method(name: str, table: Any) -> Canvas:
    methods = table["method"].nunique()
    canvas = Canvas(name, methods, MEDIUM if methods == 1 else SMALL, 4)
    canvas.table = table
    return canvas


def _panels(canvas: Canvas) -> Iterator[tuple[Axes, str, Any]]:
    for method, rows in canvas.table.groupby("method", sort=False):
        yield canvas.panel(method, method, margins=(0.6, 0.42, 0.12, 0.3)), method, rows
