"""Score the verdict on public cohorts with known classes, as the first table of docs/verdict.md.

The data keep their sources' terms and are not part of this project. FOLDER holds `NAME.npz` (`X`,
samples x features; `y`, the classes) and `index.tsv`, with each set's `name`, `study`, `group`,
`preprocess`, and for each rival its adjusted Rand index and, as `RIVAL_k`, its number of clusters.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from coassign import assess

RIVALS = ["correlation", "silhouette", "leiden", "mclust", "ccp"]


def judged(folder: Path, name: str, preprocess: str) -> dict[str, Any]:
    data = np.load(folder / f"{name}.npz")
    with warnings.catch_warnings(action="ignore"):
        values = pd.DataFrame(data["X"].astype(float), data["samples"], data["features"])
        result = assess(values, preprocess=preprocess)
    headline, *levels = (
        adjusted_rand_score(data["y"], labels) for labels in (result.labels, *result.levels)
    )
    return {
        "pattern": result.pattern,
        "ks": [int(labels.max()) for labels in result.levels],
        "ours_k": result.k,
        "ours": headline,
        "best_level": max([headline, *levels]),
        "our_candidate": adjusted_rand_score(data["y"], result.candidate),
    }


def summary(sets: Any) -> None:
    """A study counts once, however many sets were cut from it."""
    for groups, ours in (
        (["findable"], ["our_candidate", "ours", "best_level"]),
        (["findable", "hard"], ["our_candidate", "ours", "best_level"]),
        (["small"], ["our_candidate"]),
    ):
        studies = sets[sets["group"].isin(groups)].groupby("study")[[*ours, *RIVALS]].mean()
        print(groups, f"{len(studies)} studies:", studies.mean().round(3).to_dict())
    plain = sets[sets["group"].isin(["gradient", "one group"])]
    claims = {rule: int((plain[f"{rule}_k"] > 1).sum()) for rule in ["ours", *RIVALS]}
    print(f"clusters claimed, of {len(plain)}:", claims)
    named = sets.loc[sets["group"] == "gradient", "pattern"] == "gradient"
    print(f"gradients named: {named.sum()} of {len(named)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = pd.read_csv(folder / "index.tsv", sep="\t")
    sets = sets[sets["group"] != "unsure"].reset_index()
    found = pd.DataFrame([judged(folder, row.name, row.preprocess) for row in sets.itertuples()])
    print(sets[["name", "group"]].join(found).round(2).to_string())
    summary(sets.join(found))


if __name__ == "__main__":
    main()
