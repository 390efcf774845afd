"""Give the answer, with its solution, its warnings and its tables."""

from collections.abc import Iterator
from pathlib import Path

from coassign.arrays import Ints
from coassign.coclustering.solutions import chosen_partition
from coassign.partitions.advice import Advice
from coassign.profiling.cox_cautions import survival_cautions
from coassign.settings.procedure import Clusterer
from coassign.store.answers import write_answer
from coassign.store.archives import read_clustered, read_matrix, read_points, read_record, read_runs
from coassign.store.clusterings import read_clusterings
from coassign.store.datasets import read_annotation
from coassign.store.files import read_json
from coassign.store.folders import atomic_folder
from coassign.store.layout import FEATURE_INFO, STORED_ANSWER, VERDICT, WIDE
from coassign.store.tables import write_matrices, write_tables
from coassign.store.verdicts import write_verdict
from coassign.verdict.answer import Finding
from coassign.verdict.conclusion import Conclusion
from coassign.verdict.summary import Summary
from coassign.verdict.tables import grouping_of
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec,
    matrix: Path,
    annotation: Folder,
    test: Path,
    reduced: list[Folder],
    variants: list[Path],
    others: list[Path],
    resampled: list[Path],
    judged: Path | None,
    output: Path,
) -> None:
    tested, data = read_record(test) | {"method": spec["verdict_method"]}, read_clustered(matrix)
    found = Finding.of_record(tested.pop("found"))
    clusterings = {each.method: each for each in read_clusterings(*reduced)}
    study = read_annotation(annotation)
    advice = Advice(read_record(judged) if judged else {}, clusterings, study.sheet, study.nouns[0])
    grouping = grouping_of(
        found, tested | {"use": spec["verdict"]["use"]}, clusterings, advice.groupings()
    )
    summary = Summary(found, tested, grouping, data, study)
    repeated = {each["variant"]: each for each in map(read_record, variants)}
    chosen = _on_variants(Clusterer(**spec["used"]), others, resampled) if spec["used"] else ()
    refits = dict(zip(repeated, chosen, strict=False))
    features, samples = read_json(annotation / FEATURE_INFO), data.matrix.samples
    measured = read_matrix(annotation / WIDE)
    on_survival = survival_cautions(summary.answer, study.sheet, data.units)
    seeks = spec["seeks"]
    conclusion = Conclusion(summary, measured, features, clusterings, seeks, repeated, refits)
    verdict = conclusion.verdict(advice.recommendation(grouping.method), on_survival)
    with atomic_folder(output) as folder:
        write_verdict(folder / VERDICT, verdict)
        write_answer(folder / STORED_ANSWER, summary.answer)
        write_tables(folder, conclusion.tables())
        write_tables(folder, advice.tables(samples, grouping.method if summary.levels else None))
        if spec["export"] and grouping.runs is not None:
            write_matrices(folder, grouping.method, grouping.k, grouping.runs, samples)


def _on_variants(chosen: Clusterer, matrices: list[Path], shards: list[Path]) -> Iterator[Ints]:
    """Give the chosen grouping on each variant's matrix. Each has equally many `shards` in turn."""
    for place, matrix in enumerate(matrices):
        each = len(shards) // len(matrices)
        runs = read_runs(shards[place * each :][:each]) if shards else None
        yield chosen_partition(read_points(matrix, chosen)[1], chosen, runs)


if __name__ == "__main__":
    run(main)
