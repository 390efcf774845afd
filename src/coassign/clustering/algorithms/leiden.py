"""Leiden's communities of the nearest-neighbour graph (Traag, Waltman & van Eck 2019)."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.fitting import Fit
from coassign.clustering.points import Points
from coassign.errors import Undefined

MOST_COMMUNITIES = 100
_LOWEST, _HIGHEST, _HALVINGS = -11.0, 5.0, 6
"""The resolutions that are searched, as powers of 2."""


def leiden(points: Points, neighbours: int = 15, resolution: float | None = None) -> Fit:
    links = graph_of(points, neighbours)
    at = cache(partial(communities, links))

    def fit(k: int, rng: np.random.Generator) -> Ints:
        if resolution is None:
            return joined(links, _at_least(k, at), k)
        if (labels := at(resolution)).max() >= MOST_COMMUNITIES:
            raise Undefined(f"this resolution gives over {MOST_COMMUNITIES} clusters")
        return labels

    return fit


def graph_of(points: Points, neighbours: int = 15) -> Any:
    """Link each sample to so many nearest. In a small study, that would link nearly every pair."""
    if points.size < 3:
        raise Undefined("there are too few samples for a neighbour graph")
    return neighbour_graph(points.nearest(min(neighbours, max(2, points.size // 4))))


def neighbour_graph(nearest: Ints) -> Any:
    """1 where each of two samples is among the other's nearest, 1/2 where only one is."""
    from scipy.sparse import csr_array

    found = nearest >= 0
    cells = np.nonzero(found)[0], nearest[found]
    halves = csr_array((np.full(found.sum(), 0.5), cells), shape=(len(nearest),) * 2)
    return (halves + halves.T).tocsr()


def communities(links: Any, resolution: float) -> Ints:
    """By modularity. The seed is fixed, since every run has its samples in another order."""
    from graspologic_native import leiden_csr

    size = links.shape[0]
    parts = links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data
    _, found = leiden_csr(*parts, size, resolution=resolution, iterations=2, seed=1)
    return np.unique([found[node] for node in range(size)], return_inverse=True)[1]


def _at_least(k: int, at: Callable[[float], Ints]) -> Ints:
    """Halve the range of resolutions until one gives k, or else take the fewest above k."""
    low, high, above = _LOWEST, _HIGHEST, list[Ints]()
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        labels = at(2**middle)
        if labels.max() + 1 == k:
            return labels
        if labels.max() + 1 > k:
            high, above = middle, [*above, labels]
        else:
            low = middle
    if not above:
        raise Undefined("no resolution gives so many clusters")
    return min(above, key=np.max)


def joined(links: Any, labels: Ints, k: int) -> Ints:
    """Join the two that a falling resolution would join first, until there are k."""
    edges = links.tocoo()
    while (found := labels.max() + 1) > k:
        cells = labels[edges.row] * found + labels[edges.col]
        between = np.bincount(cells, edges.data, found**2).reshape(found, found)
        pull = np.triu(between / np.outer(*[between.sum(axis=1)] * 2), 1)
        if not pull.any():
            raise Undefined("the neighbour graph has more separate parts than clusters")
        kept, lost = np.unravel_index(pull.argmax(), pull.shape)
        labels = np.where(labels == lost, kept, labels - (labels > lost))
    return labels
