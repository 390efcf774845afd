"""From a method's shards of labels to the solutions that are reported."""

from collections.abc import Sequence
from dataclasses import replace

from coassign.arrays import Ints
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.labels import Clustering, Fits, Runs
from coassign.clustering.points import Points
from coassign.coclustering.derived import consensus_classes
from coassign.settings.procedure import Clusterer


def clustering_of(
    name: str,
    clusterer: Clusterer,
    labels: tuple[Fits | None, Runs],
    further: tuple[Fits, Runs] | None = None,
    as_classes: bool = False,
) -> Clustering:
    """Join a method's labels with any at `further` k. `as_classes` cuts its partitions from C."""
    found = Clustering(name, *labels)
    if further:
        found = found.with_ks_of(*further)
    if clusterer.finds_its_own_k:
        found = found.under_its_own_k()
    if as_classes and found.runs:
        found = replace(found, fits=consensus_classes(found.runs))
    return found


def with_stand_in(own: Sequence[Clustering], name: str, runs: Runs) -> list[Clustering]:
    """Give the one of the user's partitions that has this name the stand-in's runs at its k."""
    return [
        replace(each, runs=runs).at(list(each.fits.labels))
        if each.fits and each.method == name
        else each
        for each in own
    ]


def chosen_partition(points: Points, clusterer: Clusterer, runs: Runs | None) -> Ints:
    """Give the partition at a clusterer's one k: cut from the C of any `runs`, or else its fit."""
    fits = consensus_classes(runs) if runs else fit_all_samples(points, clusterer)
    return fits.labels[clusterer.ks[0]]
