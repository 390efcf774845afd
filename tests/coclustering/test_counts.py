import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from synthetic import random_labels

import coassign
from coassign.coclustering.consensus import summarise
from coassign.report.blocks import binned


def brute_force(labels):
    together, eligible = np.zeros((2, labels.shape[1], labels.shape[1]), int)
    for run in labels:
        both = (run[:, None] >= 0) & (run >= 0)
        eligible += both
        together += both & (run[:, None] == run)
    return together, eligible, together / np.where(eligible, eligible, np.nan)


def mean_of_defined(values):
    return np.nanmean(values) if np.isfinite(values).any() else np.nan


@pytest.fixture(autouse=True, params=[False, True], ids=["by NumPy", "by kernels"])
def either_counter(request, monkeypatch):
    for module in ("pair_counts", "histogram"):
        monkeypatch.setattr(f"coassign.coclustering.{module}.is_loaded", lambda: request.param)


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def labels(rng):
    runs = rng.choice([1, 3, 20, 255, 256, 600])
    return random_labels(rng, runs, rng.integers(8, 70), rng.integers(1, 6))


def test_counts_equal_brute_force(labels):
    counts = coassign.cocluster(labels)
    for got, want in zip((counts.together, counts.E, counts.C), brute_force(labels), strict=True):
        assert_array_equal(got, want)


def test_relabelling_changes_nothing(labels, rng):
    renamed = [np.where(run < 0, -9, rng.permutation(6)[run] * 10**15) for run in labels]
    assert_array_equal(coassign.cocluster(renamed).C, coassign.cocluster(labels).C)


def test_any_shards_in_any_order_add_up(labels, rng):
    shards = np.split(rng.permutation(labels), np.sort(rng.integers(len(labels), size=3)))
    counts = [coassign.cocluster(shard) for shard in shards]
    together, eligible, _ = brute_force(labels)
    assert_array_equal(sum(each.together for each in counts), together)
    assert_array_equal(sum(each.E for each in counts), eligible)


@pytest.mark.parametrize("tile", [7, 1024])
def test_summaries_by_tiles_equal_those_of_the_whole_matrix(labels, rng, tile):
    partition = rng.choice([-2, 1, 2, 3], labels.shape[1])
    summary, (_, eligible, consensus) = summarise(labels, partition, tile), brute_force(labels)
    above = np.triu_indices(len(eligible), 1)
    defined = consensus[above][eligible[above] > 0]
    histogram = summary.histogram
    assert histogram.undefined_pairs == np.sum(eligible[above] == 0)
    assert_allclose(histogram.pac(), mean_of_defined((defined > 0.1) & (defined < 0.9)))
    assert_allclose(histogram.cdf(0.5), mean_of_defined(defined <= 0.5))
    assert_allclose(histogram.area(), 1 - mean_of_defined(defined), atol=1e-12)
    np.fill_diagonal(consensus, np.nan)
    for cluster in range(partition.max()):
        to_members = consensus[:, partition == cluster + 1]
        want = [mean_of_defined(row) for row in to_members]
        assert_allclose(summary.sample_consensus[:, cluster], want)
        within = mean_of_defined(to_members[partition == cluster + 1])
        assert_allclose(summary.cluster_consensus[cluster], within)


def test_several_tiles_and_their_bins():
    labels = random_labels(np.random.default_rng(0), 4, 1100, 3)
    _, eligible, consensus = brute_force(labels)
    assert_array_equal(coassign.cocluster(labels).C, consensus)
    edges = [0, 1, 500, 1030, 1100]
    got_consensus, got_eligible = binned(labels, np.array(edges))
    counted = ~np.eye(1100, dtype=bool)
    counted[0, 0] = True  # Only this sample has a row of its own.
    for i, j in np.ndindex(4, 4):
        block = np.zeros_like(counted)
        block[slice(*edges[i : i + 2]), slice(*edges[j : j + 2])] = True
        block &= counted
        assert_allclose(got_consensus[i, j], mean_of_defined(consensus[block]))
        assert_allclose(got_eligible[i, j], eligible[block].mean())


def test_more_than_255_clusters():
    labels = np.array([np.arange(600), np.arange(600) % 300])
    assert_array_equal(coassign.cocluster(labels).together, brute_force(labels)[0])


def test_more_than_65535_runs():
    counts = coassign.cocluster(np.tile([[0, 0, 1], [0, 0, 0]], (35_000, 1)))
    assert (counts.E == 70_000).all()
    assert counts.together[0].tolist() == [70_000, 70_000, 35_000]
    assert counts.pac() == 2 / 3


def test_never_eligible_is_undefined_and_always_apart_is_zero():
    counts = coassign.cocluster([[0, 1, -1, -1], [-1, 4, 4, -1]])
    nan = np.nan
    assert_array_equal(counts.C, [[1, 0, nan, nan], [0, 1, 1, nan], [nan, 1, 1, nan], [nan] * 4])
    assert np.isnan(coassign.cocluster([[0, -1], [-1, 0]]).pac())


def test_pac_leaves_out_its_bounds():
    assert coassign.cocluster([[0, 0, 1]] + [[0, 1, 0]] * 9).pac() == 0


@pytest.mark.parametrize(
    "labels",
    [
        [[0, None, 0], [1, 1, 2]],
        np.array([[0, np.nan, 0], [1, 1, 2]]),
        pd.DataFrame([[0, pd.NA, 0], [1, 1, 2]], dtype="Int64"),
        np.ma.masked_equal([[0, 7, 0], [1, 1, 2]], 7),
        np.asfortranarray([[0, -200, 0], [1, 1, 2]]),
    ],
)
def test_every_way_to_say_not_eligible(labels):
    assert coassign.cocluster(labels).E.tolist() == [[2, 1, 2], [1, 1, 1], [2, 1, 2]]


@pytest.mark.parametrize(
    "labels", [[0, 1], [[0, 1], [0]], [[0.5, 1]], [["a", "b"]], [[np.inf, 1]], [[1j, 1]]]
)
def test_other_labels_are_refused(labels):
    with pytest.raises(coassign.CoassignError, match="Labels must be"):
        coassign.cocluster(labels)
