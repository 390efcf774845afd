"""Score `assign` and the quality flags on public cohorts, as the tables of the manual.

FOLDER is as for cohorts.py. A set has clear classes if the verdict on two thirds of it reaches
an adjusted Rand index of 0.5; the other third is then assigned.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from coassign import assess
from coassign.arrays import Clustered, Floats, Matrix
from coassign.inputs.columns import Column
from coassign.inputs.reading import Reading
from coassign.preprocess.fitted import NOTHING
from coassign.preprocess.recipe import prepare
from coassign.study.dataset import Sheet
from coassign.study.inspection import Inspection
from coassign.study.views import PreparedView
from coassign.transfer.assignment import Assignment
from coassign.transfer.new_samples import arrive
from coassign.verdict.answer import Answer

HELD_OUT = {
    *("cumbie", "garber", "hendriks", "kuehne", "lapointe", "liu_ra", "mixology_cellmix"),
    *("mixology_celseq2", "nutt", "pasilla", "pollen", "pomeroy", "seven_tissues", "shen_orr"),
    *("su", "tcga_lusc", "yan", "zhang_diubi"),
}
"""A third of the studies of each group, drawn by their names' hashes before the rule was made."""
CLEAR, FEWEST, CLOUDS = 0.5, 24, 20


def flagged(matrix: Matrix, classes: Any, preprocess: str) -> dict[str, int]:
    view = PreparedView.of("", Reading(matrix), np.arange(len(classes)), preprocess, NOTHING)
    sheet = Sheet(classes={"y": Column.of_groups("y", list(map(str, classes)))})
    found = Inspection(sheet, Clustered(view.prepared.matrix), [view])
    flags = [row["flag"] for row in found.tables["quality"]]
    return {"samples": len(flags)} | {
        kind: flags.count(kind) for kind in ("failed", "dissimilar", "mislabelled")
    }


def transferred(matrix: Matrix, classes: Any, preprocess: str) -> dict[str, float]:
    rng = np.random.default_rng(1)
    order = rng.permutation(len(classes))
    new = order[np.argsort(classes[order], kind="stable")][2::3]
    old = np.setdiff1d(order, new)
    prepared = prepare(Reading(matrix.keep_samples(old)), preprocess)
    labels, ready = assess(prepared.matrix.values, datasets=39).labels, prepared.matrix
    if len(classes) < FEWEST or adjusted_rand_score(classes[old], labels) < CLEAR:
        return {}

    def assigned(values: Floats, is_raw: bool = True, known: Any = labels) -> Assignment:
        names = list(map(str, range(len(values))))
        given = Matrix(values, names, matrix.features if is_raw else ready.features)
        arrivals = arrive(given, ready, prepared.fitted if is_raw else [], NOTHING)
        rows = np.flatnonzero(known > 0)
        stored = Clustered(ready.keep_samples(rows), None, None)
        return Assignment(stored, Answer([known[rows]], 0), arrivals, False)

    def without_each_cluster() -> Iterator[float]:
        for cluster in range(1, min(labels.max(), 4) + 1 if labels.max() > 2 else 0):
            rest = np.where(labels == cluster, -1, labels - (labels > cluster))
            yield float(assigned(ready.values[labels == cluster], False, rest).doubted.mean())

    def replicated(found: Assignment) -> float:
        return float(np.mean([row["replicated"] for row in found.replication(None, 0.05, 1)]))

    own = assigned(matrix.values[new])
    usual = pd.Series(labels).groupby(classes[old]).agg(lambda each: each.mode()[0])
    mean, size = ready.values.mean(axis=0), len(old)
    clouds = (rng.normal(size=(size, size)) @ (ready.values - mean) for _ in range(CLOUDS))
    return {
        "old in their class's cluster": np.mean(labels == usual[classes[old]]),
        "new in their class's cluster": np.mean(
            own.headline.clusters == usual.reindex(classes[new])
        ),
        "new doubted": own.doubted.mean(),
        "shuffled features doubted": assigned(
            rng.permuted(matrix.values[new], axis=1)
        ).doubted.mean(),
        "shuffled samples doubted": assigned(rng.permuted(matrix.values, axis=0)).doubted.mean(),
        "an unseen cluster doubted": pd.Series(without_each_cluster(), dtype=float).mean(),
        "replicated in the new": replicated(own),
        "replicated in a cloud": pd.Series(
            replicated(assigned(mean + cloud / size**0.5, False)) for cloud in clouds
        ).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, rows = parser.parse_args().folder, []
    for each in pd.read_csv(folder / "index.tsv", sep="\t").itertuples():
        data = np.load(folder / f"{each.name}.npz")
        matrix = Matrix(
            data["X"].astype(float), data["samples"].tolist(), data["features"].tolist()
        )
        row = {"name": each.name, "held_out": each.study in HELD_OUT}
        with warnings.catch_warnings(action="ignore"):
            row |= flagged(matrix, data["y"], each.preprocess)
            if each.group == "findable":
                row |= transferred(matrix, data["y"], each.preprocess)
        rows.append(row)
    sets = pd.DataFrame(rows).set_index("name")
    print(sets.round(2).to_string())
    print(sets.iloc[:, :5].groupby("held_out").sum())
    print(
        sets.drop(columns=sets.columns[1:5]).groupby("held_out").agg(["mean", "count"]).round(3).T
    )


if __name__ == "__main__":
    main()
