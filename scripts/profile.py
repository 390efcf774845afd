"""Describe the answer: its markers and signature, and the sheet's columns beside it."""

from functools import cache
from pathlib import Path

from coassign.profiling.dots import dot_tables
from coassign.profiling.enrichment import enrichment_tables
from coassign.profiling.handover import Handover
from coassign.profiling.members import member_files
from coassign.profiling.rankings import Rankings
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
    # Markers and gene sets share it, and with neither it is not read.
    wide = cache(lambda: expression or read_matrix(annotation / WIDE))
    with atomic_folder(output) as folder:
        write_tables(folder, sheet_tables(answer, study.sheet, data.units, spec["seed"], method))
        if expression:
            write_tables(folder, dot_tables(expression, info, answer.clusters, advised, labels))
        # Any split of noise has markers, so only a grouping that is described gets them.
        if (clusters := answer.clusters) is not None and study.of_samples is not None:
            for name, text in member_files(data.matrix.samples, clusters, info).items():
                write_text(folder / "markers" / name, text)
        elif clusters is not None:
            clustered, limits = data.matrix.features, study.detection_limits
            ranked = Rankings(wide(), clusters, info, clustered, study.views, limits, labels)
            write_tables(folder, ranked.tables())
            for name, text in ranked.files():
                write_text(folder / "markers" / name, text)
            short = Handover(wide(), clusters, data.units, info, clustered, study.views)
            if short.found:
                write_tables(folder, iter([("signature", short.found.rows())]))
                write_rows(folder / "signature/centroids.tsv", list(short.centroids(labels)))
                about = short.about(study.preprocessing, study.views, study.notes)
                write_text(folder / "signature/README.txt", about)
        if sets := read_gene_sets(annotation):
            write_tables(folder, enrichment_tables(sets, answer, study, wide(), info, labels))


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
