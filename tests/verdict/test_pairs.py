import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from synthetic import blobs

from coassign import CoassignError, separation


def cut(values, k):
    return KMeans(k, n_init=3, random_state=0).fit_predict(values)


def test_real_clusters_are_apart_and_the_halves_of_one_are_not():
    values, truth = blobs((60, 30, 20), features=40, apart=10)
    labels = np.array(["B1", "T", "NK"])[truth]
    labels[:60][cut(values[:60], 2) == 1] = "B2"
    pairs = separation(values, labels)
    assert list(pairs) == ["cluster", "other_cluster", "p_value", "apart", "overlap", "linked"]
    assert len(pairs) == 6
    assert pairs["linked"].equals(~pairs["apart"])
    assert pairs.loc[~pairs["apart"], ["cluster", "other_cluster"]].values.tolist() == [
        ["B1", "B2"]
    ]


@pytest.mark.parametrize("factor", ["normal", "random", "exponential"])
@pytest.mark.parametrize("k", [2, 4])
def test_the_slices_of_a_cloud_are_seldom_apart_and_unlinked(factor, k):
    """In a gradient cut in four, even the two ends are linked: the pieces between join them."""
    apart, parted = [], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(80, 100))
        values[:, 0] += 20 * getattr(rng, factor)(size=80)
        pairs = separation(values, cut(values, k), datasets=99)
        apart.append(pairs["apart"].fillna(False).astype(float).mean())
        parted.append((pairs["apart"] & ~pairs["linked"]).fillna(False).astype(float).mean())
    assert np.mean(parted) <= 0.15  # At a true rate of 5%, more has a chance of 1.6%.
    if k == 2:
        assert np.mean(apart) <= 0.15


def test_a_cluster_too_small_to_test_has_no_result():
    values, truth = blobs((20, 20, 2), apart=15)
    pairs = separation(values, truth, datasets=19)
    assert pairs["p_value"].isna().tolist() == pairs["apart"].isna().tolist() == [False, True, True]


def test_samples_without_a_cluster_are_left_out():
    values, truth = blobs((20, 20, 10), apart=5)
    want = separation(values[:40], truth[:40])
    for code in (-1, -1.0, "-1", None, np.nan):
        pd.testing.assert_frame_equal(separation(values, [*truth[:40], *[code] * 10]), want)


def test_replicates_count_once():
    donors = 5 * np.random.default_rng(0).normal(size=(8, 30))
    units = np.repeat(np.arange(8), 10)
    values = donors[units] + np.random.default_rng(1).normal(size=(80, 30))
    labels = units // 4
    assert separation(values, labels)["apart"].all()
    assert not separation(values, labels, unit=units)["apart"].any()


@pytest.mark.parametrize(
    ("labels", "message"),
    [([1] * 120, "1 cluster"), (range(120), "2 to 100"), ([1, 2], "each of the 120")],
)
def test_bad_labels_are_explained(labels, message):
    with pytest.raises(CoassignError, match=message):
        separation(blobs((60, 60))[0], list(labels))


def test_a_cluster_between_two_others_does_not_join_them():
    values, labels = blobs((100, 100), features=50, apart=20)
    labels[70:130] = 2
    assert separation(values, labels, datasets=39)["apart"].tolist() == [True, False, False]


def test_the_overlap_runs_from_none_to_a_half():
    values, truth = blobs((150, 150), apart=20)
    assert separation(values, truth, datasets=19)["overlap"][0] == 0
    mixed = separation(values, np.arange(300) % 2, datasets=19)["overlap"][0]
    assert mixed == pytest.approx(0.5, abs=0.05)


def test_the_halves_of_a_curved_time_course_are_seldom_called_apart():
    called = 0
    for rng in map(np.random.default_rng, range(10)):
        values = 5 * np.exp(-((rng.random((80, 1)) - np.linspace(0, 1, 40)) ** 2) / 0.2)
        values += rng.normal(scale=0.3, size=values.shape)
        called += separation(values, cut(values, 2), datasets=39)["apart"].sum()
    assert called <= 1
