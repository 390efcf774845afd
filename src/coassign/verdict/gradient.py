"""A gradient: samples strung along the spine of their spanning tree. See docs/verdict.md."""

from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.starts import round_clusters
from coassign.streams import stream
from coassign.verdict.connectedness import connectedness, neighbours

MOST_NODES = 40
"""More samples are pooled by k-means, as the twigs of their tree would outweigh any spine."""
LEAST_SHARE = 0.6
WIDEST_GAP = 0.2
LEAST_ORDER = 2 / 3
"""Equally distant groups can be joined in any order, which then says little of the distances."""
CLOUDS = 19


class Spine:
    """The longest path in the minimum spanning tree."""

    def __init__(self, scores: Floats) -> None:
        from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
        from scipy.spatial.distance import cdist

        self._scores = nodes = scores
        if len(scores) > MOST_NODES:
            pools = round_clusters(scores, MOST_NODES, 1, stream(0, "spine"))
            nodes = np.array([scores[pools == j].mean(axis=0) for j in range(pools.max() + 1)])
        nodes = np.unique(nodes, axis=0)
        # SciPy takes a distance under 1e-8 for no edge.
        distances = cdist(nodes, nodes)
        tree = minimum_spanning_tree(distances / distances.max()) * distances.max()
        along, before = dijkstra(tree, False, dijkstra(tree, False, 0).argmax(), True)
        path = [along.argmax()]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        self._path, self.tree_length = nodes[path], float(tree.sum())
        self._share = float(along.max()) / self.tree_length

    @cached_property
    def positions(self) -> Floats:
        """Each sample's nearest point on the path, from 0 to 1, rising with the first component."""
        steps, offsets = np.diff(self._path, axis=0), self._scores[:, None] - self._path[:-1]
        lengths = np.linalg.norm(steps, axis=1)
        shares = (np.sum(offsets * steps, axis=2) / lengths**2).clip(0, 1)
        step = np.square(offsets - shares[..., None] * steps).sum(axis=2).argmin(axis=1)
        along = lengths.cumsum()[step] - lengths[step] * (1 - shares[np.arange(len(step)), step])
        along = (along - along.min()) / np.ptp(along)
        return along if along @ self._scores[:, 0] >= 0 else 1 - along

    @property
    def _widest_gap(self) -> float:
        return float(np.diff(np.sort(self.positions)).max())

    @cached_property
    def is_path(self) -> bool:
        """Whether it holds most of the tree, has no long gap, and explains the distances."""
        from scipy.spatial.distance import pdist

        if self._share < LEAST_SHARE or self._widest_gap > WIDEST_GAP:
            return False
        some = slice(None, None, 1 + len(self._scores) // 500)
        distances = pdist(self.positions[some, None]), pdist(self._scores[some])
        return bool(np.corrcoef(distances)[0, 1] >= LEAST_ORDER)

    def p_of_gap(self, labels: Ints) -> float:
        """Bound the chance of the widest gap, where the density may fall to half its mean.

        It is 0 unless the clusters are stretches of one path, whose ends have common neighbours.
        """
        if not self.is_path or connectedness(neighbours(self._scores), labels).min() == 1:
            return 0.0
        return min(1.0, (len(labels) - 1) * (1 - self._widest_gap / 2) ** len(labels))


def gradient(scores: Floats) -> Floats | None:
    """Place the samples along their gradient. A Gaussian cloud has none, however long it is."""
    leading = scores[:, : min(max(2, len(scores) // 3), 4)]
    if not (leading.size and (spine := Spine(leading)).is_path):
        return None
    for drawn in stream(0, "clouds").normal(size=(CLOUDS, *leading.shape)):
        cloud = np.linalg.qr(drawn - drawn.mean(axis=0)).Q * np.linalg.norm(leading, axis=0)
        if Spine(cloud).tree_length <= spine.tree_length:
            return None
    return spine.positions
