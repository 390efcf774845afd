"""Give the answer, with its solution, its warnings and its tables."""

from itertools import chain
from pathlib import Path

from coassign.partitions.advice import Advice
from coassign.profiling.cautions import as_rows, cautions, study_cautions
from coassign.profiling.technical import associations, technical_tables
from coassign.store.answers import write_answer
from coassign.store.archives import read_clustered
from coassign.store.clusterings import read_clusterings
from coassign.store.datasets import read_annotation
from coassign.store.files import atomic_folder, read_json, read_sealed, write_json
from coassign.store.layout import FEATURE_INFO, STORED_ANSWER, VERDICT
from coassign.store.tables import write_matrices, write_tables
from coassign.transfer.sensitivity import Repeats
from coassign.verdict.answer import Assessment
from coassign.verdict.summary import Verdict
from coassign.verdict.tables import candidate_of, verdict_tables
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec,
    matrix: Path,
    annotation: Folder,
    test: Path,
    reduced: list[Folder],
    variants: list[Path],
    judged: Path | None,
    output: Path,
) -> None:
    tested, data = read_sealed(test) | {"method": spec["method"]}, read_clustered(matrix)
    found = Assessment.of_record(tested.pop("found"))
    clusterings = {each.method: each for each in read_clusterings(*reduced)}
    study = read_annotation(annotation)
    advice = Advice(read_sealed(judged) if judged else {}, clusterings, study.sheet)
    candidate = candidate_of(found, spec, clusterings, advice.candidates())
    verdict = Verdict(found, tested, candidate, data, study)
    repeats = Repeats(verdict, {each["variant"]: each for each in map(read_sealed, variants)})
    info = read_json(annotation / FEATURE_INFO)
    links = associations(study.sheet, candidate.labels, data.units, tested["seed"])
    own = cautions(verdict, links, clusterings, spec["seeks"])
    warnings = as_rows(chain(own, study_cautions(verdict, info, links), repeats.cautions()))
    content = verdict.content() | {"warnings": warnings}
    content |= {"own_partitions": advice.content()} if judged else {}
    theirs = advice.tables(data.matrix.samples, candidate.method if verdict.levels else None)
    with atomic_folder(output) as folder:
        write_json(folder / VERDICT, content)
        write_answer(folder / STORED_ANSWER, verdict.answer)
        write_tables(folder, chain(verdict_tables(verdict), theirs, repeats.tables()))
        write_tables(folder, technical_tables(links, study.sheet, candidate.labels))
        if spec["export"] and (runs := candidate.runs) is not None:
            write_matrices(folder, candidate.method, candidate.k, runs, data.matrix.samples)


if __name__ == "__main__":
    run(main)
