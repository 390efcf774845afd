"""Figures of one number a sample: its quality, and the technical columns."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from coassign.report.colours import INK, MARKERS, MUTED, Key
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable, label_points
from coassign.report.figures.scatter import THIRD, TITLED, area, jitter
from coassign.report.outcome import Outcome
from coassign.report.tracks import numeric_columns

_MEASURES = {
    "library_size": "Library size",
    "features_detected": "Features detected",
    "missing_share": "Share missing",
    "top_share": "Share in the top 50 features",
    "correlation": "Median correlation with the others",
}
_FLAGS = {
    "failed": Key("failed", "#882255", "▼"),
    "dissimilar": Key("dissimilar", "#332288", "◆"),
    "mislabelled": Key("possibly mislabelled", "#117733", "■"),
}
_MOST_NAMED = 5


def quality_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Give one figure with a panel for each measure of quality, if there is any."""
    table = outcome.table("quality")
    shown = (
        table["sample"].isin([outcome.samples[i] for i in outcome.drawn]) | table["flag"].notna()
    )
    table = table[shown].reset_index(drop=True)
    if not (names := [name for name in _MEASURES if table[name].notna().any()]):
        return
    canvas = Canvas("quality", len(names), (THIRD[0] if len(names) > 2 else ONE_COLUMN, 2.2))
    flagged = table.dropna(subset="flag")
    for name in names:
        axes, sound = canvas.panel(name, _MEASURES[name], margins=TITLED), table["flag"].isna()
        axes.scatter(
            table.index[sound] + 1, table[name][sound], 0.6 * area(len(table)), MUTED, lw=0
        )
        for flag, own in flagged.groupby("flag"):
            key = _FLAGS[flag]
            axes.scatter(own.index + 1, own[name], 16, key.colour, marker=MARKERS[key.glyph], lw=0)
        axes.set_xlabel(f"{outcome.noun}s, in the matrix's order")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        known = flagged.dropna(subset=name)
        if 0 < len(known) <= _MOST_NAMED:
            axes.margins(0.12, 0.15)
            labels = (
                (drawable(row["sample"], 12), i + 1, row[name], INK) for i, row in known.iterrows()
            )
            label_points(axes, labels, np.c_[table.index + 1, table[name].fillna(0)], 6, "normal")
    canvas.legend("", [key for flag, key in _FLAGS.items() if (flagged["flag"] == flag).any()])
    canvas.table = table.dropna(axis=1, how="all")
    canvas.notes += outcome.drawn_notes
    yield canvas


def technical_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Give one figure of the technical amounts by cluster, if there are any."""
    if not (columns := {k: v[outcome.drawn] for k, v in numeric_columns(outcome).items()}):
        return
    labels = outcome.labels(outcome.focus)[outcome.drawn]
    cell = (THIRD[0] if len(columns) > 2 else ONE_COLUMN, 2.6)
    canvas = Canvas("technical", len(columns), cell, about=outcome.heading)
    for name, values in columns.items():
        axes = canvas.panel(name, name, margins=TITLED)
        for cluster in np.unique(labels[(labels > 0) & ~np.isnan(values)]):
            own = values[(labels == cluster) & ~np.isnan(values)]
            places, colour = cluster + 0.5 * jitter(len(own)), outcome.key(cluster).colour
            axes.scatter(places, own, 0.7 * area(len(labels)), colour, linewidths=0)
            axes.hlines(np.median(own), cluster - 0.35, cluster + 0.35, INK)
        axes.set_xlabel("cluster" if outcome.described else "candidate cluster")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    samples = {
        "sample": [outcome.samples[i] for i in outcome.drawn],
        "cluster": [label or None for label in labels.tolist()],
    }
    canvas.table = pd.concat([pd.DataFrame(samples), pd.DataFrame(columns)], axis=1)
    canvas.notes += outcome.drawn_notes
    yield canvas
