"""Cluster one block of resamples into as many clusters as the user's partitions have."""

from functools import partial
from pathlib import Path

from coassign.clustering.labels import Runs
from coassign.clustering.matching import matched_runs
from coassign.settings.procedure import Resampler
from coassign.settings.sections import MOST_COMPARED
from coassign.store.archives import read_partitions, read_points, write_runs
from coassign.workers import in_parts
from coassign.workflow.script import Spec, run


def main(spec: Spec, matrix: Path, partitions: Path, output: Path, threads: int) -> None:
    labels, (_, points) = read_partitions(partitions), read_points(matrix)
    ks = sorted({int(labels[name].max()) for name in spec["names"]})
    ks = [k for k in ks if 2 <= k <= MOST_COMPARED]
    task = partial(matched_runs, points, ks, Resampler(**spec["resampler"]))
    runs = Runs.joined(in_parts(task, range(spec["start"], spec["stop"]), threads))
    write_runs(output, runs, spec["start"])


if __name__ == "__main__":
    run(main)
