"""New samples on the principal components of the old ones, and the markers in both cohorts."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from coassign.arrays import Row
from coassign.pca import principal_components
from coassign.report.colours import ABSENT, INK, MARKERS, MUTED, Key, tint
from coassign.report.figures.canvas import ONE_COLUMN, Canvas
from coassign.report.figures.scatter import MARGINS, area, jitter
from coassign.report.findings import Findings
from coassign.report.outcome import MOST_DRAWN
from coassign.report.wording import percent
from coassign.transfer.assignment import Assignment


def arrivals_figure(assignment: Assignment, findings: Findings) -> Canvas:
    components, labels = principal_components(assignment.old, 2), assignment.answer.clusters
    assert labels is not None
    placed, everyone = np.flatnonzero(assignment.placed), np.arange(len(labels))
    old_rows, rows = (each[:: 1 + len(each) // (MOST_DRAWN + 1)] for each in (everyone, placed))
    old, new = (
        components.scores[old_rows],
        (assignment.values[rows] - components.mean) @ components.axes.T,
    )
    if len(components.axes) < 2:
        old, new = (np.c_[each, jitter(len(each))] for each in (old, new))
    clusters, doubted = assignment.headline.clusters[rows], assignment.doubted[rows]
    canvas = Canvas("arrivals", 1, (ONE_COLUMN, 3.5))
    axes, keys = (
        canvas.panel("arrivals", margins=MARGINS),
        [findings.key(c) for c in range(1, labels.max() + 1)],
    )
    pale = np.array([ABSENT, *(tint(key.colour, 0.7) for key in keys)])[labels[old_rows].clip(0)]
    axes.scatter(old[:, 0], old[:, 1], 0.7 * area(len(old)), pale, linewidths=0)
    for cluster, key in enumerate(keys, start=1):
        if (own := clusters == cluster).any():
            fills, marker = np.where(doubted[own], "#ffffff", key.colour), MARKERS[key.glyph]
            across, up = new[own].T
            axes.scatter(across, up, area(len(rows)), fills, marker=marker, ec=key.colour, lw=0.8)
    for place, label in enumerate((axes.set_xlabel, axes.set_ylabel)[: len(components.axes)]):
        label(f"PC{place + 1} ({percent(components.shares[place])} of the old variance)")
    axes.locator_params(nbins=5)
    canvas.legend("cluster", keys + [Key("doubted", INK, "○")] * bool(doubted.any()))
    if len(rows) < len(placed) or len(old_rows) < len(labels):
        canvas.notes.append(
            f"At most {MOST_DRAWN:,} evenly spaced samples of each cohort are drawn."
        )
    shown = {"sample": [assignment.samples[i] for i in rows], "cluster": clusters, "doubt": doubted}
    canvas.table = pd.DataFrame(shown | {"PC1": new[:, 0], "PC2": new[:, 1]})
    return canvas


def agreement_figures(markers: Sequence[Row], findings: Findings) -> Iterator[Canvas]:
    """Draw each marker's effect in the new cohort against that in the old."""
    table = pd.DataFrame([row for row in markers if row["same_way"] is not None])
    if table.empty:
        return
    canvas = Canvas("marker_agreement", 1, (ONE_COLUMN, 3.5))
    axes, keys = canvas.panel("marker_agreement", margins=MARGINS), []
    for cluster, own in table.groupby("cluster"):
        keys.append(key := findings.key(cluster))
        effects = own["old_effect"], own["new_effect"]
        axes.scatter(*effects, area(len(table)), key.colour, marker=MARKERS[key.glyph], lw=0)
    for line in (axes.axhline, axes.axvline):
        line(0, color=MUTED, lw=0.6, ls=":")
    axes.set(xlabel="Cohen's d in the old cohort", ylabel="Cohen's d in the new cohort")
    axes.locator_params(nbins=5)
    canvas.legend("marker of cluster", keys)
    canvas.table = table
    yield canvas
