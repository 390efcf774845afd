"""Measure what tells one kind of values from another."""

from dataclasses import dataclass

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.preprocess.library_size import library_sizes
from coassign.preprocess.spread import ends

_VALUES_SURVEYED = 2_000_000
# The base-2 logarithm of the largest intensities that instruments report.
LARGEST_LOG = 40
MOSTLY_ZERO = 0.7
"""Single cells have more zeros than this."""


@dataclass(frozen=True)
class Survey:
    """The ends, totals and gaps are those of all values; the rest, of evenly spaced features."""

    low: float
    high: float
    totals: Floats
    missing_shares: Floats
    values: Floats
    """Samples x surveyed features."""
    nonzero: Floats
    """In rising order."""
    zero_share: float
    whole_share: float
    """Of the values that are not zero."""
    skewness: float
    """Of the values that are not zero."""

    def quantile(self, level: float) -> float:
        """Of the values that are not zero."""
        below, between = divmod(level * (len(self.nonzero) - 1), 1)
        return float(np.quantile(self.nonzero[int(below) : int(below) + 2], between))

    @property
    def in_log_range(self) -> bool:
        """There are fractions, and hardly a value is too large to be a logarithm."""
        return self.whole_share < 1 and self.quantile(0.999) <= LARGEST_LOG

    @property
    def wide(self) -> bool:
        """The positive values span more than an order of magnitude."""
        return self.quantile(0.99) > 10 * self.quantile(0.01) > 0


def survey(matrix: Matrix | SparseMatrix) -> Survey:
    """Measure a matrix that has some value other than 0."""
    low, high, gaps = _ends_and_gaps(matrix)
    columns = np.flatnonzero(np.fmax(np.abs(low), np.abs(high)) > 0)
    step = max(1, len(columns) * len(matrix.samples) // _VALUES_SURVEYED)
    values = dense(matrix.keep_features(columns[::step])).values
    nonzero = np.sort(values[np.abs(values) > 0])
    zeros = int((values == 0).sum())
    return Survey(
        float(np.nanmin(low)),
        float(np.nanmax(high)),
        library_sizes(matrix),
        gaps / len(matrix.features),
        values,
        nonzero,
        zeros / (zeros + nonzero.size),
        float(np.mean(nonzero == np.rint(nonzero))),
        _skewness(nonzero),
    )


def _ends_and_gaps(matrix: Matrix | SparseMatrix) -> tuple[Floats, Floats, Floats]:
    """Give each feature's lowest and highest value, and each sample's number of gaps."""
    if isinstance(matrix, SparseMatrix):
        low, high = matrix.values.min(axis=0).toarray(), matrix.values.max(axis=0).toarray()
        return low.ravel(), high.ravel(), np.zeros(len(matrix.samples))
    return *ends(matrix.values), np.isnan(matrix.values).sum(axis=1)


def counts_behind(seen: Survey) -> str | None:
    """Name the logarithm, if undoing it gives whole numbers."""
    if seen.low < 0 or seen.high > LARGEST_LOG or seen.whole_share > 0.9:
        return None
    for name, base in (("log2", 2), ("ln", np.e), ("log10", 10)):
        counts = base**seen.nonzero - 1
        # Larger counts are lost in the rounding of a logarithm that was saved with few digits.
        small = np.unique(counts[counts < 500])
        if small.size >= 10 and (np.abs(small - np.rint(small)) < 2e-4 * (small + 1)).all():
            return f"{name}(count + 1)" if seen.low == 0 else f"{name} of whole numbers"
    return None


def _skewness(values: Floats) -> float:
    deviations = values / np.abs(values).max()
    deviations -= deviations.mean()
    spread = deviations.std()
    return float(np.mean(deviations**2 * deviations) / spread**3) if spread > 0 else 0.0
