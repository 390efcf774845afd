"""Turn the cells of a table into numbers, and refuse any that could be misread."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from coassign.arrays import Floats
from coassign.errors import CoassignError, called
from coassign.inputs.cells import MISSING_NUMBER, as_number, clean, is_missing_number, is_number
from coassign.inputs.rows import Row
from coassign.inputs.tables import Table
from coassign.notes import files as say

_AS_NAN = {
    spelling: "nan" for word in MISSING_NUMBER for spelling in (word, word.upper(), word.title())
}
THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_CELLS_A_BLOCK = 100_000


class _Cells:
    """The rows and columns of a table that should hold numbers alone, by place and name."""

    def __init__(self, table: Table, rows: dict[int, str], columns: dict[int, str]) -> None:
        self.table, self.height, self.width = table, len(rows), len(columns)
        self._rows, self._columns, self._titles = list(rows.items()), list(columns), columns
        self._before, self._after = self._columns[0], len(table.header) - 1 - self._columns[-1]
        self._in_one_run = self._columns == list(range(self._before, self._before + self.width))

    def row(self, i: int) -> Row:
        """Cut a row out when it is needed, since a copy of all would double the memory."""
        line, text = self.table.rows[self._rows[i][0]]
        if self._in_one_run:
            return Row(line, text.split("\t", self._before)[-1].rsplit("\t", self._after)[0])
        cells = text.split("\t")
        return Row(line, "\t".join([cells[j] for j in self._columns]))

    def locate(self, i: int, j: int) -> str:
        """Name a cell, to start an error with."""
        row = f"line {self.row(i).line} ({self._rows[i][1]!r})"
        return f"{self.table.source}, {row}, column {self._titles[self._columns[j]]!r}"

    def holding(self, mark: str) -> Iterator[tuple[int, int, str]]:
        for i, row in enumerate(map(self.row, range(self.height))):
            if mark in row.text:
                for j, cell in enumerate(row.cells()):
                    if mark in cell and is_number(cell.lstrip("\N{MINUS SIGN}")):
                        yield i, j, cell


def parse_numbers(
    table: Table, rows: dict[int, str], columns: dict[int, str], remedy: str = ""
) -> Floats:
    """Read the named cells alone, with NaN for missing: what is left out may hold anything."""
    cells, has_commas = _Cells(table, rows, columns), False
    values = np.empty((cells.height, cells.width))
    step = max(1, _CELLS_A_BLOCK // cells.width)
    for start in range(0, cells.height, step):
        places = range(start, min(start + step, cells.height))
        texts = [cells.row(i).text for i in places]
        has_commas = has_commas or any("," in text for text in texts)
        block = _parse_quickly([text.replace(",", ".") for text in texts])
        if block is None or block.shape != (len(texts), cells.width) or np.isinf(block).any():
            block = np.array([_parse_row(cells, i, remedy) for i in places])
        values[start : start + step] = block
    if has_commas:
        _check_decimal_commas(cells)
        table.notes.append(say.decimal_commas())
    elif not table.is_exact:
        _check_decimal_points(cells, values)
    return values


def _parse_quickly(lines: list[str]) -> Floats | None:
    """Use NumPy's C parser which, unlike float(), refuses 1_000 and other scripts' digits."""
    with suppress(ValueError):
        if all(lines):
            return np.loadtxt(lines, delimiter="\t", comments=None, ndmin=2)
    split = (line.split("\t") for line in lines)
    respelt = ["\t".join(map(_AS_NAN.get, row, row)) for row in split]
    with suppress(ValueError):
        return np.loadtxt(respelt, delimiter="\t", comments=None, ndmin=2)
    return None


def _parse_row(cells: _Cells, i: int, remedy: str) -> list[float]:
    values = []
    for j, cell in enumerate(cells.row(i).text.split("\t")):
        text = clean(cell).replace("\N{MINUS SIGN}", "-")
        if is_missing_number(text):
            values.append(math.nan)
        elif (value := as_number(text)) is not None and math.isfinite(value):
            values.append(value)
        else:
            raise CoassignError(f"{cells.locate(i, j)}: {text[:60]!r} {_fault(text, remedy)}")
    return values


def _fault(text: str, remedy: str) -> str:
    if is_number(text) or text.lstrip("+-").casefold() in ("inf", "infinity"):
        return (
            "is infinite or too large. Use a finite number, or NA for a missing value. "
            "The logarithm of 0 is a common cause."
        )
    if re.fullmatch(r"[+-]?[0-9]+(?:[.,_' ][0-9]+)+", text):
        return "is not a plain number. Write numbers without thousands separators, as in 1234.5."
    remedy = remedy or (
        f"List other words for missing in {called('input.missing')}. Delete a row or column of "
        f"annotation, or name such a column in {called('input.exclude_samples')}."
    )
    return (
        "is not a number. Accepted: numbers such as 12, -0.5 or 1e-3, and NA or an empty cell for "
        f"a missing value. {remedy}"
    )


def _check_decimal_commas(cells: _Cells) -> None:
    for row, _, with_point in cells.holding("."):
        i, j, with_comma = next(cells.holding(","))
        raise CoassignError(
            f"{cells.locate(i, j)}: {with_comma!r} has a comma, but {with_point!r} on line "
            f"{cells.row(row).line} has a point. Use one decimal mark and no thousands separators."
        )
    _refuse_thousands(cells, ",", "and with decimal points")


def _check_decimal_points(cells: _Cells, values: Floats) -> None:
    """Refuse counts such as 960 and 3.828: real decimals would vary in length, or pad 960."""
    whole = (values == np.round(values)) & (values != 0)
    first, large = (np.flatnonzero(own.any(axis=1)) for own in (whole, whole & (values >= 100)))
    judged = [*first[:1], *large]
    if not any(cells.row(i).text.count(".") < np.sum(np.abs(values[i]) > 0) for i in judged):
        return
    # One column may have been pasted in from elsewhere, among columns of whole numbers.
    highest = np.fmax.reduce(values, axis=0)
    has_hundreds = ((highest >= 100) & (highest < 1000)).any()
    is_trimmed = has_hundreds and _like_trimmed_thousands(values[:, highest < 1000])
    is_trimmed = is_trimmed and not (values[:, highest >= 1000] % 1 > 0).any()
    _refuse_thousands(cells, ".", "or with decimals in every number", is_trimmed)


def _like_trimmed_thousands(values: Floats) -> bool:
    """A spreadsheet that took 3.820 for a decimal keeps 3.82, so only most have three digits."""
    if np.mean(values[values >= 100] % 1 == 0) < 0.5:
        return False
    fractions = values[values % 1 > 0]
    if not fractions.size or fractions.min() < 1 or (fractions.round(3) != fractions).any():
        return False
    return bool(np.mean(fractions.round(2) != fractions) > 0.5)


def _refuse_thousands(cells: _Cells, mark: str, remedy: str, is_likely: bool = False) -> None:
    """Refuse a number such as 3.828, unless one such as 3.8 shows what the mark means."""
    doubted = None
    for i, j, cell in cells.holding(mark):
        if THOUSANDS.fullmatch(cell):
            doubted = doubted or (i, j, cell)
        elif not is_likely:
            return
    if doubted:
        i, j, cell = doubted
        raise CoassignError(
            f"{cells.locate(i, j)}: {cell!r} could be {cell.replace(mark, '')} or a number with "
            "three decimals, and no other cell settles it. Save the file without thousands "
            f"separators, {remedy}."
        )
