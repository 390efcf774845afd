"""The samples on their leading principal components, and any tendency to cluster there."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints, Row, Tables
from coassign.clustering.placing import patterns
from coassign.clustering.points import Points
from coassign.monte_carlo import p_value
from coassign.pca import principal_components
from coassign.streams import stream
from coassign.units import unit_means
from coassign.validation.null_models import ellipsoidal

COMPONENTS = 3
_GRID = 30
_LEAST_SAMPLES, _MOST_TESTED = 6, 20_000


def tendency_tables(points: Points, samples: Sequence[str], seed: int, datasets: int) -> Tables:
    """From the features with no missing value; without components where none of them varies."""
    rows, scores = component_rows(points, samples)
    yield "pca", rows
    whole = points.copy_of(points.with_every_view)
    rows_tested, tested = Points(scores, units=whole.units).at_most(
        _MOST_TESTED, stream(seed, "tendency")
    )
    yield from _test(scores[rows_tested], tested.units, seed, datasets)


def component_rows(points: Points, samples: Sequence[str]) -> tuple[Iterator[Row], Floats]:
    """Give the rows of pca.tsv, and the scores of the samples that have every view."""
    whole = points.copy_of(points.with_every_view)
    complete = whole.values[:, ~np.isnan(whole.values).any(axis=0)]
    if not np.ptp(complete, axis=0).any():
        return iter(()), np.empty((whole.size, 0))
    components = principal_components(complete, COMPONENTS)
    scores, shares, features = (
        components.scores[:, :COMPONENTS],
        components.shares,
        complete.shape[1],
    )
    placed = _of_all(points, scores).T
    rows = (
        {
            "sample": sample,
            "component": j + 1,
            "score": score,
            "variance_share": shares[j],
            "features": features,
        }
        for j, along in enumerate(placed)
        for sample, score in zip(samples, along, strict=True)
    )
    return rows, scores


def _of_all(points: Points, scores: Floats) -> Floats:
    """A sample that lacks a view gets the scores that its other views predict."""
    whole = points.with_every_view
    found = np.empty((points.size, scores.shape[1]))
    found[whole] = scores
    lacking = np.setdiff1d(np.arange(points.size), whole)
    for rows, features in patterns(points, lacking) if len(lacking) else ():
        values = points.values[:, features] - points.values[np.ix_(whole, features)].mean(axis=0)
        axes = np.linalg.lstsq(scores, values[whole])[0]
        # Without the pull of the scores' own spread, what these views hardly show would run wild.
        pull = np.var(values[whole] - scores @ axes) / scores.var(axis=0)
        found[rows] = np.linalg.lstsq(axes @ axes.T + np.diag(pull), axes @ values[rows].T)[0].T
    return found


def _test(scores: Floats, units: Ints | None, seed: int, datasets: int) -> Tables:
    """A test that needs no algorithm (McShane et al. 2002). Replicates count as their mean."""
    from scipy.spatial import KDTree

    if units is not None:
        scores = unit_means(scores, units)
    test: dict[str, Any] = {"samples": len(scores), "components": scores.shape[1]}
    test |= dict.fromkeys(["statistic", "p_value", "mean_distance", "null_mean_distance", "reason"])
    test["null_datasets"] = 0
    if len(scores) < _LEAST_SAMPLES or not np.ptp(scores, axis=0).any():
        reason = f"it needs {_LEAST_SAMPLES} independent samples that differ in a complete feature"
        yield "tendency", [test | {"reason": reason}]
        return
    draw = ellipsoidal(scores, True)
    clouds = [scores, *(draw(stream(seed, "tendency", dataset)) for dataset in range(datasets))]
    nearest = np.sort([KDTree(cloud).query(cloud, k=2)[0][:, 1] for cloud in clouds], axis=1)
    # The grid and the mean curve come from all data sets alike, which keeps the test exact.
    grid = np.quantile(nearest, (np.arange(_GRID) + 0.5) / _GRID)
    curves = np.array([np.searchsorted(row, grid, "right") for row in nearest]) / len(scores)
    statistics = np.square(curves - curves.mean(axis=0)).sum(axis=1)
    test |= {
        "statistic": statistics[0],
        "p_value": p_value(statistics[0], statistics[1:], "higher"),
        "mean_distance": nearest[0].mean(),
        "null_mean_distance": nearest[1:].mean(),
        "null_datasets": datasets,
    }
    yield "tendency", [test]
    low, high = np.quantile(curves[1:], [0.025, 0.975], axis=0)
    columns = zip(grid, curves[0], curves[1:].mean(axis=0), low, high, strict=True)
    names = ("distance", "observed", "null_mean", "null_low", "null_high")
    yield "tendency_curve", [dict(zip(names, row, strict=True)) for row in columns]
