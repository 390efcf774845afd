"""Classical ways to pick among solutions: knees, gaps and Pareto fronts. None tests anything."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from coassign.arrays import Floats
from coassign.registry.indices import INDICES

if TYPE_CHECKING:
    from coassign.validation.scores import Score


def best_and_knee(scores: Sequence["Score"]) -> Iterator[dict[str, Any]]:
    """At the knee a curve is furthest, on the better side, from the line between its ends."""
    for index in dict.fromkeys(score.index for score in scores):
        curve = sorted((s.k, s.value) for s in scores if s.index == index and s.reason is None)
        row: dict[str, Any] = {"index": index, "best_k": None, "knee_k": None}
        sign = 1 if INDICES[index].better == "higher" else -1
        ks, goodness = np.array([k for k, _ in curve]), sign * np.array([v for _, v in curve])
        if len(curve) > 1 and np.ptp(goodness) > 0:
            # An index can stay the same from one k to the next, and round-off must not decide.
            row["best_k"] = ks[np.isclose(goodness, goodness.max(), rtol=1e-12, atol=0).argmax()]
            bulge = goodness - np.interp(ks, ks[[0, -1]], goodness[[0, -1]])
            if bulge.max() > 1e-9 * np.ptp(goodness):
                row["knee_k"] = ks[bulge.argmax()]
        yield row


def gap_statistic(
    observed: Mapping[int, float], null: Mapping[int, Floats]
) -> list[dict[str, Any]]:
    """Tibshirani, Walther & Hastie 2001, from sums of squares at each k, and at k = 1."""
    rows = []
    for k in sorted(observed):
        logs = np.log(null[k][null[k] > 0] / 2)
        log_w = np.log(observed[k] / 2) if observed[k] > 0 else np.nan
        gap = logs.mean() - log_w if len(logs) else np.nan
        se = logs.std(ddof=1) * np.sqrt(1 + 1 / len(logs)) if len(logs) > 1 else np.nan
        rows.append({"k": k, "log_w": log_w, "gap": gap, "se": se, "chosen": False})
    for row, following in pairwise(rows):
        if row["gap"] >= following["gap"] - following["se"]:
            row["chosen"] = True
            break
    return rows


def pareto_front(
    solutions: Mapping[tuple[str, int], Mapping[str, float]], objectives: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """Each solution maps indices, and `noise_share`, to values.

    Noise is always a further objective: dropping samples cannot beat a solution that kept them.
    """
    names = [*objectives, "noise_share"]
    signs = [1 if INDICES[name].better == "lower" else -1 for name in names]
    costs = np.array([[values[name] for name in names] for values in solutions.values()], float)
    costs = costs.reshape(-1, len(names)) * signs
    # The same partition, reached by two methods, may differ in its last digits.
    margin = 1e-10 * np.abs(costs)
    for (method, k), own, slack in zip(solutions, costs, margin, strict=True):
        beaten = ((costs <= own + slack).all(axis=1) & (costs < own - slack).any(axis=1)).any()
        on_front = None if np.isnan(own).any() else not beaten
        yield {"objectives": ",".join(objectives), "method": method, "k": k, "on_front": on_front}
