"""Agglomerative clustering: one tree, cut at every k."""

from collections.abc import Callable

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.fitting import Fit
from coassign.clustering.points import MOST_LOOKED_UP, Points

LINKAGES = ("single", "average", "complete", "ward", "ward_d")
_CROWN, _FEWEST_CHAINED = 13, 200


def tree(points: Points, linkage: str) -> Floats:
    """The merges of these samples, as `link` gives them."""
    if linkage in ("average", "ward") and _FEWEST_CHAINED <= points.size <= MOST_LOOKED_UP:
        # It loads numba, which a small study's trees would not repay.
        from coassign.clustering.algorithms.chains import chained_tree

        return chained_tree(*points.in_table(), linkage)
    if linkage != "ward_d":
        return link(points.condensed(), linkage)
    merges = link(np.sqrt(points.condensed()), "ward")
    merges[:, 2] **= 2
    return merges


def ward_tree(scores: Floats) -> Floats:
    """Give Ward's merges of samples x a few components, whose distances are quick to compute."""
    from scipy.spatial.distance import pdist

    from coassign.clustering.algorithms.chains import chained_tree, squared_along

    if len(scores) < _FEWEST_CHAINED:
        return link(pdist(scores), "ward")
    return chained_tree(squared_along(scores.T), np.arange(len(scores)), "ward", are_squared=True)


def link(condensed: Floats, linkage: str) -> Floats:
    """The merges, in SciPy's layout. The distances are used up."""
    import fastcluster

    return fastcluster.linkage(condensed, linkage, preserve_input=False)


def cut(merges: Floats, k: int) -> Ints:
    """Undo the last k - 1 merges. SciPy's `cut_tree` takes ten times as long as the tree."""
    size = len(merges) + 1
    nodes = np.arange(2 * size - k)
    top = nodes.copy()
    top[merges[: size - k, :2].astype(np.intp)] = nodes[size:, None]
    number = np.cumsum(top == nodes) - 1
    # Each pass doubles how far a node looks up its branch.
    for _ in range(size.bit_length()):
        top = top[top]
    return number[top[:size]]


def _cuts(merges: Floats) -> Fit:
    """Cut the whole tree once, at its crown, and for a smaller k join the crown's branches."""
    size = len(merges) + 1
    crown = min(size, _CROWN)
    branches, last = cut(merges, crown), merges[size - crown :, :2].astype(np.intp).tolist()
    # `cut` numbers the clusters in the order of their nodes, and a dict keeps that order.
    nodes = sorted(node for pair in last for node in pair if node < 2 * size - crown)
    clusters = {node: [branch] for branch, node in enumerate(nodes)}
    coarser = {}
    for node, (left, right) in enumerate(last, start=2 * size - crown):
        clusters[node] = clusters.pop(left) + clusters.pop(right)
        coarser[len(clusters)] = list(clusters.values())

    def fit(k: int, rng: np.random.Generator) -> Ints:
        if k not in coarser:
            return cut(merges, k)
        numbers = {branch: number for number, own in enumerate(coarser[k]) for branch in own}
        return np.array([numbers[branch] for branch in range(crown)])[branches]

    return fit


def _algorithm(linkage: str) -> Callable[[Points], Fit]:
    return lambda points: _cuts(tree(points, linkage))


single, average, complete, ward, ward_d = map(_algorithm, LINKAGES)
