"""Squared Euclidean distances between the rows of samples x features."""

import numpy as np

from coassign.arrays import Floats

_BLOCK = 2**15
"""So many numbers at a time stay in the processor's cache."""
# Below this share of their squared lengths, two vectors' inner product has lost too many digits.
_NEAR = 1e-5


def squared_euclidean(values: Floats) -> Floats:
    """Compute them from inner products, which BLAS makes fast. Equal rows are exactly 0 apart."""
    centred = values - values.mean(axis=0)
    squared = centred @ centred.T
    lengths = squared.diagonal().copy()
    rows_at_once = max(1, _BLOCK // len(values))
    pairs_at_once = max(1, _BLOCK // values.shape[1])
    for start in range(0, len(values), rows_at_once):
        block = squared[start : start + rows_at_once]
        both = lengths[start : start + rows_at_once, None] + lengths
        block *= -2
        block += both
        rows, columns = divmod(np.flatnonzero(block < _NEAR * both), len(values))
        for at in range(0, len(rows), pairs_at_once):
            i, j = rows[at : at + pairs_at_once], columns[at : at + pairs_at_once]
            block[i, j] = np.square(values[start + i] - values[j]).sum(axis=1)
    return squared
