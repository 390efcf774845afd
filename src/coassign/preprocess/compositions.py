"""Steps for parts of a whole, such as a microbiome's taxa, of which only the ratios are known."""

from math import ceil

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.inputs.sparse import SparseMatrix
from coassign.preprocess.fitted import Known, State
from coassign.preprocess.library_size import refuse_negative


def fit_filter_prevalence(
    matrix: Matrix | SparseMatrix, known: Known, *, min_share: float
) -> tuple[State, str]:
    """Choose the features that are above 0 in `min_share` of the samples, and in at least two."""
    refuse_negative(matrix, "filter_prevalence")
    needed = max(2, ceil(round(min_share * len(matrix.samples), 9)))
    kept = np.flatnonzero((matrix.values > 0).sum(axis=0) >= needed)
    if kept.size < 2:
        raise CoassignError(
            f"preprocess: filter_prevalence found {count(kept.size, 'feature')} present in "
            f"{needed:,} samples. List the steps with a lower min_share."
        )
    features = count(len(matrix.features), "feature")
    return {
        "kept": kept
    }, f"Kept the {kept.size:,} of {features} present in {needed:,} or more samples."


def fit_clr(matrix: Matrix, known: Known, *, offset: float | None) -> tuple[State, str]:
    """Learn the detection limit: the median, over the samples, of their smallest share above 0."""
    shares = _shares(matrix)
    limit = float(np.median(np.nanmin(np.where(shares > 0, shares, np.nan), axis=1)))
    zeros = int((shares == 0).sum())
    if offset is None:
        offset, why = limit * bool(zeros), ", a typical sample's smallest,"
    else:
        why = ""
    added = f"after adding a share of {offset:.3g}{why} to all, of which {zeros:,} were 0"
    sentence = (
        f"Took centred log-ratios of each sample's shares, {added if offset else 'none of them 0'}."
    )
    return {"offset": np.array(offset), "limit": np.array(limit)}, sentence


def clr(matrix: Matrix, state: State, *, offset: float | None) -> Matrix:
    """Take the natural logarithm of each share, less the sample's mean one (Aitchison 1982).

    One offset serves all samples. A pseudocount of reads would put a deep sample's zeros lower
    than a shallow one's, and the samples would cluster by depth.
    """
    shares = _shares(matrix) + state["offset"]
    if (zeros := shares == 0).any():
        if offset == 0:
            raise CoassignError(
                f"preprocess: clr has an offset of 0, but {matrix.first_cell(zeros)} is 0, which "
                "has no logarithm. Leave the offset out."
            )
        # The samples that the step was fitted to had no zeros.
        shares[zeros] = state["limit"]
    logs = np.log(shares, out=shares)
    return matrix.with_values(logs - np.nanmean(logs, axis=1, keepdims=True))


def _shares(matrix: Matrix) -> Floats:
    refuse_negative(matrix, "clr")
    totals = np.nansum(matrix.values, axis=1)
    if empty := [matrix.samples[i] for i in np.flatnonzero(totals == 0)]:
        raise CoassignError(
            f"preprocess: clr finds nothing but 0 in {count(len(empty), 'sample')}: "
            f"{some(empty)}. Name such a sample in {called('input.exclude_samples')}."
        )
    return matrix.values / totals[:, None]
