"""The tables of FragPipe, TMT-Integrator and DIA-NN. Each says which columns are samples.

FragPipe's columns were checked against docs/tutorial_fragpipe_outputs.md in its repository, at
00a8511. Those of TMT-Integrator, and of DIA-NN 1.8 and 2, follow public programs that read them.
"""

import re
from collections import defaultdict
from dataclasses import replace

from coassign.inputs.cells import squash
from coassign.inputs.families import keep_family
from coassign.inputs.formats.plain import column_names, row_names
from coassign.inputs.grid import Grid, Layout, MatrixFile
from coassign.inputs.tables import Table
from coassign.notes import layouts as say

_OF_FRAGPIPE = Layout("FragPipe", only_samples=True, has_layers=True)
_FRAGPIPE = re.compile(
    r"(?:(.+?)[ ._])??((?:MaxLFQ.)?(?:(?:Unique|Total|Razor).)?(?:Intensity|Spectral.Count))"
)
_OVER_ALL_SAMPLES = (None, "Combined", "Summarized")
_RUN = re.compile(r".*\.(?:raw|d|dia|wiff|mzml)", re.IGNORECASE)
_DIANN_ANNOTATION = re.compile(
    "protein(?:group|ids|names)|genes|firstproteindescription|n(?:proteotypic)?sequences"
    "|proteotypic|(?:stripped|modified)sequence|precursor(?:charge|id)"
)


def read_fragpipe(file: MatrixFile) -> Grid | None:
    """Take one family of columns from a `combined_` table: by default, MaxLFQ or `Intensity`."""
    table = file.table
    labels = set(map(squash, table.header))
    of_proteins = "proteinid" in labels and labels & {"entryname", "proteindescription"}
    of_peptides = labels & {"sequence", "peptidesequence", "modifiedsequence"} and any(
        label.endswith("spectralcount") for label in labels
    )
    if not (of_proteins or of_peptides):
        return None
    matches = {j: m for j, name in enumerate(table.header) if (m := _FRAGPIPE.fullmatch(name))}
    if not matches:
        return None
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for j, match in matches.items():
        if match[1] not in _OVER_ALL_SAMPLES:
            found[match[2]][j] = match[1]
    order = sorted(found, key=lambda name: ("Count" in name, "MaxLFQ" not in name, len(name)))
    grid = Grid.of(table, _OF_FRAGPIPE, {}, dict(enumerate(table.header)))
    keep_family(grid, {name: found[name] for name in order}, file.free_layer, file.sample_columns)
    return replace(grid, rows=_proteins(table, 0), missing_code=0 if grid.layout.holds else None)


def read_tmt(file: MatrixFile) -> Grid | None:
    """The samples follow `ReferenceIntensity`, along with each plex's reference channel."""
    header = file.table.header
    if "Index" not in header[:2] or "ReferenceIntensity" not in header:
        return None
    after = range(header.index("ReferenceIntensity") + 1, len(header))
    columns = [j for j in after if not header[j].startswith(("RefInt_", "RefDInt_"))]
    layout = Layout("TMT-Integrator", holds="intensities")
    return _grid(file.table, layout, columns, names=header.index("Index"))


def read_diann(file: MatrixFile) -> Grid | None:
    """The samples are named by their runs' files, unless the user has renamed them."""
    table = file.table
    labels = list(map(squash, table.header))
    runs = [j for j, name in enumerate(table.header) if _RUN.fullmatch(name)]
    has_runs = len(runs) > 1 and labels[0] in ("proteingroup", "genes", "protein")
    if not has_runs and not (labels[0] == "proteingroup" and "firstproteindescription" in labels):
        return None
    others = [j for j in range(1, len(labels)) if not _DIANN_ANNOTATION.fullmatch(labels[j])]
    by_file = has_runs and 2 * len(runs) > len(others)
    if "firstproteindescription" not in labels and not by_file:
        return None
    names = labels.index("precursorid") if "precursorid" in labels else 0
    layout = Layout("DIA-NN", holds="intensities", only_samples=by_file)
    return _grid(table, layout, runs if by_file else others, names=names)


def _grid(table: Table, layout: Layout, columns: list[int], names: int) -> Grid:
    empty = table.empty_columns()
    columns = [j for j in columns if j not in empty]
    return Grid.of(table, layout, _proteins(table, names), column_names(table, columns))


def _proteins(table: Table, names: int) -> dict[int, str]:
    """Leave out the decoys and contaminants that FragPipe's databases mark by a prefix."""
    while names in table.empty_columns():
        names += 1
    rows = row_names(table, names)
    protein = table.header.index("Protein") if "Protein" in table.header else names
    if marked := [i for i in rows if table.rows[i].cell(protein).startswith(("rev_", "contam_"))]:
        table.notes.append(say.decoys([rows.pop(i) for i in marked]))
    return rows
