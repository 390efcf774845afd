"""How far apart two equal groups must be for the test to find them. See docs/verdict.md."""

from dataclasses import dataclass, replace

import numpy as np

from coassign.arrays import Floats
from coassign.clustering.points import leading_scores
from coassign.pca import TESTED_COMPONENTS, affordable, scores_from_features
from coassign.registry.algorithms import MOST_FITTED
from coassign.streams import stream
from coassign.verdict.cohort import Cohort
from coassign.verdict.components import hidden_groups
from coassign.verdict.evidence import Evidence, p_value
from coassign.verdict.valleys import separations

POWER = 0.8
LARGEST_K = 4
"""Two groups show at the first k, or a little later behind a stronger factor."""
_NEGLIGIBLE = 0.01
"""Of a typical feature's variance."""
_BISECTIONS = 6
_STEP = 0.15
"""On the log of the distance, a miss goes up by 4/5 of this, and a find goes down by 1/5."""
_MOST_TRIALS, _FEWEST_TRIALS, _SAMPLES_IN_ALL = 48, 12, 8_000
"""In a large study, found and missed are parted sharply, so a few trials suffice."""


def with_detectable(evidence: Evidence, cohort: Cohort, nulls: Floats, level: float) -> Evidence:
    """Add to a "none" the distance at which two equal groups are found four times in five."""
    if evidence.status != "none":
        return evidence
    studies, size = SimilarStudies(cohort), cohort.points.size - cohort.terms
    if (now := _detectable(studies, size, nulls, level)) is None:
        return evidence
    # Where stronger factors set the limit, the two differ only by the simulation's error.
    doubled = min(now, _detectable(studies, min(2 * size, MOST_FITTED), nulls, level) or now)
    words = _in_words(now, doubled, studies.features)
    return replace(evidence, detectable=now, detectable_doubled=doubled, reach=words)


def _in_words(now: float, doubled: float, features: int) -> str:
    if now**2 >= 2 and float(f"{now**2:.2g}") <= features:
        example = f"{_rounded(now**2)} of the {features:,} measurements each differ by one"
    else:
        example = f"every measurement differs by {_rounded(now / features**0.5)}"
    found = (
        "Two equal groups would be found four times in five if they lay about "
        f"{_rounded(now)} standard deviations apart, as when {example}."
    )
    if _rounded(doubled) == _rounded(now):
        return f"{found} A study twice as large would hardly lower that."
    return f"{found} In a study twice as large, about {_rounded(doubled)} would do."


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


@dataclass(frozen=True)
class Noise:
    """What is left beside the components above the noise."""

    features: int
    total: float
    """The trace of its covariance."""
    squares: float
    """The trace of its covariance squared."""

    @staticmethod
    def of(values: Floats, strong: Floats) -> "Noise":
        """Estimate it, given the variances of the components that are above it."""
        centred, freedom, features = values - values.mean(axis=0), len(values) - 1, values.shape[1]
        shorter = centred if len(values) <= features else centred.T
        products, left = shorter @ shorter.T / freedom, freedom - len(strong)
        total = max(0.0, np.trace(products) - strong.sum())
        # The last term is what a finite sample adds, even to independent features.
        squares = np.square(products).sum() - np.square(strong).sum() - total**2 / left
        least, unbiased = total**2 / features, freedom / left
        return Noise(features, total * unbiased, max(squares, least) * unbiased**2)

    def edge(self, size: int) -> float:
        """Give the variance of its first principal component, among so many samples."""
        return (
            self.total / self.features + self.total / size + 2 * float(np.sqrt(self.squares / size))
        )

    def component(self, strength: float, size: int) -> tuple[float, float]:
        """For a factor of this variance, give its component's, and their squared correlation.

        These are the limits in the spiked covariance model.
        """
        each, scatter = self.total / self.features, self.squares / size
        if strength**2 <= scatter:
            return self.edge(size), 0.0
        variance = strength + each + self.total / size + scatter / strength
        return variance, (1 - scatter / strength**2) / (1 + each / strength)


class SimilarStudies:
    """Gaussian studies with the observed one's factors and noise, and with two equal groups.

    Only their leading components are drawn, so the number of features costs nothing.
    """

    def __init__(self, cohort: Cohort) -> None:
        points, seen = cohort.points, cohort.components
        scores = leading_scores(points, seen.above_noise) if seen.were_hidden else seen.strong
        strong = np.square(scores[:, : points.size // 2]).sum(axis=0) / (points.size - 1)
        values = points.values[:, np.ptp(points.values, axis=0) > 0]
        self.features, typical = values.shape[1], float(values.var(axis=0, ddof=1).mean())
        strong = strong[strong > _NEGLIGIBLE * typical]
        self._noise = Noise.of(values, strong)
        # Groups cannot differ where no sample does, as in the sum of shares.
        if self._noise.total < _NEGLIGIBLE * typical:
            self._noise = Noise(len(strong), 0.0, 0.0)
        self._factors = (strong - self._noise.total / points.size).clip(0)
        self._unit = float(np.sqrt(typical))
        self.widest = float(np.sqrt(strong.max(initial=self._noise.edge(points.size)))) / self._unit
        """The first component's standard deviation, in those of a typical feature."""

    def draw(self, distance: float, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Give the components above the noise, and those that the test would look at."""
        noise, count = self._noise, len(self._factors)
        sides, half = np.arange(size) % 2 * 2.0 - 1, distance * self._unit / 2
        # The groups differ in a random direction, part of which lies along the factors.
        direction = rng.normal(size=noise.features)
        along = direction[:count] / np.linalg.norm(direction)
        factors = rng.normal(size=(size, count)) * np.sqrt(self._factors)
        variance, shared = noise.component(half**2 * max(0, 1 - along @ along), size)
        own = np.sqrt(shared) * sides + np.sqrt(1 - shared) * rng.normal(size=size)
        # Noise adds this to every component alike, so it takes no part in how they mix.
        floor = noise.total / size
        parts = [factors + half * np.outer(sides, along), np.sqrt(variance - floor) * own]
        signal = scores_from_features(np.column_stack(parts), count + 1)
        tested = min(affordable(TESTED_COMPONENTS, size), noise.features)
        rest = rng.normal(size=(size, max(0, tested - signal.shape[1]) * (floor > 0)))
        axes = np.linalg.qr(np.column_stack([signal, rest - rest.mean(axis=0)])).Q
        variances = np.append(signal.var(axis=0) + floor, [noise.edge(size)] * rest.shape[1])
        scores = axes * np.sqrt(size * variances)
        return scores[:, : affordable(signal.shape[1], size)], scores[:, :tested]


def _detectable(studies: SimilarStudies, size: int, nulls: Floats, level: float) -> float | None:
    """Bisect, and then go up and down about the wanted power. None if no distance is enough."""
    rng, nulls = stream(0, "power", size), nulls[..., : LARGEST_K - 1]
    ks = range(2, 2 + nulls.shape[-1])

    def is_found(log_distance: float) -> bool:
        signal, tested = studies.draw(np.exp(log_distance), size, rng)
        scores = separations(tested, ks, rng)
        if max(p_value(scores, model) for model in nulls.swapaxes(0, 1)) <= level:
            return True
        return signal.shape[1] > 1 and hidden_groups(signal, [2]) is not None

    low, high = np.log(2), np.log(64 * studies.widest)
    if level < 1 / (len(nulls) + 1) or not any(is_found(high) for _ in range(_BISECTIONS)):
        return None
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_found(middle) else (middle, high)
    tried = [high]
    for _ in range(np.clip(_SAMPLES_IN_ALL // size, _FEWEST_TRIALS, _MOST_TRIALS)):
        tried.append(tried[-1] + _STEP * (POWER - is_found(tried[-1])))
    return float(f"{np.exp(np.mean(tried[len(tried) // 5 :])):.3g}")
