"""How often each null model gives p <= 0.05 on data that was drawn from that kind of model."""

from collections.abc import Callable

import click
import numpy as np

from coassign.arrays import Floats
from coassign.clustering.points import Points
from coassign.settings.procedure import Clusterer, Resampler
from coassign.validation.nulls import compare, score_block
from coassign.validation.scores import Trial

SHAPE = (40, 60)
INDICES = ["sse", "connectivity", "silhouette", "dunn", "davies_bouldin", "pac"]
SPREADS = 1 + 5 / np.arange(1, SHAPE[1] + 1)


def correlated(rng: np.random.Generator) -> Floats:
    return rng.normal(size=SHAPE) + rng.normal(size=(SHAPE[0], 3)) @ rng.normal(size=(3, SHAPE[1]))


def standardised(rng: np.random.Generator) -> Floats:
    values = rng.normal(size=SHAPE) + rng.normal(size=SHAPE[1])
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)


def turned_box(rng: np.random.Generator) -> Floats:
    axes = np.linalg.qr(rng.normal(size=(SHAPE[1], 3)))[0]
    return rng.uniform(0, [9, 3, 1], (SHAPE[0], 3)) @ axes.T


CASES: list[tuple[str, str, Callable[[np.random.Generator], Floats]]] = [
    ("ellipsoidal", "correlated Gaussian", correlated),
    ("ellipsoidal", "Gaussian, each sample scaled", standardised),
    ("unimodal", "independent Gaussian", lambda rng: rng.normal(0, SPREADS, SHAPE)),
    ("uniform", "uniform", lambda rng: rng.uniform(0, SPREADS, SHAPE)),
    ("uniform_pca", "uniform in a turned box", turned_box),
]


@click.command(help=__doc__)
@click.option("--sets", default=200, show_default=True)
def main(sets: int) -> None:
    print(f"| Null model | Data | Algorithm | {' | '.join(INDICES)} |")
    print("|---" * (3 + len(INDICES)) + "|")
    for model, description, draw in CASES:
        for algorithm in ("kmeans", "average"):
            small = np.zeros(len(INDICES))
            for seed in range(sets):
                trial = Trial(
                    Clusterer(algorithm, [3], seed=seed), Resampler(seed=seed), 10, INDICES
                )
                points = Points(draw(np.random.default_rng(seed)))
                nulls = score_block(points, [trial], model, range(19))[0]
                small += [row.p_value <= 0.05 for row in compare(trial.scores(points), nulls)]
            shares = " | ".join(f"{share:.1%}" for share in small / sets)
            print(f"| {model} | {description} | {algorithm} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
