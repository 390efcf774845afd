"""A colour for each sample: by its cluster, or by a column of the sheet."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import natural
from coassign.inputs.columns import Column
from coassign.report.colours import ABSENT, LEVELS, OTHER, STEPS, Key
from coassign.report.outcome import Outcome
from coassign.report.wording import number

MOST_COLUMNS = 8
_MOST_OUTLINED = 8
_MISSING = Key("missing", ABSENT)


@dataclass(frozen=True)
class Track:
    """The samples' colours, with their legend."""

    name: str
    codes: Ints
    """Each sample's place in the palette."""
    palette: list[str]
    keys: list[Key]
    values: Sequence[Any] = ()
    """What the colours stand for, where that is not the codes."""
    marks: Sequence[str] = ()
    """For each code, what to write on its part of a bar, where that is not the code."""


def cluster_track(outcome: Outcome) -> Track:
    """By the answer's solution. It is named `cluster` only if it is described."""
    labels = outcome.labels(outcome.focus)
    keys = [outcome.key(cluster) for cluster in range(labels.max() + 1)]
    name = "cluster" if outcome.described else "candidate" if outcome.verdict else "derived"
    present = [keys[c] for c in sorted(set(labels.tolist()), key=lambda c: (c == 0, c))]
    squares = [Key(key.label, key.colour) for key in present]
    marks = [outcome.label(cluster) for cluster in range(len(keys))]
    return Track(name, labels, [key.colour for key in keys], squares, marks=marks)


def column_tracks(outcome: Outcome, most: int | None = MOST_COLUMNS) -> list[Track]:
    """Give the columns that have a role. Where there are too many, the suspect ones stay."""
    sheet = outcome.sheet
    relations = {row["column"]: row["relation"] for row in outcome.rows("technical")}
    technical = {**sheet.measures, **sheet.technical}
    compared = {name: each for name, each in technical.items() if relations.get(name) != "skipped"}
    tracks = tracks_of({**sheet.classes, **compared, **sheet.adjusted, **sheet.covariates})
    harmless = (None, "crossed", "skipped")
    return sorted(tracks, key=lambda each: relations.get(each.name) in harmless)[:most]


def first_screen_track(outcome: Outcome) -> Track | None:
    """Give the class that colours the first figure, if one picture can hold it and the answer."""
    crowded = outcome.described and outcome.focus.k > _MOST_OUTLINED
    if not outcome.lead or crowded or (outcome.pattern == "gradient" and not outcome.described):
        return None
    name = outcome.lead["column"]
    return next(iter(tracks_of({name: outcome.sheet.classes[name]})), None)


def tracks_of(columns: Mapping[str, Column]) -> list[Track]:
    """Give a track for each column that has any value."""
    return [
        numeric_track(name, each.values) if each.levels is None else level_track(name, each.texts)
        for name, each in columns.items()
        if any(cell is not None for cell in each.cells)
    ]


def numeric_columns(outcome: Outcome) -> dict[str, Floats]:
    """Give the technical columns that were compared with the clusters as amounts."""
    columns = {**outcome.sheet.measures, **outcome.sheet.technical}
    rows = outcome.rows("technical", type="numeric")
    return {row["column"]: columns[row["column"]].values for row in rows}


def level_track(name: str, values: Sequence[str | None]) -> Track:
    """No palette tells dozens of levels apart, so the rarest share one grey."""
    sizes = Counter(value for value in values if value is not None)
    common = sorted(sizes, key=lambda level: (-sizes[level], natural(level)))
    named = sorted(common[: len(LEVELS)], key=natural)
    keys = [Key(level, colour) for level, colour in zip(named, LEVELS, strict=False)]
    rest = len(sizes) - len(named)
    keys += [Key(common[-1] if rest == 1 else f"{rest:,} other levels", OTHER), _MISSING]
    places = {level: place for place, level in enumerate(named)} | {None: len(named) + 1}
    codes = np.array([places.get(value, len(named)) for value in values])
    return Track(
        name, codes, [key.colour for key in keys], [keys[c] for c in np.unique(codes)], values
    )


def numeric_track(name: str, values: Floats) -> Track:
    """In equal steps from the lowest value to the highest."""
    low, high, missing = np.nanmin(values), np.nanmax(values), np.isnan(values)
    steps = np.digitize(values, np.linspace(low, high, len(STEPS) + 1)[1:-1])
    ramp = map(Key, [*[""] * (len(STEPS) - 1), number(high)], STEPS)
    keys = [Key(number(low), STEPS[0], ""), *ramp, *[_MISSING] * bool(missing.any())]
    return Track(
        name,
        np.where(missing, len(STEPS), steps),
        [*STEPS, ABSENT],
        keys,
        [None if v != v else v for v in values.tolist()],
    )
