"""Measure the time and memory of a study of single cells, as in docs/performance.md."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd

_RUN = "run --partitions coarse,right,fine --technical batch --cores {cores}"
CASES = {
    "check": "check",
    "adjust": "check --adjust batch",
    "embedding": f"{_RUN} --layer X_pca --outdir embedding",
    "counts": f"{_RUN} --outdir counts",
}


def measured(words: str, file: Path) -> str:
    """Give the time, and the memory of the command. Its forked jobs keep their own records."""
    command = [sys.executable, "-m", "coassign", *words.split(), str(file)]
    start = perf_counter()
    process = subprocess.Popen(command, cwd=file.parent, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"coassign {words} failed.")
    return f"{perf_counter() - start:.0f} s, {used.ru_maxrss * 1024 / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--cells", default="30000")
    parser.add_argument("--cores", default="2")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts at its parent's.
        file, simulator = Path(folder, "cells.h5ad"), Path(__file__).with_name("simulate_cells.py")
        subprocess.run([sys.executable, simulator, given.cells, file], check=True)
        for case in given.cases:
            print(f"{case}: {measured(CASES[case].format(cores=given.cores), file)}", flush=True)
            if logs := list(Path(folder, case, "logs").glob("*/**/*.benchmark.tsv")):
                rules = [log.relative_to(folder).parts[2] for log in logs]
                jobs = pd.concat([pd.read_csv(log, sep="\t") for log in logs], keys=rules)
                print(jobs.groupby(level=0).agg({"cpu_time": "sum", "max_rss": "max"}).round())
        for table in Path(folder).glob("*/tables/own_partitions.tsv"):
            print(table.read_text())


if __name__ == "__main__":
    main()
