"""Store the user's own partitions, and reduce their own runs to C and E."""

from dataclasses import replace
from pathlib import Path

from coassign.coclustering.tables import consensus_tables
from coassign.store.archives import read_matrix, read_runs
from coassign.store.clusterings import read_clusterings, write_clusterings
from coassign.store.datasets import read_annotation
from coassign.store.files import atomic_folder
from coassign.store.tables import write_matrices, write_tables
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, matrix: Path, annotation: Folder, shards: list[Path], output: Path) -> None:
    samples, exports = read_matrix(matrix).samples, spec["exports"]
    written = {n: c.texts for n, c in read_annotation(annotation).sheet.partitions.items()}
    imported = [
        replace(each, own_labels=written.get(each.method)) for each in read_clusterings(annotation)
    ]
    imported = [
        replace(each, runs=read_runs(shards)) if each.method == spec["used"] else each
        for each in imported
    ]
    with atomic_folder(output) as folder:
        write_clusterings(folder, imported)
        for each in imported:
            write_tables(folder, consensus_tables(each, samples))
            if each.runs is None:
                continue
            for k in each.runs.labels:
                if exports is None or [each.method, k] in exports:
                    write_matrices(folder, each.method, k, each.runs.counted(k), samples)


if __name__ == "__main__":
    run(main)
