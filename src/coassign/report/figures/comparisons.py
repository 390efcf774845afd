"""Figures that set solutions beside each other, or the data beside a Gaussian."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from coassign.registry.indices import INDICES
from coassign.report.colours import ABSENT, BANDS, BLUES, GREYS, INK, MARKERS, UNDEFINED, Key
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable, label_points
from coassign.report.figures.curves import MEDIUM, UNTITLED, ring
from coassign.report.outcome import Outcome, Solution
from coassign.report.wording import share

_MOST_LABELS = 12


def comparison_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Draw Pareto fronts, agreement and tendency, where they have data."""
    for draw in (_pareto, _agreement, _tendency):
        yield from draw(outcome)


def _pareto(outcome: Outcome) -> Iterator[Canvas]:
    judged = outcome.table("pareto").dropna(subset="on_front")
    planes = [
        (objectives, rows, pair)
        for objectives, rows in judged.groupby("objectives", sort=False)
        for pair in combinations(objectives.split(","), 2)
    ]
    if not planes:
        return
    values = outcome.table("indices").set_index(["index", "method", "k"])["value"].to_dict()
    canvas = Canvas("pareto", len(planes), (ONE_COLUMN, 3.4), 2)
    scores = outcome.table("indices").pivot(index=["method", "k"], columns="index", values="value")
    named_indices = list(dict.fromkeys(name for *_, pair in planes for name in pair))
    canvas.table = judged.join(scores[named_indices], on=["method", "k"])
    for objectives, rows, pair in planes:
        title = ", ".join(INDICES[name].title for name in objectives.split(","))
        axes = canvas.panel(
            f"{objectives}: {pair[0]}, {pair[1]}", title, "", (0.75, 0.5, 0.2, 0.35)
        )
        named: dict[tuple[int, str, str], tuple[str, float, float, str]] = {}
        points: list[tuple[float, float]] = []
        for method, own in rows.groupby("method", sort=False):
            x, y = (np.array([values[name, method, k] for k in own["k"]]) for name in pair)
            key, front = outcome.methods[method], own["on_front"].to_numpy(bool)
            axes.plot(x, y, color=key.colour, marker=MARKERS[key.glyph], linewidth=0.8)
            ring(axes, x[front], y[front])
            for k, ringed, left, up in zip(own["k"], front, x, y, strict=True):
                # Where every point of many methods had its k, none could be read.
                if ringed or len(rows) <= _MOST_LABELS:
                    named.setdefault(
                        (k, f"{left:.3g}", f"{up:.3g}"), (str(k), left, up, key.colour)
                    )
            points += zip(x, y, strict=True)
        axes.margins(0.07)
        label_points(axes, named.values(), np.array(points), 6)
        x_title, y_title = (f"{INDICES[n].title} ({INDICES[n].better} is better)" for n in pair)
        axes.set(xlabel=x_title, ylabel=y_title)
        axes.locator_params(nbins=5)
    keys = [outcome.methods[method] for method in dict.fromkeys(judged["method"])]
    canvas.legend("method", [*keys, Key("on the front", INK, "○")])
    yield canvas


def _agreement(outcome: Outcome) -> Iterator[Canvas]:
    """Our methods at the answer's k, and imported partitions at their own."""
    k = outcome.focus.k
    shown = [each for each in outcome.fitted if each.k == k or each not in outcome.resampled]
    if len(shown) < 2:
        return
    values = np.full((len(shown), len(shown)), np.nan)
    for i, first in enumerate(shown):
        for row in outcome.rows("agreement", **first._asdict()):
            if (other := Solution(row["other_method"], row["other_k"])) in shown:
                values[i, shown.index(other)] = np.nan if row["ari"] is None else row["ari"]
    names = [drawable(each.method, 16) + f" ({each.k})" * (each.k != k) for each in shown]
    margin, side = 0.3 + 0.068 * max(map(len, names)), min(7.2, max(2.3, 0.4 * len(shown)))
    canvas = Canvas(
        "agreement", 1, (max(ONE_COLUMN, margin + side + 0.2), 0.75 * margin + side + 0.3)
    )
    canvas.table = (
        outcome.table("agreement", k=k, other_k=k)
        if all(each.k == k for each in shown)
        else outcome.table("agreement")
    )
    spare = canvas.cell[0] - margin - side
    axes = canvas.panel("agreement", f"At k = {k}", "", (margin, 0.75 * margin, spare, 0.3))
    scale = LinearSegmentedColormap.from_list("", BLUES if outcome.described else GREYS)
    cells = scale.with_extremes(bad=UNDEFINED)(values)
    cells[np.diag_indices(len(shown))] = 1
    axes.imshow(cells, aspect="auto", interpolation="none")
    for (i, j), value in np.ndenumerate(values):
        text = "·" if i == j else "" if np.isnan(value) else share(value)
        axes.text(j, i, text, ha="center", va="center", size=6, c="w" if value > 0.6 else INK)
    axes.set_xticks(range(len(names)), names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(length=0, labelcolor=INK)
    axes.spines[:].set(visible=True, color=ABSENT)
    canvas.legend("", [Key("undefined", UNDEFINED)] * bool(np.isnan(values).sum() > len(shown)))
    if any(each.k != k for each in shown):
        canvas.notes.append("An imported partition has its own k in brackets.")
    yield canvas


def _tendency(outcome: Outcome) -> Iterator[Canvas]:
    curve = outcome.table("tendency_curve")
    if curve.empty:
        return
    canvas = Canvas("tendency", 1, MEDIUM)
    canvas.table = curve
    axes = canvas.panel("tendency", margins=UNTITLED)
    low, high = curve["null_low"], curve["null_high"]
    axes.fill_between(curve["distance"], low, high, color=BANDS[0], alpha=0.55, linewidth=0.8)
    axes.plot(curve["distance"], curve["observed"], color=INK)
    axes.set(
        xlabel="distance to the nearest neighbour",
        ylabel=f"share of {outcome.noun}s",
        ylim=(0, 1.02),
    )
    axes.locator_params(nbins=5)
    canvas.legend("", [Key("these data", INK, "━"), Key("middle 95% of Gaussian data", BANDS[0])])
    yield canvas
