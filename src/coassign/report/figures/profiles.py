"""Where features are clustered, each cluster's profiles over the samples or their classes."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from coassign.arrays import Floats, Matrix
from coassign.errors import count
from coassign.inputs.columns import Column
from coassign.report.colours import INK, MUTED, Key
from coassign.report.figures.canvas import ONE_COLUMN, Canvas, drawable
from coassign.report.outcome import Outcome
from coassign.streams import stream

_MOST_LINES, _MOST_TICKS = 60, 16
_BAND = (0.1, 0.9)


def profile_figures(outcome: Outcome, matrix: Matrix) -> Iterator[Canvas]:
    """One figure, with a panel for each cluster. `matrix` has a row for each feature."""
    if (sheet := outcome.annotation.of_samples) is None:
        return
    places = {name: i for i, name in enumerate(matrix.samples)}
    values = matrix.values[[places[name] for name in outcome.samples]]
    labels = outcome.labels(outcome.focus)
    clusters = np.unique(labels[labels > 0]).tolist()
    title, steps, profiles = _along(values, matrix.features, list(sheet.classes.values()))
    upright = len(steps[:_MOST_TICKS]) * max(map(len, steps)) <= 40
    margins = (0.55, 0.45 if upright else 0.9, 0.1, 0.45)
    canvas = Canvas("profiles", len(clusters), (ONE_COLUMN, 2.5), about=outcome.heading)
    x, reach, parts = np.arange(len(steps)), np.nanmax(np.abs(profiles)), []
    for cluster in clusters:
        own, key = profiles[labels == cluster], outcome.key(cluster)
        name = f"{'Cluster' if outcome.described else 'Candidate'} {key.label}"
        axes = canvas.panel(str(cluster), name, count(len(own), "feature"), margins)
        low, mean, high = _summary(own)
        drawn = stream(0, "profiles").permutation(len(own))[:_MOST_LINES]
        axes.plot(x, own[drawn].T, color=MUTED, lw=0.3, alpha=0.3)
        axes.fill_between(x, low, high, color=key.colour, alpha=0.45, lw=0, zorder=2)
        axes.plot(x, mean, color=INK, lw=1.4, zorder=3)
        ticks = x[:: -(-len(x) // _MOST_TICKS)]
        names = [drawable(steps[i], 12) for i in ticks]
        axes.set_xticks(ticks, names, rotation=0 if upright else 90, size=6)
        axes.set_xlabel(drawable(", ".join(sheet.classes), 40) * upright)
        axes.set_ylim(-1.05 * reach, 1.05 * reach)
        axes.set_ylabel("standard deviations")
        parts.append(
            pd.DataFrame({"cluster": cluster, "at": steps, "mean": mean, "low": low, "high": high})
        )
    canvas.legend("", [Key("mean", INK, "—"), Key("middle 80% of the features", MUTED, "■")])
    canvas.notes.append(f"{title} Thin lines are up to {_MOST_LINES} features, drawn at random.")
    canvas.table = pd.concat(parts)
    yield canvas


def _along(
    values: Floats, samples: list[str], classes: list[Column]
) -> tuple[str, list[str], Floats]:
    """Give what the axis shows, its steps, and each feature's mean at each.

    Groups keep the sheet's order, and numbers their own.
    """
    cells = list(zip(*(column.texts for column in classes), strict=True))
    if not (steps := [each for each in dict.fromkeys(cells) if None not in each]):
        return "The samples are in the order of the sheet, or else the matrix.", samples, values
    ranks = [_ranks([step[j] or "" for step in steps]) for j in range(len(classes))]
    steps.sort(key=lambda step: [rank[text or ""] for rank, text in zip(ranks, step, strict=True)])
    means = [
        _summary(values[:, [cell == step for cell in cells]].T, band=False)[0] for step in steps
    ]
    names = " and ".join(f"“{column.name}”" for column in classes)
    lacking = sum(None in cell for cell in cells)
    rest = f" Left out for want of one: {count(lacking, 'sample')}." * bool(lacking)
    title = f"Samples with the same {names} are averaged.{rest}"
    return title, [", ".join(filter(None, step)) for step in steps], np.array(means).T


def _ranks(texts: list[str]) -> dict[str, float]:
    try:
        return {text: float(text) for text in texts}
    except ValueError:
        return {text: place for place, text in enumerate(dict.fromkeys(texts))}


def _summary(rows: Floats, band: bool = True) -> list[Floats]:
    """Give the columns' means, between the band's ends if it is wanted. Gaps are passed over."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        mean = np.nanmean(rows, axis=0)
        if not band:
            return [mean]
        low, high = np.nanquantile(rows, _BAND, axis=0)
    return [low, mean, high]
