"""Test the matrix or a variant for structure, and find its clusters or its gradient."""

from dataclasses import asdict
from pathlib import Path

from coassign.store.archives import read_blocks, read_clustered, write_record
from coassign.verdict.cohort import cohort_of
from coassign.verdict.finding import find, headline
from coassign.workflow.script import Spec, run


def main(spec: Spec, matrix: Path, nulls: list[Path], output: Path) -> None:
    data = read_clustered(matrix)
    test = {key: spec[key] for key in ("ks", "seed", "level", "null_datasets")}
    if spec["variant"]:
        write_record(output, {"variant": spec["variant"], **headline(data, **test)})
        return
    found = find(cohort_of(data), read_blocks(nulls), test["ks"], test["seed"], test["level"])
    write_record(output, test | {"noun": spec["noun"], "found": asdict(found)})
    sentence = found.sentence.replace("sample", spec["noun"])
    print(f"  The verdict: {sentence} Any warnings follow.", flush=True)


if __name__ == "__main__":
    run(main)
