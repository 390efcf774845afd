"""Set the solutions beside the known classes and each other, and test for a tendency to cluster."""

from pathlib import Path

from coassign.store.archives import read_points
from coassign.store.clusterings import read_clusterings
from coassign.store.datasets import read_annotation
from coassign.store.files import read_rows
from coassign.store.folders import atomic_folder
from coassign.store.tables import add_rows, write_tables
from coassign.validation.comparisons import agreement_tables, pareto_tables
from coassign.validation.resemblance import resemblances
from coassign.validation.tendency import tendency_tables
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec,
    matrix: Path,
    annotation: Folder,
    reduced: list[Folder],
    validated: list[Folder],
    output: Path,
) -> None:
    (samples, points), seed = read_points(matrix), spec["seed"]
    clusterings = list(read_clusterings(*reduced, with_runs=False))
    indices = (
        {**row, **{key: float(row[key].replace("NA", "nan")) for key in ("value", "noise_share")}}
        for part in validated
        for row in read_rows(part / "indices.tsv")
    )
    methods = {each["name"]: (each["algorithm"], each["distance"]) for each in spec["methods"]}
    with atomic_folder(output) as folder:
        write_tables(folder, agreement_tables(clusterings, read_annotation(annotation).sheet, seed))
        write_tables(folder, pareto_tables(indices, spec["pareto"]))
        values = points.copy_of(points.with_every_view).values
        add_rows(folder, "resemblance", resemblances(values, methods))
        write_tables(folder, tendency_tables(points, samples, seed, spec["nulls"]["datasets"]))


if __name__ == "__main__":
    run(main)
