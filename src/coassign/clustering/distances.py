"""Distances between the rows of samples x features. NaN stands where one is undefined.

With missing values, each pair uses the features that both samples have. Sums are then scaled up
to all features, as R's `dist` does, and ranks are taken afresh for the pair.
"""

from collections.abc import Callable

import numpy as np

from coassign.arrays import Floats, divided
from coassign.errors import Undefined
from coassign.euclidean import squared_euclidean


def euclidean(values: Floats) -> Floats:
    if np.isnan(values).any():
        return np.sqrt(_on_shared_features(values, lambda a, b: _scaled_sum(np.square(a - b))))
    squared = squared_euclidean(values)
    return np.sqrt(squared, out=squared)


def manhattan(values: Floats) -> Floats:
    from scipy.spatial.distance import pdist, squareform

    if np.isnan(values).any():
        return _on_shared_features(values, lambda a, b: _scaled_sum(np.abs(a - b)))
    return squareform(pdist(values, "cityblock"))


def braycurtis(values: Floats) -> Floats:
    """Summed absolute differences over summed values (Bray & Curtis 1957).

    Values with any below 0 are centred log-ratios, and are first turned back into shares.
    """
    from scipy.spatial.distance import pdist, squareform

    if (values < 0).any():
        values = np.exp(values - np.nanmax(values, axis=1, keepdims=True))
        values /= np.nansum(values, axis=1, keepdims=True)
    if np.isnan(values).any():
        return _on_shared_features(
            values, lambda a, b: divided(np.nansum(np.abs(a - b), axis=1), np.nansum(a + b, axis=1))
        )
    return squareform(pdist(values, "braycurtis"))


def like_the_real(drawn: Floats, real: Floats, distance: str) -> Floats:
    """Keep simulated amounts from falling below 0, where the distance would misread them."""
    return np.maximum(drawn, 0) if distance == "braycurtis" and not (real < 0).any() else drawn


def cosine(values: Floats) -> Floats:
    return _angular(values, _TRANSFORMS["cosine"])


def pearson(values: Floats) -> Floats:
    return _angular(values, _centred)


def spearman(values: Floats) -> Floats:
    return _angular(values, _centred_ranks)


def standardised(values: Floats, correlation: str) -> Floats:
    """Give the unit vectors whose products are these correlations between the samples."""
    unit = _unit(_TRANSFORMS[correlation](values))
    if np.isnan(unit).any():
        raise Undefined(f"the {correlation} distance is undefined for a constant sample")
    return unit


def _angular(values: Floats, transform: Callable[[Floats], Floats]) -> Floats:
    """1 - cosine of the transformed rows: half the squared distance between unit vectors."""

    def between(a: Floats, b: Floats) -> Floats:
        squares = np.square(_unit(transform(a)) - _unit(transform(b)))
        return np.where(np.isnan(squares).all(axis=1), np.nan, np.nansum(squares, axis=1) / 2)

    if np.isnan(values).any():
        return _on_shared_features(values, between)
    unit = _unit(transform(values))
    no_direction = np.isnan(unit[:, 0])
    distances = squared_euclidean(np.nan_to_num(unit))
    distances /= 2
    distances[no_direction] = distances[:, no_direction] = np.nan
    np.fill_diagonal(distances, 0)
    return distances


def _centred(rows: Floats) -> Floats:
    # Shifting by a member first leaves a constant row exactly zero; its mean alone might not.
    shifted = rows - np.fmax.reduce(rows, axis=1, keepdims=True)
    return shifted - _scaled_sum(shifted)[:, None] / rows.shape[1]


def _centred_ranks(rows: Floats) -> Floats:
    from scipy.stats import rankdata

    return _centred(rankdata(rows, axis=1, nan_policy="omit"))


_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "cosine": np.asarray,
    "pearson": _centred,
    "spearman": _centred_ranks,
}


def _unit(rows: Floats) -> Floats:
    return divided(rows, np.sqrt(np.nansum(np.square(rows), axis=1, keepdims=True)))


def _scaled_sum(rows: Floats) -> Floats:
    present = np.count_nonzero(~np.isnan(rows), axis=1)
    return divided(np.nansum(rows, axis=1) * rows.shape[1], present)


def _on_shared_features(values: Floats, between: Callable[[Floats, Floats], Floats]) -> Floats:
    distances = np.zeros((len(values), len(values)))
    for i, row in enumerate(values[:-1]):
        later = values[i + 1 :]
        unshared = np.isnan(later) | np.isnan(row)
        distances[i, i + 1 :] = distances[i + 1 :, i] = between(
            np.where(unshared, np.nan, row), np.where(unshared, np.nan, later)
        )
    return distances
