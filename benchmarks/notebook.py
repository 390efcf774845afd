"""Time ConsensusClustering beside Python's other packages, a plain loop, and the command.

`peers` needs `pip install pyckmeans consensusclustering`. Our k-means is timed on all runs. Each
slower contender is timed on two short jobs, and the line through the two is extended. With
`--clock cpu`, the seconds of all threads and child processes are added up. That misses the
command's jobs, which are not its children, and so understates those ratios.
"""

import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import click
import numpy as np
import psutil
from harness import timed_run, write_matrix
from sklearn.cluster import KMeans

import coassign

KS = range(2, 11)
CASES = ("peers", "estimator", "command")
_FIRST_FIT = """
import coassign, numpy, sys
coassign.ConsensusClustering().fit(numpy.load(sys.argv[1]))
"""


def cpu_seconds() -> float:
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [own, *own.children(recursive=True)])


class Timer:
    def __init__(self, clock: Callable[[], float], runs: int) -> None:
        self._clock, self.runs = clock, runs

    def once(self, job: Callable[..., Any], *arguments: Any) -> float:
        start = self._clock()
        job(*arguments)
        return self._clock() - start

    def usual(self, job: Callable[..., Any], *arguments: Any) -> float:
        """Give the median of three, of which the first may have to compile."""
        return median(self.once(job, *arguments) for _ in range(3))

    def extended(self, job: Callable[[int], Any], few: int, more: int) -> float:
        short, long = self.once(job, few), self.once(job, more)
        return short + (long - short) / (more - few) * (self.runs - few)


def row(what: str, theirs: float, ours: float) -> None:
    print(f"| {what} | {theirs:,.1f} s | {ours:,.2f} s | {theirs / ours:,.1f} x |", flush=True)


def peers(X: Any, timer: Timer) -> None:
    model = coassign.ConsensusClustering("kmeans", KS, runs=timer.runs, options={"starts": 1})

    def every_c() -> None:
        model.fit(X)
        for k in KS:
            model.C(k)

    def pyckmeans(runs: int) -> None:
        peer = import_module("pyckmeans").MultiCKMeans(KS, runs, 0.8, 1.0, n_init=1)
        peer.fit(X)
        peer.predict(X)

    def consensusclustering(runs: int) -> None:
        kind = import_module("consensusclustering").ConsensusClustering
        with np.errstate(invalid="ignore"):
            kind(KMeans(n_init=1), KS[0], KS[-1], runs, 0.8).fit(X)

    seconds, verdict = timer.usual(every_c), timer.once(lambda: model.labels_)
    for peer, few, more in ((pyckmeans, 2, 8), (consensusclustering, 1, 3)):
        import_module(peer.__name__)
        theirs = timer.extended(peer, few, more)
        row(f"C at every k by our k-means, beside `{peer.__name__}`", theirs, seconds)
        row("The same, and the verdict's choice of k", theirs, seconds + verdict)


def estimator(X: Any, timer: Timer) -> None:
    def ours(runs: int) -> None:
        coassign.ConsensusClustering(KMeans(n_init=1), KS, runs=runs).fit(X)

    def loop(runs: int) -> None:
        rng = np.random.default_rng(1)
        for run in range(runs):
            drawn = X[rng.permutation(len(X))[: int(0.8 * len(X))]]
            for k in KS:
                KMeans(k, n_init=1, random_state=run).fit(drawn)

    ours(16)  # Starts the worker processes, whose start would otherwise flatten the line.
    theirs, seconds = timer.extended(loop, 2, 14), timer.extended(ours, 16, 40)
    row("scikit-learn's `KMeans`, beside a loop that only fits it", theirs, seconds)


def command(folder: Path, timer: Timer) -> None:
    X = coassign.read_matrix(matrix := write_matrix(folder / "small.tsv", 100, 2000))
    np.save(saved := folder / "small.npy", X)
    config = {"input": {"matrix": str(matrix)}, "preprocess": "none", "methods": ["kmeans"]}
    warm = timer.usual(coassign.ConsensusClustering().fit, X)
    chosen = timer.usual(coassign.ConsensusClustering().fit_predict, X)
    first = timer.once(subprocess.check_call, [sys.executable, "-c", _FIRST_FIT, saved])
    theirs = min(timer.once(timed_run, config, folder / name, "coclustering") for name in "ab")
    row("`fit` on 100 x 2,000, beside `coassign run -- coclustering`", theirs, warm)
    row("The same, and the verdict's choice of k", theirs, chosen)
    row("`fit` in a new Python process, with its imports", theirs, first)


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(CASES))
@click.option("--runs", default=1000, show_default=True)
@click.option("--clock", type=click.Choice(["wall", "cpu"]), default="wall", show_default=True)
def main(cases: list[str], runs: int, clock: str) -> None:
    timer = Timer(perf_counter if clock == "wall" else cpu_seconds, runs)
    print("| Job | The other | `ConsensusClustering` | Ratio |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        large = write_matrix(Path(folder, "large.tsv"), 1000, 2000)
        X = np.ascontiguousarray(coassign.read_matrix(large))
        for case in filter((cases or CASES).__contains__, CASES):
            if case == "command":
                command(Path(folder), timer)
            else:
                {"peers": peers, "estimator": estimator}[case](X, timer)


if __name__ == "__main__":
    main()
