"""Put one data set through one algorithm, at every k."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.labels import FAILED, NOISE, Fits, numbered_by_size, smallest_type
from coassign.clustering.own_clusterer import OwnClusterer
from coassign.clustering.placing import fitted_rows, placed
from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.registry.algorithms import ALGORITHMS, fits_a_part
from coassign.settings.procedure import Clusterer
from coassign.streams import stream

Fit: TypeAlias = Callable[[int, np.random.Generator], Ints]
"""What an algorithm returns: k to labels from 0 to k - 1, with a negative label for noise."""

_NO_STREAM: Any = None
TOO_FEW = "there are fewer different samples than clusters"
MORE_PARTS = "the neighbour graph has more separate parts than clusters"
EQUAL_SPLITS = "the neighbour graph has several equally good splits"
UNDECIDED = MORE_PARTS, EQUAL_SPLITS
"""Reasons that are usual with few samples or very clear clusters, and so no sign of trouble."""


def fit_each_k(points: Points, clusterer: Clusterer, *key: str | int, drawn_from: int = 0) -> Fits:
    """`key` names the data set, and so picks the random streams.

    A resample is thinned if the study that it was `drawn_from` is, so that both are fitted alike.
    """
    rows = fitted_rows(points, fits_a_part(clusterer.algorithm, drawn_from or points.size))
    fits = _fit_each_k(points.copy_of(rows), clusterer, *key)
    if len(rows) == points.size:
        return fits
    return Fits({k: placed(points, rows, each) for k, each in fits.labels.items()}, fits.failures)


def _fit_each_k(points: Points, clusterer: Clusterer, *key: str | int) -> Fits:
    dtype = smallest_type(max(clusterer.ks))
    labels: dict[int, Ints] = {k: np.full(points.size, FAILED, dtype) for k in clusterer.ks}
    is_ours = clusterer.code is None
    # Renaming or moving the user's code changes no label.
    key = (*key, clusterer.algorithm if is_ours else "own")
    try:
        if points.distinct < min(clusterer.ks):
            raise Undefined(TOO_FEW)
        fit: Fit = (
            ALGORITHMS[clusterer.algorithm].load()(points, **clusterer.options)
            if is_ours
            else OwnClusterer(clusterer)(points)
        )
    except Undefined as reason:
        return Fits(labels, dict.fromkeys(clusterer.ks, str(reason)))
    failures, is_random = {}, ALGORITHMS[clusterer.algorithm].is_random
    for k in clusterer.ks:
        try:
            if k > points.distinct:
                raise Undefined(TOO_FEW)
            # Starting a stream takes longer than cutting a tree.
            rng = stream(clusterer.seed, *key, k) if is_random else _NO_STREAM
            found = fit(k, rng)
            labels[k][:] = found + 1
            labels[k][found < 0] = NOISE
        except Undefined as reason:
            failures[k] = str(reason)
    return Fits(labels, failures)


def fit_all_samples(points: Points, clusterer: Clusterer) -> Fits:
    """The fits that are reported, in which cluster 1 is the largest."""
    fits = fit_each_k(points, clusterer, "all samples")
    return Fits({k: numbered_by_size(labels) for k, labels in fits.labels.items()}, fits.failures)
