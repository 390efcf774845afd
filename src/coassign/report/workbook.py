"""The main tables for a spreadsheet, where a name is always text and never a formula."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from io import BytesIO
from math import isinf
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from coassign.arrays import Row
from coassign.profiling.enrichment import LEVEL
from coassign.report.outcome import Outcome
from coassign.store.table_layout import TABLES

_OF_THE_SOLUTION = (
    *("assignments", "factors", "factor_pairs", "gradient", "clusters", "levels", "cluster_pairs"),
    *("cut_clusters", "cut_classes"),
    *("own_partitions", "own_clusters"),
    *("composition", "technical", "markers", "marker_sets", "signature"),
    *("associations", "characteristics", "survival", "survival_curves", "cox"),
    *("class_survival", "class_survival_curves"),
    *("quality", "confounding", "batch_components", "sensitivity", "views", "view_support"),
)
_OF_ALL = ("consensus", "indices", "nulls", "external")
_EMPTY = "Empty cells", "An empty cell is missing or undefined. It does not mean zero."
_PARTITIONS = "Each sample's cluster in every fit to all samples. Cluster 1 is the largest."
# XML cannot hold these, so Excel writes their codes; text that looks like a code gets one too.
_CODED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(path: Path, outcome: Outcome, title: str, byline: str | None = None) -> None:
    """A worksheet that explains the others, then each main table that has rows."""
    names = [name for name in _OF_THE_SOLUTION + _OF_ALL if outcome.has(name)]
    tables = {name: outcome.rows(name) for name in names}
    about = [*_about(outcome), *((name, TABLES[name].meaning.replace("`", "")) for name in names)]
    # All sets in all clusters would take longer to write than the rest of the report.
    if found := outcome.rows_at("enrichment", outcome.table("enrichment")["q_value"] <= LEVEL):
        tables["enrichment"] = found
        meaning = TABLES["enrichment"].meaning.replace("`", "")
        about.append(("enrichment", f"{meaning} Only the rows with q ≤ {LEVEL} are here."))
    if outcome.fitted:
        fits = {str(each): outcome.labels(each).tolist() for each in outcome.fitted}
        tables["partitions"] = [
            {"sample": sample} | {name: labels[i] or None for name, labels in fits.items()}
            for i, sample in enumerate(outcome.samples)
        ]
        about.append(("partitions", _PARTITIONS))
    write_tables_as_workbook(path, title, [("By", byline), *about] if byline else about, tables)


def write_tables_as_workbook(
    path: Path, title: str, about: Iterable[Sequence[str]], tables: Mapping[str, Sequence[Row]]
) -> None:
    """Write a worksheet with the lines of `about`, then one for each table."""
    book = Workbook(write_only=True)
    _add_sheet(book, "about", ["Report", title], [*about, _EMPTY], [16, 110])
    for name, rows in tables.items():
        _add_sheet(book, name, list(rows[0]), (list(row.values()) for row in rows))
    _save_undated(book, path)


def _about(outcome: Outcome) -> Iterator[Sequence[str]]:
    if verdict := outcome.verdict:
        yield "Answer", verdict.sentence
        if advice := verdict.own_partitions:
            yield "Your partitions", f"{advice.sentence} {advice.reason}"
        for each in sorted(outcome.warnings, key=lambda each: each.remark):
            yield "Remark" if each.remark else "Warning", each.message
        yield "Solution", outcome.heading
        if outcome.described and outcome.looks:
            clusters = range(1, outcome.focus.k + 1)
            yield "Clusters", "; ".join(outcome.key(cluster).label for cluster in clusters)
        if subset := outcome.annotation.subset:
            yield "Subset", f"Only samples for which {' and '.join(subset.rules)}."
    else:
        yield "Answer", "Without the data matrix, the clusters were not tested."


def _add_sheet(
    book: Any,
    name: str,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    widths: Sequence[int] = (),
) -> None:
    sheet = book.create_sheet(name)
    sheet.freeze_panes = "A2"
    for place, width in enumerate(widths or [max(16, len(text) + 3) for text in header], start=1):
        sheet.column_dimensions[get_column_letter(place)].width = width

    def cell(value: Any, bold: bool = False) -> Any:
        if isinstance(value, float) and isinf(value):
            value = str(value)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _CODED.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        text.data_type, text.number_format = "s", "General" if widths else "@"
        if bold:
            text.font = Font(name="Calibri", size=11, bold=True)
        if widths:
            text.alignment = Alignment(wrap_text=True, vertical="top")
        return text

    sheet.append([cell(text, bold=True) for text in header])
    for row in rows:
        sheet.append([cell(value) for value in row])


def _save_undated(book: Any, path: Path) -> None:
    """The same results give the same bytes."""
    book.properties.creator = "coassign"
    book.properties.created = book.properties.modified = datetime(1980, 1, 1)
    dated = BytesIO()
    ExcelWriter(book, ZipFile(dated, "w")).save()
    with ZipFile(dated) as source, ZipFile(path, "w") as archive:
        for name in source.namelist():
            archive.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
