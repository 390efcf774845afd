"""MaxQuant's tables of proteins, peptides or sites.

MaxQuant's own manual was not at hand. The columns follow those of its importers: wrProteo's
readMaxQuantFile and MSstatsTMT's example. No whole file of version 2.8 was seen.
"""

import re
from collections import defaultdict

from coassign.errors import CoassignError
from coassign.inputs.cells import squash
from coassign.inputs.families import keep_family
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.notes import layouts as say

# Families of columns; the first that a table has is the default.
_INTENSITIES = (
    "LFQ intensity",
    "Reporter intensity corrected",
    "Reporter intensity",
    "Ratio H/L normalized",
    "Intensity",
    "iBAQ",
)
_COUNTS = ("MS/MS count", "Peptides", "Razor + unique peptides", "Unique peptides")
_LAYOUT = Layout("MaxQuant", holds="intensities", only_samples=True, has_layers=True)
_NOT_SAMPLES = re.compile(r"peptides|(?:count|not.corrected|by.protein)(?:\W.*)?")
# A table of sites splits each value by the number of modifications on the peptide.
_SPLIT = re.compile(r".*___\d")
_LABELLED = re.compile(r"([LMH]|\d+)[ .].")
_NAMES = ("sequence", "proteinids", "majorityproteinids", "proteins")
# MaxQuant 2.8 calls the reversed sequences decoys.
_FLAGS = ("reverse", "decoy", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")


def read(file: MatrixFile) -> Grid | None:
    """Take one family of columns, without the rows that MaxQuant flags."""
    table = file.table
    # Perseus puts the type of a column before its name, as in "T: Protein IDs".
    places = {squash(name.rpartition(": ")[2]): j for j, name in enumerate(table.header)}
    has_flags = places.keys() & _FLAGS[:2] and places.keys() & _NAMES
    if not has_flags and not (places.keys() & _NAMES[1:3] and _families(table.header)):
        return None
    channels = [name for name in table.header if squash(name).startswith("reporterintensity")]
    if channels and not file.layer and all(map(_SPLIT.fullmatch, channels)):
        raise CoassignError(
            f"{table.source} splits each channel by the number of modifications, as in "
            f"{channels[0]!r}. Make those into rows first, as Perseus's Expand site table does."
        )
    grid = Grid.of(table, _LAYOUT, {}, dict(enumerate(table.header)))
    family = keep_family(grid, _families(table.header), file.free_layer, file.sample_columns)
    names_column = next(places[label] for label in _NAMES if label in places)
    flags = [places[label] for label in _FLAGS if label in places]
    flagged = []
    for i, row in enumerate(table.rows):
        if row.text.startswith("#!{"):
            table.notes.append(say.dropped_perseus_line(row.line))
            continue
        name = row.cell(names_column) or f"line {row.line}"
        if name.startswith(("REV__", "CON__")) or any(row.cell(j) == "+" for j in flags):
            flagged.append(name)
        else:
            grid.rows[i] = name
    if flagged:
        table.notes.append(say.flagged_by_maxquant(flagged))
    grid.missing_code = 0 if family in _INTENSITIES and not family.startswith("Ratio") else None
    return grid


def _families(header: list[str]) -> dict[str, dict[int, str]]:
    """Give each family's samples by their column. R writes a dot for each space or sign."""
    patterns = {
        family: re.compile(r"[\W_]+".join(re.findall(r"\w+", family)) + "[ ._](.+)", re.IGNORECASE)
        for family in (*_INTENSITIES, *_COUNTS)
    }
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for j, name in enumerate(header):
        for family, pattern in patterns.items():
            if match := pattern.fullmatch(name):
                if not _NOT_SAMPLES.fullmatch(match[1]) and not _SPLIT.fullmatch(name):
                    found[family][j] = match[1]
                break
    for family, samples in found.items():
        # A SILAC label or a TMT channel alone heads its sum over all experiments.
        labels = {match[1] for name in samples.values() if (match := _LABELLED.match(name))}
        if family.startswith("Reporter") or labels <= {"L", "M", "H"}:
            names = set(samples.values())
            totals = labels | {name for name in names if {f"L {name}", f"H {name}"} <= names}
            found[family] = {j: name for j, name in samples.items() if name not in totals}
    return {family: found[family] for family in patterns if family in found}
