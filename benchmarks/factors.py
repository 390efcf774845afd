"""How often the test of the known factors finds an idle column at 0.05, and how often a true shift.

python benchmarks/factors.py [level] [spreads] [power] [real] [--studies 400] [--seed 1]

`real` reads the studies of ../shared/real, or of --real, and is skipped where there are none.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from coassign.arrays import Clustered, Floats, Ints, Matrix
from coassign.inputs.columns import Column
from coassign.study.factors import Factors
from coassign.study.given import given_study

Design = tuple[Any, Ints, Ints | None]
"""The idle column, the strong one, and the units."""


def noise(rng: np.random.Generator, samples: int, correlated: bool, features: int = 200) -> Floats:
    values = rng.normal(size=(samples, features))
    if correlated:
        values += rng.standard_t(5, (samples, 4)) @ rng.normal(size=(4, features)) / 2
    return values


def crossed(cells: list[list[int]]) -> Design:
    """`cells` has the number of samples for each idle group (rows) and strong group."""
    idle, strong = np.indices(np.shape(cells)).reshape(2, -1).repeat(np.ravel(cells), axis=1)
    return idle, strong, None


def between(sizes: list[int]) -> Design:
    units = np.repeat(np.arange(len(sizes)), sizes)
    return (units % 3 == 0) * 1, np.arange(len(units)) % 2, units


def within(pairs: int, singles: int) -> Design:
    units = np.r_[np.repeat(np.arange(pairs), 2), pairs + np.arange(singles)]
    return np.r_[np.tile([0, 1], pairs), np.ones(singles, int)], units % 2, units


DESIGNS = {
    "balanced, 12 samples": crossed([[3, 3], [3, 3]]),
    "unbalanced, 12 samples": crossed([[5, 2], [1, 4]]),
    "unbalanced, 30 samples": crossed([[14, 3], [2, 5], [1, 5]]),
    "nearly confounded, 40 samples": crossed([[22, 2], [2, 14]]),
    "an amount, 30 samples": (np.linspace(0, 1, 30) ** 3, np.arange(30) // 20, None),
    "between 15 units of 1 to 4 samples": between([2, 3, 1, 4, 2] * 3),
    "within 10 pairs": within(10, 0),
    "8 pairs and 12 single samples": within(8, 12),
}
_THREE_EACH, _FIVE_EACH = np.arange(60) // 3, np.arange(40) // 5
WITH_A_FIFTH = {
    "2 against 8": crossed([[2], [8]]),
    "3 against 12": crossed([[3], [12]]),
    "6 against 24": crossed([[6], [24]]),
    "20 against 80": crossed([[20], [80]]),
    "6 against 12, as in a pair of three groups": crossed([[6], [12]]),
    "five groups of 6": crossed([[6]] * 5),
    "6 against 24, beside a crossed factor": crossed([[3, 3], [12, 12]]),
    "6 against 24, beside a partly confounded one": crossed([[4, 1, 1], [4, 8, 12]]),
    "4 units against 16, of 3 samples each": (
        (_THREE_EACH > 3) * 1,
        np.arange(60) % 2,
        _THREE_EACH,
    ),
    "1 sample against 4 within each of 8 units": (
        np.sign(np.arange(40) % 5),
        _FIVE_EACH % 2,
        _FIVE_EACH,
    ),
}
"""The idle column's first group holds a fifth of the study's samples."""
NOISIER = (0.7, 1, 1.1, 1.5, 2)


def tested(values: Floats, design: Design) -> float:
    """Give the idle column's p-value."""
    idle, strong, units = design
    columns = [
        Column.of_groups("idle", list(map(str, idle))),
        Column.of_groups("strong", list(map(str, strong))),
    ]
    if idle.dtype.kind == "f":
        columns[0] = Column.of_amounts("idle", idle)
    matrix = Matrix(values, [f"{i:03}" for i in range(len(values))], [""] * values.shape[1])
    return float(Factors(Clustered(matrix, units), columns).rows({"idle": None})[0]["p_value"])


def p_value(
    rng: np.random.Generator,
    design: Design,
    correlated: bool,
    noisier: float = 1,
    shift: float = 0,
    features: int = 200,
) -> float:
    """Test a study in which the idle column's first group is so much noisier, and so shifted."""
    idle, strong, units = design
    first = (idle == 0)[:, None]
    values = noise(rng, len(idle), correlated, features) * np.where(first, noisier, 1)
    values += 3 * noise(rng, strong.max() + 1, False, features)[strong]
    if units is not None:
        wholly_first = np.bincount(units, idle != 0) == 0
        of_units = noise(rng, units.max() + 1, correlated, features)
        values += 2 * (of_units * np.where(wholly_first, noisier, 1)[:, None])[units]
    if shift:
        values += shift * first * rng.normal(size=features)
    return tested(values, design)


def found(draw: Callable[[np.random.Generator], float], given: argparse.Namespace) -> str:
    """Give the share of studies with p <= 0.05."""
    rng = np.random.default_rng(given.seed)
    return f"{np.mean([draw(rng) <= 0.05 for _ in range(given.studies)]):.1%}"


def level(given: argparse.Namespace) -> Iterator[list[str]]:
    yield ["Design", "Independent features", "Correlated features"]
    for name, design in DESIGNS.items():
        draws = (partial(p_value, design=design, correlated=each) for each in (False, True))
        yield [name, *(found(draw, given) for draw in draws)]


def spreads(given: argparse.Namespace) -> Iterator[list[str]]:
    yield ["Design", "Features", *(f"{each} times as noisy" for each in NOISIER)]
    for name, design in WITH_A_FIFTH.items():
        for correlated in (False, True):
            draw = partial(p_value, design=design, correlated=correlated, features=given.features)
            shares = (found(partial(draw, noisier=each), given) for each in NOISIER)
            yield [name, "correlated" if correlated else "independent", *shares]


def power(given: argparse.Namespace) -> Iterator[list[str]]:
    yield ["Design", "Independent features, shift 0.2", "Correlated features, shift 0.6"]
    for name, design in (WITH_A_FIFTH | {"10 against 10": crossed([[10], [10]])}).items():
        draws = (partial(p_value, design=design, correlated=c, shift=s) for c, s in _SHIFTS)
        yield [name, *(found(draw, given) for draw in draws)]


_SHIFTS = ((False, 0.2), (True, 0.6))


def real(given: argparse.Namespace) -> Iterator[list[str]]:
    """Draw small studies from the two largest classes of each real one.

    A null study takes both groups from the largest class, and scales one about that class's mean.
    """
    sizes = ((3, 12), (5, 20), (6, 6))
    rng, hits = np.random.default_rng(given.seed), []
    for larger, smaller in _two_classes(given.real):
        row = []
        for few, many in sizes:
            design = crossed([[few], [many]])
            p_values = []
            for _ in range(given.draws):
                parts = rng.choice(smaller, few, False), rng.choice(larger, many + few, False)
                shifted = np.r_[parts[0], parts[1][few:]]
                scales = (np.where(design[0] == 0, each, 1)[:, None] for each in (0.7, 1, 2))
                studies = [shifted, *(parts[1] * each for each in scales)]
                p_values.append([tested(values, design) for values in studies])
            row.append(np.mean(np.array(p_values) <= 0.05, axis=0))
        hits.append(row)
    if not hits:
        yield [f"Skipped: {given.real} has no studies."]
        return
    yield [f"Of {len(hits)} sets", "Two classes", "One class, 0.7 times as noisy", "1", "2"]
    for (few, many), shares in zip(sizes, np.mean(hits, axis=0), strict=True):
        yield [f"{few} against {many}", *(f"{each:.1%}" for each in shares)]


def _two_classes(folder: Path) -> Iterator[tuple[Floats, Floats]]:
    """Give each set's two largest classes, preprocessed, about the mean of the larger."""
    import pandas as pd

    if not (folder / "index.tsv").exists():
        return
    index = pd.read_csv(folder / "index.tsv", sep="\t").query("group in ('findable', 'hard')")
    for row in index.itertuples():
        stored = np.load(folder / f"{row.name}.npz")
        sizes = pd.Series(stored["y"]).value_counts()
        if sizes.iloc[0] < 50 or sizes.iloc[1] < 6 or sizes.sum() > 500:
            continue
        frame = pd.DataFrame(stored["X"], columns=stored["features"])
        with warnings.catch_warnings(action="ignore"):
            values = given_study(frame, None, None, row.preprocess).matrix.values
        larger, smaller = (values[stored["y"] == name] for name in sizes.index[:2])
        yield larger - larger.mean(axis=0), smaller - larger.mean(axis=0)


if __name__ == "__main__":
    parts = {each.__name__: each for each in (level, spreads, power, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--studies", type=int, default=400)
    parser.add_argument("--features", type=int, default=2000, help="for spreads")
    parser.add_argument("--draws", type=int, default=20, help="from each real set")
    parser.add_argument("--real", type=Path, default=Path(__file__).parents[2] / "shared/real")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for part in arguments.parts:
        for place, cells in enumerate(parts[part](arguments)):
            print(
                f"| {' | '.join(cells)} |" + f"\n{'|---' * len(cells)}|" * (not place), flush=True
            )
        print()
