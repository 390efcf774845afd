"""The dot plot of the leading gene sets."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib import colormaps

from coassign.profiling.enrichment import LEVEL, MOST_LEADING
from coassign.report.colours import ABSENT, INK, MUTED
from coassign.report.figures.canvas import ONE_COLUMN, TWO_COLUMNS, Canvas, drawable
from coassign.report.figures.heatmaps import draw_scale
from coassign.report.gene_sets_text import leading_sets, set_label
from coassign.report.outcome import Outcome

# Inches, and the area in square points of the largest dot.
_ROW, _COLUMN, _LETTER, _FULL_DOT = 0.3, 0.3, 0.062, 90
_MOST_SETS, _LINE = 24, 32
_SMALLEST_Q = 1e-10


def gene_set_figures(outcome: Outcome) -> Iterator[Canvas]:
    """A row for each leading set, and a column for each cluster."""
    groups = leading_sets(outcome, _MOST_SETS, MOST_LEADING)
    labels = {(row["set"], row["view"]): set_label(outcome, row) for g in groups for row in g.rows}
    if not labels:
        return
    clusters = list(dict.fromkeys(group.cluster for group in groups))
    heads = [drawable(outcome.key(c).label, 18) if c else "gradient" for c in clusters]
    # Two short lines leave the dots room on a phone.
    names = [
        fill(drawable(label, 200), _LINE, max_lines=2, placeholder="…") for label in labels.values()
    ]
    is_turned = len(heads) > 1 and max(map(len, heads)) > 3
    left = 0.25 + _LETTER * max(len(line) for name in names for line in name.split("\n"))
    below = 0.95 + is_turned * _LETTER * max(map(len, heads))
    width = float(np.clip(left + _COLUMN * len(heads) + 0.5, ONE_COLUMN, TWO_COLUMNS))
    about = outcome.heading if clusters[0] else ""
    canvas = Canvas("gene_sets", 1, (width, below + _ROW * len(names) + 0.15), about=about)
    canvas.row_names = left, 0.5
    axes = canvas.panel("gene_sets", margins=(left, below, 0.2, 0.15))

    table = outcome.table("enrichment")
    keys = pd.MultiIndex.from_frame(table[["set", "view"]])
    down = pd.MultiIndex.from_tuples(labels).get_indexer(keys)
    canvas.table, down = table[down >= 0], down[down >= 0]
    across, q_values = canvas.table["cluster"].fillna(1) - 1, canvas.table["q_value"].to_numpy()
    heights, ends = _heights(canvas.table)
    scale, borders = colormaps["RdBu_r"], [INK if q <= LEVEL else ABSENT for q in q_values]
    axes.scatter(across, down, _area(q_values), scale(heights), edgecolors=borders, linewidths=0.4)
    axes.set_xticks(range(len(heads)), heads, rotation=90 * is_turned, color=INK)
    axes.set_yticks(range(len(names)), names, color=INK, linespacing=0.95)
    axes.set(xlim=(-0.6, len(heads) - 0.4), ylim=(len(names) - 0.4, -0.6))

    draw_scale(canvas, scale, ends, 0.2, 1.5)
    key = canvas.axes(2.0, 0.26, 2.0, 0.2)
    key.set(xlim=(-0.5, 3.5), yticks=[], frame_on=False)
    key.scatter(range(4), [0] * 4, _area(np.array([1, LEVEL, 1e-5, 0])), MUTED, linewidths=0)
    key.set_xticks(range(4), ["q = 1", str(LEVEL), "1e-5", "≤ 1e-10"], size=6, color=INK)
    key.tick_params(length=0, pad=1)
    yield canvas


def _area(q_values: np.ndarray) -> np.ndarray:
    return _FULL_DOT * (0.08 + 0.92 * np.log(q_values.clip(_SMALLEST_Q)) / np.log(_SMALLEST_Q))


def _heights(rows: pd.DataFrame) -> tuple[np.ndarray, tuple[str, str]]:
    """Give each effect's place on a scale with no effect in its middle, and the scale's ends."""
    effects = rows["effect"].to_numpy(float)
    if rows["overlap"].isna().all():
        most = np.abs(effects).max()
        return 0.5 + effects / most / 2, ("lower", f"higher by {most:.2g}")
    most = effects.max()
    logs = np.log(effects.clip(1 / most)) / np.log(most)
    return 0.5 + logs / 2, ("fewer", f"{most:.3g} times chance")
