"""Make one row for each sample out of several sheets, or out of several rows in one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from coassign.errors import CoassignError, some
from coassign.inputs.cells import clean, is_gap
from coassign.inputs.rows import Row
from coassign.inputs.tables import Table
from coassign.inputs.vocabulary import is_id_label, noun_for_samples
from coassign.notes import sheet as say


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
            raise CoassignError(
                f"{waiting[0].source} shares no column of names with the other sheets. It has "
                f"{some(waiting[0].header, 12)}, and they have {some(main.header, 12)}. Give the "
                "column that links them the same entries in each, and one name that ends in _id."
            )
        other, key = max(links, key=lambda link: is_id_label(main.header[link[1][0]]))
        main = _beside(main, other, *key)
        waiting = [each for each in waiting if each is not other]
    return main


def _shared_column(main: Table, other: Table) -> tuple[int, int] | None:
    """Of the columns with one name in both, choose the one that tells most rows apart."""
    scores = {}
    for j, k in _namesakes(main, other).items():
        shared = {cell for cell in set(main.column(k)) & set(other.column(j)) if not is_gap(cell)}
        is_id = is_id_label(other.header[j]) or bool(noun_for_samples(other.header[j]))
        # A column such as `sex` would give a sample the row of another.
        if shared and (is_id or (_is_unique(main.column(k)) and _is_unique(other.column(j)))):
            scores[k, j] = is_id, len(shared)
    best = [key for key in scores if scores[key] == max(scores.values())]
    links = {tuple(_links(main, other, *key)) for key in best}
    if len(links) > 1:
        raise CoassignError(
            f"{other.source} shares the columns {some(other.header[j] for _, j in best)} with "
            "another sheet, and they pair the rows differently. Rename the one that is no link."
        )
    return best[0] if best else None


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
    links, namesakes = _links(main, other, own, key), _namesakes(main, other)
    other = merged(other, rows_by_name(other.column(key)))
    added = [j for j, name in enumerate(other.header) if name and j not in namesakes]
    places = namesakes | {j: k for k, j in enumerate(added, start=len(main.header))}
    rows, clashes = [], {j: dict(each) for j, each in main.clashes.items()}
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
                clashes.setdefault(k, {})[i] = (
                    f"{other.source} has {cell!r} in the column {other.header[j]!r} for "
                    f"{cells[own]!r}, where another sheet has {cells[k]!r}. Make them agree, or "
                    "rename one of the two columns."
                )
        rows.append(Row(row.line, "\t".join(cells)))
    unlinked = [cell for cell, link in zip(main.column(own), links, strict=True) if link is None]
    return replace(
        main,
        rows=rows,
        header=[*main.header, *(other.header[j] for j in added)],
        notes=[*main.notes, *other.notes, say.joined_sheet(other.header[key], unlinked)],
        clashes=clashes,
    )


def _agree(one: str, other: str) -> bool:
    return is_gap(other) or clean(one).casefold().split() == clean(other).casefold().split()
