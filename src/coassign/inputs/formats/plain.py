"""A matrix with names along its top and down its side, on which other formats build."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import is_missing_number, is_number, is_word
from coassign.inputs.controls import named_as_controls
from coassign.inputs.formats.long import has_keys, refuse_if_long
from coassign.inputs.grid import Grid, Layout, MatrixFile, by_place
from coassign.inputs.rds import is_frame
from coassign.inputs.rows import Page, Row
from coassign.inputs.tables import Table, may_number_rows, table_under
from coassign.inputs.vocabulary import is_id_label, is_not_a_feature, is_not_a_sample, is_tally
from coassign.notes import layouts as say

_ROWS_JUDGED, _NEARLY_ALL = 100_000, 0.9
_MOST_CLASSES = 5


def read(file: MatrixFile) -> Grid:
    """Read a table that is in no tool's layout."""
    return plain_grid(file.table, feature_id=file.feature_id, is_wide=bool(file.sample_columns))


def read_r_matrix(file: MatrixFile) -> Grid | None:
    """A data frame is not read here: it may hold any table."""
    if (found := file.r_object) is None or is_frame(found):
        return None
    rows, columns = (by_place(found[axis].to_numpy()) for axis in found.dims)
    return Grid(str(file), Layout("RDS", samples_in=None), found.to_numpy(), rows, columns, [])


def plain_grid(
    table: Table, layout: Layout | None = None, feature_id: str | None = None, is_wide: bool = False
) -> Grid:
    """Find the names in the header and the first column, and refuse values in their place."""
    notes = table.notes
    if empty := table.empty_columns():
        notes.append(say.empty_columns(len(empty)))
    used = [j for j in range(len(table.header)) if j not in empty]
    if len(used) < 2:
        raise CoassignError(
            f"{table.source} has only one column. A matrix needs a column of names and columns of "
            "numbers, separated by tabs, commas or semicolons."
        )
    if counters := _row_numbers(table, used):
        notes.append(say.dropped_row_numbers(counters))
        used = used[counters:]
    first, *others = used
    if feature_id is None:
        _check_header(table, table.header[first], [table.header[j] for j in others])
    top, naming = table.column(first, _ROWS_JUDGED), first
    are_numbers, repeat = _are_values(top), 2 * len(set(top)) <= len(top)
    if not is_wide and (are_numbers or repeat or has_keys(table.header[first + 1 :])):
        refuse_if_long(table)
    if feature_id and are_numbers:
        naming = table.place(feature_id, "input.feature_id", "the matrix")
    elif repeat and not feature_id and (naming := _naming_column(table, first, others)) != first:
        notes.append(say.named_by_column(table.header[naming], table.header[first]))
    others = [j for j in used if j != naming and (j != first or table.header[j])]
    columns = column_names(table, others)
    rows = row_names(table, naming, others[:1])
    if feature_id is None:
        _check_row_names(table, table.header[naming], list(rows.values()))
    grid = Grid.of(table, layout or Layout(table.format, samples_in=None), rows, columns)
    return replace(grid, label=table.header[naming])


def name_rows_by(grid: Grid, feature_id: str) -> None:
    """Name the rows by another column. A tally, and a row with no name there, keeps its own."""
    if not (table := grid.table):
        raise CoassignError(
            f"{called('input.feature_id')} names a column, but {grid.source} has none to choose "
            f"from ({grid.layout.name}). Remove the setting. Symbols can come from features.sheet."
        )
    place = table.place(feature_id, "input.feature_id", "the matrix")
    names = grid.texts("columns", place, grid.rows)
    kept = {i: old for i, old in grid.rows.items() if is_missing_number(names[i]) or is_tally(old)}
    if kept:
        grid.notes.append(say.kept_own_names(kept.values(), table.header[place]))
    grid.controls = {*grid.controls, *named_as_controls(grid.rows)}
    grid.layout, grid.rows = grid.layout._replace(samples_in="columns"), names | kept
    grid.columns = {j: name for j, name in grid.columns.items() if j != place}


def lacks_header(page: Page) -> bool:
    """For tools that may write no header: tell whether the first row is a name and its counts."""
    name, *cells = page.rows[0].cells()
    is_label = not name or is_id_label(name) or page.rows[0].width < page.rows[-1].width
    return not is_label and bool(cells) and is_number(cells[-1])


def without_header(page: Page, names: Sequence[str]) -> Table:
    """Give a header to a page that has none."""
    return table_under(page, Row(0, "\t".join(["id", *names])), page.rows)


def column_names(table: Table, columns: list[int]) -> dict[int, str]:
    """Refuse a column that has no name."""
    for j in columns:
        if not table.header[j]:
            held = [row for row in table.rows if row.cell(j)][:3]
            cells = ", ".join(f"{row.cell(j)[:40]!r} on line {row.line}" for row in held)
            raise CoassignError(
                f"{table.source}: column {j + 1} has values but no name on line "
                f"{table.header_line}: {cells}. Delete notes typed beside the table. Otherwise "
                "name the column, and check that the header is one row and is not shifted."
            )
    return {j: table.header[j] for j in columns}


def row_names(table: Table, column: int, spare: Sequence[int] = ()) -> dict[int, str]:
    """A `spare` column of identifiers names a row that has no name, as cBioPortal needs."""
    spare = [j for j in spare if is_id_label(table.header[j])][:1]
    names, borrowed = {}, []
    for i, row in enumerate(table.rows):
        if name := row.cell(column):
            names[i] = name
        elif spare and (name := row.cell(spare[0])):
            names[i] = name
            borrowed.append(name)
        elif not all(map(is_missing_number, row.cells())):
            raise CoassignError(
                f"{table.source}, line {row.line} has values but no name in column {column + 1}: "
                f"{some(filter(None, row.cells()), 3)}. Name the row, or delete it."
            )
    if borrowed:
        table.notes.append(say.borrowed_names(borrowed, table.header[spare[0]]))
    if dropped := len(table.rows) - len(names):
        table.notes.append(say.empty_rows(dropped))
    return names


def _row_numbers(table: Table, used: list[int]) -> int:
    """Count the columns that number the rows, of which each saving from R or pandas adds one."""
    if not is_number(table.rows[0].cell(used[0])):
        return 0
    counters = len(list(takewhile(lambda j: may_number_rows(table.column(j)), used[:-2])))
    title = table.header[used[0]]
    if not counters or (title and counters == 1 and not table.numbers_rows(used[0])):
        return 0
    # Without an identifier after them, the last may be one itself.
    for place in (counters, counters - 1):
        cells = table.column(used[place], _ROWS_JUDGED)
        are_names = 2 * len(set(filter(is_word, cells))) > len(cells)
        if are_names or is_id_label(table.header[used[place]]):
            return place
    return 0


def _check_header(table: Table, corner: str, names: list[str]) -> None:
    numbers = sum(map(is_number, names))
    words = sum(not is_number(name) and not is_missing_number(name) for name in names)
    # A row of data may begin with a few words of annotation, but it ends in values.
    like_data = words == 0 or (numbers > words and _are_values(names[-1:]))
    if like_data and corner and not is_id_label(corner):
        raise CoassignError(
            f"{table.source} seems to have no header: line {table.header_line} holds values "
            f"({some([corner, *names], 4)}). Add a first line that names the columns. If these "
            f"are the names, change {corner!r} to 'id'."
        )


def _naming_column(table: Table, first: int, others: list[int]) -> int:
    """Pass over a first column of classes, such as `CodeClass`, for one that names each row."""
    if not (any(map(is_word, table.column(first))) or is_not_a_feature(table.header[first])):
        return first
    top, variety = table.rows[0].cells(), {}
    for j in others:
        if is_word(top[j]) or is_id_label(table.header[j]):
            own = table.column(j, _ROWS_JUDGED)
            if not any(map(is_missing_number, own)):
                variety[j] = min(_NEARLY_ALL, len(set(own)) / len(own))
    best = max(variety, key=variety.__getitem__, default=first)
    return best if variety.get(best, 0) > 0.5 else first


def _check_row_names(table: Table, label: str, names: list[str]) -> None:
    levels = dict.fromkeys(names)
    are_few = 1 < len(levels) <= min(_MOST_CLASSES, len(names) / 4)
    # A table of regions may have only their chromosome to name them by.
    are_classes = are_few and not is_not_a_sample(label)
    if are_classes or (names and label and not is_id_label(label) and _are_values(names)):
        fault = f"its {len(names):,} rows are all called {some(levels)}, as classes are"
        fault = fault if are_classes else f"the first, {label!r}, holds numbers ({some(names, 3)})"
        raise CoassignError(
            f"{table.source} seems to have no column of names: {fault}. Put the rows' names first, "
            f"or name the features' column in {called('input.feature_id')}. If these are the "
            f"names, change {label!r} to 'id'."
        )


def _are_values(cells: Sequence[str]) -> bool:
    return all(is_number(cell) or is_missing_number(cell) for cell in cells)
