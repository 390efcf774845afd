import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from coassign import assess
from coassign.verdict.coarse import spread_ties


def capped(rng, shift=0):
    values = rng.uniform(24, 35, 30) + rng.normal(0, 1.2, (60, 30)) + shift
    return np.where(values > 35, 40, values)


COARSE = {
    "mutations": lambda rng: (rng.random((100, 30)) < 0.5 / np.arange(1, 31)) * 1.0,
    "scores": lambda rng: np.rint(rng.normal(2, 0.6, (200, 3))).clip(1, 3),
    "capped Ct": capped,
}


@pytest.mark.parametrize("kind", COARSE)
def test_steps_are_seldom_taken_for_clusters(kind):
    results = [assess(COARSE[kind](np.random.default_rng(s)), datasets=19) for s in range(100, 110)]
    assert sum(result.status == "structure" for result in results) <= 2


def test_real_groups_in_such_data_are_still_found():
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    calls = rng.random((60, 30)) < np.where(np.arange(30) % 2 == truth[:, None], 0.8, 0.1)
    for values in (calls * 1.0, capped(rng, np.outer(truth, np.tile([3, -3], 15)))):
        result = assess(values, datasets=39)
        assert result.k == 2
        assert adjusted_rand_score(truth, result.labels) > 0.9


def test_rounding_is_undone_and_a_real_gap_is_kept():
    rng = np.random.default_rng(0)
    spread = spread_ties(np.rint(rng.uniform(-0.5, 3.5, 4000)), rng)
    assert stats.kstest(spread, stats.uniform(-0.5, 4).cdf).pvalue > 0.01
    spread = spread_ties(rng.choice([1.0, 2, 8, 9], 1000), rng)
    assert not ((spread > 2.5) & (spread < 7.5)).any()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cap_or_a_floor_becomes_the_tail_that_it_hid(sign):
    rng = np.random.default_rng(0)
    true = rng.normal(34.5, 1.2, 2000)
    spread = sign * spread_ties(sign * np.where(true > 35, 40, true), rng)
    np.testing.assert_array_equal(spread[true <= 35], true[true <= 35])
    assert stats.kstest(spread, stats.norm(34.5, 1.2).cdf).pvalue > 0.01
