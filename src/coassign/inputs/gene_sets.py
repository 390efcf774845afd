"""Read gene sets from a GMT file, a GMX file, or two columns of set and gene."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from coassign.errors import CoassignError
from coassign.inputs.cells import clean
from coassign.inputs.files import InputFile
from coassign.inputs.tables import read_page
from coassign.notes import gene_sets as say
from coassign.notes.record import Note

_WEIGHT = re.compile(r",-?\d+\.\d+$")
"""Enrichr writes TP53,1.0."""
_FORMAT = "A GMT file has a line for each set: its name, a description and its genes, between tabs."


class GeneSet(NamedTuple):
    """One set, as its file has it."""

    name: str
    description: str
    genes: Sequence[str]


def read_gene_sets(
    file: InputFile, is_gene: Callable[[str], bool]
) -> tuple[list[GeneSet], list[Note]]:
    """Give a file's sets, and notes. `is_gene` tells whether a name is one of the study's genes."""
    page, tidy = read_page(file), cache(lambda cell: _WEIGHT.sub("", clean(cell)))
    lines = (row.text.rstrip().split("\t") for row in page.rows if not row.text.startswith("#"))
    rows = [list(map(tidy, cells)) for cells in lines]
    if ".gmx" in (suffix.lower() for suffix in file.path.suffixes):
        rows = [list(cells) for cells in zip_longest(*rows, fillvalue="") if any(cells)]
    widest = max(map(len, rows), default=0)
    if widest < 2:
        raise CoassignError(f"{file} holds no gene sets. {_FORMAT}")
    if nameless := next((cells for cells in rows if not cells[0]), None):
        first = next(filter(None, nameless), "")
        raise CoassignError(f"{file}: the set that starts with {first!r} has no name. {_FORMAT}")
    if widest == 2:
        return _from_pairs(rows), page.notes
    if 2 * len({cells[0] for cells in rows}) < len({tuple(cells) for cells in rows}):
        raise CoassignError(
            f"{file} has many rows for one name, so it is a table. Keep only its two columns of "
            f"sets and genes. {_FORMAT}"
        )
    if _lacks_descriptions(rows, is_gene):
        rows = [[cells[0], "", *cells[1:]] for cells in rows]
        page.notes.append(say.no_descriptions(file.path.name))
    sets = [GeneSet(cells[0], "".join(cells[1:2]), list(filter(None, cells[2:]))) for cells in rows]
    return sets, page.notes


def _from_pairs(rows: Sequence[Sequence[str]]) -> list[GeneSet]:
    genes: dict[str, list[str]] = defaultdict(list)
    for name, *gene in rows:
        genes[name] += gene
    return [GeneSet(name, "", own) for name, own in genes.items()]


def _lacks_descriptions(rows: Sequence[Sequence[str]], is_gene: Callable[[str], bool]) -> bool:
    """Tell whether the second cells are genes about as often as the later cells are.

    A description may be the gene that the set is named after, or the number of its genes.
    """
    rows = [cells for cells in rows if cells[2:]]
    seconds = sum(
        is_gene(second) and second not in name and second != str(len(list(filter(None, rest))))
        for name, second, *rest in rows
    )
    return 2 * seconds > sum(is_gene(cells[2]) for cells in rows)
