"""Whether clusters exist only in the values that were filled in for missing ones."""

from contextlib import suppress

import numpy as np

from coassign.arrays import Bools, Clustered, Floats, Ints, Matrix
from coassign.clustering.labels import membership
from coassign.errors import Undefined
from coassign.validation.indices.external import ari_between
from coassign.verdict.cohort import Cohort
from coassign.verdict.tree import Tree

MOSTLY = 0.5
"""A share of the variance between clusters, and an adjusted Rand index."""


def share_of_gaps(
    data: Clustered, measured: Matrix, labels: Ints, of_profiles: bool
) -> float | None:
    """Give the filled-in values' share of the variance between clusters that vanish without them.

    It is None for other clusters. `measured` has the features before any gap was filled. Each gap
    is set to its feature's mean, which keeps all that was measured and tells no samples apart.
    With `of_profiles`, the rows are standardised features.
    """
    gaps, values = _filled(data.matrix, measured), data.matrix.values
    if not gaps.any() or labels.max() < 2:
        return None
    known = ~(gaps | np.isnan(values))
    means = values.sum(axis=0, where=known) / known.sum(axis=0).clip(1)
    neutral = _of_measured(values, known) if of_profiles else np.where(gaps, means, values)
    share = 1 - _between(neutral, labels) / max(_between(values, labels), 1e-300)
    if share < MOSTLY:
        return None
    cohort = Cohort(neutral, data.units, views=data.views)
    with suppress(Undefined):
        again = cohort.observed.labels(Tree(cohort.components).cut(int(labels.max())))
        agreement = ari_between(labels[cohort.rows], again)
        if agreement is not None and agreement >= MOSTLY:
            return None
    return share


def _of_measured(profiles: Floats, known: Bools) -> Floats:
    """Standardise each row again with its gaps at its mean, since the filling shifted the rest."""
    measured = np.ma.masked_array(profiles, ~known)
    centred = np.ma.filled(measured - measured.mean(axis=1, keepdims=True), 0)
    spreads = centred.std(axis=1, ddof=1, keepdims=True)
    return np.divide(centred, spreads, out=np.zeros(centred.shape), where=spreads > 1e-9)


def _filled(clustered: Matrix, measured: Matrix) -> Bools:
    """Mark the clustered values that were missing. Derived features, such as PCs, have none."""
    gaps = np.zeros(clustered.values.shape, bool)
    if measured.samples == clustered.samples:
        places = {name: j for j, name in enumerate(measured.features)}
        shared = [j for j, name in enumerate(clustered.features) if name in places]
        sources = [places[clustered.features[j]] for j in shared]
        gaps[:, shared] = np.isnan(measured.values[:, sources])
    return gaps & ~np.isnan(clustered.values)


def _between(values: Floats, labels: Ints) -> float:
    """Give the sum of squares between the clusters. A value that is still missing adds nothing."""
    own, members = values[labels > 0], membership(labels[labels > 0])
    present = ~np.isnan(own)
    centred = np.where(present, own - np.nansum(own, axis=0) / present.sum(axis=0).clip(1), 0)
    return float(np.sum(np.square(members.T @ centred) / (members.T @ present).clip(1)))
