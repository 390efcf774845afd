"""Olink's wide export, which has several header rows, and a row for each well.

The names of its rows and columns follow data-raw/olink_wide_rename_npxs.R of OlinkAnalyze.
"""

from collections import defaultdict

from coassign.errors import CoassignError, called, unknown
from coassign.inputs.cells import label_test, squash
from coassign.inputs.controls import control_wells
from coassign.inputs.formats.plain import row_names
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.rows import Row
from coassign.inputs.tables import table_under
from coassign.notes import files as say

_ROWS_SEARCHED = 12
_IDENTIFIERS = ("olinkid", "uniprotid", "uniprot")
_HEADERS = ("panel", "assay", "unit", *_IDENTIFIERS)
_describes_assays = label_test(
    "(?:max|plate)?lod|missing(?:data)?freq(?:uency)?|normali[sz]ation|assaywarning|[lu]loq"
    "|lowestquantifiablelevel"
)


def read(file: MatrixFile) -> Grid | None:
    """An assay is a column with an identifier. The other columns describe the wells."""
    page = file.page
    top = {squash(row.cell(0)): i for i, row in enumerate(page.rows[:_ROWS_SEARCHED])}
    headers = {label: page.rows[i] for label, i in top.items() if label in _HEADERS}
    identifiers = next((headers[label] for label in _IDENTIFIERS if label in headers), None)
    if "assay" not in headers or identifiers is None:
        return None
    if (by := squash(file.feature_id or "assay")) not in headers:
        offered = [row.cell(0) for row in headers.values()]
        raise CoassignError(
            f"{called('input.feature_id')}: {unknown('header row', file.feature_id, offered)}"
        )
    table = table_under(page, headers["assay"], page.rows[max(map(top.__getitem__, headers)) + 1 :])
    rows, notes = row_names(table, 0), table.notes
    if closing := [name for name in rows.values() if _describes_assays(name)]:
        rows = {i: name for i, name in rows.items() if name not in closing}
        notes.append(say.not_samples("rows", dict.fromkeys(closing)))

    def cells(row: Row | None) -> defaultdict[int, str]:
        return defaultdict(str, enumerate(row.cells() if row else ()))

    ids, names, panels = map(cells, (identifiers, headers[by], headers.get("panel")))
    grid = Grid.of(table, Layout("Olink", samples_in="rows", only_samples=True), rows, {})
    described: dict[str, dict[str | int, dict[int, str]]] = defaultdict(dict)
    for j, title in enumerate(table.header[1:], start=1):
        if ids[j]:
            grid.columns[j] = names[j] or title
        elif title:
            described[title][panels[j] or j] = grid.texts("columns", j, rows)
    for title, by_panel in described.items():
        first, *others = by_panel.values()
        apart = {f"{title} ({panel})": own for panel, own in by_panel.items()}
        grid.metadata |= {title: first} if all(own == first for own in others) else apart
    if described:
        notes.append(say.not_features(described))
    wells = control_wells(listed := list(rows.values()))
    grid.wells = {i: listed.count(name) > 1 for i, name in rows.items() if name in wells}
    return grid
