"""The silhouette plot (Rousseeuw 1987)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from coassign.arrays import Floats, Ints
from coassign.report.colours import INK, MUTED, Key, cluster_key
from coassign.report.figures.canvas import ONE_COLUMN, SMALLEST_TEXT, Canvas, drawable

_MOST_STEPS = 1_000
"""For all clusters together. More bars than this would be thinner than a pixel."""


def silhouette_figure(
    widths: Floats,
    labels: Ints,
    key: Callable[[int], Key] = lambda cluster: cluster_key(cluster, True),
    about: str = "",
) -> Canvas:
    """Draw a bar for each sample, by cluster and widest first. `key` names and colours clusters."""
    clusters, sizes = np.unique(labels, return_counts=True)
    height = max(2.6, 0.24 * len(clusters))
    canvas = Canvas("silhouettes", 1, (ONE_COLUMN, height + 0.7), about=about)
    axes = canvas.panel("silhouettes", margins=(1.0, 0.45, 1.15, 0.25))
    # The gaps keep a line of text between the middles of two tiny clusters.
    gap = 0.13 * len(labels) / (height - 0.13 * len(clusters))
    tops = np.cumsum(sizes + gap) - sizes - gap / 2
    style: dict[str, Any] = {
        "transform": axes.get_yaxis_transform(),
        "va": "center",
        "size": SMALLEST_TEXT,
    }

    def write(y: float, name: str, cells: tuple[str, str], colour: str = INK) -> None:
        axes.text(-0.03, y, drawable(name, 14), ha="right", color=colour, **style)
        for x, cell in zip((1.22, 1.47), cells, strict=True):
            axes.text(x, y, cell, ha="right", color=colour, **style)

    for cluster, size, top in zip(clusters.tolist(), sizes.tolist(), tops, strict=True):
        own = np.sort(widths[labels == cluster])[::-1]
        steps = max(min(size, 2), size * min(_MOST_STEPS, len(labels)) // len(labels))
        shown = own[np.linspace(0, size - 1, steps).round().astype(int)]
        edges = np.linspace(top, top + size, steps + 1)
        axes.stairs(shown, edges, orientation="horizontal", fill=True, color=key(cluster).colour)
        write(top + size / 2, key(cluster).label, (f"{size:,}", f"{own.mean():.2f}"))
    write(-gap, "cluster", ("size", "mean"), MUTED)
    axes.axvline(0, color=MUTED, linewidth=0.6)
    axes.axvline(widths.mean(), color=INK, linewidth=0.9, linestyle=":")
    axes.set(xlabel="silhouette width", yticks=[], ylim=(sizes.sum() + gap * len(sizes), 0))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    canvas.legend("", [Key(f"the mean of all, {widths.mean():.2f}", INK, "⋮")])
    canvas.notes.append(f"Below 0: {np.sum(widths < 0):,} of {len(widths):,}.")
    return canvas
