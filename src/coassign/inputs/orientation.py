"""Decide which side of the matrix holds the samples."""

from coassign.errors import CoassignError, called
from coassign.inputs.cells import is_word
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.sheet import Sheet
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

# More samples than this, with fewer features still, is rare outside single-cell formats.
_MANY_SAMPLES = 100
_ENDS, _ROWS_JUDGED, _MOST_GROUPS = 6, 2000, 12


class Orientation:
    """The side of the samples: by the layout, the setting, the sheet's names, or else the header.

    `claimed` has the sheet's columns that the settings name, in lower case.
    """

    def __init__(
        self,
        grid: Grid,
        stated: str | None,
        sheet: Sheet | None,
        excluded: list[str],
        claimed: set[str],
    ) -> None:
        self._layout, self._stated, self._is_listed = grid.layout, stated, bool(sheet)
        settled = grid.layout.samples_in or stated or (sheet and _side_of(sheet, grid, excluded))
        signs = None if settled else _signs_of_rows(grid, claimed)
        self._sign, is_sure = signs or ("", False)
        self.axis = settled or ("rows" if is_sure else "columns")
        self._is_assumed = not (settled or is_sure)

    def remark(self, samples: list[str], features: list[str]) -> Note | None:
        """Say how it was settled, unless it was stated."""
        if self._layout.samples_in and self._stated not in (None, self.axis):
            return say.orientation_fixed(self._layout.name, self.axis)
        if self.axis == "rows" and self._sign:
            return say.orientation_from_header(samples, features, self._sign)
        if self.axis == "rows" and not (self._layout.samples_in or self._stated):
            return say.orientation_from_sheet(samples, features)
        if self._is_assumed and set(samples) != set(features):
            return say.orientation_assumed(samples, features)
        return None

    def doubt(self, samples: list[str], features: list[str]) -> Note | None:
        """Tell whether the names or the shape belie an orientation that nothing vouches for."""
        if self._is_listed or self._layout.samples_in:
            return None
        if set(samples) == set(features):
            return say.same_names_on_both_sides()
        if look_like_features(samples) and not look_like_features(features):
            return say.samples_like_features(OTHER_AXIS[self.axis], samples)
        if look_like_samples(features) and not look_like_samples(samples):
            return say.features_like_samples(OTHER_AXIS[self.axis], features)
        if self._sign and self._is_assumed:
            return say.orientation_suspected(self._sign)
        are_many = self._is_assumed and len(samples) > max(_MANY_SAMPLES, 2 * len(features))
        are_named = look_like_features(features) or look_like_taxa(features)
        if are_many and not (are_named or look_like_samples(samples)):
            return say.too_many_samples(OTHER_AXIS[self.axis])
        return None


def _side_of(sheet: Sheet, grid: Grid, excluded: list[str]) -> str:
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
    # A sheet's ages or scores can match some of many features' numbers by chance.
    return max(found, key=lambda axis: found[axis] / max(1, len(grid.names(axis))))


def _signs_of_rows(grid: Grid, claimed: set[str]) -> tuple[str, bool] | None:
    """Say what in the header suggests that the rows are samples, and whether it leaves no doubt."""
    rows, columns = grid.rows.values(), grid.columns.values()
    if look_like_samples(columns):
        return None
    if feature_kind(columns) == "taxon" and not feature_kind(rows):
        return "the columns are named as taxa", True
    noun = noun_for_samples(grid.label)
    if not (table := grid.table) or names_features(grid.label):
        return None
    # MetaboAnalyst's other layout has the same corner, but a row of classes below it.
    top = table.rows[next(iter(grid.rows))].cells() if grid.rows else []
    if 2 * sum(map(is_word, top[1:])) > len(top) or look_like_features(rows):
        return None
    folded = claimed.difference(map(str.casefold, rows))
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
