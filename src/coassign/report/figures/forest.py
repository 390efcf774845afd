"""The hazard ratios of a Cox model, with their limits."""

from collections.abc import Iterator, Mapping

from matplotlib.ticker import FuncFormatter, LogLocator

from coassign.arrays import Row
from coassign.profiling.cox import NOT_PROPORTIONAL
from coassign.report.colours import INK, MUTED
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable
from coassign.report.findings import Findings
from coassign.report.survival_text import term_label
from coassign.report.wording import number

_ROW, _LEFT, _RIGHT, _BELOW, _ABOVE = 0.22, 1.3, 1.7, 0.45, 0.5
_WIDEST = 100


def forest_figures(cohorts: Mapping[str, Findings] | Findings) -> Iterator[Canvas]:
    """Draw a panel for each cohort, where a model has more than the clusters."""
    cohorts = {"": cohorts} if isinstance(cohorts, Findings) else cohorts
    fitted = {n: each for n, each in cohorts.items() if each.table("cox")["low"].notna().any()}
    if not any(each.table("cox")["column"].nunique() > 1 for each in fitted.values()):
        return
    import pandas as pd

    table = pd.concat({n: each.table("cox") for n, each in fitted.items()}, names=["cohort"])
    lines = max(len(each.table("cox")) for each in fitted.values())
    canvas = Canvas("cox", len(fitted), (ONE_COLUMN, _BELOW + _ROW * lines + _ABOVE))
    ends = max(min(table["low"].min(), 0.5), 1 / _WIDEST), min(max(table["high"].max(), 2), _WIDEST)
    for name, findings in fitted.items():
        rows = findings.rows("cox")
        size = f"{rows[0]['samples']:,} samples, {rows[0]['events']:,} events"
        axes = canvas.panel(name or "cox", name, size, (_LEFT, _BELOW, _RIGHT, _ABOVE))
        canvas.write(
            ONE_COLUMN - _RIGHT + 0.05,
            _BELOW + _ROW * lines + 0.04,
            "ratio (95% limits)",
            size=6,
            color=MUTED,
        )
        canvas.write(
            ONE_COLUMN - 0.08, _BELOW + _ROW * lines + 0.04, "p", size=6, color=MUTED, ha="right"
        )
        for place, row in enumerate(rows):
            height = _BELOW + _ROW * (lines - place - 0.5) - 0.035
            canvas.write(0.12, height, drawable(term_label(findings, row), 20), size=6)
            canvas.write(ONE_COLUMN - _RIGHT + 0.05, height, _ratio(row), size=6)
            if row["reason"] is None:
                colour = (
                    findings.key(int(row["level"])).colour
                    if row["column"] == "cluster" and str(row["level"]).isdigit()
                    else INK
                )
                axes.plot([row["low"], row["high"]], [place] * 2, color=colour)
                axes.plot(row["hazard_ratio"], place, "s", color=colour, markersize=3.5)
                canvas.write(
                    ONE_COLUMN - 0.08, height, number(row["p_value"], 2), size=6, ha="right"
                )
        axes.axvline(1, color=MUTED, lw=0.6, ls=":")
        axes.set(
            xscale="log", xlim=(ends[0] / 1.1, ends[1] * 1.1), ylim=(lines - 0.5, -0.5), yticks=[]
        )
        axes.xaxis.set_major_locator(
            LogLocator(2, numticks=6) if ends[1] / ends[0] < 100 else LogLocator(numticks=6)
        )
        axes.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:.3g}"))
        axes.minorticks_off()
        axes.set_xlabel("hazard ratio")
        axes.spines["left"].set_visible(False)
    if (table["proportional_p"] <= NOT_PROPORTIONAL).any():
        canvas.notes.append("A star marks a ratio that changes over time (non-proportional).")
    canvas.table = table.reset_index(level=0, drop=len(cohorts) == 1)
    yield canvas


def _ratio(row: Row) -> str:
    if row["reason"]:
        return "no estimate"
    ratio, low, high = (
        f"{x:.2f}" if 0.1 <= x < 10 else f"{x:.2g}"
        for x in (row["hazard_ratio"], row["low"], row["high"])
    )
    return f"{ratio} ({low}–{high})" + "*" * ((row["proportional_p"] or 1) <= NOT_PROPORTIONAL)
