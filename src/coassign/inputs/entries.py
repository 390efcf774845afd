"""What people write in a sheet's cells: spellings, words for a gap, and numbers with units."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from coassign.errors import CoassignError, some
from coassign.inputs.cells import as_number, clean, is_gap, is_missing_number, is_number
from coassign.inputs.numbers import THOUSANDS, parse_numbers
from coassign.inputs.rows import Row
from coassign.inputs.tables import Table
from coassign.notes import sheet as say
from coassign.notes.record import Note

# As the GDC, TCGA and cBioPortal write a gap. Other brackets, as in [18,40], are a group's name.
_NO_VALUE = r"unknown|not[ _](?:available|reported|applicable|evaluated|submitted|collected)"
_NOT_RECORDED = re.compile(
    rf"'--|\?|{_NO_VALUE}|\[(?:{_NO_VALUE}|n/?a|missing|discrepancy|pending|completed)\]",
    re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"[$€£]? ?([-+−]?(?:\d{1,3}(?:[.,' ]\d{3})+(?:[.,]\d+)?|[.,]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?))"
    r" ?(%|[^\W\d_]+(?:/[^\W\d_]+)?|)"
)
_BOUND = re.compile(r"[<>≤≥]=? ?[\d.,]+|[\d.,]+\+")
"""As in the age ">89", which must not turn all other ages into groups."""
_ALLELES = re.compile(r"([a-z])/?\1", re.IGNORECASE)
"""In genotypes such as AA, Aa and aa, the letter case is the whole difference."""
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
MOST_GROUPS = 12


def recorded(
    table: Table, column: int, rows: Sequence[int], words_too: bool = True
) -> tuple[list[str | None], list[Note]]:
    """Give a column's values in these rows, with one spelling for each and None for a gap.

    With `words_too`, words such as `unknown` are gaps as well.
    """
    name, written = table.header[column], [table.columns[column][i] for i in rows]
    seen, spellings = Counter(written), defaultdict[str, list[str]](list)
    for cell, _ in seen.most_common():
        if not is_gap(cell):
            spellings[_identity(cell)].append(cell)
    if len(spellings) == 1 and all(_ALLELES.fullmatch(cell) for cell in chain(*spellings.values())):
        spellings = defaultdict(list, {cell: [cell] for cell in chain(*spellings.values())})
    chosen = {cell: clean(alike[0]) for alike in spellings.values() for cell in alike}
    values = list(map(chosen.get, written))
    notes = [say.spellings(name, each, clean(each[0])) for each in spellings.values() if each[1:]]
    if missing := values.count(None):
        notes.append(say.missing(name, missing, "null" in map(_identity, seen)))
    gaps = {value for value in chosen.values() if words_too and _NOT_RECORDED.fullmatch(value)}
    if gaps:
        said = Counter(value for value in values if value and value in gaps)
        notes.append(say.not_recorded(name, said, said.total()))
    return [None if value in gaps else value for value in values], notes


def as_amounts(
    table: Table, column: int, rows: list[int], values: list[str | None], must: bool = False
) -> tuple[list[str | None], list[Note]]:
    """Read a column of numbers as the matrix's are, and write them plainly.

    Names stay names, unless the column `must` hold numbers.
    """
    if all(value.isascii() and value.isdecimal() for value in filter(None, values)):
        return values, []
    levels = {value for value in values if value and not is_missing_number(value)}
    amounts = {value: match for value in levels if (match := _AMOUNT.fullmatch(value))}
    units = {match[2] for match in amounts.values()} - {""}
    is_bare = {not match[2] for value, match in amounts.items() if value.strip("0.,")}
    # Few values that repeat are groups, whether they are called 1 and 2, or 6h and 12h.
    words = [value for value in levels if not _BOUND.fullmatch(value)]
    are_many = len(amounts) > max(2, len(values) / 2) or len(amounts) == len(words) > MOST_GROUPS
    are_numbers = all(map(is_number, levels)) and levels == set(filter(None, values))
    are_names = 2 * len(amounts) <= len(levels) or len(units) > 1 or not (are_many or are_numbers)
    if are_names and not must:
        return values, []
    if len(is_bare) > 1:
        units.add("none")
    if len(units) > 1:
        raise CoassignError(
            f"{table.source}: the column {table.header[column]!r} mixes the units "
            f"{some(sorted(units))}. Give all its numbers in one."
        )
    texts = [amounts[value][1] if value in amounts else value or "" for value in values]
    name, lines = table.header[column], [table.rows[i] for i in rows]
    cells = [Row(row.line, text) for row, text in zip(lines, texts, strict=True)]
    numbers = parse_numbers(
        replace(table, rows=cells, header=[name], notes=[]),
        dict(enumerate(row.cell(0) for row in lines)),
        {0: name},
        "Correct the cell."
        if must
        else "Write a plain number or NA. If the column names groups, put a letter before each.",
    )
    _refuse_points_beside_commas(table, name, [text for text in texts if "." in text])
    plain = [
        None if math.isnan(number) else text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        for number, text in zip(numbers[:, 0], texts, strict=True)
    ]
    changed = [(old, new) for old, new in zip(values, plain, strict=True) if old != new]
    return plain, [say.rewritten_numbers(name, old, new or "missing") for old, new in changed[:1]]


def _refuse_points_beside_commas(table: Table, name: str, pointed: Sequence[str]) -> None:
    """Where another column has decimal commas, 1.200 may well be 1200."""
    if not (pointed and all(map(THOUSANDS.fullmatch, pointed))):
        return
    for title, cells in zip(table.header, table.columns, strict=True):
        if "," in "".join(cells) and all(is_gap(c) or is_number(clean(c)) for c in cells):
            raise CoassignError(
                f"{table.source}: {pointed[0]!r} in the column {name!r} could be "
                f"{pointed[0].replace('.', '')}, since the numbers in {title!r} have commas. Save "
                "the file with one decimal mark and no thousands separators."
            )


def matching(wanted: str, values: Sequence[str | None], where: str) -> set[str | None]:
    """Find the column's values that a value in the config means. To match none is an error."""
    named, number = (
        [level for level in dict.fromkeys(values) if level is not None],
        as_number(wanted),
    )
    spelt = {"true": ("true", "yes", "on"), "false": ("false", "no", "off")}.get(wanted, ())
    # YAML may have made 7 of 007, and true of yes.
    if found := [level for level in named if _folded(level) == _folded(wanted)] or [
        x for x in named if x.casefold() in spelt or (number is not None and as_number(x) == number)
    ]:
        return set(found)
    there = f"Its values are {some(sorted(named), 40)}" if named else "It is empty"
    raise CoassignError(f"{where}: no sample has the value {wanted!r}. {there}.")


def _folded(text: str) -> str:
    return "".join(text.split()).casefold()


def _identity(cell: str) -> str:
    """Drop a word's full stop, and the .0 that pandas adds in a column with a missing value."""
    plain = _folded(clean(cell).translate(_FULL_WIDTH))
    return re.sub(r"^(-?\d+)\.0$|([^\W\d])\.$", r"\1\2", plain)
