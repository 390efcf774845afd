"""Kraken's reports as KrakenTools' combine_kreports.py joins them."""

from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.layers import choose_layer
from coassign.inputs.nesting import RANKS
from coassign.inputs.tables import table_under

_LAYOUT = Layout("Kraken", holds="counts", only_samples=True, has_layers=True)


def read(file: MatrixFile) -> Grid | None:
    """Take the taxa of one rank, each with all the reads in its clade."""
    page = file.page
    starts = (i for i, row in enumerate(page.rows) if row.text.startswith("#perc\ttot_all\t"))
    if not file.first_cell.startswith("#") or (start := next(starts, None)) is None:
        return None
    table = table_under(page, page.rows[start], page.rows[start + 1 :])
    header = table.header
    letters = table.column(table.place("lvl_type", file.setting, "the report"))
    offered = [rank for rank, letter in RANKS.items() if letter.upper() in letters] or ["species"]
    rank = choose_layer(file.free_layer, offered, "rank", table.notes, offered[-1])
    names = table.column(table.place("name", file.setting, "the report"))
    rows = {i: name for i, name in enumerate(names) if letters[i] == RANKS[rank].upper()}
    columns = {
        j: n.removesuffix("_all") for j, n in enumerate(header) if j > 2 and n.endswith("_all")
    }
    return Grid.of(table, _LAYOUT, rows, columns)
