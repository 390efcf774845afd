"""Mixtures of t distributions on the leading principal components.

The components share one shape, and each has a scale of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.algorithms.hierarchical import cut, ward_tree
from coassign.clustering.algorithms.tmix_em import climb, tail_power
from coassign.clustering.fitting import TOO_FEW, Fit
from coassign.clustering.points import Points, leading_scores
from coassign.clustering.starts import RIDGE, parallel_clusters, round_clusters, without_outliers
from coassign.errors import Undefined
from coassign.pca import affordable
from coassign.streams import stream

TOP_OF_WALK = 8
"""Each smaller k also starts from the fit for k + 1, whichever k are asked for."""
MOST_IN_TREE = 2_000
"""Samples behind the start from Ward's tree. EM then sees all."""


@dataclass(frozen=True)
class Mixture:
    """A finished fit, with what the next smaller one starts from."""

    log_likelihood: float
    remoteness: Floats
    """Components x samples. Proportion x density is this to the minus `tail_power`."""
    trust: Floats
    """Components x samples: the weight that a sample has as a member, low in the tails."""
    scales: Floats
    dimensions: int

    @property
    def log_joint(self) -> Floats:
        """Components x samples: the log of proportion x density."""
        return -tail_power(self.dimensions) * np.log(self.remoteness)

    @property
    def labels(self) -> Ints:
        """Each sample's likeliest component. Some components may get no sample."""
        return self.remoteness.argmin(axis=0)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.scales))

    @property
    def parameters(self) -> int:
        """Those that every k shares are not counted."""
        return len(self.scales) * (self.dimensions + 2)


def tmix(points: Points, components: int = 8, starts: int = 20) -> Fit:
    mixture = t_mixtures(points, components, starts)
    return lambda k, rng: mixture(k).labels


def t_mixtures(points: Points, components: int = 8, starts: int = 20) -> Callable[[int], Mixture]:
    """From k, 1 included, to its best mixture. All share their scores, so likelihoods compare.

    A fit feeds the next smaller one, so its random stream is keyed by k alone.
    """
    dimensions = affordable(components, points.size)
    for_starts = leading_scores(points, dimensions + 1)
    scores = for_starts[:, :dimensions].copy()
    space, ward = Space(scores), ward_start(scores, MOST_IN_TREE, stream(0, "tmix"))
    # `best` refers to itself and so lingers. It must not hold on to the distances.
    distinct = points.distinct

    @cache
    def best(k: int) -> Mixture:
        if k > distinct:
            raise Undefined(TOO_FEW)
        rng = stream(0, "tmix", k)
        partitions = [
            without_outliers(for_starts[:, : k + 1], partial(start, k=k, starts=starts, rng=rng))
            for start in (round_clusters, parallel_clusters)
        ]
        fits = [from_partition(space, labels, k) for labels in (*partitions, ward(k))]
        if k < min(TOP_OF_WALK, distinct):
            fits.append(with_one_fewer(space, best(k + 1)))
        return max(fits, key=lambda fit: fit.log_likelihood)

    return best


def ward_start(scores: Floats, most: int, rng: np.random.Generator) -> Callable[[int], Ints]:
    """From k to a cut of Ward's tree of at most so many samples. The others are labelled -1."""
    rows = np.arange(len(scores))
    if len(rows) > most:
        rows = np.sort(rng.permutation(len(rows))[:most])
    merges = ward_tree(scores[rows])

    def at(k: int) -> Ints:
        labels = np.full(len(scores), -1)
        labels[rows] = cut(merges, k)
        return labels

    return at


class Space:
    """Scores in the form that each fit to them needs."""

    def __init__(self, scores: Floats) -> None:
        (size, dimensions), axes = scores.shape, np.ascontiguousarray(scores.T)
        variances = np.einsum("ij,ij->i", axes, axes) / size - (axes.sum(axis=1) / size) ** 2
        # Imagined samples, one a dimension and as wide as the weakest component, keep a chance
        # alignment of a few real ones from passing for a thin cluster.
        self.axes, self.ridge = axes, RIDGE * variances + dimensions * variances.min() / size


def from_partition(space: Space, labels: Ints, k: int) -> Mixture:
    """Samples with a negative label play no part in the first step."""
    shares = (labels == np.arange(k)[:, None]).astype(np.float64)
    return _fitted(space, shares, np.ones(shares.shape), np.ones(k))


def with_one_fewer(space: Space, larger: Mixture) -> Mixture:
    """Start from a fit, less the component whose loss costs the least likelihood."""
    log_joint = larger.log_joint
    k, size = log_joint.shape
    # The floor keeps a sample that only the lost component explains from having no share at all.
    shares = np.maximum(np.exp(log_joint - log_joint.max(axis=0)), 1e-300)
    shares /= shares.sum(axis=0)
    to_others = (1 - np.eye(k)) @ shares
    left = np.log(to_others).sum(axis=1) - size * np.log(to_others.mean(axis=1))
    lost = left.argmax()
    kept = np.arange(k) != lost
    return _fitted(space, shares[kept] / to_others[lost], larger.trust[kept], larger.scales[kept])


def _fitted(space: Space, shares: Floats, trust: Floats, scales: Floats) -> Mixture:
    log_likelihood, remoteness = climb(space.axes, space.ridge, shares, trust, scales)
    return Mixture(log_likelihood, remoteness, trust, scales, len(space.axes))
