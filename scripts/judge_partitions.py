"""Find which clusters of the user's partitions are apart, which to merge, and how stable."""

from dataclasses import asdict
from pathlib import Path

from coassign.partitions.judging import judge
from coassign.store.archives import read_clustered, read_runs, write_record
from coassign.store.datasets import read_partitions
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, matrix: Path, annotation: Folder, shards: list[Path], output: Path) -> None:
    test = spec["seed"], spec["null_datasets"], spec["level"]
    judged = judge(read_clustered(matrix), read_partitions(annotation), read_runs(shards), *test)
    write_record(output, {name: asdict(each) for name, each in judged.items()})


if __name__ == "__main__":
    run(main)
