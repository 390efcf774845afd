"""Samples that go evenly round a cycle, as cycling genes or the times of a day do.

A cycle takes up two neighbouring principal components, and each of its harmonics two more. A
point in such a plane is a complex number here, so that a turn is a product.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from coassign.arrays import Floats

Plane: TypeAlias = NDArray[np.complex128]

MOST_UNEVEN = 1 / 4
"""At this mean resultant length, a harmonic takes the density of the angles to half its mean."""
RAYLEIGH = 6
"""Among evenly spread angles, Rayleigh's statistic passes this with a chance of exp(-6)."""
_HARMONICS = np.r_[2:9, -8:-1]
"""The sign says which way round the plane is seen."""
_DIRECTIONS = np.exp(1j * np.linspace(0, np.pi, 18, endpoint=False))
_GAUSSIAN, _GAUSSIAN_ERROR = 0.9204, 0.1
"""For |z|, the mean root over the root of the mean; and its standard error times root n."""


@dataclass(frozen=True)
class Ring:
    """A null data set moves each sample round it, to a new angle."""

    planes: list[Plane]
    """The samples in the ring's own plane, and then in those of its harmonics."""
    multiples: list[int]
    """How often each plane goes round in one cycle."""

    def draw(self, size: int, rng: np.random.Generator) -> Floats:
        """Give two columns a plane. Half the angles follow the data's density, as on a curve."""
        old = np.angle(self.planes[0])
        like_the_data = np.quantile(old, rng.random(size))
        new = np.where(rng.random(size) < 0.5, like_the_data, rng.uniform(-np.pi, np.pi, size))
        turned = np.array(self.planes) * np.exp(1j * np.outer(self.multiples, new - old))
        # An ellipse of standardised profiles is no circle even at unit variance.
        outline = np.linalg.lstsq(_outline_terms(old), np.log(np.abs(self.planes[0]) + 1e-9))[0]
        turned[0] *= np.exp((_outline_terms(new) - _outline_terms(old)) @ outline)
        return np.column_stack([part for plane in turned for part in (plane.real, plane.imag)])


def find_rings(scores: Floats) -> tuple[list[Ring], list[int]]:
    """Give the rings among neighbouring components, and the components that they take, in order."""
    standard = scores / scores.std(axis=0)
    planes = standard.T[:-1] + 1j * standard.T[1:]
    rings: list[Ring] = []
    taken: list[int] = []
    for first, plane in enumerate(planes):
        if {first, first + 1} & set(taken) or not is_ring(plane):
            continue
        rings.append(ring := Ring([plane], [1]))
        taken += [first, first + 1]
        for other in range(first + 2, len(planes)):
            in_step = np.angle(planes[other])[:, None] - np.outer(np.angle(plane), _HARMONICS)
            if not {other, other + 1} & set(taken) and not _are_even(in_step):
                ring.planes.append(planes[other])
                ring.multiples.append(int(_HARMONICS[_resultants(in_step).argmax()]))
                taken += [other, other + 1]
    return rings, taken


def is_ring(plane: Plane) -> bool:
    """Whether samples at unit variance are hollow from every side, and evenly spread all round.

    Hollow means that their distances from a line through the centre are more alike than in a
    Gaussian cloud, by a standard error. Groups round a centre are hollow too, but k of them show
    in the k-th harmonic of the angles.
    """
    distances = np.abs(np.outer(plane, _DIRECTIONS).real)
    alike = np.min(np.sqrt(distances).mean(axis=0) / np.sqrt(distances.mean(axis=0)))
    is_hollow = alike >= _GAUSSIAN + _GAUSSIAN_ERROR / np.sqrt(len(plane))
    return bool(is_hollow) and _are_even(np.outer(np.angle(plane), _HARMONICS))


def _are_even(angles: Floats) -> bool:
    """Whether no column of angles gathers both clearly and beyond chance."""
    longest = _resultants(angles).max()
    return bool(longest <= MOST_UNEVEN or len(angles) * longest**2 <= RAYLEIGH)


def _resultants(angles: Floats) -> Floats:
    return np.abs(np.exp(1j * angles).mean(axis=0))


def _outline_terms(angles: Floats) -> Floats:
    multiples = np.outer(angles, (1, 2, 3, 4))
    return np.column_stack([np.ones(len(angles)), np.cos(multiples), np.sin(multiples)])
