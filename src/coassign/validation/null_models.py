"""Data that resembles the observed data and has no clusters."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from coassign.arrays import Floats
from coassign.pca import QUICK_IN_FULL, Decomposition, principal_components, singular_values

_PASSES, _TURNS = 6, 12

Draw: TypeAlias = Callable[[np.random.Generator], Floats]


def ellipsoidal(values: Floats, any_axes: bool) -> Draw:
    """Gaussian data, given that its mean and covariance are the observed ones.

    A plain draw from that covariance would spread the eigenvalues a second time, and with many
    features its indices would differ from the data's for that reason alone.
    """
    from scipy.linalg import qr

    normalised = have_one_spread(values)
    needs_only_lengths = any_axes and not normalised and min(values.shape) > QUICK_IN_FULL
    components = None if needs_only_lengths else principal_components(values)
    lengths = components.singular_values if components else singular_values(values)

    def draw(rng: np.random.Generator) -> Floats:
        normal = rng.standard_normal((len(values), len(lengths)))
        centred = np.subtract(normal, normal.mean(axis=0), order="F")
        frame, triangle = qr(centred, overwrite_a=True, mode="economic", check_finite=False)
        scores = np.multiply(frame, np.sign(triangle.diagonal()) * lengths, order="C")
        if components and normalised:
            scores = with_observed_lengths(scores, components)
        return components.mean + scores @ components.axes if components and not any_axes else scores

    return draw


def uniform(values: Floats, any_axes: bool) -> Draw:
    lowest, ranges = values.min(axis=0), np.ptp(values, axis=0)

    def draw(rng: np.random.Generator) -> Floats:
        drawn = rng.random(values.shape)  # `uniform` gives the same in twice the time.
        drawn *= ranges
        drawn += lowest
        return drawn

    return draw


def uniform_pca(values: Floats, any_axes: bool) -> Draw:
    components = principal_components(values)
    scores = uniform(components.scores, any_axes)
    return scores if any_axes else lambda rng: components.mean + scores(rng) @ components.axes


def unimodal(values: Floats, any_axes: bool) -> Draw:
    means, spreads = values.mean(axis=0), values.std(axis=0, ddof=1)
    return lambda rng: rng.normal(means, spreads, values.shape)


def have_one_spread(values: Floats) -> bool:
    """Whether the samples seem to have been scaled: their spreads agree within 1%."""
    spreads = values.std(axis=1)
    return bool(np.ptp(spreads) < 0.01 * spreads.mean())


def with_observed_lengths(scores: Floats, observed: Decomposition) -> Floats:
    """Scores with exactly the observed covariance, and nearly the observed lengths.

    Samples that were each scaled to one spread lie on a sphere. Pure noise on a sphere beats a
    Gaussian cloud, whose samples vary more in their distance from the centre.
    """
    wanted, scores = np.empty(len(scores)), scores.copy()
    wanted[np.argsort(_squares(scores))] = np.sort(_squares(observed.scores))
    for _ in range(_PASSES):
        for _ in range(_TURNS):
            _turn_pairs(scores, wanted)
        # Turning moved the mean. This is the nearest centred matrix with the same covariance.
        weighted = (scores - scores.mean(axis=0)) * observed.singular_values
        left, _, right = np.linalg.svd(weighted, full_matrices=False)
        scores = left @ right * observed.singular_values
    return scores


def _turn_pairs(scores: Floats, wanted: Floats) -> None:
    """Rotate each sample that is too long with one that is too short (Bendel & Mickey 1978)."""
    squares = _squares(scores)
    order, half = np.argsort(squares - wanted), len(scores) // 2
    i, j = order[:half], order[::-1][:half]
    a, b = scores[i], scores[j]
    difference, cross = squares[i] - squares[j], 2 * np.einsum("ij,ij->i", a, b)
    reach = np.maximum(np.hypot(difference, cross), np.finfo(np.float64).tiny)
    phase = np.arctan2(cross, difference)
    offset = np.arccos(np.clip(wanted[i] - wanted[j], -reach, reach) / reach)
    angle = (phase - np.copysign(offset, phase))[:, None] / 2
    scores[i] = np.cos(angle) * a + np.sin(angle) * b
    scores[j] = np.cos(angle) * b - np.sin(angle) * a


def _squares(scores: Floats) -> Floats:
    return np.einsum("ij,ij->i", scores, scores)
