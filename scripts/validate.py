"""Score one method's solutions, and compare the scores with those of its null data."""

from pathlib import Path

from coassign.store.archives import read_null_scores, read_points
from coassign.store.clusterings import read_clusterings
from coassign.store.folders import atomic_folder
from coassign.store.summaries import read_summaries
from coassign.store.tables import write_tables
from coassign.validation.scores import Solutions, Trial
from coassign.validation.tables import validation_tables
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, matrix: Path, reduced: Folder, nulls: list[Path], output: Path) -> None:
    # Clusterings made elsewhere have no trial: their algorithm is not known.
    trial = Trial.from_spec(spec["trial"]) if spec["trial"] else None
    samples, points = read_points(matrix, trial.clusterer if trial else None)
    counted = {k: summary.histogram for k, summary in read_summaries(reduced).items()}
    scores = read_null_scores(nulls, spec["scores"]) if nulls else {}
    with atomic_folder(output) as folder:
        for each in read_clusterings(reduced):
            solutions = Solutions(points, each.fits, each.runs, trial, spec["own"], counted)
            tables = validation_tables(each.method, solutions, spec["indices"], samples, scores)
            write_tables(folder, tables)


if __name__ == "__main__":
    run(main)
