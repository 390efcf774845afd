"""NanoString's RCC file, which holds one lane's counts between tags.

Its sections follow public programs that read it, such as Bioconductor's NanoStringNCTools.
"""

import re

from coassign.errors import CoassignError
from coassign.inputs.grid import Layout
from coassign.inputs.rows import Page, Row
from coassign.inputs.tables import Table, table_under

NANOSTRING = Layout("NanoString", holds="counts")


def is_rcc(page: Page) -> bool:
    return bool(page.rows) and page.rows[0].cell(0) == "<Header>"


def counts(page: Page) -> Table:
    """Give the table of probes: their class, name, accession and count."""
    if not (rows := _section(page, "Code_Summary")):
        raise CoassignError(f"{page.source} has no whole <Code_Summary>. It may be cut off.")
    if any(re.fullmatch(r"Endogenous\ds", row.cell(0)) for row in rows):
        raise CoassignError(
            f"{page.source} is a PlexSet lane, which holds several samples. In nSolver, export "
            "the counts as one table."
        )
    return table_under(page, rows[0], rows[1:])


def attributes(page: Page) -> dict[str, str]:
    """Give what the file says of its sample and its lane, such as `Date` and `CartridgeID`."""
    found = {}
    for part in ("Sample", "Lane"):
        for row in _section(page, f"{part}_Attributes"):
            name, *values = row.cells()
            found[f"{part}ID" if name == "ID" else name] = ",".join(filter(None, values))
    return found


def _section(page: Page, tag: str) -> list[Row]:
    firsts = [row.cell(0) for row in page.rows]
    if not {f"<{tag}>", f"</{tag}>"} <= set(firsts):
        return []
    return page.rows[firsts.index(f"<{tag}>") + 1 : firsts.index(f"</{tag}>")]
