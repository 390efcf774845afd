"""Time default runs beside those of another commit. CASES are all of them, unless you name some.

PYTHON is the interpreter of an environment in which that commit is installed. A number is that of
the samples, `genes` clusters 2,000 genes of 24 samples, `compiling` is what that adds to a first
run of 24 samples, and `rerun` gives a finished run of 200 another `verdict.use`.
"""

import os
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from unittest.mock import patch

import click
from harness import EXAMPLE, Run, timed_run, write_matrix

CASES = ["example", "24", "200", "1000", "4000", "genes", "compiling", "rerun"]
SAMPLES = {"genes": 24, "compiling": 24, "rerun": 200}
FEATURES = 2000
FEW_REPEATS = {
    "k": [2, 3],
    "resampling": {"runs": 30},
    "nulls": {"datasets": 2, "runs": 2},
    "verdict": {"datasets": 19},
    "left_out_features": 2,
}


@cache
def config_of(case: str, folder: Path) -> dict[str, Any]:
    if case == "example":
        return dict(EXAMPLE)
    matrix = write_matrix(folder / f"{case}.tsv", SAMPLES.get(case) or int(case), FEATURES)
    clustered = {"cluster": "features"} if case == "genes" else {}
    return {"input": {"matrix": str(matrix)}, "preprocess": "none", **clustered}


def time_case(case: str, folder: Path, target: str, python: str) -> Run:
    config, own = config_of(case, folder), Path(mkdtemp(dir=folder))
    if case == "compiling":
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(own / "kernels")):
            first, second = (timed_run(config, own / name, target, python=python) for name in "ab")
        return Run(first.seconds - second.seconds, first.jobs)
    run = timed_run(config, own / "results", target, python=python)
    if case == "rerun":
        chosen = config | {"verdict": {"use": {"method": "kmeans", "k": 3}}}
        return timed_run(chosen, own / "results", target, python=python)
    return run


@click.command(help=__doc__)
@click.argument("python", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("cases", nargs=-1, type=click.Choice(CASES))
@click.option("--target", type=click.Choice(["all", "verdict"]), default="all", show_default=True)
@click.option("--by-rule", is_flag=True, help="Also show the seconds of each of our rules.")
def main(python: Path, cases: list[str], target: str, by_rule: bool) -> None:
    print("| Case | Theirs | Ours | Ratio | Their largest job | Ours |")
    pythons = str(python.absolute()), sys.executable
    with TemporaryDirectory() as name:
        folder = Path(name)
        for side, each in enumerate(pythons):  # Compiles the kernels, those of large studies too.
            timed_run(config_of("320", folder) | FEW_REPEATS, folder / f"warm_{side}", python=each)
        for case in cases or CASES:
            theirs, ours = (time_case(case, folder, target, each) for each in pythons)
            print(
                f"| {case} | {theirs.seconds:.1f} s | {ours.seconds:.1f} s "
                f"| {theirs.seconds / ours.seconds:.2f} x | {theirs.jobs.max_rss.max():.0f} MB "
                f"| {ours.jobs.max_rss.max():.0f} MB |",
                flush=True,
            )
            if by_rule:
                print(ours.jobs.groupby("rule").s.sum().sort_values().round(1).to_string())


if __name__ == "__main__":
    main()
