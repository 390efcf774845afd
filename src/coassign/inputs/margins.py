"""Tell the features from what lies among them: totals, controls, and facts about the samples."""

from collections.abc import Collection, Mapping
from itertools import takewhile

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import is_word
from coassign.inputs.controls import marked_as_controls, named_as_controls, says_class
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.sample_names import series_of
from coassign.inputs.vocabulary import (
    ALSO_FEATURES,
    could_be_a_genus,
    describes_samples,
    feature_kind,
    is_id_label,
    is_not_a_feature,
    is_not_detected,
    is_tally,
    is_taxon,
    names_features,
)
from coassign.notes import files as say

_FEWEST_FEATURES = 15
"""A narrower table is one of measurements, of which an age or a weight may well be one."""
_WIDEST, _NEAR_THE_END = 200, 10
_LEAST_WORDED = 0.2
"""The share of a margin that holds words, for its numbers to be suspected by their place."""


def choose_features(grid: Grid, excluded: Collection[str], claimed: set[str]) -> None:
    """Set the grid's features, and add what describes the samples to its metadata.

    With the samples in rows, a column may be `excluded` too. A `claimed` name is no feature.
    """
    across, in_rows = OTHER_AXIS[grid.axis], grid.axis == "rows"
    names = {j: n for j, n in grid.names(across).items() if not (in_rows and n in excluded)}
    claimed = claimed.difference(map(str.casefold, grid.metadata))
    known = grid.worded[across] | {
        j
        for j, name in names.items()
        if is_not_a_feature(name)
        or name.casefold() in claimed
        # `is_id_label` alone would take the gene SET for a label.
        or (in_rows and name.casefold().endswith("id") and is_id_label(name))
    }
    sure, doubtful = _in_margins(grid, names)
    if unclear := [names[j] for j in sorted(doubtful - sure - known)]:
        exclude = f", or name them in {called('input.exclude_samples')}" * in_rows
        raise CoassignError(
            f"{grid.source} has {across} that may be annotation, not features, by their name or "
            f"place: {some(unclear, len(unclear))}. If they describe the samples, delete "
            f"them{exclude}. If they are features, move them to the middle of the others."
        )
    if labels := {j: name for j, name in names.items() if j in known or j in sure}:
        grid.notes.append(say.not_features(labels.values(), bool(sure - known)))
    grid.features = {j: name for j, name in names.items() if j not in labels}
    if not grid.features:
        raise CoassignError(f"{grid.source} has no features, only names or totals.")
    for j, name in labels.items():
        if not is_tally(name) or name.casefold() in claimed:
            grid.metadata.setdefault(name, grid.texts(across, j, grid.samples))


def set_controls_apart(grid: Grid, are_wanted: bool) -> list[str]:
    """Give the names of the control features, and drop them unless they are wanted."""
    marked = [marked_as_controls(*column) for column in grid.about_features(says_class)]
    places = named_as_controls(grid.features).union(grid.controls, *marked) & grid.features.keys()
    controls = [grid.features[j] for j in sorted(places)]
    # A table of nothing else is about the controls themselves.
    if 0 < len(places) < len(grid.features) and not are_wanted:
        grid.features = {j: name for j, name in grid.features.items() if j not in places}
        grid.notes.append(say.dropped_controls(controls))
    return controls


def _in_margins(grid: Grid, names: Mapping[int, str]) -> tuple[set[int], set[int]]:
    """Give the places of numbers that describe the samples, and of those that may be features.

    Only the ends are searched, since genes are called `run` and `age-1` too.
    """
    sure, doubtful, places = set[int](), set[int](), list(names)
    worded = {j for j in grid.worded[OTHER_AXIS[grid.axis]] if _is_varied(grid, j)}
    ends = places[:_WIDEST], places[::-1][:_WIDEST]
    named = {j for end in ends for j in end if describes_samples(names[j])}
    others = [name for j, name in names.items() if j not in named and j not in worded]
    kind = feature_kind(others)
    is_narrow = not kind and len(places) - len(worded) < _FEWEST_FEATURES
    if is_narrow or not others or not grid.table or grid.layout.only_samples:
        return sure, doubtful
    usual = kind or series_of(others[len(others) // 2]) or None
    are_named = grid.axis == "columns" and names_features(grid.label) and not kind
    for end in ends:
        outer = _beyond_words(end[: len(places) // 2], worded)
        found = _near(end, len(outer), named.intersection(outer) if are_named else named)
        doubtful.update(j for j in outer if _form(names[j]) != usual)
        if not (outer or kind) and all(names[j] in ALSO_FEATURES for j in found):
            doubtful, found = doubtful | found, set()
        if kind == "taxon" and grid.axis == "rows":
            # QIIME writes the samples' metadata after the taxa.
            outside = takewhile(lambda j: _form(names[j]) != kind, end)
            unlike = {j for j in outside if not is_taxon(names[j])} - found - worded
            doubtful |= unlike
            if len(unlike) <= _NEAR_THE_END:
                found.update(j for j in unlike if not could_be_a_genus(names[j]))
        sure |= found - worded
    kept = len(places) - len(worded) - len(sure)
    has_enough = kind or kept >= max(len(sure), 2 * _FEWEST_FEATURES / 3)
    return (sure, doubtful) if has_enough else (set(), set())


def _is_varied(grid: Grid, place: int) -> bool:
    """A column of one word throughout, or of <LOD and ND, may be a feature that was not found."""
    texts = set(grid.texts(OTHER_AXIS[grid.axis], place, grid.samples).values())
    return len(texts) > 1 and not all(map(is_not_detected, filter(is_word, texts)))


def _form(name: str) -> str:
    return feature_kind([name]) or series_of(name)


def _beyond_words(end: list[int], worded: Collection[int]) -> list[int]:
    """Give the places from the end to the innermost column of words that is near it."""
    depths = [i for i, place in enumerate(end, start=1) if place in worded]
    near = (depth for words, depth in enumerate(depths, start=1) if words >= _LEAST_WORDED * depth)
    return end[: max(near, default=0)]


def _near(end: list[int], depth: int, named: Collection[int]) -> set[int]:
    """Give the named places near the end or the words, and those that follow them unbroken."""
    reach = depth + _NEAR_THE_END
    unbroken = takewhile(named.__contains__, end[reach - 1 :])
    return {j for j in end[:reach] if j in named}.union(unbroken)
