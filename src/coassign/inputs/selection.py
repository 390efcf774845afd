"""Tell the samples and the features from the annotation that lies among them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, islice, takewhile

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import clean, is_missing_number, is_number, is_word
from coassign.inputs.controls import marked_as_controls, named_as_controls, says_class
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.margins import in_margins
from coassign.inputs.nesting import says_rank
from coassign.inputs.sample_names import is_file_name
from coassign.inputs.tables import Table
from coassign.inputs.vocabulary import (
    could_be_a_sample,
    describes_samples,
    is_id_column,
    is_not_a_feature,
    is_not_a_sample,
    is_probability,
    is_tally,
    lone_peak_words,
    names_features,
)
from coassign.notes import files as say
from coassign.notes.record import Note
from coassign.notes.sheet import excluded as say_excluded

_FEATURES_JUDGED = 200
_NOT_DETECTED = re.compile(
    r"[<>].*|(?i:n\W?[dqf]\W?|b?[lu]?lo[dq]|b[dq]l|blq|oor.*|(?:below|above) .*(?:lo[dq]|limit).*"
    r"|not.(?:detected|found|quantified)|undete(?:cted|rmined))"
)


@dataclass(frozen=True)
class Selection:
    """Names by their place in the grid."""

    samples: dict[int, str]
    features: dict[int, str]
    metadata: dict[str, dict[int, str]]
    notes: list[Note]
    controls: list[str]
    """The names of the control features, whether or not they were kept."""
    ranks: dict[str, str]
    """Of the taxa, where a column gives them."""


def select(
    grid: Grid,
    samples_in: str,
    excluded: Collection[str],
    in_sheet: Collection[str],
    claimed: Collection[str],
    keeps_controls: bool = False,
) -> Selection:
    """A name `in_sheet` is a sample, however it looks. A `claimed` one is never a feature."""
    names, features_in = grid.names(samples_in), OTHER_AXIS[samples_in]
    known = {*names.values(), *grid.columns.values(), *getattr(grid.cells, "header", ())}
    if absent := [name for name in excluded if name not in known]:
        raise CoassignError(
            f"{called('input.exclude_samples')}: {some(absent)} not found among the samples in "
            f"the matrix's {samples_in}, which are {some(names.values(), 12)}. Names must match "
            "exactly."
        )
    notes = [say_excluded(list(excluded))] if excluded else []
    worded = _worded(grid)
    wanted = {i: name for i, name in names.items() if name not in excluded}
    wells = {
        i: name
        for i, name in wanted.items()
        if i in grid.wells and (grid.wells[i] or name not in in_sheet)
    }
    if wells:
        wanted = {i: name for i, name in wanted.items() if i not in wells}
        notes.append(say.control_wells(len(wells), dict.fromkeys(wells.values())))
    samples = _samples(grid, samples_in, wanted, worded[samples_in], in_sheet)
    if dropped := [name for i, name in wanted.items() if i not in samples]:
        notes.append(say.not_samples(samples_in, dropped))

    features = grid.names(features_in)
    if samples_in == "rows":
        unwanted = set(excluded).difference(names.values())
        features = {j: name for j, name in features.items() if name not in unwanted}
    folded = {clean(name).casefold() for name in claimed}.difference(
        map(str.casefold, grid.metadata)
    )
    labels = {
        j: name
        for j, name in features.items()
        if j in worded[features_in]
        or is_not_a_feature(name)
        or name.casefold() in folded
        or (samples_in == "rows" and is_id_column(name))
    }
    margins = _margins(grid, samples_in, samples, features, worded[features_in], labels)
    labels = {j: name for j, name in features.items() if j in labels or j in margins}
    if labels:
        features = {j: name for j, name in features.items() if j not in labels}
        notes.append(say.not_features(labels.values(), bool(margins)))
    if not features:
        raise CoassignError(f"{grid.source} has no features, only names or totals.")
    offered = {
        j: name for j, name in labels.items() if not is_tally(name) or name.casefold() in folded
    }
    metadata = {name: _texts(grid, samples_in, j, samples) for j, name in offered.items()}
    about = _about_features(grid, samples_in, samples, features)
    marked = [marked_as_controls(title, cells) for title, cells in about if says_class(title)]
    places = named_as_controls(features).union(grid.controls, *marked).intersection(features)
    controls = [features[j] for j in sorted(places)]
    # A table of nothing else is about the controls themselves.
    if 0 < len(places) < len(features) and not keeps_controls:
        features = {j: name for j, name in features.items() if j not in places}
        notes.append(say.dropped_controls(controls))
    stated = next((cells for title, cells in about if says_rank(title)), {})
    ranks = {name: stated[j] for j, name in features.items() if j in stated}
    return Selection(samples, features, metadata | grid.metadata, notes, controls, ranks)


def _margins(
    grid: Grid,
    axis: str,
    samples: dict[int, str],
    features: dict[int, str],
    worded: set[int],
    known: Collection[int],
) -> set[int]:
    """Find further numbers that describe the samples, and refuse those that may be features."""
    if not isinstance(grid.cells, Table) or grid.layout.only_samples:
        return set()
    # A column of one word throughout, or of <LOD and ND, may be a feature that was never measured.
    levels = {j: {*_texts(grid, axis, j, samples).values()} for j in worded.intersection(features)}
    varied = {
        j
        for j, texts in levels.items()
        if len(texts) > 1 and not all(map(_NOT_DETECTED.fullmatch, filter(is_word, texts)))
    }
    are_named = axis == "columns" and names_features(grid.label)
    sure, doubtful = in_margins(features, varied, axis, are_named)
    if names := [features[j] for j in sorted(doubtful.difference(known))]:
        exclude = f", or name them in {called('input.exclude_samples')}"
        remove = "delete them" + exclude * (axis == "rows")
        raise CoassignError(
            f"{grid.source} has {OTHER_AXIS[axis]} that may be annotation, not features, by their "
            f"name or place: {some(names, len(names))}. If they describe the samples, {remove}. "
            "If they are features, move them to the middle of the others."
        )
    return sure.difference(known)


def _about_features(
    grid: Grid, axis: str, samples: dict[int, str], features: dict[int, str]
) -> list[tuple[str, dict[int, str]]]:
    """Give the columns of annotation that may hold the features' classes or ranks."""
    if axis == "rows" or not isinstance(table := grid.cells, Table):
        return []
    return [
        (title, _texts(grid, "rows", j, features))
        for j, title in enumerate(table.header)
        if j not in samples and (says_class(title) or says_rank(title))
    ]


def _samples(
    grid: Grid, axis: str, names: dict[int, str], worded: set[int], in_sheet: Collection[str]
) -> dict[int, str]:
    vouched = set(names.values()) if grid.layout.only_samples else in_sheet
    unlisted = {i: name for i, name in names.items() if name not in vouched}
    suspects = {i for i, name in unlisted.items() if i in worded or is_not_a_sample(name)}
    suspects |= (leading := _before_the_files(grid, axis, names).intersection(unlisted))
    samples = {i: name for i, name in names.items() if i not in suspects}
    doubtful = {i for i in suspects - worded - leading if could_be_a_sample(names[i])}
    if samples and doubtful != suspects:
        doubtful = {i for i in doubtful if i > min(samples) and i - 1 not in suspects}
    if lone := lone_peak_words([names[i] for i in suspects]):
        doubtful |= {i for i in suspects - worded - leading if names[i] in lone}
    runs = [list(run) for apart, run in groupby(names, suspects.__contains__) if not apart]
    longest = max(runs, key=len, default=[])
    if 2 * len(longest) > len(samples) and len(longest) > 2:
        doubtful |= set(samples).difference(longest).intersection(unlisted)
    doubtful |= _unlike_statistics(grid, axis, {i: names[i] for i in suspects - worded}, samples)
    if doubtful:
        raise CoassignError(
            f"{grid.source} has {axis} that may be annotation, not samples, by their name or "
            f"place: {some((names[i] for i in sorted(doubtful)), 20)}. Delete them, or name them "
            f"in {called('input.exclude_samples')}. If they are samples, list them in a sample "
            "sheet."
        )
    if not samples:
        cause = f"{some(names.values(), 12)} look like annotation. If they are samples, list them"
        cause = f"{cause} in a sample sheet" if names else "all are excluded"
        raise CoassignError(f"{grid.source} has no samples left: {cause}.")
    _refuse_unusable_names(grid, axis, samples)
    return samples


def _before_the_files(grid: Grid, axis: str, names: dict[int, str]) -> set[int]:
    """Find annotation of any name: tools write it first, and then a column for each file."""
    if axis == "rows" or not isinstance(table := grid.cells, Table):
        return set()
    leading = set(takewhile(lambda j: not is_file_name(table.header[j]), names))
    files = [j for j in names if j not in leading]
    are_files = len(files) > 2 and all(is_file_name(table.header[j]) for j in files)
    # Without known annotation among them, they may be samples that were renamed.
    return leading if are_files and any(is_not_a_sample(names[j]) for j in leading) else set()


def _unlike_statistics(
    grid: Grid, axis: str, suspects: dict[int, str], samples: dict[int, str]
) -> set[int]:
    """A name may mislead: `FDR_1` is also a first-degree relative, and `median_1` a nerve."""
    features = dict(islice(grid.names(OTHER_AXIS[axis]).items(), _FEATURES_JUDGED))

    def within_0_and_1(place: int) -> bool:
        texts = _texts(grid, OTHER_AXIS[axis], place, features).values()
        return all(0 <= float(text.replace(",", ".")) <= 1 for text in texts if is_number(text))

    stems = {i: re.sub(r"[\W_]*\d+$", "", name).casefold() for i, name in suspects.items()}
    series = Counter(stems[i] for i in suspects if suspects[i][-1:].isdigit())
    found = set()
    for i, name in suspects.items():
        like_replicates = series[stems[i]] > 2
        if not is_probability(name):
            is_unlike = like_replicates and stems[i] in ("mean", "median", "average", "total")
        elif like_replicates and samples and within_0_and_1(min(samples)):
            is_unlike = True
        else:
            is_unlike = not within_0_and_1(i)
        if is_unlike:
            found.add(i)
    return found


def name_the_rest(
    grid: Grid, axis: str, samples: dict[int, str], excluded: Collection[str], notes: list[Note]
) -> list[Note]:
    """Name whatever could be a sample, is not one, and is in no note, whichever step dropped it.

    This goes by the file's own cells, so that no reader can lose a sample without a word.
    """
    table, offered = grid.cells, grid.names(axis)
    everything = dict(offered)
    if not isinstance(table, Table):
        if len(offered) != (size := table.shape[axis == "columns"]):
            raise CoassignError(f"{grid.source} has {len(offered):,} names for {size:,} samples.")
    elif axis == "columns" and len(table.header) > len(offered) + 1:
        top = {i: table.rows[i].cells() for i in islice(grid.rows, _FEATURES_JUDGED)}
        # Other sets of values of the same samples, such as `iBAQ S1`, lose no sample.
        ways = (offered, *grid.other_names)
        known = {_words(name) for way in ways for name in way.values()}
        for j, name in enumerate(table.header):
            is_other = name and j not in offered and known.isdisjoint(_ends(_words(name)))
            if is_other and any(is_number(top[i][j]) and top[i][j] != grid.rows[i] for i in top):
                everything[j] = name
    said = " ".join(note.text for note in notes)
    rest = [
        name
        for i, name in sorted(everything.items())
        if i not in samples and name not in excluded and repr(name) not in said
    ]
    return [say.not_in_layout(axis, rest, grid.layout.name)] if rest else []


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", re.sub(r"___\d$", "", name)))


def _ends(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [part for n in range(1, len(words)) for part in (words[:n], words[n:])]


def _refuse_unusable_names(grid: Grid, axis: str, samples: dict[int, str]) -> None:
    for i, name in samples.items():
        if not name:
            raise CoassignError(f"{grid.source}: the sample in {grid.place(axis, i)} has no name.")
    name, times = Counter(samples.values()).most_common(1)[0]
    if times > 1:
        places = [grid.place(axis, i) for i, other in samples.items() if other == name]
        turn = f" If the samples are in the {OTHER_AXIS[axis]}, set {called('input.samples_in')}."
        hint = "" if grid.layout.samples_in else turn
        raise CoassignError(
            f"{grid.source}: the sample name {name!r} is used {times} times, first in {places[0]} "
            f"and {places[1]}. Give each sample its own name.{hint}"
        )


def _worded(grid: Grid) -> dict[str, set[int]]:
    """Find the first rows, and any columns, that hold words and not a single number."""
    found: dict[str, set[int]] = {"rows": set(), "columns": set()}
    if not isinstance(grid.cells, Table):
        return found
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
    return found


def _texts(grid: Grid, samples_in: str, place: int, samples: dict[int, str]) -> dict[int, str]:
    if not isinstance(grid.cells, Table):
        line = grid.cells[:, [place]] if samples_in == "rows" else grid.cells[[place]]
        values = (line.toarray() if hasattr(line, "toarray") else line).ravel()
        return {i: f"{values[i]:.15g}" for i in samples}
    if samples_in == "rows":
        return {i: grid.cells.rows[i].cell(place) for i in samples}
    cells = grid.cells.rows[place].cells()
    return {j: cells[j] for j in samples}
