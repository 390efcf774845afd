"""Figures in which each point is a sample, on the principal components."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coassign.arrays import Floats, Ints
from coassign.errors import count
from coassign.report.colours import INK, MARKERS, MUTED, Key, ink_on
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable, label_points
from coassign.report.outcome import Outcome
from coassign.report.tracks import (
    Track,
    column_tracks,
    first_screen_track,
    numeric_track,
    tracks_of,
)

MARGINS, TITLED = (0.65, 0.5, 0.15, 0.12), (0.65, 0.5, 0.15, 0.3)
THIRD = (3.0, 2.9)
_ALL_NAMED, _MOST_NAMED = 12, 6


def sample_figures(outcome: Outcome, features: int, everything: bool) -> Iterator[Canvas]:
    """The principal components by cluster and by column, and before any adjusting."""
    components = _PlottedComponents(outcome, "pca")
    if not components.names:
        return
    if (used := outcome.table("pca")["features"].iloc[0]) < features:
        components.notes.append(
            f"The components use only the {count(used, outcome.measured)} with no missing value, "
            f"of {features:,}."
        )
    yield _answer(outcome, components)
    if everything and len(components.names) > 2:
        yield _all_planes(outcome, components)
    yield from _by_column(outcome, components, everything)
    yield from _adjustment(outcome, components)


class _PlottedComponents:
    """Of the samples that are drawn."""

    def __init__(self, outcome: Outcome, table: str) -> None:
        components = outcome.components(table)
        self.rows, self.notes = outcome.drawn, outcome.drawn_notes
        self.names, self.scores = list(components), list(components.values())
        self.frame = pd.DataFrame(
            {"sample": [outcome.samples[i] for i in self.rows]}
            | {f"PC{i}": each for i, each in enumerate(self.scores, start=1)}
        )
        if len(components) == 1:
            self.scores.append(jitter(len(self.rows)))
            self.notes.append("There is one component only; the heights merely spread the points.")

    def plane(self, axes: Axes, first: int = 0, second: int = 1) -> tuple[Floats, Floats]:
        axes.set_xlabel(self.names[first])
        axes.locator_params(nbins=5)
        if second < len(self.names):
            axes.set_ylabel(self.names[second])
        else:
            axes.set_yticks([])
        return self.scores[first], self.scores[second]

    def beside(self, columns: dict[str, Any]) -> Any:
        more = pd.DataFrame(
            {name: np.array(each, object)[self.rows] for name, each in columns.items()}
        )
        return pd.concat([self.frame, more], axis=1)

    def colour(self, canvas: Canvas, axes: Axes, track: Track) -> None:
        """Draw the points in a track's colours, and add its legend."""
        canvas.legend(track.name, track.keys)
        # In the sheet's order, the last level would hide the others.
        mixed, (x, y) = np.argsort(jitter(len(self.rows))), self.plane(axes)
        colours, rim = np.array(track.palette)[track.codes[self.rows]], 0.3 * (len(x) < 500)
        axes.scatter(x[mixed], y[mixed], area(len(x)), colours[mixed], ec=MUTED, linewidths=rim)


def _answer(outcome: Outcome, components: _PlottedComponents) -> Canvas:
    about = {"gradient": "A gradient, not clusters", "none": "No clusters are supported"}
    grouped = outcome.described or outcome.status != "none"
    title = outcome.heading if grouped else about[outcome.pattern]
    canvas = Canvas("answer", 1, (ONE_COLUMN, 3.5), about=title)
    axes, columns = canvas.panel("answer", margins=MARGINS), {}
    x, y = components.plane(axes)
    points = np.c_[x, y]
    if known := first_screen_track(outcome):
        columns = {known.name: known.values}
        components.colour(canvas, axes, known)
        if outcome.described:
            points = np.vstack([points, _outline_clusters(axes, outcome, points)])
            columns["cluster"] = _clusters(outcome)
            canvas.notes.append("Colours are your groups, and each outline is a cluster.")
    elif grouped:
        columns = _draw_clusters(canvas, axes, outcome, x, y)
    elif outcome.pattern == "gradient":
        track = numeric_track("position", outcome.table("gradient")["position"].to_numpy(float))
        components.colour(canvas, axes, track)
        columns = {"position": track.values}
        canvas.notes.append("Colour is the position along the gradient.")
    else:
        axes.scatter(x, y, area(len(x)), MUTED, linewidths=0, alpha=0.8)
    _name_samples(axes, outcome, points)
    canvas.table = components.beside(columns)
    canvas.notes += components.notes
    return canvas


def _outline_clusters(axes: Axes, outcome: Outcome, points: Floats) -> Floats:
    """Draw a grey outline around each cluster, and give the places of their numbers.

    The points have the colours of a class, so only the number has the cluster's.
    """
    labels, extent = outcome.labels(outcome.focus), np.ptp(points, axis=0)
    turn = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    directions, drawn = np.c_[np.cos(turn), np.sin(turn)], labels[outcome.drawn]
    scaled, places = points / np.where(extent > 0, extent, 1), []
    for cluster in np.unique(drawn[drawn > 0]):
        key, own = outcome.key(cluster), scaled[drawn == cluster]
        outermost = own[(own @ directions.T).argmax(axis=0)]
        border, beyond = outermost + 0.04 * directions, outermost + 0.08 * directions
        axes.fill(*(border * extent).T, fc=f"{MUTED}10", ec=MUTED, lw=0.7, zorder=0)
        room = np.linalg.norm(beyond[:, None] - scaled[drawn != cluster], axis=2)
        x, y = beyond[room.min(axis=1, initial=2).argmax()] * extent
        places.append((x, y))
        box = {"boxstyle": "round,pad=0.25", "color": key.colour, "linewidth": 0}
        style: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold", "bbox": box}
        axes.text(x, y, drawable(key.label, 16), color=ink_on(key.colour), **style)
    axes.update_datalim(places)
    axes.margins(0.07)
    return np.array(places)


def _clusters(outcome: Outcome) -> list[int | None]:
    return [cluster or None for cluster in outcome.labels(outcome.focus).tolist()]


def _name_samples(axes: Axes, outcome: Outcome, points: Floats) -> None:
    """Name all of a small study, or else a few flagged ones. `points` starts with the samples."""
    flagged = {*outcome.table("quality").dropna(subset="flag")["sample"]}
    flagged |= {*outcome.verdict.outliers} if outcome.verdict else set()
    names = [outcome.samples[i] for i in outcome.drawn]
    named = [i for i, name in enumerate(names) if len(names) <= _ALL_NAMED or name in flagged]
    if len(names) <= _ALL_NAMED or 0 < len(named) <= _MOST_NAMED:
        axes.margins(0.2, 0.12)
        labels = [(drawable(names[i], 14), points[i, 0], points[i, 1], INK) for i in named]
        label_points(axes, labels, points, 6, "normal")


def _all_planes(outcome: Outcome, components: _PlottedComponents) -> Canvas:
    canvas = Canvas("pca", 3, THIRD, about=outcome.heading)
    for first, second in combinations(range(3), 2):
        axes = canvas.panel(f"PC{first + 1} and PC{second + 1}", margins=MARGINS)
        columns = _draw_clusters(canvas, axes, outcome, *components.plane(axes, first, second))
    canvas.table = components.beside(columns)
    canvas.notes += components.notes
    return canvas


def _by_column(
    outcome: Outcome, components: _PlottedComponents, everything: bool
) -> Iterator[Canvas]:
    # Those that the matrix itself gives, such as the library size, are of interest only if linked.
    idle = {row["column"] for row in outcome.rows("technical", relation="crossed")}
    idle &= {*outcome.sheet.measures}
    tracks = [each for each in column_tracks(outcome) if each.name not in idle]
    first = first_screen_track(outcome)
    if all(first and each.name == first.name for each in tracks) and not (tracks and everything):
        return
    canvas = Canvas("annotation", len(tracks), THIRD if len(tracks) > 2 else (ONE_COLUMN, 3.3))
    for track in tracks:
        components.colour(canvas, canvas.panel(track.name, track.name, margins=TITLED), track)
    canvas.table = components.beside({track.name: track.values for track in tracks})
    canvas.notes += components.notes
    yield canvas


def _adjustment(outcome: Outcome, after: _PlottedComponents) -> Iterator[Canvas]:
    """By each column that was adjusted for, and by the first known class."""
    if outcome.table("pca_unadjusted").empty:
        return
    before, sheet = _PlottedComponents(outcome, "pca_unadjusted"), outcome.sheet
    tracks = tracks_of(sheet.adjusted)[:3]
    known = [name for name in sheet.classes if name not in sheet.adjusted][:1]
    tracks += [track for track in column_tracks(outcome, None) if track.name in known]
    canvas = Canvas("adjustment", 2 * len(tracks), (ONE_COLUMN, 3.0))
    stages = {"before": before, "after": after}
    for track in tracks:
        for stage, components in stages.items():
            title = f"{stage.capitalize()}, by {track.name}"
            components.colour(canvas, canvas.panel(title, title, margins=TITLED), track)
    columns = {track.name: track.values for track in tracks}
    parts = {stage: components.beside(columns) for stage, components in stages.items()}
    canvas.table = pd.concat(parts, names=["stage"]).reset_index(0, allow_duplicates=True)
    canvas.notes += after.notes
    yield canvas


def _draw_clusters(
    canvas: Canvas, axes: Axes, outcome: Outcome, x: Floats, y: Floats
) -> dict[str, Any]:
    """Draw the points by cluster, with a legend. Returns what it shows of each sample."""
    assignments = outcome.table("assignments")
    labels: Ints = outcome.labels(outcome.focus)[outcome.drawn]
    doubtful, size = (assignments["firmness"] == "doubtful").to_numpy()[outcome.drawn], area(len(x))
    numbers = []
    for cluster in np.unique(labels[labels > 0]):
        key, own = outcome.key(cluster), labels == cluster
        fills = np.where(doubtful[own], "#ffffff", key.colour)
        marker, rim = MARKERS[key.glyph], min(0.8, size / 12)
        axes.scatter(x[own], y[own], size, fills, marker=marker, ec=key.colour, lw=rim)
        numbers.append(
            (drawable(outcome.label(cluster), 14), np.median(x[own]), np.median(y[own]), INK)
        )
    axes.scatter(x[labels == 0], y[labels == 0], size, INK, marker="x", linewidths=0.8)
    axes.margins(0.09)
    if len(x) > _ALL_NAMED:
        label_points(axes, numbers, np.c_[x, y], 8 if labels.max() < 12 else 6)
    keys = [outcome.key(cluster) for cluster in range(1, outcome.labels(outcome.focus).max() + 1)]
    keys += [Key("doubtful", INK, "○")] * bool(doubtful.any())
    keys += [Key("no cluster", INK, "×")] * bool((labels == 0).any())
    titles = {"too_few": "untested group"}
    canvas.legend("cluster" if outcome.described else titles.get(outcome.status, "candidate"), keys)
    return {
        "cluster" if outcome.described else "candidate": _clusters(outcome),
        "firmness": assignments["firmness"],
    }


def area(samples: int) -> float:
    return float(np.clip(120 / samples**0.5, 1.5, 20))


def jitter(size: int) -> Floats:
    """Evenly spread about 0, by multiples of the golden ratio."""
    return (0.5 + np.arange(size) * 0.6180339887) % 1 - 0.5
