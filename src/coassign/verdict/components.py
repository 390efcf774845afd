"""The principal components in which the verdict looks for clusters. See docs/verdict.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, starmap

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.outliers import smallest_cluster
from coassign.clustering.points import Points, first_equal, leading_scores
from coassign.clustering.starts import RIDGE, parallel_partition, round_partition
from coassign.lanczos import wanted_components
from coassign.pca import (
    QUICK_IN_FULL,
    TESTED_COMPONENTS,
    affordable,
    scores_from_features,
    scores_of,
)
from coassign.streams import stream
from coassign.verdict.coarse import smoothed_scores, without_steps
from coassign.verdict.valleys import STARTS, best_separation, worst_separation

MOST_COMPONENTS = 64
FEW_FEATURES = 15
"""With fewer, all components are signal."""
EDGE = 1.1
"""Features differ in their variance, which moves the edge of the noise out by about a tenth."""
CLEAR = 8.0
"""Hidden groups are so many standard deviations apart, and score as much for their separation."""
_FEW_SAMPLES = 120
"""Up to here, LAPACK finds all components in the time that a search takes for some."""
_TURNS = 10
_KS = range(2, 9)


@dataclass(frozen=True)
class Components:
    signal: Floats
    """Samples x the components above the noise."""
    profiles: Floats
    """The signal, with each row scaled to length 1.

    That removes a sample's overall strength, which is the main gradient inside real clusters.
    Rows keep their length where that is much of the signal: in few features, or in a plane.
    """
    were_hidden: bool = False
    """Whether larger factors hid groups, and were evened out."""
    above_noise: int = 2
    """How many components are, since the signal has at least two."""

    @property
    def strong(self) -> Floats:
        """The signal without any component that was only added to make two."""
        return self.signal[:, : self.above_noise]

    def of(self, rows: Ints) -> "Components":
        """Select some of the samples, without computing new components."""
        return Components(self.signal[rows], self.profiles[rows])


def components_of(points: Points) -> Components:
    """Find the components above the noise, rescaled if larger factors hide groups in them."""
    signal, count = _signal(points)
    hidden = behind_factors(points, signal)
    if hidden is not None:
        signal = hidden
    else:
        # The tree would divide a cluster at the step of a coarse feature.
        smooth, coarse = without_steps(points, signal[:, :TESTED_COMPONENTS])
        if coarse:
            signal, count = _signal(smooth)
            signal = signal[points.squared.argmin(axis=1)]  # Equal samples must stay together.
            signal -= signal.mean(axis=0)
    profiles = signal
    if points.dimensions >= FEW_FEATURES and hidden is None and signal.shape[1] > 2:
        profiles = profiles / np.linalg.norm(profiles, axis=1, keepdims=True).clip(1e-300)
    return Components(signal.copy(), profiles.copy(), hidden is not None, count)


def _signal(points: Points) -> tuple[Floats, int]:
    """Give the components above the noise, but at least two, and how many really are."""
    size, dimensions = points.size, points.dimensions
    if size > _FEW_SAMPLES and dimensions >= min(size, QUICK_IN_FULL):
        above = partial(_above_edge, points, points.squared.sum() / (2 * size))
        found = wanted_components(points.squared, lambda squares: max(2, above(squares)))
        if found:
            squares, vectors = found
            return scores_of(squares, vectors, first_equal(points.first_equal[:, None])), above(
                squares
            )
    scores = leading_scores(points, MOST_COMPONENTS)
    count = scores.shape[1] if dimensions < FEW_FEATURES else above_noise(points, scores)
    return scores[:, : max(2, count)], count


def above_noise(points: Points, scores: Floats) -> int:
    """Count the leading components that pass the edge of Marchenko and Pastur's law.

    Each is compared with what independent noise would give, of the variance that is left after it.
    """
    wide = points.size <= points.dimensions
    total = points.squared.mean() / 2 if wide else points.values.var(axis=0).sum()
    return _above_edge(points, total * points.size, np.square(scores).sum(axis=0))


def _above_edge(points: Points, total: float, squares: Floats) -> int:
    """From the total sum of squares, and those of the leading components."""
    squares = squares[:MOST_COMPONENTS]
    taken = np.arange(1, len(squares) + 1)
    rows, columns = (points.size - 1 - taken).clip(1), (points.dimensions - taken).clip(1)
    edge = (total - squares.cumsum()) * (rows**-0.5 + columns**-0.5) ** 2
    return int(np.append(squares > EDGE * edge, False).argmin())


def behind_factors(points: Points, signal: Floats) -> Floats | None:
    """Whiten the components by the spread within groups that larger factors hide, if any do."""
    searched = affordable(signal.shape[1], points.size)
    if hidden_groups(signal[:, :searched]) is None:
        return None
    # The steps of a coarse feature are clear gaps too.
    if (groups := hidden_groups(smoothed_scores(points, searched).scores)) is None:
        return None
    scores = signal[:, :searched]
    centres = np.array([scores[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
    residuals = scores - centres[groups]
    within = residuals.T @ residuals / len(scores) + RIDGE * np.diag(scores.var(axis=0))
    whitened = np.linalg.solve(np.linalg.cholesky(within), scores.T).T
    return scores_from_features(whitened.astype(np.float64), searched)


def hidden_groups(scores: Floats, ks: Sequence[int] = _KS) -> Ints | None:
    """Find groups that are far apart for their own spread, where k-means finds no gap.

    Of several such partitions, the finest is returned.
    """
    # Fewer samples than components lie flat along some direction, and would look tight there.
    axes, smallest = scores.T.copy(), max(smallest_cluster(len(scores)), scores.shape[1])
    standard = axes / axes.std(axis=1, keepdims=True)
    peaked = _two_peaked(standard)
    draws, found = stream(0, "hidden").random((STARTS, max(_KS), 2)), None
    for k in [k for k in ks if k * smallest <= len(scores)]:
        start = round_partition(peaked, draws[:, :k].copy())
        labels, whitened = parallel_partition(standard, start, k)
        if worst_separation(whitened, labels, k, smallest) >= CLEAR:
            groups = [whitened.T[labels == group] for group in range(k)]
            found = labels if min(starmap(_distance, combinations(groups, 2))) >= CLEAR else found
    for k in _KS if found is not None else ():
        labels = round_partition(axes, draws[:, :k].copy())
        if best_separation(axes, labels, k, smallest_cluster(len(scores))) >= CLEAR / 2:
            return None
    return found


def _two_peaked(standard: Floats) -> Floats:
    """Turn each axis towards a nearby direction with two peaks, and weigh it by how clear they are.

    The steps are FastICA's (Hyvärinen 1999). Kurtosis less squared skewness is 3 for a Gaussian,
    and 1 for two points.
    """
    along, turn = standard, np.eye(len(standard))
    for _ in range(_TURNS):
        squashed = np.tanh(2 * along)
        slopes = 2 * (1 - squashed * squashed).mean(axis=1, keepdims=True)
        turn = squashed @ standard.T / standard.shape[1] - slopes * turn
        turn /= np.linalg.norm(turn, axis=1, keepdims=True).clip(1e-300)
        along = turn @ standard
    squared = along * along
    shape = (squared * squared).mean(axis=1) - (squared * along).mean(axis=1) ** 2
    return along / (shape[:, None] - 0.9).clip(0.1)


def _distance(first: Floats, second: Floats) -> float:
    """Measure between two groups' centres, in standard deviations of the wider along that line."""
    step = first.mean(axis=0) - second.mean(axis=0)
    return float(step @ step / max((first @ step).std(), (second @ step).std(), 1e-300))
