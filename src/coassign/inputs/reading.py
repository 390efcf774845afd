"""Take a matrix and its sample sheet from their files to one Reading."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from coassign.arrays import Matrix
from coassign.errors import CoassignError, called, some, unknown
from coassign.inputs.cells import as_number, clean, is_number
from coassign.inputs.columns import NO_SHEET, JoinedSheet
from coassign.inputs.embeddings import Beside
from coassign.inputs.families import choose_family, held_by_samples
from coassign.inputs.formats import read_grid
from coassign.inputs.grid import OTHER_AXIS, SETTING, Grid, MatrixFile
from coassign.inputs.layers import Holds, find_layer
from coassign.inputs.margins import choose_features, set_controls_apart
from coassign.inputs.nesting import RANKS, one_level, without_unassigned
from coassign.inputs.orientation import doubt, orient
from coassign.inputs.rows import Row, cell_text
from coassign.inputs.sample_names import without_common_ending, without_folders
from coassign.inputs.selection import choose_samples, spellings
from coassign.inputs.sheet import UnjoinedSheet, join, read_sheet
from coassign.inputs.sparse import SparseMatrix
from coassign.inputs.subsets import Chosen, SubsetRules
from coassign.inputs.tables import Table
from coassign.inputs.values import to_matrix, without_sheet_columns
from coassign.inputs.vocabulary import marks_humann, says_taxa
from coassign.notes import files as say
from coassign.notes import sheet as of_sheet
from coassign.notes.record import Note

if TYPE_CHECKING:
    from coassign.settings.study import Long

_HIGHEST_IN_SHEET = -9
_ROWS_JUDGED = 200


@dataclass(frozen=True)
class Reading:
    """What a matrix's files hold, before any preprocessing."""

    matrix: Matrix | SparseMatrix
    sheet: JoinedSheet = NO_SHEET
    """The sample sheet, or else what the matrix's own file says of its samples."""
    notes: Sequence[Note] = ()
    """Everything dropped, renamed or assumed."""
    layout: str = ""
    """A short name for people, such as "featureCounts"."""
    holds: Holds = None
    """The kind of values, where the format says."""
    is_raw: bool = False
    """The values are as their tool wrote them, so `holds` is certain."""
    doubt: Note | None = None
    """Of the orientation. It is among the notes too."""
    is_listed: bool = False
    """A sample sheet vouches for every sample."""
    subset: Chosen | None = None
    not_excluded: Sequence[str] = ()
    """Names in `exclude_samples` that this matrix lacks, where that is allowed."""
    controls: Sequence[str] = ()
    """The control probes and spike-ins, which the matrix has only if they were asked for."""
    of_taxa: bool = False
    """The table's header says that its features are taxa, whatever they are called."""
    of_functions: bool = False
    """The table is HUMAnN's, whatever its gene families or pathways are called."""
    beside: Callable[[], Beside] = Beside
    """Reads what else a file of single cells holds."""


def read_samples(
    matrix: Path,
    sheet: Path | Sequence[Path] | None = None,
    *,
    samples_in: str | None = None,
    encoding: str | None = None,
    exclude_samples: Sequence[str] = (),
    sample_columns: str | None = None,
    sample_id: str | Sequence[str] | None = None,
    feature_id: str | None = None,
    long: "Long | None" = None,
    keeps_controls: bool = False,
    wanted: Mapping[str, Collection[str]] = MappingProxyType({}),
    layer: str | None = None,
    missing: Sequence[str] = (),
    subset: SubsetRules | None = None,
    may_lack_excluded: bool = False,
) -> Reading:
    """Read a matrix and join its sheet. `wanted` has the columns that each setting names."""
    if samples_in is not None and samples_in not in OTHER_AXIS:
        raise CoassignError(f"samples_in: {unknown('orientation', samples_in, OTHER_AXIS)}")
    codes = [clean(str(code)) for code in missing]
    words = [code for code in codes if code and not is_number(code)]
    sheets = [sheet] if isinstance(sheet, Path) else list(sheet or ())
    keys = [sample_id] if isinstance(sample_id, str) else list(sample_id or ())
    excluded = [clean(name) for name in exclude_samples]
    file = MatrixFile(
        matrix, SETTING, encoding, layer, sheets, words, feature_id, long, excluded, sample_columns
    )
    grid = read_grid(file)
    if feature_id and samples_in == "rows" != grid.layout.samples_in:
        raise CoassignError(
            f"{called('input.feature_id')} names a column of features, but "
            f"{called('input.samples_in')} says that the rows are samples. Remove one of the two."
        )
    listed = _read_sheet_for(grid, file, sheets, keys) if sheets else None
    # Known classes that lie in the matrix's own table must never be clustered.
    claimed = {clean(name).casefold() for names in wanted.values() for name in names}
    is_free = not (listed or grid.layout.samples_in)
    side = samples_in or ("columns" if sample_columns and is_free else None)
    grid.axis, remark = orient(grid, side, listed, excluded, claimed)

    rank = _choose_values(grid, file, listed)
    stated = _own_names(grid, keys) if keys and not listed else {}
    gone, lacking = choose_samples(grid, listed, sample_columns, excluded, stated)
    if lacking and not may_lack_excluded:
        raise CoassignError(
            f"{called('input.exclude_samples')}: {some(lacking)} not found among the samples in "
            f"the matrix's {grid.axis}, which are {some(grid.samples.values(), 12)}. Names must "
            "match exactly."
        )
    no_samples = set(excluded).difference(gone, grid.names(grid.axis).values())
    gone += excluded
    if found := [name for name in excluded if name not in lacking]:
        grid.notes.append(of_sheet.excluded(found))
    choose_features(grid, no_samples, set() if listed else claimed)
    controls = set_controls_apart(grid, keeps_controls)
    holds = (not grid.layout.has_layers and held_by_samples(grid)) or grid.layout.holds

    table, rows = _joined(grid, listed, gone, claimed) if listed else _own_sheet(grid, wanted)
    grid.samples, as_read = without_folders(grid.samples), grid.names(grid.axis)
    if new := [(as_read[i], name) for i, name in grid.samples.items() if name != as_read[i]]:
        grid.notes.append(say.renamed_samples(len(new), *new[0]))
    numbers = [number for number in map(as_number, codes) if number is not None]
    # Other codes, such as 0 or 999, are ordinary events and times in a sheet.
    table = table.without([f"{code:g}" for code in numbers if code <= _HIGHEST_IN_SHEET])
    part, everyone = None, list(grid.samples.items())
    if subset:
        part = subset.choose(JoinedSheet(table, rows), list(grid.samples.values()), gone)
        grid.samples, rows = dict(everyone[i] for i in part.places), [rows[i] for i in part.places]
        table.notes.append(of_sheet.subset(len(part.places), part.left_out, part.rules))
    for setting, names in wanted.items():
        for name in names:
            table.place(name, setting)  # A slip is refused before the numbers are read.

    read, joined = to_matrix(grid, numbers), JoinedSheet(table, rows)
    if isinstance(read, Matrix):
        read = one_level(without_unassigned(read, grid.notes), rank, grid)
    if listed:
        read = without_sheet_columns(read, joined, claimed, grid.notes)
    odd = doubt(grid.axis, read.samples, read.features) if is_free else None
    notes = [*grid.notes, *table.notes, remark(read.samples, read.features) if remark else None]
    return Reading(
        read,
        joined,
        list(dict.fromkeys(filter(None, [*notes, odd]))),
        grid.layout.name,
        holds=holds,
        is_raw=grid.layout.is_raw,
        doubt=odd,
        is_listed=bool(listed),
        subset=part,
        not_excluded=lacking,
        controls=controls,
        of_taxa=_lists_taxa(grid),
        of_functions=_is_from_humann(grid),
        beside=partial(grid.beside, list(grid.samples)) if grid.beside else Beside,
    )


def _lists_taxa(grid: Grid) -> bool:
    """Tell whether a column holds several taxa. One alone is the organism that was studied."""
    if grid.label.lower().startswith(("gene", "prot", "pep")):
        return False
    return any(len({*cells.values()} - {""}) > 1 for _, cells in grid.about_features(says_taxa))


def _is_from_humann(grid: Grid) -> bool:
    """Go by its rows of other reads, its parts by species, or its columns' endings."""
    features = list(grid.names(OTHER_AXIS[grid.axis]).values())
    titles = grid.table.header[1:2] if grid.table else []
    return any(map(marks_humann, [*titles, *features[:_ROWS_JUDGED], *features[-_ROWS_JUDGED:]]))


def _choose_values(grid: Grid, file: MatrixFile, sheet: UnjoinedSheet | None) -> str | None:
    """Choose a family of columns, unless the format has. Give the rank of taxa that is wanted."""
    layer = None if grid.layout.has_layers else file.free_layer
    if rank := find_layer(layer, RANKS):
        layer = None
    is_open = grid.axis == "columns" and not (file.sample_columns or grid.layout.has_layers)
    listed = sheet.identifiers if sheet else ()
    is_used = is_open and choose_family(grid, layer, listed, file.excluded)
    if layer is not None and not is_used:
        offered = f"the worksheets {some(file.worksheets, 20)}"
        raise CoassignError(
            f"{called('input.layer')} is {layer!r}, but {grid.source} has only "
            f"{offered if file.worksheets else 'one set of values'}. Correct or remove the setting."
        )
    return rank


def _read_sheet_for(
    grid: Grid, file: MatrixFile, paths: list[Path], keys: list[str]
) -> UnjoinedSheet:
    if not grid.layout.has_names:
        raise CoassignError(
            f"{grid.source} has no header, and a sample sheet is never joined by position. Add a "
            "first line with the samples' names, or run htseq-count with --with-header."
        )
    sides = [grid.layout.samples_in] if grid.layout.samples_in else OTHER_AXIS
    ways = [way for side in sides for way in spellings(grid, side, file.sample_columns)]
    ways.append(without_common_ending(grid.columns))
    return read_sheet(paths, file.encoding, keys, [set(way.values()) for way in ways])


def _own_names(grid: Grid, keys: list[str]) -> dict[int, str]:
    """Name the samples by what the matrix's own file says of them, such as their accessions."""
    table = _own_sheet(grid, {"input.sample_id": keys})[0]
    parts = [grid.metadata[table.header[table.place(key, "input.sample_id")]] for key in keys]
    return {i: "_".join(part[i] for part in parts) for i in parts[0]}


def _joined(
    grid: Grid, sheet: UnjoinedSheet, excluded: list[str], claimed: set[str]
) -> tuple[Table, list[int]]:
    """Join the sheet, and add the columns that a setting names and only the matrix's file has."""
    table, rows = join(sheet, list(grid.samples.values()), excluded, grid)
    places = dict(zip(rows, grid.samples, strict=True))
    for name, cells in grid.metadata.items():
        if name.casefold() in claimed and not table.has(name):
            table = table.with_column(name, {row: cells[i] for row, i in places.items()})
    if not grid.layout.has_order:
        rows.sort()
        grid.samples = {places[row]: grid.samples[places[row]] for row in rows}
    return table, rows


def _own_sheet(grid: Grid, wanted: Mapping[str, Collection[str]]) -> tuple[Table, list[int]]:
    """Make a sample sheet of what the matrix's own file says about its samples."""
    said = grid.metadata
    rows = [
        Row(i + 1, "\t".join(cell_text(each[i]) for each in said.values())) for i in grid.samples
    ]
    table = Table(grid.source, rows, [], header=list(said), header_line=1)
    for setting, name in ((s, n) for s, names in wanted.items() for n in names if not table.has(n)):
        hint = f" The matrix's file has only {some(said, 40)}." if said else ""
        if clean(name).casefold() in map(str.casefold, grid.columns.values()):
            hint = f" If the matrix's rows are samples, set {called('input.samples_in')} to rows."
        raise CoassignError(
            f"{called(setting)} names the column {name!r}, but {called('input.sample_sheet')} is "
            f"not set.{hint}"
        )
    return table, list(range(len(rows)))
