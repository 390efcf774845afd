"""The null models: one cloud with the data's covariance, skew and bends, but no valleys."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from coassign.arrays import Floats
from coassign.kernels import kernel
from coassign.loops import dot
from coassign.verdict.curves import Curve, curve_through, fit_curve, thinnest_plane
from coassign.verdict.log_concave import Density, flattest_density
from coassign.verdict.rings import Ring, find_rings

ROTATED = 6
SWEEPS = 3
ANGLES = np.linspace(0, np.pi / 2, 30, endpoint=False)
FIRST_CURVE, NEXT_CURVE = 0.03, 0.15
"""The most variance around a curve, of a cloud's 0.3. After one, a fainter is seldom chance."""
PATH_DEGREE = 8
FEWEST_FOR_CURVES = 20
"""Among fewer samples, some plane shows a curve by chance."""


@dataclass(frozen=True)
class Cloud:
    """Independent curves and log-concave factors, mixed to give principal-component scores."""

    size: int
    curves: Sequence[Curve | Ring]
    """They take up the first factors."""
    densities: list[Density]
    rotation: Floats
    """Factors x components."""
    lengths: Floats

    def draw(self, rng: np.random.Generator, removed: Floats | None = None) -> Floats:
        """Samples x components, with exactly the sums of squares and products of the data.

        They are adjusted for the orthonormal terms that were `removed` from the data.
        """
        parts: list[Curve | Ring | Density] = [*self.curves, *self.densities]
        factors = np.column_stack([part.draw(self.size, rng) for part in parts])
        factors -= factors.mean(axis=0)
        if removed is not None:
            factors -= removed @ (removed.T @ factors)
        return _with_lengths(factors @ self.rotation, self.lengths)


def _with_lengths(columns: Floats, lengths: Floats) -> Floats:
    """Make the columns orthogonal, and so long.

    Each is corrected by the stronger ones only, so noise cannot blur a gradient's ends.
    """
    _orthogonalise(rows := columns.T.copy(), lengths)
    return rows.T


@kernel
def _orthogonalise(rows: Floats, lengths: Floats) -> None:
    for j in range(len(rows)):
        for earlier in range(j):
            share = dot(rows[j], rows[earlier]) / (lengths[earlier] * lengths[earlier])
            for i in range(rows.shape[1]):
                rows[j, i] -= share * rows[earlier, i]
        scale = lengths[j] / np.sqrt(dot(rows[j], rows[j]))
        for i in range(rows.shape[1]):
            rows[j, i] *= scale


def along_components(scores: Floats) -> Cloud:
    """The principal components are taken for the independent factors."""
    return _cloud(scores, np.eye(scores.shape[1]), [])


def along_factors(scores: Floats) -> Cloud:
    """Components blend factors of similar strength, and a curved factor takes up two of them."""
    from scipy.linalg import null_space

    whitened, rotation = scores / scores.std(axis=0), np.eye(scores.shape[1])
    curves: list[Curve] = []
    while len(rest := rotation[2 * len(curves) : ROTATED]) >= 2:
        if len(scores) < FEWEST_FOR_CURVES:
            break
        plane = thinnest_plane(whitened @ rest.T)
        curve = fit_curve(whitened @ rest.T @ plane.T)
        is_thin = curve.spread[0, 0] ** 2 <= (NEXT_CURVE if curves else FIRST_CURVE)
        if not (is_thin and curve.is_covered):
            break
        rest[:] = np.vstack([plane, null_space(plane).T]) @ rest
        curves.append(curve)
    rest[:] = independent_axes(whitened @ rest.T) @ rest
    return _cloud(scores, rotation, curves)


def along_path(scores: Floats, positions: Floats) -> Cloud:
    """Every component follows a gradient smoothly, so the hollow of a bend is no valley."""
    curve, lengths = curve_through(scores, positions, PATH_DEGREE), np.linalg.norm(scores, axis=0)
    return Cloud(len(scores), [curve], [], np.eye(scores.shape[1]), lengths)


def round_rings(scores: Floats) -> Cloud | None:
    """The samples go round one cycle or several, whose hollow is no valley. None if they do not."""
    rings, taken = find_rings(scores) if len(scores) >= FEWEST_FOR_CURVES else ([], [])
    if not rings:
        return None
    others = [j for j in range(scores.shape[1]) if j not in taken]
    densities = [flattest_density(scores[:, j]) for j in others]
    rotation = np.eye(scores.shape[1])[taken + others]
    return Cloud(len(scores), rings, densities, rotation, np.linalg.norm(scores, axis=0))


def independent_axes(whitened: Floats) -> Floats:
    """The rotation, new axes x old, of least summed entropy, as estimated from spacings."""
    size, dimensions = whitened.shape
    rotation, lag = np.eye(dimensions), round(size**0.5)
    cosines, sines = np.cos(ANGLES), np.sin(ANGLES)
    turns = np.array([[cosines, sines], [-sines, cosines]]).transpose(2, 0, 1)
    for _ in range(SWEEPS):
        for pair in map(list, combinations(range(dimensions), 2)):
            ordered = np.sort(turns @ (rotation[pair] @ whitened.T))
            entropies = np.log(ordered[..., lag:] - ordered[..., :-lag] + 1e-9).sum(axis=(1, 2))
            rotation[pair] = turns[entropies.argmin()] @ rotation[pair]
    return rotation


def _cloud(scores: Floats, rotation: Floats, curves: list[Curve]) -> Cloud:
    lengths = np.linalg.norm(scores, axis=0)
    factors = rotation[2 * len(curves) :] @ (scores / scores.std(axis=0)).T
    return Cloud(len(scores), curves, [flattest_density(f) for f in factors], rotation, lengths)
