"""The tables that judge solutions: by indices, by null data and by their resamples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from coassign.arrays import Ints, Row, Tables, with_columns
from coassign.clustering.labels import Clustering, Fits
from coassign.clustering.points import Points
from coassign.coclustering.alignment import Alignment
from coassign.errors import Undefined
from coassign.registry.indices import INDICES
from coassign.validation.best_solutions import best_and_knee, gap_statistic
from coassign.validation.comparisons import coverage
from coassign.validation.indices.geometry import nearest_clusters, silhouette_widths
from coassign.validation.null_scores import NullScores
from coassign.validation.nulls import compare
from coassign.validation.scores import Score, ScoredSolution, Solutions, Trial


def validation_tables(
    method: str,
    solutions: Solutions,
    indices: Sequence[str],
    samples: Sequence[str],
    nulls: Mapping[str, NullScores],
) -> Tables:
    """Give all the tables that judge one method's solutions."""
    clustering = Clustering(method, solutions.fits, solutions.runs)
    trial, points = solutions.trial, solutions.points
    if trial and trial.clusterer.finds_its_own_k and clustering.fits:
        trial = replace(trial, clusterer=replace(trial.clusterer, ks=list(clustering.fits.labels)))
    # A headline past the range of k has no refits and no null data to be scored with.
    scored = clustering.at(trial.clusterer.ks) if trial else clustering
    solutions = replace(solutions, fits=scored.fits, runs=scored.runs, trial=trial)
    yield from index_tables(method, solutions, indices, samples)
    for solution in Solutions(points, clustering.fits, None).at_each_k():
        if solution.k not in solutions.ks:
            yield from silhouette_tables(method, solution, samples)
    yield from stability_tables(clustering, samples)
    if trial:
        yield from null_tables(method, solutions, trial, nulls)


def index_tables(
    method: str, solutions: Solutions, indices: Sequence[str], samples: Sequence[str]
) -> Tables:
    """Give every index at every k, each curve's best k and knee, and the silhouettes."""
    scores: list[Score] = []
    for each in solutions.at_each_k():
        scores += each.scores(indices)
        yield from silhouette_tables(method, each, samples)
    rows = (asdict(score) | coverage(solutions.fits, score.k) for score in scores)
    yield "indices", with_columns(rows, method=method)
    # Compactness is defined for one cluster too. Without that point, no knee could be at 2.
    compactness = [name for name in indices if INDICES[name].type == "compactness"]
    start = _as_one_cluster(solutions.points, compactness) if solutions.trial else []
    knees = best_and_knee([*start, *scores])
    rows = (row | coverage(solutions.fits, row["best_k"]) for row in knees)
    yield "knees", with_columns(rows, method=method)


def null_tables(
    method: str, solutions: Solutions, trial: Trial, nulls: Mapping[str, NullScores]
) -> Tables:
    """The observed scores beside each null model's, and the gap statistic."""
    # The null data sets have fewer runs each, and the observed data must be treated alike.
    part = trial.part(solutions.points)
    observed = trial.scores(part.points) if nulls else []
    for model, null in nulls.items():
        fixed = {"method": method, "null_model": model, "note": part.note}
        rows = (asdict(row) | coverage(solutions.fits, row.k) for row in compare(observed, null))
        yield "nulls", with_columns(rows, **fixed)
        places = {score.k: i for i, score in enumerate(observed) if score.index == "sse"}
        if places:
            total = _as_one_cluster(part.points, ["sse"])[0].value
            gaps = gap_statistic(
                {1: total, **{k: observed[i].value for k, i in places.items()}},
                {1: null.totals, **{k: null.values[:, i] for k, i in places.items()}},
            )
            rows = (row | coverage(solutions.fits, row["k"]) for row in gaps)
            yield "gap", with_columns(rows, **fixed)


def stability_tables(clustering: Clustering, samples: Sequence[str]) -> Tables:
    """How the fit's clusters and samples fare in the runs."""
    runs, fits = clustering.runs, clustering.fits
    if runs is None:
        return
    for k in runs.labels:
        labels, solution = runs.counted(k), {"method": clustering.method, "k": k}
        if fits and fits.labels[k].max() > 0:
            alignment = Alignment(labels, fits.labels[k])
            rows = _clusters(alignment, fits.labels[k])
            yield "cluster_stability", with_columns(rows, **solution)
            yield "aligned", with_columns(_shares(alignment, samples), **solution)


def silhouette_tables(method: str, solution: ScoredSolution, samples: Sequence[str]) -> Tables:
    """Give each scored sample's silhouette width, if the solution has any."""
    try:
        labels, widths = solution.labels, silhouette_widths(solution.partition).tolist()
    except Undefined:
        return
    part = solution.method.scored_part.rows
    scored = part[labels[part] >= 0]
    others = np.unique(labels[scored])[nearest_clusters(solution.partition)]
    rows = (
        {"sample": samples[i], "cluster": labels[i], "other_cluster": other, "width": width}
        for i, other, width in zip(scored, others, widths, strict=True)
    )
    yield "silhouettes", with_columns(rows, method=method, k=solution.k)


def _as_one_cluster(points: Points, indices: Sequence[str]) -> list[Score]:
    return Solutions(points, Fits({1: np.ones(points.size, np.int8)}, {}), None).scores(indices)


def _clusters(alignment: Alignment, partition: Ints) -> Iterator[Row]:
    for column, runs in enumerate(alignment.jaccards.T):
        present = runs[~np.isnan(runs)]
        yield {
            "cluster": column + 1,
            "size": np.sum(partition == column + 1),
            "jaccard": alignment.stability[column],
            "dissolved": np.mean(present <= 0.5) if len(present) else None,
            "runs": len(present),
        }


def _shares(alignment: Alignment, samples: Sequence[str]) -> Iterator[Row]:
    for sample, shares in zip(samples, alignment.shares().tolist(), strict=True):
        for cluster, share in enumerate(shares, start=1):
            yield {"sample": sample, "cluster": cluster, "share": share}
