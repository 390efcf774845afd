"""Read a sample sheet, and join it to the matrix's samples by name."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from coassign.errors import CoassignError, called, count, for_config, some
from coassign.inputs.cells import clean
from coassign.inputs.files import InputFile
from coassign.inputs.grid import Grid
from coassign.inputs.patterns import by_type, joining, named_by, offer
from coassign.inputs.sample_names import explain, loose
from coassign.inputs.sheets import combined, merged, rows_by_name
from coassign.inputs.tables import Table, may_number_rows, read_table
from coassign.notes import sheet as say

_JOINED = -1
"""Stands for the place of a key that several columns make."""


@dataclass(frozen=True)
class UnjoinedSheet:
    """A table in which some column should name the samples."""

    table: Table
    keys: dict[int, list[str]]
    """The columns that may hold the samples' names, by their place."""

    def title(self, column: int) -> str:
        """Name a column for a message, even one with no name."""
        if column == _JOINED:
            return f"key of {called('input.sample_id')}"
        name = self.table.header[column]
        return f"column {name!r}" if name else f"column {column + 1}"

    def found(self, names: Collection[str]) -> dict[int, int]:
        """Count the names that each column holds, even if they were rewritten."""
        tally, rewritten = Counter(map(loose, names)), cache(loose)
        keys = ((j, set(map(rewritten, set(cells)))) for j, cells in self.keys.items())
        return {j: sum(tally[key] for key in own) for j, own in keys}

    def closest_to(self, names: Collection[str]) -> set[str]:
        """Give the cells of the column that holds most of these names, just as they are."""
        return set(max(self.keys.values(), key=lambda cells: len(set(cells).intersection(names))))

    @cached_property
    def identifiers(self) -> set[str]:
        """The cells of the columns that tell the rows apart, and not merely by numbering them."""
        filled = (list(filter(None, cells)) for cells in self.keys.values())
        unique = (cells for cells in filled if 2 * len(set(cells)) > len(self.table.rows))
        return set[str]().union(*(cells for cells in unique if not may_number_rows(cells)))


def read_sheet(
    paths: Sequence[Path],
    encoding: str | None,
    sample_id: Sequence[str],
    holding: Sequence[Collection[str]] = (),
) -> UnjoinedSheet:
    """Read one sheet, or several as one.

    `holding` has the sets of names by which to find the file, or the worksheet, of the samples.
    """
    tables = [
        read_table(InputFile(path, "input.sample_sheet", encoding), holding) for path in paths
    ]
    main = max(tables, key=lambda each: _fit(each, sample_id, holding)) if tables[1:] else tables[0]
    return _keyed(combined(main, [each for each in tables if each is not main]), sample_id)


def _fit(table: Table, sample_id: Sequence[str], holding: Sequence[Collection[str]]) -> int:
    if not all(map(table.has, sample_id)):
        return -1
    return max(_keyed(table, sample_id).found(set[str]().union(*holding)).values())


def _keyed(table: Table, sample_id: Sequence[str]) -> UnjoinedSheet:
    named = [table.place(name, "input.sample_id") for name in sample_id]
    keys = {j: list(map(clean, table.columns[j])) for j in named or range(len(table.header))}
    if len(named) > 1:
        keys = {_JOINED: list(map("_".join, zip(*keys.values(), strict=True)))}
    # R and pandas write row numbers under no name. Joining on them would be joining by position.
    names = {j: cells for j, cells in keys.items() if named or not table.numbers_rows(j)}
    return UnjoinedSheet(table, names or keys)


def join(
    sheet: UnjoinedSheet, samples: list[str], excluded: Collection[str], grid: Grid | None = None
) -> tuple[Table, list[int]]:
    """Give the sheet with one row for each name, and its row for each sample.

    With the samples' `grid`, a refusal can offer the pattern that makes their names the sheet's.
    """
    complete = [j for j, cells in sheet.keys.items() if set(cells).issuperset(samples)]
    if not complete:
        raise CoassignError(_mismatch(sheet, samples, grid))
    key, *rivals = complete
    groups = rows_by_name(sheet.keys[key])
    for rival in rivals:
        others = rows_by_name(sheet.keys[rival])
        if any(others[sample] != groups[sample] for sample in samples):
            raise CoassignError(
                f"{sheet.table.source}: {sheet.title(key)} and {sheet.title(rival)} both hold the "
                "matrix's sample names, in different rows. Name the right one in "
                f"{called('input.sample_id')}."
            )
    rows = [groups[sample][0] for sample in samples]
    table = merged(sheet.table, {name: own for name, own in groups.items() if name})
    clashes = {j: {i: own[i] for i in rows if i in own} for j, own in table.clashes.items()}

    notes = table.notes
    if len(sheet.keys) > 1 and key != 0:
        notes.append(say.joined_on(sheet.title(key)))
    if repeats := [len(groups[sample]) for sample in samples if groups[sample][1:]]:
        notes.append(say.merged_rows(sum(repeats), len(repeats)))
    expected = {*samples, *excluded}
    if extra := [name for name in sheet.keys[key] if name not in expected]:
        notes.append(say.ignored_rows(extra))
    return replace(table, clashes=clashes), rows


def _mismatch(sheet: UnjoinedSheet, samples: list[str], grid: Grid | None) -> str:
    table, near = sheet.table, sheet.found(samples)
    key = max(near, key=lambda j: near[j] + len(set(sheet.keys[j]).intersection(samples)))
    listed, in_matrix = dict.fromkeys(filter(None, sheet.keys[key])), set(samples)
    absent = [name for name in samples if name not in listed]
    if key != _JOINED and absent == [table.header[key]]:
        return (
            f"{table.source} seems to have no header: line {table.header_line} holds the sample "
            f"{absent[0]!r}. Add a first line that names the columns."
        )
    spare = [name for name in listed if name not in in_matrix]
    has = f"{some(spare)}, which the matrix lacks" if spare else f"only {some(listed)}"
    unwanted = f": {json.dumps(absent, ensure_ascii=False)}" * (len(absent) < len(samples))
    two_columns = _two_columns(table, absent[0])
    types = _types(grid, listed) if grid and not two_columns else ""
    cure = (grid and _pattern(sheet, grid, len(samples) - len(absent))) or (
        f"{two_columns}Make the names the same, add the rows, give a further "
        f"sheet that links the two, or name what is not wanted in "
        f"{called('input.exclude_samples')}{unwanted}. If the wrong names were compared, set "
        f"{called('input.sample_id')} or {called('input.samples_in')}.{types}"
    )
    return (
        f"{table.source} has no row for {len(absent):,} of the {count(len(samples), 'sample')} in "
        f"the matrix's {grid.axis if grid else 'columns'}: {some(absent)}. Its {sheet.title(key)} "
        f"has {has}. {explain(absent, spare)}Rows are joined by exact name, never by position. "
        f"{cure}"
    )


def _two_columns(table: Table, sample: str) -> str:
    """Point out a name that two columns make together, as Illumina's chip and position do."""
    for row in table.rows:
        titles = dict(zip(row.cells(), table.header, strict=True))
        for start, first in titles.items():
            second = titles.get(sample[len(start) + 1 :])
            if first and second and sample.startswith(f"{start}_"):
                both = [json.dumps(title, ensure_ascii=False) for title in (first, second)]
                flags = "give --sample-id {} --sample-id {}"
                cure = for_config("set input.sample_id: [{}, {}]", flags).format(*both)
                return f"Two columns make {sample!r} together, so {cure}. "
    return ""


def _pattern(sheet: UnjoinedSheet, grid: Grid, known: int) -> str:
    """Offer the pattern that makes more names the sheet's than are `known`, if there is one."""
    written = grid.written(grid.samples)
    most, others = max(map(len, map(set, sheet.keys.values()))), grid.numbers_beside(written)
    for j, cells in sheet.keys.items():
        tells_apart = 2 * len(set(cells)) > min(most, len(written))
        if tells_apart and (pattern := joining(written, others, set(cells), known)):
            taken = [written[i] for i in named_by(pattern, dict(enumerate(written)))]
            line = offer([(pattern, taken)])
            return f"The names match those in its {sheet.title(j)} one to one if you give {line}"
    return ""


def _types(grid: Grid, listed: Collection[str]) -> str:
    """Offer a pattern for each type of sample, where a name in the sheet begins several."""
    written = grid.written(grid.samples)
    choices = [
        (pattern, [name for name in written if named_by(pattern, {0: name})])
        for pattern in by_type(written, listed)
    ]
    if not choices:
        return ""
    return (
        " Some of the sheet's names begin several of the matrix's, as a patient's does for a "
        f"tumour and its normal tissue. To take one type of sample, give {offer(choices)}"
    )
