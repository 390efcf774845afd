"""Read the values of the chosen samples and features, and check them, whatever the format."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.inputs.cells import is_number
from coassign.inputs.entries import recorded
from coassign.inputs.files import check_shape
from coassign.inputs.grid import Grid
from coassign.inputs.numbers import parse_numbers
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.inputs.tables import Table
from coassign.inputs.vocabulary import is_date
from coassign.notes import files as say
from coassign.notes.record import Note

# Among fewer, one may be the sum of the others by chance.
_FEWEST_FOR_A_TOTAL = 5


def to_matrix(
    grid: Grid,
    samples_in: str,
    samples: dict[int, str],
    features: dict[int, str],
    missing_codes: Collection[float] = (),
) -> tuple[Matrix | SparseMatrix, list[Note]]:
    """Give samples x features without empty features and totals, and notes."""
    if samples_in == "rows":
        values, notes = _numbers(grid, samples, features)
    else:
        values, notes = _numbers(grid, features, samples)
        values = values.T
    names = list(samples.values()), list(features.values())
    if missing_codes and not isinstance(values, np.ndarray):
        values = dense(SparseMatrix(values, *names)).values
    if not isinstance(values, np.ndarray):
        return SparseMatrix(values.tocsc(), *names), [*notes, *_name_notes(names[1])]
    values = np.ascontiguousarray(values)
    layouts: dict[float, str | None] = dict.fromkeys(missing_codes)
    if grid.missing_code is not None and (values == grid.missing_code).any():
        layouts[grid.missing_code] = grid.layout.name
    for code, layout in layouts.items():
        # A file of single precision holds -99.9 as another number.
        coded = (values == code) | (values == float(np.float32(code)))
        values[coded] = np.nan
        cells = int(coded.sum())
        notes.append(
            say.gaps_by_layout(cells, code, layout) if layout else say.coded_gaps(cells, code)
        )
    matrix, empty_notes = _drop_empty_features(Matrix(values, *names), grid.source)
    matrix, total_notes = _without_totals(matrix, grid.source)
    notes += [*empty_notes, *total_notes, *_name_notes(matrix.features)]
    if missing := int(np.isnan(matrix.values).sum()):
        notes.append(say.gaps(missing, matrix.values.size))
    return matrix, notes


def without_sheet_columns(
    read: Matrix | SparseMatrix, table: Table, rows: list[int], claimed: Collection[str]
) -> tuple[Matrix | SparseMatrix, list[Note]]:
    """A name alone is not enough: a sheet's TP53 may be the mutation, and the matrix's the gene."""
    places = {name.casefold(): j for j, name in enumerate(table.header) if name}
    copied = []
    for j, feature in enumerate(read.features):
        if feature.casefold() in places:
            cells = recorded(table, places[feature.casefold()], rows)[0]
            numbers = dense(read.keep_features(np.array([j]))).values[:, 0].tolist()
            values = list(map(str, numbers))
            # Where the samples all differ, any column would match one to one.
            repeats = (
                len(set(zip(cells, values, strict=True))) == len(set(cells)) == len(set(values))
            )
            same = all(
                np.isnan(number) or (is_number(cell) and float(cell.replace(",", ".")) == number)
                for cell, number in zip(cells, numbers, strict=True)
                if cell
            )
            if any(cells) and (same or (repeats and len(set(cells)) < len(cells))):
                copied.append(j)
    # A matrix that serves as its own sheet repeats every feature, so only the settings can tell.
    if 2 * len(copied) >= len(read.features):
        folded = {name.strip().casefold() for name in claimed}
        copied = [j for j in copied if read.features[j].casefold() in folded]
    if not copied:
        return read, []
    note = say.repeated_from_sheet([read.features[j] for j in copied])
    return read.keep_features(np.delete(np.arange(len(read.features)), copied)), [note]


def _numbers(grid: Grid, rows: dict[int, str], columns: dict[int, str]) -> tuple[Any, list[Note]]:
    if isinstance(grid.cells, Table):
        return parse_numbers(grid.cells, rows, columns)
    down, across = list(rows), list(columns)
    values: Any
    if isinstance(grid.cells, np.ndarray):
        values = stored = grid.cells[np.ix_(down, across)].astype(float, copy=False)
    else:
        values = grid.cells if down == list(range(grid.cells.shape[0])) else grid.cells[down]
        values = values if across == list(range(values.shape[1])) else values[:, across]
        values = values.astype(float)
        stored = values.data
    if np.isinf(stored).any():
        i, j = (int(places[0]) for places in (abs(values) == np.inf).nonzero())
        raise CoassignError(
            f"{grid.source}, row {down[i] + 1} ({rows[down[i]]!r}), column {columns[across[j]]!r}: "
            f"{values[i, j]} is infinite. Use a finite number, or a missing value. The logarithm "
            "of 0 is a common cause."
        )
    if stored is not values and np.isnan(stored).any():
        check_shape(len(rows), len(columns), grid.source)
        return values.toarray(), []
    return values, []


def _without_totals(matrix: Matrix, source: str) -> tuple[Matrix, list[Note]]:
    """Find a total by its values, since it may have any name."""
    notes = []
    if (j := _total_among(matrix.values.T)) is not None:
        notes.append(say.dropped_total(matrix.features[j]))
        matrix = matrix.keep_features(np.delete(np.arange(len(matrix.features)), j))
    if (i := _total_among(matrix.values)) is not None:
        raise CoassignError(
            f"{source}: {matrix.samples[i]!r} is the sum of all the other samples. Delete it, or "
            f"name it in {called('input.exclude_samples')}."
        )
    return matrix, notes


def _total_among(rows: Floats) -> int | None:
    if len(rows) < _FEWEST_FOR_A_TOTAL or rows.shape[1] < 3:
        return None
    # A corner rules out nearly every matrix, without a pass over all of it.
    for part in (rows[:, :20], rows):
        with np.errstate(over="ignore"):
            sums = np.nansum(part, axis=0)
            largest = int(np.nansum(part, axis=1).argmax())
        if not np.allclose(part[largest], sums / 2, rtol=1e-6, atol=0):
            return None
    return largest if np.count_nonzero(np.nansum(rows, axis=1)) >= _FEWEST_FOR_A_TOTAL else None


def _drop_empty_features(matrix: Matrix, source: str) -> tuple[Matrix, list[Note]]:
    missing = np.isnan(matrix.values)
    if empty := [matrix.samples[i] for i in np.flatnonzero(missing.all(axis=1))]:
        raise CoassignError(
            f"{source} has no value at all for {count(len(empty), 'sample')}: {some(empty)}. "
            f"Delete such a sample, or name it in {called('input.exclude_samples')}."
        )
    is_empty = missing.all(axis=0)
    if not is_empty.any():
        return matrix, []
    names = [matrix.features[j] for j in np.flatnonzero(is_empty)]
    note = say.empty_features(names)
    return matrix.keep_features(np.flatnonzero(~is_empty)), [note]


def _name_notes(features: list[str]) -> list[Note]:
    notes = []
    if repeated := [name for name, times in Counter(features).items() if times > 1]:
        notes.append(say.shared_feature_names(repeated))
    if dates := dict.fromkeys(filter(is_date, features)):
        notes.append(say.dates_for_genes(dates))
    return notes
