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
        return _with_gaps(values, "euclidean")
    squared = squared_euclidean(values)
    return np.sqrt(squared, out=squared)


def manhattan(values: Floats) -> Floats:
    from scipy.spatial.distance import pdist, squareform

    if np.isnan(values).any():
        return _with_gaps(values, "manhattan")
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
        return _with_gaps(values, "braycurtis")
    return squareform(pdist(values, "braycurtis"))


def like_the_real(drawn: Floats, real: Floats, distance: str) -> Floats:
    """Keep simulated amounts from falling below 0, where the distance would misread them."""
    return np.maximum(drawn, 0) if distance == "braycurtis" and not (real < 0).any() else drawn


def cosine(values: Floats) -> Floats:
    return _angular(values, "cosine")


def pearson(values: Floats) -> Floats:
    return _angular(values, "pearson")


def spearman(values: Floats) -> Floats:
    return _angular(values, "spearman")


def standardised(values: Floats, correlation: str) -> Floats:
    """Give the unit vectors whose products are these correlations between the samples."""
    unit = _unit(_TRANSFORMS[correlation](values))
    if np.isnan(unit).any():
        raise Undefined(f"the {correlation} distance is undefined for a constant sample")
    return unit


def _angular(values: Floats, correlation: str) -> Floats:
    """1 - cosine of the transformed rows: half the squared distance between unit vectors."""
    if np.isnan(values).any():
        return _with_gaps(values, correlation)
    unit = _unit(_TRANSFORMS[correlation](values))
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


def _with_gaps(values: Floats, distance: str) -> Floats:
    # It loads numba, which complete values do without.
    from coassign.clustering.shared_features import on_shared_features

    return on_shared_features(values, distance)
