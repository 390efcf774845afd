"""Steps that fill gaps. They are fitted even where there are none, as new samples may have some."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coassign.arrays import Bools, Floats, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.preprocess.fitted import Known, State, fingerprints, training_rows
from coassign.preprocess.spread import ends, standard_deviations

# The most samples, and the most features, from which neighbours for new samples are found.
_SEARCHED = 2000
# A feature keeps this many times the neighbours that it needs, since a sample may lack some.
_SPARES = 5
_FEATURES_A_BLOCK = 250
_BELOW_LIMIT, _FALSE_SHARE = 0.01, 0.05
_BANDS, _FEWEST_PEERS = 10, 50


def fit_impute_low(matrix: Matrix, known: Known) -> tuple[State, str]:
    """Learn what stands for a gap in each feature: the detection limit, unless it only drops out.

    A protein that is lost no more often than others of its abundance is probably there. The limit
    would give it a spike that outweighs all biology, so it takes its own lowest value.
    """
    gaps = _training_gaps(matrix, "impute_low")
    lows, limit, off = ends(matrix.values)[0], detection_limit(matrix.values), _often_off(matrix)
    lows[off] = np.minimum(lows[off], limit)
    how = (
        f"by the detection limit of {limit:.3g} in {count(int(off.sum()), 'feature')} with "
        "many gaps for their abundance, and elsewhere by its feature's lowest value"
    )
    return {"lows": lows, "imputed": np.array(gaps.sum())}, _imputed(gaps, how)


def detection_limit(values: Floats) -> float:
    """Estimate the level below which nothing is measured, as a low quantile of all that was."""
    return float(np.nanquantile(values, _BELOW_LIMIT))


def _often_off(matrix: Matrix) -> Bools:
    """Mark the features that half the samples lack, or more than chance gives to their like."""
    from scipy.special import bdtrc

    size, gaps = len(matrix.samples), np.isnan(matrix.values).sum(axis=0)
    order, usual = np.argsort(np.nanmean(matrix.values, axis=0), kind="stable"), np.zeros(len(gaps))
    for peers in np.array_split(order, np.clip(len(order) // _FEWEST_PEERS, 1, _BANDS)):
        # The median, between whole numbers. A mean would follow the features that are off.
        middle = np.median(gaps[peers])
        usual[peers] = middle + np.mean(gaps[peers] > middle)
    chances = bdtrc(gaps - 1, size, usual / size)
    # Benjamini and Hochberg's bar: each feature that is wrongly taken for off adds much noise.
    ranked = np.sort(chances)
    passing = ranked[ranked <= _FALSE_SHARE * np.arange(1, len(gaps) + 1) / len(gaps)]
    # Among few samples, no number of gaps is beyond chance.
    return (chances <= passing.max(initial=-1)) | (2 * gaps >= size)


def impute_low(matrix: Matrix, state: State) -> Matrix:
    """Fill each gap with the value that was learnt for its feature."""
    gaps = _gaps(matrix, "impute_low")
    return (
        matrix.with_values(np.where(gaps, state["lows"], matrix.values)) if gaps.any() else matrix
    )


def fit_impute_neighbors(matrix: Matrix, known: Known, *, n: int) -> tuple[State, str]:
    """Neighbours are features (Troyanskaya et al. 2001): samples would pull each other together."""
    from threadpoolctl import threadpool_limits

    gaps = _training_gaps(matrix, "impute_neighbors")
    if known.is_variant and not gaps.any():
        return {"imputed": np.array(0)}, _imputed(gaps, "")
    values = matrix.values if gaps.any() else _thinned(matrix.values)
    means = np.nanmean(values, axis=0)
    spreads = np.nan_to_num(standard_deviations(values))
    scores = _z_scores(values, means, spreads)
    with threadpool_limits(1):
        neighbors = _nearest_features(_thinned(scores), _SPARES * n)
    filled = np.empty(0)
    if gaps.any():
        from sklearn.impute import KNNImputer

        with threadpool_limits(1):
            filled = (means + spreads * KNNImputer(n_neighbors=n).fit_transform(scores.T).T)[gaps]
    gappy = np.flatnonzero(gaps.any(axis=1))
    state = {
        "means": means,
        "spreads": spreads,
        "neighbors": neighbors,
        "fingerprints": fingerprints(matrix.keep_samples(gappy)),
        "imputed": np.array(gaps.sum()),
        "filled": filled,
        "filled_starts": np.cumsum([0, *gaps[gappy].sum(axis=1)]),
    }
    return state, _imputed(gaps, f"from up to {count(n, 'nearest feature')}")


def impute_neighbors(matrix: Matrix, state: State, *, n: int) -> Matrix:
    """Fill each gap from the `n` nearest features that the sample has, or else from all."""
    gaps = _gaps(matrix, "impute_neighbors")
    gappy = np.flatnonzero(gaps.any(axis=1))
    if not gappy.size:
        return matrix
    means, spreads, starts = state["means"], state["spreads"], state["filled_starts"]
    values = matrix.values.copy()
    for i, row in zip(gappy, training_rows(matrix.keep_samples(gappy), state), strict=True):
        if row >= 0:
            values[i, gaps[i]] = state["filled"][starts[row] : starts[row + 1]]
            continue
        scores, neighbors = _z_scores(values[i], means, spreads), state["neighbors"][gaps[i]]
        present = (neighbors >= 0) & ~gaps[i, neighbors]
        used = present & (present.cumsum(axis=1) <= n)
        averages = np.where(used, scores[neighbors], 0).sum(axis=1) / used.sum(axis=1).clip(1)
        averages[~used.any(axis=1)] = np.nanmean(scores)
        values[i, gaps[i]] = means[gaps[i]] + spreads[gaps[i]] * averages
    return matrix.with_values(values)


def _z_scores(values: Floats, means: Floats, spreads: Floats) -> Floats:
    return (values - means) / np.where(spreads > 0, spreads, 1)


def _thinned(rows: NDArray[Any]) -> NDArray[Any]:
    return rows[:: -(-len(rows) // _SEARCHED)]


def _nearest_features(scores: Floats, most: int) -> NDArray[np.int32]:
    """List each feature's neighbours by mean squared difference, the nearest first; -1 is none.

    Importing scikit-learn for this would take longer than most matrices do.
    """
    present = (~np.isnan(scores.T)).astype(np.float32)
    known = np.nan_to_num(scores.T).astype(np.float32)
    donors = _thinned(np.arange(scores.shape[1], dtype=np.int32))
    offered = scores.T[donors].astype(np.float32)
    other, other_has = np.nan_to_num(offered).T, (~np.isnan(offered)).astype(np.float32).T
    other_squares = other**2
    nearest = []
    for start in range(0, len(known), _FEATURES_A_BLOCK):
        own, has = (part[start : start + _FEATURES_A_BLOCK] for part in (known, present))
        with np.errstate(invalid="ignore"):
            sums = own**2 @ other_has + has @ other_squares - 2 * own @ other
            distances = sums / (has @ other_has)
        order = np.argsort(distances, axis=1)[:, :most]
        undefined = np.isnan(np.take_along_axis(distances, order, axis=1))
        nearest.append(np.where(undefined, -1, donors[order]))
    return np.concatenate(nearest)


def _training_gaps(matrix: Matrix, step: str) -> Bools:
    empty = np.isnan(matrix.values).all(axis=0)
    _refuse_empty(empty, matrix.features, "feature", step, "Put filter_missing first")
    return _gaps(matrix, step)


def _gaps(matrix: Matrix, step: str) -> Bools:
    gaps = np.isnan(matrix.values)
    remedy = f"Name such a sample in {called('input.exclude_samples')}"
    _refuse_empty(gaps.all(axis=1), matrix.samples, "sample", step, remedy)
    return gaps


def _refuse_empty(
    marked: Bools | np.bool_, names: list[str], kind: str, step: str, remedy: str
) -> None:
    if empty := [names[i] for i in np.flatnonzero(marked)]:
        raise CoassignError(
            f"preprocess: {step} has no value to go by in {count(len(empty), kind)}: "
            f"{some(empty)}. {remedy}."
        )


def _imputed(gaps: Bools, how: str) -> str:
    if not gaps.any():
        return "No value was missing, so none was imputed."
    return f"Imputed {int(gaps.sum()):,} of {count(gaps.size, 'value')}, each {how}."
