"""The sheet's columns beside an answer."""

from collections.abc import Mapping
from dataclasses import replace

from coassign.arrays import Ints, Tables
from coassign.profiling.associations import SurvivalOfGroups, Target, association_tables
from coassign.profiling.class_survival import class_survival_tables
from coassign.study.dataset import Sheet
from coassign.verdict.answer import Answer


def sheet_tables(
    answer: Answer, sheet: Sheet, units: Ints | None, seed: int, method: str | None = None
) -> Tables:
    """Test the sheet's columns against the answer, and survival against the known classes.

    `method` names the answer's grouping. If that is a known class, it is not tested against itself.
    """
    own = method if method in sheet.partitions else None
    others = {name: column for name, column in sheet.classes.items() if name != own}
    yield from answer_tables(answer, replace(sheet, classes=others), units, seed)
    if sheet.survival:
        survival = SurvivalOfGroups.of(sheet.survival, units)
        yield from class_survival_tables(sheet.classes.values(), survival, units)


def answer_tables(
    answer: Answer,
    sheet: Sheet,
    units: Ints | None,
    seed: int,
    references: Mapping[str, str] | None = None,
) -> Tables:
    """Test the covariates, classes and survival against the answer, if there are any."""
    covariates, classes = list(sheet.covariates.values()), list(sheet.classes.values())
    survival = None
    if sheet.survival:
        survival = replace(SurvivalOfGroups.of(sheet.survival, units), references=references)
    if covariates or classes or survival:
        target = Target(units, answer.clusters, answer.position)
        yield from association_tables(target, covariates, classes, survival, seed)
