"""Cluster one block of a method's resamples."""

from functools import partial

from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.labels import Fits, Runs
from coassign.clustering.points import Points
from coassign.clustering.resampling import cluster_runs
from coassign.errors import CoassignError
from coassign.settings.procedure import STAND_IN, Clusterer, Resampler
from coassign.workers import in_parts


def cluster_block(
    points: Points, clusterer: Clusterer, resampler: Resampler, block: range, workers: int = 1
) -> tuple[Fits | None, Runs]:
    """Give the labels of these runs and, for the first block, the fits to all samples."""
    if not clusterer.ks:
        return None, Runs({}, {}, count_predicted=resampler.count_predicted)
    if clusterer.algorithm == STAND_IN:
        # It loads Leiden's library, which few studies need.
        from coassign.clustering.matching import matched_runs

        task = partial(matched_runs, points, clusterer.ks, resampler)
        return None, Runs.joined(in_parts(task, block, workers))
    task = partial(cluster_runs, points, clusterer, resampler)
    runs = Runs.joined(in_parts(task, block, workers))
    if block.start:
        return None, runs
    fits = fit_all_samples(points, clusterer)
    has_failed = fits.failures.keys() == fits.labels.keys() and all(
        sum(reasons.values()) == len(block) for reasons in runs.failures.values()
    )
    if has_failed and clusterer.code is not None:
        raise CoassignError(
            f"{clusterer.algorithm} failed at every k, on all samples and on each resample that "
            f"was tried: {fits.failures[clusterer.ks[0]]}."
        )
    return fits, runs
