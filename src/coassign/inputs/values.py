"""Read the values of the chosen samples and features, and check them, whatever the format."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import Any, TypeVar, cast

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.inputs.cells import as_number
from coassign.inputs.columns import JoinedSheet
from coassign.inputs.entries import recorded
from coassign.inputs.files import check_shape
from coassign.inputs.grid import Grid
from coassign.inputs.numbers import parse_numbers
from coassign.inputs.probe import Kind
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.inputs.vocabulary import is_date, is_probability
from coassign.notes import files as say
from coassign.notes.record import Note

Read = TypeVar("Read", bound=Matrix | SparseMatrix)
# Among fewer, one may be the sum of the others by chance.
_FEWEST_FOR_A_TOTAL = 5
_MOST_STATISTICS, _SAMPLES_JUDGED, _ROUNDING = 6, 50, 0.005


def to_matrix(grid: Grid, missing_codes: Collection[float]) -> Matrix | SparseMatrix:
    """Give the chosen samples x features, without empty features and totals."""
    if grid.axis == "rows":
        values = _numbers(grid, grid.samples, grid.features)
    else:
        values = _numbers(grid, grid.features, grid.samples).T
    names = list(grid.samples.values()), list(grid.features.values())
    if missing_codes and not isinstance(values, np.ndarray):
        values = dense(SparseMatrix(values, *names)).values
    if not isinstance(values, np.ndarray):
        grid.notes += _about_names(names[1])
        return SparseMatrix(values.tocsc(), *names)
    values, own = np.ascontiguousarray(values), grid.missing_code
    found = [own] if own is not None and (values == own).any() else []
    for code in dict.fromkeys([*missing_codes, *found]):
        # A file of single precision holds -99.9 as another number.
        coded = (values == code) | (values == float(np.float32(code)))
        values[coded], cells = np.nan, int(coded.sum())
        by_layout = say.gaps_by_layout(cells, code, grid.layout.name)
        grid.notes.append(by_layout if code in found else say.coded_gaps(cells, code))
    matrix = _without_totals(_without_empty(Matrix(values, *names), grid), grid)
    matrix = without(matrix, _beside_shares(matrix), say.beside_shares, grid.notes)
    matrix = without(matrix, _second_block(matrix), say.second_block, grid.notes)
    grid.notes += _about_names(matrix.features)
    if missing := int(np.isnan(matrix.values).sum()):
        grid.notes.append(say.gaps(missing, matrix.values.size))
    return matrix


def without(
    matrix: Read, places: Sequence[int], why: Callable[[list[str]], Note], notes: list[Note]
) -> Read:
    """Drop the features in these places, if any, and add a note that names them."""
    if not len(places):
        return matrix
    notes.append(why([matrix.features[j] for j in places]))
    return cast(Read, matrix.keep_features(np.delete(np.arange(len(matrix.features)), places)))


def without_sheet_columns(
    read: Matrix | SparseMatrix, sheet: JoinedSheet, claimed: set[str], notes: list[Note]
) -> Matrix | SparseMatrix:
    """A name alone is not enough: a sheet's TP53 may be the mutation, and the matrix's the gene."""
    places = {name.casefold(): j for j, name in enumerate(sheet.table.header) if name}
    copied = []
    for j, feature in enumerate(read.features):
        if feature.casefold() in places:
            cells = recorded(sheet.table, places[feature.casefold()], sheet.rows)[0]
            numbers = dense(read.keep_features(np.array([j]))).values[:, 0].tolist()
            pairs = set(zip(cells, map(str, numbers), strict=True))
            # Where the samples all differ, any column would match one to one.
            repeats = len(pairs) == len(set(cells)) == len(set(map(str, numbers))) < len(cells)
            same = all(x == "nan" or as_number(cell) == float(x) for cell, x in pairs if cell)
            if any(cells) and (same or repeats):
                copied.append(j)
    # A matrix that serves as its own sheet repeats every feature, so only the settings can tell.
    if 2 * len(copied) >= len(read.features):
        copied = [j for j in copied if read.features[j].casefold() in claimed]
    return without(read, copied, say.repeated_from_sheet, notes)


def _numbers(grid: Grid, rows: dict[int, str], columns: dict[int, str]) -> Any:
    if grid.table:
        return parse_numbers(grid.table, rows, columns)
    down, across = list(rows), list(columns)
    values: Any
    if isinstance(grid.cells, np.ndarray):
        values = stored = grid.cells[np.ix_(down, across)].astype(float, copy=False)
    else:
        values = grid.cells if down == list(range(grid.cells.shape[0])) else grid.cells[down]
        values = values if across == list(range(values.shape[1])) else values[:, across]
        values = values.tocsc().astype(float)
        values.sum_duplicates()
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
        return values.toarray()
    return values


def _without_totals(matrix: Matrix, grid: Grid) -> Matrix:
    """Find a total by its values, since it may have any name."""
    if (j := _total_among(matrix.values.T)) is not None:
        matrix = without(matrix, [j], say.dropped_total, grid.notes)
    if (i := _total_among(matrix.values)) is not None:
        raise CoassignError(
            f"{grid.source}: {matrix.samples[i]!r} is the sum of all the other samples. Delete it, "
            f"or name it in {called('input.exclude_samples')}."
        )
    return matrix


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


def _beside_shares(matrix: Matrix) -> list[int]:
    """Find the statistics of a fit: those from its p-value on, or around shares of one whole."""
    size = len(matrix.features)
    near = range(max(size - _MOST_STATISTICS, size // 2 + 1), size)
    chances = (j for j in near if is_probability(matrix.features[j]))
    end = next((j for j in chances if not (matrix.values[:, j] > 1).any()), size)
    if len(matrix.samples) >= _FEWEST_FOR_A_TOTAL:
        sums = np.nancumsum(matrix.values[:_SAMPLES_JUDGED], axis=1)
        spans = product(range(min(_MOST_STATISTICS, size // 3)), range(end, near.start - 1, -1))
        for (start, stop), whole in product(spans, (1, 100)):
            totals = sums[:, stop - 1] - (sums[:, start - 1] if start else 0)
            if stop - start > 2 and (np.abs(totals / whole - 1) < _ROUNDING).all():
                return [*range(start), *range(stop, size)]
    return list(range(end, size))


def _second_block(matrix: Matrix) -> list[int]:
    """Find every feature again, under one suffix and with another kind of value, as in GISTIC."""
    names, places = matrix.features, list(range(len(matrix.features)))
    half = len(names) // 2
    for first, second in ((places[:half], places[half:]), (places[::2], places[1::2])):
        if half < 2 or len(names) % 2:
            break
        suffix = names[second[0]].removeprefix(names[0])
        if all(names[i] + suffix == names[j] for i, j in zip(first, second, strict=True)):
            one, other = (Kind.of(matrix.values[:_SAMPLES_JUDGED, own]) for own in (first, second))
            return second if one.is_unlike(other) else []
    return []


def _without_empty(matrix: Matrix, grid: Grid) -> Matrix:
    missing = np.isnan(matrix.values)
    if empty := [matrix.samples[i] for i in np.flatnonzero(missing.all(axis=1))]:
        raise CoassignError(
            f"{grid.source} has no value at all for {count(len(empty), 'sample')}: {some(empty)}. "
            f"Delete such a sample, or name it in {called('input.exclude_samples')}."
        )
    return without(
        matrix, np.flatnonzero(missing.all(axis=0)).tolist(), say.empty_features, grid.notes
    )


def _about_names(features: list[str]) -> Iterator[Note]:
    if repeated := [name for name, times in Counter(features).items() if times > 1]:
        yield say.shared_feature_names(repeated)
    if dates := dict.fromkeys(filter(is_date, features)):
        yield say.dates_for_genes(dates)
