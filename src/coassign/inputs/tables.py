"""Find the header in delimited text, a worksheet or a data frame."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from coassign.errors import CoassignError, called, count, for_config, some
from coassign.inputs.cells import BREAK, clean, is_number, is_word
from coassign.inputs.files import ACCEPTED, InputFile, check_shape, read_lines
from coassign.inputs.rds import RDS, as_page, load_rds
from coassign.inputs.rows import Page, Row, split_rows
from coassign.inputs.vocabulary import is_id_label
from coassign.inputs.workbook import WORKBOOK, read_workbook
from coassign.notes import files as say

_ROWS_SEARCHED = 30
_MOST_THINNED = 5
"""Row numbers go up to at most so many times the number of rows that are left."""
_ROW_NUMBERS = re.compile(r"|X(?:\.\d)?|\.\.\.\d|Unnamed: 0(?:\.\d)?|level_0")
_FENCE = re.compile(r"\s*(?:```|~~~)\w*\s*")


@dataclass(frozen=True, kw_only=True)
class Table(Page):
    """A page with its header found. It has at least one row, and each is as wide as the header."""

    header: list[str]
    """A name for each column; empty where it has none."""
    header_line: int
    clashes: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """By column and row, why a sheet's cell has no one value: the rows behind it disagree."""

    def column(self, place: int, most: int | None = None) -> list[str]:
        """Give one column's cells, cleaned, or the first so many."""
        return [row.cell(place) for row in self.rows[:most]]

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        """Each column's cells as written. It is for sheets: a matrix's would not fit in memory."""
        return list(zip(*(row.text.split("\t") for row in self.rows), strict=True))

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for j, title in enumerate(self.header):
            places[title.casefold()].append(j)
        return dict(places)

    def has(self, name: str) -> bool:
        """Tell whether a column has this name, in any letter case."""
        return clean(name).casefold() in self._places

    def place(self, name: str, setting: str, owner: str = "the sample sheet") -> int:
        """Find a column whatever its letter case, though an exact match comes first."""
        wanted = clean(name)
        alike = self._places.get(wanted.casefold(), [])
        places = [j for j in alike if self.header[j] == wanted] or alike
        if len(places) != 1:
            fault = f"{len(places)} columns called {name!r}. Give each its own name"
            parts = wanted.replace(",", " ").replace(";", " ").split()
            is_list = len(parts) > 1 and all(map(self.has, parts)) and setting != "input.unit"
            hint = f". For several columns, repeat the flag{for_config(' or write a list')}"
            raise CoassignError(
                f"{called(setting)}: {owner} has {fault if places else f'no column {name!r}'}"
                f"{hint * is_list}. Its columns are {some(filter(None, self.header), 40)}."
            )
        for clash in self.clashes.get(places[0], {}).values():
            raise CoassignError(f"{clash} The column is named in {called(setting)}.")
        return places[0]

    def empty_columns(self) -> set[int]:
        """Give the columns that have neither a name nor a value."""
        empty = {j for j, name in enumerate(self.header) if not name}
        for row in self.rows:
            if not empty:
                break
            cells = row.text.split("\t")
            empty = {j for j in empty if not clean(cells[j])}
        return empty

    def without(self, words: Collection[str]) -> "Table":
        """Empty the cells that hold one of the user's words for a missing value."""
        folded = {word.casefold() for word in words}

        def emptied(row: Row) -> Row:
            if not any(word in row.text.casefold() for word in folded):
                return row
            cells = ("" if cell.casefold() in folded else cell for cell in row.cells())
            return Row(row.line, "\t".join(cells))

        return replace(self, rows=list(map(emptied, self.rows))) if words else self

    def with_column(self, title: str, cells: Mapping[int, str]) -> "Table":
        """Add a column, which is empty but for the cells that are given by their row."""
        rows = [Row(r.line, f"{r.text}\t{cells.get(i, '')}") for i, r in enumerate(self.rows)]
        return replace(self, rows=rows, header=[*self.header, title])

    def numbers_rows(self, column: int) -> bool:
        """Tell whether this is the index that R and pandas write when rows have no names.

        Under the title that they give it on reading it back, rows may have been removed since.
        """
        if not _ROW_NUMBERS.fullmatch(title := self.header[column]):
            return False
        if title:
            return may_number_rows(self.column(column))
        return any(
            all(row.cell(column) == str(i) for i, row in enumerate(self.rows, start))
            for start in (0, 1)
        )


def may_number_rows(cells: Collection[str]) -> bool:
    """Tell whether these could be row numbers, in a table that was sorted or filtered since."""
    are_numbers = len(set(cells)) == len(cells) and all(map(str.isdecimal, cells))
    return are_numbers and max(map(float, cells), default=0) <= _MOST_THINNED * len(cells)


def read_table(file: InputFile, holding: Sequence[Collection[str]] = ()) -> Table:
    """In a workbook, read the worksheet that lists one of the sets of names in `holding`."""
    return to_table(read_page(file, None, holding), file.setting)


def read_page(
    file: InputFile, worksheet: str | None = None, holding: Sequence[Collection[str]] = ()
) -> Page:
    """Read the rows of a workbook, an RDS file or text, as the first bytes say."""
    if file.start.startswith(WORKBOOK):
        return read_workbook(file, worksheet, holding)
    if file.start.startswith(RDS):
        return as_page(load_rds(file), str(file))
    lines, notes = read_lines(file)
    if fences := [i for i, line in enumerate(lines) if _FENCE.fullmatch(line)]:
        notes.append(say.skipped_fence(called(file.setting)))
        for i in fences:
            lines[i] = ""
    return Page(
        str(file), split_rows(lines, str(file)), notes, is_unfinished=bool(lines[-1].strip())
    )


def to_table(page: Page, setting: str) -> Table:
    """Skip any title and comments above the header."""
    if not page.rows:
        raise CoassignError(f"{page.source} is empty. {ACCEPTED}")
    start = _find_header(page.rows, page.source)
    header = page.rows[start]
    if start:
        page.notes.append(say.skipped_titles(start, header.line, called(setting)))
    body = page.rows[start + 1 :]
    # Illumina's manifest ends in a section of control beads, which has other columns.
    if header.text.startswith("IlmnID\t"):
        body = list(takewhile(lambda row: not row.text.startswith("[Controls]"), body))
    if remarks := {
        row.line for row in body if row.text.startswith("#") and _is_comment(row, header)
    }:
        page.notes.append(say.skipped_comments(len(remarks), called(setting)))
    return table_under(page, header, [row for row in body if row.line not in remarks])


def _is_comment(row: Row, header: Row) -> bool:
    """QIIME allows them below the header. A row whose name starts with # fills its cells."""
    is_short = row.width < header.width or (header.width > 1 and not any(row.cells()[1:]))
    return is_short or row.text.startswith("#q2:")


def table_under(page: Page, header: Row, body: list[Row]) -> Table:
    """Make a table of rows whose header is known."""
    if not body:
        raise CoassignError(
            f"{page.source} has a header on line {header.line} and no rows below it. "
            "Check that the export finished."
        )
    check_shape(len(body), max(header.width, body[0].width), page.source)
    names = _column_names(header, body, page.source)
    firsts = [row.text.partition("\t")[0] for row in body if BREAK in row.text]
    if broken := [clean(n) for n in header.text.split("\t") + firsts if BREAK in n.strip()]:
        page.notes.append(say.broken_names(broken))
    return Table(**vars(replace(page, rows=body)), header=names, header_line=header.line)


def _find_header(rows: list[Row], source: str) -> int:
    comments = next((i for i, row in enumerate(rows) if not row.text.startswith("#")), len(rows))
    check_shape(1, max(row.width for row in rows[: comments + _ROWS_SEARCHED]), source)
    top = [row.cells() for row in rows[: comments + _ROWS_SEARCHED]]
    filled = [[cell for cell in cells if cell] for cells in top]
    fullest = max(len(cells) for cells in filled[comments:] or filled[-1:])

    most_above = 0
    for i in range(comments, len(top)):
        cells = filled[i]
        is_words = len(cells) > max(most_above, 1) and not any(map(is_number, cells))
        if is_words and is_id_label(cells[0]) and 2 * len(cells) > fullest:
            return i
        most_above = max(most_above, len(cells))
    # QIIME, BIOM and numpy.savetxt start the header itself with a #, and so may the first names.
    below = top[comments] if comments < len(top) else [""]
    lacks_one = below[0] and not is_id_label(below[0]) and is_number(below[-1])
    for i in reversed(range(comments)):
        if top[i][0].startswith("#q2:"):
            continue
        label = top[i][0].lstrip("# ")
        # Any label will do over names, if the line below holds values: HUMAnN has `# Gene Family`.
        heads_values = lacks_one and len(top[i]) == len(below) and all(map(is_word, top[i][1:]))
        if len(filled[i]) >= fullest > 1 and (not label or is_id_label(label) or heads_values):
            return i
    for i in range(comments, len(top)):
        # With two columns, R's header has one name too, but no empty cell or line after it.
        stands_alone = not top[i][-1] or (i + 1 < len(rows) and rows[i + 1].line > rows[i].line + 1)
        is_sparse = 2 * len(filled[i]) <= fullest
        if not (is_sparse and (fullest > 2 or stands_alone)):
            return i
    return 0


def _column_names(header: Row, body: list[Row], source: str) -> list[str]:
    names = header.cells()
    if names[0].startswith("#"):
        names[0] = names[0].lstrip("# ")
    widths = [row.width for row in body]
    tally = Counter(widths)
    width = max(tally, key=lambda cells: (tally[cells], cells == len(names)))
    for row, cells in zip(body, widths, strict=True):
        if cells != width:
            raise CoassignError(
                f"{source}, line {row.line} ({row.cell(0)[:40]!r}) has {count(cells, 'cell')}, but "
                f"other rows have {width:,}. {_why_ragged(row, width, row is body[-1])}"
                "Every row needs one cell for each column, with NA for a missing value."
            )
    if len(names) >= width and not any(names[width:]):
        return names[:width]
    if len(names) == width - 1:
        labelled = not names[0] or is_id_label(names[0])
        rows_end_empty = not any(row.cell(width - 1) for row in body)
        if labelled and rows_end_empty:
            return [*names, ""]
        # R leaves out the cell above the row names. Taking any other short header for R's would
        # move every name by one column.
        lost_a_name = labelled and is_number(body[0].cell(1))
        if not lost_a_name and not (rows_end_empty and names[-1]):
            return ["", *names]
    raise CoassignError(
        f"{source}: the header on line {header.line} has {count(len(names), 'cell')}, but line "
        f"{body[0].line} has {width:,}. Give every column one name, separate cells with tabs, "
        "commas or semicolons, and put quotes round a cell that holds the separator."
    )


def _why_ragged(row: Row, width: int, is_last: bool) -> str:
    cells = row.cells()
    if beyond := list(filter(None, cells[width:])):
        return f"It ends in {some(beyond)}. "
    if len(cells) == 1 and is_word(cells[0]) and " " in cells[0]:
        return "If it is a note, delete it. "
    return "The file may be cut off. " if is_last and len(cells) < width else ""
