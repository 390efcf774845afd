"""Tell the samples and the features from the annotation that lies among them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import NamedTuple

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import (
    clean,
    is_missing_number,
    is_number,
    is_word,
    label_test,
)
from coassign.inputs.controls import marked_as_controls, named_as_controls, says_class
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.margins import in_margins
from coassign.inputs.samples import find_samples
from coassign.inputs.sheet import UnjoinedSheet
from coassign.inputs.vocabulary import (
    describes_samples,
    is_id_column,
    is_not_a_feature,
    is_tally,
    names_features,
)
from coassign.notes import files as say
from coassign.notes.sheet import excluded as say_excluded

_FEATURES_JUDGED = 200
_NOT_DETECTED = re.compile(
    r"[<>].*|(?i:n\W?[dqf]\W?|b?[lu]?lo[dq]|b[dq]l|blq|oor.*|(?:below|above) .*(?:lo[dq]|limit).*"
    r"|not.(?:detected|found|quantified)|undete(?:cted|rmined))"
)
_says_rank = label_test("(?:tax(?:on|onomy|onomic)?)?(?:rank|level|lvl)(?:code)?")


class Numberless(NamedTuple):
    """The places that hold no number."""

    worded: dict[str, set[int]]
    """Of the rows, and of the columns."""
    empty: set[int]
    """Of the columns."""


def select(
    grid: Grid,
    numberless: Numberless,
    excluded: list[str],
    sheet: UnjoinedSheet | None,
    claimed: set[str],
    is_stated: bool,
) -> None:
    """Set the grid's samples and features, and add to its metadata what lay among the features.

    Where a pattern `is_stated`, all that is left are samples. Without a sheet, a `claimed` name is
    no feature.
    """
    names = grid.names(grid.axis)
    known = {
        *names.values(),
        *grid.as_read.values(),
        *grid.columns.values(),
        *(grid.table.header if grid.table else ()),
    }
    if absent := [name for name in excluded if name not in known]:
        raise CoassignError(
            f"{called('input.exclude_samples')}: {some(absent)} not found among the samples in "
            f"the matrix's {grid.axis}, which are {some(names.values(), 12)}. Names must match "
            "exactly."
        )
    if excluded:
        grid.notes.append(say_excluded(excluded))
    worded = numberless.worded
    in_sheet = sheet.closest_to(names.values()) if sheet else set()
    wanted = {i: name for i, name in names.items() if name not in excluded}
    wells = [i for i in wanted if i in grid.wells and (grid.wells[i] or names[i] not in in_sheet)]
    if wells:
        grid.notes.append(say.control_wells(len(wells), dict.fromkeys(map(wanted.pop, wells))))
    if grid.layout.only_samples and wanted:
        grid.samples = wanted
    else:
        vouched = {wanted[i] for i in wanted.keys() - worded[grid.axis]} if is_stated else in_sheet
        empty = numberless.empty if grid.axis == "columns" else set()
        grid.samples = find_samples(grid, wanted, worded[grid.axis], empty, vouched)
    _refuse_unusable_names(grid, grid.samples)
    if dropped := [name for i, name in wanted.items() if i not in grid.samples]:
        grid.notes.append(say.not_samples(grid.axis, dropped))
    unwanted = set(excluded).difference(names.values()) if grid.axis == "rows" else set()
    grid.features = {
        j: n for j, n in grid.names(OTHER_AXIS[grid.axis]).items() if n not in unwanted
    }
    claimed = set() if sheet else claimed.difference(map(str.casefold, grid.metadata))
    _set_labels_apart(grid, worded[OTHER_AXIS[grid.axis]], claimed)


def set_controls_apart(grid: Grid, are_wanted: bool) -> list[str]:
    """Give the names of the control features, and drop them unless they are wanted."""
    marked = [marked_as_controls(*column) for column in _about_features(grid, says_class)]
    places = named_as_controls(grid.features).union(grid.controls, *marked) & grid.features.keys()
    controls = [grid.features[j] for j in sorted(places)]
    # A table of nothing else is about the controls themselves.
    if 0 < len(places) < len(grid.features) and not are_wanted:
        grid.features = {j: name for j, name in grid.features.items() if j not in places}
        grid.notes.append(say.dropped_controls(controls))
    return controls


def stated_ranks(grid: Grid) -> dict[str, str]:
    """Give each taxon's rank, where a column has them."""
    _, ranks = next(_about_features(grid, _says_rank), ("", {}))
    return {grid.features[j]: rank for j, rank in ranks.items()}


def _about_features(
    grid: Grid, fits: Callable[[str], bool]
) -> Iterator[tuple[str, dict[int, str]]]:
    for j, title in enumerate(grid.table.header if grid.table and grid.axis == "columns" else ()):
        if j not in grid.samples and fits(title):
            yield title, grid.texts("columns", j, grid.features)


def _set_labels_apart(grid: Grid, worded: set[int], claimed: set[str]) -> None:
    known = worded | {
        j
        for j, name in grid.features.items()
        if is_not_a_feature(name)
        or name.casefold() in claimed
        or (grid.axis == "rows" and is_id_column(name))
    }
    margins = _margins(grid, worded, known)
    if labels := {j: name for j, name in grid.features.items() if j in known or j in margins}:
        grid.features = {j: name for j, name in grid.features.items() if j not in labels}
        grid.notes.append(say.not_features(labels.values(), bool(margins)))
    if not grid.features:
        raise CoassignError(f"{grid.source} has no features, only names or totals.")
    grid.metadata = {
        name: grid.texts(OTHER_AXIS[grid.axis], j, grid.samples)
        for j, name in labels.items()
        if not is_tally(name) or name.casefold() in claimed
    } | grid.metadata


def _margins(grid: Grid, worded: set[int], known: set[int]) -> set[int]:
    """Find further numbers that describe the samples, and refuse those that may be features."""
    if not grid.table or grid.layout.only_samples:
        return set()
    features, across = grid.features, OTHER_AXIS[grid.axis]
    # A column of one word throughout, or of <LOD and ND, may be a feature that was never measured.
    levels = {j: {*grid.texts(across, j, grid.samples).values()} for j in worded & features.keys()}
    varied = {
        j
        for j, texts in levels.items()
        if len(texts) > 1 and not all(map(_NOT_DETECTED.fullmatch, filter(is_word, texts)))
    }
    are_named = grid.axis == "columns" and names_features(grid.label)
    sure, doubtful = in_margins(features, varied, grid.axis, are_named)
    if names := [features[j] for j in sorted(doubtful - known)]:
        exclude = f", or name them in {called('input.exclude_samples')}" * (grid.axis == "rows")
        raise CoassignError(
            f"{grid.source} has {across} that may be annotation, not features, by their name or "
            f"place: {some(names, len(names))}. If they describe the samples, delete "
            f"them{exclude}. If they are features, move them to the middle of the others."
        )
    return sure - known


def name_the_rest(grid: Grid, samples: Collection[int], excluded: Collection[str]) -> None:
    """Name whatever could be a sample, is not one, and is in no note, whichever step dropped it.

    This goes by the file's own cells, so that no reader can lose a sample without a word.
    """
    table, offered = grid.table, grid.names(grid.axis)
    everything = dict(offered)
    if not table:
        if len(offered) != (size := grid.cells.shape[grid.axis == "columns"]):
            raise CoassignError(f"{grid.source} has {len(offered):,} names for {size:,} samples.")
    elif grid.axis == "columns" and len(table.header) > len(offered) + 1:
        top = {i: table.rows[i].cells() for i in islice(grid.rows, _FEATURES_JUDGED)}
        # Other sets of values of the same samples, such as `iBAQ S1`, lose no sample.
        ways = (offered, *grid.other_names)
        known = {_words(name) for way in ways for name in way.values()}
        for j, name in enumerate(table.header):
            is_other = name and j not in offered and known.isdisjoint(_ends(_words(name)))
            if is_other and any(is_number(top[i][j]) and top[i][j] != grid.rows[i] for i in top):
                everything[j] = name
    said = " ".join(note.text for note in grid.notes)
    rest = [
        name
        for i, name in sorted(everything.items())
        if i not in samples and name not in excluded and repr(name) not in said
    ]
    if rest:
        grid.notes.append(say.not_in_layout(grid.axis, rest, grid.layout.name))


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", re.sub(r"___\d$", "", name)))


def _ends(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [part for n in range(1, len(words)) for part in (words[:n], words[n:])]


def _refuse_unusable_names(grid: Grid, samples: dict[int, str]) -> None:
    def place(i: int) -> str:
        is_line = grid.axis == "rows" and grid.table
        return f"line {grid.cells.rows[i].line}" if is_line else f"{grid.axis[:-1]} {i + 1}"

    for i, name in samples.items():
        if not name:
            raise CoassignError(f"{grid.source}: the sample in {place(i)} has no name.")
    name, times = Counter(samples.values()).most_common(1)[0]
    if times > 1:
        places = [place(i) for i, other in samples.items() if other == name]
        turn = (
            f" If the samples are in the {OTHER_AXIS[grid.axis]}, set {called('input.samples_in')}."
        )
        hint = "" if grid.layout.samples_in else turn
        if len(alike := set(grid.written(i for i in samples if samples[i] == name))) > 1:
            exclude = called("input.exclude_samples")
            hint = f" It stands for {some(sorted(alike))}. To keep one, name the rest in {exclude}."
        raise CoassignError(
            f"{grid.source}: the sample name {name!r} is used {times} times, first in {places[0]} "
            f"and {places[1]}. Give each sample its own name.{hint}"
        )


def without_numbers(grid: Grid) -> Numberless:
    """Find the first rows, and any columns, that hold not a single number."""
    found: dict[str, set[int]] = {"rows": set(), "columns": set()}
    if not grid.table:
        return Numberless(found, set())
    numberless, at_top = set(grid.columns), True
    words_in: Counter[int] = Counter()
    for i in grid.rows:
        last = max(numberless, default=None)
        if last is None:
            break
        cells = grid.cells.rows[i].text.split("\t", last + 1)
        filled = {j: text for j in numberless if not is_missing_number(text := clean(cells[j]))}
        words = {j for j, text in filled.items() if is_word(text)}
        if at_top and not words and describes_samples(grid.rows[i]) and i < _FEATURES_JUDGED:
            continue
        at_top = at_top and len(words) == len(filled)
        if at_top and 2 * len(words) > len(numberless):
            found["rows"].add(i)
        else:
            numberless -= filled.keys() - words
            words_in.update(words)
    # One word among gaps is a fault in a sample, rather than annotation.
    found["columns"] = {j for j in numberless if words_in[j] > 1}
    if grid.rows and len(found["rows"]) == len(grid.rows):
        raise CoassignError(
            f"{grid.source} holds words and no numbers. A sample sheet goes in "
            f"{called('input.sample_sheet')}."
        )
    return Numberless(found, {j for j in numberless if not words_in[j]})
