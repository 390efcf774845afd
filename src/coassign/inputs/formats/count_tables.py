"""The tables of featureCounts, HTSeq, STAR, Salmon and cBioPortal: plain, but for a telltale.

Checked against the output of featureCounts 2.0.3, doc/htseqcount.rst of HTSeq at 73be502, and
source/Transcriptome.cpp of STAR at 0f59629. The other two follow public files.
"""

import re
from dataclasses import replace

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.formats.plain import lacks_header, plain_grid, without_header
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.layers import held_by
from coassign.inputs.rows import Page
from coassign.inputs.sample_names import is_file_name
from coassign.inputs.tables import Table
from coassign.notes import layouts as say

HTSEQ = Layout("HTSeq", holds="counts")
STAR = Layout("STAR", holds="counts")
# Where Salmon, kallisto, RSEM and the GDC put the counts in one sample's file.
COUNT_COLUMNS = ("numreads", "estcounts", "expectedcount", "unstranded")

_FEATURE_COUNTS = Layout("featureCounts", holds="counts")
_SALMON = Layout("Salmon")
_HEADER_STARTS = {
    _FEATURE_COUNTS: ["geneid", "chr", "start", "end", "strand", "length"],
    _SALMON: ["geneid", "genename"],
    Layout("cBioPortal"): ["hugosymbol"],
}
_SUMMARY_ROWS = {"__no_feature": HTSEQ, "_lowaqual": HTSEQ, "N_noFeature": STAR}
_ONE_STRAND = re.compile(
    "(?!unstranded|strand$).*strand(?:ed)?(?:first|second|[12])?|(?:strand(?:ed)?)?(?:forward|reverse|fwd|rev)"
    "|(?:anti)?sense"
)
_ROWS_AT_AN_END = 6
_WIDEST_FOR_ONE_SAMPLE = 12


def read(file: MatrixFile) -> Grid | None:
    """Know the tool by the start of its header, or by its rows of unassigned reads."""
    labels = [squash(name) for name in file.table.header[:_WIDEST_FOR_ONE_SAMPLE] if name]
    has_counts = any(label in COUNT_COLUMNS for label in labels)
    measures = has_counts + sum(held_by(label) == "normalised" for label in set(labels))
    measures += has_counts and any(map(_ONE_STRAND.fullmatch, labels))
    if measures > 1 and len(file.table.header) <= _WIDEST_FOR_ONE_SAMPLE:
        layer = "" if has_counts else f", and name the column to read in {called('input.layer')}"
        raise CoassignError(
            f"{file.table.source} is one sample's file: its columns are "
            f"{some(file.table.header, 12)}. Give the folder that holds every sample's{layer}."
        )
    tools = (tool for tool, start in _HEADER_STARTS.items() if labels[: len(start)] == start)
    layout = next(tools, None) or _by_summary_rows(file.page)
    # nf-core's tables of counts and of TPM have one header, so only their names differ.
    if any(f"merged.{level}_counts" in file.path.name for level in ("gene", "transcript")):
        layout = (layout or Layout("nf-core"))._replace(holds="counts")
    if layout is None:
        return None
    if layout == HTSEQ:
        grid = _htseq_grid(file.table, layout)
    else:
        grid = plain_grid(file.table, layout, file.feature_id)
    files = [j for j, name in grid.columns.items() if is_file_name(name)]
    if layout == _FEATURE_COUNTS and files:
        # Its extra attributes, which may be numbers, lie between Length and the first alignment.
        extra = range(list(grid.columns)[4] + 1, files[0])
        grid.columns = {j: name for j, name in grid.columns.items() if j not in extra}
    return grid


def read_headless(file: MatrixFile) -> Grid | None:
    """Make up names for HTSeq's samples where it wrote none."""
    page = file.page
    if _by_summary_rows(page) != HTSEQ or not lacks_header(page):
        return None
    names = [f"column_{j}" for j in range(2, page.rows[0].width + 1)]
    grid = _htseq_grid(without_header(page, names), HTSEQ._replace(has_names=False))
    grid.notes.append(say.placeholder_names(grid.columns.values()))
    return grid


def _htseq_grid(table: Table, layout: Layout) -> Grid:
    """Its additional attributes, which may be numbers, are empty in the summary rows."""
    last = table.rows[-1].cells()
    first = next((j for j in range(1, len(last)) if last[j]), 1) if last[0].startswith("__") else 1
    header = list(table.header)
    header[1:first] = (header[j] or f"column_{j + 1}" for j in range(1, first))
    grid = plain_grid(replace(table, header=header), layout)
    return replace(grid, columns={j: name for j, name in grid.columns.items() if j >= first})


def _by_summary_rows(page: Page) -> Layout | None:
    rows = page.rows[:_ROWS_AT_AN_END] + page.rows[-_ROWS_AT_AN_END:]
    ends = {row.cell(0).removeprefix("X") for row in rows}
    return next((tool for name, tool in _SUMMARY_ROWS.items() if name in ends), None)
