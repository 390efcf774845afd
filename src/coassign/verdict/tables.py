"""The solution that is reported, and the tables that go with verdict.json."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

from coassign.arrays import Row, Tables, with_columns
from coassign.clustering.labels import Clustering
from coassign.errors import CoassignError
from coassign.verdict.answer import Assessment
from coassign.verdict.summary import Grouping, Summary


def grouping_of(
    found: Assessment,
    spec: Mapping[str, Any],
    clusterings: Mapping[str, Clustering],
    own: Mapping[str, Grouping],
) -> Grouping:
    """Take the solution of `verdict.use`, or else the verdict's own, with its resamples.

    `own` has the user's partitions, as yet without resamples.
    """
    use = spec["use"]
    method, k = (use["method"], use["k"]) if use else (spec["method"], found.cut_at)
    k = own[method].k if method in own else k
    if not clusterings:
        return Grouping(method, k, "verdict", found.candidate, None)
    fits, runs = clusterings[method].fits, clusterings[method].runs
    assert fits and runs, "The settings let only a resampled method be chosen."
    if use and fits.labels[k].max() != k:
        gave = fits.failures.get(k, f"it found {max(0, fits.labels[k].max())}")
        raise CoassignError(
            f"Setting verdict.use: {method} could not make {k} clusters: {gave}. Choose another."
        )
    chosen = Grouping(method, k, "user" if use else "verdict", fits.labels[k], None)
    return replace(own.get(method, chosen), runs=runs.counted(k))


def verdict_tables(summary: Summary) -> Tables:
    yield "assignments", summary.assignments()
    yield "clusters", summary.firmness.clusters() if summary.firmness else ()
    yield "k_scores", map(asdict, summary.found.scores)
    yield "levels", _levels(summary)
    yield "cluster_pairs", _pairs(summary) if summary.grouping.pairs is None else ()
    if (positions := summary.found.position) is not None:
        placed = zip(summary.matrix.samples, positions.tolist(), strict=True)
        yield "gradient", ({"sample": sample, "position": place} for sample, place in placed)


def _levels(summary: Summary) -> Iterator[Row]:
    for level, (labels, _) in enumerate(summary.levels, start=1):
        k = int(labels.max())
        for sample, cluster in zip(summary.matrix.samples, labels.clip(0).tolist(), strict=True):
            yield {"sample": sample, "level": level, "cluster": cluster or None, "k": k}


def _pairs(summary: Summary) -> Iterator[Row]:
    unnamed = {"method": summary.grouping.method, "label": None, "other_label": None}
    for level, (labels, pairs) in enumerate(summary.levels, start=1):
        yield from with_columns(map(asdict, pairs), k=int(labels.max()), level=level, **unnamed)
