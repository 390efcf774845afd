import numpy as np
import pytest
from reference import assert_same_partition
from synthetic import blobs

from coassign.clustering.outliers import isolated, strays
from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.verdict.tree import trimmed


def test_far_samples_are_noise_even_in_pairs():
    values, truth = blobs((20, 15, 10), features=50, apart=12)
    far = 60 * np.eye(50)[[10, 10, 20]] + blobs((3,), features=50, apart=0, seed=1)[0]
    labels = trimmed(Points(np.vstack([values, far])))(3, None)
    np.testing.assert_array_equal(np.flatnonzero(labels < 0), [45, 46, 47])
    assert_same_partition(labels[:45], truth)


@pytest.mark.parametrize("features", [1, 2, 500])
def test_the_tails_of_a_cloud_are_not_outliers(features):
    points = Points(np.random.default_rng(0).normal(size=(300, features)))
    assert not isolated(points).any()
    assert not strays(points, np.ones(300, int)).any()


def test_a_loose_cluster_is_not_a_set_of_outliers():
    values, truth = blobs((50, 10), features=300, apart=0)
    values[truth == 1] = 3 * values[truth == 1] + 2
    assert not isolated(Points(values)).any()
    assert not strays(Points(values), truth).any()


def test_a_sample_between_distant_clusters_is_a_stray():
    values, truth = blobs((20, 20), apart=100)
    values[0] = 0.7 * values[0] + 0.3 * values[-1]
    assert not isolated(Points(values)).any()
    np.testing.assert_array_equal(np.flatnonzero(strays(Points(values), truth)), [0])


def test_each_cut_divides_one_cluster_of_the_last():
    fit = trimmed(Points(blobs((30, 25, 20), features=40, apart=4)[0]))
    for k in range(3, 9):
        changed = fit(k, None) != fit(k - 1, None)
        assert (len(set(fit(k - 1, None)[changed])), set(fit(k, None)[changed])) == (1, {k - 1})


def test_features_with_gaps_are_left_out():
    values, truth = blobs()
    values[0, -1] = np.nan
    assert_same_partition(trimmed(Points(values))(3, None), truth)
    values[0] = np.nan
    with pytest.raises(Undefined, match="every feature"):
        trimmed(Points(values))
