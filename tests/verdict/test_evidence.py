from itertools import combinations

import numpy as np
import pytest
from reference import assert_close
from synthetic import blobs

from coassign.errors import CoassignError
from coassign.verdict.cohort import Cohort
from coassign.verdict.evidence import null_statistics, p_value, weigh
from coassign.verdict.valleys import best_separation


def evidence(values, units=None, datasets=39, level=0.05):
    cohort = Cohort(values, units)
    return weigh(cohort, null_statistics(cohort, 1, range(datasets)), level)


def noise(samples, features=40, seed=0):
    return np.random.default_rng(seed).normal(size=(samples, features))


def plain_pair_score(first, second):
    """The formula of the manual."""
    step = second.mean(axis=0) - first.mean(axis=0)
    a, b = ((group - first.mean(axis=0)) @ step / (step @ step) for group in (first, second))
    f = [np.maximum(0, 1 - ((np.append(a, b) - c) / 0.35) ** 2).sum() for c in (0, 0.5, 1)]
    valley = 2**0.5 * ((min(f[0], f[2]) + 3 / 8) ** 0.5 - (f[1] + 3 / 8) ** 0.5)
    freedom = len(a) + len(b) - 2
    spread = ((len(a) * a.var() + len(b) * b.var() + 0.001) / freedom) ** 0.5
    return valley - (2 * (len(a) - 1) * (len(b) - 1) / freedom) ** 0.5 * np.log(12**0.5 * spread)


@pytest.mark.parametrize("sizes", [(20, 12), (20, 12, 7, 5), (20, 12, 2)])
def test_the_kernel_matches_the_plain_formula(sizes):
    values, labels = blobs(sizes, apart=4)
    pairs = {
        (a, b): plain_pair_score(values[labels == a], values[labels == b])
        for a, b in combinations(range(len(sizes)), 2)
    }
    real = [cluster for cluster, size in enumerate(sizes) if size >= 3]
    want = max(min(score for pair, score in pairs.items() if c in pair) for c in real)
    assert_close(best_separation(values.T.copy(), labels, len(sizes), 3), want)


def test_an_outlier_and_the_rest_have_no_score():
    values, labels = blobs((20, 2))
    assert np.isnan(best_separation(values.T.copy(), labels, 2, 3))


def test_the_search_is_paid_for():
    """Among exchangeable data sets, each takes its own rank, however many scores were searched."""
    sets = np.random.default_rng(0).normal(size=(40, 2, 7)) * np.arange(1, 8) + 50
    sets[::3, 0, 2] = np.nan
    ranks = sorted(p_value(sets[i], np.delete(sets, i, axis=0)) for i in range(40))
    assert_close(ranks, np.arange(1, 41) / 40)


def test_shards_do_not_matter():
    cohort = Cohort(noise(30), None)
    shards = [null_statistics(cohort, 1, part) for part in (range(2), range(2, 7))]
    whole = null_statistics(cohort, 1, range(7))
    np.testing.assert_array_equal(np.concatenate(shards), whole)
    assert not np.array_equal(whole, null_statistics(cohort, 2, range(7)), True)


def test_clear_clusters_reach_the_smallest_p_value():
    values = blobs((20, 15, 10), features=40, apart=12)[0]
    found = evidence(values, datasets=199)
    assert (found.status, found.p_value, found.borderline) == ("structure", 1 / 200, False)
    assert_close(found.monte_carlo_se, 1 / 200)
    variances = np.linalg.eigvalsh(np.cov(values.T))
    assert (found.tested, found.components) == (45, 9)
    assert_close(found.variance_share, variances[-9:].sum() / variances.sum())


def test_borderline_means_near_the_level_but_never_the_smallest_p():
    values = blobs((20, 15, 10), features=40, apart=12)[0]
    smallest = evidence(values, datasets=19)
    assert (smallest.p_value, smallest.borderline) == (0.05, False)
    faint = next(
        values
        for apart in np.arange(3, 8, 0.25)
        if 0.05 < evidence(values := blobs((10, 10), features=40, apart=apart)[0]).p_value < 1
    )
    assert evidence(faint, level=evidence(faint).p_value + 0.01).borderline


def test_a_shallow_valley_is_no_evidence_however_unusual():
    nulls = np.random.default_rng(0).normal(size=(39, 2, 7)) / 2
    assert p_value(np.full((2, 7), 2.9), nulls) == 1
    assert p_value(np.full((2, 7), 3.1), nulls) == 1 / 40


@pytest.mark.parametrize("gradient", ["random", "exponential"])
def test_gradients_are_seldom_called_clusters(gradient):
    called = 0
    for seed in range(20):
        values = noise(50, seed=seed)
        values[:, 0] += 30 * getattr(np.random.default_rng(seed + 100), gradient)(size=50)
        called += evidence(values, datasets=19).status == "structure"
    assert called <= 3  # At a true rate of 5%, more has a chance of 1.6%.


def test_replicates_are_tested_as_their_means():
    units = np.tile(np.arange(12), 3)
    values = 5 * noise(12)[units] + noise(36, seed=1)
    found = evidence(values, units)
    assert (found.status, found.tested) == ("none", 12)
    assert found.p_value == evidence(values.reshape(3, 12, -1).mean(axis=0)).p_value


def test_copies_count_once_and_outliers_not_at_all():
    want = evidence(noise(40))
    assert evidence(np.repeat(noise(40), 3, axis=0)) == want
    found = evidence(np.vstack([noise(40), np.full(40, 50)]))
    assert (found.p_value, found.tested, found.set_aside) == (want.p_value, 40, 1)


@pytest.mark.parametrize(
    ("values", "units"),
    [(blobs((3, 2))[0], None), (np.ones((30, 3)), None), (noise(30), np.arange(30) % 5)],
)
def test_too_few_is_never_none(values, units):
    found = evidence(values, units)
    assert (found.status, found.p_value, found.monte_carlo_se) == ("too_few", None, None)
    assert "at least 6" in found.reason


def test_missing_values_leave_the_complete_features():
    values = noise(30)
    values[0, :10] = np.nan
    assert evidence(values) == evidence(values[:, 10:].copy())
    assert evidence(values).features == 30
    values[1, :25] = np.nan
    with pytest.raises(CoassignError, match=r"found 15 of 40\. Impute"):
        evidence(values)


def test_three_against_three_is_tested_at_its_level():
    assert evidence(blobs((3, 3), features=200, apart=40)[0]).status == "structure"
    called = sum(evidence(noise(6, seed=seed), datasets=19).p_value <= 0.05 for seed in range(60))
    assert called <= 7  # At a true rate of 5%, more has a chance of 1%.
