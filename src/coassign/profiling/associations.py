"""Covariates, known classes and survival against the answer, with each unit counted once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Row, Tables, with_columns
from coassign.errors import Undefined, count
from coassign.inputs.columns import Column
from coassign.inputs.survival import FollowUp
from coassign.profiling.column_tests import along_position, of_amounts, of_categories
from coassign.profiling.cox import cox_rows
from coassign.profiling.survival import (
    KaplanMeier,
    Result,
    expected_events,
    logrank,
    score_test,
    with_ties,
)
from coassign.units import mixed_units, shared

ALL = "all"


@dataclass(frozen=True)
class Target:
    """What columns are tested against. Without clusters or a gradient, it has neither."""

    units: Ints | None
    clusters: Ints | None = None
    """For each sample; under 1 for an outlier."""
    position: Floats | None = None

    @property
    def against(self) -> str | None:
        if self.clusters is not None:
            return "clusters"
        return None if self.position is None else "position"

    @cached_property
    def of_units(self) -> Floats | None:
        """Each unit's cluster or mean position. One that lies in two clusters has none."""
        if self.clusters is not None:
            return shared(np.where(self.clusters > 0, self.clusters, np.nan), self.units)
        if self.position is None:
            return None
        return Column.of_amounts("", self.position).of_units(self.units).values

    def groups(self, size: int) -> Iterator[tuple[str, Bools]]:
        """The units of each cluster, after those of all together."""
        if self.clusters is None or self.of_units is None:
            yield ALL, np.ones(size, bool)
            return
        yield ALL, ~np.isnan(self.of_units)
        for cluster in range(1, self.clusters.max() + 1):
            yield str(cluster), self.of_units == cluster


@dataclass(frozen=True)
class SurvivalOfGroups:
    """For each unit. `known` marks those that have one time and one event."""

    name: str
    time: Floats
    event: Bools
    known: Bools
    mixed: int
    adjust_for: Sequence[Column]
    references: Mapping[str, str] | None = None
    """Each column's reference level, where another cohort has set it."""

    @staticmethod
    def of(given: FollowUp, units: Ints | None) -> "SurvivalOfGroups":
        time, event = with_ties(np.array(given.time, float)), np.array(given.event, float)
        time[np.isnan(event)] = event[np.isnan(time)] = np.nan
        outcomes = np.unique(np.nan_to_num(np.c_[time, event]), axis=0, return_inverse=True)[1]
        mixed = mixed_units(np.where(np.isnan(time), np.nan, outcomes.ravel()), units)
        time, event = shared(time, units), shared(event, units)
        columns = [column.of_units(units) for column in given.adjust_for]
        return SurvivalOfGroups(
            given.name, time, event == 1, ~np.isnan(time + event), mixed, columns
        )

    def regressed(self, answer: Target, columns: Sequence[Column] = ()) -> list[dict[str, Any]]:
        """Fit a Cox model of the clusters, or of the position in standard deviations, and these."""
        if answer.of_units is None:
            return []
        rows = np.flatnonzero(self.known & ~np.isnan(answer.of_units))
        if len(set(target := answer.of_units[rows])) < 2:
            return []
        own = Column.of_amounts("position", target / target.std(ddof=1))
        if answer.against == "clusters":
            own = Column.of_groups("cluster", [str(int(cluster)) for cluster in target])
        others = [column.of_rows(rows.tolist()) for column in columns]
        others = [
            replace(each, name=f"sheet's {each.name}")
            if each.name in ("cluster", own.name)
            else each
            for each in others
        ]
        return cox_rows(self.time[rows], self.event[rows], [own, *others], self.references)


def association_tables(
    answer: Target,
    covariates: Sequence[Column],
    classes: Sequence[Column],
    survival: SurvivalOfGroups | None,
    seed: int,
) -> Tables:
    """A column that is both a class and a covariate is tested once, as the covariate."""
    from scipy.stats import false_discovery_control

    named = {column.name for column in covariates}
    columns = [("covariate", c) for c in covariates]
    columns += [("class", c) for c in classes if c.name not in named]
    rows = [{"role": role, **_of_column(column, answer, seed)} for role, column in columns]
    rows += [{"role": "survival", **survival_test(survival, answer)}] if survival else []
    if tested := [row for row in rows if row["test"]]:
        q_values = false_discovery_control([row["p_value"] for row in tested])
        for row, q_value in zip(tested, q_values, strict=True):
            row["q_value"] = q_value
    yield "associations", rows
    for _, column in columns:
        rows_of = _characteristics(column.of_units(answer.units), answer)
        yield "characteristics", with_columns(rows_of, column=column.name)
    if survival:
        yield from survival_tables(survival, answer)
        yield "cox", survival.regressed(answer, survival.adjust_for)


def _of_column(column: Column, answer: Target, seed: int) -> dict[str, Any]:
    values = column.of_units(answer.units).values
    mixed = mixed_units(column.values, answer.units) if column.levels is not None else 0

    def test(rows: Bools, target: Floats) -> Result:
        own, has_clusters = values[rows], answer.against == "clusters"
        if len(set(own)) < 2:
            raise Undefined("it has the same value throughout")
        if column.levels is None:
            return (
                of_amounts(own, target.astype(int)) if has_clusters else along_position(own, target)
            )
        if len(set(own)) == len(own):
            raise Undefined("no two share a value")
        if has_clusters:
            return of_categories(own.astype(int), target.astype(int), seed)
        return of_amounts(target, own.astype(int))

    fixed = {"column": column.name, "type": column.kind}
    return fixed | _tested(test, ~np.isnan(values), answer, mixed)


def survival_test(survival: SurvivalOfGroups, answer: Target) -> dict[str, Any]:
    """Test survival against the clusters or the position, as a row of associations.tsv."""

    def test(rows: Bools, target: Floats) -> Result:
        time, event = survival.time[rows], survival.event[rows]
        ratios = np.array([row["hazard_ratio"] for row in survival.regressed(answer)], float)
        if answer.against == "position":
            return replace(score_test(time, event, target), effect=ratios[0])
        worst_to_best = ratios.max(initial=1) / ratios.min(initial=1)
        return replace(logrank(time, event, target.astype(int)), effect=worst_to_best)

    fixed = {"column": survival.name, "type": "survival"}
    return fixed | _tested(test, survival.known, answer, survival.mixed)


def _tested(
    test: Callable[[Bools, Floats], Result], known: Bools, answer: Target, mixed: int
) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys([*(each.name for each in fields(Result)), "q_value"])
    row |= {"against": answer.against, "samples": None, "reason": None}
    if answer.of_units is None:
        return row | {"reason": "neither clusters nor a gradient were found"}
    rows = known & ~np.isnan(answer.of_units)
    target, row["samples"] = answer.of_units[rows], int(rows.sum())
    try:
        if not rows.any():
            raise Undefined("it differs within every unit" if mixed else "it has no values")
        if len(set(target)) < 2:
            raise Undefined("its values all lie in one cluster, or at one position")
        row |= asdict(test(rows, target))
    except Undefined as reason:
        row["reason"] = str(reason)
    left_out = [f"left out {count(mixed, 'unit')} within which it differs"] * bool(mixed)
    if answer.clusters is not None:
        clusters = np.where(answer.clusters > 0, answer.clusters, np.nan)
        if split := mixed_units(clusters, answer.units):
            left_out.append(f"left out {count(split, 'unit')} in several clusters")
    return row | {"note": "; ".join(filter(None, [row["note"], *left_out])) or None}


def _characteristics(column: Column, answer: Target) -> Iterator[Row]:
    quartiles = ("lower_quartile", "median", "upper_quartile")
    for group, members in answer.groups(len(column.values)):
        own = column.values[members & ~np.isnan(column.values)]
        row: dict[str, Any] = dict.fromkeys(["level", "share", *quartiles])
        row |= {"group": group, "samples": len(own), "missing": members.sum() - len(own)}
        if column.levels is None and len(own):
            row |= dict(zip(quartiles, np.quantile(own, [0.25, 0.5, 0.75]), strict=True))
        if not column.levels:
            yield row
            continue
        sizes = np.bincount(own.astype(int), minlength=len(column.levels))
        for level, size in zip(column.levels, sizes, strict=True):
            share = size / len(own) if len(own) else None
            yield row | {"level": level, "samples": size, "share": share}


def survival_tables(survival: SurvivalOfGroups, answer: Target) -> Tables:
    """Give the Kaplan-Meier curve and the median survival of all, and of each cluster."""
    groups = dict(answer.groups(len(survival.time)))
    rows = survival.known & groups[ALL]
    time, event = survival.time[rows], survival.event[rows]
    for group, members in groups.items():
        if (own := members[rows]).any():
            curve = KaplanMeier.of(time[own], event[own])
            yield "survival_curves", with_columns(curve.rows(), group=group)
            summary = {
                "group": group,
                "samples": own.sum(),
                "events": event[own].sum(),
                "expected": None if group == ALL else expected_events(time, event, own),
                "median": curve.median(curve.survival),
                "median_low": curve.median(curve.low),
                "median_high": curve.median(curve.high),
            }
            yield "survival", [summary]
