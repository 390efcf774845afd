"""Spectral clustering of the nearest-neighbour graph (Ng, Jordan & Weiss 2002).

scikit-learn solves again for each k and hides the eigenvalues, which tell whether the clusters
are determined at all. Here one decomposition serves many k.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.fitting import EQUAL_SPLITS, MORE_PARTS, Fit
from coassign.clustering.points import Points
from coassign.clustering.starts import round_clusters
from coassign.errors import Undefined
from coassign.lanczos import leading_of_graph
from coassign.pca import largest_eigenvalues, largest_first
from coassign.streams import stream

MOST_DENSE = 300
_SAME_EIGENVALUE = 1e-10
_TIED, _STRIP = 1 + 1e-9, 256
_BATCH = 8
"""Eigenvectors are found for so many k at a time, whichever are asked for."""


def spectral(points: Points, neighbours: int = 10, starts: int = 10) -> Fit:
    if points.size < 3:
        raise Undefined("there are too few samples for a neighbour graph")
    # In a small study, the full number would link nearly every pair.
    wanted = min(neighbours, max(2, points.size // 4))
    if points.size <= MOST_DENSE:
        near = _within_reach(points, np.arange(points.size), wanted)
        links = near / 2 + near.T / 2
        scaling = 1 / np.sqrt(links.sum(axis=1))
        spectrum = cache(partial(largest_eigenvalues, links * scaling * scaling[:, None]))
    else:
        spectrum = cache(partial(_part_by_part, _scaled(_sparse_graph(points, wanted))))

    def fit(k: int, rng: np.random.Generator) -> Ints:
        values, vectors = spectrum(-(-k // _BATCH) * _BATCH + 1)
        # Of equal eigenvalues, round-off decides which vectors come first. Each part has one of 1.
        if k < points.size and values[k - 1] - values[k] < _SAME_EIGENVALUE:
            raise Undefined(MORE_PARTS if 1 - values[k] < _SAME_EIGENVALUE else EQUAL_SPLITS)
        leading = vectors[:, :k]
        return round_clusters(leading / np.linalg.norm(leading, axis=1)[:, None], k, starts, rng)

    return fit


def _within_reach(points: Points, rows: Ints, wanted: int) -> Bools:
    """Mark these samples' nearest. All that tie for the last place count, whatever their order."""
    distances = points.distances_from(rows)
    distances[np.arange(len(rows)), rows] = np.inf
    return distances <= np.partition(distances, wanted - 1)[:, wanted - 1, None] * _TIED


def _sparse_graph(points: Points, wanted: int) -> Any:
    """1 where each of two samples is among the other's nearest, 1/2 where only one is."""
    from scipy.sparse import csr_array

    listed = points.candidates(wanted)
    is_there = listed.samples >= 0
    last = (is_there.cumsum(axis=1) < wanted).sum(axis=1).clip(max=is_there.shape[1] - 1)
    near = listed.distances <= listed.distances[np.arange(points.size), last, None] * _TIED
    # Where the list ends within reach, there may be more.
    unsure = np.flatnonzero(near[:, -1])
    near[unsure] = False
    near &= is_there
    pairs = [(near.nonzero()[0], listed.samples[near])]
    for start in range(0, len(unsure), _STRIP):
        rows = unsure[start : start + _STRIP]
        places, others = _within_reach(points, rows, wanted).nonzero()
        pairs.append((rows[places], others))
    ends = np.hstack(pairs)
    both_ways = tuple(np.hstack([ends, ends[::-1]]))
    return csr_array((np.full(ends.size, 0.5), both_ways), shape=(points.size,) * 2)


def _scaled(links: Any) -> Any:
    """Divide each link, in place, by the roots of its two ends' summed links."""
    scaling = 1 / np.sqrt(links.sum(axis=1))
    links.data *= scaling[links.indices] * np.repeat(scaling, np.diff(links.indptr))
    return links


def _part_by_part(links: Any, most: int) -> tuple[Floats, Floats]:
    """An iterative solver can miss a repeated eigenvalue, and separate parts all share one."""
    from scipy.sparse.csgraph import connected_components

    # Every link goes both ways, and saying that it may not spares a transpose.
    parts, part_of = connected_components(links, connection="strong")
    values, vectors = [], []
    for part in range(min(parts, most)):
        members = np.flatnonzero(part_of == part)
        own = links if parts == 1 else links[members][:, members]
        own_values, own_vectors = _of_one_part(own, most)
        values.append(own_values)
        vectors.append(np.zeros((len(part_of), len(own_values))))
        vectors[-1][members] = own_vectors
    order = np.argsort(-np.concatenate(values), kind="stable")[:most]
    return np.concatenate(values)[order], np.hstack(vectors)[:, order]


def _of_one_part(matrix: Any, most: int) -> tuple[Floats, Floats]:
    if matrix.shape[0] <= max(MOST_DENSE, 10 * most):
        return largest_eigenvalues(matrix.toarray(), most)
    if found := leading_of_graph(matrix, most):
        return found
    from scipy.sparse.linalg import ArpackError, eigsh

    start = stream(0, "lanczos").random(matrix.shape[0])
    try:
        values, vectors = eigsh(matrix, most, which="LA", v0=start, ncv=4 * most)
    except ArpackError:
        raise Undefined("the eigenvectors did not converge") from None
    return largest_first(values, vectors, most)
