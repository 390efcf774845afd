"""The pictures that single cells are known by: the file's own map, and the dot plot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib import colormaps

from coassign.coclustering.firmness import FIRM_SAMPLE
from coassign.report.colours import ABSENT, INK, MUTED, OTHER, THIN, Key, map_colours
from coassign.report.figures.canvas import ONE_COLUMN, TWO_COLUMNS, Canvas, drawable
from coassign.report.figures.heatmaps import draw_scale
from coassign.report.figures.scatter import area, jitter
from coassign.report.outcome import Outcome
from coassign.report.tracks import Track, cluster_track, column_tracks, tracks_of

# Inches, and the area in square points of a dot for a gene that every cell expresses.
_ROW, _GENE, _FULL_DOT = 0.2, 0.16, 70
_MOST_OTHERS = 8

_Panel: TypeAlias = tuple[str, str, Track, bool]
"""Its key, title and colours, and whether its groups are named on the map."""


def map_figures(outcome: Outcome) -> Iterator[Canvas]:
    """The map by the user's partition, by the answer's clusters and by each named column."""
    if (places := outcome.table("embedding")).empty:
        return
    rows = outcome.drawn[np.argsort(jitter(len(outcome.drawn)))]
    x, y = (places[axis].to_numpy(float) for axis in "xy")
    panels = list(_map_panels(outcome))
    canvas = Canvas("map", len(panels), (ONE_COLUMN, 3.7), about=places["embedding"].iloc[0])
    shown = {}
    for name, title, track, is_labelled in panels:
        axes = canvas.panel(name, title, margins=(0.15, 0.1, 0.15, 0.3))
        axes.set_axis_off()
        colours = np.array(track.palette)[track.codes[rows]]
        axes.scatter(x[rows], y[rows], area(len(rows)), colours, linewidths=0, rasterized=True)
        if is_labelled:
            _label(axes, track.values, x, y)
        else:
            canvas.legend(name, track.keys)
        shown[name] = list(track.values)
    canvas.table = pd.concat([places[["sample", "x", "y"]], pd.DataFrame(shown)], axis=1)
    canvas.table = canvas.table.iloc[outcome.drawn]
    canvas.notes += outcome.drawn_notes
    if lost := int(np.isnan(x + y).sum()):
        canvas.notes.append(f"The map has no place for {lost:,} of the cells.")
    yield canvas


def _map_panels(outcome: Outcome) -> Iterator[_Panel]:
    """The first, which the first screen shows, is a partition of the user's if there is one."""
    name = outcome.advised
    is_used = outcome.described and outcome.focus.method in outcome.sheet.partitions
    advised = list(_advised_panels(outcome, name)) if name else []
    answer = list(_answer_panels(outcome)) if outcome.described else []
    if name == outcome.focus.method:
        advised = advised[: _is_merged(outcome)]
    yield from answer + advised if is_used else advised + answer
    sheet = outcome.sheet
    others = tracks_of(dict([*sheet.unit.items(), *sheet.others.items()][:_MOST_OTHERS]))
    named = {track.name: track for track in [*others, *column_tracks(outcome)]}
    for track in named.values():
        yield f"by {track.name}", track.name, track, False
    if not (name or outcome.described or named):
        plain = Track("", np.zeros(len(outcome.samples), int), [MUTED], [], outcome.samples)
        yield "clusters", "No clusters are supported", plain, False


def _is_merged(outcome: Outcome) -> bool:
    """Say whether the advice is to merge some clusters of the advised partition."""
    row = outcome.row("own_partitions", method=outcome.advised)
    return bool(row and row["merged_k"] != row["k"])


def _advised_panels(outcome: Outcome, name: str) -> Iterator[_Panel]:
    own = outcome.table("merged_partitions", method=name)
    merged = [text if isinstance(text, str) else None for text in own["merged"]]
    track = _many_levels(outcome, name, merged)
    yield "your clusters", name + ", merged" * _is_merged(outcome), track, True
    yield "your firmness", f"Firmness in {name}", _firmness(own["share"].to_numpy(float)), False


def _answer_panels(outcome: Outcome) -> Iterator[_Panel]:
    track, written = cluster_track(outcome), outcome.sheet.partitions.get(outcome.focus.method)
    about = outcome.heading if written else f"coassign's own {outcome.heading}"
    texts = written.texts if written else list(map(str, track.codes))
    names = [text if cluster else None for text, cluster in zip(texts, track.codes, strict=True)]
    yield "clusters", about, replace(track, values=names), True
    firmness = _firmness(outcome.table("assignments")["share"].to_numpy(float))
    yield "firmness", f"Firmness in {about}", firmness, False


def _many_levels(outcome: Outcome, name: str, values: Sequence[str | None]) -> Track:
    levels = [level for level, _ in Counter(filter(None, values)).most_common()]
    numbers: dict[str | None, int] = {level: i for i, level in enumerate(levels, start=1)}
    codes = np.array([numbers.get(value, 0) for value in values])
    places = outcome.table("embedding")[["x", "y"]].to_numpy(float)
    colours = map_colours(places[outcome.drawn], codes[outcome.drawn])
    return Track(
        name, codes, [ABSENT, *(colours.get(n, OTHER) for n in numbers.values())], [], values
    )


def _firmness(shares: Any) -> Track:
    keys = [Key("firm", OTHER), Key("doubtful", THIN), Key("undefined", INK)]
    codes = np.where(np.isnan(shares), 2, shares < FIRM_SAMPLE)
    present, values = [keys[code] for code in np.unique(codes)], [keys[c].label for c in codes]
    return Track("firmness", codes, [key.colour for key in keys], present, values)


def _label(axes: Any, values: Sequence[str | None], x: Any, y: Any) -> None:
    backing = {"boxstyle": "round,pad=0.12", "color": "white", "alpha": 0.7, "linewidth": 0}
    middles = pd.DataFrame({"x": x, "y": y}).groupby(np.array(values, object)).median().dropna()
    for name, across, up in middles.itertuples():
        axes.text(across, up, drawable(name), ha="center", va="center", weight="bold", bbox=backing)


def dot_figures(outcome: Outcome) -> Iterator[Canvas]:
    """One for the answer's clusters, and one for the advised partition if that differs."""
    dots = outcome.table("marker_dots")
    for name, method, about in (("dots", "NA", outcome.heading), ("own_dots", outcome.advised, "")):
        is_repeat = method == outcome.focus.method and not _is_merged(outcome)
        if len(own := dots[dots["method"] == method]) and not is_repeat:
            yield _dot_plot(
                outcome, name, about or f"{method}{', merged' * _is_merged(outcome)}", own
            )


def _dot_plot(outcome: Outcome, name: str, about: str, dots: Any) -> Canvas:
    clusters = dots.drop_duplicates("cluster")
    genes, k = dots.iloc[:: len(clusters)], len(clusters)
    labels = (
        clusters["label"] if name == "own_dots" else (outcome.key(c + 1).label for c in range(k))
    )
    labels = [drawable(label, 22) for label in labels]
    left, below = 0.3 + 0.07 * max(map(len, labels)), 1.35
    width = float(np.clip(left + _GENE * len(genes) + 0.2, ONE_COLUMN, TWO_COLUMNS))
    canvas = Canvas(name, 1, (width, below + _ROW * k + 0.15), about=about)
    canvas.row_names = left - 0.03, below - 0.1
    axes = canvas.panel(name, margins=(left, below, 0.2, 0.15))
    means, shares = (dots[key].to_numpy(float).reshape(-1, k) for key in ("mean", "expressed"))
    low = means.min(axis=1, keepdims=True).clip(max=0)
    heights = (means - low) / (means.max(axis=1, keepdims=True) - low)
    scale, (across, down) = colormaps["Reds"], np.indices(means.shape)
    full = _FULL_DOT * min(1, (width - left - 0.2) / len(genes) / _GENE) ** 2
    sizes = full * np.nan_to_num(shares, nan=1)
    axes.scatter(across, down, sizes, scale(heights.ravel()), edgecolors=MUTED, linewidths=0.3)
    for border in np.flatnonzero(np.diff(genes["marker_of"])):
        axes.axvline(border + 0.5, color=ABSENT, linewidth=0.6, zorder=0)
    symbols = [drawable(text, 12) for text in genes["symbol"].fillna(genes["feature"])]
    axes.set_xticks(range(len(genes)), symbols, rotation=90, size=6, color=INK)
    axes.set_yticks(range(k), labels, color=INK)
    axes.set(xlim=(-0.7, len(genes) - 0.3), ylim=(k - 0.4, -0.6))
    draw_scale(canvas, scale, ("lowest" if low.any() else "0", "highest mean"), 0.2, 1.5)
    if np.isnan(shares).all():
        canvas.notes.append("The values are scaled, so the dots' sizes mean nothing here.")
    else:
        key = canvas.axes(2.0, 0.26, 2.0, 0.2)
        key.set(xlim=(-0.5, 3.5), yticks=[], frame_on=False)
        key.scatter(range(4), [0] * 4, full * np.array([0.1, 0.25, 0.5, 1]), MUTED, linewidths=0)
        key.set_xticks(range(4), ["10%", "25%", "50%", "all cells"], size=6, color=INK)
        key.tick_params(length=0, pad=1)
    canvas.table = dots.drop(columns="method")
    return canvas
