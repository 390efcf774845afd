"""Principal components, by two routes that differ in their cost and in their last digits.

- `principal_components` gives them with their axes, by an SVD. Null data needs even the weakest.
- `scores_from_distances` and `scores_from_features` give a few scores from the smaller matrix of
  inner products. That is several times faster, and precise enough for a fit to each resample.

Each fixes its signs, so that they do not depend on the linear algebra library.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import Undefined
from coassign.euclidean import squared_euclidean
from coassign.streams import stream


@dataclass(frozen=True)
class Decomposition:
    """values = mean + scores @ axes. Components without variance are left out."""

    mean: Floats
    scores: Floats
    axes: Floats
    singular_values: Floats
    shares: Floats
    """Each component's share of the total variance."""


# With fewer, some arbitrary split has a nearly singular covariance, and so the best likelihood.
SAMPLES_PER_COMPONENT = 4
TESTED_COMPONENTS = 9
"""The verdict's test sees at most so many."""
FEWEST_TESTED = 6
"""It needs so many samples: three against three."""
QUICK_IN_FULL = 500
"""A full decomposition is quick up to this many samples or features."""
_MOST_PRODUCTS = 5_000


def principal_components(values: Floats, most: int | None = None) -> Decomposition:
    """Give all the components of samples x features, or only so many of the first."""
    mean = values.mean(axis=0)
    left, singular, axes, total = _decomposed(values, mean, most)
    rank = _rank(values, singular, most)
    left, singular, axes = left[:, :rank], singular[:rank], axes[:rank]
    signs = np.sign(axes[np.arange(rank), np.abs(axes).argmax(axis=1)])
    shares = singular**2 / (total if most else np.sum(singular**2))
    scores = np.ascontiguousarray(left * singular * signs)
    return Decomposition(mean, scores, axes * signs[:, None], singular, shares)


def singular_values(values: Floats) -> Floats:
    """Give those of `principal_components`, in a quarter of its time."""
    singular = np.linalg.svdvals(values - values.mean(axis=0))
    return singular[: _rank(values, singular, None)]


def _rank(values: Floats, singular: Floats, most: int | None) -> int:
    # A step's output is clustered, so there a doubtful component is better left out.
    round_off = 1e-10 if most else max(values.shape) * np.finfo(np.float64).eps
    # Centring takes one dimension, though its round-off can be large enough to pass for one.
    return min(int((singular[:most] > singular[0] * round_off).sum()), len(values) - 1)


def leading_scores(values: Floats, most: int) -> Floats:
    """Give the first scores of samples x features, from whichever side is the smaller."""
    if not values.size:
        raise Undefined("no feature is free of missing values")
    if len(values) <= values.shape[1]:
        return scores_from_distances(squared_euclidean(values), most)
    return scores_from_features(values, most)


def scores_from_distances(squared: Floats, most: int) -> Floats:
    """Give the first scores from squared Euclidean distances, for fewer samples than features."""
    products = squared - squared.mean(axis=0)
    products -= products.mean(axis=1)[:, None]
    products *= -0.5
    return scores_of(*_leading(products, most), squared.argmin(axis=1))


def scores_of(sums_of_squares: Floats, vectors: Floats, first_equal: Ints) -> Floats:
    """From the components' unit vectors over the samples. Round-off must not part equal ones."""
    return _signed((vectors * np.sqrt(sums_of_squares))[first_equal])


def scores_from_features(values: Floats, most: int) -> Floats:
    """Give the first scores from samples x features, for fewer features than samples."""
    # Shifting by a member first leaves a constant feature exactly zero.
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    return _signed(centred @ _leading(centred.T @ centred, most)[1])


def affordable(components: int, samples: int) -> int:
    """How many of the wanted components a covariance can be estimated for."""
    return min(components, ceil(samples / SAMPLES_PER_COMPONENT))


def largest_eigenvalues(matrix: Floats, most: int) -> tuple[Floats, Floats]:
    """Of a symmetric matrix: the largest first, with their vectors as columns."""
    from scipy.linalg import eigh

    size = len(matrix)
    if size > max(QUICK_IN_FULL, 12 * most) and (found := _by_lanczos(matrix, most)):
        return found
    if size > 4 * most:
        values, vectors = eigh(matrix, subset_by_index=(size - most, size - 1), check_finite=False)
        # Where the cut falls among equal eigenvalues, LAPACK can return too few.
        if len(values) == most:
            return largest_first(values, vectors, most)
    return largest_first(*np.linalg.eigh(matrix), most)


def _by_lanczos(matrix: Floats, most: int) -> tuple[Floats, Floats] | None:
    """To full precision, in a time that grows with the square of the size, not its cube."""
    from scipy.linalg.blas import dsymv
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    # ARPACK's tolerance suits numbers near 1. Past about `size` products, LAPACK is quicker.
    size, scale = len(matrix), max(matrix.max(), -matrix.min()) or 1.0
    product = LinearOperator(matrix.shape, partial(dsymv, 1 / scale, matrix.T), dtype=float)
    start, rounds = stream(0, "lanczos").random(size), size // (most + 16)
    with suppress(ArpackError):
        found = eigsh(product, most, which="LA", v0=start, ncv=2 * most + 16, maxiter=rounds)
        values, vectors = largest_first(found[0], found[1], most)
        # Where eigenvalues repeat, as zero does, the iteration can miss some.
        if (-np.diff(values) > 1e-9 * values[0]).all():
            return values * scale, vectors
    return None


def largest_first(values: Floats, vectors: Floats, most: int) -> tuple[Floats, Floats]:
    """Sort eigenvalues and their columns, and keep so many."""
    order = np.argsort(values, kind="stable")[::-1][:most]
    return values[order], vectors[:, order]


def _decomposed(
    values: Floats, mean: Floats, most: int | None
) -> tuple[Floats, Floats, Floats, float]:
    """Give the SVD about the mean, and the total sum of squares."""
    is_quick = not most or min(values.shape) <= max(QUICK_IN_FULL, 2 * most)
    if most and not is_quick and values.shape[1] <= min(len(values), _MOST_PRODUCTS):
        # The inner products find the leading space, and the SVD within it keeps the precision.
        blocks = np.array_split(values, ceil(len(values) / _MOST_PRODUCTS))
        products = np.zeros((len(mean), len(mean)))
        for block in blocks:
            centred = block - mean
            products += centred.T @ centred
        space = largest_eigenvalues(products, most)[1]
        within = np.vstack([(block - mean) @ space for block in blocks])
        left, singular, turn = np.linalg.svd(within, full_matrices=False)
        return left, singular, turn @ space.T, np.trace(products)
    centred = values - mean
    total = np.einsum("ij,ij", centred, centred)
    if is_quick:
        return *np.linalg.svd(centred, full_matrices=False), total
    from scipy.sparse.linalg import svds

    left, singular, axes = svds(centred, most, rng=0)
    return left[:, ::-1], singular[::-1], axes[::-1], total


def _leading(products: Floats, most: int) -> tuple[Floats, Floats]:
    values, vectors = largest_eigenvalues(products, most)
    kept = values > 1e-12 * values[0]
    if not kept.any():
        raise Undefined("all samples are the same")
    return values[kept], vectors[:, kept]


def _signed(scores: Floats) -> Floats:
    furthest = scores[np.abs(scores).argmax(axis=0), np.arange(scores.shape[1])]
    return np.ascontiguousarray(scores * np.sign(furthest))
