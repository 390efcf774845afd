"""Print how often the verdict is right on simulations, as the tables of docs/verdict.md.

Seeds below 7,000 served to develop the rule, so figures are reported from 7,000 on.
"""

import argparse
from time import process_time

import numpy as np
from accuracy_peers import PEERS
from scipy.stats import spearmanr
from simulate import DESIGNS, Study, draw, modules
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from coassign import assess, separation
from coassign.clustering.algorithms.kmeans import kmeans
from coassign.clustering.points import Points

IN_ORDER = 0.9
"""The rank correlation with the true time from which a gradient's order counts as right."""
# Designs that cost more than they tell get this share of the sets.
SHARES = {
    **dict.fromkeys(["with outliers", "along a gradient", "skewed clusters", "on an arc"], 0.5),
    **dict.fromkeys(["marked by 0/1 calls", "a quarter further apart"], 0.5),
    **dict.fromkeys(["ten large factors", "behind ten large factors", "with a group of two"], 0.5),
    **dict.fromkeys(["300 to 2,000 samples", "20 x 6"], 0.1),
    **dict.fromkeys(["Long", "Square, side 10", "Square, side 7"], 0.05),
}


def without_clusters(study: Study, seed: int, datasets: int) -> list[bool]:
    """Clusters claimed; a gradient named, in order if that is known; k-means' halves apart."""
    result = assess(study.values, seed, study.units, datasets=datasets)
    named = result.position is not None
    if named and study.time is not None:
        named = abs(spearmanr(result.position, study.time, nan_policy="omit")[0]) >= IN_ORDER
    halves = kmeans(Points(study.values))(2, np.random.default_rng(seed))
    pair = separation(study.values, halves, unit=study.units, seed=seed, datasets=datasets)
    return [result.status == "structure", named, bool(pair["apart"].any())]


def with_clusters(study: Study, seed: int, datasets: int) -> list[float]:
    """Structure; the exact k as the headline; at some level; a second level; adjusted Rand."""
    result = assess(study.values, seed, study.units, datasets=datasets)
    ks = [labels.max() for labels in result.levels]
    rand = adjusted_rand_score(study.truth, result.labels)
    return [result.status == "structure", result.k == study.k, study.k in ks, len(ks) > 1, rand]


def peers_k(study: Study, seed: int) -> list[int]:
    rng, ks = np.random.default_rng(seed), list(range(2, min(9, int(0.8 * len(study.values)))))
    return [peer(study.values, ks, rng) for peer in PEERS.values()]


def simulated(design: str, seeds: range, datasets: int, peer_sets: int) -> list[str]:
    """The sets, our counts, and how often each peer claims clusters or else gives the exact k."""
    ours, peers = [], []
    for seed in seeds:
        study = draw(design, seed)
        judge = without_clusters if study.truth is None else with_clusters
        ours.append(judge(study, seed, datasets))
        if seed - seeds.start < peer_sets:
            peers.append([(k == study.k) == (study.k > 1) for k in peers_k(study, seed)])
    totals = np.sum(ours, axis=0)
    return [
        str(len(seeds)),
        *(f"{total:.0f}" for total in totals[:4]),
        *(f"{total / len(seeds):.2f}" for total in totals[4:]),
        *(f"{total}/{len(peers)}" for total in map(sum, zip(*peers, strict=True))),
    ]


def seconds(samples: int, features: int, clusters: int) -> float:
    rng = np.random.default_rng(0)
    assess(np.vstack([modules(rng, 20)[:, :200] + shift for shift in (0, 3)]))  # Compiles.
    centres = 0.3 * rng.normal(size=(clusters, features))
    values = rng.normal(size=(samples, features)) + centres[np.arange(samples) % clusters]
    start = process_time()
    assess(values)
    return process_time() - start


def show(name: str, cells: list[str]) -> None:
    print("|", " | ".join([name, *cells]), "|", flush=True)


def main() -> None:
    parts = ["time", *DESIGNS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="PART")
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--datasets", type=int, default=39, help="null data sets in each test")
    parser.add_argument("--peer-sets", type=int, default=0)
    parser.add_argument("--first-seed", type=int, default=7000)
    arguments = parser.parse_args()
    first = arguments.first_seed
    for part in arguments.only:
        if part == "time":
            for shape in (100, 1000), (2000, 2000):
                times = [f"{seconds(*shape, clusters):.1f} s" for clusters in (1, 4)]
                show("{:,} x {:,}".format(*shape), times)
        else:
            sets = range(first, first + max(1, round(arguments.sets * SHARES.get(part, 1))))
            show(part, simulated(part, sets, arguments.datasets, arguments.peer_sets))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
