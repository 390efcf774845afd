"""Put one block of null data sets through the methods that can share them, and the indices."""

from pathlib import Path

from coassign.store.archives import read_null_scores, read_points, write_null_scores
from coassign.validation.nulls import score_block
from coassign.validation.scores import Trial
from coassign.workflow.script import Spec, run


def main(spec: Spec, matrix: Path, first: list[Path], output: Path, threads: int) -> None:
    keys, trials = spec["trials"], list(map(Trial.from_spec, spec["trials"].values()))
    _, points = read_points(matrix, trials[0].clusterer)
    block = range(spec["start"], spec["stop"])
    earlier = [list(read_null_scores(first, key).values()) for key in keys]
    found = score_block(
        points, trials, spec["model"], block, earlier if spec["stop_early"] else None, threads
    )
    write_null_scores(output, dict(zip(keys, found, strict=True)), spec["model"], block.start)


if __name__ == "__main__":
    run(main)
