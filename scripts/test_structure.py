"""Test the matrix or a variant for structure, and find its clusters or its gradient."""

from dataclasses import asdict
from pathlib import Path

from coassign.store.archives import read_blocks, read_clustered, read_matrix, write_record
from coassign.store.datasets import read_annotation
from coassign.store.layout import WIDE
from coassign.verdict.cohort import cohort_of
from coassign.verdict.conclusion import Conclusion
from coassign.verdict.finding import find, headline
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec, matrix: Path, annotation: Folder | None, nulls: list[Path], output: Path
) -> None:
    data = read_clustered(matrix)
    test = {key: spec[key] for key in ("ks", "seed", "level", "null_datasets")}
    if spec["variant"]:
        write_record(output, {"variant": spec["variant"], **headline(data, **test)})
        return
    found = find(cohort_of(data), read_blocks(nulls), test["ks"], test["seed"], test["level"])
    write_record(output, test | {"found": asdict(found)})
    # The sheet reaches only this line, and so is no part of the output's path.
    assert annotation
    study, measured = read_annotation(annotation), read_matrix(annotation / WIDE)
    sentence = Conclusion.automatic(found, test, data, study, measured).sentence
    print(f"  The verdict: {sentence} Any warnings follow.", flush=True)


if __name__ == "__main__":
    run(main)
