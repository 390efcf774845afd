"""Put one block of null data sets through the methods that can share them, and the indices."""

from pathlib import Path

from coassign.store.archives import (
    null_scores_among,
    read_null_scores,
    read_points,
    write_null_scores,
)
from coassign.validation.nulls import score_block
from coassign.validation.scores import Trial
from coassign.workflow.script import Spec, run


def main(spec: Spec, matrix: Path, first: list[Path], output: Path, threads: int) -> None:
    model, block = spec["model"], range(spec["start"], spec["stop"])
    # A method's scores do not depend on the other methods, so any that it got beside others hold.
    found = null_scores_among(output.parents[2].glob(f"*/{model}/{output.name}"))
    if new := [key for key in spec["trials"] if key not in found]:
        trials = [Trial.from_spec(spec["trials"][key]) for key in new]
        _, points = read_points(matrix, trials[0].clusterer)
        earlier = [list(read_null_scores(first, key).values()) for key in new]
        scores = score_block(
            points, trials, model, block, earlier if spec["stop_early"] else None, threads
        )
        found |= zip(new, scores, strict=True)
    write_null_scores(output, {key: found[key] for key in spec["trials"]}, model, block.start)


if __name__ == "__main__":
    run(main)
