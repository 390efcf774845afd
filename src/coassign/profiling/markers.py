"""The features that set each cluster apart.

They have no p-values: the clusters came from the same data, so some would stand out even in noise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from coassign.arrays import Bools, Floats, Ints, divided

EACH_WAY = 25
_CELLS = 2**22
_OFF_BY = 0.5
"""A feature is off on one side if the share measured there is so much lower than on the other."""

_Side: TypeAlias = tuple[Floats, Floats, Floats]
"""The mean and the number of the measured values, and the number of gaps at the limit."""


@dataclass(frozen=True)
class Scores:
    """Each is clusters x features, with cluster 1 first."""

    effect: Floats
    """Cohen's d between a cluster and all the others."""
    mean_in: Floats
    mean_out: Floats
    values_in: Ints
    values_out: Ints
    limit: Floats
    """The detection limit, where the effect rests on it. All else is of measured values."""
    expressed_in: Floats
    """The share of values above 0. Only for a sparse matrix without negative ones."""
    expressed_out: Floats

    def of_features(self, columns: Ints) -> "Scores":
        return Scores(*(each[:, columns] for each in vars(self).values()))

    def rows(self, cluster: int, features: Sequence[int]) -> Iterator[dict[str, Any]]:
        columns = [each[cluster - 1, features].tolist() for each in vars(self).values()]
        return (dict(zip(vars(self), row, strict=True)) for row in zip(*columns, strict=True))

    def leading(self, cluster: int) -> Iterator[tuple[str, Ints]]:
        """The features that are higher in a cluster and those that are lower, the most so first."""
        for direction, sign in (("higher", 1), ("lower", -1)):
            signed = sign * self.effect[cluster - 1]
            order = np.argsort(-signed, kind="stable")
            yield direction, order[signed[order] > 0]


def score(values: Any, clusters: Ints, limit: float | None = None) -> Scores:
    """Score every feature in every cluster. Give the detection `limit` if gaps lie below one.

    `values` is a dense or sparse array. It works in blocks of features, so that the matrix is never
    copied or made dense. Outliers take no part, nor do samples without any value, as in a view
    that they lack.
    """
    is_dense = isinstance(values, np.ndarray)
    there = ~np.isnan(np.fmax.reduce(values, axis=1)) if is_dense else True
    members = [there & (clusters == cluster) for cluster in range(1, int(clusters.max()) + 1)]
    step = max(1, _CELLS * values.shape[1] // max(1, values.size))
    of_block = _dense_block if is_dense else _sparse_block
    blocks = [of_block(values[:, j : j + step], members) for j in range(0, values.shape[1], step)]
    mean_in, mean_out, n_in, n_out, difference, squares, on = np.concatenate(blocks, axis=2)
    if not is_dense and values.data.min(initial=0) < 0:
        on[:] = np.nan
    size_in = np.sum(members, axis=1, keepdims=True)
    size_out = size_in.sum() - size_in
    share_in, share_out = divided(n_in, size_in), divided(n_out, size_out)
    variances = divided(squares, n_in + n_out - 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        # A handful of values can give any effect.
        effect = np.where(np.minimum(share_in, share_out) >= 0.5, difference, np.nan)
        effect /= np.sqrt(variances)
    limits = np.full(effect.shape, np.nan)
    if limit is not None and (varying := variances[variances > 0]).size:
        low_in = np.where(share_in <= 0.5, size_in - n_in, 0)
        sides = (mean_in, n_in, low_in), (mean_out, n_out, low_in.sum(axis=0) - low_in)
        against = _against_limit(sides, squares, limit, float(np.median(varying)))
        is_off = (np.abs(share_in - share_out) >= _OFF_BY) & ~np.isnan(against)
        effect[is_off], limits[is_off] = against[is_off], limit
    sizes = n_in.astype(np.int64), n_out.astype(np.int64)
    expressed = divided(on, n_in), divided(on.sum(axis=0) - on, n_out)
    return Scores(effect, mean_in, mean_out, *sizes, limits, *expressed)


def joined(parts: Sequence[Scores]) -> Scores:
    """Put the scores of several views side by side."""
    return Scores(*map(np.hstack, zip(*(vars(part).values() for part in parts), strict=True)))


def _against_limit(sides: Sequence[_Side], squares: Floats, limit: float, usual: float) -> Floats:
    """Give Cohen's d with the gaps at the limit, in each cluster that has at most half its values.

    They are taken to vary as a `usual` feature does, or any just above the limit would stand out.
    """
    heights, freedom = [], np.full(squares.shape, -2.0)
    for mean, measured, low in sides:
        # What was measured is no lower than what was not.
        above, share = np.fmax(mean - limit, 0), divided(measured, measured + low)
        heights.append(share * above)
        squares, freedom = squares + low * (usual + share * above**2), freedom + measured + low
    return divided(heights[0] - heights[1], np.sqrt(divided(squares, freedom)))


def _dense_block(values: Floats, members: Sequence[Bools]) -> Floats:
    # Measured from a value of its own, a constant feature is exactly zero.
    origin = np.fmax.reduce(values, axis=0)
    sums, squares, present = np.stack([_moments(values[rows] - origin) for rows in members], axis=1)
    return _contrasts(origin, sums, squares, present, np.full(sums.shape, np.nan))


def _sparse_block(values: Any, members: Sequence[Bools]) -> Floats:
    from scipy.sparse import csr_array

    values, inside = values.astype(float), csr_array(np.array(members), dtype=float)
    high = values.max(axis=0).toarray().ravel()
    varies = high > values.min(axis=0).toarray().ravel()
    sums, squares, on = ((inside @ each).toarray() for each in (values, values**2, values > 0))
    present = np.broadcast_to(inside.sum(axis=1)[:, None], sums.shape)
    squares = np.fmax(squares - divided(sums**2, present), 0)
    return _contrasts(high * ~varies, sums * varies, squares * varies, present, on)


def _contrasts(
    origin: Floats, sums: Floats, squares: Floats, present: Floats, on: Floats
) -> Floats:
    """Give each cluster's and the rest's means and counts, their difference, and the squares.

    `sums` are measured from the `origin`, and `on` counts the values above 0.
    """
    means, found = divided(sums, present), []
    for own, mean in enumerate(means):
        rest = np.arange(len(means)) != own
        n_in, n_out = present[own], present[rest].sum(axis=0)
        mean_out = divided(sums[rest].sum(axis=0), n_out)
        within = squares.sum(axis=0) + np.nansum(
            present[rest] * (means[rest] - mean_out) ** 2, axis=0
        )
        both = mean + origin, mean_out + origin
        found.append([*both, n_in, n_out, mean - mean_out, within, on[own]])
    return np.array(found).swapaxes(0, 1)


def _moments(values: Floats) -> Floats:
    present, sums = np.count_nonzero(~np.isnan(values), axis=0), np.nansum(values, axis=0)
    return np.array([sums, np.nansum(np.square(values - divided(sums, present)), axis=0), present])
