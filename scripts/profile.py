"""Describe the answer: its markers and signature, and the sheet's columns beside it."""

from pathlib import Path

from coassign.profiling.description import Description
from coassign.profiling.dots import dot_tables
from coassign.profiling.tables import sheet_tables
from coassign.store.answers import read_answer
from coassign.store.archives import read_clustered, read_matrix
from coassign.store.datasets import read_annotation, read_expression
from coassign.store.files import read_json, read_rows, write_text
from coassign.store.folders import atomic_folder
from coassign.store.gene_sets import read_gene_sets
from coassign.store.layout import FEATURE_INFO, STORED_ANSWER, VERDICT, WIDE
from coassign.store.tables import write_rows, write_tables
from coassign.store.verdicts import read_verdict
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, matrix: Path, annotation: Folder, verdict: Folder, output: Path) -> None:
    data, answer = read_clustered(matrix), read_answer(verdict / STORED_ANSWER)
    study, info = read_annotation(annotation), read_json(annotation / FEATURE_INFO)
    concluded = read_verdict(verdict / VERDICT)
    method, advice = concluded.solution.method, concluded.own_partitions
    labels = _own_labels(verdict, method)
    advised = _advised(verdict, advice.nearest if advice else None)
    expression = read_expression(annotation)
    described = Description(
        answer, data, study, info, lambda: expression or read_matrix(annotation / WIDE), labels
    )
    with atomic_folder(output) as folder:
        write_tables(folder, sheet_tables(answer, study.sheet, data.units, spec["seed"], method))
        if expression:
            write_tables(folder, dot_tables(expression, info, answer.clusters, advised, labels))
        write_tables(folder, described.tables(read_gene_sets(annotation)))
        for name, text in described.texts():
            write_text(folder / name, text)
        if centroids := described.centroids():
            write_rows(folder / "signature/centroids.tsv", centroids)


def _own_labels(verdict: Path, method: str) -> dict[int, str]:
    """Give the user's label for each cluster, if a partition of theirs is described."""
    table = verdict / "own_clusters.tsv"
    rows = read_rows(table) if table.exists() else []
    return {int(row["cluster"]): row["label"] for row in rows if row["method"] == method}


def _advised(verdict: Path, name: str | None) -> dict[str, list[str | None]]:
    """Give the merged labels of the user's partition that is advised, if one is."""
    if not name:
        return {}
    rows = [row for row in read_rows(verdict / "merged_partitions.tsv") if row["method"] == name]
    return {name: [None if row["merged"] == "NA" else row["merged"] for row in rows]}


if __name__ == "__main__":
    run(main)
