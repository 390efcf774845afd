"""Markers of a sparse matrix, against their definitions."""

import numpy as np
import pytest
from scipy.sparse import csc_array

from coassign.inputs.imported import code_labels
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.dots import dot_rows
from coassign.profiling.markers import score

CLUSTERS = np.array([1] * 12 + [2] * 10 + [3] * 6 + [-2] * 2)


@pytest.fixture
def values():
    found = np.random.default_rng(2).poisson(0.4, (30, 9)) * 0.7
    found[:, 0], found[:, 1] = 0, 0.1
    found[CLUSTERS == 3, 2] += 5
    return found


def test_effects_and_shares_follow_their_definitions(values):
    scores = score(csc_array(values), CLUSTERS)
    for cluster in (1, 2, 3):
        own, rest = values[cluster == CLUSTERS], values[(cluster != CLUSTERS) & (CLUSTERS > 0)]
        squares = sum(len(side) * side[:, 2:].var(axis=0) for side in (own, rest))
        effects = (own.mean(axis=0) - rest.mean(axis=0))[2:] / np.sqrt(squares / 26)
        np.testing.assert_allclose(scores.effect[cluster - 1], [np.nan, np.nan, *effects])
        np.testing.assert_allclose(scores.mean_in[cluster - 1], own.mean(axis=0))
        np.testing.assert_allclose(scores.expressed_in[cluster - 1], (own > 0).mean(axis=0))
        np.testing.assert_allclose(scores.expressed_out[cluster - 1], (rest > 0).mean(axis=0))


def test_scaled_values_do_not_say_which_cells_express_a_gene(values):
    assert np.isnan(score(csc_array(values - 0.2), CLUSTERS).expressed_in).all()


def test_each_marker_of_the_dot_plot_is_shown_once_in_every_cluster(values):
    matrix = SparseMatrix(csc_array(values), list(map(str, range(30))), list("abcdefghi"))
    rows = list(dot_rows(matrix, CLUSTERS, {3: "NK", 1: "T", 2: "B"}, {"c": {"symbol": "GNLY"}}))
    assert [(r["symbol"], r["marker_of"], r["label"]) for r in rows[:3]] == [
        ("GNLY", 3, label) for label in ("NK", "T", "B")
    ]
    assert rows[0]["expressed"] == 1
    assert len({(row["feature"], row["cluster"]) for row in rows}) == len(rows)


def test_the_parts_of_a_cluster_that_scanpy_divided_are_labels():
    codes, names = code_labels(["0", "3,0", "3,1", "3,10", "3,0", "-1"], [], "here")
    assert (codes.tolist(), names) == ([1, 2, 3, 4, 2, -2], ["0", "3,0", "3,1", "3,10"])
