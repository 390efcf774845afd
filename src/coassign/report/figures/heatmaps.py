"""C and E side by side, and the marker features."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba_array

from coassign.arrays import Bools, Floats, Ints, Matrix, divided
from coassign.coclustering.consensus import FEW_RUNS
from coassign.errors import count
from coassign.report.blocks import MOST_ROWS, Blocks, row_edges
from coassign.report.colours import BLUES, GREYS, THIN, UNDEFINED, Key, ink_on
from coassign.report.figures.canvas import ONE_COLUMN, SMALLEST_TEXT, TWO_COLUMNS, Canvas, drawable
from coassign.report.outcome import Outcome
from coassign.report.tracks import Track, cluster_track, column_tracks

_MOST_NAMES, _MARKER_ROWS, _SPREADS = 32, 36, 2.5
# Inches.
SIDE, LEFT, BELOW, TRACK = 3.2, 1.075, 0.5, 0.15


def consensus_figure(outcome: Outcome, blocks: Blocks) -> Canvas:
    """C beside E for the answer's solution, with undefined and thinly supported pairs marked."""
    tracks = [cluster_track(outcome), *column_tracks(outcome)]
    above = 0.35 + TRACK * len(tracks)
    canvas = Canvas("consensus", 2, (LEFT + SIDE + 0.1, BELOW + SIDE + above), 2, outcome.heading)
    canvas.table = _cells_table(outcome, blocks)
    canvas.notes += outcome.drawn_notes
    shades, runs = BLUES if outcome.described else GREYS, blocks.runs
    panels = [
        ("C", "share of eligible runs together", blocks.consensus, shades, 1),
        ("E", f"eligible runs, of {runs:,}", blocks.eligible, GREYS, runs),
    ]
    for name, meaning, values, stops, most in panels:
        axes = canvas.panel(name, f"{name}: {meaning}", margins=(LEFT, BELOW, 0.1, above))
        scale = draw_pairs(canvas, axes, blocks, values / most, stops, outcome.is_advised)
        ends = ("0: always apart", "1: always together") if name == "C" else ("0", f"{runs:,}")
        draw_scale(canvas, scale, ends, LEFT, SIDE)
        label_square(canvas, outcome, tracks, blocks.order, blocks.edges)
    if not blocks.exact:
        canvas.notes.append(
            f"The {count(len(blocks.order), outcome.noun)} are averaged in "
            f"{len(blocks.eligible)} rows, so single pairs do not show."
        )
    return canvas


def draw_pairs(
    canvas: Canvas,
    axes: Axes,
    blocks: Blocks,
    shares: Floats,
    stops: Sequence[str],
    is_rough: bool = False,
) -> Colormap:
    """Shade cells from 0 to 1, mark the undefined and thinly supported ones, and give the scale.

    Where C `is_rough`, nearly every pair is thinly supported, and marks would only hide it.
    """
    undefined = blocks.eligible == 0
    thin = ~undefined & (blocks.eligible < FEW_RUNS) & (not is_rough)
    scale = LinearSegmentedColormap.from_list("pairs", stops).with_extremes(bad=UNDEFINED)
    cells = scale(np.where(undefined, np.nan, shares), bytes=True)
    show_cells(axes, dotted(cells, thin), smooth=thin.any() and len(thin) > 150)
    marks = [Key("undefined: no run held both", UNDEFINED)] * bool(undefined.any())
    marks += [Key(f"fewer than {FEW_RUNS} runs held both", THIN, "▪")] * bool(thin.any())
    canvas.legend("pairs", marks)
    return scale


def label_square(
    canvas: Canvas, outcome: Outcome, tracks: Sequence[Track], order: Ints, edges: Ints
) -> None:
    """Put the tracks above a heat map of pairs, and the names beside it if they are few."""
    if len(edges) - 1 == len(order) <= _MOST_NAMES:
        name_rows(canvas, [drawable(outcome.samples[i], 14) for i in order], LEFT, BELOW, SIDE)
    draw_tracks(canvas, tracks, order, edges, (LEFT, BELOW + SIDE, SIDE))


def _cells_table(outcome: Outcome, blocks: Blocks) -> Any:
    """C above E."""
    names = _column_names(outcome, blocks.order, blocks.edges)
    squares = {"C": blocks.consensus.round(3), "E": blocks.eligible.round(1)}
    parts = {key: pd.DataFrame(square, names, names) for key, square in squares.items()}
    return pd.concat(parts, names=["matrix", "row"]).reset_index(allow_duplicates=True)


def _column_names(outcome: Outcome, order: Ints, edges: Ints) -> list[str]:
    return [
        outcome.samples[order[start]] + f" and {stop - start - 1} more" * (stop - start > 1)
        for start, stop in pairwise(edges.tolist())
    ]


def marker_figures(outcome: Outcome, matrix: Matrix) -> Iterator[Canvas]:
    """One heat map of standardised values, or none without markers. `matrix` has all features."""
    markers = _leading_markers(outcome)
    if not markers:
        return
    tracks, order = [cluster_track(outcome), *column_tracks(outcome)], outcome.order(outcome.focus)
    edges = row_edges(tracks[0].codes[order], MOST_ROWS)
    values = matrix.values[np.ix_(order, np.array([row["position"] - 1 for row in markers]))]
    names = [drawable(row["symbol"] or row["feature"], 26) for row in markers]
    left, height = 0.3 + 0.07 * max(11, *map(len, names)), 0.135 * len(markers)
    # A few clusters fit one column of a journal, and so a phone.
    width = max(2.4, (ONE_COLUMN if outcome.focus.k <= 4 else TWO_COLUMNS) - left - 0.1)
    above = 0.12 + TRACK * len(tracks)
    canvas = Canvas("markers", 1, (left + width + 0.1, BELOW + height + above), 1, outcome.heading)
    canvas.row_names = left, BELOW
    axes = canvas.panel("markers", margins=(left, BELOW, 0.1, above))
    scale = colormaps["RdBu_r"].with_extremes(bad=UNDEFINED)
    limits = np.array([row["limit"] for row in markers], float)
    scores = _mean_scores(values.astype(float), limits, edges).T
    show_cells(axes, scale(0.5 + scores / (2 * _SPREADS), bytes=True))
    name_rows(canvas, names, left - 0.2, BELOW, height)
    described = pd.DataFrame(markers)[["cluster", "feature", "symbol", "effect"]]
    drawn = pd.DataFrame(scores.round(3), columns=_column_names(outcome, order, edges))
    canvas.table = pd.concat([described, drawn], axis=1)
    canvas.notes += outcome.drawn_notes
    owners = np.array([row["cluster"] for row in markers])
    side = canvas.axes(left - 0.17, BELOW, 0.14, height)
    show_cells(side, to_rgba_array(tracks[0].palette)[owners, None], frame=False)
    draw_tracks(canvas, tracks, order, edges, (left, BELOW + height, width))
    ends = (f"−{_SPREADS} SD or less", f"+{_SPREADS} or more")
    draw_scale(canvas, scale, ends, left, width)
    canvas.legend("values", [Key("missing", UNDEFINED)] * bool(np.isnan(scores).any()))
    if len(edges) - 1 < len(order):
        canvas.notes.append(
            f"The {count(len(order), outcome.noun)} are averaged in "
            f"{count(len(edges) - 1, 'column')}."
        )
    yield canvas


def dotted(cells: Any, marked: Bools) -> Any:
    """Enlarge RGBA cells, to put a dot in the middle of the marked ones."""
    if not marked.any():
        return cells
    size = max(3, 600 // len(cells))
    middle = np.abs(np.arange(size) - (size - 1) / 2) <= max(0.5, min(size / 7, 3))
    enlarged = cells.repeat(size, axis=0).repeat(size, axis=1)
    enlarged[np.kron(marked, np.outer(middle, middle))] = np.rint(255 * to_rgba_array(THIN))
    return enlarged


def _leading_markers(outcome: Outcome) -> list[dict[str, Any]]:
    """For each cluster, those that are higher in it; a cluster that has none gets lower ones."""
    each, chosen = min(12, max(1, _MARKER_ROWS // outcome.focus.k)), {}
    for cluster in range(1, outcome.focus.k + 1):
        rows = outcome.rows("marker_sets", cluster=cluster, direction="higher")
        for row in (rows or outcome.rows("marker_sets", cluster=cluster))[:each]:
            chosen[cluster, row["position"]] = row
    return list(chosen.values())


def _mean_scores(values: Floats, limits: Floats, edges: Ints) -> Floats:
    """Standardise the measured values. A feature that is on and off is set against its limit."""
    whole = np.where(np.isnan(values), limits, values)
    scores = divided(values - np.nanmean(whole, axis=0), np.nanstd(whole, axis=0))
    present = np.add.reduceat(~np.isnan(scores), edges[:-1])
    return divided(np.add.reduceat(np.nan_to_num(scores), edges[:-1]), present)


def show_cells(axes: Axes, cells: Any, smooth: Any = False, frame: bool = True) -> None:
    axes.imshow(cells, aspect="auto", interpolation="hanning" if smooth else "none")
    axes.xaxis.set_visible(False)
    axes.yaxis.set_visible(False)
    axes.spines[:].set(visible=frame, linewidth=0.4)


def name_rows(
    canvas: Canvas, names: Sequence[str], right: float, bottom: float, tall: float
) -> None:
    step = tall / len(names)
    for row, name in enumerate(names):
        middle = bottom + tall - step * (row + 0.5)
        canvas.write(right - 0.04, middle, name, size=SMALLEST_TEXT, ha="right", va="center")


def draw_tracks(
    canvas: Canvas,
    tracks: Sequence[Track],
    order: Ints,
    edges: Ints,
    at: tuple[float, float, float],
) -> None:
    """Draw each track's bar, the first lowest, and legend. A column of many samples is stacked."""
    (left, bottom, width), bands = at, []
    quantiles = (np.arange(12) + 0.5) / 12
    for level, track in enumerate(tracks):
        stacks = [np.sort(track.codes[order[start:stop]]) for start, stop in pairwise(edges)]
        codes = np.array([stack[(quantiles * len(stack)).astype(int)] for stack in stacks]).T
        canvas.legend(track.name, track.keys)
        bands += [np.ones((2, len(stacks), 4)), to_rgba_array(track.palette)[codes]]
        middle = bottom + TRACK * (level + 0.55)
        canvas.write(left - 0.04, middle, drawable(track.name, 14), size=6, ha="right", va="center")
    axes = canvas.axes(left, bottom, width, TRACK * len(tracks))
    show_cells(axes, np.vstack(bands[::-1]), frame=False)
    clusters = tracks[0].codes[order[edges[:-1]]]
    is_sorted = not tracks[0].values and np.count_nonzero(np.diff(clusters)) < len(set(clusters))
    for cluster in np.unique(clusters[(clusters > 0) & is_sorted]):
        places = (np.flatnonzero(clusters == cluster) + 0.5) / len(clusters) * width
        mark = drawable(tracks[0].marks[cluster]) if tracks[0].marks else str(cluster)
        if len(places) / len(clusters) * width > 0.07 * len(mark):
            style = {"size": SMALLEST_TEXT, "ha": "center", "va": "center"}
            colour = ink_on(tracks[0].palette[cluster])
            canvas.write(left + places.mean(), bottom + 0.08, mark, color=colour, **style)


def draw_scale(
    canvas: Canvas, scale: Colormap, ends: tuple[str, str], left: float, width: float
) -> None:
    show_cells(canvas.axes(left, 0.3, width, 0.09), scale(np.linspace(0, 1, 256))[None])
    canvas.write(left, 0.15, ends[0], size=6)
    canvas.write(left + width, 0.15, ends[1], size=6, ha="right")
