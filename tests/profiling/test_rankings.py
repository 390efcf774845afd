"""Feature scores, and the files for gene set enrichment."""

import tracemalloc

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind
from synthetic import blobs

from coassign.arrays import Matrix
from coassign.profiling.markers import score
from coassign.profiling.rankings import Rankings
from coassign.verdict.sex import about_sex

VALUES, TRUTH = blobs()
NAMES = ["p1", "p2", "p3", "p4", "a b#", "NA"]


def test_the_effect_is_cohens_d_and_ignores_gaps_and_outliers():
    values, clusters = VALUES.copy(), np.append(TRUTH[:-1] + 1, -2)
    values[[0, 9], [1, 4]] = np.nan
    inside, outside = values[clusters == 2], values[(clusters > 0) & (clusters != 2)]
    t = ttest_ind(inside, outside, nan_policy="omit").statistic
    sizes = [np.sum(~np.isnan(part), axis=0) for part in (inside, outside)]
    np.testing.assert_allclose(
        score(values, clusters).effect[1], t * np.hypot(*np.power(sizes, -0.5))
    )


def test_scoring_never_copies_the_matrix(monkeypatch):
    monkeypatch.setattr("coassign.profiling.markers._CELLS", 2**14)
    values = np.random.default_rng(0).normal(size=(400, 3000))
    tracemalloc.start()
    score(values, np.arange(400) % 2 + 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4


def test_enrichment_files_have_one_readable_name_for_each_gene():
    info = {"p1": {"symbol": "CD3D"}, "p4": {"symbol": "CD3D"}, "p2": {"symbol": "CD19"}}
    rankings = Rankings(Matrix(VALUES, [], NAMES), TRUTH + 1, info, ["p1"])
    files = dict(rankings.files())
    assert list(files) == ["cluster_1.rnk", "cluster_2.rnk", "cluster_3.rnk", "clusters.gmt"]
    names, effects = zip(*map(str.split, files["cluster_1.rnk"].splitlines()), strict=True)
    assert (names[0], sorted(names)) == ("CD3D", ["CD19", "CD3D", "NA_", "a_b_", "p3"])
    assert pd.Series(effects).astype(float).is_monotonic_decreasing
    sets = {
        line.split("\t")[0]: line.split("\t")[2:] for line in files["clusters.gmt"].splitlines()
    }
    assert sets["CLUSTER_2_HIGHER"][0] == "CD19"
    rows = [row for name, part in rankings.tables() if name == "feature_scores" for row in part]
    assert len(rows) == 3 * 6
    assert {row["feature"] for row in rows if row["clustered"]} == {"p1"}


def test_only_clusters_that_sex_genes_part_are_called_the_sexes():
    matrix, listed = Matrix(VALUES, [], NAMES), {"p1": "XIST (p1)", "p2": "DDX3Y (p2)"}
    [(kind, message)] = about_sex(matrix, [TRUTH + 1], listed, False)
    assert kind == "sex"
    assert all(part in message for part in ("clusters 1 and 2", "XIST (p1)", "{drop: [sex]}"))
    assert list(about_sex(matrix, [TRUTH + 1], {"p4": "XIST"}, False)) == []
