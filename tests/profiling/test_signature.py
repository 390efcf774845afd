"""The signature: what it holds, and that its accuracy is not flattered."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array
from sklearn.neighbors import NearestCentroid
from synthetic import blobs

from coassign.arrays import Matrix
from coassign.profiling.handover import Handover
from coassign.profiling.signature import signature
from coassign.study.dataset import Preprocessing

RNG = np.random.default_rng(0)
VALUES, TRUTH = blobs((20, 15, 10), features=300, apart=10)
CLUSTERS, NAMES = TRUTH + 1, [f"p{j}" for j in range(300)]


def handed(values=VALUES, info=None, names=NAMES, views=(), clusters=CLUSTERS):
    wide = Matrix(values, list(map(str, range(len(values)))), names)
    found = Handover(wide, clusters, None, info or {}, names, views)
    return found, pd.DataFrame(found.centroids()).set_index("feature")


def test_only_the_markers_are_listed_and_their_centroids_are_scikit_learns():
    found, table = handed(50 + 3 * VALUES)
    assert set(table.index) == {"p0", "p1", "p2"}
    raw = pd.DataFrame(50 + 3 * VALUES, columns=NAMES)[table.index]
    np.testing.assert_allclose(table[["mean", "sd"]], raw.agg(["mean", "std"]).T)
    theirs = NearestCentroid().fit((raw - raw.mean()) / raw.std(), CLUSTERS)
    np.testing.assert_allclose(table[["1", "2", "3"]].T, theirs.centroids_)
    assert [row["cross_validated"] for row in found.found.rows()] == [1] * 4


def test_labels_that_mean_nothing_come_back_only_by_chance_in_cross_validation():
    def whole(seed):
        noise = np.random.default_rng(seed).normal(size=(60, 500))
        return next(signature(noise, range(500), 1 + np.arange(60) % 2, None).rows())

    rows = pd.DataFrame(map(whole, range(8)))
    assert rows.given_back.mean() > 0.8
    # Three standard errors of 480 tosses of a coin.
    assert rows.cross_validated.mean() < 0.57


def test_replicates_are_held_out_together():
    units = np.arange(40).repeat(3)
    values = RNG.normal(size=(40, 500))[units] + 0.01 * RNG.normal(size=(120, 500))
    apart, together = (
        next(signature(values, range(500), 1 + units % 2, given).rows())["cross_validated"]
        for given in (None, units)
    )
    assert apart > 0.95 and together < 0.75


def test_a_gene_comes_once_and_a_probe_without_a_symbol_never():
    values = VALUES.copy()
    values[:, :3] /= 2.5
    values[:, :3] += RNG.normal(size=(45, 3))
    values[:, 3:9] = np.tile(values[:, :3], 2) + 0.01 * RNG.normal(size=(45, 6))
    values[:, 9] = 100 * TRUTH
    info = {f"p{j}": {"symbol": f"G{j % 3 if j < 9 else j}"} for j in range(300) if j != 9}
    table = handed(values, info)[1]
    assert table.symbol.is_unique and {"G0", "G1"} <= set(table.symbol) and "p9" not in table.index


def test_gaps_outliers_and_a_cluster_of_one_are_neither_hits_nor_misses():
    values, clusters = VALUES.copy(), CLUSTERS.copy()
    values[::4, 0] = values[TRUTH == 1, 3] = np.nan
    values[:, 3] += 100 * TRUTH
    values[1, 4], clusters[1], clusters[2] = 50, 4, -2
    found, table = handed(values, clusters=clusters)
    rows = list(found.found.rows())
    assert "p3" not in table.index and table.drop(columns="symbol").notna().all(axis=None)
    assert (rows[0]["samples"], rows[4]["cross_validated"]) == (44, None)
    assert rows[0]["cross_validated"] >= 0.95
    values[TRUTH == 1] = np.nan
    assert signature(values, NAMES, CLUSTERS, None) is None


def test_views_keep_their_names_and_the_steps_behind_the_means_are_listed():
    names = [f"{'ab'[j > 0]}:p{j}" for j in range(300)]
    found, table = handed(names=names, views=["a", "b"])
    assert all(name[:2] in ("a:", "b:") for name in table.index)
    steps = [{"log": {}}, {"scale": {}}, {"top_features": {}}, {"adjust": {}}, {"log": {}}]
    said = ["View a: Logged.", "View a: Scaled.", "View b: Chose.", "View b: Adjusted."]
    done = Preprocessing(None, None, steps, [*said, "View b: Logged."], [False] * 5)
    about = found.about(done, ["a", "b"])
    listed = [line[2:] for line in about.splitlines() if line.startswith("- ")]
    assert listed == ["View a: Logged.", "View b: Adjusted.", "View b: Logged."]
    assert "no proof" in " ".join(about.split())


def test_sparse_values_give_the_same():
    values = VALUES.clip(0)
    one, other = (signature(each, NAMES, CLUSTERS, None) for each in (values, csc_array(values)))
    np.testing.assert_allclose(one.centroids.centres, other.centroids.centres)
    assert list(one.rows()) == list(other.rows())


@pytest.mark.parametrize("features", [1, 2])
def test_a_matrix_of_few_features_gives_what_it_has(features):
    found = signature(VALUES[:, :features], range(features), CLUSTERS, None)
    assert len(found.centroids.columns) == features


def test_no_one_feature_decides_where_others_are_as_telling():
    clusters = 1 + np.arange(60) % 2
    values = np.random.default_rng(1).normal(size=(60, 300))
    values[:, :20] += 10 * clusters[:, None]
    chosen = signature(values, range(300), clusters, None).centroids
    assert len(chosen.columns) == 5 and chosen.columns.max() < 20
    values[:, chosen.columns[0]] = np.nan
    assert chosen.hits(values, clusters)[:, -1].all()
