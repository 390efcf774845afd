"""How samples move between the fits of one method, from each k to the next."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection

from coassign.arrays import Floats, Ints
from coassign.report.colours import INK, OTHER
from coassign.report.figures.canvas import ONE_COLUMN, TWO_COLUMNS, Canvas
from coassign.report.outcome import Outcome
from coassign.report.tracks import cluster_track

_BAR, _GAPS = 0.045, 0.18
"""A bar's half-width, in columns, and the share of the height that lies between the bars."""


def flow_figures(outcome: Outcome) -> Iterator[Canvas]:
    """One figure, or none where the answer's method has fewer than two fits."""
    own = [each for each in outcome.fitted if each.method == outcome.focus.method]
    fits = {each.k: labels for each in own if (labels := outcome.labels(each)).any()}
    if len(fits) < 2:
        return
    track = cluster_track(outcome)
    tops = layout(list(fits.values()), track.codes)
    cell = (
        float(np.clip(1.1 * len(fits), ONE_COLUMN, TWO_COLUMNS)),
        4.2 if max(fits) > 12 else 3.0,
    )
    canvas = Canvas("flow", 1, cell, about=outcome.heading)
    paths = pd.DataFrame({f"k{k}": labels for k, labels in fits.items()})
    canvas.table = paths.value_counts(sort=False).reset_index(name="samples")
    axes = canvas.panel("flow", margins=(0.15, 0.45, 0.15, 0.1))
    shapes, colours = [], []
    for column, steps in enumerate(pairwise(zip(fits.values(), tops, strict=True))):
        for code, shape in ribbons(*steps, track.codes):
            shapes.append(shape + np.array([column, 0]))
            colours.append(track.palette[code])
    axes.add_collection(PolyCollection(shapes, facecolors=colours, linewidths=0, alpha=0.65))
    for column, (labels, top) in enumerate(zip(fits.values(), tops, strict=True)):
        sizes = np.bincount(labels)[list(top)]
        shades = [INK if cluster else OTHER for cluster in top]
        axes.bar(column, sizes, 2 * _BAR, list(top.values()), color=shades)
    axes.set_xticks(range(len(fits)), map(str, fits))
    axes.set(xlabel="k", yticks=[], xlim=(-0.1, len(fits) - 0.9))
    axes.set_ylim(len(track.codes) * (1.01 + _GAPS), -0.01 * len(track.codes))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    canvas.legend(f"{track.name} at k = {outcome.focus.k}", track.keys)
    if any((labels == 0).any() for labels in fits.values()):
        canvas.notes.append("A pale bar holds those that have no cluster at that k.")
    yield canvas


def layout(fits: list[Ints], groups: Ints) -> list[dict[int, float]]:
    """The top of each cluster's bar. A bar stays near where its samples were, to save crossings."""
    places, tops = np.where(groups > 0, groups, groups.max() + 1).astype(np.float64), []
    for labels in fits:
        clusters = sorted(set(labels.tolist()), key=lambda c: (c == 0, places[labels == c].mean()))
        sizes = np.bincount(labels)[clusters]
        gap = _GAPS * len(labels) / max(1, len(clusters) - 1)
        top = dict(zip(clusters, (np.cumsum(sizes + gap) - sizes - gap).tolist(), strict=True))
        tops.append(top)
        # The small term breaks ties between the parts of one bar in the order of the groups.
        places = np.array([top[cluster] for cluster in labels.tolist()]) + 1e-3 * groups
    return tops


def ribbons(
    before: tuple[Ints, dict[int, float]], after: tuple[Ints, dict[int, float]], groups: Ints
) -> Iterator[tuple[int, Floats]]:
    """Each group's outlines between two columns, which stand at 0 and 1."""
    starts, ends = (np.array([top[c] for c in labels.tolist()]) for labels, top in (before, after))
    moves, sizes = np.unique(np.c_[groups, starts, ends], axis=0, return_counts=True)
    along = np.linspace(0, 1, 20)
    x, ease = _BAR + (1 - 2 * _BAR) * along, along**2 * (3 - 2 * along)
    filled: dict[tuple[int, float], int] = defaultdict(int)
    for (group, start, end), size in zip(moves, sizes, strict=True):
        upper = (start + filled[0, start]) * (1 - ease) + (end + filled[1, end]) * ease
        filled[0, start] += size
        filled[1, end] += size
        yield int(group), np.c_[np.r_[x, x[::-1]], np.r_[upper, upper[::-1] + size]]
