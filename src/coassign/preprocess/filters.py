"""Steps that choose features. The state is the places of those kept."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from coassign.arrays import Ints, Matrix
from coassign.errors import CoassignError, called, count
from coassign.inputs.sparse import AnyMatrix, SparseMatrix, feature_blocks
from coassign.preprocess.fitted import Known, State
from coassign.preprocess.library_size import refuse_negative
from coassign.preprocess.spread import feature_spreads, median_deviations

_BITS_COMPARED = 40


def keep_features(matrix: AnyMatrix, state: State, **_: Any) -> AnyMatrix:
    """Apply any of the filters."""
    everything = np.array_equal(state["kept"], np.arange(len(matrix.features)))
    return matrix if everything else matrix.keep_features(state["kept"])


def fit_filter_counts(
    matrix: Matrix | SparseMatrix, known: Known, *, min_count: float, min_samples: int
) -> tuple[State, str]:
    """With fewer samples than `min_samples`, all must reach the count."""
    refuse_negative(matrix, "filter_counts")
    needed = min(min_samples, len(matrix.samples))
    kept = np.flatnonzero((matrix.values >= min_count).sum(axis=0) >= needed)
    rule = f"a count of {min_count:g} or more in at least {count(needed, 'sample')}"
    if not kept.size:
        raise CoassignError(
            f"preprocess: filter_counts found no feature with {rule}. Check that the values are "
            "counts, or list the steps with a lower min_count."
        )
    sentence = f"Kept the {kept.size:,} of {count(len(matrix.features), 'feature')} with {rule}."
    return {"kept": kept}, sentence


def fit_filter_missing(
    matrix: Matrix | SparseMatrix, known: Known, *, max_share: float, min_samples: int | None
) -> tuple[State, str]:
    """Choose the features with at most `max_share` missing, or with `min_samples` values."""
    size = len(matrix.samples)
    is_dense = isinstance(matrix, Matrix)
    gaps = np.isnan(matrix.values).sum(axis=0) if is_dense else np.zeros(len(matrix.features))
    stays, rule = (
        gaps / size <= max_share,
        f"missing in more than {max_share * 100:g}% of the samples",
    )
    if min_samples:
        # A study this small may have duplicates, where others have triplicates.
        needed = min(min_samples, max(2, size // 3))
        stays |= size - gaps >= needed
        rule += f" and measured in fewer than {needed}"
    kept = np.flatnonzero(stays)
    if not kept.size:
        raise CoassignError(
            f"preprocess: filter_missing would drop every feature, since all are {rule}. Raise "
            f"max_share, or name the emptiest samples in {called('input.exclude_samples')}."
        )
    if kept.size == gaps.size:
        return {"kept": kept}, f"No feature was {rule}."
    dropped = f"{gaps.size - kept.size:,} of {count(gaps.size, 'feature')}"
    return {"kept": kept}, f"Dropped {dropped}, {rule}."


def fit_drop_listed(matrix: Matrix | SparseMatrix, known: Known) -> tuple[State, str]:
    kept = _by_name(matrix, known.drop, "drop", listed=False)
    dropped = f"{len(matrix.features) - len(kept):,} of {count(len(matrix.features), 'feature')}"
    return {"kept": kept}, f"Dropped {dropped} for being on a list."


def fit_keep_listed(matrix: Matrix | SparseMatrix, known: Known) -> tuple[State, str]:
    kept = _by_name(matrix, known.keep, "keep", listed=True)
    features = count(len(matrix.features), "feature")
    return {"kept": kept}, f"Kept the {len(kept):,} of {features} that were on a list."


def _by_name(matrix: Matrix | SparseMatrix, names: Collection[str], key: str, listed: bool) -> Ints:
    if not names:
        raise CoassignError(f"preprocess: the step {key}_listed needs the setting features.{key}.")
    kept = np.flatnonzero([(feature in names) == listed for feature in matrix.features])
    if not kept.size:
        raise CoassignError(f"features.{key}: no feature is left, after the earlier filters.")
    return kept


def fit_top_features(
    matrix: Matrix | SparseMatrix, known: Known, *, n: int, by: Literal["variance", "mad"]
) -> tuple[State, str]:
    """Ties keep their order, and features with too few values for a spread come last."""
    title = "variance" if by == "variance" else "median absolute deviation"
    if by == "variance":
        spreads = feature_spreads(matrix)
    else:
        spreads = np.concatenate([median_deviations(block) for block in feature_blocks(matrix)])
    # Equal variances can differ in their last bits, which must not decide a tie.
    fractions, exponents = np.frexp(spreads)
    rounded = np.ldexp(np.round(np.ldexp(fractions, _BITS_COMPARED)), exponents - _BITS_COMPARED)
    order = np.argsort(-rounded, kind="stable")
    features = count(len(order), "feature")
    if n < len(order) and spreads.min() > (1 - 1e-9) * spreads.max():
        raise CoassignError(
            f"preprocess: top_features cannot choose, since all {features} have the same {title}. "
            "Put it before scale, or remove it."
        )
    if n > len(order):
        sentence = f"Kept all {features}, in order of {title}, as the limit was {n:,}"
    else:
        sentence = f"Kept the {n:,} of {features} with the highest {title}"
    if undefined := int(np.isnan(spreads).sum()):
        sentence += f"; {count(undefined, 'feature')} with under two values ranked last"
    return {"kept": order[:n]}, f"{sentence}."
