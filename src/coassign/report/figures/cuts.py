"""How the tree divides the samples, from k = 2 on. It never shows survival."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from coassign.arrays import Ints
from coassign.notes.grades import UNGRADED
from coassign.report.colours import ABSENT, MUTED, Key, ink_on
from coassign.report.cut_rows import ShownCut, shown_cuts
from coassign.report.figures.canvas import TWO_COLUMNS, Canvas, drawable
from coassign.report.outcome import Outcome
from coassign.report.tracks import level_track

_GRADES = {
    "distinct": Key("distinct", "#08519c"),
    "overlapping": Key("overlapping", "#9ecae1"),
    "unstable": Key("unstable", "#f3ddc0"),
    None: Key(UNGRADED, "#b4bac1"),
}
_MOST_CLASSES = 2
# Inches.
_ROW, _LEFT, _AGREEMENT, _TOP = 0.24, 1.45, 0.95, 0.4


def cut_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Draw a bar for each cut, in which each sample keeps its place, and the classes below."""
    if not (cuts := shown_cuts(outcome)):
        return
    labels = [outcome.table("cuts", k=cut.k)["cluster"].to_numpy(int, na_value=0) for cut in cuts]
    names = list(cuts[0].agreement)[:_MOST_CLASSES]
    tracks = [level_track(name, outcome.sheet.classes[name].texts) for name in names]
    order = np.lexsort([*(each.codes for each in tracks[::-1]), *map(_outliers_last, labels[::-1])])
    rows, size, right = len(cuts) + len(tracks), len(order), 0.15 + _AGREEMENT * len(names)
    canvas = Canvas("cuts", 1, (TWO_COLUMNS, _ROW * rows + _TOP + 0.1))
    canvas.row_names = _LEFT - 0.02, 0
    axes = canvas.panel("cuts", margins=(_LEFT, 0.1, right, _TOP))
    axes.set_axis_off()
    margin = size / (TWO_COLUMNS - _LEFT - right)
    centred: dict[str, Any] = {"va": "center", "size": 6.5}
    for row, (cut, own) in enumerate(zip(cuts, labels, strict=True)):
        _draw_cut(axes, row, cut, own[order])
        title = ", ".join(filter(None, [f"k = {cut.k}", cut.role]))
        weight = "bold" if cut.role else "normal"
        axes.text(-0.08 * margin, row, title, ha="right", weight=weight, **centred)
        for place, name in enumerate(names):
            text = "" if (value := cut.agreement.get(name)) is None else f"{value:.2f}"
            axes.text(size + (place + 0.5) * _AGREEMENT * margin, row, text, ha="center", **centred)
    for place, track in enumerate(tracks):
        row = len(cuts) + place
        colours = to_rgba_array(track.palette)[track.codes[order]][None]
        extent = (0, size, row + 0.4, row - 0.2)
        axes.imshow(colours, extent=extent, aspect="auto", interpolation="nearest")
        axes.text(-0.08 * margin, row + 0.1, drawable(track.name, 18), ha="right", **centred)
        heading, x = (
            f"match with\n{drawable(track.name, 13)}",
            size + (place + 0.5) * _AGREEMENT * margin,
        )
        axes.text(x, -0.6, heading, ha="center", va="bottom", size=6, color=MUTED)
    axes.set(xlim=(0, size), ylim=(rows - 0.5, -0.5))
    present = {row["grade"] for cut in cuts for row in cut.clusters}
    keys = [key for grade, key in _GRADES.items() if grade in present]
    canvas.legend("grade", keys + [Key("no cluster", ABSENT)] * any(0 in each for each in labels))
    for track in tracks:
        canvas.legend(track.name, track.keys)
    canvas.table = outcome.table("cut_clusters")
    yield canvas


def _outliers_last(labels: Ints) -> Ints:
    return np.where(labels > 0, labels, labels.max() + 1)


def _draw_cut(axes: Axes, row: int, cut: ShownCut, labels: Ints) -> None:
    """Draw each stretch of one cluster. A sample that another cut leaves out can lie by itself."""
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    widths, clusters = np.diff(starts, append=len(labels)), labels[starts]
    palette = [ABSENT, *(_GRADES[each["grade"]].colour for each in cut.clusters)]
    colours = [palette[cluster] for cluster in clusters]
    axes.barh(row, widths, 0.84, starts, color=colours, edgecolor="white", linewidth=1)
    for each in cut.clusters:
        widest = np.where(clusters == each["cluster"], widths, 0).argmax()
        if widths[widest] >= 0.013 * len(text := str(each["size"])) * len(labels):
            x, ink = starts[widest] + widths[widest] / 2, ink_on(colours[widest])
            axes.text(x, row, text, ha="center", va="center", size=6, color=ink)
