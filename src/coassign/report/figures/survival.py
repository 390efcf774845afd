"""Kaplan-Meier curves, with the numbers at risk below them."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.ticker import MaxNLocator

from coassign.report.colours import INK, MUTED, Key
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable
from coassign.report.findings import Findings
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

    below = 0.68 + _ROW * max(max(1, table["group"].nunique() - 1) for table in tables.values())
    canvas = Canvas("survival", len(tables), (ONE_COLUMN, below + _PLOT + 0.3))
    keys = [key for name in tables for key in _draw(canvas, name, cohorts[name], below)]
    canvas.legend("cluster", list({key.label: key for key in keys}.values()))
    canvas.table = pd.concat(tables, names=["cohort"]).reset_index(level=0, drop="" in tables)
    yield canvas


def _draw(canvas: Canvas, name: str, findings: Findings, below: float) -> list[Key]:
    table, [test] = (
        findings.table("survival_curves"),
        findings.rows("associations", role="survival"),
    )
    curves = dict(list(table.groupby("group", sort=False)))
    if len(curves) > 1:
        del curves["all"]
    p = f"Log-rank p = {number(test['p_value'], 2)}" if test["test"] == "logrank" else ""
    title = ". ".join(filter(None, [name, p]))
    axes = canvas.panel(name or "survival", title, margins=(_LEFT, below, _RIGHT, 0.3))
    end = 1.02 * table["time"].max() or 1
    ticks = [tick for tick in MaxNLocator(5).tick_values(0, end) if 0 <= tick <= end]
    canvas.write(0.12, below - 0.58, "At risk", size=6, color=MUTED)
    keys = []
    for place, (group, curve) in enumerate(curves.items()):
        key = Key("all", INK) if group == "all" else findings.key(int(group))
        times, heights = curve["time"].to_numpy(), curve["survival"].to_numpy()
        dashes = _DASHES[place // 8 % len(_DASHES)]
        axes.step(
            np.append(0, times), np.append(1, heights), where="post", color=key.colour, ls=dashes
        )
        if (left := curve["censored"].to_numpy() > 0).sum() <= _MOST_TICKED:
            axes.plot(times[left], heights[left], "|", color=key.colour, markersize=4, mew=0.7)
        height, at_risk = below - 0.58 - _ROW * (place + 1) + 0.02, np.append(curve["at_risk"], 0)
        canvas.write(0.12, height, drawable(key.label if len(key.label) <= 9 else group), size=6)
        for tick in ticks:
            x = _LEFT + tick / end * (ONE_COLUMN - _LEFT - _RIGHT)
            canvas.write(
                x, height, f"{at_risk[np.searchsorted(times, tick)]:,}", size=6, ha="center"
            )
        keys.append(Key(key.label, key.colour, "━"))
    axes.set(xlim=(0, end), ylim=(0, 1.02), xticks=ticks, ylabel="share without the event")
    axes.set_xlabel(drawable(test["column"], 40))
    return keys
