"""Known classes get a survival test, whatever the verdict."""

import numpy as np
import pytest

from coassign.inputs.columns import Column
from coassign.profiling.associations import SurvivalOfGroups
from coassign.profiling.class_survival import class_survival_tables

# Freireich's trial of 6-mercaptopurine (Gehan 1965), in weeks. A negative time is censored.
TREATED = [6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32, -32, -34, -35]
CONTROL = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]


def rows_of(*columns, further=()):
    weeks = np.array([*TREATED, *CONTROL, *further], float)
    survival = SurvivalOfGroups("weeks", abs(weeks), weeks > 0, np.ones(len(weeks), bool), 0, [])
    tables = class_survival_tables(columns, survival, None)
    return [row for name, rows in tables if name == "class_survival" for row in rows]


def test_the_log_rank_test_and_the_medians_are_the_textbooks():
    """A group may be called "all", and a patient without a group takes no part."""
    arm = Column.of_groups("arm", ["6-MP"] * 21 + ["all"] * 21 + [None])
    rows = {row["level"]: row for row in rows_of(arm, further=[1])}
    assert {level: (row["events"], row["median"]) for level, row in rows.items()} == {
        "6-MP": (9, 23),
        "all": (21, 8),
    }
    assert rows["all"]["statistic"] == pytest.approx(16.79, abs=0.005)


def test_a_column_of_one_group_says_why_it_has_no_test_and_amounts_have_no_groups():
    [row] = rows_of(Column.of_groups("site", ["A"] * 42), Column.of_amounts("age", range(42)))
    assert row["p_value"] is None and "one group" in row["reason"]
