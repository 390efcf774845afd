"""Score one method's solutions, and compare the scores with those of its null data."""

from dataclasses import replace
from pathlib import Path

from coassign.store.archives import read_null_scores, read_points
from coassign.store.clusterings import read_clusterings
from coassign.store.files import digest
from coassign.store.folders import atomic_folder
from coassign.store.summaries import read_summaries
from coassign.store.tables import write_tables
from coassign.validation.scores import Solutions, Trial
from coassign.validation.tables import (
    index_tables,
    null_tables,
    silhouette_tables,
    stability_tables,
)
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, matrix: Path, reduced: Folder, nulls: list[Path], output: Path) -> None:
    # Clusterings made elsewhere have no trial: their algorithm is not known.
    trial = Trial.from_spec(spec["trial"]) if spec["trial"] else None
    samples, points = read_points(matrix, trial.clusterer if trial else None)
    counted = {k: summary.histogram for k, summary in read_summaries(reduced).items()}
    with atomic_folder(output) as folder:
        for each in read_clusterings(reduced):
            if trial and trial.clusterer.finds_its_own_k and each.fits:
                trial = replace(
                    trial, clusterer=replace(trial.clusterer, ks=list(each.fits.labels))
                )
            # A headline past the range of k has no refits and no null data to be scored with.
            scored = each.at(trial.clusterer.ks) if trial else each
            solutions = Solutions(points, scored.fits, scored.runs, trial, spec["own"], counted)
            write_tables(folder, index_tables(each.method, solutions, spec["indices"], samples))
            for solution in Solutions(points, each.fits, None).at_each_k():
                if solution.k not in solutions.ks:
                    write_tables(folder, silhouette_tables(each.method, solution, samples))
            write_tables(folder, stability_tables(each, samples))
            if trial:
                null_scores = read_null_scores(nulls, digest(spec["trial"]))
                write_tables(folder, null_tables(each.method, solutions, trial, null_scores))


if __name__ == "__main__":
    run(main)
