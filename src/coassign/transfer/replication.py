"""Is each cluster there in a new cohort? The clusters are given, so no search is paid for."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Row
from coassign.clustering.discriminant import Discriminant
from coassign.monte_carlo import p_value
from coassign.pca import principal_components
from coassign.streams import stream
from coassign.verdict.evidence import NULL_MODELS

DATASETS = 999
FEWEST = 3


def replication(
    model: Discriminant, values: Floats, is_far: Bools, level: float, seed: int
) -> Iterator[Row]:
    """`values` are independent samples, of which `is_far` marks those like no cluster.

    The null data are the verdict's: of exactly their mean and covariance, as flat or skewed, but
    with no valley. They are assigned alike.
    """
    distances, between = model.distances(values), model.between_centres()
    # What remains is linear in the features, so null data can be drawn in these few dimensions.
    scores = distances - distances.mean(axis=1, keepdims=True)
    sizes, strangers = (
        np.bincount(scores.argmin(axis=1)[rows], minlength=len(between))
        for rows in (~is_far, is_far)
    )
    observed = _separations(scores, between)
    nulls = _null_separations(scores, between, seed) if np.isfinite(observed).any() else None
    for place, cluster in enumerate(model.clusters.tolist()):
        row: dict[str, Any] = {"cluster": cluster, "samples": int(sizes[place]), "p_value": None}
        row |= {"replicated": False, "separation": None, "reason": None}
        if sizes[place] < FEWEST:
            row["reason"] = f"fewer than {FEWEST} samples lie in it"
        elif sizes[place] < strangers[place]:
            row["reason"] = "most samples that are nearest to it are unlike it"
        elif nulls is None or not np.isfinite(observed[place]):
            row["reason"] = f"fewer than {FEWEST} samples lie in other clusters, to tell it from"
        else:
            p = max(p_value(observed[place], each[:, place], "higher") for each in nulls)
            row |= {"p_value": p, "replicated": p <= level, "separation": observed[place]}
        yield row


def _null_separations(scores: Floats, between: Floats, seed: int) -> Floats:
    """Null models x data sets x clusters."""
    pca, rng = principal_components(scores), stream(seed, "replication")
    clouds = [fit(pca.scores) for fit in NULL_MODELS]
    return np.array(
        [
            [_separations(pca.mean + cloud.draw(rng) @ pca.axes, between) for _ in range(DATASETS)]
            for cloud in clouds
        ]
    )


def _separations(scores: Floats, between: Floats) -> Floats:
    """For each cluster, the share of the margins' variance that lies between it and the rest."""
    if len(scores) < 2 * FEWEST:
        return np.full(len(between), -np.inf)
    places, own = np.arange(len(between)), np.ascontiguousarray(scores.T)
    # Clusters x samples: the least of `judging.margins`, for every cluster at once.
    margin = np.full(own.shape, np.inf)
    with np.errstate(divide="ignore", invalid="ignore"):
        for rival in places:
            towards = (own[rival] - own) / between[:, rival, None]
            towards[rival] = np.inf
            np.minimum(margin, towards, out=margin)
        inside = margin > 0
        share, size = inside.mean(axis=1), inside.sum(axis=1)
        centred = margin - margin.mean(axis=1, keepdims=True)
        covariance = (centred * inside).mean(axis=1)
        found = covariance**2 / (share * (1 - share) * np.square(centred).mean(axis=1))
    return np.where((size >= FEWEST) & (size <= len(scores) - FEWEST), found, -np.inf)
