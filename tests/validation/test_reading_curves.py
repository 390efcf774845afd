"""The gap, the knee, Pareto fronts, the tendency test, and likeness of distances and trees."""

import numpy as np
import pandas as pd
import pytest
import reference
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist
from scipy.stats import binom, pearsonr, spearmanr
from synthetic import blobs

from coassign.clustering.points import Points
from coassign.settings.procedure import Clusterer, Resampler
from coassign.store.tables import write_tables
from coassign.validation.best_solutions import best_and_knee, gap_statistic, pareto_front
from coassign.validation.nulls import score_block
from coassign.validation.resemblance import resemblances
from coassign.validation.scores import Score, Solutions, Trial
from coassign.validation.tables import null_tables
from coassign.validation.tendency import tendency_tables


@pytest.mark.parametrize("case", reference.expected("resampling")["gap"], ids=lambda c: c["space"])
def test_the_gap_matches_clusgap(case, tmp_path):
    model = {"scaledPCA": "uniform_pca", "original": "uniform"}[case["space"]]
    points = Points(reference.values(case["input"]))
    trial = Trial(Clusterer("average", case["k"][1:]), Resampler(), 2, ["dunn", "sse"])
    nulls = {model: score_block(points, [trial], model, range(case["B"]))[0]}
    write_tables(tmp_path, null_tables("m", Solutions(points, None, None), trial, nulls))
    table = pd.read_csv(tmp_path / "gap.tsv", sep="\t")
    reference.assert_close(table.log_w, case["logW"])
    for name in ("gap", "se"):
        assert (abs(table[name] - case[name]["mean"]) <= 4 * np.array(case[name]["sd"])).all()


def test_the_gap_chooses_the_first_k_that_the_next_does_not_beat():
    null = dict.fromkeys([1, 2, 3, 4], np.array([9.0, 10, 11]))
    for sse, chosen in (([10, 5, 4.9, 1], [2]), ([10, 5, 2, 1], [])):
        rows = gap_statistic(dict(enumerate(sse, start=1)), null)
        assert [row["k"] for row in rows if row["chosen"]] == chosen


@pytest.mark.parametrize(
    ("index", "curve", "best", "knee"),
    [
        ("sse", [100, 60, 12, 10, 9], 5, 3),
        ("connectivity", [0, 1, 20, 40, 60], 1, 2),
        ("silhouette", [0.1, 0.2, 0.3, 0.4, 0.5], 5, None),
        ("pac", [0.5] * 5, None, None),
        ("silhouette", [0.1, 0.2, 0.3, 0.1 + 0.2], 3, 3),
    ],
)
def test_best_and_knee(index, curve, best, knee):
    [row] = best_and_knee([Score(k, index, value) for k, value in enumerate(curve, start=1)])
    assert (row["best_k"], row["knee_k"]) == (best, knee)


def test_the_pareto_front():
    solutions = {
        "tight": (1, 0.2, 0),
        "its twin": (1 + 1e-15, 0.2, 0),
        "separate": (2, 0.6, 0),
        "beaten": (2, 0.2, 0),
        "better by dropping samples": (0.5, 0.9, 0.4),
        "undefined": (0.1, np.nan, 0),
    }
    names = ("sse", "silhouette", "noise_share")
    scored = {(name, 2): dict(zip(names, v, strict=True)) for name, v in solutions.items()}
    on_front = [row["on_front"] for row in pareto_front(scored, names[:2])]
    assert on_front == [True, True, True, False, True, None]


def test_tendency_finds_clusters_and_keeps_its_level():
    def run(values, units=None):
        samples = [f"s{i}" for i in range(len(values))]
        return dict(tendency_tables(Points(values, units=units), samples, 1, 19))["tendency"][0]

    clustered = run(blobs((15, 15, 15))[0])
    assert clustered["p_value"] == 0.05
    assert clustered["mean_distance"] < clustered["null_mean_distance"]
    clouds = [np.random.default_rng(seed).normal(size=(20, 50)) for seed in range(40)]
    assert sum(run(cloud)["p_value"] <= 0.1 for cloud in clouds) <= binom.ppf(0.995, 40, 0.1)
    units = np.repeat(np.arange(20), 2)
    assert run(clouds[0][units])["p_value"] == 0.05
    assert run(clouds[0][units], units)["p_value"] == run(clouds[0])["p_value"]
    assert "6 independent samples" in run(clouds[0][:5])["reason"]


def test_distances_and_trees_are_correlated_as_scipy_does():
    values = blobs(apart=2)[0]
    methods = {"a": ("average", "pearson"), "b": ("ward", "euclidean"), "c": ("pam", "euclidean")}
    distances = pdist(values, "correlation"), pdist(values)
    trees = cophenet(linkage(distances[0], "average")), cophenet(linkage(distances[1], "ward"))
    for row, pair in zip(resemblances(values, methods), (distances, trees), strict=True):
        assert (row["pearson"], row["spearman"]) == pytest.approx(
            (pearsonr(*pair)[0], spearmanr(*pair)[0])
        )
