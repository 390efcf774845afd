"""Time whole analyses of several sizes, and set each job's use beside what it asked for."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from harness import EXAMPLE, Run, sheet_of, timed_run, write_matrix

from coassign.registry.algorithms import ALGORITHMS


def one_start(runs: int) -> dict[str, Any]:
    return {
        "methods": [{"algorithm": "kmeans", "starts": 1}],
        "k": {"max": 10},
        "resampling": {"runs": runs, "runs_per_shard": runs // 2},
    }


EVERY_ALGORITHM = {
    "methods": list(ALGORITHMS),
    "k": {"max": 4},
    "resampling": {"runs": 20},
    "nulls": {"datasets": 19},
}
SINGLE_CELLS = {
    "input": {"partitions": ["group"]},
    "methods": [{"algorithm": "leiden", "resolution": 0.5}],
    "k": [4],
    "resampling": {"runs": 20, "runs_per_shard": 10},
}
# Samples, features, target and config.
CASES: dict[str, tuple[int, int, str, dict[str, Any]]] = {
    "example": (0, 0, "all", {}),
    "200": (200, 2000, "all", {}),
    "1000": (1000, 2000, "all", {}),
    "battery": (128, 500, "all", EVERY_ALGORITHM),
    "10000": (10_000, 50, "all", SINGLE_CELLS),
    "100000": (100_000, 50, "all", SINGLE_CELLS),
    "base": (500, 2000, "coclustering", one_start(1000)),
    "samples": (5000, 2000, "coclustering", one_start(1000)),
    "features": (500, 20_000, "coclustering", one_start(1000)),
    "runs": (500, 2000, "coclustering", one_start(10_000)),
}


def shares_of_requests(run: Run) -> tuple[float, float]:
    """The largest share of its memory, and of its time, that any job used."""
    # The other rules ask by the size of their input files.
    jobs = run.jobs[~run.jobs.rule.str.match("fingerprint|prepare|check_settings|extract_|publish")]
    return (jobs.max_rss / jobs.mem_mb).max(), (jobs.s / 60 / jobs.runtime).max()


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--by-rule", is_flag=True, help="Also show each rule's time and memory.")
def main(cases: list[str], by_rule: bool) -> None:
    print("| Case | Time | Rerun | Largest job | Memory used | Time used | Page |")
    for name in cases or CASES:
        samples, features, target, config = CASES[name]
        with TemporaryDirectory() as folder:
            if samples:
                matrix = write_matrix(Path(folder, "matrix.tsv"), samples, features)
                files = {"matrix": str(matrix), "sample_sheet": str(sheet_of(matrix))}
                config = config | {"input": config.get("input", {}) | files, "preprocess": "none"}
            else:
                config = EXAMPLE
            run, rerun = (timed_run(config, Path(folder, "results"), target) for _ in range(2))
            page = sum(each.stat().st_size for each in Path(folder).glob("results/report.html"))
        memory, time = shares_of_requests(run)
        print(
            f"| {name} | {run.seconds:.0f} s | {rerun.seconds:.1f} s | "
            f"{run.jobs.max_rss.max():,.0f} MB | {memory:.0%} | {time:.0%} | {page / 1e6:.1f} MB |",
            flush=True,
        )
        if by_rule:
            print(
                run.jobs.groupby("rule").agg({"s": "sum", "max_rss": "max"}).round().T.to_string()
            )


if __name__ == "__main__":
    main()
