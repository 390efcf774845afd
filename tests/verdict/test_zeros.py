import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from coassign import assess
from coassign.clustering.points import Points
from coassign.inputs.columns import Column
from coassign.preprocess.fitted import Known, apply_steps
from coassign.preprocess.recipe import prepare
from coassign.study.given import given_study, given_values
from coassign.verdict.tree import trimmed
from coassign.verdict.zeros import without_stray_zeros


def log_ratios(amounts):
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    return given_study(shares, None, None, "compositional").matrix.values


def logs(amounts):
    return np.log2(1 + 30 * amounts)


def some_log_ratios(amounts):
    """As after `features.drop`."""
    return np.ascontiguousarray(log_ratios(amounts)[:, 2:])


def independent_parts(seed, samples=300):
    rng = np.random.default_rng(seed)
    lost = np.r_[np.zeros(7), rng.uniform(0.1, 0.8, 15)]
    amounts = rng.gamma(np.where(lost, 1.3, 4), size=(samples, 22))
    return amounts * (rng.random(amounts.shape) > lost)


def communities(lost, seed=0, shift=1.0):
    rng, groups = np.random.default_rng(seed), np.arange(40) % 2
    amounts = rng.lognormal(rng.normal(0, 2, 150) + rng.normal(0, shift, (2, 150))[groups], 0.7)
    return amounts * (rng.random(amounts.shape) > lost), groups


@pytest.mark.parametrize("logged", [log_ratios, some_log_ratios, logs])
def test_independent_parts_with_zeros_are_seldom_clusters(logged):
    found = [assess(logged(independent_parts(seed)), datasets=19) for seed in range(6)]
    assert all(each.evidence.stray_zeros for each in found)
    assert sum(each.status == "structure" for each in found) <= 1


def test_losing_the_dominant_part_makes_no_clusters_of_the_others():
    rng = np.random.default_rng(0)
    amounts = rng.lognormal(np.r_[7, rng.normal(0, 2, 79)], 0.7, (150, 80))
    amounts[:60, 0] = 0
    assert assess(log_ratios(amounts), datasets=19).status == "none"


def test_replicates_that_share_their_zeros_make_no_pattern():
    units = np.repeat(np.arange(200), 4)
    noise = np.random.default_rng(1).lognormal(0, 0.1, (800, 22))
    found = assess(log_ratios(independent_parts(0, 200)[units] * noise), unit=units, datasets=19)
    assert (found.status, found.evidence.stray_zeros) == ("none", True)


@pytest.mark.parametrize("logged", [log_ratios, logs])
@pytest.mark.parametrize("lost", [0.15, 0.3])
def test_stray_zeros_hide_no_groups(logged, lost):
    amounts, groups = communities(lost)
    assert adjusted_rand_score(groups, assess(logged(amounts), datasets=19).labels) == 1


def test_parts_that_are_on_in_one_group_and_off_in_another_stay_so():
    amounts, groups = communities(0.1, shift=0)
    amounts[:, :20] *= groups[:, None] == np.arange(20) % 2
    found = assess(log_ratios(amounts), datasets=19)
    assert found.evidence.stray_zeros
    assert adjusted_rand_score(groups, found.labels) == 1


def test_resamples_see_the_same_values_as_the_verdict():
    amounts, groups = communities(0.3)
    rows = np.arange(8, 40)
    fit = trimmed(Points(log_ratios(amounts)).subset(rows))
    assert adjusted_rand_score(groups[rows], fit(2, None)) == 1


def test_the_order_of_the_samples_changes_nothing_and_copies_stay_equal():
    values = log_ratios(independent_parts(0, 60))[[*range(60), 0]]
    filled = without_stray_zeros(Points(values)).values
    assert not np.allclose(filled, values)
    np.testing.assert_array_equal(filled[0], filled[-1])
    np.testing.assert_array_equal(without_stray_zeros(Points(values[::-1])).values, filled[::-1])


def test_other_values_are_left_as_they_are():
    rng = np.random.default_rng(0)
    profiles = logs(independent_parts(0))
    profiles = (profiles - profiles.mean(axis=1)[:, None]) / profiles.std(axis=1)[:, None]
    calls, scores = rng.integers(2, size=(80, 20)), rng.integers(1, 6, size=(80, 20))
    for values in (calls, scores, profiles, log_ratios(communities(0)[0])):
        points = Points(values.astype(float))
        assert without_stray_zeros(points) is points


def prepared(amounts, steps="compositional", **known):
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    batch = Column.of_groups("batch", ["ab"[i // 2 % 2] for i in range(len(shares))])
    return prepare(given_values(shares, None), steps, Known({"batch": batch}, **known))


LOG_RATIOS = [{"filter_prevalence": {}}, {"clr": {}}]
HIDING = {
    "adjust": {"adjust": ["batch"]},
    "combat": {"steps": [*LOG_RATIOS, {"combat": {"batch": "batch"}}]},
    "scale": {"steps": [*LOG_RATIOS, {"center": {}}, {"scale": {}}]},
    "view": {"is_view": True},
}


@pytest.mark.parametrize("later", HIDING.values(), ids=HIDING)
def test_stray_zeros_hide_no_groups_behind_a_later_step(later):
    amounts, groups = communities(0.3)
    values = prepared(amounts, **later).matrix.values
    found = assess(values - values.mean(axis=0), datasets=19)
    assert adjusted_rand_score(groups, found.labels) == 1


def test_the_step_is_added_only_where_zeros_are_stray_and_would_be_hidden():
    step = {"fill_stray_zeros": {}}
    assert step in prepared(communities(0.3)[0], adjust=["batch"]).steps
    assert step not in prepared(communities(0.3)[0]).steps
    assert step not in prepared(communities(0)[0], adjust=["batch"]).steps


def test_a_new_sample_is_filled_as_the_old_ones_were():
    amounts = communities(0.3)[0]
    old = prepared(amounts, **HIDING["scale"])
    new = given_values(amounts[[7]] / amounts[7].sum(), None).matrix
    np.testing.assert_allclose(apply_steps(new, old.fitted).values[0], old.matrix.values[7])


def test_markers_rest_on_the_zeros_as_they_were_measured():
    amounts = communities(0.3)[0]
    expected = log_ratios(amounts)
    wide = prepared(amounts, adjust=["batch"]).wide()[0].values
    in_batch = np.arange(40) // 2 % 2 == 0
    np.testing.assert_allclose(
        np.sort(wide[in_batch].var(axis=0)), np.sort(expected[in_batch].var(axis=0)), rtol=1e-4
    )
