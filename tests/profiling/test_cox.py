"""Cox regression beside R's, and what it refuses or flags."""

import numpy as np
import pandas as pd
import pytest
import reference

from coassign.inputs.columns import Column
from coassign.inputs.survival import FollowUp
from coassign.profiling.associations import SurvivalOfGroups, Target, association_tables
from coassign.profiling.survival import KaplanMeier

R = reference.expected("cox")
COHORT = pd.DataFrame(R["cohort"])
ESTIMATES = ["hazard_ratio", "low", "high", "p_value"]


def tables(*names, cohort=COHORT, units=None):
    columns = [
        Column.of_groups(name, [None if x != x else f"{x:g}" for x in cohort[name]])
        if name == "grade"
        else Column.of_amounts(name, cohort[name])
        for name in names
    ]
    survival = SurvivalOfGroups.of(FollowUp("os", cohort.time, cohort.event == 1, columns), units)
    found = association_tables(Target(units, cohort.cluster.to_numpy()), [], [], survival, 1)
    return {name: pd.DataFrame(rows) for name, rows in found}


def expected(model):
    return np.array(R[model]["estimates"], float).reshape(4, -1).T


@pytest.mark.parametrize(
    ("model", "names"), [("alone", []), ("adjusted", ["age", "grade"]), ("crossing", ["early"])]
)
def test_estimates_equal_coxph_and_cox_zph_with_ties_and_gaps(model, names):
    rows = tables(*names)["cox"]
    np.testing.assert_allclose(rows[ESTIMATES], expected(model), rtol=1e-6)
    np.testing.assert_allclose(rows.proportional_p.unique(), R[model]["proportional"], rtol=1e-5)
    assert set(rows.samples) == set(120 - rows.left_out) == set(R[model]["samples"])
    assert list(rows.term[rows.note.notna()]) == ["early"] * (model == "crossing")


def test_the_association_has_the_unadjusted_ratio_of_the_worst_to_the_best():
    [row] = tables("age")["associations"].itertuples()
    assert row.effect == pytest.approx(expected("alone")[1, 0])
    np.testing.assert_allclose(tables()["cox"].column_p, R["alone"]["wald"] * 2, rtol=1e-5)


def test_numbered_groups_are_in_order_and_replicates_count_once():
    twice = COHORT.loc[COHORT.index.repeat(2)]
    rows = tables("age", "grade", cohort=twice, units=np.arange(120).repeat(2))["cox"]
    assert rows.term.tolist() == ["cluster 2", "cluster 3", "age", "grade 3", "grade 10"]
    np.testing.assert_allclose(rows[ESTIMATES], expected("adjusted"), rtol=1e-6)


def test_a_cluster_without_events_has_no_ratio_and_the_others_are_coxphs():
    found = tables("age", cohort=COHORT.assign(event=COHORT.event * (COHORT.cluster != 3)))
    rows = found["cox"]
    assert rows.reason[1] == "it has no event" and rows.loc[1, ESTIMATES].isna().all()
    np.testing.assert_allclose(rows.loc[[0, 2], ESTIMATES], expected("eventless")[::2], rtol=1e-5)
    assert np.isnan(found["associations"].effect[0])
    first = tables(cohort=COHORT.assign(event=COHORT.event * (COHORT.cluster != 1)))["cox"]
    assert (first.term.tolist(), set(first.reference)) == (["cluster 1", "cluster 3"], {"2"})


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"event": np.arange(120) < 6, "x": np.arange(120) % 7}, None),
        ({"event": np.arange(120) < 3, "x": np.arange(120) % 7}, "needs 6 events, and has 3"),
        ({"event": 0, "x": np.arange(120)}, "has 0"),
        ({"x": COHORT.time}, "would be infinite"),
        ({"x": COHORT.cluster}, "other terms give it"),
        ({"x": np.nan}, "each sample lacks a covariate"),
    ],
)
def test_what_the_events_cannot_bear_is_refused_or_flagged(changed, reason):
    last = tables("x", cohort=COHORT.assign(**changed))["cox"].iloc[-1]
    if reason:
        assert reason in last.reason and last[ESTIMATES].isna().all()
    else:
        assert "6 events are few for 3 terms" in last.note


@pytest.mark.parametrize("unit", [1e-7, 1e5])
def test_an_amount_in_extreme_units_gets_a_ratio_that_can_be_read(unit):
    usual = tables("age")["cox"].iloc[-1]
    scaled = tables("age", cohort=COHORT.assign(age=COHORT.age * unit))["cox"].iloc[-1]
    assert scaled.term == f"age per {10 * unit:g}"
    assert scaled.hazard_ratio == pytest.approx(usual.hazard_ratio**10)


def test_a_covariate_called_cluster_is_told_from_the_clusters():
    columns = [Column.of_amounts("cluster", COHORT.age)]
    survival = SurvivalOfGroups.of(FollowUp("os", COHORT.time, COHORT.event == 1, columns), None)
    rows = survival.regressed(Target(None, COHORT.cluster.to_numpy()), columns)
    assert (rows[0]["column"], rows[-1]["column"]) == ("cluster", "sheet's cluster")


LONE = COHORT.assign(
    time=[0, *COHORT.time[1:] + 1], event=[1, *COHORT.event[1:]], site=np.arange(120) == 0
)


def test_only_the_term_that_runs_away_is_withheld():
    rows = tables("site", cohort=LONE)["cox"]
    np.testing.assert_allclose(rows.loc[:1, ESTIMATES], expected("lone")[:2], rtol=1e-5)
    assert rows.proportional_p[0] == pytest.approx(R["lone"]["proportional"][0], rel=1e-4)
    assert "infinite" in rows.reason[2] and rows.loc[2, ESTIMATES].isna().all()


def test_a_cluster_that_runs_away_still_counts_in_the_test_of_all():
    rows = tables(cohort=LONE.assign(cluster=[4, *COHORT.cluster[1:]]))["cox"]
    np.testing.assert_allclose(rows.hazard_ratio, [*R["fourth"]["ratios"], np.nan], rtol=1e-5)
    assert rows.column_p[0] == pytest.approx(R["fourth"]["likelihood_p"][0], rel=1e-5)


def test_times_that_differ_by_rounding_are_ties():
    start, want = np.array(R["rounded"]["start"]), R["rounded"]
    cohort = COHORT.assign(time=(start + COHORT.time / 10 + 0.1).round(1) - start)
    assert cohort.time.nunique() > COHORT.time.nunique()
    found = tables("age", cohort=cohort)
    np.testing.assert_allclose(found["cox"][ESTIMATES], expected("rounded"), rtol=1e-6)
    assert found["associations"].statistic[0] == pytest.approx(want["logrank"][0])
    curve = KaplanMeier.of(cohort.time.to_numpy(), cohort.event.to_numpy() == 1)
    assert curve.at_risk.tolist() == want["at_risk"]
    np.testing.assert_allclose(curve.survival, want["survival"])
