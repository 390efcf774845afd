"""The tables that describe one method's labels, and its C and E."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from coassign.arrays import Ints, Row, Tables, with_columns
from coassign.clustering.labels import NOISE, Clustering, Fits, Runs, clusters_in
from coassign.coclustering.consensus import ConsensusSummary, diagnose, summarise
from coassign.coclustering.derived import derived_partition
from coassign.registry.algorithms import MOST_FOR_DISTANCES


def consensus_tables(
    clustering: Clustering,
    samples: Sequence[str],
    chances: tuple[float, float] | None = None,
    as_classes: bool = False,
    counted: Mapping[int, ConsensusSummary] | None = None,
) -> Tables:
    """Summarise C at each k, within the fit's clusters and within the consensus classes.

    `chances` is what `expected_eligibility` gives, where the scheme is known. `as_classes` says
    that the consensus classes have already taken the place of the fits. `counted` has the
    summaries that `summaries_of_part` has given already.
    """
    method, fits, runs = clustering.method, clustering.fits, clustering.runs
    for k, labels in fits.labels.items() if fits else ():
        rows = partition_rows(samples, labels, clustering.own_labels)
        yield "partitions", with_columns(rows, method=method, k=k)
    if runs is None:
        return
    yield "failures", with_columns(_failures(fits, runs), method=method)
    areas: dict[int, float] = {}
    for k in runs.labels:
        labels = runs.counted(k)
        partition = fits.labels[k] if fits else derived_partition(labels, k)
        summary = (counted or {}).get(k) or summarise(labels, partition)
        areas[k] = summary.histogram.area()
        cdf = ({"consensus": t / 100, "cdf": summary.histogram.cdf(t / 100)} for t in range(101))
        tables: dict[str, Iterable[Row]] = {
            "consensus": [_overall(summary, runs, k, areas)],
            "eligibility": [diagnose(summary, labels, chances)],
            "cdf": cdf,
            "cluster_consensus": _clusters(summary, partition),
            "sample_consensus": _samples(samples, summary, partition, labels),
        }
        origin = "fit" if fits and not as_classes else "derived"
        if origin == "derived":
            tables |= _class_tables(samples, summary, partition)
        elif len(samples) <= MOST_FOR_DISTANCES:
            classes = derived_partition(labels, k)
            of_classes = summary if (classes == partition).all() else summarise(labels, classes)
            tables |= _class_tables(samples, of_classes, classes)
        for name, content in tables.items():
            yield name, with_columns(content, method=method, k=k, partition=origin)


def summaries_of_part(clustering: Clustering, part: int, parts: int) -> dict[int, ConsensusSummary]:
    """Summarise C at one share of a method's values of k. `part` counts from 0."""
    fits, runs = clustering.fits, clustering.runs
    assert fits and runs, "Only a method that was run here is counted in parts."
    return {k: summarise(runs.counted(k), fits.labels[k]) for k in list(runs.labels)[part::parts]}


def partition_rows(
    samples: Sequence[str], labels: Ints, own_labels: Sequence[str | None] | None = None
) -> Iterator[Row]:
    """A row for each sample, with None for one that has no cluster."""
    for i, (sample, cluster) in enumerate(zip(samples, labels.tolist(), strict=True)):
        label = own_labels[i] if own_labels else None
        yield {"sample": sample, "cluster": cluster if cluster > 0 else None, "label": label}


def _class_tables(
    samples: Sequence[str], summary: ConsensusSummary, classes: Ints
) -> dict[str, Iterable[Row]]:
    """Give the consensus classes, with their cluster and item consensus."""
    items = (
        {"sample": sample, "cluster": cluster, "consensus": mean}
        for sample, means in zip(samples, summary.sample_consensus.tolist(), strict=True)
        for cluster, mean in enumerate(means, start=1)
    )
    tables = {
        "derived_partitions": partition_rows(samples, classes),
        "derived_cluster_consensus": _clusters(summary, classes),
        "derived_item_consensus": items,
    }
    return {
        name: ({**row, "derived_cluster": row["cluster"]} for row in rows)
        for name, rows in tables.items()
    }


def _overall(summary: ConsensusSummary, runs: Runs, k: int, areas: dict[int, float]) -> Row:
    histogram, labels, before = summary.histogram, runs.labels[k], areas.get(k - 1) or np.nan
    noise, clustered = np.count_nonzero(labels == NOISE), np.count_nonzero(labels > 0)
    clusters = clusters_in(labels)
    return {
        "pac": histogram.pac(),
        "area": areas[k],
        "delta_area": areas[k] if k == 2 else (areas[k] - before) / before,
        "runs": len(labels),
        "failed_runs": sum(runs.failures[k].values()),
        "min_eligible": histogram.eligible.min(),
        "mean_eligible": np.average(histogram.eligible, weights=histogram.pairs),
        "undefined_pairs": histogram.undefined_pairs,
        "mean_clusters": clusters[clusters > 0].mean() if clustered else None,
        "noise_share": noise / (noise + clustered) if noise + clustered else None,
        "counts_predicted": runs.count_predicted,
    }


def _clusters(summary: ConsensusSummary, partition: Ints) -> Iterator[Row]:
    for cluster, consensus in enumerate(summary.cluster_consensus, start=1):
        yield {"cluster": cluster, "size": np.sum(partition == cluster), "consensus": consensus}


def _samples(
    samples: Sequence[str], summary: ConsensusSummary, partition: Ints, labels: Ints
) -> Iterator[Row]:
    eligible = np.sum(labels >= 0, axis=0).tolist()
    for row, means, runs in zip(
        partition_rows(samples, partition), summary.sample_consensus.tolist(), eligible, strict=True
    ):
        defined = {c: mean for c, mean in enumerate(means, start=1) if mean == mean}
        own = defined.pop(row["cluster"], None)
        other = max(defined, key=defined.__getitem__, default=None)
        yield {
            **row,
            "consensus": own,
            "other_cluster": other,
            "other_consensus": other and defined[other],
            "eligible_runs": runs,
        }


def _failures(fits: Fits | None, runs: Runs) -> Iterator[Row]:
    for k, reasons in runs.failures.items():
        if fits and k in fits.failures:
            yield {"k": k, "stage": "fit", "fits": 1, "reason": fits.failures[k]}
        for reason, times in sorted(reasons.items()):
            yield {"k": k, "stage": "runs", "fits": times, "reason": reason}
