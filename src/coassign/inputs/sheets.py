"""Make one row for each sample out of several sheets, or out of several rows in one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from coassign.errors import CoassignError, some
from coassign.inputs.cells import as_number, clean, is_gap, is_number
from coassign.inputs.rows import Row
from coassign.inputs.tables import Table, may_number_rows
from coassign.inputs.vocabulary import is_id_label, noun_for_samples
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
        links = [(other, key) for other in waiting if (key := _shared_column(main, other))]
        if not links:
            raise _no_link(main, waiting[0])
        other, key = max(links, key=lambda link: is_id_label(main.header[link[1][0]]))
        main = _beside(main, other, *key)
        waiting = [each for each in waiting if each is not other]
    return main


def _shared_column(main: Table, other: Table) -> tuple[int, int] | None:
    """Of the columns with one name in both, choose the identifier that tells most rows apart."""
    scores = {}
    for j, k in _namesakes(main, other).items():
        shared = {cell for cell in set(main.column(k)) & set(other.column(j)) if not is_gap(cell)}
        is_id = is_id_label(other.header[j]) or bool(noun_for_samples(other.header[j]))
        # A column such as `sex` would give a sample the row of another.
        is_key = is_id or (_is_unique(main.column(k)) and _is_unique(other.column(j)))
        if shared and is_key and not _is_counter(main, other, k, j):
            scores[k, j] = is_id, len(shared)
    return max(scores, key=scores.__getitem__, default=None)


def _is_counter(main: Table, other: Table, own: int, key: int) -> bool:
    """Tell whether a shared column, such as `ID`, `X` or `No`, may only number each sheet's rows.

    It is a link if its title says whom it numbers, or if `main` refers to a number twice.
    """
    title, columns = other.header[key], (main.column(own), other.column(key))
    if noun_for_samples(title) or _SAYS_WHOSE.fullmatch(title):
        return False
    filled = [[cell for cell in cells if not is_gap(cell)] for cells in columns]
    return _is_unique(filled[0]) and any(map(may_number_rows, filter(None, filled)))


def _no_link(main: Table, other: Table) -> CoassignError:
    namesakes = _namesakes(main, other)
    counters = [other.header[j] for j, k in namesakes.items() if _is_counter(main, other, k, j)]
    why_not = f"{some(counters)} may only number the rows, so it is no link. " * bool(counters)
    return CoassignError(
        f"{other.source} shares no column of names with the other sheets. It has "
        f"{some(other.header, 12)}, and they have {some(main.header, 12)}. {why_not}Give the "
        "column that links them the same entries in each, and one name that ends in _id, such as "
        "patient_id."
    )


def _is_unique(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if not is_gap(cell)]
    return len(set(filled)) == len(filled)


def _namesakes(main: Table, other: Table) -> dict[int, int]:
    places = {name.casefold(): k for k, name in enumerate(main.header) if name}
    return {j: places[n.casefold()] for j, n in enumerate(other.header) if n.casefold() in places}


def _links(main: Table, other: Table, own: int, key: int) -> list[int | None]:
    groups = rows_by_name(other.column(key))
    return [groups[c][0] if c in groups and not is_gap(c) else None for c in main.column(own)]


def _beside(main: Table, other: Table, own: int, key: int) -> Table:
    """Join on one shared column. Any other must then agree, or the rows may be paired wrongly."""
    links, namesakes = _links(main, other, own, key), _namesakes(main, other)
    shared = {j: k for j, k in namesakes.items() if not _is_counter(main, other, k, j)}
    other = merged(other, rows_by_name(other.column(key)))
    added = [j for j, name in enumerate(other.header) if name and j not in namesakes]
    places = shared | {j: k for k, j in enumerate(added, start=len(main.header))}
    rows, clashes = [], {j: dict(each) for j, each in main.clashes.items()}
    disagreements: dict[str, str] = {}
    for i, (row, link) in enumerate(zip(main.rows, links, strict=True)):
        cells = row.text.split("\t") + [""] * len(added)
        for j, cell in enumerate(other.rows[link].text.split("\t") if link is not None else ()):
            if (k := places.get(j)) is None:
                continue
            if link in other.clashes.get(j, ()):
                clashes.setdefault(k, {})[i] = other.clashes[j][link or 0]
            elif is_gap(cells[k]):
                cells[k] = cell
            elif not _agree(cells[k], cell):
                disagreements.setdefault(
                    other.header[j],
                    f"{cell!r} in the column {other.header[j]!r} for {cells[own]!r}, where another "
                    f"sheet has {cells[k]!r}",
                )
        rows.append(Row(row.line, "\t".join(cells)))
    if disagreements:
        raise CoassignError(
            f"{other.source} has {next(iter(disagreements.values()))}. Joined on "
            f"{other.header[key]!r}, the sheets disagree in {some(disagreements, 20)}, so the rows "
            f"may be paired wrongly. If {other.header[key]!r} is no link, rename it in one sheet. "
            "If it is one, make the other columns agree, or rename those in one sheet."
        )
    unlinked = [cell for cell, link in zip(main.column(own), links, strict=True) if link is None]
    return replace(
        main,
        rows=rows,
        header=[*main.header, *(other.header[j] for j in added)],
        notes=[*main.notes, *other.notes, say.joined_sheet(other.header[key], unlinked)],
        clashes=clashes,
    )


def _agree(one: str, other: str) -> bool:
    one, other = clean(one), clean(other)
    are_equal = is_number(one) and as_number(one) == as_number(other)
    return is_gap(other) or are_equal or one.casefold().split() == other.casefold().split()
