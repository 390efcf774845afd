"""Steps that replace values: one at a time, or all by principal components."""

from typing import Any, Literal

import numpy as np
from threadpoolctl import threadpool_limits

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, count
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.pca import principal_components
from coassign.preprocess.fitted import Known, State, fingerprints, training_rows
from coassign.preprocess.spread import varies

_LOGARITHMS: dict[str | int, np.ufunc] = {"e": np.log, 2: np.log2, 10: np.log10}


def zeros_to_missing(matrix: Matrix) -> tuple[Matrix, str]:
    """Read 0 as mass spectrometry software means it."""
    zeros = matrix.values == 0
    sentence = f"Took {count(int(zeros.sum()), 'zero')} to mean not measured."
    return matrix.with_values(np.where(zeros, np.nan, matrix.values)), sentence


def clip(matrix: Matrix, *, min: float | None, max: float | None) -> tuple[Matrix, str]:
    """Move values outside the range to its nearest end."""
    if min is None and max is None:
        raise CoassignError("preprocess: clip needs min, max or both, as in clip: {min: 100}.")
    if min is not None and max is not None and min > max:
        raise CoassignError(
            f"preprocess: clip has min {min:.12g} above max {max:.12g}. Swap or correct them."
        )
    values = matrix.values
    moves = []
    if min is not None:
        moves.append(f"raised {count(int((values < min).sum()), 'value')} to {min:.12g}")
    if max is not None:
        moves.append(f"lowered {count(int((values > max).sum()), 'value')} to {max:.12g}")
    sentence = f"Clipping {' and '.join(moves)}, of {_present(values):,} in all."
    return matrix.with_values(np.clip(values, min, max)), sentence


def log(
    matrix: Matrix | SparseMatrix, *, base: Literal["e", 2, 10], offset: float
) -> tuple[Matrix | SparseMatrix, str]:
    """A sparse matrix stays sparse if the offset is 1."""
    name = "natural" if base == "e" else f"base-{base}"
    added = f", after adding {offset:.12g}" if offset else ""

    def sentence(values: int) -> str:
        return f"Took the {name} logarithm of {count(values, 'value')}{added}."

    if isinstance(matrix, SparseMatrix) and offset == 1 and matrix.values.min() >= 0:
        shifted = matrix.values.data + 1
        logged = matrix.with_stored(_LOGARITHMS[base](shifted, out=shifted))
        return logged, sentence(len(matrix.samples) * len(matrix.features))
    matrix = dense(matrix)
    shifted = matrix.values + offset
    undefined = shifted <= 0
    if undefined.any():
        lowest = np.nanmin(matrix.values)
        remedy = (
            "Negative values often mean that the data are already logged: if so, remove this "
            f"step. Otherwise set offset above {-lowest:.12g}"
            if lowest < 0
            else "Set a positive offset (1 is usual for counts)"
        )
        raise CoassignError(
            f"preprocess: log needs value + offset above 0, but {matrix.first_cell(undefined)} is "
            f"{matrix.values[undefined][0]:.12g} and offset is {offset:.12g} "
            f"({count(int(undefined.sum()), 'such value')}). {remedy}, or clip first."
        )
    return matrix.with_values(_LOGARITHMS[base](shifted)), sentence(_present(shifted))


def unlog_counts(
    matrix: Matrix | SparseMatrix, *, base: Literal["e", 2, 10]
) -> tuple[Matrix | SparseMatrix, str]:
    """Undo log(count + 1), and round away the digits that were lost. Sparse stays sparse."""
    values: Any = matrix.values.copy()
    stored = values.data if isinstance(matrix, SparseMatrix) else values
    stored[:] = np.rint((np.e if base == "e" else base) ** stored - 1)
    name = "natural" if base == "e" else f"base-{base}"
    return matrix.with_values(values), f"Undid the {name} logarithm of (count + 1)."


def m_values(matrix: Matrix, *, margin: float) -> tuple[Matrix, str]:
    """Take the base-2 logit of beta values (Du et al. 2010)."""
    betas = matrix.values
    if (outside := (betas < 0) | (betas > 1)).any():
        raise CoassignError(
            f"preprocess: m_values needs beta values from 0 to 1, but {matrix.first_cell(outside)} "
            f"is {betas[outside][0]:.12g}. Divide percentages by 100. For M values, use the preset "
            "log_expression."
        )
    moved = int(((betas < margin) | (betas > 1 - margin)).sum())
    values = np.clip(betas, margin, 1 - margin)
    values /= 1 - values
    sentence = (
        f"Turned beta values into M values, after moving {count(moved, 'value')} to {margin:g} "
        "from 0 or 1."
    )
    return matrix.with_values(np.log2(values, out=values)), sentence


def fit_pca(matrix: Matrix, known: Known, *, n: int) -> tuple[State, str]:
    """Learn the means and loadings, leaving out components that hold only round-off."""
    _refuse_gaps(matrix)
    if not varies(matrix.values).any():
        raise CoassignError("preprocess: pca finds no feature that varies between samples.")
    with threadpool_limits(1):  # More threads would round differently.
        components = principal_components(matrix.values, n)
    kept = len(components.axes)
    sentence = (
        f"Replaced {count(len(matrix.features), 'feature')} by "
        f"{count(kept, 'principal component')}, with "
        f"{components.shares.sum():.1%} of the variance"
        f"{f': there are fewer than the {n:,} asked for' if kept < n else ''}."
    )
    state = {"means": components.mean, "loadings": components.axes, "scores": components.scores}
    return state | {"fingerprints": fingerprints(matrix)}, sentence


def pca(matrix: Matrix, state: State, **_: Any) -> Matrix:
    """Place each sample on the training samples' components."""
    _refuse_gaps(matrix)
    rows = training_rows(matrix, state)
    scores = np.ascontiguousarray(state["scores"][rows])
    # Not by BLAS, whose rounding depends on the other samples and on the threads.
    for i in np.flatnonzero(rows < 0):
        scores[i] = (state["loadings"] * (matrix.values[i] - state["means"])).sum(axis=1)
    return Matrix(scores, matrix.samples, [f"PC{j + 1}" for j in range(scores.shape[1])])


def _refuse_gaps(matrix: Matrix) -> None:
    if (gaps := np.isnan(matrix.values)).any():
        raise CoassignError(
            f"preprocess: pca cannot take missing values, such as {matrix.first_cell(gaps)}. "
            "Put impute_neighbors or impute_low before it."
        )


def _present(values: Floats) -> int:
    return int(np.count_nonzero(~np.isnan(values)))
