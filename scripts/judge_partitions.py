"""Find which clusters of the user's partitions are apart, which to merge, and how stable."""

from dataclasses import asdict
from pathlib import Path

from coassign.partitions.judging import judge
from coassign.store.archives import read_clustered, read_partitions, read_runs
from coassign.store.files import write_sealed
from coassign.workflow.script import Spec, run


def main(spec: Spec, matrix: Path, partitions: Path, runs: Path, output: Path) -> None:
    test = spec["seed"], spec["null_datasets"], spec["level"]
    judged = judge(read_clustered(matrix), read_partitions(partitions), read_runs([runs]), *test)
    write_sealed(output, {name: asdict(each) for name, each in judged.items()})


if __name__ == "__main__":
    run(main)
