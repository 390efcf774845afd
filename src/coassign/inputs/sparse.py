"""The sparse twin of Matrix, and what is done alike to both."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from coassign.arrays import Floats, Ints, Matrix
from coassign.inputs.files import check_shape

_VALUES_A_BLOCK = 2_000_000


@dataclass(frozen=True)
class SparseMatrix:
    """Samples x features. What is not stored is zero, and nothing is missing."""

    values: Any
    """A SciPy `csc_array` of doubles."""
    samples: list[str]
    features: list[str]

    def with_values(self, values: Any) -> "SparseMatrix":
        return SparseMatrix(values.tocsc(), self.samples, self.features)

    def with_stored(self, stored: Floats) -> "SparseMatrix":
        """Put other numbers in the same places, without a copy of those places."""
        old = self.values
        return self.with_values(type(old)((stored, old.indices, old.indptr), old.shape))

    def keep_samples(self, rows: Ints) -> "SparseMatrix":
        return SparseMatrix(self.values[rows], [self.samples[i] for i in rows], self.features)

    def keep_features(self, columns: Ints) -> "SparseMatrix":
        features = [self.features[j] for j in columns]
        return SparseMatrix(self.values[:, columns], self.samples, features)


AnyMatrix = TypeVar("AnyMatrix", Matrix, SparseMatrix)


def sparse_content(matrix: SparseMatrix) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the header and the arrays by which it is stored and digested."""
    arrays = {name: getattr(matrix.values, name) for name in ("data", "indices", "indptr")}
    return {"samples": matrix.samples, "features": matrix.features}, arrays


def dense(matrix: Matrix | SparseMatrix) -> Matrix:
    """Fill in the zeros, unless that would pass the limit on values."""
    if isinstance(matrix, Matrix):
        return matrix
    check_shape(len(matrix.samples), len(matrix.features), "With its zeros, the sparse matrix")
    values, start = np.empty(matrix.values.shape), 0
    for block in feature_blocks(matrix):
        values[:, start : (start := start + block.shape[1])] = block
    return Matrix(values, matrix.samples, matrix.features)


def feature_blocks(matrix: Matrix | SparseMatrix) -> Iterator[Floats]:
    """Give all samples and a few features at a time, dense, so that memory stays small."""
    step = max(1, _VALUES_A_BLOCK // len(matrix.samples))
    for start in range(0, len(matrix.features), step):
        block: Any = matrix.values[:, start : start + step]
        yield block if isinstance(matrix, Matrix) else block.toarray(order="C")
