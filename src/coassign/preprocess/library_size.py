"""Steps that correct read counts for the depth of sequencing."""

import numpy as np

from coassign.arrays import Bools, Floats, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.inputs.sparse import AnyMatrix, SparseMatrix, dense, feature_blocks
from coassign.preprocess.fitted import Known, State, fingerprints, training_rows

_RATIO_TRIM = 0.3
_ABUNDANCE_TRIM = 0.05


def fit_cpm(
    matrix: Matrix | SparseMatrix, known: Known, *, per: float, tmm: bool
) -> tuple[State, str]:
    """Learn the TMM reference, if one is wanted."""
    state, described = _fit_sizes(matrix, tmm, "cpm")
    return state, f"Took counts per {per:,.12g}, with {described}."


def cpm(matrix: AnyMatrix, state: State, *, per: float, tmm: bool) -> AnyMatrix:
    """Scale each sample to a library size of `per`. A sparse matrix stays sparse."""
    sizes = _effective_sizes(matrix, state, tmm, "cpm")
    if isinstance(matrix, SparseMatrix):
        scaled = (per / sizes)[matrix.values.indices]
        return matrix.with_stored(np.multiply(scaled, matrix.values.data, out=scaled))
    return matrix.with_values(matrix.values * (per / sizes)[:, None])


def fit_log_cpm(matrix: Matrix, known: Known, *, prior: float, tmm: bool) -> tuple[State, str]:
    """Learn the TMM reference, and the mean library size, to which the prior count belongs."""
    state, described = _fit_sizes(matrix, tmm, "log_cpm")
    return state, f"Took log2 counts per million, with a prior count of {prior:g} and {described}."


def log_cpm(matrix: Matrix, state: State, *, prior: float, tmm: bool) -> Matrix:
    """Give what edgeR's `cpm(log = TRUE)` does."""
    sizes = _effective_sizes(matrix, state, tmm, "log_cpm")
    priors = prior * sizes / state["mean_size"]
    values = matrix.values + priors[:, None]
    values *= (1e6 / (sizes + 2 * priors))[:, None]
    return matrix.with_values(np.log2(values, out=values))


def library_sizes(matrix: Matrix | SparseMatrix) -> Floats:
    """Add up each sample's values, passing over gaps."""
    if isinstance(matrix, SparseMatrix):
        return matrix.values.sum(axis=1)
    return np.sum([np.nansum(block, axis=1) for block in feature_blocks(matrix)], axis=0)


def refuse_negative(matrix: Matrix | SparseMatrix, step: str) -> None:
    """Name the first value that cannot be a count."""
    rows, columns = (matrix.values < 0).nonzero()
    if rows.size:
        i, j = rows[0], columns[0]
        raise CoassignError(
            f"preprocess: {step} needs counts, which cannot be negative, but sample "
            f"{matrix.samples[i]!r}, feature {matrix.features[j]!r} is {matrix.values[i, j]:.12g} "
            f"({count(rows.size, 'such value')}). For logged values, use the preset log_expression."
        )


def _checked_sizes(matrix: Matrix | SparseMatrix, step: str) -> Floats:
    refuse_negative(matrix, step)
    sizes = library_sizes(matrix)
    if empty := [matrix.samples[i] for i in np.flatnonzero(sizes == 0)]:
        raise CoassignError(
            f"preprocess: {step} finds no counts in {count(len(empty), 'sample')}: {some(empty)}. "
            f"Name such a sample in {called('input.exclude_samples')}. From Cell Ranger, use the "
            "filtered matrix."
        )
    return sizes


def _fit_sizes(matrix: Matrix | SparseMatrix, tmm: bool, step: str) -> tuple[State, str]:
    sizes = _checked_sizes(matrix, step)
    described = f"library sizes from {sizes.min():,.0f} to {sizes.max():,.0f}"
    state = {}
    if tmm:
        state = _fit_tmm(dense(matrix))
        factors = state["factors"]
        sizes = sizes * factors
        described += f", corrected by TMM factors from {factors.min():.2f} to {factors.max():.2f}"
        if apart := [matrix.samples[i] for i in np.flatnonzero(state.pop("undefined"))]:
            described += (
                f" (as in edgeR, no correction for {some(apart)}, with too few features in common "
                f"with {state['reference_name'].item()!r})"
            )
    return {**state, "mean_size": np.array(sizes.mean())}, described


def _effective_sizes(matrix: Matrix | SparseMatrix, state: State, tmm: bool, step: str) -> Floats:
    sizes = _checked_sizes(matrix, step)
    if not tmm:
        return sizes
    counts = dense(matrix)
    rows = training_rows(counts, state)
    factors, new = state["factors"][rows], np.flatnonzero(rows < 0)
    logs = np.nan_to_num(_log_ratios(counts.keep_samples(new), sizes[new], state))
    factors[new] = 2 ** (logs - state["mean_log_ratio"])
    return sizes * factors


def _fit_tmm(matrix: Matrix) -> State:
    """Trimmed means of log ratios (Robinson & Oshlack 2010), with a geometric mean of 1."""
    counts, sizes = matrix.values, library_sizes(matrix)
    seen = (counts > 0).any(axis=0)
    quartiles = np.array([np.nanquantile(row[seen], 0.75) for row in counts]) / sizes
    # Where most upper quartiles are zero, they cannot point to a typical sample.
    typical = np.abs(quartiles - quartiles.mean()).argmin()
    fullest = np.argmax([np.nansum(np.sqrt(row)) for row in counts])
    reference = typical if np.median(quartiles) > 0 else fullest
    state = {
        "reference": counts[reference].copy(),
        "reference_size": np.array(sizes[reference]),
        "reference_name": np.array(str(matrix.samples[reference])),
    }
    logs = _log_ratios(matrix, sizes, state)
    logs, undefined = np.nan_to_num(logs), np.isnan(logs)
    return state | {
        "undefined": undefined,
        "mean_log_ratio": np.array(logs.mean()),
        "factors": 2 ** (logs - logs.mean()),
        "fingerprints": fingerprints(matrix),
    }


def _log_ratios(matrix: Matrix, sizes: Floats, state: State) -> Floats:
    return np.array(
        [
            _trimmed_log_ratio(row, size, state["reference"], float(state["reference_size"]))
            for row, size in zip(matrix.values, sizes, strict=True)
        ]
    )


def _trimmed_log_ratio(own: Floats, size: float, other: Floats, other_size: float) -> float:
    both = (own > 0) & (other > 0)
    if not both.any():
        return np.nan
    own, other = own[both], other[both]
    shares, other_shares = own / size, other / other_size
    ratios = np.log2(shares / other_shares)
    if np.ptp(ratios) == 0:
        return ratios[0]
    abundances = np.log2(shares) + np.log2(other_shares)
    kept = _central(ratios, _RATIO_TRIM) & _central(abundances, _ABUNDANCE_TRIM)
    if not kept.any():
        return np.nan
    variances = (1 - shares[kept]) / own[kept] + (1 - other_shares[kept]) / other[kept]
    return float(np.average(ratios[kept], weights=1 / variances))


def _central(values: Floats, trim: float) -> Bools:
    """Mark all but a share at each end. Ties go or stay together, by their mean rank."""
    ordered = np.sort(values)
    cut = int(len(values) * trim)
    ends = ordered[[cut, -1 - cut]]
    ranks = (ordered.searchsorted(ends, "left") + ordered.searchsorted(ends, "right") + 1) / 2
    above = values >= ends[0] if ranks[0] >= cut + 1 else values > ends[0]
    below = values <= ends[1] if ranks[1] <= len(values) - cut else values < ends[1]
    return above & below
