"""Survival in the known classes, whatever the verdict."""

from collections.abc import Iterable

from coassign.arrays import Ints, Tables
from coassign.inputs.columns import Column
from coassign.profiling.associations import (
    ALL,
    SurvivalOfGroups,
    Target,
    survival_tables,
    survival_test,
)


def class_survival_tables(
    classes: Iterable[Column], survival: SurvivalOfGroups, units: Ints | None
) -> Tables:
    """Give each column of groups a log-rank test, and each of its groups a curve and a median."""
    for column in classes:
        if not column.levels:
            continue
        groups = Target(units, column.codes + 1)
        found = survival_test(survival, groups)
        test = {key: found[key] for key in ("statistic", "p_value")}
        test |= {key: found[key] and _of_groups(found[key]) for key in ("reason", "note")}
        for name, rows in survival_tables(survival, groups):
            yield (
                f"class_{name}",
                [
                    {**row, **test, "column": column.name, "level": column.levels[int(group) - 1]}
                    for row in rows
                    if (group := row["group"]) != ALL
                ],
            )


def _of_groups(remark: str) -> str:
    return remark.replace("cluster", "group")
