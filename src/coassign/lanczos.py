"""Principal components from distances, where it is not known beforehand how many are wanted.

Strong components settle in a few of Lanczos' steps, and those within the noise take hundreds. So
the steps end once the next component is clearly not wanted.
"""

from collections.abc import Callable, Iterator

import numpy as np

from coassign.arrays import Floats
from coassign.streams import stream

_TOLERANCE, _DISTINCT = 1e-14, 1e-9
_MARGIN = 10
"""An eigenvalue that has not settled is taken to lie within so many times its residual."""
_MOST_STEPS, _CHECKING_STEPS = 400, 10


def wanted_components(
    squared: Floats, wanted: Callable[[Floats], int]
) -> tuple[Floats, Floats] | None:
    """Give the sums of squares and unit vectors of as many components as `wanted` counts.

    It is given the leading sums of squares. None where they repeat or vanish, which needs LAPACK.
    """
    rng, size = stream(0, "lanczos"), len(squared)
    steps, due = _steps(squared, rng.random(size), np.empty((0, size))), 12
    for basis, diagonal, below in steps:
        if len(basis) < due:
            continue
        values, turn = _eigenpairs(diagonal, below)
        errors, count = np.abs(below[-1] * turn[-1]), wanted(values)
        due = max(due + max(3, due // 5), 2 * count)
        if count >= len(values) or errors[:count].max() > _TOLERANCE * values[0]:
            continue
        ceilings = (values + _MARGIN * errors)[: count + 1]
        if wanted(ceilings) > count:
            continue
        if (-np.diff(values[: count + 1], append=0)).min() < _DISTINCT * values[0]:
            return None
        vectors = turn[:, :count].T @ basis
        # One start finds a repeated eigenvalue only once, so the rest is searched from another.
        for others, diagonal, below in _steps(squared, rng.random(size), vectors):
            if len(others) == _CHECKING_STEPS:
                missed = _eigenpairs(diagonal, below)[0][0] > ceilings[-1] * (1 + _DISTINCT)
                return None if missed else (values[:count], vectors.T)
        break
    return None


def _steps(
    squared: Floats, start: Floats, known: Floats
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Give the growing basis, at right angles to the `known` rows, and its tridiagonal matrix."""
    from scipy.linalg.blas import dsymv

    size, first = len(squared), len(known) + 1
    most = min(_MOST_STEPS, size // 2)
    basis, (diagonal, below) = np.empty((first + most + 1, size)), np.empty((2, most + 1))
    # Keeping clear of the constant centres the distances.
    basis[0], basis[1:first], vector = size**-0.5, known, start
    for step in range(most + 1):
        for _ in range(2):
            vector -= (basis[: first + step] @ vector) @ basis[: first + step]
        below[step] = np.sqrt(vector @ vector)
        if step:
            if below[step] <= _DISTINCT * diagonal[:step].max():
                return
            yield basis[first : first + step], diagonal[:step], below[1 : step + 1]
        basis[first + step] = vector / below[step]
        vector = dsymv(-0.5, squared.T, basis[first + step])
        diagonal[step] = vector @ basis[first + step]


def _eigenpairs(diagonal: Floats, below: Floats) -> tuple[Floats, Floats]:
    from scipy.linalg import eigh_tridiagonal

    values, vectors = eigh_tridiagonal(diagonal, below[:-1], check_finite=False)
    return values[::-1], vectors[:, ::-1]
