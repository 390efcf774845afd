from itertools import pairwise

import numpy as np
import pytest
from reference import assert_same_partition
from synthetic import blobs

from coassign import assess
from coassign.verdict.levels import numbered_from


def nested(between, seed=0):
    values, fine = blobs((16,) * 6, features=40, apart=9, seed=seed)
    values[:, -1] += between * (fine % 2)
    return values, fine % 2, fine


@pytest.mark.parametrize("between", [16, 60])
def test_both_levels_are_given_whichever_leads(between):
    values, coarse, fine = nested(between)
    result = assess(values, datasets=39)
    for found, truth in zip(result.levels, (coarse, fine), strict=True):
        assert_same_partition(found, truth)
    assert any(np.array_equal(result.labels, level) for level in result.levels)


def test_there_are_at_most_four_levels_and_each_lies_within_the_last():
    bits = (np.arange(320)[:, None] >> np.arange(5)) & 1
    noise = np.random.default_rng(0).normal(size=(320, 20))
    levels = assess(noise + np.pad(bits * 10 * 3.0 ** np.arange(5), [(0, 0), (0, 15)])).levels
    assert len(levels) == 4
    for coarse, fine in pairwise(levels):
        assert fine.max() > coarse.max()
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine))


def test_a_cluster_keeps_its_number_at_other_levels():
    headline, coarse = np.array([1, 1, 1, 2, 2, 3, 4, -2]), np.array([3, 3, 3, 1, 1, 2, 3, -2])
    fine = np.array([5, 4, 4, 3, 3, 2, 1, -2])
    levels = numbered_from(headline, [coarse, headline, fine])
    assert [labels.tolist() for labels in levels] == [
        [1, 1, 1, 2, 2, 3, 1, -2],
        [1, 1, 1, 2, 2, 3, 4, -2],
        [5, 1, 1, 2, 2, 3, 4, -2],
    ]


def test_coarse_clusters_are_numbered_without_a_gap():
    levels = numbered_from(np.array([1, 2, 3, 4]), [np.array([2, 2, 3, 1])])
    assert levels[0].tolist() == [1, 1, 3, 2]


def test_flat_clusters_seldom_get_a_second_level():
    studies = [blobs((20, 20, 20), features=60, apart=9, seed=seed)[0] for seed in range(15)]
    assert sum(len(assess(values, datasets=19).levels) != 1 for values in studies) <= 3


def test_five_far_cells_are_a_cluster_at_some_level():
    values, truth = blobs((200, 200, 5), features=50, apart=15)
    assert_same_partition(assess(values, datasets=19).levels[-1], truth)


def test_five_cells_beside_one_of_two_distant_groups_are_a_level_and_no_outliers():
    values, truth = blobs((200, 200, 5), features=50, apart=15)
    values[:, -1] += 90 * (truth == 0)
    result = assess(values, datasets=19)
    assert (result.k, result.labels.min()) == (2, 1)
    assert_same_partition(result.levels[-1], truth)
