"""Cluster one block of resamples with one method, at every k. The first also fits all samples."""

from dataclasses import replace
from pathlib import Path

from coassign.clustering.shards import cluster_block
from coassign.settings.procedure import Clusterer, Resampler
from coassign.store.archives import read_points, read_record, write_runs
from coassign.workflow.script import Spec, run


def main(spec: Spec, matrix: Path, test: Path | None, output: Path, threads: int) -> None:
    clusterer, resampler = Clusterer(**spec["clusterer"]), Resampler(**spec["resampler"])
    if test:
        wanted = {read_record(test)["found"]["cut_at"]}
        clusterer = replace(clusterer, ks=sorted(wanted.difference(clusterer.ks)))
    _, points = read_points(matrix, clusterer)
    block = range(spec["start"], spec["stop"])
    fits, runs = cluster_block(points, clusterer, resampler, block, threads)
    write_runs(output, runs, block.start, fits)


if __name__ == "__main__":
    run(main)
