"""A GEO series matrix.

The format has no version: it follows GEOquery's R/parseGEO.R at d166613.
"""

from collections import Counter, defaultdict

from coassign.errors import CoassignError
from coassign.inputs.formats.plain import plain_grid
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.rows import Row
from coassign.inputs.tables import table_under
from coassign.notes import layouts as say

_LAYOUT = Layout("GEO series matrix", only_samples=True)
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def read(file: MatrixFile) -> Grid | None:
    """Name the samples by their titles if those are unique, and keep the sample lines."""
    page = file.page
    if not file.first_cell.startswith(("!Series_", "!Sample_", "!series_matrix")):
        return None
    marks = {row.cell(0): i for i, row in enumerate(page.rows) if row.text.startswith("!")}
    if _BEGIN not in marks or _END not in marks:
        raise CoassignError(
            f"{page.source} has GEO's metadata but no line {_END if _BEGIN in marks else _BEGIN}. "
            "It is cut off, or is not a series matrix. Download the series matrix file again."
        )
    inside = page.rows[marks[_BEGIN] + 1 : marks[_END]]
    if len(inside) < 2:
        raise CoassignError(
            f"{page.source} is a GEO series matrix with no values, as is usual for sequencing. "
            "Use the count file among the series' supplementary files."
        )
    grid = plain_grid(table_under(page, inside[0], inside[1:]), _LAYOUT)
    described = _metadata(page.rows[: marks[_BEGIN]])
    accessions = {name: j for j, name in described.get("geo_accession", {}).items()}
    if not set(grid.columns.values()) <= set(accessions):
        raise CoassignError(
            f"{page.source}: the table's columns are not those of the line !Sample_geo_accession, "
            "so its metadata cannot be joined. Download the file again, or keep only its table."
        )
    grid.metadata = {
        key: {j: cells.get(accessions[name], "") for j, name in grid.columns.items()}
        for key, cells in described.items()
    }
    titles = grid.metadata.get("title", {})
    if len(set(titles.values()) - {""}) >= len(grid.columns):
        grid.columns = titles
        grid.notes.append(say.named_by_titles())
    return grid


def _metadata(rows: list[Row]) -> dict[str, dict[int, str]]:
    """Characteristics go by their own key, since samples may list them on different lines."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    times: Counter[tuple[str, int]] = Counter()
    for row in rows:
        label, *cells = row.cells()
        if not label.startswith("!Sample_"):
            continue
        for j, cell in enumerate(cells):
            key, value = label.removeprefix("!Sample_"), cell
            if key.startswith("characteristics") and ":" in cell:
                channel = " (ch2)" if key.endswith("ch2") else ""
                name, _, value = cell.partition(":")
                key = name.strip() + channel
            if cell:
                times[key, j] += 1
                found[key if times[key, j] == 1 else f"{key}.{times[key, j]}"][j] = value.strip()
    return found
