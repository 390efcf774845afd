"""Test the known factors against the data themselves, with no clustering."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from coassign.arrays import Clustered, Floats, Ints, Row
from coassign.errors import CoassignError, Undefined, count
from coassign.gaps import complete_features
from coassign.inputs.columns import Column
from coassign.study.permanova import basis
from coassign.study.strata import Contrast, Stratum, as_they_appear
from coassign.units import units_among

LEVEL = 0.05
MOST_PAIRED = 20
SEPARATE_FROM = 0.9
"""Groups are called separate where this share of their samples is recognised."""
COLUMNS = (
    "column role type r2 p_value smallest_p finding r2_alone recognised spread_p spread_ratio "
    "samples terms permuted permutations enumerated reason note allowed_for"
)
PAIR_COLUMNS = "column level other_level r2 p_value q_value smallest_p finding samples reason note"
_CELLS = 2**22
_WIDER_FROM = 1.25
_FEW_SAMPLES = 10


class Factors:
    """A study's columns, each to be tested given all the others."""

    def __init__(
        self, data: Clustered, columns: Sequence[Column], adjusted: Sequence[Column] = ()
    ) -> None:
        """`adjusted` were removed from the values, so they are allowed for even if not tested."""
        self._data, self._adjusted = data, {each.name for each in adjusted}
        self._values, self._note = data.matrix.values, ""
        # By name, so that the order of the samples cannot move a p-value.
        self._rows: Ints = np.argsort(data.matrix.samples, kind="stable")
        self._columns = {each.name: each for each in (*columns, *adjusted)}
        self._unusable: str | None = None
        if data.views:
            self._rows = self._rows[~np.isnan(self._values.sum(axis=1)[self._rows])]
            self._note = "of the samples with every view" * (len(self._rows) < len(self._values))
            return
        try:
            self._values = complete_features(self._values)
        except CoassignError:
            self._unusable = "too few features are free of missing values"
        if (used := self._values.shape[1]) < len(data.matrix.features):
            self._note = f"of the {count(used, 'feature')} without missing values"

    def rows(self, roles: Mapping[str, str | None]) -> list[Row]:
        """Give factors.tsv for these columns, which come with their roles."""
        rows = []
        for name, role in roles.items():
            column = self._columns[name]
            row = self._tested(column, column.codes >= 0, roles, True)
            row |= {"role": role, "type": column.kind, "finding": _finding(row, row.get("p_value"))}
            rows.append(row)
        return [{key: row.get(key) for key in COLUMNS.split()} for row in rows]

    def pairs(self, rows: Sequence[Row]) -> Iterator[Row]:
        """Give factor_pairs.tsv: every two groups by themselves, where a column has more."""
        roles = {row["column"]: row["role"] for row in rows}
        for column in (self._columns[row["column"]] for row in rows if row["p_value"]):
            levels, found = column.levels or [], list[dict[str, Any]]()
            for i, j in combinations(range(len(levels) * (2 < len(levels) <= MOST_PAIRED)), 2):
                row = self._tested(column, np.isin(column.codes, (i, j)), roles, False)
                found.append(row | {"level": levels[i], "other_level": levels[j]})
            tested = [row for row in found if row.get("p_value")]
            for row, q in zip(tested, _q_values([r["p_value"] for r in tested]), strict=True):
                row |= {"q_value": q, "finding": _finding(row, q)}
            yield from ({key: row.get(key) for key in PAIR_COLUMNS.split()} for row in found)

    def _tested(
        self, column: Column, chosen: Any, roles: Mapping[str, str | None], in_full: bool
    ) -> dict[str, Any]:
        rows = self._rows[chosen[self._rows]]
        found: dict[str, Any] = {"column": column.name, "samples": len(rows)}
        notes = [self._note, "after its effect was removed" * (column.name in self._adjusted)]
        if in_full and (lacking := len(self._rows) - len(rows)):
            notes.append(f"without {count(lacking, 'sample')} that had no value")
        if in_full and len(column.levels or ()) > MOST_PAIRED:
            notes.append(f"pairs are compared only among up to {MOST_PAIRED} groups")
        try:
            if reason := self._unusable or _why_idle(column, rows):
                if (
                    in_full
                    and self._data.views
                    and not _why_idle(column, np.flatnonzero(column.codes >= 0))
                ):
                    reason += " with every view"
                raise Undefined(reason)
            rows, allowed, said = _complete(column, rows, self._others(column))
            found["samples"], notes = len(rows), notes + said
            others = {each.name: _terms(each, rows) for each in allowed if _varies(each, rows)}
            found["allowed_for"] = "; ".join(others) or None
            notes += [
                f"not allowing for {each.name}, which is the same in all these samples"
                for each in allowed
                if in_full and each.name not in others
            ]
            units = None if self._is_unit(column) else units_among(self._data.units, rows)
            contrast = Contrast(
                rows,
                _terms(column, rows),
                np.hstack([np.ones((len(rows), 1)), *others.values()]),
                None if units is None else as_they_appear(units),
                self._levels(column, roles)[rows],
            )
            alone, own = basis(contrast.tested, basis(contrast.others[:, :1])), _own(contrast)
            found["r2_alone"], r2 = _shares(self._values, rows, [alone, own])
            if not own.size:
                raise Undefined(f"it cannot be told apart from {_holders(contrast, others)}")
            if own.shape[1] < alone.shape[1]:
                notes.append(f"some of its groups cannot be told from {_holders(contrast, others)}")
            found |= {"r2": r2, "terms": own.shape[1]}
            strata = list(contrast.strata(self._values))
            found |= _position(strata) | (_shape(strata[0]) if in_full else {})
            notes += [note for each in strata for note in each.notes]
        except Undefined as error:
            found["reason"] = str(error)
        return found | {"note": "; ".join(filter(None, dict.fromkeys(notes))) or None}

    def _others(self, column: Column) -> list[Column]:
        """Give the columns to allow for. The permutations take care of the units."""
        return [
            each
            for name, each in self._columns.items()
            if name != column.name and not self._is_unit(each) and not _names_samples(each)
        ]

    def _levels(self, column: Column, roles: Mapping[str, str | None]) -> Ints:
        """Give the codes that a unit's replicates share. A batch may hold several biopsies."""
        codes = [column.codes]
        if roles[column.name] == "technical":
            classes = (self._columns[name] for name, role in roles.items() if role != "technical")
            codes += [each.codes for each in classes if each.levels is not None]
        return np.column_stack(codes)

    def _is_unit(self, column: Column) -> bool:
        if (units := self._data.units) is None or column.levels is None:
            return False
        return len(set(zip(units, column.cells, strict=True))) == len(column.levels) > units.max()


def _names_samples(column: Column) -> bool:
    return column.levels is not None and len(column.levels) == np.sum(column.codes >= 0)


def _varies(column: Column, rows: Ints) -> bool:
    return len(set(column.codes[rows])) > 1


def _why_idle(column: Column, rows: Ints) -> str | None:
    distinct = len(set(column.codes[rows]))
    if distinct < 2:
        return "it has the same value, or none, for every sample"
    if column.levels is not None and distinct == len(rows):
        return "no two samples share a group"
    return None


def _complete(
    column: Column, rows: Ints, others: Sequence[Column]
) -> tuple[Ints, list[Column], list[str]]:
    """Give the samples to test, the other columns that are complete in them, and what to say.

    Samples that lack a column cannot be pooled, since its effect would still lie among them.
    """
    enough = min(len(rows) / 2, max(_FEW_SAMPLES, 3 * len(others)))
    groups, sizes = np.unique(column.codes[rows], return_counts=True)
    needed = groups[(sizes >= 3) & (column.levels is not None)]
    left_out, notes = set(), []
    for other in sorted(others, key=lambda each: (np.sum(each.codes[rows] < 0), each.name)):
        kept = rows[other.codes[rows] >= 0]
        if not (lost := len(rows) - len(kept)):
            continue
        has_groups = np.isin(needed, column.codes[kept]).all()
        if len(kept) >= enough and has_groups and not _why_idle(column, kept):
            rows = kept
            notes.append(f"without {count(lost, 'sample')} that had no {other.name}")
        else:
            left_out.add(other.name)
            notes.append(f"not allowing for {other.name}, missing in {count(lost, 'sample')}")
    return rows, [each for each in others if each.name not in left_out], notes


def _terms(column: Column, rows: Ints) -> Floats:
    """Give samples x terms, for samples that have a value."""
    codes = column.codes[rows]
    if column.levels is not None:
        return 1.0 * (codes[:, None] == np.unique(codes))
    values = column.values[rows]
    return ((values - values.mean()) / values.std())[:, None]


def _own(contrast: Contrast, others: Sequence[Floats] | None = None) -> Floats:
    given = contrast.others if others is None else np.hstack([contrast.others[:, :1], *others])
    return basis(contrast.tested, basis(given))


def _holders(contrast: Contrast, others: Mapping[str, Floats]) -> str:
    """Name the fewest other columns that hold as much of this one as all do."""
    needed, left = dict(others), _own(contrast).shape[1]
    for name in reversed(list(others)):
        if _own(contrast, [each for n, each in needed.items() if n != name]).shape[1] == left:
            del needed[name]
    return " and ".join(needed)


def _shares(values: Floats, rows: Ints, bases: Sequence[Floats]) -> list[float]:
    """Give the share of these samples' variance that lies along each basis."""
    held, total, step = np.zeros(len(bases)), 0.0, max(1, _CELLS // len(rows))
    for start in range(0, values.shape[1], step):
        block = values[rows, start : start + step].astype(float, copy=False)
        block -= block[0].copy()
        block -= block.mean(axis=0)
        total += np.einsum("ij,ij", block, block)
        held += [np.square(each.T @ block).sum() for each in bases]
    if not total:
        raise Undefined("all its samples have the same values")
    return list((held / total).clip(0, 1).tolist())


def _position(strata: Sequence[Stratum]) -> dict[str, Any]:
    """A column that varies both between units and within them has two chances, and pays for it."""
    outcomes = [each.position() for each in strata]
    return {
        "p_value": min(1.0, len(strata) * min(each.p_value for each in outcomes)),
        "smallest_p": min(1.0, len(strata) * min(each.smallest_p for each in outcomes)),
        "permuted": " and ".join(each.name for each in strata),
        "permutations": min(each.permutations for each in outcomes),
        "enumerated": all(each.enumerated for each in outcomes),
    }


def _shape(stratum: Stratum) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with suppress(Undefined):
        found["recognised"] = stratum.recognised()
    with suppress(Undefined):
        found["spread_p"], found["spread_ratio"], wider = stratum.spread()
        is_clear = found["spread_p"] <= LEVEL and found["spread_ratio"] >= _WIDER_FROM
        found["mainly_spread"] = wider and is_clear
    return found


def _finding(row: Row, p_value: float | None) -> str | None:
    if p_value is None:
        return None
    if row.get("mainly_spread"):
        return "spread"
    if p_value <= LEVEL:
        return "separate" if (row.get("recognised") or 0) >= SEPARATE_FROM else "differ"
    if row["p_value"] == row["smallest_p"] < 0.5:
        return "clearest"
    return "too_few" if row["smallest_p"] > LEVEL else "none"


def _q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's. Importing SciPy's would take longer than all the tests."""
    order = np.argsort(p_values)[::-1]
    scaled = np.array(p_values)[order] * len(order) / np.arange(len(order), 0, -1)
    return list(np.minimum.accumulate(scaled)[np.argsort(order)].tolist())
