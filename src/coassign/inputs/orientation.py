"""Decide which side of the matrix holds the samples."""

from collections.abc import Collection, Iterator

from coassign.arrays import Matrix
from coassign.errors import CoassignError, called
from coassign.inputs.cells import is_word
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.sheet import Sheet
from coassign.inputs.sparse import SparseMatrix
from coassign.inputs.tables import Table
from coassign.inputs.vocabulary import (
    feature_kind,
    groups_samples,
    is_not_a_feature,
    is_not_a_sample,
    look_like_features,
    look_like_samples,
    names_features,
    noun_for_samples,
)
from coassign.notes import files as say
from coassign.notes.record import Note

# More samples than this, with fewer features still, is rare outside single-cell formats.
_MANY_SAMPLES = 100
_ENDS, _ROWS_JUDGED, _MOST_GROUPS = 6, 2000, 12


def orient(grid: Grid, stated: str | None, sheet: Sheet | None, excluded: Collection[str]) -> str:
    """Go by the layout, then the setting, then the side on which the sheet's names lie."""
    if axis := grid.layout.samples_in or stated:
        return axis
    if sheet is None:
        return "columns"
    columns, rows = (set(grid.names(axis).values()).difference(excluded) for axis in OTHER_AXIS)
    # Exact names settle it at once, which spares a wide sheet the search for rewritten ones.
    exact = [any(map(names.issubset, sheet.keys.values())) for names in (columns, rows)]
    if columns and rows and exact[0] != exact[1]:
        return "columns" if exact[0] else "rows"
    fits = {}
    for axis in ("columns", "rows"):
        names = set(grid.names(axis).values()).difference(excluded)
        found = sheet.found(names)
        fits[axis] = (found, found == len(names) > 0)
    if all(complete for _, complete in fits.values()):
        raise CoassignError(
            f"{called('input.samples_in')}: the sample sheet has the names of both the rows and "
            f"the columns of the matrix. Set {called('input.samples_in')} to columns or rows. The "
            "matrix must hold features, not distances or correlations between samples."
        )
    # A sheet's ages or scores can match some of many features' numbers by chance.
    return max(fits, key=lambda axis: fits[axis][0] / max(1, len(grid.names(axis))))


def signs_of_rows(grid: Grid, wanted: Collection[str]) -> tuple[str, bool] | None:
    """Say what in the header suggests that the rows are samples, and whether it leaves no doubt.

    `wanted` has the sheet's columns that the settings name.
    """
    rows, columns = grid.rows.values(), grid.columns.values()
    if grid.layout.samples_in or look_like_samples(columns):
        return None
    if feature_kind(columns) == "taxon" and not feature_kind(rows):
        return "the columns are named as taxa", True
    noun = noun_for_samples(grid.label)
    if not isinstance(table := grid.cells, Table) or names_features(grid.label):
        return None
    # MetaboAnalyst's other layout has the same corner, but a row of classes below it.
    top = table.rows[next(iter(grid.rows))].cells() if grid.rows else []
    if 2 * sum(map(is_word, top[1:])) > len(top) or look_like_features(rows):
        return None
    folded = {name.casefold() for name in wanted}.difference(map(str.casefold, rows))
    if named := [name for name in columns if name.casefold() in folded]:
        return f"a setting names the column {named[0]!r}", True
    places = list(grid.columns)
    groups = [
        grid.columns[j]
        for j in dict.fromkeys(places[:_ENDS] + places[-_ENDS:])
        if (is_word(top[j]) or is_not_a_feature(grid.columns[j]) or groups_samples(grid.columns[j]))
        and not is_not_a_sample(grid.columns[j])
        and 1 < len(set(table.column(j, _ROWS_JUDGED))) <= min(len(rows) / 2, _MOST_GROUPS)
    ]
    # One sign is not enough: `Mouse` may head the row of names, and genes have a `Phenotype` too.
    by_names = look_like_features(columns) or look_like_samples(rows)
    if telling := [name for name in groups if noun or groups_samples(name)]:
        return f"the column {telling[0]!r} sorts the rows into groups", bool(noun) or by_names
    if noun:
        return f"the first column is called {grid.label!r}", by_names
    # Features may have a class too, but seldom nothing else.
    if len(groups) == 1 and sum(map(is_word, top)) <= 2 and groups[0] != table.header[0]:
        return f"the column {groups[0]!r} sorts the rows into groups", False
    return None


def remarks(
    grid: Grid,
    axis: str,
    stated: str | None,
    has_sheet: bool,
    read: Matrix | SparseMatrix,
    sign: str | None,
) -> Iterator[Note]:
    """Say how the orientation was settled, unless it was stated."""
    if grid.layout.samples_in:
        if stated not in (None, axis):
            yield say.orientation_fixed(grid.layout.name, axis)
    elif stated is None and has_sheet and axis == "rows":
        yield say.orientation_from_sheet(read.samples, read.features)
    elif sign and axis == "rows":
        yield say.orientation_from_header(read.samples, read.features, sign)
    elif stated is None and not has_sheet and set(read.samples) != set(read.features):
        yield say.orientation_assumed(read.samples, read.features)


def doubt(
    axis: str, is_assumed: bool, samples: list[str], features: list[str], sign: str | None
) -> Note | None:
    """Tell whether the names or the shape belie an orientation that nothing vouches for."""
    if set(samples) == set(features):
        return say.same_names_on_both_sides()
    if look_like_features(samples) and not look_like_features(features):
        return say.samples_like_features(OTHER_AXIS[axis], samples)
    if look_like_samples(features) and not look_like_samples(samples):
        return say.features_like_samples(OTHER_AXIS[axis], features)
    if sign and axis == "columns":
        return say.orientation_suspected(sign)
    named_well = look_like_features(features) or look_like_samples(samples)
    if is_assumed and not named_well and len(samples) > max(_MANY_SAMPLES, 2 * len(features)):
        return say.too_many_samples(OTHER_AXIS[axis])
    return None
