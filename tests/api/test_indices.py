"""coassign.indices, alone and beside null data."""

import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from pipeline import TINY
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics
from synthetic import blobs, write_study

import coassign
from coassign.store.tables import read_table

X, TRUTH = blobs(apart=4)


def test_values_are_scikit_learns_and_noise_is_left_out():
    labels = pd.Series(TRUTH).map({0: "a", 1: "b", 2: "c"}).mask(np.arange(20) < 2)
    found = coassign.indices(X, labels)["value"]
    for name in ("silhouette", "davies_bouldin", "calinski_harabasz"):
        assert found[name] == pytest.approx(getattr(metrics, f"{name}_score")(X[2:], TRUTH[2:]))
    assert found["noise_share"] == 0.1 and found.notna().all()


def test_distances_give_the_indices_that_need_no_more():
    labels = np.where(np.arange(20) < 2, -1, TRUTH)
    given = coassign.indices(squareform(pdist(X, "cityblock")), labels, distance="precomputed")
    ours = coassign.indices(X, labels, distance="manhattan")
    defined = given["value"].dropna()
    assert {"silhouette", "dunn", "connectivity"} <= set(defined.index)
    np.testing.assert_allclose(defined, ours["value"][defined.index])
    assert "needs the features" in given.loc["sse", "note"]


def test_the_pipeline_gives_the_same_comparison(tmp_path):
    nulls = {"models": ["ellipsoidal"], "datasets": 30}
    config = TINY | {"input": write_study(tmp_path, X, TRUTH), "methods": "kmeans", "nulls": nulls}
    scripts = Scripts(tmp_path, config)
    [job] = [job for job in scripts.jobs("validate") if "/kmeans-" in str(job.address)]
    folder = scripts.output(job.address)
    stored = read_table(folder, "nulls").query("k == 3").set_index("index")
    labels = coassign.ConsensusClustering(k=3, runs=1).fit_predict(X)
    found = coassign.indices(X, labels, method="kmeans", null_models="ellipsoidal", datasets=30)
    assert "pac" in stored.index and stored.index.equals(found.index)
    np.testing.assert_allclose(
        found[["value", "ellipsoidal_mean", "p_value"]],
        stored[["observed", "null_mean", "p_value"]],
    )


def test_it_is_the_labels_that_are_judged_in_the_direction_given():
    own = [metrics.silhouette_score, (metrics.davies_bouldin_score, "lower")]
    names = ["silhouette", "davies_bouldin", *own]
    good, bad = (
        coassign.indices(blobs()[0], labels, names, method="ward", datasets=9)
        for labels in (TRUTH, np.arange(20) % 3)
    )
    assert good["p_value"].tolist() == [0.1] * 4 and bad["p_value"].tolist() == [1] * 4
    np.testing.assert_allclose(good["uniform_mean"][:2], good["uniform_mean"][2:])


def test_an_index_that_fails_has_a_reason_and_no_value():
    def broken(X, labels):
        return 1 // 0

    row = coassign.indices(X, TRUTH, broken).loc["broken"]
    assert np.isnan(row["value"]) and row["note"].startswith("ZeroDivisionError")
    with pytest.raises(coassign.CoassignError, match="silhouette_samples must give one number"):
        coassign.indices(X, TRUTH, metrics.silhouette_samples)
    with pytest.raises(coassign.CoassignError, match="Did you mean 'dunn'"):
        coassign.indices(X, TRUTH, "dun")
