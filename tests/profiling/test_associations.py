"""Survival and the other tests of association, beside R."""

import numpy as np
import pandas as pd
import pytest
import reference

from coassign.inputs.columns import Column
from coassign.inputs.survival import FollowUp
from coassign.profiling.associations import SurvivalOfGroups, Target, association_tables
from coassign.profiling.survival import KaplanMeier, expected_events, logrank

R = reference.expected("study", "survival")
TIME, EVENT, GROUP = np.array(R["time"], float), np.array(R["event"]) == 1, np.array(R["group"])
POSITION = np.array(R["position"])
STATUS = Column.of_groups("status", list(map(str, R["event"])))


def tables(target, columns, survival=None):
    found = {}
    for name, rows in association_tables(target, columns, [], survival, 1):
        found.setdefault(name, []).extend(rows)
    return {name: pd.DataFrame(rows) for name, rows in found.items()}


@pytest.mark.parametrize("group", [1, 2, 3])
def test_a_curve_and_its_medians_equal_survfits(group):
    curve, want = (
        KaplanMeier.of(TIME[group == GROUP], EVENT[group == GROUP]),
        R["curves"][group - 1],
    )
    theirs = ("time", "n.risk", "n.event", "surv", "lower", "upper")
    for found, name in zip(vars(curve).values(), theirs, strict=True):
        reference.assert_close(found, want[name])
    medians = [curve.median(each) for each in (curve.survival, curve.low, curve.high)]
    reference.assert_close(medians, want["medians"])


def test_the_logrank_test_equals_survdiff():
    found = logrank(TIME, EVENT, GROUP)
    reference.assert_close([found.statistic, found.p_value], [R["chisq"], R["p"]])
    expected = [expected_events(TIME, EVENT, group == GROUP) for group in (1, 2, 3)]
    reference.assert_close(expected, R["expected"])


def test_survival_along_a_gradient_equals_coxph():
    survival = SurvivalOfGroups.of(FollowUp("os", TIME, EVENT), None)
    found = tables(Target(None, None, POSITION), [], survival)
    [row], [term] = found["associations"].itertuples(), found["cox"].itertuples()
    reference.assert_close(row.statistic, R["score"], 1e-7)
    ratio = reference.expected("cox", "position")["estimates"][0]
    reference.assert_close([row.effect, term.hazard_ratio], [ratio] * 2, 1e-7)


def test_each_column_gets_the_test_of_its_type_and_a_q_value():
    survival = SurvivalOfGroups.of(FollowUp("os", TIME, EVENT), None)
    rows = tables(Target(None, GROUP), [Column.of_amounts("age", POSITION), STATUS], survival)[
        "associations"
    ]
    assert rows.test.tolist() == ["kruskal_wallis", "chi_square", "logrank"]
    reference.assert_close(rows.p_value[[0, 2]], [R["kruskal"], R["p"]])
    # Three standard errors of 9,999 shuffles, at the most.
    assert rows.p_value[1] == pytest.approx(R["chisq_p"], abs=0.015)
    ranked = rows.sort_values("p_value")
    reference.assert_close(ranked.q_value, (ranked.p_value * 3 / [1, 2, 3])[::-1].cummin()[::-1])


def test_two_by_two_is_fishers_test():
    [row] = tables(Target(None, 1 + (GROUP > 1)), [STATUS])["associations"].itertuples()
    assert (row.test, row.p_value) == ("fisher", pytest.approx(R["fisher"]))


def test_replicates_count_once():
    twice, units = Column.of_amounts("age", POSITION.repeat(2)), np.arange(45).repeat(2)
    [row] = tables(Target(units, GROUP.repeat(2)), [twice])["associations"].itertuples()
    assert (row.samples, row.p_value) == (45, pytest.approx(R["kruskal"]))


def test_table_one_has_quartiles_and_counts_and_leaves_out_outliers():
    clusters = np.array([1, 1, 1, 2, 2, 2, -2])
    age = Column.of_amounts("age", np.array([10, 20, 60, 5, np.nan, 7, 99]))
    rows = tables(Target(None, clusters), [age, Column.of_groups("sex", list("ffmmmmf"))])
    table = rows["characteristics"].set_index(["column", "group"]).sort_index()
    assert table.loc["age", ["median", "missing"]].to_numpy().tolist() == [[20, 0], [6, 1], [10, 1]]
    assert table.loc["sex"].samples.tolist() == [2, 1, 0, 3, 2, 4]


@pytest.mark.parametrize(
    ("target", "values", "reason"),
    [
        (Target(None), POSITION, "neither clusters nor a gradient"),
        (Target(None, GROUP), np.ones(45), "same value"),
        (Target(None, GROUP), np.where(GROUP == 1, POSITION, np.nan), "one cluster"),
    ],
)
def test_what_cannot_be_tested_has_a_reason_and_no_p_value(target, values, reason):
    [row] = tables(target, [Column.of_amounts("age", values)])["associations"].itertuples()
    assert row.p_value is row.q_value is None
    assert reason in row.reason
