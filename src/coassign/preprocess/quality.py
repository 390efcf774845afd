"""What each sample looks like in the matrix as read."""

import numpy as np

from coassign.arrays import Floats, Matrix, divided
from coassign.inputs.sparse import SparseMatrix

_LARGEST = 50


def sample_quality(
    read: Matrix | SparseMatrix, kind: str, totals: Floats, gaps: Floats
) -> dict[str, Floats]:
    """Only the measures that mean something for this `kind` of values, as `diagnose` names it."""
    quality = {}
    are_amounts = kind in ("counts", "linear")
    # Values scaled to one total, as TPM are, no longer tell the library's size.
    if kind == "counts" or (are_amounts and totals.max() > 1.01 * totals.min()):
        quality["library_size"] = totals
    if are_amounts or kind == "log counts":
        detected = (read.values > 0).sum(axis=1)
        if detected.min() < len(read.features):
            quality["features_detected"] = detected
    if gaps.any():
        quality["missing_share"] = gaps
    if are_amounts and len(read.features) > 2 * _LARGEST:
        quality["top_share"] = divided(_sum_of_largest(read), totals)
    return quality


def _sum_of_largest(read: Matrix | SparseMatrix) -> Floats:
    if isinstance(read, SparseMatrix):
        by_sample = read.values.tocsr()
        rows = np.split(by_sample.data, by_sample.indptr[1:-1])
    else:
        rows = list(read.values)
    return np.array([np.sort(row[row > 0])[-_LARGEST:].sum() for row in rows])
