"""Make one row for each sample out of several sheets, or out of several rows in one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from coassign.errors import CoassignError, some
from coassign.inputs.cells import as_number, clean, is_gap, is_number
from coassign.inputs.rows import Row
from coassign.inputs.tables import Table, may_number_rows
from coassign.inputs.vocabulary import is_id_label, names_samples
from coassign.notes import sheet as say

_SAYS_WHOSE = re.compile(r"(?!row|line)\w+[ _.]id", re.IGNORECASE)


def rows_by_name(cells: Iterable[str]) -> dict[str, list[int]]:
    """Give the places of each name in a column."""
    places = defaultdict(list)
    for i, cell in enumerate(cells):
        places[cell].append(i)
    return places


def merged(table: Table, groups: Mapping[str, Sequence[int]]) -> Table:
    """Put each name's rows into its first one, and leave the others empty.

    A column in which they disagree is marked, to be refused if a setting uses it.
    """
    rows, clashes = list(table.rows), {j: dict(own) for j, own in table.clashes.items()}
    for name, (first, *others) in groups.items():
        if not others:
            continue
        cells = rows[first].text.split("\t")
        lines = [rows[first].line] * len(cells)
        for i in others:
            for j, cell in enumerate(rows[i].text.split("\t")):
                if is_gap(cells[j]):
                    cells[j], lines[j] = cell, rows[i].line
                elif not _agree(cells[j], cell):
                    clashes.setdefault(j, {}).setdefault(
                        first,
                        f"{table.source} has {name!r} on both line {lines[j]} and line "
                        f"{rows[i].line}, with {cells[j]!r} and {cell!r} in the column "
                        f"{table.header[j]!r}. Make them agree, or keep one row for each sample.",
                    )
                if i in clashes.get(j, ()):
                    clashes[j].setdefault(first, clashes[j][i])
            rows[i] = Row(rows[i].line, "\t" * (len(cells) - 1))
        rows[first] = Row(rows[first].line, "\t".join(cells))
    return replace(table, rows=rows, clashes=clashes)


def combined(main: Table, others: Sequence[Table]) -> Table:
    """Add each sheet's columns to the one that lists the samples, by a column that they share."""
    waiting = list(others)
    while waiting:
        # A sheet may share its column with one that is listed after it.
        links = [(link, n) for n, other in enumerate(waiting) for link in _links(main, other)]
        if not links:
            raise CoassignError(
                f"{waiting[0].source} shares no column of names with the other sheets. It has "
                f"{some(waiting[0].header, 12)}, and they have {some(main.header, 12)}. A column "
                "that may only number the rows is no link. Give the column that links them the "
                "same entries in each, and one name that ends in _id, such as patient_id."
            )
        (_, own, key), n = max(links, key=lambda each: each[0][0])
        main = _beside(main, waiting.pop(n), own, key)
    return main


def _links(main: Table, other: Table) -> Iterator[tuple[tuple[bool, int], int, int]]:
    """Give the columns that could link two sheets. Identifiers rank first, then the most names."""
    for j, k in _shared(main, other).items():
        own, theirs, title = _filled(main, k), _filled(other, j), other.header[j]
        is_id = is_id_label(title) or names_samples(title)
        # A column such as `sex` would give a sample the row of another.
        is_key = is_id or all(len(set(cells)) == len(cells) for cells in (own, theirs))
        if is_key and (names := set(own).intersection(theirs)):
            yield (is_id, len(names)), k, j


def _shared(main: Table, other: Table) -> dict[int, int]:
    """Pair the columns of one name, but for any such as `ID` or `X` that may only number the rows.

    One does more if its title says whom it numbers, or if `main` refers to a number twice.
    """
    places, pairs = {name.casefold(): k for k, name in enumerate(main.header) if name}, {}
    for j, title in enumerate(other.header):
        if (k := places.get(title.casefold())) is not None:
            own, says_whose = _filled(main, k), names_samples(title) or _SAYS_WHOSE.fullmatch(title)
            are_numbers = any(map(may_number_rows, filter(None, (own, _filled(other, j)))))
            if says_whose or not are_numbers or len(set(own)) < len(own):
                pairs[j] = k
    return pairs


def _filled(table: Table, column: int) -> list[str]:
    return [cell for cell in table.column(column) if not is_gap(cell)]


def _beside(main: Table, other: Table, own: int, key: int) -> Table:
    """Join on one shared column. Any other must then agree, or the rows may be paired wrongly."""
    names, groups, places = main.column(own), rows_by_name(other.column(key)), _shared(main, other)
    links = {i: groups[n][0] for i, n in enumerate(names) if n in groups and not is_gap(n)}
    other = merged(other, groups)
    added = [j for j, title in enumerate(other.header) if title and not main.has(title)]
    places |= {j: k for k, j in enumerate(added, start=len(main.header))}
    cells = [row.text.split("\t") + [""] * len(added) for row in main.rows]
    clashes = {j: dict(each) for j, each in main.clashes.items()}
    disagreements: dict[str, str] = {}
    for (i, link), (j, k) in product(links.items(), places.items()):
        cell = other.columns[j][link]
        if link in other.clashes.get(j, ()):
            clashes.setdefault(k, {})[i] = other.clashes[j][link]
        elif is_gap(cells[i][k]):
            cells[i][k] = cell
        elif not _agree(cells[i][k], cell):
            example = f"{cell!r} in the column {other.header[j]!r} for {names[i]!r}"
            disagreements.setdefault(other.header[j], f"{example}, not {cells[i][k]!r}")
    if disagreements:
        raise CoassignError(
            f"{other.source} has {next(iter(disagreements.values()))}. Joined on "
            f"{other.header[key]!r}, the sheets disagree in {some(disagreements, 20)}, so the rows "
            f"may be paired wrongly. If {other.header[key]!r} is no link, rename it in one sheet. "
            "If it is one, make the other columns agree, or rename those in one sheet."
        )
    unlinked = [name for i, name in enumerate(names) if i not in links]
    return replace(
        main,
        rows=[Row(row.line, "\t".join(each)) for row, each in zip(main.rows, cells, strict=True)],
        header=[*main.header, *(other.header[j] for j in added)],
        notes=[*main.notes, *other.notes, say.joined_sheet(other.header[key], unlinked)],
        clashes=clashes,
    )


def _agree(one: str, other: str) -> bool:
    one, other = clean(one), clean(other)
    are_equal = is_number(one) and as_number(one) == as_number(other)
    return is_gap(other) or are_equal or one.casefold().split() == other.casefold().split()
