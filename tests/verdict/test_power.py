import numpy as np
import pytest
from synthetic import blobs

from coassign import assess
from coassign.verdict.cohort import Cohort
from coassign.verdict.evidence import null_statistics, weigh
from coassign.verdict.power import Noise, with_detectable


def noise(samples, features=300, seed=0):
    return np.random.default_rng(seed).normal(size=(samples, features))


def weighed(values):
    cohort = Cohort(values, None)
    nulls = null_statistics(cohort, 1, range(19))
    return weigh(cohort, nulls, 0.05), cohort, nulls


def times_found(samples, distance):
    """In 20 fresh studies of independent features, with two groups put in."""
    shift = np.outer(np.arange(samples) % 2, np.full(300, distance / 300**0.5))
    studies = (noise(samples, seed=seed) + shift for seed in range(100, 120))
    return sum(weighed(values)[0].status == "structure" for values in studies)


def test_groups_that_far_apart_are_mostly_found_and_much_closer_ones_are_not():
    found = with_detectable(*weighed(noise(24)), 0.05)
    # At a true rate of 80%, fewer than 12 of 20 have a chance of 1%.
    assert times_found(24, found.detectable) >= 12
    assert times_found(48, found.detectable_doubled) >= 12
    assert times_found(24, found.detectable * 2 / 3) <= 8
    assert found.detectable_doubled < 0.9 * found.detectable


def test_it_is_free_of_units_and_grows_with_stronger_factors():
    values = noise(60)
    plain = with_detectable(*weighed(values), 0.05).detectable
    rescaled = np.column_stack([1e4 * values, np.ones((60, 100))])
    assert with_detectable(*weighed(rescaled), 0.05).detectable == pytest.approx(plain, rel=0.1)
    factors = noise(60, 30, seed=1) @ noise(30, seed=2)
    assert with_detectable(*weighed(values + factors), 0.05).detectable > 1.3 * plain


def test_groups_are_not_sought_in_a_sum_that_is_fixed():
    values = noise(100, 12)
    free = with_detectable(*weighed(values), 0.05).detectable
    closed = (values - values.mean(axis=1, keepdims=True)).round(3)
    assert with_detectable(*weighed(closed), 0.05).detectable == pytest.approx(free, rel=0.2)


def test_a_factors_component_is_as_in_a_large_simulation():
    values, factor = noise(400, 800), np.arange(400) % 2 * 2.0 - 1
    variance, shared = Noise.of(values, np.empty(0)).component(4.0, 400)
    values[:, 0] += 2 * factor
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    assert variance == pytest.approx(singular[0] ** 2 / 400, rel=0.06)
    assert shared == pytest.approx(np.corrcoef(left[:, 0], factor)[0, 1] ** 2, abs=0.06)


def test_a_none_says_how_near_it_came_and_clusters_need_no_such_words():
    none = assess(noise(40), datasets=19)
    assert (none.status, none.p_value) == ("none", 1)
    assert 0 <= none.evidence.clearest_gap < 3
    assert f"clearest gap scored {int(10 * none.evidence.clearest_gap) / 10:g} " in none.sentence
    assert f"about {none.detectable:.2g} standard deviations apart" in none.evidence.reach
    found = assess(blobs((20, 20), apart=12)[0], datasets=19)
    assert (found.status, found.detectable, found.evidence.reach) == ("structure", None, None)
    assert "clearest gap" not in found.sentence
