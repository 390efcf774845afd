"""Are two clusters apart? The test allows for their being found in these data."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.clustering.labels import membership
from coassign.clustering.observations import observations
from coassign.clustering.points import Points
from coassign.clustering.starts import parallel_partition, round_partition
from coassign.euclidean import squared_euclidean
from coassign.gaps import complete_features
from coassign.pca import affordable
from coassign.streams import stream
from coassign.verdict.answer import Pair
from coassign.verdict.cohort import tested_scores
from coassign.verdict.components import components_of
from coassign.verdict.connectedness import connectedness, neighbours
from coassign.verdict.gradient import Spine
from coassign.verdict.null_clouds import round_rings
from coassign.verdict.valleys import STARTS, best_separation, discriminant_score
from coassign.verdict.zeros import without_stray_zeros

COMPONENTS = 8
MOST_IN_CLUSTER = 2_500
"""Of a larger cluster, so many observations are drawn at random."""
SMALLEST = 3
"""Of a cluster that can be tested."""


class PairTests:
    """Tests between any clusters of one matrix. A pair that recurs at another level is run once."""

    def __init__(
        self, values: Floats, units: Ints | None, seed: int, datasets: int, level: float
    ) -> None:
        self._values = without_stray_zeros(Points(complete_features(values), units=units)).values
        self._units = units
        self._seed, self._datasets, self._level = seed, datasets, level
        self._known: dict[frozenset[bytes], tuple[float, float] | None] = {}

    def pairs(self, labels: Ints, k: int) -> list[Pair]:
        """Test every two of the clusters 1 to k. Any other label means no cluster."""
        found = [self._pair(labels, a, b) for a, b in combinations(range(1, k + 1), 2)]
        return _with_links(found, k)

    def apart_from_all(self, labels: Ints) -> list[bool | None]:
        """Say of each cluster whether it is apart from all others, with as few tests as will do.

        The nearest pairs come first, since one that is not apart settles both of its clusters.
        """
        k, members = int(labels.max()), membership(labels)
        centres = members.T @ self._values / members.sum(axis=0).clip(1)[:, None]
        distances = squared_euclidean(centres)
        tested, settled = [], set[int]()
        for a, b in sorted(combinations(range(k), 2), key=distances.__getitem__):
            if not settled.issuperset((a, b)):
                tested.append(self._pair(labels, a + 1, b + 1))
                settled.update((a, b) if tested[-1].apart is False else ())
        return apart_from_all(tested, k)

    def _pair(self, labels: Ints, a: int, b: int) -> Pair:
        if tested := self._tested(labels == a, labels == b):
            return Pair(a, b, tested[0], tested[0] <= self._level, tested[1])
        return Pair(a, b)

    def apart(self, first: Bools, second: Bools) -> bool:
        """Say whether two sets of samples could be tested, and are apart."""
        return bool(self.pairs(first + 2 * second, 2)[0].apart)

    def _tested(self, *sides: Bools) -> tuple[float, float] | None:
        if (key := frozenset(side.tobytes() for side in sides)) not in self._known:
            groups = [self._observed(side) for side in sides if side.any()]
            is_testable = len(groups) == 2 and min(map(len, groups)) >= SMALLEST
            self._known[key] = self._test(groups) if is_testable else None
        return self._known[key]

    def _observed(self, side: Bools) -> Floats:
        """Of these samples alone, so a unit that spans clusters has a mean in each."""
        units = None if self._units is None else self._units[side]
        group = Points(observations(self._values[side], units)[0])
        return group.at_most(MOST_IN_CLUSTER, stream(0, "pairs"))[1].values

    def _test(self, groups: list[Floats]) -> tuple[float, float] | None:
        """Give the p-value and the overlap. The clusters' numbers do not matter to either."""
        groups.sort(key=lambda group: group[0].tolist())
        if (both := Points(np.vstack(groups))).distinct < 2:
            return None
        seen, second = components_of(both), np.repeat([0, 1], [len(group) for group in groups])
        scores = tested_scores(both, seen, affordable(COMPONENTS, both.size)).scores
        nulls = [_null_scores(both.size, scores.shape[1], self._seed, self._datasets)]
        # A ring is hollow, and so easier to cut than any box.
        if rings := round_rings(scores):
            rng = stream(self._seed, "pairs", "rings")
            drawn = (rings.draw(rng).T.copy() for _ in range(self._datasets))
            nulls.append(np.array([_best_split(axes, rng) for axes in drawn]))
        score = discriminant_score(scores, second)
        p = max((1 + int(np.sum(each >= score))) / (1 + len(each)) for each in nulls)
        # The two halves of a curve can lie as far apart as clusters do.
        if seen.above_noise > 1:
            p = max(p, Spine(seen.strong).p_of_gap(second))
        own = connectedness(neighbours(scores), second)
        return p, float(1 - (own[second == 0].mean() + own[second == 1].mean()) / 2)


def apart_from_all(pairs: Sequence[Pair], k: int) -> list[bool | None]:
    """Say of each cluster whether it is apart from all that it was tested against, if any.

    Pairs that could not be tested are passed over, or two stray samples would count against all.
    """
    tested = [pair for pair in pairs if pair.apart is not None]
    results = (
        [pair.apart for pair in tested if cluster in (pair.cluster, pair.other_cluster)]
        for cluster in range(1, k + 1)
    )
    return [all(own) if own else None for own in results]


def _with_links(pairs: list[Pair], k: int) -> list[Pair]:
    """Mark the pairs that a chain of touching clusters joins, as it joins the slices of a cloud.

    Two touch if they are not apart and share neighbours. A small cluster that lies far from the
    others may not be shown to be apart either, but it links nothing.
    """
    chains = np.arange(k + 1)
    for pair in pairs:
        if pair.apart is False and pair.overlap:
            chains[chains == chains[pair.other_cluster]] = chains[pair.cluster]
    return [
        pair
        if pair.apart is None
        else replace(pair, linked=bool(chains[pair.cluster] == chains[pair.other_cluster]))
        for pair in pairs
    ]


@lru_cache(maxsize=4096)
def _null_scores(size: int, dimensions: int, seed: int, datasets: int) -> Floats:
    """The best split of samples spread evenly over a box: of all clouds, the easiest to cut.

    The score does not change when the axes are stretched or turned, so one box serves all pairs.
    """
    rng = stream(seed, "pairs", size, dimensions)
    return np.array([_best_split(rng.random((dimensions, size)), rng) for _ in range(datasets)])


def _best_split(axes: Floats, rng: np.random.Generator) -> float:
    axes = axes - axes.mean(axis=1, keepdims=True)
    starts = (axes[0] > 0).astype(np.int64), round_partition(axes, rng.random((STARTS, 2, 2)))
    splits = (parallel_partition(axes, start, 2) for start in starts)
    scores = [best_separation(whitened, labels, 2, SMALLEST) for labels, whitened in splits]
    return float(np.nan_to_num(scores, nan=-np.inf).max())
