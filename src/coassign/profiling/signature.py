"""A short list of features that gives the clusters back by nearest centroid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints, Row, divided
from coassign.preprocess.spread import ends
from coassign.units import FOLDS, folds_of

MOST_FEATURES = 100
NEARLY = 0.01
"""A list is long enough once it gives back so nearly as many as the best of any length."""
FEWEST, STRONG = 5, 1.5
"""So that no one feature decides, a list has so many, where their centroids lie so far apart."""


@dataclass(frozen=True)
class Centroids:
    """The features in the order of their choice, so that any first few make a signature."""

    columns: Ints
    mean: Floats
    sd: Floats
    centres: Floats
    """Clusters x features, on the standardised scale."""

    def first(self, size: int) -> "Centroids":
        return Centroids(*(each[..., :size] for each in vars(self).values()))

    @property
    def least(self) -> int:
        """The shortest list that is worth having. No weak feature is added to make it up."""
        spans = np.subtract(*ends(self.centres[:, :FEWEST])[::-1])
        return max(1, int(np.append(spans >= STRONG, False).argmin()))

    def hits(self, values: Any, clusters: Ints) -> Floats:
        """Samples x lengths of the list: whether the nearest centroid is the sample's own.

        A gap plays no part, and a sample without any value is a miss. It is NaN for the members
        of a cluster that has no centroid.
        """
        scaled = (_dense(values[:, self.columns]) - self.mean) / self.sd
        distances = np.nancumsum(np.square(scaled - self.centres[:, None]), axis=2)
        is_unknown: Any = np.isnan(self.centres).all(axis=1)
        distances[is_unknown] = np.inf
        is_own = distances.argmin(axis=0) + 1 == clusters[:, None]
        found = np.zeros((len(clusters), MOST_FEATURES))
        if size := len(self.columns):
            found[:, :size] = is_own & (np.cumsum(~np.isnan(scaled), axis=1) > 0)
            found[:, size:] = found[:, size - 1, None]
            found[is_unknown[clusters - 1]] = np.nan
        return found


@dataclass(frozen=True)
class Signature:
    centroids: Centroids
    clusters: Ints
    given_back: Floats
    """For each member: 1 if these centroids give it its cluster."""
    held_out: Floats
    """The same, by a list whose features and length were chosen without it or its replicates."""

    def rows(self) -> Iterator[Row]:
        """Those of signature.tsv."""
        groups = {str(c): self.clusters == c for c in np.unique(self.clusters)}
        for group, members in {"all": self.clusters > 0, **groups}.items():
            tested = self.held_out[members & ~np.isnan(self.held_out)]
            yield {
                "group": group,
                "samples": int(members.sum()),
                "features": len(self.centroids.columns),
                "given_back": float(self.given_back[members].mean()),
                "cross_validated": float(tested.mean()) if len(tested) else None,
            }


def signature(
    values: Any, genes: Sequence[object], clusters: Ints, units: Ints | None
) -> Signature | None:
    """Choose the features, at most one a gene, unless none is measured in every cluster.

    Cross-validation chooses the length. A second one around it gives the accuracy, which neither
    choice can then flatter. Outliers take no part. `values` is a dense or sparse array.
    """
    rows = np.flatnonzero(clusters > 0)
    clusters = clusters[rows]
    folds = folds_of(clusters, rows if units is None else units[rows])
    used = np.unique(folds).tolist()
    parts = [(values[rows[folds == fold]], clusters[folds == fold]) for fold in used]
    moments = _Moments(parts, int(clusters.max()), genes)
    if not len((whole := moments.without()).columns):
        return None
    # Fold i's samples, by the list that was chosen without the folds i and j.
    hits: Any = np.full((FOLDS, len(rows), MOST_FEATURES), np.nan, np.float16)
    for pair in [*zip(used, used, strict=True), *combinations(used, 2)]:
        centroids = moments.without(*pair)
        for own, other in {pair, pair[::-1]}:
            hits[other, folds == own] = centroids.hits(*parts[own])
    outer, held_out = hits[folds, np.arange(len(rows))], np.zeros(len(rows))
    for fold in used:
        least = moments.without(fold).least
        size = _long_enough(hits[fold, folds != fold], clusters[folds != fold], least)
        held_out[folds == fold] = outer[folds == fold, size - 1]
    chosen = whole.first(_long_enough(outer, clusters, whole.least))
    given_back = np.zeros(len(rows))
    for fold in used:
        given_back[folds == fold] = chosen.hits(*parts[fold])[:, -1]
    return Signature(chosen, clusters, given_back, held_out)


def _dense(values: Any) -> Floats:
    return values if isinstance(values, np.ndarray) else values.toarray()


def _long_enough(hits: Floats, clusters: Ints, least: int) -> int:
    """Give the shortest length from `least` that is nearly the best. Clusters count the same."""
    tested = ~np.isnan(hits[:, 0])
    if not tested.any():
        return MOST_FEATURES
    shares = [
        hits[tested & (clusters == c)].mean(axis=0, dtype=float)
        for c in np.unique(clusters[tested])
    ]
    accuracy = np.mean(shares, axis=0)[least - 1 :]
    return int(np.argmax(accuracy >= accuracy.max() - NEARLY)) + least


class _Moments:
    """Each fold's sums, from which a list is chosen without another pass over the values."""

    def __init__(self, folds: Sequence[tuple[Any, Ints]], k: int, genes: Sequence[object]) -> None:
        # Measured from a value of its own, a large feature's squares keep their digits.
        self._origin = np.nan_to_num(np.fmax.reduce(_dense(folds[0][0][:FOLDS]))).astype(float)
        self._genes, self._sizes = genes, np.zeros((FOLDS, k))
        self._sums = np.zeros((FOLDS, k, 3, len(genes)))
        for fold, place in np.ndindex(len(folds), k):
            values, clusters = folds[fold]
            own = _dense(values[clusters == place + 1]) - self._origin
            self._sizes[fold, place] = len(own)
            self._sums[fold, place] = [np.nansum(x, axis=0) for x in (~np.isnan(own), own, own**2)]

    def without(self, *folds: int) -> Centroids:
        kept = np.isin(np.arange(FOLDS), folds, invert=True).astype(float)
        sizes, (measured, sums, squares) = (
            kept @ self._sizes,
            np.tensordot(kept, self._sums, 1).swapaxes(0, 1),
        )
        total, means = measured.sum(axis=0), divided(sums, measured)
        mean = divided(sums.sum(axis=0), total)
        variance = divided(squares.sum(axis=0) - total * mean**2, total - 1)
        # Rounding leaves a trace of variance in a feature that only the other folds vary in.
        varies = variance > 1e-10 * divided(squares.sum(axis=0), total)
        columns = np.flatnonzero(varies & (2 * measured >= sizes[:, None]).all(axis=0))
        sd = np.sqrt(variance[columns])
        centres = (means - mean)[:, columns] / sd
        within = 1 - np.nansum(measured[:, columns] * centres**2, axis=0) / total[columns]
        # A feature tells nothing where it is missing.
        worth = total[columns] / max(sizes.sum(), 1) / within
        order = _in_order(centres[sizes > 0], worth, [self._genes[j] for j in columns.tolist()])
        return Centroids(
            columns[order], (self._origin + mean)[columns[order]], sd[order], centres[:, order]
        )


def _in_order(centres: Floats, worth: Floats, genes: Sequence[object]) -> list[int]:
    """Take, again and again, the feature that best parts the two clusters still nearest."""
    first, second = np.triu_indices(len(centres), 1)
    apart, chosen = np.zeros(len(first)), dict[object, int]()
    waiting: dict[int, Iterator[int]] = {}
    while len(first) and len(chosen) < MOST_FEATURES:
        if (pair := int(apart.argmin())) not in waiting:
            gaps = np.square(centres[first[pair]] - centres[second[pair]])
            waiting[pair] = iter(np.argsort(-gaps * worth, kind="stable").tolist())
        if (j := next((j for j in waiting[pair] if genes[j] not in chosen), None)) is None:
            break
        chosen[genes[j]] = j
        apart += np.square(centres[first, j] - centres[second, j]) * worth[j]
    return list(chosen.values())
