"""Recluster resamples, and predict labels for the samples outside a run."""

from collections import Counter
from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.clustering.fitting import fit_each_k
from coassign.clustering.labels import FAILED, NOT_DRAWN, Runs, membership, smallest_type
from coassign.clustering.points import Points
from coassign.clustering.schemes import Resample, resamples_of
from coassign.errors import Undefined
from coassign.registry.algorithms import ALGORITHMS, MOST_FOR_DISTANCES
from coassign.settings.procedure import Clusterer, Resampler


def cluster_runs(points: Points, clusterer: Clusterer, resampler: Resampler, runs: range) -> Runs:
    """Fit these runs at every k. A run's labels do not depend on the others in its block."""
    shape, dtype = (len(runs), points.size), smallest_type(max(clusterer.ks))
    labels: dict[int, Ints] = {k: np.full(shape, NOT_DRAWN, dtype) for k in clusterer.ks}
    failures: dict[int, dict[str, int]] = {k: Counter() for k in clusterer.ks}
    predicts = resampler.count_predicted or resampler.scheme == "split"
    predicted = {k: labels[k].copy() for k in clusterer.ks if predicts}
    for position, (able, resample) in enumerate(resamples_of(points, resampler, runs)):
        fits = fit_each_k(resample.drawn, clusterer, "run", runs[position], drawn_from=points.size)
        drawn = able[resample.rows]
        for k, found in fits.labels.items():
            labels[k][position][drawn] = found
        for k, reason in fits.failures.items():
            failures[k][reason] += 1
        if predicts:
            predict = Predictor(resample, clusterer.algorithm)
            for k, found in fits.labels.items():
                predicted[k][position, able] = predict(found)
    return Runs(labels, failures, predicted, resampler.count_predicted)


class Predictor:
    """By the nearest neighbour for algorithms that seek connectedness, else the nearest centroid.

    Average link, and any method without centroids, takes the smallest mean distance instead.
    """

    def __init__(self, resample: Resample, algorithm: str) -> None:
        self._points, self._rows, self._algorithm = resample.everyone, resample.rows, algorithm
        self._others = np.setdiff1d(np.arange(self._points.size), resample.rows)

    def __call__(self, labels: Ints) -> Ints:
        """From the labels of the drawn samples to labels for all, NOT_DRAWN for those drawn."""
        predicted = np.full(self._points.size, NOT_DRAWN, labels.dtype)
        try:
            predicted[self._others] = self._nearest(labels) if labels.max() > 0 else labels.max()
        except Undefined:
            predicted[self._others] = FAILED
        return predicted

    def _nearest(self, labels: Ints) -> Ints:
        if ALGORITHMS[self._algorithm].seeks == "connectedness":
            return labels[self._nearest_drawn]
        members = membership(labels)
        clusters = np.flatnonzero(members.any(axis=0))
        weights = members[:, clusters] / members[:, clusters].sum(axis=0)
        if self._has_centroids:
            drawn, others = self._centred
            centroids = weights.T @ drawn
            costs = np.square(centroids).sum(axis=1) - 2 * others @ centroids.T
        else:
            costs = self._distances @ weights
        return clusters[costs.argmin(axis=1)] + 1

    @cached_property
    def _has_centroids(self) -> bool:
        euclidean = self._points.distance == "euclidean" and not self._points.has_gaps
        return euclidean and self._algorithm != "average"

    @cached_property
    def _nearest_drawn(self) -> Ints:
        if self._points.size <= MOST_FOR_DISTANCES:
            return self._distances.argmin(axis=1)
        from sklearn.metrics import pairwise_distances_argmin

        if self._points.distance != "euclidean":
            raise Undefined("there are too many samples")
        return pairwise_distances_argmin(*reversed(self._centred))

    @cached_property
    def _distances(self) -> Floats:
        if self._points.size > MOST_FOR_DISTANCES:
            raise Undefined("there are too many samples")
        return self._points.distances[np.ix_(self._others, self._rows)]

    @cached_property
    def _centred(self) -> tuple[Floats, Floats]:
        centred = self._points.values - self._points.values.mean(axis=0)
        return centred[self._rows], centred[self._others]
