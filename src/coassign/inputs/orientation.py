"""Decide which side of the matrix holds the samples."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeAlias

import numpy as np

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import is_word
from coassign.inputs.families import has_families
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.patterns import part_in
from coassign.inputs.probe import Probe, agreement, spaced
from coassign.inputs.sample_names import series_of
from coassign.inputs.sheet import UnjoinedSheet
from coassign.inputs.vocabulary import (
    feature_kind,
    groups_samples,
    is_not_a_feature,
    is_not_a_sample,
    look_like_features,
    look_like_samples,
    look_like_taxa,
    names_features,
    noun_for_samples,
)
from coassign.notes import files as say
from coassign.notes.record import Note

Remark: TypeAlias = Callable[[list[str], list[str]], Note]
"""Takes the samples and the features, once those are known."""
_MANY_SAMPLES = 100
"""More samples than this, with fewer features still, is rare outside single-cell formats."""
_MOST_SERIES = 4
"""Columns that are numbered in so few series, as WT1 and KO1 are, look like samples."""
_LEAST_AGREEMENT = 0.4
_ENDS, _ROWS_JUDGED, _MOST_GROUPS, _COLUMNS_JUDGED = 6, 2000, 12, 40


def orient(
    grid: Grid,
    stated: str | None,
    sheet: UnjoinedSheet | None,
    excluded: list[str],
    claimed: set[str],
) -> tuple[str, Remark | None]:
    """Give the side of the samples, and a remark on how it was settled unless it was stated.

    The layout decides, or the setting, or the sheet's names. Otherwise two signs take the rows, and
    one alone stops the run. `claimed` has the columns that the settings name, in lower case.
    """
    rows, columns = grid.rows.values(), grid.columns.values()
    if fixed := grid.layout.samples_in:
        is_ignored = stated not in (None, fixed)
        grid.notes += [say.orientation_fixed(grid.layout.name, fixed)] * is_ignored
        return fixed, None
    if stated:
        return stated, None
    if sheet:
        side = _side_of(sheet, grid, excluded)
        return side, say.orientation_from_sheet if side == "rows" else None
    if set(rows) == set(columns):
        return "columns", None
    if look_like_samples(columns):
        return "columns", say.orientation_assumed
    are_named = names_features(grid.label) or look_like_features(rows)
    signs = [] if are_named else _signs_in_the_header(grid, claimed)
    signs += _signs_in_the_names(columns, rows)
    series = {series_of(name) or name for name in columns}
    is_wide = len(columns) > max(_MANY_SAMPLES, len(rows))
    is_wide = is_wide and not (are_named or look_like_taxa(rows) or series == {"s#"})
    is_open = is_wide or (len(series) > _MOST_SERIES and not are_named)
    lean = _lean(grid) if signs or is_open else None
    signs += ["the columns' values differ as those of features do"] * (lean == "rows")
    if signs[1:]:
        return "rows", partial(say.orientation_from_header, signs[0])
    signs += ["it has more columns than rows"] * is_wide
    if signs and lean != "columns":
        raise CoassignError(
            f"{grid.source} may have its samples in the rows, since {signs[0]}. Set "
            f"{called('input.samples_in')} to rows if the samples are {some(rows, 3)}, or to "
            f"columns if they are {some(columns, 3)}."
        )
    return "columns", say.orientation_assumed


def doubt(axis: str, samples: list[str], features: list[str]) -> Note | None:
    """Tell whether the names belie an orientation that no sheet vouches for."""
    if set(samples) == set(features):
        return say.same_names_on_both_sides()
    signs = _signs_in_the_names(samples, features, axis)
    return say.orientation_suspected(signs[0], OTHER_AXIS[axis]) if signs else None


def _side_of(sheet: UnjoinedSheet, grid: Grid, excluded: list[str]) -> str:
    sides = {axis: set(grid.names(axis).values()).difference(excluded) for axis in OTHER_AXIS}
    # Exact names settle it at once, which spares a wide sheet the search for rewritten ones.
    exact = [axis for axis, names in sides.items() if any(map(names.issubset, sheet.keys.values()))]
    if all(sides.values()) and len(exact) == 1:
        return exact[0]
    found = {axis: sheet.found(names) for axis, names in sides.items()}
    if all(found[axis] == len(names) > 0 for axis, names in sides.items()):
        raise CoassignError(
            f"{called('input.samples_in')}: the sample sheet has the names of both the rows and "
            f"the columns of the matrix. Set {called('input.samples_in')} to columns or rows. The "
            "matrix must hold features, not distances or correlations between samples."
        )
    if not any(found.values()):
        ends = {axis: spaced(list(grid.names(axis).values()), _ENDS) for axis in sides}
        return max(
            ends, key=lambda axis: sum(bool(part_in(n, sheet.identifiers)) for n in ends[axis])
        )
    # A sheet's ages or scores can match some of many features' numbers by chance.
    return max(found, key=lambda axis: found[axis] / max(1, len(grid.names(axis))))


def _signs_in_the_names(
    samples: Collection[str], features: Collection[str], axis: str = "columns"
) -> list[str]:
    """Say what in the names suggests that the samples are on the other side."""
    signs = []
    if look_like_features(samples) and not look_like_features(features):
        signs.append(f"the {axis} are named as features are")
        signs += ["they are taxa"] * (feature_kind(samples) == "taxon")
    if look_like_samples(features) and not look_like_samples(samples):
        signs.append(f"the {OTHER_AXIS[axis]} are named as samples are")
    return signs


def _signs_in_the_header(grid: Grid, claimed: set[str]) -> list[str]:
    """Say what in the header suggests that the rows are samples."""
    rows, columns = grid.rows.values(), grid.columns.values()
    if not (table := grid.table):
        return []
    # MetaboAnalyst's other layout has the same corner, but a row of classes below it.
    top = table.rows[next(iter(grid.rows))].cells() if grid.rows else []
    if 2 * sum(map(is_word, top[1:])) > len(top):
        return []
    folded = claimed.difference(map(str.casefold, rows))
    if named := [name for name in columns if name.casefold() in folded]:
        return [f"a setting names the column {named[0]!r}", "no row has that name"]
    places, noun = list(grid.columns), noun_for_samples(grid.label)
    groups = [
        grid.columns[j]
        for j in dict.fromkeys(places[:_ENDS] + places[-_ENDS:])
        if (is_word(top[j]) or is_not_a_feature(grid.columns[j]) or groups_samples(grid.columns[j]))
        and not is_not_a_sample(grid.columns[j])
        and 1 < len(set(table.column(j, _ROWS_JUDGED))) <= min(len(rows) / 2, _MOST_GROUPS)
    ]
    # Features may have a class too, but seldom nothing else.
    is_only = len(groups) == 1 and sum(map(is_word, top)) <= 2 and groups[0] != table.header[0]
    is_only &= len(rows) < _ROWS_JUDGED
    telling = [name for name in groups if noun or is_only or groups_samples(name)]
    signs = [f"the column {name!r} sorts the rows into groups" for name in telling[:1]]
    return signs + [f"the first column is called {grid.label!r}"] * bool(noun)


def _lean(grid: Grid) -> str | None:
    """Give the side that the values put the samples on: they are high in the same features."""
    values = Probe(grid, "columns").block(spaced(list(grid.columns), _COLUMNS_JUDGED))
    totals = np.nansum(values, axis=0)
    are_shares = any(np.allclose(totals, whole, rtol=0.005) for whole in (1, 100))
    if are_shares and len(values) == len(grid.columns) > 2 and len(grid.rows) > 2:
        return "rows"
    for side, own in (("columns", values), ("rows", values.T)):
        # Even a few values on the other side may speak against it.
        if agreement(own, 0.5) > max(_LEAST_AGREEMENT, 1.5 * agreement(own.T, 0.5, fewest=3)):
            # Each family of columns has a level of its own, as a feature has.
            return None if side == "rows" and has_families(grid.columns) else side
    return None
