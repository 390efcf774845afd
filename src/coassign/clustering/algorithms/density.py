"""Density-based clusters: the first k branches of the HDBSCAN* tree (Campello et al. 2013).

scikit-learn's HDBSCAN chooses k itself and keeps its tree private, so the tree is built here.
"""

from dataclasses import dataclass

import fastcluster
import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.fitting import Fit
from coassign.clustering.points import Points
from coassign.clustering.triangles import above_diagonal
from coassign.errors import Undefined


def density(points: Points, neighbours: int = 4, min_size: int = 5) -> Fit:
    if points.size < max(neighbours + 1, min_size):
        raise Undefined("there are too few samples for a dense cluster")
    reach = np.partition(points.distances, neighbours, axis=1)[:, neighbours]
    mutual = np.maximum(points.distances, np.maximum.outer(reach, reach))
    tree = _Hierarchy(fastcluster.linkage(mutual[above_diagonal(points.size)], "single"), min_size)

    def fit(k: int, rng: np.random.Generator) -> Ints:
        labels = np.full(points.size, -1)
        for label, node in enumerate(tree.branches(k)):
            labels[tree.parts(node, down_to=-np.inf)] = label
        return labels

    return fit


@dataclass(frozen=True)
class _Split:
    radius: float
    branches: list[int]


class _Hierarchy:
    """Nodes are numbered as in SciPy: the samples first, then the merges."""

    def __init__(self, merges: Floats, min_size: int) -> None:
        self._samples = len(merges) + 1
        self._children: list[list[int]] = merges[:, :2].astype(np.intp).tolist()
        self._radii = [-np.inf] * self._samples + merges[:, 2].tolist()
        self._large = [False] * self._samples + (merges[:, 3] >= min_size).tolist()

    def branches(self, k: int) -> list[int]:
        """Make the splits at the widest radii, until there are k clusters or no further split."""
        root = len(self._radii) - 1
        splits = {root: self._next_split(root)}
        while ahead := {node: split for node, split in splits.items() if split is not None}:
            # Splits at one radius are made all or none: any choice among them would be arbitrary.
            radius = max(split.radius for split in ahead.values())
            due = {node: split for node, split in ahead.items() if split.radius == radius}
            if len(splits) + sum(len(split.branches) - 1 for split in due.values()) > k:
                break
            for node, split in due.items():
                del splits[node]
                splits.update({branch: self._next_split(branch) for branch in split.branches})
        return list(splits)

    def parts(self, node: int, down_to: float) -> list[int]:
        """What a node falls into when the merges at or above a radius are undone."""
        waiting, parts = [node], []
        while waiting:
            node = waiting.pop()
            if node >= self._samples and self._radii[node] >= down_to:
                waiting += self._children[node - self._samples]
            else:
                parts.append(node)
        return parts

    def _next_split(self, node: int) -> _Split | None:
        """Shrink the radius until the cluster has several large parts, or none."""
        while True:
            radius = self._radii[node]
            large = [part for part in self.parts(node, radius) if self._large[part]]
            if len(large) != 1:
                return _Split(radius, large) if large else None
            [node] = large
