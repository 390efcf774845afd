"""A sheet's column as groups or as amounts. This is the one place where a column is typed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import CoassignError, called, for_config
from coassign.inputs.cells import as_number, is_missing_number, is_number
from coassign.inputs.entries import MOST_GROUPS, as_amounts, recorded
from coassign.inputs.tables import Table
from coassign.notes import sheet as say
from coassign.notes.record import Note
from coassign.settings.names import Kind
from coassign.units import shared, unit_means

Uses: TypeAlias = Mapping[str, Kind | None]
"""Each setting that names a column, with the kind that it asks for, if any."""

_CODES_FOR_MISSING = (-99, -999, -9999)
_MOST_ALONE = 0.1
"""Numbered batches have at most this share of the samples alone under their number."""


@dataclass(frozen=True)
class Column:
    """A value for each sample: text for groups, a number for an amount, None where missing."""

    name: str
    cells: Sequence[str | float | None]
    levels: Sequence[str] | None = None
    """The groups, in alphabetical order. None for amounts."""

    @staticmethod
    def of_groups(name: str, texts: Sequence[str | None]) -> "Column":
        return Column(name, list(texts), sorted({text for text in texts if text is not None}))

    @staticmethod
    def of_amounts(name: str, numbers: Iterable[float | None]) -> "Column":
        return Column(name, [None if x is None or x != x else float(x) for x in numbers])

    @property
    def kind(self) -> Kind:
        return "numeric" if self.levels is None else "categorical"

    @cached_property
    def texts(self) -> list[str | None]:
        """The cells as they are shown."""
        return [f"{cell:.15g}" if isinstance(cell, float) else cell for cell in self.cells]

    @cached_property
    def codes(self) -> Ints:
        """Each sample's place among the groups, or among the sorted amounts; -1 where missing."""
        order = self.levels
        if order is None:
            order = np.unique(self.values[~np.isnan(self.values)]).tolist()
        places: dict[object, int] = {level: i for i, level in enumerate(order)}
        return np.array([places.get(cell, -1) for cell in self.cells], np.int64)

    @cached_property
    def values(self) -> Floats:
        """The amounts, or else the codes, with NaN where missing."""
        if self.levels is None:
            return np.array(self.cells, float)
        return np.where(self.codes < 0, np.nan, self.codes)

    def of_rows(self, rows: Iterable[int]) -> "Column":
        """Keep these samples, and the groups that they have."""
        cells = [self.cells[i] for i in rows]
        present = set(cells)
        return Column(self.name, cells, self.levels and [x for x in self.levels if x in present])

    def of_units(self, units: Ints | None) -> "Column":
        """Give each unit's mean amount, or the group that its samples share."""
        if units is None:
            return self
        same = shared(self.values, units)
        if self.levels is not None:
            return replace(self, cells=[self.levels[int(i)] if i >= 0 else None for i in same])
        # The mean of equal values can differ from them, which would break ties.
        means = unit_means(self.values[:, None], units)[:, 0]
        return Column.of_amounts(self.name, np.where(np.isnan(same), means, same))


@dataclass(frozen=True)
class JoinedSheet:
    """A sample sheet, and its row for each sample of the matrix."""

    table: Table
    rows: list[int]

    @property
    def names(self) -> list[str]:
        """The columns on offer."""
        return [name for name in self.table.header if name]

    def texts(
        self, name: str, setting: str, words_too: bool = True
    ) -> tuple[list[str | None], list[Note]]:
        """Give a column untyped, with one spelling for each value and None for a gap."""
        return recorded(self.table, self.table.place(name, setting), self.rows, words_too)

    def typed(self, name: str, uses: Uses) -> tuple[Column, list[Note]]:
        """Type a column, from its cells and from all the settings that name it."""
        place, kind = self.table.place(name, next(iter(uses))), _asked(name, uses)
        # A cluster of the user's own may well be called Unknown.
        texts, notes = recorded(self.table, place, self.rows, "input.partitions" not in uses)
        if kind == "categorical":
            return Column.of_groups(name, texts), notes
        plain, number_notes = as_amounts(self.table, place, self.rows, texts, kind == "numeric")
        if not all(is_number(text) or is_missing_number(text) for text in filter(None, plain)):
            return Column.of_groups(name, texts), notes
        numbers = list(map(as_number, plain))
        if kind is None:
            refuse_codes(name, numbers, uses)
            # The sheet's other rows count too, so that a subset of the samples gets the same type.
            others = np.setdiff1d(np.arange(len(self.table.rows)), self.rows).tolist()
            listed = [*numbers, *map(as_number, recorded(self.table, place, others)[0])]
            sizes = Counter(number for number in listed if number is not None)
            if _are_labels(name, sizes, uses):
                labels = [None if n is None else t for n, t in zip(numbers, texts, strict=True)]
                return Column.of_groups(name, labels), notes
            if "adjust" in uses and _are_whole(sizes) and _repeat(sizes):
                number_notes.append(say.adjusted_as_amount(name))
        return Column.of_amounts(name, numbers), [*notes, *number_notes]


NO_SHEET = JoinedSheet(Table("", [], [], header=[], header_line=0), [])


def _asked(name: str, uses: Uses) -> Kind | None:
    by_kind = {kind: setting for setting, kind in uses.items() if kind}
    if len(by_kind) > 1:
        raise CoassignError(
            f"The column {name!r} holds groups in {by_kind['categorical']}, but amounts in "
            f"{by_kind['numeric']}. Choose one, or give the sheet a copy under another name."
        )
    return next(iter(by_kind), None)


def refuse_codes(name: str, numbers: Iterable[float | None], uses: Uses) -> None:
    """Refuse a number such as -999, which would pass for an amount."""
    if (low := min(filter(None, numbers), default=0)) in _CODES_FOR_MISSING:
        cure = f" If it is a true amount, write {{{name}: numeric}} in input.covariates."
        raise CoassignError(
            f"{called(next(iter(uses)))}: the column {name!r} holds {low:g}, which is a common "
            f"code for missing. Set {called('input.missing')} to {low:g}.{for_config(cure)}"
        )


def _are_labels(name: str, sizes: Counter[float], uses: Uses) -> bool:
    """Tell numbers that name groups, such as plates, from amounts, such as ages."""
    if not sizes or len(sizes) == sizes.total() > 2:
        return False
    if len(sizes) <= min(MOST_GROUPS, max(2, sizes.total() / 2)):
        if _are_whole(sizes) or "input.classes" in uses:
            return True
        # Runs 1.1 to 2.2, or a quality score? With two values, both come to the same.
        may_be_batches = len(sizes) > 2 and min(sizes.values()) > 1
        if may_be_batches and "adjust" in uses:
            raise _ambiguous(name, sizes)
        return may_be_batches and "input.technical" in uses
    if not _are_whole(sizes) or not (len(sizes) <= MOST_GROUPS or _repeat(sizes)):
        return False
    if min(sizes) in (0, 1) and max(sizes) - min(sizes) == len(sizes) - 1:
        return True
    alone = sum(size == 1 for size in sizes.values())
    if "adjust" in uses and alone <= 1 and _repeat(sizes):
        raise _ambiguous(name, sizes)
    names_groups = "input.classes" in uses or "input.technical" in uses
    return names_groups and alone <= _MOST_ALONE * sizes.total()


def _ambiguous(name: str, sizes: Counter[float]) -> CoassignError:
    return CoassignError(
        f"adjust: the column {name!r} holds {len(sizes)} numbers that repeat, so they may be "
        f"groups or amounts. Write {{{name}: categorical}} or {{{name}: numeric}}."
    )


def _are_whole(numbers: Iterable[float]) -> bool:
    return all(number.is_integer() for number in numbers)


def _repeat(sizes: Counter[float]) -> bool:
    return len(sizes) <= sizes.total() / 2
