"""Kraken's reports as KrakenTools' combine_kreports.py joins them, and single samples' profiles."""

import re

from coassign.errors import CoassignError
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.layers import choose_layer
from coassign.inputs.nesting import RANKS
from coassign.inputs.rows import Page
from coassign.inputs.tables import table_under

_LAYOUT = Layout("Kraken", holds="counts", only_samples=True, has_layers=True)
# How a line of one sample's file starts, and the program that joins such files.
_PROFILES = {
    r" *\d+\.\d\d(?:\t\d+){2,4}\t[URD]\t": "KrakenTools' combine_kreports.py",
    r"name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned": "Bracken's combine_bracken_outputs.py",
    r"#clade_name\t.*relative_abundance": "MetaPhlAn's merge_metaphlan_tables.py",
}
_LINES_SEARCHED = 8


def read(file: MatrixFile) -> Grid | None:
    """Take the taxa of one rank, each with all the reads in its clade."""
    page = file.page
    refuse_profile(page)
    starts = (i for i, row in enumerate(page.rows) if row.text.startswith("#perc\ttot_all\t"))
    if not file.first_cell.startswith("#") or (start := next(starts, None)) is None:
        return None
    table = table_under(page, page.rows[start], page.rows[start + 1 :])
    header = table.header
    letters = table.column(table.matrix_column("lvl_type", file.setting))
    offered = [rank for rank, letter in RANKS.items() if letter.upper() in letters] or ["species"]
    rank, notes = choose_layer(file.free_layer, offered, offered[-1], "rank")
    table.notes.extend(notes)
    names = table.column(table.matrix_column("name", file.setting))
    rows = {i: name for i, name in enumerate(names) if letters[i] == RANKS[rank].upper()}
    columns = {
        j: n.removesuffix("_all") for j, n in enumerate(header) if j > 2 and n.endswith("_all")
    }
    return Grid.of(table, _LAYOUT, rows, columns)


def refuse_profile(page: Page) -> None:
    """Name the program that joins the samples' files, since each lists only its own taxa."""
    for start, program in _PROFILES.items():
        if any(re.match(start, row.text) for row in page.rows[:_LINES_SEARCHED]):
            raise CoassignError(
                f"{page.source} is one sample's profile of taxa. Join all samples' files with "
                f"{program}, and give the table that it writes."
            )
