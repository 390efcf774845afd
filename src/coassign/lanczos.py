"""The leading eigenvectors of a large symmetric matrix, by Lanczos' steps.

Strong ones settle in a few steps, and those within the noise take hundreds. So where it is not
known beforehand how many are wanted, the steps end once the next is clearly not.

The functions give None where eigenvalues repeat or vanish, or are slow to settle.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from coassign.arrays import Floats
from coassign.kernels import kernel, subroutine, summation
from coassign.loops import dot
from coassign.streams import stream

_TOLERANCE, _DISTINCT, _ASKEW = 1e-13, 1e-9, 1e-13
_MARGIN = 10
"""An eigenvalue that has not settled is taken to lie within so many times its residual."""
_MOST_STEPS, _CHECKING_STEPS = 400, 10
_NO_PLACES = np.empty(0, np.uint32)


def wanted_components(
    squared: Floats, wanted: Callable[[Floats], int]
) -> tuple[Floats, Floats] | None:
    """From squared distances, give the sums of squares and unit vectors of principal components.

    `wanted` counts how many, given the leading sums of squares.
    """
    rng, size = stream(0, "lanczos"), len(squared)
    # Keeping clear of the constant centres the distances.
    matrix, constant = (squared, _NO_PLACES, _NO_PLACES), np.full((1, size), size**-0.5)
    search, due = _Search(matrix, rng.random(size), constant), 12
    while search.reaches(due):
        values, turn, errors = search.pairs(0, due)
        count = wanted(values)
        due = max(due + max(3, due // 5), 2 * count)
        if count >= len(values) or errors[:count].max() > _TOLERANCE * values[0]:
            continue
        ceilings = (values + _MARGIN * errors)[: count + 1]
        if wanted(ceilings) <= count:
            return search.confirmed(values[: count + 1], turn, ceilings[-1], _CHECKING_STEPS, rng)
    return None


def leading_of_graph(links: Any, count: int) -> tuple[Floats, Floats] | None:
    """Give so many eigenvalues and vectors of a sparse matrix whose largest eigenvalue is 1."""
    rng, size = stream(0, "lanczos"), links.shape[0]
    matrix = links.data[None], links.indptr.astype(np.uint32), links.indices.astype(np.uint32)
    search, due = _Search(matrix, rng.random(size), np.empty((0, size))), 12 * count
    while search.reaches(due):
        # The last is usually the slowest to settle, and one alone is quick to look at.
        if search.pairs(count - 1, count)[2][0] <= _TOLERANCE:
            values, turn, errors = search.pairs(0, count + 1)
            ceiling = values[count] + _MARGIN * errors[count]
            if errors[:count].max() <= _TOLERANCE and ceiling < values[count - 1]:
                return search.confirmed(values, turn, ceiling, due // 3, rng)
        due += due // 7
    return None


class _Search:
    """A growing basis at right angles to the `known` rows, and its tridiagonal matrix.

    `matrix` is a table of squared distances, which stands for their inner products, or the
    weights, row starts and columns of a sparse matrix.
    """

    def __init__(self, matrix: tuple[Floats, Any, Any], start: Floats, known: Floats) -> None:
        self._matrix, self._known, self._steps = matrix, known, 0
        most = min(_MOST_STEPS, len(start) // 2)
        self._rows = np.empty((len(known) + most + 1, len(start)))
        self._rows[: len(known)], self._rows[len(known)] = known, start
        self._diagonal, self._below = np.empty((2, most))

    def reaches(self, steps: int) -> bool:
        """Go on to so many steps, and say whether there was room for them."""
        if steps > len(self._diagonal):
            return False
        tridiagonal = self._diagonal[:steps], self._below[:steps]
        done, self._steps = self._steps, steps
        return _step(*self._matrix, self._rows, len(self._known), done, *tridiagonal)

    def pairs(self, first: int, last: int) -> tuple[Floats, Floats, Floats]:
        """Give these eigenvalues, counted from the largest, their vectors and their residuals."""
        from scipy.linalg.lapack import dstemr

        steps = self._steps
        bounds = steps - last + 1, steps - first
        count, values, turn, _ = dstemr(
            self._diagonal[:steps], self._below[:steps].copy(), 2, 0, 0, *bounds
        )
        values, turn = values[:count][::-1], turn[:, :count][:, ::-1]
        return values, turn, np.abs(self._below[steps - 1] * turn[-1])

    def confirmed(
        self, values: Floats, turn: Floats, ceiling: float, steps: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats] | None:
        """Give all values but the last, with their vectors, if all others are under the ceiling.

        One start finds a repeated eigenvalue only once, so the rest is searched from another.
        """
        if (-np.diff(values)).min() < _DISTINCT * values[0]:
            return None
        count, basis = len(values) - 1, self._rows[len(self._known) :][: self._steps]
        vectors = turn[:, :count].T @ basis
        rest = _Search(self._matrix, rng.random(len(vectors.T)), np.vstack([self._known, vectors]))
        if rest.reaches(steps) and rest.pairs(0, 1)[0][0] <= ceiling * (1 + _DISTINCT):
            return values[:count], vectors.T
        return None


@kernel
def _step(
    entries: Floats,
    starts: Any,
    columns: Any,
    rows: Floats,
    known: int,
    done: int,
    diagonal: Floats,
    below: Floats,
) -> bool:
    """Take the steps after those that are `done`. Say whether each found a new direction."""
    if not done:
        _orthonormalise(rows[known], rows[:known])
    for step in range(done, len(diagonal)):
        vector, product = rows[known + step], rows[known + step + 1]
        if len(starts):
            _times_sparse(entries[0], starts, columns, vector, product)
        else:
            _times_distances(entries, vector, product)
        diagonal[step] = dot(product, vector)
        _take_off(product, diagonal[step], vector)
        if step:
            _take_off(product, below[step - 1], rows[known + step - 1])
        below[step] = _orthonormalise(product, rows[:known])
        # Round-off grows along the eigenvectors that have settled, and the start holds them all.
        if abs(dot(product, rows[known])) > _ASKEW:
            _orthonormalise(vector, rows[known : known + step])
            below[step] *= _orthonormalise(product, rows[: known + step + 1])
        for earlier in range(step + 1):
            if below[step] <= _DISTINCT * diagonal[earlier]:
                return False
    return True


@subroutine
def _orthonormalise(vector: Floats, others: Floats) -> float:
    """Clear a vector of the others, give it length 1, and return the length that was left."""
    before, square = np.inf, dot(vector, vector)
    # Where most of it cancels, what is left has lost digits and is cleared again.
    while square < before / 2:
        for earlier in range(len(others)):
            _take_off(vector, dot(vector, others[earlier]), others[earlier])
        before, square = square, dot(vector, vector)
    length = np.sqrt(square)
    for i in range(len(vector)):
        vector[i] *= 1 / length
    return length


@subroutine
def _take_off(vector: Floats, times: float, other: Floats) -> None:
    for i in range(len(vector)):
        vector[i] -= times * other[i]


@subroutine
def _times_sparse(
    weights: Floats, starts: Any, columns: Any, vector: Floats, product: Floats
) -> None:
    for i in range(len(product)):
        found = 0.0
        for entry in range(starts[i], starts[i + 1]):
            found += weights[np.uintp(entry)] * vector[columns[np.uintp(entry)]]
        product[i] = found


@summation
def _times_distances(squared: Floats, vector: Floats, product: Floats) -> None:
    """Multiply by minus half the table. It is symmetric, so only its lower triangle is read."""
    single = len(product) % 4
    for i in range(single):
        product[i] = 0
        for j in range(single):
            product[i] += squared[i, j] * vector[j]
    # Memory gives four rows at once faster than one.
    for i in range(single, len(product), 4):
        a, b, c, d = squared[i], squared[i + 1], squared[i + 2], squared[i + 3]
        p, q, r, s = vector[i], vector[i + 1], vector[i + 2], vector[i + 3]
        w = x = y = z = 0.0
        for j in range(i):
            product[j] += a[j] * p + b[j] * q + c[j] * r + d[j] * s
            w, x = w + a[j] * vector[j], x + b[j] * vector[j]
            y, z = y + c[j] * vector[j], z + d[j] * vector[j]
        product[i], product[i + 1], product[i + 2], product[i + 3] = w, x, y, z
        for row in range(i, i + 4):
            product[row] += dot(squared[row, i : i + 4], vector[i : i + 4])
    for i in range(len(product)):
        product[i] *= -0.5
