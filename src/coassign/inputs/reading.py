"""Take a matrix and its sample sheet from their files to one Reading."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from coassign.arrays import Matrix
from coassign.errors import CoassignError, called, some, unknown
from coassign.inputs.cells import clean, is_number
from coassign.inputs.columns import NO_SHEET, JoinedSheet
from coassign.inputs.embeddings import Beside
from coassign.inputs.families import choose_family
from coassign.inputs.formats import read_grid
from coassign.inputs.grid import OTHER_AXIS, SETTING, Grid, MatrixFile
from coassign.inputs.layers import Holds, find_layer
from coassign.inputs.nesting import RANKS, one_level
from coassign.inputs.orientation import doubt, orient, remarks, signs_of_rows
from coassign.inputs.rows import Row, typed_row
from coassign.inputs.sample_names import namings, without_folders
from coassign.inputs.selection import name_the_rest, select
from coassign.inputs.sheet import Sheet, join, read_sheet
from coassign.inputs.sparse import SparseMatrix
from coassign.inputs.subsets import Chosen, Subset
from coassign.inputs.tables import Table
from coassign.inputs.values import to_matrix, without_sheet_columns
from coassign.inputs.vocabulary import says_taxa
from coassign.notes import files as say
from coassign.notes.record import Note
from coassign.notes.sheet import subset as say_subset

if TYPE_CHECKING:
    from coassign.settings.study import Long

_HIGHEST_IN_SHEET = -9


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
    files: Sequence[Path] = ()
    """Every file that was read for the matrix, in a fixed order."""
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
    beside: Callable[[], Beside] = Beside
    """Reads what else a file of single cells holds."""


def read_samples(
    matrix: Path,
    sheet: Path | Sequence[Path] | None = None,
    *,
    samples_in: str | None = None,
    encoding: str | None = None,
    exclude_samples: Sequence[str] = (),
    sample_id: str | Sequence[str] | None = None,
    feature_id: str | None = None,
    long: "Long | None" = None,
    keeps_controls: bool = False,
    wanted: Mapping[str, Collection[str]] = MappingProxyType({}),
    layer: str | None = None,
    missing: Sequence[str] = (),
    subset: Subset | None = None,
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
    file = MatrixFile(matrix, SETTING, encoding, layer, sheets, words, feature_id, long, excluded)
    grid = read_grid(file)
    if feature_id and samples_in == "rows" != grid.layout.samples_in:
        raise CoassignError(
            f"{called('input.feature_id')} names a column of features, but "
            f"{called('input.samples_in')} says that the rows are samples. Remove one of the two."
        )
    if isinstance(grid.cells, Table):
        grid = replace(grid, cells=grid.cells.without(words))
    listed = _read_sheet_for(grid, sheets, encoding, keys) if sheets else None
    # Known classes that lie in the matrix's own table must never be clustered.
    claimed = [name for names in wanted.values() for name in names]
    sign, is_sure = (not (listed or samples_in) and signs_of_rows(grid, claimed)) or (None, False)
    axis = "rows" if is_sure else orient(grid, samples_in, listed, excluded)
    rank = None if find_layer(layer, getattr(grid.cells, "worksheets", ())) else layer
    rank = None if grid.layout.has_layers else find_layer(rank, RANKS)
    rank = rank if rank in RANKS else None
    grid = choose_family(grid, axis, None if rank else layer)
    grid, excluded = _name_samples(grid, axis, listed, keys, excluded)

    there = set(grid.names(axis).values())
    lacking = [name for name in excluded if may_lack_excluded and name not in there]
    excluded = [name for name in excluded if name not in lacking]
    if listed:
        in_sheet = {name for cells in listed.keys.values() for name in cells}
        chosen = select(grid, axis, excluded, in_sheet, (), keeps_controls)
        samples = chosen.samples
        table, rows, sheet_notes = join(listed, list(samples.values()), excluded, axis)
        table = _with_own(table, dict(zip(rows, samples, strict=True)), chosen.metadata, claimed)
        if not grid.layout.has_order:
            samples = dict(pair for _, pair in sorted(zip(rows, samples.items(), strict=True)))
            rows = sorted(rows)
    else:
        chosen = select(grid, axis, excluded, (), claimed, keeps_controls)
        samples, table = chosen.samples, _as_table(grid, chosen.metadata, chosen.samples, wanted)
        rows, sheet_notes = list(range(len(samples))), []
    short = without_folders(grid.names(axis))
    if cut := [i for i in samples if short[i] != samples[i]]:
        sheet_notes.append(say.without_folders(len(cut), short[cut[0]]))
    named, samples = samples, {i: short[i] for i in samples}
    numbers = [float(code.replace(",", ".")) for code in codes if is_number(code)]
    # Other codes, such as 0 or 999, are ordinary events and times in a sheet.
    table = table.without([f"{code:g}" for code in numbers if code <= _HIGHEST_IN_SHEET])
    part = (
        subset.choose(JoinedSheet(table, rows), list(samples.values()), excluded)
        if subset
        else None
    )
    if part:
        everyone, excluded = list(samples.items()), [*excluded, *part.left_out]
        samples, rows = dict(everyone[i] for i in part.places), [rows[i] for i in part.places]
        sheet_notes.append(say_subset(len(part.places), part.left_out, part.rules))
    for setting, names in wanted.items():
        for name in names:
            table.place(name, setting)  # A slip is refused before the numbers are read.

    read, value_notes = to_matrix(grid, axis, samples, chosen.features, numbers)
    if isinstance(read, Matrix):
        read, level_notes = one_level(read, rank, chosen.ranks)
        value_notes += level_notes
    read, copy_notes = without_sheet_columns(read, table, rows, claimed) if listed else (read, [])
    is_vouched = bool(listed or grid.layout.samples_in)
    is_assumed = samples_in is None and not is_sure
    odd = None if is_vouched else doubt(axis, is_assumed, read.samples, read.features, sign)
    notes = [*grid.notes, *chosen.notes]
    notes += [*name_the_rest(grid, axis, named, excluded, notes), *value_notes, *copy_notes]
    notes += [
        *table.notes,
        *sheet_notes,
        *remarks(grid, axis, samples_in, bool(listed), read, sign),
    ]
    return Reading(
        read,
        JoinedSheet(table, rows),
        list(dict.fromkeys(filter(None, [*notes, odd]))),
        grid.layout.name,
        files=list(grid.files or [matrix]),
        holds=grid.layout.holds,
        is_raw=grid.layout.is_raw,
        doubt=odd,
        is_listed=bool(listed),
        subset=part,
        not_excluded=lacking,
        controls=chosen.controls,
        of_taxa=axis == "columns" and _lists_taxa(grid),
        beside=partial(grid.beside, list(samples)) if grid.beside else Beside,
    )


def _lists_taxa(grid: Grid) -> bool:
    """Tell whether a column holds several taxa. One alone is the organism that was studied."""
    if not isinstance(table := grid.cells, Table) or re.match("(?i)gene|prot|pep", grid.label):
        return False
    titled = (j for j, title in enumerate(table.header) if says_taxa(title))
    return any(len(set(filter(None, table.column(j)))) > 1 for j in titled)


def _read_sheet_for(
    grid: Grid, paths: list[Path], encoding: str | None, sample_id: list[str]
) -> Sheet:
    if not grid.layout.has_names:
        raise CoassignError(
            f"{grid.source} has no header, and a sample sheet is never joined by position. Add a "
            "first line with the samples' names, or run htseq-count with --with-header."
        )
    sides = [grid.layout.samples_in] if grid.layout.samples_in else OTHER_AXIS
    ways = [way for side in sides for way in namings(grid.names(side))] + [*grid.other_names]
    return read_sheet(paths, encoding, sample_id, [set(way.values()) for way in ways])


def _name_samples(
    grid: Grid, axis: str, sheet: Sheet | None, sample_id: list[str], excluded: list[str]
) -> tuple[Grid, list[str]]:
    """Of the names that each sample has, take the sheet's. `excluded` may use any of them."""
    written = grid.names(axis)
    ways = [*namings(written), *grid.other_names]
    names = ways[0]
    if sheet:
        keys = [set(cells) for cells in sheet.keys.values()]
        names = max(ways, key=lambda way: max(len(key.intersection(way.values())) for key in keys))
    elif sample_id:
        table = _as_table(grid, grid.metadata, [], {"input.sample_id": sample_id})
        parts = [grid.metadata[table.header[table.place(n, "input.sample_id")]] for n in sample_id]
        names = {i: "_".join(part[i] for part in parts) for i in parts[0]}
    notes = grid.notes
    if renamed := [i for i in written if names[i] != written[i]]:
        notes = [*notes, say.renamed_samples(len(renamed), written[renamed[0]], names[renamed[0]])]
    current = {old: names[i] for way in [*ways, names] for i, old in way.items()}
    current = {short: names[i] for i, short in without_folders(names).items()} | current
    grid = replace(grid, rows=names) if axis == "rows" else replace(grid, columns=names)
    return replace(grid, notes=notes), list(
        dict.fromkeys(current.get(one, one) for one in excluded)
    )


def _with_own(
    table: Table, samples: dict[int, int], metadata: dict[str, dict[int, str]], named: list[str]
) -> Table:
    """Add the columns that a setting names and only the matrix's file has. `samples` is by row."""
    lacking = {clean(name).casefold() for name in named}.difference(map(str.casefold, table.header))
    if not (own := {name: cells for name, cells in metadata.items() if name.casefold() in lacking}):
        return table
    rows = [
        Row(line, "\t".join([text, *(cells.get(samples.get(i, -1), "") for cells in own.values())]))
        for i, (line, text) in enumerate(table.rows)
    ]
    return replace(table, rows=rows, header=[*table.header, *own])


def _as_table(
    grid: Grid,
    metadata: dict[str, dict[int, str]],
    samples: Iterable[int],
    wanted: Mapping[str, Collection[str]],
) -> Table:
    """Make a sample sheet of what the matrix's own file says about its samples."""
    folded = set(map(str.casefold, metadata))
    for setting, names in wanted.items():
        for name in names:
            if clean(name).casefold() not in folded:
                own = f" The matrix's file has only {some(metadata, 40)}." if metadata else ""
                if clean(name).casefold() in map(str.casefold, grid.columns.values()):
                    own = (
                        f" If the matrix's rows are samples, set {called('input.samples_in')} to "
                        "rows."
                    )
                raise CoassignError(
                    f"{called(setting)} names the column {name!r}, but "
                    f"{called('input.sample_sheet')} is not set.{own}"
                )
    rows = [typed_row(i + 1, [cells[i] for cells in metadata.values()]) for i in samples]
    return Table(grid.source, rows, [], header=list(metadata), header_line=1)
