"""Every feature that passed the filters, on the scale of those that are clustered."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.inputs.sparse import SparseMatrix
from coassign.notes import values as say
from coassign.notes.record import Note
from coassign.preprocess.spread import feature_spreads
from coassign.registry.steps import Step, role

_MOST_FROM_SPARSE = 100_000_000
_SINGLE_PRECISION = (1e-30, 1e30)

Run = Callable[[Matrix | SparseMatrix, Sequence[Step]], Matrix | SparseMatrix]


def widened(
    matrix: Matrix | SparseMatrix, later: Sequence[Step], run: Run
) -> tuple[Matrix | None, list[Note]]:
    """Take the matrix from before the choice of features through what else `later` does to values.

    Gaps stay, so that markers rest on measured values. There is none if a step refuses the
    features that were not chosen.
    """
    try:
        matrix = run(matrix, list(compress(later, _reaching_wide(later))))
    except CoassignError as error:
        return None, [say.unscored_features(str(error))]
    matrix, notes = _affordable(matrix)
    return _compact(matrix), notes


def changes_to_wide(steps: Sequence[Step], sentences: Sequence[str]) -> list[str]:
    """Give the sentences of those steps that change the values of all features."""
    done = compress(zip(steps, sentences, strict=True), _reaching_wide(steps))
    return [sentence for step, sentence in done if role(step) != "filter"]


def _reaching_wide(steps: Sequence[Step]) -> list[bool]:
    """Say for each step whether the features that were not chosen go through it too."""
    roles = list(map(role, steps))
    rescaled = roles.index("rescale") if "rescale" in roles else len(roles)
    # A logarithm or a limit that follows a rescaling is meant for the new scale.
    return [
        its == "adjust" or (its in ("filter", "normalise") and i < rescaled)
        for i, its in enumerate(roles)
    ]


def _affordable(matrix: Matrix | SparseMatrix) -> tuple[Matrix | SparseMatrix, list[Note]]:
    most = _MOST_FROM_SPARSE // len(matrix.samples)
    if isinstance(matrix, Matrix) or len(matrix.features) <= most:
        return matrix, []
    spreads = feature_spreads(matrix)
    note = say.most_variable_scored(most, len(spreads))
    return matrix.keep_features(np.sort(np.argsort(-spreads, kind="stable")[:most])), [note]


def _compact(matrix: Matrix | SparseMatrix) -> Matrix:
    """A copy, in single precision unless the values are beyond it."""
    stored = matrix.values if isinstance(matrix, Matrix) else matrix.values.data
    largest = max(np.nanmax(stored, initial=0), -np.nanmin(stored, initial=0))
    low, high = _SINGLE_PRECISION
    values: Any = matrix.values.astype(np.float32 if low < largest < high else np.float64)
    values = values if isinstance(matrix, Matrix) else values.toarray(order="C")
    return Matrix(values, matrix.samples, matrix.features)
