"""The solution that is reported, and the tables that go with verdict.json."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from coassign.arrays import Ints, Row, Tables, with_columns
from coassign.clustering.labels import Clustering
from coassign.errors import CoassignError
from coassign.inputs.columns import Column
from coassign.validation.indices.external import ari_between
from coassign.verdict.answer import Finding
from coassign.verdict.grades import Standing
from coassign.verdict.summary import Grouping, Summary


def grouping_of(
    found: Finding,
    spec: Mapping[str, Any],
    clusterings: Mapping[str, Clustering],
    own: Mapping[str, Grouping],
) -> Grouping:
    """Take the solution of `verdict.use`, or else the verdict's own, with its resamples.

    `own` has the user's partitions, as yet without resamples. Without a choice, one that was
    resampled all the same is the advised partition of cells, and stands in the verdict's place.
    """
    use = spec["use"]
    for name, grouping in () if use else own.items():
        if resampled := clusterings[name].runs:
            return replace(grouping, chosen_by="advice", runs=resampled.counted(grouping.k))
    method, k = (
        (use["method"] or spec["method"], use["k"]) if use else (spec["method"], found.cut_at)
    )
    k = own[method].k if method in own else k
    if not (use or method in clusterings):
        return Grouping(method, k, "verdict", found.candidate, None)
    fits, runs = clusterings[method].fits, clusterings[method].runs
    assert fits and runs, "The settings let only a resampled method be chosen."
    if use and fits.labels[k].max() != k:
        gave = fits.failures.get(k, f"it found {max(0, fits.labels[k].max())}")
        raise CoassignError(
            f"Setting verdict.use: {method} could not make {k} clusters: {gave}. Choose another."
        )
    chosen = Grouping(method, k, "user" if use else "verdict", fits.labels[k], None)
    chosen = replace(chosen, partition=use["partition"]) if use else chosen
    return replace(own.get(method, chosen), runs=runs.counted(k))


def verdict_tables(summary: Summary) -> Tables:
    yield "assignments", summary.assignments()
    yield "clusters", _clusters(summary)
    yield "k_scores", map(asdict, summary.found.scores)
    yield "levels", _levels(summary)
    yield "cluster_pairs", _pairs(summary) if summary.grouping.pairs is None else ()
    if (positions := summary.found.position) is not None:
        placed = zip(summary.matrix.samples, positions.tolist(), strict=True)
        yield "gradient", ({"sample": sample, "position": place} for sample, place in placed)


def cut_tables(found: Finding, samples: Sequence[str], classes: Mapping[str, Column]) -> Tables:
    """Give every cut of the tree, its clusters, and its agreement with the known classes."""
    for k, labels in sorted(found.cuts.items()):
        members = zip(samples, labels.clip(0).tolist(), strict=True)
        yield "cuts", ({"sample": name, "k": k, "cluster": c or None} for name, c in members)
        yield "cut_clusters", with_columns(_graded(labels, found.standings.get(k, [])), k=k)
        for name, column in classes.items():
            if column.levels and (agreement := ari_between(column.codes, labels)) is not None:
                yield "cut_classes", [{"k": k, "column": name, "ari": agreement}]


def _graded(labels: Ints, standings: Sequence[Standing]) -> Iterator[Row]:
    for cluster in range(1, labels.max() + 1):
        row = {"cluster": cluster, "size": int(np.sum(labels == cluster))}
        own = standings[cluster - 1] if standings else None
        yield row | {"grade": own and own.grade, "jaccard": own and own.jaccard}


def _clusters(summary: Summary) -> Iterator[Row]:
    """Give the rows of clusters.tsv. What needs a full run's resamples is missing without them."""
    firm = summary.firmness.clusters() if summary.firmness else []
    unknown = dict.fromkeys(["consensus", "firmness", "core"])
    for row in _graded(summary.grouping.labels, summary.standings):
        label = summary.grouping.names.get(row["cluster"])
        yield {**row, **(firm[row["cluster"] - 1] if firm else unknown), "label": label}


def _levels(summary: Summary) -> Iterator[Row]:
    for level, (labels, _) in enumerate(summary.levels, start=1):
        k = int(labels.max())
        for sample, cluster in zip(summary.matrix.samples, labels.clip(0).tolist(), strict=True):
            yield {"sample": sample, "level": level, "cluster": cluster or None, "k": k}


def _pairs(summary: Summary) -> Iterator[Row]:
    unnamed = {"method": summary.grouping.method, "label": None, "other_label": None}
    for level, (labels, pairs) in enumerate(summary.levels, start=1):
        yield from with_columns(map(asdict, pairs), k=int(labels.max()), level=level, **unnamed)
