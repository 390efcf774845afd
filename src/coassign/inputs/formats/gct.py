"""A GCT file, version 1.2 or 1.3.

Checked against the description in pandasGEXpress/parse_gct.py of cmapPy, at 2d2472c.
"""

from coassign.errors import CoassignError, count
from coassign.inputs.files import check_shape
from coassign.inputs.formats.plain import column_names, row_names
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.tables import table_under

_FILLER = -666


def read(file: MatrixFile) -> Grid | None:
    """Hold the table against its stated sizes. Rows about the samples become their metadata."""
    if file.first_cell not in ("#1.2", "#1.3"):
        return None
    page = file.page
    sizes = page.rows[1].text.split() if page.rows[3:] else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise CoassignError(
            f"{page.source} starts as a GCT file, which needs a line of two or four sizes, a "
            "header and rows of values. It is cut off, or lacks one of them."
        )
    _, stated, header, *body = page.rows
    # Version 1.2 has one column of annotation, and no such rows.
    features, samples, about_features, about_samples = [*map(int, sizes), 1, 0][:4]
    check_shape(features, samples, page.source)
    table = table_under(page, header, body)
    empty = table.empty_columns()
    first, *others = (j for j in range(len(table.header)) if j not in empty)
    annotation, used = others[:about_features], others[about_features:]
    if (len(body) - about_samples, len(used)) != (features, samples):
        raise CoassignError(
            f"{page.source}, line {stated.line} states {count(features, 'feature')} and "
            f"{count(samples, 'sample')}, but the file has {len(body) - about_samples:,} and "
            f"{len(used):,}. It is cut off, or was edited without correcting that line."
        )
    rows = {i: n for i, n in row_names(table, first, annotation).items() if i >= about_samples}
    grid = Grid.of(table, Layout("GCT"), rows, column_names(table, used))
    for cells in (row.cells() for row in body[:about_samples]):
        grid.metadata[cells[first]] = {
            j: "" if cells[j] == str(_FILLER) else cells[j] for j in used
        }
    grid.missing_code = _FILLER
    return grid
