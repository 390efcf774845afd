"""Read the worksheets of an Excel or OpenDocument workbook as rows of text."""

import re
import zipfile
from collections.abc import Collection, Iterable, Sequence
from io import BytesIO

from coassign.errors import CoassignError
from coassign.inputs.cells import clean, is_number
from coassign.inputs.files import ZIP, InputFile, check_shape, read_bytes, reading_as
from coassign.inputs.layers import choose_layer, find_layer
from coassign.inputs.rows import Page, Row, typed_rows
from coassign.notes import files as say
from coassign.notes.record import Note

WORKBOOK = (ZIP, b"\xd0\xcf\x11\xe0")

_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_ROWS_JUDGED = 50


def read_workbook(file: InputFile, layer: str | None, holding: Sequence[Collection[str]]) -> Page:
    """Give the worksheet `layer`, or the one that lists a set of names, or the first of numbers."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    source, content = str(file), read_bytes(file)
    with reading_as("a workbook", source, "In Excel, use Save As and choose CSV UTF-8."):
        notes = _inspect(content, source) if content.startswith(ZIP) else []
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        listed = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = [one.name for one in listed]
        shown = [one.name for one in listed if one.visible == SheetVisibleEnum.Visible]
        asked = find_layer(layer, names)
        sheets = {
            name: typed_rows(
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
            )
            for name in ([asked] if asked else shown)
        }
    filled = {name: rows for name, rows in sheets.items() if rows}
    if not filled:
        raise CoassignError(f"{source} is empty: no worksheet that was read holds anything.")
    if holding:
        name = max(filled, key=lambda one: _fit(filled[one], holding))
        if len(filled) > 1:
            notes.append(say.chosen_worksheet(name))
    else:
        numbers = {one: _numbers_in(rows) for one, rows in filled.items()}
        name = next(one for one in filled if 2 * numbers[one] >= max(numbers.values()))
        choose_layer(None, filled, "worksheet", notes, name)
    return Page(f"{source}, worksheet {name!r}", filled[name], notes, "Excel", tuple(names))


def _inspect(content: bytes, source: str) -> list[Note]:
    """Calamine allocates all cells up to the furthest, and gives an error cell as an empty one."""
    errors = 0
    with zipfile.ZipFile(BytesIO(content)) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = archive.read(name)
                errors += xml.count(b' t="e"')
                if extent := _EXTENT.search(xml):
                    columns = sum((code - 64) * 26**i for i, code in enumerate(extent[1][::-1]))
                    check_shape(int(extent[2]), columns, source)
    return [say.error_cells(errors)] if errors else []


def _numbers_in(rows: list[Row]) -> int:
    """Estimate how many cells are numbers."""
    step = max(1, len(rows) // _ROWS_JUDGED)
    return step * sum(is_number(cell) for row in rows[::step] for cell in row.cells())


def _fit(rows: list[Row], holding: Iterable[Collection[str]]) -> tuple[bool, int]:
    """The matrix's own worksheet has the names too, but a sample sheet is the smaller."""
    columns = zip(*(row.text.split("\t") for row in rows), strict=True)
    cells = [set(map(clean, column)) for column in columns]
    lists_names = any(
        2 * len(column.intersection(names)) > len(names) for names in holding for column in cells
    )
    return lists_names, -len(rows) * len(cells)
