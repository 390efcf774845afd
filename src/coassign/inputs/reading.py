"""Take a matrix and its sample sheet from their files to one Reading."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from coassign.arrays import Matrix
from coassign.errors import CoassignError, called, some, unknown
from coassign.inputs.cells import as_number, clean, is_number
from coassign.inputs.columns import NO_SHEET, JoinedSheet
from coassign.inputs.embeddings import Beside
from coassign.inputs.families import choose_family, note_measure
from coassign.inputs.formats import read_grid
from coassign.inputs.grid import OTHER_AXIS, SETTING, Grid, MatrixFile
from coassign.inputs.layers import Holds, find_layer
from coassign.inputs.nesting import RANKS, one_level, without_unassigned
from coassign.inputs.orientation import doubt, orient
from coassign.inputs.patterns import named_by
from coassign.inputs.renaming import name_samples
from coassign.inputs.rows import Row, cell_text
from coassign.inputs.sample_names import namings, without_common_ending, without_folders
from coassign.inputs.selection import (
    name_the_rest,
    select,
    set_controls_apart,
    stated_ranks,
    without_numbers,
)
from coassign.inputs.sheet import UnjoinedSheet, join, read_sheet
from coassign.inputs.sparse import SparseMatrix
from coassign.inputs.subsets import Chosen, SubsetRules
from coassign.inputs.tables import Table
from coassign.inputs.values import to_matrix, without_sheet_columns
from coassign.inputs.vocabulary import marks_humann, says_taxa
from coassign.notes import files as say
from coassign.notes.record import Note
from coassign.notes.sheet import subset as say_subset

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
    grid = read_grid(
        MatrixFile(
            matrix,
            SETTING,
            encoding,
            layer,
            sheets,
            words,
            feature_id,
            long,
            excluded,
            sample_columns,
        )
    )
    if feature_id and samples_in == "rows" != grid.layout.samples_in:
        raise CoassignError(
            f"{called('input.feature_id')} names a column of features, but "
            f"{called('input.samples_in')} says that the rows are samples. Remove one of the two."
        )
    if grid.table:
        grid.cells = grid.table.without(words)
    listed = _read_sheet_for(grid, sheets, encoding, keys, sample_columns) if sheets else None
    # Known classes that lie in the matrix's own table must never be clustered.
    claimed = {clean(name).casefold() for names in wanted.values() for name in names}
    is_free = not (listed or grid.layout.samples_in)
    stated = samples_in or ("columns" if sample_columns and is_free else None)
    grid.axis, settled = orient(grid, stated, listed, excluded, claimed)
    grid.as_read, numberless = dict(grid.names(grid.axis)), without_numbers(grid)
    layer = None if grid.layout.has_layers or find_layer(layer, grid.worksheets) else layer
    if rank := find_layer(layer, RANKS):
        layer = None
    if grid.axis == "columns" and not (sample_columns or grid.layout.has_layers):
        ignored = {j for j, name in grid.columns.items() if name in excluded}
        ignored |= numberless.worded["columns"]
        if choose_family(grid, layer, listed.identifiers if listed else (), ignored):
            layer = None
    if layer is not None:
        raise _unused_layer(grid, layer)
    own_names = _own_names(grid, keys) if keys and not listed else None
    excluded = name_samples(grid, listed, own_names, excluded, sample_columns)
    there = set(grid.names(grid.axis).values())
    lacking = [name for name in excluded if may_lack_excluded and name not in there]
    excluded = [name for name in excluded if name not in lacking]

    select(grid, numberless, excluded, listed, claimed, bool(sample_columns))
    if not grid.layout.has_layers:
        note_measure(grid)
    controls, ranks = set_controls_apart(grid, keeps_controls), stated_ranks(grid)
    joined = _joined(grid, listed, excluded, claimed) if listed else _own_sheet(grid, wanted)
    sheet_notes, named = joined.table.notes, grid.samples
    short = without_folders(grid.names(grid.axis))
    if cut := [short[i] for i in named if short[i] != named[i]]:
        sheet_notes.append(say.without_folders(len(cut), cut[0]))
    grid.samples = {i: short[i] for i in named}
    numbers = [number for number in map(as_number, codes) if number is not None]
    # Other codes, such as 0 or 999, are ordinary events and times in a sheet.
    table = joined.table.without([f"{code:g}" for code in numbers if code <= _HIGHEST_IN_SHEET])
    joined = JoinedSheet(table, joined.rows)
    part = subset.choose(joined, list(grid.samples.values()), excluded) if subset else None
    if part:
        everyone, excluded = list(grid.samples.items()), [*excluded, *part.left_out]
        grid.samples = dict(everyone[i] for i in part.places)
        joined = JoinedSheet(table, [joined.rows[i] for i in part.places])
        sheet_notes.append(say_subset(len(part.places), part.left_out, part.rules))
    for setting, names in wanted.items():
        for name in names:
            table.place(name, setting)  # A slip is refused before the numbers are read.

    if not sample_columns:
        name_the_rest(grid, named, excluded)
    read = to_matrix(grid, numbers)
    if isinstance(read, Matrix):
        read = one_level(without_unassigned(read, grid.notes), rank, ranks, grid.notes)
    if listed:
        read = without_sheet_columns(read, joined, claimed, grid.notes)
    odd = doubt(grid.axis, read.samples, read.features) if is_free else None
    notes = [*grid.notes, *sheet_notes, settled and settled(read.samples, read.features), odd]
    return Reading(
        read,
        joined,
        list(dict.fromkeys(filter(None, notes))),
        grid.layout.name,
        holds=grid.layout.holds,
        is_raw=grid.layout.is_raw,
        doubt=odd,
        is_listed=bool(listed),
        subset=part,
        not_excluded=lacking,
        controls=controls,
        of_taxa=grid.axis == "columns" and _lists_taxa(grid),
        of_functions=_is_from_humann(grid),
        beside=partial(grid.beside, list(grid.samples)) if grid.beside else Beside,
    )


def _lists_taxa(grid: Grid) -> bool:
    """Tell whether a column holds several taxa. One alone is the organism that was studied."""
    if not (table := grid.table) or re.match("(?i)gene|prot|pep", grid.label):
        return False
    titled = (j for j, title in enumerate(table.header) if says_taxa(title))
    return any(len(set(filter(None, table.column(j)))) > 1 for j in titled)


def _is_from_humann(grid: Grid) -> bool:
    """Go by its rows of other reads, its parts by species, or its columns' endings."""
    features = list(grid.names(OTHER_AXIS[grid.axis]).values())
    titles = grid.table.header[1:2] if grid.table else []
    return any(map(marks_humann, [*titles, *features[:_ROWS_JUDGED], *features[-_ROWS_JUDGED:]]))


def _unused_layer(grid: Grid, layer: str) -> CoassignError:
    offered = f"the worksheets {some(grid.worksheets, 20)}"
    return CoassignError(
        f"{called('input.layer')} is {layer!r}, but {grid.source} has only "
        f"{offered if grid.worksheets else 'one set of values'}. Correct or remove the setting."
    )


def _read_sheet_for(
    grid: Grid, paths: list[Path], encoding: str | None, keys: list[str], pattern: str | None
) -> UnjoinedSheet:
    if not grid.layout.has_names:
        raise CoassignError(
            f"{grid.source} has no header, and a sample sheet is never joined by position. Add a "
            "first line with the samples' names, or run htseq-count with --with-header."
        )
    sides = [grid.layout.samples_in] if grid.layout.samples_in else OTHER_AXIS
    ways = [way for side in sides for way in namings(grid.names(side))] + [*grid.other_names]
    ways += [named_by(pattern, way) for way in ways] if pattern else []
    ways += [without_common_ending(grid.columns)] if grid.columns else []
    return read_sheet(paths, encoding, keys, [set(way.values()) for way in ways])


def _own_names(grid: Grid, keys: list[str]) -> dict[int, str]:
    """Name the samples by what the matrix's own file says of them, such as their accessions."""
    table = _own_sheet(grid, {"input.sample_id": keys}).table
    parts = [grid.metadata[table.header[table.place(key, "input.sample_id")]] for key in keys]
    return {i: "_".join(part[i] for part in parts) for i in parts[0]}


def _joined(
    grid: Grid, sheet: UnjoinedSheet, excluded: list[str], claimed: set[str]
) -> JoinedSheet:
    """Join the sheet, and add the columns that a setting names and only the matrix's file has."""
    table, rows = join(sheet, list(grid.samples.values()), excluded, grid.axis, grid)
    places = dict(zip(rows, grid.samples, strict=True))
    own = {
        n: each for n, each in grid.metadata.items() if n.casefold() in claimed and not table.has(n)
    }
    lines = [
        Row(line, "\t".join([text, *(cells.get(places.get(i, -1), "") for cells in own.values())]))
        for i, (line, text) in enumerate(table.rows)
    ]
    if not grid.layout.has_order:
        rows.sort()
        grid.samples = {places[row]: grid.samples[places[row]] for row in rows}
    return JoinedSheet(replace(table, rows=lines, header=[*table.header, *own]), rows)


def _own_sheet(grid: Grid, wanted: Mapping[str, Collection[str]]) -> JoinedSheet:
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
    return JoinedSheet(table, list(range(len(rows))))
