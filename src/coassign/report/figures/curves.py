"""Figures of scores against k."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from coassign.registry.indices import INDICES
from coassign.report.colours import BANDS, INK, MARKERS, MUTED, Key
from coassign.report.figures.canvas import ONE_COLUMN, Canvas
from coassign.report.outcome import Outcome, Solution
from coassign.report.page_rows import by_type
from coassign.report.wording import number
from coassign.store.layout import folder_name

SMALL, MEDIUM = (2.25, 2.0), (ONE_COLUMN, 2.6)
UNTITLED = (0.65, 0.45, 0.15, 0.12)
_ONE_CLUSTER = Key("mostly one cluster, which is no stability", "#d55e00", "×")
_FACTORS = [
    Key("separation", "#332288", "■"),
    Key("connectedness", "#cc6677", "▲"),
    Key("stability", "#999933", "◆"),
]


def curve_figures(outcome: Outcome) -> Iterator[Canvas]:
    """The nulls, the indices, the gap and PAC, where there is data for them."""
    for method in dict.fromkeys(outcome.table("nulls").dropna(subset="null_mean")["method"]):
        yield _nulls(outcome, method)
    yield from _indices(outcome)
    yield from _gap(outcome)
    yield from _pac(outcome)


def choice_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Give the figure of the score of each k, where there was a choice."""
    scores = outcome.table("k_scores")
    if len(scores) < 2:
        return
    canvas, ks, is_level = Canvas("choice", 2, MEDIUM), scores["k"], scores["is_level"].eq(True)
    canvas.table, area = scores, 24 if len(scores) < 20 else 9
    axes = canvas.panel("score", margins=(0.8, *UNTITLED[1:]))
    axes.plot(ks, scores["score"], color=MUTED, zorder=1)
    axes.scatter(ks, scores["score"], area, np.where(is_level, INK, "#ffffff"), edgecolors=INK)
    axes.set_ylabel("score (the highest is chosen)")
    axes.set_ylim(min(0, scores["score"].min()), 1.1 * max(scores["score"].max(), 0.01))
    _finish(axes, outcome, ks)
    axes = canvas.panel("factors", margins=(0.8, *UNTITLED[1:]))
    for factor in _FACTORS:
        style: dict[str, Any] = {"color": factor.colour, "markersize": area**0.5 * 0.7}
        axes.plot(ks, scores[factor.label], marker=MARKERS[factor.glyph], **style)
    axes.set(ylabel="its three factors", ylim=(min(0, scores["separation"].min()), 1.05))
    _finish(axes, outcome, ks)
    keys = [Key("a division that holds", INK, "●")] * bool(is_level.sum() > 1)
    canvas.legend("", keys + _FACTORS + _focus_key(outcome, ks))
    yield canvas


def _nulls(outcome: Outcome, method: str) -> Canvas:
    drawn = outcome.table("nulls", method=method).dropna(subset="null_mean")
    names, models = by_type(drawn["index"].tolist()), list(dict.fromkeys(drawn["null_model"]))
    bands = [Key(f"{model} null", BANDS[i % len(BANDS)]) for i, model in enumerate(models)]
    canvas, flagged = Canvas(f"nulls.{folder_name(method)}", len(names), SMALL, 4, method), False
    canvas.table = outcome.table("nulls", method=method)
    for name in names:
        axes, rows = _index_panel(canvas, name), outcome.table("nulls", method=method, index=name)
        for model, band in zip(models, bands, strict=True):
            _draw_band(axes, rows[rows["null_model"] == model], band.colour)
        own = rows.drop_duplicates("k")
        axes.plot(own["k"], own["observed"], "o-", color=INK)
        if INDICES[name].type == "stability":
            flagged |= _cross_out(axes, outcome, own, "observed")
        _finish(axes, outcome, own["k"])
        _widen_scale(axes, rows)
    keys = [Key("these data", INK, "●"), *bands, *_focus_key(outcome, drawn["k"])]
    canvas.legend("", keys + [_ONE_CLUSTER] * flagged)
    return canvas


def _indices(outcome: Outcome) -> Iterator[Canvas]:
    defined = outcome.table("indices").dropna(subset="value")
    if not (names := by_type(defined["index"].tolist())):
        return
    canvas, flagged = Canvas("indices", len(names), SMALL, 4), False
    canvas.table = defined[["method", "k", "index", "value"]]
    for name in names:
        axes, rows = _index_panel(canvas, name), outcome.table("indices", index=name)
        _draw_methods(axes, outcome, rows, "value")
        if INDICES[name].type == "stability":
            flagged |= _cross_out(axes, outcome, rows, "value")
    _method_legend(canvas, outcome, defined, [_ONE_CLUSTER] * flagged)
    yield canvas


def _gap(outcome: Outcome) -> Iterator[Canvas]:
    defined = outcome.table("gap").dropna(subset="gap")
    if not (models := list(dict.fromkeys(defined["null_model"]))):
        return
    canvas = Canvas("gap", len(models), MEDIUM)
    canvas.table = defined
    for model in models:
        axes = canvas.panel(model, f"{model} null", margins=(*UNTITLED[:3], 0.3))
        rows = outcome.table("gap", null_model=model)
        _draw_methods(axes, outcome, rows, "gap")
        colours = [outcome.methods[method].colour for method in rows["method"]]
        axes.vlines(rows["k"], rows["gap"] - rows["se"], rows["gap"] + rows["se"], colours, lw=0.7)
        ring(axes, *(rows[rows["chosen"]][column] for column in ("k", "gap")))
        axes.set_ylabel("gap")
    _method_legend(canvas, outcome, defined, [Key("the rule's choice", INK, "○")])
    yield canvas


def _pac(outcome: Outcome) -> Iterator[Canvas]:
    rows = outcome.table("consensus")
    if rows["pac"].isna().all():
        return
    canvas = Canvas("pac", 1, (ONE_COLUMN, 2.8))
    canvas.table = rows[["method", "k", "pac"]]
    axes = canvas.panel("pac", margins=UNTITLED)
    _draw_methods(axes, outcome, rows, "pac")
    flagged = _cross_out(axes, outcome, rows, "pac")
    top = max(0.1, rows["pac"].max())
    axes.set(ylabel="PAC (lower is more stable)", ylim=(-0.05 * top, 1.08 * top))
    _method_legend(canvas, outcome, rows.dropna(subset="pac"), [_ONE_CLUSTER] * flagged)
    yield canvas


def ring(axes: Axes, x: Any, y: Any) -> None:
    """Circle the points that a rule picked."""
    axes.scatter(x, y, 48, "none", edgecolors=INK, linewidths=0.7, zorder=4)


def _index_panel(canvas: Canvas, name: str) -> Axes:
    entry = INDICES[name]
    subtitle = f"{entry.type}; {entry.better} is better"
    return canvas.panel(name, entry.title, subtitle, (0.55, 0.38, 0.12, 0.48))


def _draw_band(axes: Axes, rows: Any, colour: str) -> None:
    k, low, high = (rows[column].to_numpy(float) for column in ("k", "null_low", "null_high"))
    axes.fill_between(k, low, high, color=colour, alpha=0.55, linewidth=0.8)
    # A k without a neighbour has no width to fill.
    defined = np.pad(~np.isnan(low), 1)
    if (alone := defined[1:-1] & ~defined[:-2] & ~defined[2:]).any():
        axes.vlines(k[alone], low[alone], high[alone], colour, lw=9, alpha=0.7, capstyle="round")


def _draw_methods(axes: Axes, outcome: Outcome, rows: Any, column: str) -> None:
    for method, own in rows.groupby("method", sort=False):
        key = outcome.methods[method]
        k, values = own["k"].to_numpy(float), own[column].to_numpy(float)
        # An answer past the range stands alone: a line to it would suggest values on the way.
        if len(k) > 1 and k[-1] == outcome.focus.k > k[-2] + 1:
            k, values = np.insert(k, -1, np.nan), np.insert(values, -1, np.nan)
        axes.plot(k, values, color=key.colour, marker=MARKERS[key.glyph], lw=1)
    _finish(axes, outcome, rows["k"])


def _cross_out(axes: Axes, outcome: Outcome, rows: Any, column: str) -> bool:
    solutions = map(Solution, rows["method"], rows["k"])
    false = rows[[outcome.collapsed(each) for each in solutions]].dropna(subset=column)
    if len(false):
        axes.scatter(false["k"], false[column], 40, _ONE_CLUSTER.colour, marker="x", zorder=5)
    return len(false) > 0


def _finish(axes: Axes, outcome: Outcome, ks: Any) -> None:
    low, high = min(ks), max(ks)
    if outcome.described:
        axes.axvline(outcome.focus.k, color=MUTED, linewidth=0.9, linestyle=":", zorder=0)
    axes.set_xlim(low - 0.5, high + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3))
    axes.set_xlabel("k", labelpad=1)


def _widen_scale(axes: Axes, rows: Any) -> None:
    """A null far above the data would flatten all else on a linear scale."""
    values = rows[["observed", "null_low", "null_high"]].to_numpy(float)
    low, high = np.nanmin(values), np.nanmax(values)
    if low > 0 and high > 10 * rows["observed"].max():
        axes.set_yscale("log")
        axes.text(1, 1, "log scale", transform=axes.transAxes, ha="right", size=6, color=MUTED)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3) if high < 1000 * low else (1,)))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))


def _focus_key(outcome: Outcome, ks: Any) -> list[Key]:
    k, name = outcome.focus.k, "your choice" if outcome.is_chosen else "the answer"
    if outcome.described and k > max(ks):
        return [Key(f"{name}, k = {k}, lies past these k", MUTED, "")]
    return [Key(f"{name}, k = {k}", MUTED, "⋮")] * outcome.described


def _method_legend(canvas: Canvas, outcome: Outcome, rows: Any, more: list[Key]) -> None:
    canvas.legend("method", [outcome.methods[method] for method in dict.fromkeys(rows["method"])])
    canvas.legend("", more + _focus_key(outcome, rows["k"]))
