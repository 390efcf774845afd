"""Whether a partition keeps samples with their nearest neighbours."""

import numpy as np

from coassign.arrays import Floats, Ints


def neighbours(scores: Floats) -> Ints:
    """List each sample's nearest others: a sixth of the samples, but from 2 to 10."""
    from scipy.spatial import KDTree

    wanted = min(max(2, len(scores) // 6), 10, len(scores) - 1)
    return KDTree(scores).query(scores, wanted + 1)[1][:, 1:]


def connectedness(nearest: Ints, labels: Ints) -> Floats:
    """Give the share of each sample's nearest neighbours that are in its own cluster.

    In a cluster of m samples, only the nearest m - 1 neighbours count.
    """
    possible = np.arange(nearest.shape[1]) < (np.bincount(labels)[labels, None] - 1).clip(1)
    return np.sum((labels[nearest] == labels[:, None]) & possible, axis=1) / possible.sum(axis=1)


def modularity(nearest: Ints, labels: Ints) -> float:
    """Give the share of neighbours that are in a sample's cluster, less what chance would give."""
    by_chance = np.square(np.bincount(labels) / len(labels)).sum()
    return float(np.mean(labels[nearest] == labels[:, None]) - by_chance)
