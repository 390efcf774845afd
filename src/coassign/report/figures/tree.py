"""The verdict's levels, from the coarsest on the left to the finest on the right."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from coassign.report.colours import MUTED, ink_on
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable
from coassign.report.nesting import commonest_classes, tree
from coassign.report.outcome import Outcome
from coassign.report.tracks import cluster_track

# Inches, which are also the axes' units.
_ROW, _COLUMN, _CLASSES, _HEAD = 0.2, 0.85, 2.3, 0.55


def tree_figures(outcome: Outcome) -> Iterator[Canvas]:
    """One figure, or none where there is at most one level. Each finest cluster has a row."""
    if len(levels := outcome.levels) < 2:
        return
    rows, column = tree(levels, outcome.key), next(iter(outcome.sheet.classes), None)
    leaves, right = rows[-1], _COLUMN * len(rows)
    width, height = (
        max(ONE_COLUMN, right + 0.3 + _CLASSES * bool(column)),
        _ROW * len(leaves) + _HEAD,
    )
    canvas = Canvas("levels", 1, (width, height), about=outcome.heading)
    listed = [
        (len(node.path), node.cluster, (None, *node.path)[-2], node.size)
        for row in rows
        for node in row
    ]
    canvas.table = pd.DataFrame(
        listed, columns=["level", "cluster", "parent", "samples"], dtype=object
    )
    axes = canvas.panel("levels", margins=(0, 0, 0, 0))
    axes.set(xlim=(-0.2, width - 0.2), ylim=(height - _HEAD, -_HEAD))
    axes.set_axis_off()
    heights: dict[tuple[int, ...], float] = {}
    for depth, (level, nodes) in enumerate(zip(levels, rows, strict=True)):
        x, weight = _COLUMN * depth, "bold" if level.headline else "normal"
        axes.text(x, -0.2, f"k = {level.k}", weight=weight)
        if level.headline:
            axes.text(x, -0.36, "headline", weight=weight)
            axes.axvspan(x - 0.08, x + _COLUMN - 0.2, color="#f1f3f5", linewidth=0)
        for node in nodes:
            own = [i for i, leaf in enumerate(leaves) if leaf.path[: depth + 1] == node.path]
            y = heights[node.path] = _ROW * float(np.mean(own))
            if depth:
                start = heights[node.path[:-1]]
                across = [x - 0.24, x - 0.12, x - 0.12, x]
                axes.plot(across, [start, start, y, y], color=MUTED, linewidth=0.7)
            box = {"boxstyle": "round,pad=0.2", "color": node.colour, "linewidth": 0}
            style: dict[str, Any] = {
                "size": 6,
                "ha": "center",
                "va": "center",
                "color": ink_on(node.colour),
            }
            axes.text(x + 0.07, y, str(node.cluster), bbox=box, **style)
            axes.text(x + 0.2, y, f"({node.size:,})", size=6.5, va="center", weight=weight)
    if column:
        axes.text(right - 0.1, -0.2, f"commonest {drawable(column, 20)}", color=MUTED)
        classes = commonest_classes(outcome, len(leaves), column)
        for leaf in (leaf for leaf in leaves if leaf.cluster in classes):
            name, samples = classes[leaf.cluster]
            text = f"{drawable(name, 28)} ({samples:,})"
            axes.text(right - 0.1, heights[leaf.path], text, size=6.5, va="center")
    if outcome.looks:
        canvas.legend("headline", cluster_track(outcome).keys)
    canvas.notes.append(f"Brackets hold numbers of {outcome.noun}s.")
    yield canvas
