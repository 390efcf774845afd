"""How many clusters? One score for every cut of the tree. See docs/verdict.md."""

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.settings.sections import MOST_CLUSTERS
from coassign.streams import stream
from coassign.verdict.answer import Cut
from coassign.verdict.components import Components
from coassign.verdict.connectedness import modularity, neighbours
from coassign.verdict.evidence import LEAST_SCORE
from coassign.verdict.tree import Tree

FOLDS = 5
"""The tree is grown again so many times, each without another fifth of the samples."""
STABLE = 0.75**2
"""A cluster is said to be found again from a Jaccard overlap of 0.75 (Hennig 2007)."""
FIRST_CUTS = 8
CLEAR = LEAST_SCORE / (1 + LEAST_SCORE)
"""The clarity of a valley that the test would count."""


class Scorer:
    """Scores the cuts of the samples' tree."""

    def __init__(self, seen: Components) -> None:
        self.tree, self._profiles = Tree(seen), seen.profiles
        self._neighbours = neighbours(seen.profiles)
        folds = stream(0, "folds").permutation(len(seen.signal)) % FOLDS
        self._regrown = [(folds != fold, Tree(seen.of(folds != fold))) for fold in range(FOLDS)]
        self._distances: dict[bytes, Floats] = {}

    def cuts(self) -> dict[int, Cut]:
        """Score from k = 2 to 9, and twice as far while the upper half has a good cut."""
        found: dict[int, Cut] = {}
        top = FIRST_CUTS
        while True:
            for k in range(len(found) + 2, int(self.tree.cut(top + 1).max()) + 2):
                found[k] = self.score(k)
            upper = [each for each in found.values() if each.k > top / 2]
            best = max(found.values(), key=lambda s: s.separation * s.connectedness, default=None)
            clear = (each for each in upper if self.tree.clarity[each.k] >= CLEAR)
            goes_on = best in upper or any(each.stability >= STABLE for each in clear)
            if top >= MOST_CLUSTERS or not goes_on:
                return found
            top *= 2

    def score(self, k: int) -> Cut:
        labels = self.tree.cut(k)
        # The halves of one long cluster have a good silhouette too, but no valley.
        separation = max(0.0, self._silhouette(labels)) * self.tree.clarity[k]
        together = max(0.0, modularity(self._neighbours, labels))
        # Squared, since even an arbitrary cluster overlaps its best match by about a half.
        stability = float(self.stability(labels).min()) ** 2
        return Cut(k, separation * together * stability, separation, together, stability)

    def stability(self, labels: Ints) -> Floats:
        """Give each cluster's mean Jaccard overlap with its best match in the regrown trees."""
        k = int(labels.max()) + 1
        overlaps, times = np.zeros(k), np.zeros(k)
        for drawn, tree in self._regrown:
            ours = labels[drawn]
            # No tree can find a cluster of which one member is left.
            present = np.bincount(ours, minlength=k) > 1
            theirs, counted = tree.cut(max(1, int(present.sum()))), present[ours]
            shared = np.bincount((ours * k + theirs)[counted], minlength=k * k).reshape(k, k)
            either = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared
            overlaps += (shared / either.clip(1)).max(axis=1)
            times += present
        return overlaps / times.clip(1)

    def _silhouette(self, labels: Ints) -> float:
        """Rousseeuw 1987. Cuts share most of their clusters, so each one's distances are kept."""
        from scipy.spatial.distance import cdist

        sizes, sums = np.bincount(labels), []
        for members in (labels == cluster for cluster in range(len(sizes))):
            if (key := members.tobytes()) not in self._distances:
                blocks = np.array_split(self._profiles[members], 1 + members.sum() // 500)
                self._distances[key] = np.sum([cdist(b, self._profiles).sum(0) for b in blocks], 0)
            sums.append(self._distances[key])
        means, own = np.array(sums) / sizes[:, None], (labels, np.arange(len(labels)))
        within = means[own] * sizes[labels] / (sizes[labels] - 1).clip(1)
        means[own] = np.inf
        nearest = means.min(axis=0)
        widths = (nearest - within) / np.maximum(nearest, within).clip(1e-300)
        return float(np.mean(widths * (sizes[labels] > 1)))
