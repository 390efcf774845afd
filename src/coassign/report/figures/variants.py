"""Which clusters and samples survive other preprocessing, or show in each view."""

from collections.abc import Iterator

import numpy as np
from matplotlib.colors import to_rgba_array

from coassign.report.colours import ABSENT, OTHER, Key, tint
from coassign.report.figures.canvas import TWO_COLUMNS, Canvas, drawable
from coassign.report.figures.heatmaps import name_rows, show_cells
from coassign.report.outcome import Outcome
from coassign.report.tracks import cluster_track

_ROW, _LEFT, _RIGHT, _SPLIT = 0.26, 2.2, 1.9, 0.55


def variant_figures(outcome: Outcome) -> Iterator[Canvas]:
    """One, where there are clusters and some variant or view has a verdict."""
    name, column = ("views", "view") if len(outcome.table("views")) else ("sensitivity", "variant")
    variants = [row for row in outcome.rows(name) if row["status"]]
    if not (variants and outcome.described):
        return
    track, order = cluster_track(outcome), outcome.order(outcome.focus)
    main, names = track.codes[order], [outcome.samples[i] for i in order]
    strips, notes = [np.array(track.palette)[main]], [f"k = {outcome.focus.k}"]
    for row in variants:
        own = (
            outcome.table("variant_samples", variant=row[column]).set_index("sample").reindex(names)
        )
        colours = np.where(own["variant"].isna(), "#ffffff", ABSENT).astype(object)
        if (own["cluster"] > 1).any():
            labels = own["cluster"].to_numpy(float, na_value=0)
            for cluster in np.unique(labels[labels > 0]):
                members = labels == cluster
                # It takes the colour of the main cluster that most of it comes from.
                colour = track.palette[np.bincount(main[members]).argmax()]
                matches = own["stays"][members].eq(True).any()
                colours[members] = colour if matches else tint(colour, _SPLIT)
        strips.append(colours)
        found = f"k = {row['k']}, agreement {row['ari']:.2f}" if row["ari"] is not None else None
        if row["ari_chosen"] is not None:
            found = f"agreement {row['ari_chosen']:.2f}"
        notes.append(found or {"gradient": "a gradient"}.get(row["pattern"], "no clusters"))
    height = _ROW * len(strips)
    canvas = Canvas(name, 1, (TWO_COLUMNS, height + 0.25), about=outcome.heading)
    axes = canvas.panel(name, margins=(_LEFT, 0.1, _RIGHT, 0.15))
    show_cells(axes, np.array([to_rgba_array(list(strip)) for strip in strips]), frame=False)
    axes.hlines(np.arange(len(strips) - 1) + 0.5, -0.5, len(order) - 0.5, "white", lw=3)
    titles = ["all views" if name == "views" else "main result", *(row[column] for row in variants)]
    name_rows(canvas, [drawable(title, 32) for title in titles], _LEFT, 0.1, height)
    for place, note in enumerate(notes):
        middle = 0.1 + height - _ROW * (place + 0.5)
        canvas.write(TWO_COLUMNS - _RIGHT + 0.08, middle, note, size=6, va="center")
    canvas.legend(track.name, [key for key in track.keys if key.colour != ABSENT])
    canvas.legend(
        "",
        [Key("paler: split off", OTHER), Key("no cluster", ABSENT), Key("not in it", OTHER, "□")],
    )
    table = outcome.table("variant_samples")
    canvas.table = table[table["sample"].isin(names)]
    canvas.notes += outcome.drawn_notes
    yield canvas
