"""A long table, which has a row for each sample and feature."""

import json
import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.errors import CoassignError, called, count, for_config, some
from coassign.inputs.cells import is_missing_number, is_number, is_word, label_test, squash
from coassign.inputs.controls import control_wells, marked_as_controls, says_class
from coassign.inputs.files import check_shape
from coassign.inputs.grid import Grid, Layout, MatrixFile, by_place
from coassign.inputs.layers import held_by
from coassign.inputs.numbers import parse_numbers
from coassign.inputs.tables import Table
from coassign.inputs.vocabulary import (
    feature_kind,
    is_id_label,
    look_like_features,
    look_like_samples,
    look_like_taxa,
)
from coassign.notes import layouts as say

if TYPE_CHECKING:
    from coassign.settings.study import Long

# Each in order of preference.
_SAMPLE = (
    "sample(?:id|name)?",
    ".*sample.*|r?(?:run|filename|file)",
    ".*(?:patient|subject|donor).*",
)
_FEATURE = (
    "assay|feature|.*symbol|(?:gene|target|metabolite|compound)(?:name)?|analyte|taxon|variable",
    ".*(?:assay|feature|gene|protein|target|probe|metabolite|otu|asv|tax|olinkid|uniprot).*",
)
_VALUE = (
    "npx|value",
    "(?:raw|read)?counts?|expression|abundance|intensity|concentration|tpm|fpkm|c[tq]|beta",
    "(?!.*(?:[pq]value|lod)).*(?:npx|value|count|expr|abundance|intensity|quantity|area|lfq).*",
)
_MOST_MEASURES, _WIDEST, _ROWS_JUDGED = 3, 100, 200_000
_MEASURED = re.compile(
    ".*(?:intensity|area|height|quantity|lfq|conc|npx|mfi|score).*|c[tq]"
    # A unit of concentration, such as pg/ml.
    "|.*(?:[fpnuµμm](?:g|mol)|i?u)(?:per)?[umµμd]?l"
)
_says_counts = label_test(".*(?:counts?|reads|umis?)|n|freq")
_WHOLES = (1, 100, 1e6)
_OFTEN, _HIGHEST_SCORE = 0.1, 10
_LOW_COUNT = 100
"""Counts that are sometimes 0 are also sometimes below this, whatever their tool filters out."""
_FEW_REPEATS = 0.75
"""Replicates and control wells repeat some pairs of a sample and a feature."""


def read(file: MatrixFile) -> Grid | None:
    """Widen the table as `input.long` says. Columns with one value a sample serve as its sheet."""
    if (named := file.long) is None:
        return None
    table = file.table.without(file.missing_words)
    value = table.place(named.value, "input.long", "the table")
    by_sample = _places(table, named.sample)
    by_feature = _places(table, named.feature)
    samples, features = _names(table, by_sample), _names(table, by_feature)
    others = {
        table.header[j]: table.column(j)
        for j, title in enumerate(table.header)
        if title and j not in (value, *by_feature)
    }
    types = next((cells for title, cells in others.items() if squash(title) == "sampletype"), ())
    wells = control_wells(samples, types) if "npx" in map(squash, table.header) else set()
    numbers = parse_numbers(table, dict(enumerate(samples)), {value: table.header[value]})[:, 0]
    (across, sample_firsts), (down, feature_firsts) = _numbered(samples), _numbered(features)
    check_shape(len(feature_firsts), len(sample_firsts), table.source)
    values = np.full((len(feature_firsts), len(sample_firsts)), np.nan)
    values[down, across] = numbers
    clashes = np.flatnonzero(~np.isclose(values[down, across], numbers, 0, 0, equal_nan=True))
    for i in clashes.tolist():
        if samples[i] not in wells and samples[i] not in file.excluded:
            twin = int(np.flatnonzero((down == down[i]) & (across == across[i]))[-1])
            raise _repeated(table, named, value, samples[i], features[i], (i, twin))

    absent = np.ones(values.shape, bool)
    absent[down, across] = False
    gaps = int(absent.sum())
    if are_zeros := gaps > 0 and _omits_zeros(values, absent, table, value, features):
        values[absent] = 0
    repeats = len(samples) - len(clashes) - values.size + gaps
    table.notes.append(say.widened(repeats, gaps, are_zeros))
    layout = Layout("long table", holds=held_by(table.header[value]), only_samples=True)
    rows = by_place(features[i] for i in feature_firsts)
    grid = Grid.of(table, layout, rows, by_place(samples[i] for i in sample_firsts))
    for title, cells in others.items():
        if says_class(title) and _follows(cells, features):
            marked = marked_as_controls(title, by_place(cells[i] for i in feature_firsts))
            grid.controls = marked.union(grid.controls)
        if _follows(cells, samples, wells):
            grid.metadata[title] = by_place(cells[i] for i in sample_firsts)
    # A well whose rows clash is no sample, whatever a sheet says, so it goes under no name.
    spoilt = {samples[i] for i in clashes.tolist()}
    grid.cells, grid.wells = values, {j: n in spoilt for j, n in grid.columns.items() if n in wells}
    return grid


def _places(table: Table, names: Sequence[str]) -> list[int]:
    """On the command line, commas part several columns."""
    parts = (part for name in names for part in ([name] if table.has(name) else name.split(",")))
    return [table.place(part, "input.long", "the table") for part in parts]


def _omits_zeros(
    values: Floats, absent: Bools, table: Table, column: int, features: Sequence[str]
) -> bool:
    """Tell whether a pair without a row is 0, as among counts or shares, or was not measured."""
    title, listed = table.header[column], values[~np.isnan(values)]
    is_measured = held_by(title) == "intensities" or _MEASURED.fullmatch(squash(title))
    if is_measured or not listed.size or listed.min() <= 0:
        return False
    totals = np.nansum(values, axis=0)
    if _says_counts(title) or any(np.allclose(totals, whole, rtol=0.01) for whole in _WHOLES):
        return True
    if (listed % 1).any():
        return False
    # Counts that are sometimes 0 are also often 1 or 2, and a rare taxon is 0 in most samples.
    lowest, gaps = np.fmin.reduce(values, axis=1), absent.sum(axis=1)
    reach_zero = 2 * gaps[lowest <= 2].sum() > gaps.sum() and np.mean(listed <= 2) > _OFTEN
    are_taxa = feature_kind(features) == "taxon" or look_like_taxa(features)
    if are_taxa or (reach_zero and listed.max() > _HIGHEST_SCORE):
        return True
    if not np.fmin.reduce(lowest[gaps > 0]) <= min(listed.min(), _LOW_COUNT):
        return False
    raise CoassignError(
        f"{table.source} has no row for {count(int(gaps.sum()), 'pair')} of a sample and a "
        f"feature, and the whole numbers in {title!r} may be counts or measurements. If a pair "
        f"without a row is 0, call that column 'count'. If it was not measured, call it "
        f"'concentration' or 'score'. Use the new name in {called('input.long')}."
    )


def has_keys(titles: Sequence[str]) -> bool:
    """Tell whether one column is named for the samples, and another for the features."""
    return len(titles) < _WIDEST and all(
        any(_rank(title, names) == 0 for title in titles) for names in (_SAMPLE, _FEATURE)
    )


def refuse_if_long(table: Table) -> None:
    """Refuse a table in which columns of repeated names say where each value belongs."""
    if len(table.header) > _WIDEST:
        return
    ends = [row.cells() for row in (table.rows[0], table.rows[-1])]
    titles = table.header

    def repeating(places: Iterable[int]) -> dict[int, list[str]]:
        columns = ((j, table.column(j, _ROWS_JUDGED)) for j in places if titles[j])
        return {j: own for j, own in columns if all(own) and 1 < len(set(own)) <= len(own) / 2}

    keys = repeating(
        j
        for j, title in enumerate(titles)
        if j == 0
        or is_id_label(title)
        or min(_rank(title, _SAMPLE), _rank(title, _FEATURE)) == 0
        or any(is_word(cells[j]) for cells in ends)
    )
    if len(keys) < 2:
        return
    # Replicates are numbered from 0 or 1.
    counters = repeating(j for j, cell in enumerate(ends[0]) if cell in ("0", "1"))
    found = []
    for one, other in combinations(keys, 2):
        sample, feature = _roles(table, keys, one, other)
        ranks = _rank(titles[sample], _SAMPLE), _rank(titles[feature], _FEATURE)
        is_named = ranks[0] < len(_SAMPLE) and ranks[1] < len(_FEATURE)
        # A sample may be named by two columns, such as its condition and its replicate.
        for more in [[], *([j] for j in keys | counters if j not in (one, other))]:
            names = list(zip(keys[sample], *((keys | counters)[j] for j in more), strict=True))
            pairs = len(set(zip(names, keys[feature], strict=True)))
            # Counts of 0 may have no row.
            is_crossed = len(set(names)) * len(set(keys[feature])) <= (1.1 if more else 2) * len(
                names
            )
            if (is_crossed or (is_named and not more)) and pairs >= _FEW_REPEATS * len(names):
                rank = (pairs < len(names) and not is_named, len(more), -pairs, sum(ranks))
                found.append((rank, [sample, *more], feature, names, is_named))
    if not found:
        return
    _, by_sample, feature, names, is_named = min(found)
    measures = [
        j
        for j, title in enumerate(titles)
        if title
        and j not in (*by_sample, feature)
        and not is_id_label(title)
        and _are_numbers(cells := table.column(j, _ROWS_JUDGED))
        and not (_follows(cells, names) or _follows(cells, keys[feature]))
    ]
    measures.sort(key=lambda j: _rank(titles[j], _VALUE))
    is_plain = is_named or by_sample[1:] or any(_rank(titles[j], _VALUE) < 2 for j in measures)
    if not measures or not (is_plain or len(measures) <= _MOST_MEASURES):
        return
    samples = [titles[j] for j in by_sample]
    rest = f" The values may also be {some((titles[j] for j in measures[1:]), 8)}."
    raise CoassignError(
        f"{table.source} is a long table, with a row for each {some(samples)} and "
        f"{titles[feature]!r}. {_cure(samples, titles[feature], titles[measures[0]])}"
        f"{rest * (len(measures) > 1)}"
    )


def _cure(samples: Sequence[str], feature: str, value: str) -> str:
    def quoted(name: str) -> str:
        is_bare = re.fullmatch(r"(?!(?i:yes|no|on|off|true|false|null)$)[A-Za-z][\w.]*", name)
        return name if is_bare else json.dumps(name, ensure_ascii=False)

    parts, feature, value = list(map(quoted, samples)), quoted(feature), quoted(value)
    sample = f"[{', '.join(parts)}]" if parts[1:] else parts[0]
    setting = f"set input.long: {{sample: {sample}, feature: {feature}, value: {value}}}, or "
    return f"To read it, {for_config(setting)}give --long {','.join(parts)} {feature} {value}."


def _roles(table: Table, keys: dict[int, list[str]], one: int, other: int) -> tuple[int, int]:
    """Tell the samples from the features: by the header, then the names, then their number."""

    def like_samples(j: int) -> tuple[int, int, int]:
        title, names = table.header[j], set(keys[j])
        by_title = (_rank(title, _SAMPLE) < len(_SAMPLE)) - (_rank(title, _FEATURE) < len(_FEATURE))
        return by_title, look_like_samples(names) - look_like_features(names), -len(names)

    return (one, other) if like_samples(one) >= like_samples(other) else (other, one)


def _rank(title: str, patterns: Sequence[str]) -> int:
    matches = (i for i, pattern in enumerate(patterns) if re.fullmatch(pattern, squash(title)))
    return next(matches, len(patterns))


def _are_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in set(cells) if not is_missing_number(cell)]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _follows(cells: Sequence[str], keys: Sequence[Hashable], ignored: Iterable[str] = ()) -> bool:
    """Tell whether each key has one value."""
    kept = set(keys).difference(ignored)
    return sum(key in kept for key, _ in set(zip(keys, cells, strict=True))) == len(kept)


def _names(table: Table, places: Sequence[int]) -> list[str]:
    columns = [table.column(j) for j in places]
    for j, cells in zip(places, columns, strict=True):
        if not all(cells):
            raise CoassignError(
                f"{table.source}, line {table.rows[cells.index('')].line} has no "
                f"{table.header[j]!r}. Fill it in, delete the row, or name another column in "
                f"{called('input.long')}."
            )
    return list(map("_".join, zip(*columns, strict=True)))


def _numbered(names: Sequence[str]) -> tuple[Ints, list[int]]:
    """Number the names as they appear, and give the first row of each."""
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    return codes, np.unique(codes, return_index=True)[1].tolist()


def _repeated(
    table: Table, named: "Long", value: int, sample: str, feature: str, places: tuple[int, int]
) -> CoassignError:
    one, other = (table.rows[i] for i in places)
    cells = enumerate(zip(one.cells(), other.cells(), strict=True))
    apart = [table.header[j] for j, (a, b) in cells if a != b and j != value and table.header[j]]
    hint = (
        f" The rows differ in {some(apart, 8)}. In a config, input.long may list such a column "
        f"too, for the sample or the feature: [{named.feature[0]}, {apart[0]}]."
        if apart
        else ""
    )
    return CoassignError(
        f"{table.source} has two values of {feature!r} for {sample!r}, on lines {one.line} and "
        f"{other.line}. Keep one, or name the sample in "
        f"{called('input.exclude_samples')}.{for_config(hint)}"
    )
