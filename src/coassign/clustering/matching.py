"""Recluster resamples into as many clusters as a partition from elsewhere has.

That partition's own procedure is not known, so Leiden's algorithm stands in for it.
"""

from collections import Counter
from collections.abc import Callable, Collection
from functools import cache, partial
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.algorithms.leiden import communities, graph_of, joined
from coassign.clustering.labels import FAILED, NOT_DRAWN, Runs, membership, smallest_type
from coassign.clustering.points import Points
from coassign.clustering.schemes import resamples_of
from coassign.errors import Undefined
from coassign.settings.procedure import Resampler

_LOWEST, _HIGHEST, _STEP = -6.0, 6.0, 0.5
"""Resolutions, as powers of 2."""


def matched_runs(points: Points, ks: Collection[int], resampler: Resampler, runs: range) -> Runs:
    """Give each run's labels at each k. The resolution is sought once, on all samples."""
    kind = smallest_type(max(ks, default=0))
    labels: dict[int, Ints] = {k: np.full((len(runs), points.size), NOT_DRAWN, kind) for k in ks}
    failures: dict[int, dict[str, int]] = {k: Counter() for k in ks}
    whole = _Graph(points.subset(points.with_every_view))
    start = cache(whole.power_for)
    for place, (able, resample) in enumerate(resamples_of(points, resampler, runs)):
        graph, rows = _Graph(resample.drawn), able[resample.rows]
        for k in ks:
            try:
                labels[k][place, rows] = graph.divided(k, start(k)) + 1
            except Undefined as reason:
                labels[k][place, rows] = FAILED
                failures[k][str(reason)] += 1
    return Runs(labels, failures)


class _Graph:
    def __init__(self, points: Points) -> None:
        self._points, self._links = points, cache(partial(graph_of, points))
        self._at: Callable[[float], Ints] = cache(lambda p: communities(self._links(), 2**p))

    def power_for(self, k: int) -> float:
        """Find a resolution that gives k clusters, or else a few more."""
        low, high = _LOWEST, _HIGHEST
        while high - low > _STEP / 2:
            found = self._at(middle := (low + high) / 2).max() + 1
            if found == k:
                return middle
            low, high = (low, middle) if found > k else (middle, high)
        return high

    def divided(self, k: int, power: float) -> Ints:
        """Raise the resolution until there are at least k clusters, and join any beyond."""
        from scipy.sparse.csgraph import connected_components

        while (labels := self._at(power)).max() + 1 < k:
            if (power := power + _STEP) > _HIGHEST:
                raise Undefined("no resolution gives so many clusters")
        links: Any = self._links()
        labels = joined(links, labels, max(k, connected_components(links, directed=False)[0]))
        while labels.max() + 1 > k:
            labels = _nearest_joined(self._points.values, labels)
        return labels


def _nearest_joined(values: Floats, labels: Ints) -> Ints:
    """Join the two clusters with the nearest centres, since no link is left to go by."""
    members, values = membership(labels + 1), values[:, ~np.isnan(values).any(axis=0)]
    centres = members.T @ values / members.sum(axis=0)[:, None]
    distances = np.square(centres[:, None] - centres).sum(axis=2)
    distances[np.tril_indices(len(centres))] = np.inf
    kept, lost = np.unravel_index(distances.argmin(), distances.shape)
    return np.where(labels == lost, kept, labels - (labels > lost))
