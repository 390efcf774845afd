"""Choose samples by their values in the sheet, or by their cluster in an earlier analysis."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.columns import JoinedSheet, refuse_codes
from coassign.inputs.entries import matching
from coassign.inputs.sample_names import loose

if TYPE_CHECKING:
    from coassign.settings.study import Range, Within

_WITHIN = "input.within"


@dataclass(frozen=True)
class Chosen:
    """Who stays, and why the others do not."""

    places: list[int]
    left_out: list[str]
    rules: list[str]
    """Each a clause, such as "lineage is 'B'"."""
    lacking: Sequence[str] = ()
    """Members of the earlier clusters that the matrix does not have."""


@dataclass(frozen=True)
class SubsetRules:
    """The settings `keep` and `within`, and the earlier analysis's table of clusters."""

    keep: Mapping[str, "Sequence[str] | Range"]
    within: "Within | None" = None
    table: Path | None = None
    unit: str | None = None
    """The column of `input.unit`, whose values the rules must not name."""

    def choose(
        self, sheet: JoinedSheet, samples: Sequence[str], excluded: Sequence[str] = ()
    ) -> Chosen:
        """Choose among `samples`, from which those `excluded` have gone already."""
        stays, rules, lacking = [True] * len(samples), [], []
        for column, wanted in self.keep.items():
            if isinstance(wanted, Sequence):
                fit, rule = _among(sheet, column, wanted)
            else:
                fit, rule = _between(sheet, column, wanted)
            stays = [stay and fits for stay, fits in zip(stays, fit, strict=True)]
            is_unit = self.unit is not None and column.casefold() == self.unit.casefold()
            rules.append(f"{column} is {'one of those chosen' if is_unit else rule}")
        if self.within and self.table:
            earlier, numbers = earlier_clusters(self.table, self.within)
            members = {name for name in earlier if earlier[name] in numbers}
            lacking = _lacking(earlier, members.difference(excluded), set(samples))
            stays = [stay and name in members for stay, name in zip(stays, samples, strict=True)]
            level = f" of level {self.within.level}" * bool(self.within.level)
            clusters = " or ".join(map(str, self.within.cluster))
            rules.append(f"an earlier analysis gave cluster {clusters}{level}")
        if not any(stays):
            raise CoassignError(f"There is no sample for which {' and '.join(rules)}.")
        left_out = [name for name, stay in zip(samples, stays, strict=True) if not stay]
        return Chosen([i for i, stay in enumerate(stays) if stay], left_out, rules, lacking)


def _among(sheet: JoinedSheet, column: str, wanted: Sequence[str]) -> tuple[list[bool], str]:
    values = sheet.texts(column, "input.keep", words_too=False)[0]
    levels, gaps = set[str | None](), sheet.texts(column, "input.keep")[0]
    for value in wanted:
        if squash(value) == "na" and None in gaps:
            levels |= {own for own, gap in zip(values, gaps, strict=True) if gap is None}
        else:
            levels |= matching(value, values, f"{called('input.keep')}, column {column!r}")
    written = sorted("missing" if level is None else repr(level) for level in levels)
    return [value in levels for value in values], " or ".join(written)


def _between(sheet: JoinedSheet, column: str, wanted: "Range") -> tuple[list[bool], str]:
    """A missing amount lies in no range."""
    amounts = sheet.typed(column, {"input.keep": "numeric"})[0].values
    fit, limits = np.ones(len(amounts), bool), []
    if wanted.min is not None:
        fit &= amounts >= wanted.min
        limits.append(f"at least {wanted.min:.15g}")
    if wanted.max is not None:
        fit &= amounts <= wanted.max
        limits.append(f"at most {wanted.max:.15g}")
    refuse_codes(column, amounts[fit].tolist(), {"input.keep": None})
    return fit.tolist(), " and ".join(limits)


def earlier_clusters(table: Path, within: "Within") -> tuple[dict[str, str], list[str]]:
    """Give each sample's cluster in the earlier analysis, and the numbers that `within` means."""
    with table.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if rows and not {"sample", "cluster"} <= rows[0].keys():
        raise CoassignError(f"{_WITHIN}: {table} is not as coassign wrote it.")
    if len({row["cluster"] for row in rows} - {"NA"}) < 2:
        raise CoassignError(f"{_WITHIN}: the analysis in {within.results} found no clusters.")
    if level := within.level:
        levels = sorted({row["level"] for row in rows})
        if not (rows := [row for row in rows if row["level"] == str(level)]):
            raise CoassignError(f"{_WITHIN}: there is no level {level}, only {', '.join(levels)}.")
    names = {int(r["cluster"]): r.get("name", "NA") for r in rows if r["cluster"].isdecimal()}
    numbers: set[int] = set()
    for asked in within.cluster:
        named = {n for n, name in names.items() if name.casefold() == str(asked).casefold() != "na"}
        if not (found := {n for n in names if n == asked} or named):
            own = [f"{n} {names[n]}".removesuffix(" NA") for n in sorted(names)]
            hint = " Only the headline's clusters have names." * bool(level and type(asked) is str)
            raise CoassignError(
                f"{_WITHIN}: {within.results} has no cluster {asked!r}. Its clusters are "
                f"{', '.join(own)}.{hint}"
            )
        numbers |= found
    return {row["sample"]: row["cluster"] for row in rows}, list(map(str, sorted(numbers)))


def _lacking(clusters: Mapping[str, str], members: set[str], offered: set[str]) -> list[str]:
    """Give the members that the matrix lacks. It is an error if they may be there, misspelt."""
    if members.isdisjoint(offered):
        raise CoassignError(
            f"{_WITHIN}: the matrix has none of that cluster's samples, {some(sorted(members))}. "
            f"Its own are {some(sorted(offered))}."
        )
    lacking = sorted(members - offered)
    strangers = {loose(name): name for name in sorted(offered.difference(clusters))}
    if near := [strangers[loose(name)] for name in lacking if loose(name) in strangers]:
        raise CoassignError(
            f"{_WITHIN}: the matrix lacks {len(lacking):,} of the cluster's {len(members):,} "
            f"samples, {some(lacking, 20)}, but has {some(near, 20)}. Make the names the same. If "
            f"these are other samples, name them in {called('input.exclude_samples')}."
        )
    return lacking
