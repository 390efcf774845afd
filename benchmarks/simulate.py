"""Seeded data sets whose truth is known: samples x features, ready to be assessed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from coassign.arrays import Floats, Ints
from coassign.clustering.algorithms.hierarchical import ward
from coassign.clustering.algorithms.kmeans import kmeans
from coassign.clustering.points import Points
from coassign.pca import principal_components
from coassign.streams import stream
from coassign.study.given import given_study

FINDABLE = 0.9
"""Clusters are drawn apart until k-means or Ward, told k, reaches this adjusted Rand index."""


@dataclass(frozen=True)
class Study:
    values: Floats
    truth: Ints | None = None
    """Each sample's cluster, negative for an outlier. None where there are no clusters."""
    units: Ints | None = None
    time: Floats | None = None
    """Each sample's place, where there is one gradient."""

    @property
    def k(self) -> int:
        return 1 if self.truth is None else int(self.truth.max()) + 1


Design: TypeAlias = Callable[[Generator], Study]
Background: TypeAlias = Callable[[Generator, int], Floats]

FACTORS: dict[str, Background] = {
    "flat": lambda rng, size: rng.random(size),
    "skewed": lambda rng, size: (
        rng.exponential(size=size) if rng.random() < 0.5 else rng.lognormal(0, 0.7, size)
    ),
    "bounded": lambda rng, size: rng.beta(rng.uniform(1, 2), rng.uniform(1, 4), size),
}


def independent(rng: Generator, size: int) -> Floats:
    features = rng.choice([200, 500, 1000])
    return rng.normal(size=(size, features)) * rng.lognormal(0, 0.2, features)


def modules(rng: Generator, size: int) -> Floats:
    noise, count = independent(rng, size), rng.integers(3, 21)
    module = rng.integers(count, size=noise.shape[1])
    shared = rng.uniform(0.1, 0.6, count)[module]
    return np.sqrt(1 - shared) * noise + np.sqrt(shared) * rng.normal(size=(size, count))[:, module]


def with_factors(rng: Generator, noise: Floats, factors: Floats) -> Floats:
    """Each factor, a row, spreads the samples 5 to 15 times as far as noise does."""
    strengths = rng.uniform(5, 15, (len(factors), 1)) / factors.std(axis=1, keepdims=True)
    return noise + (factors * strengths).T @ _directions(rng, len(factors), noise.shape[1])


def gradients(rng: Generator, size: int, kind: str, several: bool = False) -> Floats:
    count = rng.integers(2, 6) if several else 1
    factors = np.array([FACTORS[kind](rng, size) for _ in range(count)])
    return with_factors(rng, independent(rng, size), factors)


def curved(rng: Generator, size: int) -> Floats:
    """One to three flat factors, to which features also respond by a weaker quadratic term."""
    values = independent(rng, size)
    for along in rng.uniform(-1, 1, (rng.integers(1, 4), size)):
        path = np.column_stack([along, rng.uniform(0.5, 1.5) * along**2]) / along.std()
        values += rng.uniform(5, 15) * path @ _directions(rng, 2, values.shape[1])
    return values


def horseshoes(rng: Generator, size: int) -> Floats:
    """One to three parabolas or arcs of up to 290 degrees, on average as deep as they are wide."""
    rows = []
    for along in rng.uniform(-1, 1, (rng.integers(1, 4), size)):
        angle = along * rng.uniform(1, 2.5)
        rows += [along, along**2] if rng.random() < 0.5 else [np.sin(angle), np.cos(angle)]
    return with_factors(rng, independent(rng, size), np.array(rows))


def heavy_tails(rng: Generator, size: int) -> Floats:
    values = modules(rng, size)
    per_sample = rng.random() < 0.5
    values /= np.sqrt(rng.chisquare(4, (size, 1) if per_sample else values.shape) / 4)
    values[: rng.integers(1, 2 + size // 25)] *= rng.uniform(2, 5)
    return values


def counts(rng: Generator, size: int) -> Floats:
    """Logged negative binomial counts. In half of the studies the depth is left uncorrected."""
    biology = np.exp(0.3 * modules(rng, size))
    depth = rng.lognormal(0, rng.uniform(0.3, 0.8), (size, 1))
    means = depth * rng.lognormal(2.5, 1.5, biology.shape[1]) * biology
    reads = rng.poisson(means * rng.gamma(10, 0.1, means.shape))
    totals = reads.sum(axis=1, keepdims=True)
    return np.log2(1 + (reads if rng.random() < 0.5 else reads / totals * totals.mean()))


PLAIN: dict[str, Background] = {
    "independent": independent,
    "correlated modules": modules,
    "flat gradient": partial(gradients, kind="flat"),
    "skewed gradient": partial(gradients, kind="skewed"),
    "heavy tails with outliers": heavy_tails,
    "counts with uneven depth": counts,
}
STRONG: dict[str, Background] = {
    **{f"several {kind} factors": partial(gradients, kind=kind, several=True) for kind in FACTORS},
    "curved factors": curved,
    "horseshoes": horseshoes,
}


def any_plain(rng: Generator, size: int) -> Floats:
    return list(PLAIN.values())[rng.integers(len(PLAIN))](rng, size)


def no_clusters(rng: Generator, background: Background, sizes: tuple[int, int]) -> Study:
    return Study(background(rng, int(rng.integers(sizes[0], sizes[1] + 1))))


def donors(rng: Generator) -> Study:
    units = np.repeat(np.arange(20), 3)
    values = any_plain(rng, 20)[units]
    return Study(values + 0.3 * rng.normal(size=values.shape), units=units)


def time_course(rng: Generator) -> Study:
    """20 to 120 times, at which each feature peaks or switches at a time of its own."""
    size, features = int(rng.integers(20, 121)), rng.choice([200, 1000])
    time = rng.random(size) if rng.random() < 0.7 else np.linspace(0, 1, size)
    since = (time[:, None] - rng.random(features)) / rng.uniform(0.1, 0.3)
    shapes = np.where(rng.random(features) < 0.5, np.exp(-(since**2) / 2), np.tanh(since) / 2)
    signal = rng.uniform(1, 4) * rng.normal(size=features) * shapes
    return Study(signal + rng.normal(size=signal.shape), time=time)


def gaussian_factors(rng: Generator, size: int) -> Floats:
    return with_factors(rng, independent(rng, size), rng.normal(size=(rng.integers(1, 4), size)))


def coarse(rng: Generator, size: int) -> Floats:
    """0/1 calls, rounded scores or Ct values capped at 40; in half, the features are correlated."""
    kind = rng.integers(3)
    latent = rng.normal(size=(size, rng.integers(3, 9) if kind == 1 else 30))
    if rng.random() < 0.5:
        latent = 0.8 * latent + 0.6 * rng.normal(size=(size, 1))
    if kind == 0:
        return (latent > rng.uniform(0, 2, latent.shape[1])).astype(np.float64)
    if kind == 1:
        return np.rint(3 + rng.uniform(0.6, 1.2) * latent).clip(1, 5)
    cycles = rng.uniform(24, 35, latent.shape[1]) + 1.2 * latent
    return np.where(cycles > 35, 40, cycles)


def with_zeros(rng: Generator, amounts: Floats, lost: Floats | float) -> Floats:
    """Set amounts to 0 at random, and take log-ratios or, in a third of the studies, logarithms."""
    amounts = amounts * (rng.random(amounts.shape) > lost)
    if rng.random() < 1 / 3:
        return np.log2(1 + 30 * amounts)
    return given_study(amounts, None, None, "compositional").matrix.values


def shares_with_zeros(rng: Generator, size: int) -> Floats:
    """10 to 40 independent parts, two thirds of which are 0 in 10% to 80% of the samples."""
    parts = int(rng.integers(10, 41))
    is_patchy = np.arange(parts) >= parts // 3
    amounts = rng.gamma(np.where(is_patchy, rng.uniform(1, 4), 4), size=(size, parts))
    return with_zeros(rng, amounts, is_patchy * rng.uniform(0.1, 0.8, parts))


def taxa_with_zeros(rng: Generator, size: int) -> Floats:
    """20 to 200 taxa of very different abundance, each lost in up to 60% of the samples."""
    taxa = int(rng.integers(20, 201))
    amounts = rng.lognormal(rng.normal(0, 2, taxa), 0.7, (size, taxa))
    return with_zeros(rng, amounts, rng.uniform(0, 0.6, taxa))


def behind_zeros(rng: Generator) -> Study:
    """2 or 3 clear groups of communities, in which 5% to 30% of the values are lost."""
    k, taxa = int(rng.integers(2, 4)), int(rng.integers(50, 201))
    truth = np.arange(rng.integers(30, 101)) % k
    amounts = rng.lognormal(rng.normal(0, 2, taxa) + rng.normal(size=(k, taxa))[truth], 0.7)
    return Study(with_zeros(rng, amounts, rng.uniform(0.05, 0.3)), truth)


def cycle(rng: Generator, size: int) -> Floats:
    """Even phases, at 6 to 48 times of one or two cycles.

    In half of the studies each, there is a second harmonic, the amplitudes vary, and the rows are
    standardised, as genes are.
    """
    times = np.linspace(0, 2 * np.pi * rng.integers(1, 3), rng.integers(6, 49), endpoint=False)
    since = times - rng.uniform(0, 2 * np.pi, (size, 1))
    waves = np.cos(since) + rng.choice([0, 0.6]) * np.cos(2 * since)
    values = waves * rng.lognormal(0, rng.choice([0, 0.4]), (size, 1))
    values += rng.normal(0, rng.uniform(0.1, 1), values.shape)
    if rng.random() < 0.5:
        return values
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)


def marked_by_calls(rng: Generator) -> Study:
    """2 to 4 groups in 0/1 data, each with 10 features that are 1 in 75% of it, and else in 10%."""
    k, features = int(rng.integers(2, 5)), rng.integers(40, 101)
    truth = np.arange(rng.integers(60, 151)) % k
    chances = np.where(np.arange(features) // 10 == truth[:, None], 0.75, 0.1)
    return Study((rng.random(chances.shape) < chances).astype(np.float64), truth)


def on_an_arc(rng: Generator) -> Study:
    """3 to 6 round clusters on an arc, 8 to 16 standard deviations from the next."""
    k = int(rng.integers(3, 7))
    truth = np.arange(rng.integers(60, 151)) % k
    angles, noise = 2.5 * truth / (k - 1), independent(rng, len(truth))
    path = np.column_stack([np.sin(angles), np.cos(angles)]) * rng.uniform(8, 16) * (k - 1) / 2.5
    return Study(noise + path @ _directions(rng, 2, noise.shape[1]), truth)


def cohort(rng: Generator, kind: str, further: float = 1.0, hartigan: bool = False) -> Study:
    """2 to 6 clusters in 60 to 150 samples, `further` times as far apart as is just findable."""
    size = int(rng.integers(60, 151))
    k = int(rng.choice([4, 6]) if kind == "nested" else rng.integers(2, 7))
    shares = rng.permutation(np.geomspace(1, 4 if kind == "unequal" else 1, k))
    truth = np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(size) + 0.5) / size)
    noise = (modules if rng.random() < 0.5 else independent)(rng, size)
    centres = _directions(rng, k, noise.shape[1])
    if kind == "nested":
        centres += 1.5 * _directions(rng, 2, noise.shape[1])[np.arange(k) % 2]
    if kind == "spread":
        noise *= rng.permutation(np.geomspace(0.7, 1.4, k))[truth, None]
    apart = 2.5
    while told_k(noise + apart * centres[truth], truth, rng, hartigan) < FINDABLE:
        apart *= 1.1
    return Study(noise + further * apart * centres[truth], truth)


def any_cohort(rng: Generator, further: float, hartigan: bool = False) -> Study:
    return cohort(rng, str(rng.choice(["equal", "unequal", "nested", "spread"])), further, hartigan)


def with_outliers(rng: Generator) -> Study:
    study = any_cohort(rng, 1.25)
    assert study.truth is not None
    strays = 4 * rng.normal(size=(rng.integers(1, 4), study.values.shape[1]))
    return Study(np.vstack([study.values, strays]), np.append(study.truth, [-1] * len(strays)))


def along_a_gradient(rng: Generator) -> Study:
    study = any_cohort(rng, 1.25)
    factor = rng.random((1, len(study.values)))
    return Study(with_factors(rng, study.values, factor), study.truth)


def skewed_clusters(rng: Generator) -> Study:
    """2 to 5 clusters far apart, each with three log-normal factors of its own."""
    size, k = int(rng.integers(60, 301)), int(rng.integers(2, 6))
    truth, values = np.arange(size) % k, independent(rng, size)
    for cluster in range(k):
        factors = rng.lognormal(0, 0.7, (np.sum(truth == cluster), 3))
        values[truth == cluster] += 3 * factors @ _directions(rng, 3, values.shape[1])
    return Study(values + rng.uniform(12, 20) * _directions(rng, k, values.shape[1])[truth], truth)


def replicates(rng: Generator, groups: int, each: int) -> Study:
    """Each group shifts its own tenth of the features by 2 to 4 times the noise, on average."""
    truth = np.repeat(np.arange(groups), each)
    noise = independent(rng, len(truth))
    shape = (groups, noise.shape[1])
    shifts = rng.uniform(2, 4) * rng.normal(size=shape) * (rng.random(shape) < 0.1)
    return Study(noise + shifts[truth], truth)


def behind_factors(rng: Generator, groups: tuple[int, ...]) -> Study:
    """Groups 22 standard deviations apart, behind ten Gaussian factors of larger variance."""
    k, values = rng.choice(groups), rng.normal(size=(200, 2000))
    truth = np.arange(200) % k
    values += (rng.normal(size=(200, 10)) * rng.uniform(12, 30, 10)) @ _directions(rng, 10, 2000)
    return Study(values + 22 / 2**0.5 * _directions(rng, k, 2000)[truth], truth if k > 1 else None)


def with_a_pair(rng: Generator) -> Study:
    """Two to four groups of 3 to 12 replicates, and as distinct a group of two."""
    groups = int(rng.integers(3, 6))
    study = replicates(rng, groups, each := int(rng.integers(3, 13)))
    assert study.truth is not None
    return Study(study.values[each - 2 :], study.truth[each - 2 :])


def long(rng: Generator) -> Study:
    """Two parallel elongated Gaussians, after Handl & Knowles."""
    truth = np.repeat([0, 1], 500)
    return Study(rng.normal(size=(1000, 2)) * [1, 0.1] + np.outer(truth, [0, 1]), truth)


def square(rng: Generator, side: float) -> Study:
    """Four round Gaussians on a square, after Handl & Knowles."""
    truth = np.repeat(np.arange(4), 250)
    corners = np.column_stack([truth // 2, truth % 2])
    return Study(rng.normal(0, 2, (1000, 2)) + side * corners, truth)


def told_k(values: Floats, truth: Ints, rng: Generator, hartigan: bool = False) -> float:
    """The better adjusted Rand index of k-means and Ward at the true k.

    The k-means is scikit-learn's, or with `hartigan` ours, which finds much weaker clusters.
    """
    points, k = Points(values), int(truth.max()) + 1
    if hartigan:
        by_kmeans = kmeans(points)(k, rng)
    else:
        # On these axes the distances are the same, and the fit is quicker.
        scores = principal_components(values).scores
        by_kmeans = KMeans(k, n_init=10, random_state=rng.integers(2**31)).fit_predict(scores)
    return max(adjusted_rand_score(truth, found) for found in (by_kmeans, ward(points)(k, rng)))


def _directions(rng: Generator, count: int, features: int) -> Floats:
    return rng.normal(size=(count, features)) / np.sqrt(features)


DESIGNS: dict[str, Design] = {
    **{
        name: partial(no_clusters, background=background, sizes=(30, 120))
        for name, background in (PLAIN | STRONG).items()
    },
    "time courses": time_course,
    "Gaussian factors": partial(no_clusters, background=gaussian_factors, sizes=(30, 120)),
    "ten large factors": partial(behind_factors, groups=(1,)),
    "coarse values": partial(no_clusters, background=coarse, sizes=(60, 200)),
    "shares with zeros": partial(no_clusters, background=shares_with_zeros, sizes=(60, 500)),
    "taxa with zeros": partial(no_clusters, background=taxa_with_zeros, sizes=(30, 400)),
    "cycles": partial(no_clusters, background=cycle, sizes=(50, 800)),
    "6 to 8 samples": partial(no_clusters, background=any_plain, sizes=(6, 8)),
    "9 to 24 samples": partial(no_clusters, background=any_plain, sizes=(9, 24)),
    "20 donors x 3": donors,
    "300 to 2,000 samples": partial(no_clusters, background=any_plain, sizes=(300, 2000)),
    **{kind: partial(cohort, kind=kind) for kind in ("equal", "unequal", "nested", "spread")},
    "a quarter further apart": partial(any_cohort, further=1.25),
    "findable only by Hartigan's k-means": partial(any_cohort, further=1, hartigan=True),
    "with outliers": with_outliers,
    "along a gradient": along_a_gradient,
    "skewed clusters": skewed_clusters,
    "on an arc": on_an_arc,
    "marked by 0/1 calls": marked_by_calls,
    "behind ten large factors": partial(behind_factors, groups=(2, 3, 4)),
    "behind stray zeros": behind_zeros,
    "with a group of two": with_a_pair,
    **{
        f"{groups} x {each}": partial(replicates, groups=groups, each=each)
        for groups, each in [(2, 3), (3, 3), (2, 6), (4, 3), (3, 5), (4, 6), (20, 6)]
    },
    "Long": long,
    "Square, side 10": partial(square, side=10),
    "Square, side 7": partial(square, side=7),
}


def draw(design: str, seed: int) -> Study:
    return DESIGNS[design](stream(seed, "simulate", design))
