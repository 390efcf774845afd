"""Score `assign --standardize` and the signature on public cohorts, as the table of the manual.

FOLDER is as for cohorts.py. Each findable set is split 2:1, and its known classes stand for the
clusters. The smaller part gets a platform of its own: half of the features, each with another
baseline and gain, and noise of half its spread.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from coassign.arrays import Clustered, Floats, Ints, Matrix
from coassign.errors import CoassignError
from coassign.inputs.reading import Reading
from coassign.preprocess.recipe import prepare
from coassign.profiling.signature import signature
from coassign.study.cohort import NewCohort
from coassign.transfer.assignment import Assignment
from coassign.transfer.origin import Origin
from coassign.verdict.answer import Answer

FEWEST = 45


def scored(ready: Matrix, classes: Ints) -> dict[str, float]:
    rng = np.random.default_rng(1)
    order = rng.permutation(len(classes))
    new = order[np.argsort(classes[order], kind="stable")][2::3]
    old = np.setdiff1d(order, new)
    origin = Origin(Clustered(ready.keep_samples(old)), Answer([classes[old]], 0), [], {}, {})
    half = ready.keep_features(rng.permutation(len(ready.features))[::2])
    noisy = half.values + rng.normal(size=half.values.shape) * half.values.std(axis=0) / 2
    moved = noisy * rng.lognormal(0, 0.5, noisy.shape[1]) + rng.normal(0, 3, noisy.shape[1])

    def assigned(values: Floats) -> Assignment:
        given = Matrix(values, [f"new {i}" for i in range(len(values))], half.features)
        return origin.assign(NewCohort(Reading(given)), standardize=True, preprocess="none")

    def is_warned(found: Assignment) -> bool:
        return any(note.warning == "another_mix" for note in found.notes)

    short = signature(ready.values[old], ready.features, classes[old], None)
    assert short
    whole = next(short.rows())
    row = {
        "signature: features": whole["features"],
        "signature: cross-validated": whole["cross_validated"],
        "signature: in the new": short.centroids.hits(ready.values[new], classes[new])[
            :, -1
        ].mean(),
        "refused": 0.0,
    }
    try:
        own = assigned(moved[new])
    except CoassignError:
        return row | {"refused": 1.0}
    row |= {
        "recovered in the old": np.nanmean(own.recovered),
        "new in their class": np.mean(own.headline.clusters == classes[new]),
        "new doubted": own.doubted.mean(),
        "shuffled doubted": assigned(rng.permuted(moved[new], axis=0)).doubted.mean(),
        "warned, same mix": is_warned(own),
    }
    if len(rest := new[classes[new] != np.bincount(classes).argmax()]) >= 10:
        other = assigned(moved[rest])
        right = np.mean(other.headline.clusters == classes[rest])
        row |= {"in their class, without the largest": right, "warned of that": is_warned(other)}
        silent = (other.headline.clusters != classes[rest]) & ~other.doubted
        row["wrong, with no doubt or warning"] = silent.mean() * (not is_warned(other))
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, rows = parser.parse_args().folder, {}
    index = pd.read_csv(folder / "index.tsv", sep="\t")
    for each in index.query("group == 'findable' and n >= @FEWEST").itertuples():
        data = np.load(folder / f"{each.name}.npz")
        matrix = Matrix(
            data["X"].astype(float), data["samples"].tolist(), data["features"].tolist()
        )
        with warnings.catch_warnings(action="ignore"):
            ready = prepare(Reading(matrix), each.preprocess).matrix
            rows[each.name] = scored(ready, np.unique(data["y"], return_inverse=True)[1] + 1)
    sets = pd.DataFrame(rows, dtype=float).T
    print(sets.round(2).to_string(), sets.agg(["mean", "median", "count"]).round(3).T, sep="\n")


if __name__ == "__main__":
    main()
