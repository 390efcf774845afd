"""Kaplan-Meier curves, with the numbers at risk below them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from coassign.report.colours import INK, LEVELS, MUTED, Key
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable
from coassign.report.findings import Findings
from coassign.report.outcome import Outcome
from coassign.report.tracks import level_track
from coassign.report.wording import number

_ROW, _LEFT, _RIGHT, _PLOT = 0.15, 0.95, 0.25, 2.4
_DASHES = ("-", "--", ":", "-.")
_MOST_TICKED = 500


def survival_figures(cohorts: Mapping[str, Findings] | Findings) -> Iterator[Canvas]:
    """Draw a panel for each cohort, with a curve for each cluster or else one for all samples."""
    cohorts = {"": cohorts} if isinstance(cohorts, Findings) else cohorts
    tables = {n: t for n, each in cohorts.items() if len(t := each.table("survival_curves"))}
    if not tables:
        return
    import pandas as pd

    below = _room_below(max(1, table["group"].nunique() - 1) for table in tables.values())
    canvas = Canvas("survival", len(tables), (ONE_COLUMN, below + _PLOT + 0.3))
    keys: dict[str, Key] = {}
    end = max(table["time"].max() for table in tables.values())
    for name, table in tables.items():
        [test] = cohorts[name].rows("associations", role="survival")
        groups = dict(list(table.groupby("group", sort=False)))
        if len(groups) > 1:
            del groups["all"]
        curves = {
            Key("all", INK) if group == "all" else cohorts[name].key(int(group)): curve
            for group, curve in groups.items()
        }
        p = test["p_value"] if test["test"] == "logrank" else None
        _draw(canvas, name, curves, p, test["column"], below, end)
        keys |= {key.label: Key(key.label, key.colour, "━") for key in curves}
    canvas.legend("cluster", list(keys.values()))
    canvas.table = pd.concat(tables, names=["cohort"]).reset_index(level=0, drop="" in tables)
    yield canvas


def class_survival_figures(outcome: Outcome) -> Iterator[Canvas]:
    """Draw a panel for each known class that has few enough groups to tell apart."""
    table = outcome.table("class_survival_curves")
    sizes = table.groupby("column", sort=False)["level"].nunique()
    if (sizes := sizes[sizes.between(2, len(LEVELS))]).empty:
        return
    assert outcome.sheet.survival
    below = _room_below(sizes)
    canvas = Canvas("class_survival", len(sizes), (ONE_COLUMN, below + _PLOT + 0.3))
    for name in sizes.index:
        groups = dict(list(table[table["column"] == name].groupby("level")))
        track = level_track(name, outcome.sheet.classes[name].texts)
        curves = {key: groups[key.label] for key in track.keys if key.label in groups}
        p = outcome.rows("class_survival", column=name)[0]["p_value"]
        _draw(canvas, name, curves, p, outcome.sheet.survival.name, below, table["time"].max())
        canvas.legend(name, [Key(key.label, key.colour, "━") for key in curves])
    canvas.table = table
    yield canvas


def _room_below(curves: Iterable[int]) -> float:
    """Give the height of the numbers at risk, for panels with so many curves each."""
    return 0.68 + _ROW * max(curves)


def _draw(
    canvas: Canvas,
    name: str,
    curves: Mapping[Key, Any],
    p: float | None,
    time: str,
    below: float,
    last: float,
) -> None:
    """`last` is the latest time in any panel, so that all share one axis."""
    title = ". ".join(filter(None, [name, "" if p is None else f"Log-rank p = {number(p, 2)}"]))
    axes = canvas.panel(name or "survival", title, margins=(_LEFT, below, _RIGHT, 0.3))
    end = 1.02 * last or 1
    ticks = [tick for tick in MaxNLocator(5).tick_values(0, end) if 0 <= tick <= end]
    canvas.write(0.12, below - 0.58, "At risk", size=6, color=MUTED)
    for place, (key, curve) in enumerate(curves.items()):
        times, heights = curve["time"].to_numpy(), curve["survival"].to_numpy()
        dashes = _DASHES[place // 8 % len(_DASHES)]
        axes.step(
            np.append(0, times), np.append(1, heights), where="post", color=key.colour, ls=dashes
        )
        if (left := curve["censored"].to_numpy() > 0).sum() <= _MOST_TICKED:
            axes.plot(times[left], heights[left], "|", color=key.colour, markersize=4, mew=0.7)
        height, at_risk = below - 0.58 - _ROW * (place + 1) + 0.02, np.append(curve["at_risk"], 0)
        canvas.write(0.12, height, drawable(key.label, 10), size=6)
        for tick in ticks:
            x = _LEFT + tick / end * (ONE_COLUMN - _LEFT - _RIGHT)
            canvas.write(
                x, height, f"{at_risk[np.searchsorted(times, tick)]:,}", size=6, ha="center"
            )
    axes.set(xlim=(0, end), ylim=(0, 1.02), xticks=ticks, ylabel="share without the event")
    axes.set_xlabel(drawable(time, 40))
