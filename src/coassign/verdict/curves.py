"""Smooth curves through samples that lie in a plane."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from coassign.arrays import Floats
from coassign.streams import stream

DEGREE = 4
ROUNDS = 6
WIDEST_GAP, MOST_CROWDING = 1 / 4, 1 / 3
"""Beyond either, the samples are groups that a curve happens to join."""
_GRID = np.linspace(-1.1, 1.1, 221)
_RADII = (0.4, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02)


@dataclass(frozen=True)
class Curve:
    """A polynomial of the samples' rank along it."""

    coefficients: Floats
    positions: Floats
    """Each sample's distance along the curve, from 0 to 1."""
    spread: Floats
    """A root of the covariance around the curve."""

    @property
    def is_covered(self) -> bool:
        """No long stretch is empty, and none holds far more than its share (Kuiper's statistic)."""
        ordered = np.sort(self.positions)
        crowding = np.ptp(ordered - np.linspace(0, 1, len(ordered)))
        return bool(np.diff(ordered).max() <= WIDEST_GAP and crowding <= MOST_CROWDING)

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        """Spread samples along the curve, as far from it as the data are.

        Half follow the data's density and half an even one, so that the curve keeps no valley.
        """
        grid, degree = np.linspace(-1, 1, len(_GRID)), len(self.coefficients) - 1
        lengths = _lengths(chebvander(grid, degree) @ self.coefficients)
        ranks: Floats = np.interp(rng.uniform(-1, 3, size), grid + 2 * lengths / lengths[-1], grid)
        along = chebvander(ranks, degree) @ self.coefficients
        return along + rng.normal(size=along.shape) @ self.spread


def curve_through(scores: Floats, positions: Floats, degree: int) -> Curve:
    """Fit by least squares. Ranks keep a few far samples from pulling the polynomial about."""
    size, ordered = len(scores), np.sort(positions)
    ranks = ordered.searchsorted(positions) + ordered.searchsorted(positions, "right")
    terms = chebvander(ranks / size - 1, max(1, min(degree, size // 4)))
    coefficients = np.linalg.lstsq(terms, scores)[0].astype(np.float64)
    residuals = (scores - terms @ coefficients) / (size - len(coefficients)) ** 0.5
    return Curve(coefficients, positions, np.linalg.qr(residuals).R)


def fit_curve(plane: Floats) -> Curve:
    """A principal curve (Hastie & Stuetzle 1989) through samples x 2 centred coordinates.

    It starts once from the first axis and once from the angle around the centre, which follows a
    horseshoe whichever way that opens.
    """
    angles = np.arctan2(*(plane / plane.std(axis=0)).T)
    ordered = np.sort(angles)
    opening = ordered[np.diff(ordered, append=ordered[0] + 2 * np.pi).argmax()]
    around = np.where(angles > opening, angles, angles + 2 * np.pi)
    fits = [_settled(plane, start) for start in (plane[:, 0], around)]
    return min(fits, key=lambda fit: fit[0])[1]


def thinnest_plane(whitened: Floats) -> Floats:
    """The plane, as two rows, in which the samples lie closest to a conic such as an arc."""
    dimensions = whitened.shape[1]
    if dimensions == 2:
        return np.eye(2)
    # Each round looks closer around the best so far. The steps tried are always the same.
    rng = stream(0, "plane")
    some = whitened[:: 1 + len(whitened) // 500]
    planes = np.linalg.qr(rng.normal(size=(1000, dimensions, 2))).Q
    for radius in _RADII:
        best = planes[np.argsort(_off_conic(some, planes), kind="stable")[:8]]
        tried = best[:, None] + radius * rng.normal(size=(8, 40, dimensions, 2))
        tried[:, 0] = best
        planes = np.linalg.qr(tried.reshape(-1, dimensions, 2)).Q
    return planes[_off_conic(some, planes).argmin()].T


def _off_conic(whitened: Floats, planes: Floats) -> Floats:
    """The mean squared distance from each plane's best conic, to first order (Taubin 1991)."""
    u, v = planes.transpose(2, 0, 1) @ whitened.T
    # So scaled, the terms' gradients are orthonormal over whitened samples.
    terms = np.stack([u * u, v * v, u * v / 0.5**0.5, 2 * u, 2 * v], axis=1) / 2
    terms -= terms.mean(axis=2, keepdims=True)
    return np.linalg.eigvalsh(terms @ terms.transpose(0, 2, 1) / len(whitened))[:, 0]


def _lengths(path: Floats) -> Floats:
    return np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())


def _settled(plane: Floats, positions: Floats) -> tuple[float, Curve]:
    """Fit and project in turn. Also give how badly the last polynomial fitted."""
    for _ in range(ROUNDS):
        curve = curve_through(plane, positions, DEGREE)
        path = chebvander(_GRID, len(curve.coefficients) - 1) @ curve.coefficients
        nearest = (np.sum(path**2, axis=1) - 2 * plane @ path.T).argmin(axis=1)
        positions = _lengths(path)[nearest]
    distance = np.linalg.norm(plane - path[nearest]) / len(plane) ** 0.5
    scaled = (positions - positions.min()) / (np.ptp(positions) or 1)
    return np.square(curve.spread).sum(), Curve(curve.coefficients, scaled, distance * np.eye(2))
