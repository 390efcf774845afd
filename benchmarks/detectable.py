"""Print how often two equal groups are found at the distance that a "none" calls detectable.

The distance comes from one study without clusters. The groups are then put into a fresh study of
the same population, of the same size or twice it, along a random direction. Seeds below 7,000
served to develop the estimate.
"""

import argparse
import warnings
from collections import Counter

import numpy as np
from numpy.random import Generator
from simulate import Background, counts, gaussian_factors, independent, modules
from threadpoolctl import threadpool_limits

from coassign import assess
from coassign.arrays import Floats
from coassign.streams import stream
from coassign.verdict.cohort import Cohort
from coassign.verdict.evidence import null_statistics, weigh

POPULATIONS: dict[str, Background] = {
    "Independent": independent,
    "Correlated modules": modules,
    "Gaussian factors": gaussian_factors,
    "Counts with uneven depth": counts,
    "5 to 30 features": lambda rng, size: rng.normal(size=(size, rng.integers(5, 31))),
}
CLOSER = 2 / 3


def is_found(values: Floats, distance: float, rng: Generator, datasets: int) -> bool:
    direction = rng.normal(size=values.shape[1])
    shift = distance * direction / np.linalg.norm(direction)
    cohort = Cohort(values + np.outer(np.arange(len(values)) % 2, shift), None)
    return weigh(cohort, null_statistics(cohort, 1, range(datasets)), 0.05).status == "structure"


def simulated(population: str, seeds: range, datasets: int) -> Counter[str]:
    found: Counter[str] = Counter()
    for seed in seeds:
        rng = stream(seed, "detectable", population)
        size = int(np.exp(rng.uniform(np.log(8), np.log(150))))
        values = POPULATIONS[population](rng, 4 * size)
        study, same, twice = np.split(values, [size, 2 * size])
        test = assess(study, datasets=datasets).evidence
        if test.detectable is None or test.detectable_doubled is None:
            continue
        unit = np.sqrt(study.var(axis=0, ddof=1).mean())
        found["sets"] += 1
        found["same"] += is_found(same, unit * test.detectable, rng, datasets)
        found["twice"] += is_found(twice, unit * test.detectable_doubled, rng, datasets)
        found["closer"] += is_found(same, unit * test.detectable * CLOSER, rng, datasets)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=40)
    parser.add_argument("--datasets", type=int, default=39, help="null data sets in each test")
    parser.add_argument("--first-seed", type=int, default=7000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.sets)
    for population in POPULATIONS:
        found = simulated(population, seeds, arguments.datasets)
        cells = [str(found[column]) for column in ("sets", "same", "twice", "closer")]
        print("|", " | ".join([population, *cells]), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
