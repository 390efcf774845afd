"""Estimate what C and E of 100,000 samples and 1,000 runs take on 1, 10 and 100 nodes.

It measures the processor time of a few real runs, and of counting the pairs of a part of the
samples. The jobs' times follow by proportion, and are then dealt out to the cores.
"""

import heapq
from collections.abc import Callable, Iterable
from math import ceil
from resource import RUSAGE_SELF, getrusage
from time import process_time
from typing import Any

import click
import numpy as np

from coassign.clustering.points import Points
from coassign.clustering.resampling import cluster_runs
from coassign.coclustering.consensus import summarise
from coassign.coclustering.pair_counts import TILE
from coassign.settings.parse import parse_settings
from coassign.settings.resolve import resolve

SAMPLES, FEATURES, RUNS, CORES = 100_000, 50, 1000, 8
PART = 6 * TILE
START = 10
"""The seconds that are allowed for starting a cluster job and reading its inputs."""


def seconds(task: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = process_time()
    result = task(*arguments)
    return process_time() - start, result


def tiles_of(samples: int) -> int:
    side = ceil(samples / TILE)
    return side * (side + 1) // 2


def on_cores(jobs: Iterable[float], cores: int) -> float:
    """Give the time until the last job ends, if each goes to the first free core."""
    ends = [0.0] * cores
    for job in jobs:
        heapq.heapreplace(ends, ends[0] + START + job)
    return max(ends)


@click.command(help=__doc__)
@click.option("--method", default="kmeans", show_default=True)
@click.option("--measured-runs", default=2, show_default=True)
def main(method: str, measured_runs: int) -> None:
    rng = np.random.default_rng(1)
    values = rng.normal(size=(SAMPLES, FEATURES))
    values[:, :10] += rng.normal(size=(4, 10))[rng.integers(4, size=SAMPLES)]
    config = {"input": {"matrix": "m.tsv"}, "methods": [method], "resampling": {"runs": RUNS}}
    analysis = resolve(parse_settings(config), SAMPLES)
    [chosen] = analysis.settings.methods
    procedure = analysis.clusterer(chosen), analysis.resampler
    cluster_runs(Points(values[:PART], "euclidean"), *procedure, range(1))  # To load the kernels.
    block = range(measured_runs)
    spent, runs = seconds(cluster_runs, Points(values, "euclidean"), *procedure, block)
    per_run, per_k = spent / measured_runs, []
    for k in runs.labels:
        # Counting takes as long whatever the labels, so one partition stands for every run.
        labels = runs.labels[k].max(axis=0)[:PART].clip(1)
        drawn = np.where(rng.random((RUNS, PART)) < 0.8, labels, -1).astype(labels.dtype)
        summarise(drawn[:, : 2 * TILE], labels[: 2 * TILE])
        per_k.append(seconds(summarise, drawn, labels)[0] * tiles_of(SAMPLES) / tiles_of(PART))
    print(f"One run at every k: {per_run:.1f} s. All pairs at one k: {np.mean(per_k):.0f} s.")
    print(f"Peak memory: {getrusage(RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB.")
    print(f"| Nodes of {CORES} cores | Runs a shard | Clustering | Counting | As one job |")
    for nodes in (1, 10, 100):
        cores = nodes * CORES
        per_shard = min(analysis.runs_per_shard(chosen), ceil(RUNS / cores))
        shards = [per_shard * per_run] * ceil(RUNS / per_shard)
        times = on_cores(shards, cores), on_cores(per_k, cores), on_cores([sum(per_k)], cores)
        print(f"| {nodes} | {per_shard} |", *(f"{each / 60:.1f} min |" for each in times))


if __name__ == "__main__":
    main()
