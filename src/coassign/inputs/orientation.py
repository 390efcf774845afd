"""Decide which side of the matrix holds the samples."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeAlias

import numpy as np

from coassign.errors import CoassignError, called, some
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
    names_samples,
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
    if (fixed := grid.layout.samples_in) and stated not in (None, fixed):
        grid.notes.append(say.orientation_fixed(grid.layout.name, fixed))
    if side := fixed or stated:
        return side, None
    if sheet:
        side = _side_of(sheet, grid, excluded)
        return side, say.orientation_from_sheet if side == "rows" else None
    rows, columns = grid.rows.values(), grid.columns.values()
    if (is_square := set(rows) == set(columns)) or look_like_samples(columns):
        return "columns", None if is_square else say.orientation_assumed
    are_named = names_features(grid.label) or look_like_features(rows)
    signs = [] if are_named else _signs_in_header(grid, claimed)
    signs += _signs_in_names(columns, rows, "columns")
    series = {series_of(name) or name for name in columns}
    is_wide = len(columns) > max(_MANY_SAMPLES, len(rows))
    is_wide = is_wide and not (are_named or look_like_taxa(rows) or series == {"s#"})
    is_open = bool(signs) or is_wide or len(series) > _MOST_SERIES
    lean = _lean(grid, is_open) if signs or not are_named else None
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
    signs = _signs_in_names(samples, features, axis)
    return say.orientation_suspected(signs[0], OTHER_AXIS[axis]) if signs else None


def _side_of(sheet: UnjoinedSheet, grid: Grid, excluded: list[str]) -> str:
    """Give the side that has more of the sheet's names."""
    sides = {axis: set(grid.names(axis).values()).difference(excluded) for axis in OTHER_AXIS}
    # Exact names settle it at once, which spares a wide sheet the search for rewritten ones.
    exact = [axis for axis, names in sides.items() if any(map(names.issubset, sheet.keys.values()))]
    if all(sides.values()) and len(exact) == 1:
        return exact[0]
    # A sheet's ages or scores can match some of many features' numbers by chance.
    shares = {a: max(sheet.found(own).values()) / max(1, len(own)) for a, own in sides.items()}
    if min(shares.values()) == 1:
        raise CoassignError(
            f"{called('input.samples_in')}: the sample sheet has the names of both the rows and "
            f"the columns of the matrix. Set {called('input.samples_in')} to columns or rows. The "
            "matrix must hold features, not distances or correlations between samples."
        )
    if not any(shares.values()):
        ends = {axis: spaced(sorted(names), _ENDS) for axis, names in sides.items()}
        shares = {a: sum(bool(part_in(n, sheet.identifiers)) for n in ends[a]) for a in ends}
    return max(shares, key=shares.__getitem__)


def _signs_in_names(samples: Collection[str], features: Collection[str], axis: str) -> list[str]:
    """Say what in the names suggests that the samples are on the other side."""
    signs = []
    if look_like_features(samples) and not look_like_features(features):
        signs.append(f"the {axis} are named as features are")
        signs += ["they are taxa"] * (feature_kind(samples) == "taxon")
    if look_like_samples(features) and not look_like_samples(samples):
        signs.append(f"the {OTHER_AXIS[axis]} are named as samples are")
    return signs


def _signs_in_header(grid: Grid, claimed: set[str]) -> list[str]:
    """Say what in the header suggests that the rows are samples."""
    # MetaboAnalyst's other layout has the same corner, but a row of classes below it.
    if not (table := grid.table) or grid.worded["rows"]:
        return []
    columns, worded, size = grid.columns, grid.worded["columns"], len(grid.rows)
    folded = claimed.difference(map(str.casefold, grid.rows.values()))
    if named := [name for name in columns.values() if name.casefold() in folded]:
        return [f"a setting names the column {named[0]!r}", "no row has that name"]
    is_called_so = names_samples(grid.label)
    # Features may have a class too, but seldom nothing else.
    is_telling = is_called_so or (len(worded) == 1 and 0 not in worded and size < _ROWS_JUDGED)
    groups = (
        f"the column {name!r} sorts the rows into groups"
        for j, name in [*columns.items()][:_ENDS] + [*columns.items()][-_ENDS:]
        if groups_samples(name) or (is_telling and (j in worded or is_not_a_feature(name)))
        if not is_not_a_sample(name)
        if 1 < len(set(table.column(j, _ROWS_JUDGED))) <= min(size / 2, _MOST_GROUPS)
    )
    return list(groups)[:1] + [f"the first column is called {grid.label!r}"] * is_called_so


def _lean(grid: Grid, is_open: bool) -> str | None:
    """Give the side that the values put the samples on.

    A sample's shares add up. Where the names leave it open, samples are high in the same features.
    """
    values = Probe(grid).block(spaced(list(grid.columns), _COLUMNS_JUDGED))
    # Shares of one whole may be followed by a few statistics.
    totals = np.nancumsum(values, axis=0)[2:][-_ENDS:]
    are_shares = any((abs(totals / whole - 1) < 0.005).all(axis=1).any() for whole in (1, 100))
    if are_shares and len(values) == len(grid.columns) and len(grid.rows) > 2:
        return "rows"
    for side, own in (("columns", values), ("rows", values.T)) if is_open else ():
        # Even a few values on the other side may speak against it.
        if agreement(own, 0.5) > max(_LEAST_AGREEMENT, 1.5 * agreement(own.T, 0.5, fewest=3)):
            # Each family of columns has a level of its own, as a feature has.
            return None if side == "rows" and has_families(grid.columns) else side
    return None
