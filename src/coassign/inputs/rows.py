"""Rows of text: split from delimited lines, or written from typed cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from coassign.errors import CoassignError
from coassign.inputs.cells import BREAK, clean, is_number
from coassign.notes.record import Note

_BREAKS = re.compile(r"\r\n|[\t\r\n]")
_QUOTED = re.compile('"[^"]*"')
_SPACED_NAMES = re.compile(r'"[^"]*"(?: "[^"]*")+')
_LINES_SAMPLED = 20


class Row(NamedTuple):
    """One string a row, since a string a cell would take ten times the memory of the file."""

    line: int
    """Where it starts in the file, from 1."""
    text: str
    """The cells, unquoted, with tabs between them whatever the file's separator."""

    @property
    def width(self) -> int:
        return self.text.count("\t") + 1

    def cells(self) -> list[str]:
        """Give all cells, cleaned."""
        is_plain = self.text.isascii() and BREAK not in self.text
        return list(map(str.strip if is_plain else clean, self.text.split("\t")))

    def cell(self, column: int) -> str:
        """Give one cell, cleaned, without splitting those after it."""
        return clean(self.text.split("\t", column + 1)[column])


@dataclass(frozen=True)
class Page:
    """The rows of a file or a worksheet, before its header is found."""

    source: str
    """The setting and the path, to start an error with."""
    rows: list[Row]
    notes: list[Note]
    """Whatever reads the rows adds to these. A page, its table and its grid share one list."""
    format: str = "plain table"
    worksheets: tuple[str, ...] = ()
    is_unfinished: bool = False
    """The last line has no end, so the file may be cut off."""
    is_exact: bool = False
    """No spreadsheet can have taken a thousands separator for a decimal point."""


def cell_text(value: object) -> str:
    """Write a typed cell as its user sees it: 7, not 7.0."""
    text = str(value)
    if isinstance(value, float):
        return text.removesuffix(".0")
    return _BREAKS.sub(BREAK, text)


def typed_rows(cells: Iterable[Iterable[object]]) -> list[Row]:
    """Join typed cells into rows like those read from text, and give those that hold anything."""
    rows = (Row(i, "\t".join(map(cell_text, values))) for i, values in enumerate(cells, start=1))
    return [row for row in rows if row.text.strip()]


def split_rows(lines: list[str], source: str) -> list[Row]:
    """Give the rows that hold anything."""
    separator = _find_separator(lines)
    numbered = enumerate(lines, start=1)
    rows = []
    for number, line in numbered:
        if separator == "\t" and line.startswith(("!", "#")):
            # GEO's metadata and comments are free text, whose quotes need not pair up.
            text = "\t".join(cell.strip().strip('"') for cell in line.split("\t"))
        elif '"' in line:
            try:
                text = _unquote(line, (later for _, later in numbered), separator)
            except csv.Error:
                raise CoassignError(
                    f"{source}, line {number} opens a quote that is not closed at the end of a "
                    "cell. Remove the stray quote, or check that the file is not cut off."
                ) from None
        elif separator == "\t":
            text = line
        elif separator == " ":
            text = "\t".join(line.split())
        else:
            text = line.replace("\t", BREAK).replace(separator, "\t")
        if text and not text.isspace():
            rows.append(Row(number, text))
    return rows


def _unquote(line: str, later: Iterator[str], separator: str) -> str:
    # A stray quote would swallow the rows below it, so a cell that may run on is held strictly.
    runs_on = line.count('"') % 2 == 1
    last = line
    lines = ((last := piece) + "\n" for piece in chain([line], later if runs_on else ()))
    cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=runs_on))
    if last is not line and min(line.count(separator), last.count(separator)) >= len(cells) - 1 > 0:
        raise csv.Error("Each line is a whole row, so these are two stray quotes.")
    text = "\t".join(cells)
    if text.count("\t") >= len(cells):
        text = "\t".join(cell.replace("\t", BREAK) for cell in cells)
    return text.replace("\n", BREAK)


def _find_separator(lines: list[str]) -> str:
    filled = [line for line in lines if line and not line.isspace()]
    filled = [line for line in filled if not line.startswith("#")] or filled
    # Unquoted names may hold spaces, so only R's quoted header vouches for this separator.
    if filled and _SPACED_NAMES.fullmatch(filled[0]):
        return " "
    sampled = filled[:_LINES_SAMPLED] + filled[_LINES_SAMPLED:][-_LINES_SAMPLED:]
    bare = [_QUOTED.sub("", line) for line in sampled]
    lines_with = {mark: sum(mark in line for line in bare) for mark in "\t;,"}
    if 2 * lines_with["\t"] > len(bare):
        return "\t"
    if 2 * max(lines_with.values()) <= len(bare):
        for mark in "| ":
            if _parts_numbers(sampled, mark):
                return mark
    # Ties go to the semicolon: the commas in such a file are decimal commas.
    return max(lines_with, key=lines_with.__getitem__)


def _parts_numbers(lines: list[str], mark: str) -> bool:
    """Names may hold this mark, so it must give rows of one width that end in numbers."""
    rows = [line.split(mark.strip() or None) for line in lines[len(lines) // 2 :]]
    widths = set(map(len, rows))
    ends_in_numbers = any(is_number(row[-1].strip()) for row in rows)
    return len(widths) == 1 and min(widths) > 2 and (ends_in_numbers or mark == "|")
