"""Files of text that are easily given for a matrix, and what to give in their place."""

import re
from collections.abc import Mapping

from coassign.errors import CoassignError
from coassign.inputs.grid import MatrixFile
from coassign.inputs.rows import Page

_PROFILE = "one sample's profile of taxa. Give the table that {} makes of all samples' files."
# Each goes by how one of its first lines starts.
PROFILES = {
    r" *\d+\.\d\d(?:\t\d+){2,4}\t[URD]\t": _PROFILE.format("KrakenTools' combine_kreports.py"),
    "name\t.*\tkraken_assigned": _PROFILE.format("Bracken's combine_bracken_outputs.py"),
    "#clade_name\t.*relative_abundance": _PROFILE.format("MetaPhlAn's merge_metaphlan_tables.py"),
}
"""These cannot be joined in a folder either, since each lists only its own taxa."""
_OTHERS = {
    "<Header>": "one sample's RCC file. Give the folder that holds every sample's.",
    r"\^(?:DATABASE|SERIES|DATASET)": "a GEO SOFT file. Use the series matrix file.",
    r"(?=(?:.*\t)?Run\t).*\tPrecursor.Id\b": "DIA-NN's long report, with a row for each run and "
    "precursor. Use the pg_matrix.tsv beside it.",
    r"\AN_unmapped\t": "STAR's output with no header, so its columns may be strands rather than "
    "samples. Give the folder of all ReadsPerGene.out.tab files, or add a first line that names "
    "the samples.",
}
_LINES_SEARCHED, _LENGTH_SEARCHED = 8, 2000


def read(file: MatrixFile) -> None:
    """Refuse any of them as the whole matrix."""
    refuse(file.page, PROFILES | _OTHERS)


def refuse(page: Page, kinds: Mapping[str, str]) -> None:
    """Refuse a page of one of these kinds."""
    top = "\n".join(row.text[:_LENGTH_SEARCHED] for row in page.rows[:_LINES_SEARCHED])
    for start, advice in kinds.items():
        if re.search(f"^{start}", top, re.MULTILINE):
            raise CoassignError(f"{page.source} is {advice}")
