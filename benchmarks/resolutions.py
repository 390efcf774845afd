"""Score the recommended Leiden resolution on public single cells, as in docs/performance.md.

FOLDER is as for cohorts.py, and its index.tsv also has a `family`. Each set is preprocessed, and
clustered at each resolution on 30 components with 15 neighbours.
"""

import argparse
import warnings
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from coassign.arrays import Clustered, Matrix
from coassign.clustering.algorithms.leiden import communities, graph_of
from coassign.clustering.matching import matched_runs
from coassign.clustering.points import Points
from coassign.partitions.judging import advised, judge
from coassign.pca import leading_scores
from coassign.settings.procedure import Resampler
from coassign.settings.resolve import STAND_IN_RUNS
from coassign.study.given import given_study

RESOLUTIONS = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0, 1.5, 2.0)
SCORES = ["advised", "resolution 1", "resolution 1, merged", "best"]


def scored(folder: Path, name: str, preprocess: str) -> dict[str, Any]:
    """Where nothing is advised, all cells count as one cluster."""
    data = np.load(folder / f"{name}.npz")
    with warnings.catch_warnings(action="ignore"):
        values = pd.DataFrame(data["X"].astype(float), data["samples"], data["features"])
        matrix = given_study(values, None, None, preprocess).matrix
    points = Points(leading_scores(matrix.values, 30))
    links = graph_of(points)
    partitions = {str(each): communities(links, each) + 1 for each in RESOLUTIONS}
    ks = sorted({int(labels.max()) for labels in partitions.values()} - {1})
    runs = matched_runs(points, ks, Resampler(), range(STAND_IN_RUNS))
    embedded = Clustered(Matrix(points.values, matrix.samples, []))
    judged = judge(embedded, partitions, runs, 1, 199, 0.05)

    def merged(key: str | None) -> float:
        if key is None or not judged[key].groups:
            return 0.0
        return adjusted_rand_score(data["y"], np.take(judged[key].groups, partitions[key] - 1))

    plain = {key: adjusted_rand_score(data["y"], labels) for key, labels in partitions.items()}
    best = advised(judged)
    scores = merged(best), plain["1.0"], merged("1.0"), max(plain.values())
    is_whole = best is not None and judged[best].pairs_apart == 1
    return {"resolution": best, "all apart": is_whole, **dict(zip(SCORES, scores, strict=True))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = pd.read_csv(folder / "index.tsv", sep="\t").query("family == 'singlecell'")
    sets = sets[sets["group"].isin(["findable", "hard"])].reset_index()
    # Every second study, in the order of their names' SHA-256, played no part in the rule.
    order = sorted(set(sets["study"]), key=lambda name: sha256(name.encode()).hexdigest())
    found = pd.DataFrame([scored(folder, row.name, row.preprocess) for row in sets.itertuples()])
    sets = sets[["name", "study", "n"]].assign(held_out=sets["study"].isin(order[1::2])).join(found)
    print(sets.round(2).to_string())
    studies = sets.groupby(["held_out", "study"])[SCORES].mean()
    print(studies.groupby("held_out").mean().round(2), studies.mean().round(2), sep="\n")


if __name__ == "__main__":
    main()
