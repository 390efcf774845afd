"""How the clusters of the user's partitions split, from the coarsest to the finest."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coassign.errors import natural
from coassign.report.colours import INK, OTHER, Key
from coassign.report.figures.canvas import ONE_COLUMN, TWO_COLUMNS, Canvas, drawable
from coassign.report.outcome import Outcome, Solution

_APART, _UNPROVEN = "#0072b2", "#d55e00"
_LEAST_SHARE = 0.1
"""Of a cluster, that must come from a coarser one for a line to be drawn."""
# Inches, which are also the axes' units.
_ROW, _COLUMN, _HEAD = 0.24, 1.5, 0.55


def resolution_figures(outcome: Outcome) -> Iterator[Canvas]:
    """One figure, or none unless two partitions were judged."""
    names = list(dict.fromkeys(outcome.table("own_clusters")["method"]))
    if len(names) < 2:
        return
    columns = [outcome.rows("own_clusters", method=name) for name in names]
    width = float(np.clip(_COLUMN * len(names), ONE_COLUMN, TWO_COLUMNS))
    step, height = width / len(names), _ROW * max(6, *map(len, columns))
    canvas = Canvas("resolutions", 1, (width, height + _HEAD + 0.1))
    axes = canvas.panel("resolutions", margins=(0, 0, 0, 0))
    axes.set(xlim=(-0.3, width - 0.3), ylim=(height + 0.1, -_HEAD))
    axes.set_axis_off()
    before: dict[int, float] = {}
    above = np.zeros(len(outcome.samples), int)
    for place, (name, clusters) in enumerate(zip(names, columns, strict=True)):
        x, labels = step * place, outcome.labels(Solution(name, len(clusters)))
        is_best = bool(outcome.rows("own_partitions", method=name, recommended=True))
        letters, weight = int(step * 13), "bold" if is_best else "normal"
        axes.text(x - 0.15, -0.33, drawable(name, letters), weight=weight)
        axes.text(x - 0.15, -0.17, "recommended" if is_best else f"k = {len(clusters)}", size=6)
        if is_best:
            axes.axvspan(x - 0.22, x + step - 0.3, color="#f1f3f5", linewidth=0, zorder=0)
        clusters.sort(key=lambda row: (before.get(row["parent"], 0), natural(row["label"])))
        heights = {r["cluster"]: height * (i + 0.5) / len(clusters) for i, r in enumerate(clusters)}
        for row in clusters:
            y = heights[row["cluster"]]
            for parent, inside in enumerate(np.bincount(above[labels == row["cluster"]])[1:], 1):
                is_main = parent == row["parent"]
                if is_main or inside >= _LEAST_SHARE * row["size"]:
                    style = _line(row["split_apart"] if is_main else None, inside / row["size"])
                    axes.plot([x - step, x], [before[parent], y], zorder=1, **style)
            size = 12 + 150 * (row["size"] / len(labels)) ** 0.5
            fill, rim = (_APART, _APART) if row["apart"] else ("white", _UNPROVEN)
            axes.scatter([x], [y], size, fill, edgecolors=rim, linewidths=1, zorder=2)
            backing = {"pad": 0.5, "color": "white", "alpha": 0.9, "linewidth": 0}
            text = drawable(row["label"], letters - 2)
            axes.text(x + 0.14, y, text, va="center", size=6.5, color=INK, bbox=backing)
        before, above = heights, labels
    canvas.legend("cluster", [Key("apart from all", _APART, "●"), Key("not so", _UNPROVEN, "○")])
    splits = {"supported": _APART, "not supported": _UNPROVEN, "none, or untested": OTHER}
    canvas.legend("split", [Key(label, colour, "▬") for label, colour in splits.items()])
    canvas.table = outcome.table("own_clusters")
    yield canvas


def _line(is_apart: bool | None, share: float) -> dict[str, Any]:
    colour = OTHER if is_apart is None else _APART if is_apart else _UNPROVEN
    return {"color": colour, "lw": 0.3 + 1.3 * share, "ls": "--" if is_apart is False else "-"}
