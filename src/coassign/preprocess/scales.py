"""Tell whether new values are of the kind that the stored steps were fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coassign.arrays import Ints, Matrix
from coassign.errors import called
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.preprocess.fitted import FittedStep, packed, unpacked
from coassign.preprocess.survey import LARGEST_LOG, counts_behind, survey
from coassign.registry.steps import STEPS

# Fewer values than this can look like any kind by chance, so only their size counts.
_TELLING, _FAR_APART = 50, 10
_LONG_TAIL = 4
# Natural and base-2 logarithms differ by 1.44.
_OTHER_BASE = 1.35


class Scale(NamedTuple):
    """What the values of the features that are clustered on look like, as read."""

    kind: str
    formula: str | None = None
    """The logarithm that made them from counts, if any did."""
    middle: float = np.nan
    top: float = np.nan
    """The 99th percentile of their size."""
    spread: float = np.nan
    values: float = np.inf
    """How many are neither 0 nor missing."""

    def __str__(self) -> str:
        return (self.formula or self.kind) + f", up to about {self.top:,.4g}" * (self.top > 0)


_SHARES, _LOGS, _CENTRED = "proportions from 0 to 1", "logged or small values", "centred values"
_COUNTS, _ESTIMATES, _LINEAR = "counts", "estimated counts", "unlogged values that are not counts"
_UNLOGGED = {_COUNTS, _ESTIMATES, _LINEAR}


def used_features(features: int, fitted: Sequence[FittedStep]) -> Ints:
    """Give the columns as read that reach the clustering, or the principal components before it."""
    columns = np.arange(features)
    for step in fitted:
        if step.name == "pca":
            break
        columns = columns[step.state["kept"]] if "kept" in step.state else columns
    return columns


def scale_of(matrix: Matrix | SparseMatrix) -> Scale | None:
    """Measure these values. There is no telling if all are 0 or missing."""
    if not (abs(matrix.values) > 0).sum():
        return None
    seen = survey(matrix)
    if not seen.nonzero.size:
        return None
    low, middle, high = map(seen.quantile, (0.1, 0.5, 0.9))
    top, formula = max(abs(seen.quantile(0.01)), seen.quantile(0.99)), counts_behind(seen)
    if low < 0 and abs(middle) < (high - low) / 2:
        kind = _CENTRED
    elif seen.whole_share > 0.95:
        kind = _COUNTS
    elif seen.low >= 0 and seen.high <= 1:
        kind = _SHARES
    elif formula or (top <= LARGEST_LOG and seen.skewness <= _LONG_TAIL and seen.whole_share < 0.5):
        kind = _LOGS
    else:
        kind = _ESTIMATES if seen.whole_share > 0.05 else _LINEAR
    return Scale(kind, formula, middle, top, high - low, seen.nonzero.size)


def keep_scale(read: Matrix | SparseMatrix, fitted: Sequence[FittedStep]) -> None:
    """Add the scale of the matrix as read to what the first step has learnt."""
    if fitted:
        used = np.sort(used_features(len(read.features), fitted))
        fitted[0].state["scale"] = packed(scale_of(read.keep_features(used)))


def stored_scale(fitted: Sequence[FittedStep], result: Matrix) -> Scale | None:
    """Give the old values' scale: as it was kept, or else as far as the steps show it."""
    if fitted and "scale" in fitted[0].state:
        kept = unpacked(fitted[0].state["scale"])
        return Scale(*kept) if kept else None
    names = [step.name for step in fitted]
    if "m_values" in names:
        return Scale(_SHARES)
    if "log" in names or any(STEPS[name].takes_counts for name in names):
        return Scale(_ESTIMATES)
    is_rescaled = any(STEPS[name].role == "rescale" for name in names)
    return None if is_rescaled else scale_of(dense(result))


def mismatch(old: Scale, new: Scale, center: bool) -> str | None:
    """Say why the new values cannot go through the old steps, and what to do, if that is so.

    Centring a cohort takes out an offset of each feature, or before a logarithm a factor. So it
    can mend what differs only by that.
    """
    ratio = new.top / old.top
    apart, kinds = max(ratio, 1 / ratio), {old.kind, new.kind}
    if min(old.values, new.values) < _TELLING and not apart > _FAR_APART:
        return None
    if old.formula and new.formula:
        # Whether a count of 0 was seen says nothing of the base.
        bases = {each.replace("(", " ").split()[0] for each in (old.formula, new.formula)}
        is_wrong, centring_mends = len(bases) > 1, False
    elif kinds <= _UNLOGGED:
        # Whole numbers of the old size are intensities that were rounded.
        is_wrong, centring_mends = (
            kinds == {_COUNTS, _LINEAR} and not (apart < 3 and old.kind == _LINEAR),
            True,
        )
    elif kinds & _UNLOGGED:
        # Low counts are as small as logarithms, but whole. Otherwise only size tells them apart.
        is_wrong, centring_mends = _COUNTS in kinds or not apart < 3, False
    elif _SHARES in kinds:
        is_wrong = len(kinds) > 1 and (_CENTRED in kinds or not apart < 2)
        centring_mends = False
    else:
        factors = np.array([ratio, new.spread / (old.spread or np.nan)])
        is_stretched = (factors > _OTHER_BASE).all() or (factors < 1 / _OTHER_BASE).all()
        # As between logarithms and z-scores. An extreme sample's own size grows with its shift.
        is_moved = abs(new.middle - old.middle) > min(new.top, old.top)
        is_wrong = apart > _FAR_APART or is_moved or (kinds == {_LOGS} and bool(is_stretched))
        centring_mends = apart <= _FAR_APART
    if not is_wrong or (center and centring_mends):
        return None
    not_counts = ": they are not counts" * (
        old.kind in (_COUNTS, _ESTIMATES) and new.kind not in _UNLOGGED
    )
    return (
        f"The new values are of another kind than the old ones{not_counts}. The stored steps were "
        f"fitted to {old}, and the new matrix holds {new}. Give the new samples' values as the old "
        "matrix had them, before any preprocessing. If they come from another platform, and hold "
        f"a similar mix of subtypes, use {called('--standardize')} instead."
    )
