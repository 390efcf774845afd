"""Time the target `coclustering` beside ConsensusClusterPlus, on the same simulated matrix.

Ours is the whole process for all runs. The peer is timed on a few runs and on more, and the
line through the two is extended; its reading and plotting are left out. The case `features`
is average link on 80% of the features, and `cores` sets one core beside several.
"""

import subprocess
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from harness import timed_run, write_matrix

LARGEST_K = 10
# Our method, the peer's clusterAlg, the share of features, and the peer's two numbers of runs.
CASES: dict[str, tuple[dict[str, Any], str, float, tuple[int, int]]] = {
    "average": ({"algorithm": "average"}, "hc", 1, (10, 60)),
    "pam": ({"algorithm": "pam"}, "pam", 1, (5, 30)),
    "kmeans": ({"algorithm": "kmeans", "starts": 1}, "km", 1, (2, 12)),
    "features": ({"algorithm": "average"}, "hc", 0.8, (2, 8)),
}


def time_ours(matrix: Path, method: dict[str, Any], cores: int, **resampling: float) -> float:
    config = {
        "input": {"matrix": str(matrix)},
        "preprocess": "none",
        "methods": [method],
        "k": {"max": LARGEST_K},
        "resampling": resampling,
    }
    with TemporaryDirectory() as folder:
        return timed_run(config, Path(folder, "results"), "coclustering", cores).seconds


def time_peer(matrix: Path, algorithm: str, runs: int, share: float) -> float:
    arguments = [Path(__file__).with_name("peer.R"), matrix, algorithm, runs, LARGEST_K, share]
    done = subprocess.run(["Rscript", *map(str, arguments)], check=True, capture_output=True)
    return float(done.stdout)


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice([*CASES, "cores"]))
@click.option("--samples", default=1000, show_default=True)
@click.option("--features", default=2000, show_default=True)
@click.option("--runs", default=1000, show_default=True)
@click.option("--cores", default=2, show_default=True)
def main(cases: list[str], samples: int, features: int, runs: int, cores: int) -> None:
    print("| Method | ConsensusClusterPlus | coassign | Ratio |\n|---|---|---|---|")
    with TemporaryDirectory() as folder:
        matrix = write_matrix(Path(folder, "matrix.tsv"), samples, features)
        for name in filter(CASES.__contains__, cases or CASES):
            method, algorithm, share, (few, more) = CASES[name]
            time_ours(matrix, method, cores, runs=runs)  # Compiles the kernels.
            ours = median(
                time_ours(matrix, method, cores, runs=runs, feature_fraction=share)
                for _ in range(3)
            )
            short, long = (time_peer(matrix, algorithm, count, share) for count in (few, more))
            peer = short + (long - short) / (more - few) * (runs - few)
            print(f"| {name} | {peer:,.0f} s | {ours:.1f} s | {peer / ours:.0f} x |", flush=True)
        if "cores" in (cases or ["cores"]):
            one, all_ = (time_ours(matrix, CASES["pam"][0], n, runs=10 * runs) for n in (1, cores))
            print(f"{10 * runs:,} PAM runs: {one:.0f} s on one core, {all_:.0f} s on {cores}.")


if __name__ == "__main__":
    main()
