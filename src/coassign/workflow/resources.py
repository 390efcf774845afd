"""The memory and time that a job asks of a scheduler. benchmarks/scale.py checks them."""

from collections.abc import Callable, Iterable, Mapping
from math import ceil
from pathlib import Path
from typing import Any

from coassign.errors import CoassignError
from coassign.registry.algorithms import (
    ALGORITHMS,
    MOST_FITTED,
    MOST_FOR_DISTANCES,
    fits_a_part,
    needs_all_distances,
)
from coassign.registry.indices import INDICES
from coassign.workflow.addresses import Job
from coassign.workflow.rules import RULES

_LIBRARIES_MB = 600
_GRAPH_DOUBLES = 1200
"""For each sample in a graph of neighbours, whose links Leiden takes as Python objects."""
_LEAST_MINUTES = 10
_SLOWER_MACHINE = 4
_OF_THE_VERDICT = ("verdict_null", "test_structure", "variant", "conclude", "judge_partitions")


def megabytes(job: Job) -> int:
    """For one thread, at the first try."""
    facts = job.facts
    samples, (matrices, squares) = _fitted_samples(job), RULES[job.rule].arrays
    if job.rule == "cluster_shard":
        algorithm = job.spec["clusterer"]["algorithm"]
        squares *= needs_all_distances(algorithm, samples, facts.features)
    if job.rule == "stand_in_shard":
        squares *= needs_all_distances("leiden", facts.samples, facts.features)
    if job.rule == "reduce" and job.spec["exports"]:
        squares = 4
    if job.rule == "import_clusterings" and not job.spec["has_runs"]:
        squares = 0
    doubles = matrices * facts.samples * facts.features + squares * samples**2
    doubles += _GRAPH_DOUBLES * facts.samples * (job.rule == "stand_in_shard")
    ranking = RULES[job.rule].ranking_mb * min(1, facts.samples / 3000) ** 2
    return ceil(_LIBRARIES_MB + ranking + (8 * doubles + 4 * _labels(job)) / 1e6)


def minutes(job: Job) -> int:
    """On a machine several times slower than the benchmarks', at the first try."""
    facts, spec = job.facts, job.spec
    samples, block = _fitted_samples(job), spec.get("stop", 1) - spec.get("start", 0)
    # Distances or principal components, which nearly every job computes, and counting pairs.
    seconds = 1e-9 * facts.samples * facts.features * min(facts.samples, 10_000)
    seconds += (2e-7 + 3e-11 * _labels(job) / facts.samples) * facts.samples**2
    if "clusterer" in spec:
        seconds += (block + 1) * _seconds_to_fit(spec, samples, facts.features)
    for trial in _trials(job):
        indices = spec.get("indices", trial["indices"])
        refits = any(INDICES[name].needs == "refits" for name in indices)
        fits = 1 + trial["runs"] + refits * trial["left_out_features"]
        part = min(samples, trial["refit_samples"])
        seconds += block * fits * _seconds_to_fit(trial, part, facts.features)
    if job.rule in ("verdict_null", "variant"):
        seconds += spec.get("null_datasets", block) * 2e-5 * samples * 7
    if job.rule == "stand_in_shard":
        seconds += (block + 7) * len(spec["names"]) * 5e-5 * facts.samples
    if job.rule == "judge_partitions":
        # The plan does not know the number of clusters. This allows for about a thousand pairs.
        seconds += 1000 * 1e-4 * samples * max(1, facts.features / 200)
    return _LEAST_MINUTES + ceil(_SLOWER_MACHINE * seconds / 60)


def megabytes_to_import(job: Job, size_mb: float) -> int:
    """Add to a job's memory for the labels, which are what its inputs hold besides the matrix."""
    labels = max(0, size_mb - 8e-6 * job.facts.samples * job.facts.features)
    return megabytes(job) + int(40 * labels) * job.spec["has_runs"]


def memory_for(copies: int) -> Callable[..., int]:
    """Give the request of a job that holds so many times the size of its inputs."""
    return lambda wildcards, input, attempt: attempt * (1000 + int(copies * size_on_disk(input)))


def minutes_to_read(wildcards: Any, input: Iterable[str], attempt: int) -> int:
    """Give a request for time by the size of a job's inputs."""
    return attempt**2 * (15 + int(size_on_disk(input) / 50))


def size_on_disk(paths: Iterable[str]) -> float:
    """Give megabytes. Snakemake's own size leaves out what a folder holds."""
    files = (file for path in map(Path, paths) for file in [path, *path.rglob("*")])
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def check_memory(jobs: Iterable[Job], available_mb: float) -> None:
    """Refuse at the start what would otherwise be killed after hours."""
    largest = max(jobs, key=megabytes)
    if megabytes(largest) > available_mb:
        facts = largest.facts
        raise CoassignError(
            f"With {facts.samples:,} samples and {facts.features:,} features, the step "
            f"{largest.rule} needs up to {megabytes(largest) / 1000:.1f} GB of memory, and there "
            f"are {available_mb / 1000:.1f} GB. Use a larger machine or a cluster, fewer features, "
            "or the methods kmeans and leiden, which need no table of all distances."
        )


def _trials(job: Job) -> list[Mapping[str, Any]]:
    return list(filter(None, [job.spec.get("trial"), *job.spec.get("trials", {}).values()]))


def _fitted_samples(job: Job) -> int:
    samples = job.facts.samples
    if job.rule == "null_shard":
        return min(samples, _trials(job)[0]["refit_samples"])
    if "clusterer" in job.spec:
        is_part = fits_a_part(job.spec["clusterer"]["algorithm"], samples)
    else:
        is_part = job.rule in _OF_THE_VERDICT or samples > MOST_FOR_DISTANCES
    return min(samples, MOST_FITTED) if is_part else samples


def _labels(job: Job) -> int:
    """How many labels of runs a job writes or reads."""
    if job.rule == "cluster_shard":
        runs = job.spec["stop"] - job.spec["start"]
        return runs * len(job.spec["clusterer"]["ks"]) * job.facts.samples
    return sum(_labels(each) for each in job.needs if each.rule in ("cluster_shard", "reduce"))


def _seconds_to_fit(procedure: Mapping[str, Any], samples: int, features: int) -> float:
    clusterer, resampler = procedure["clusterer"], procedure.get("resampler")
    algorithm = ALGORITHMS[clusterer["algorithm"]]
    # More starts or steps than by default take so many times longer.
    more = max(
        [1.0]
        + [
            clusterer["options"][option.name] / option.default
            for option in algorithm.options
            if option.name in ("starts", "epochs", "steps")
        ]
    )
    each_k = 0.005 + 1.5e-8 * samples * (min(samples, 10_000) + features)
    seconds = algorithm.effort * more * each_k * len(clusterer["ks"])
    if resampler and (
        resampler["feature_fraction"] < 1 or resampler["scheme"] in ("noise", "residuals")
    ):
        seconds += 3e-10 * samples * min(samples, 10_000) * features
    return seconds
