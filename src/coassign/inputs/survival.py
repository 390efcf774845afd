"""Read times of follow-up and their events, and ask wherever the coding could mean two things."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from coassign.arrays import Bools
from coassign.errors import CoassignError, called, count, for_config, some
from coassign.inputs.cells import is_missing_number, is_number, squash
from coassign.inputs.columns import Column, JoinedSheet
from coassign.inputs.entries import matching
from coassign.notes import sheet as say
from coassign.notes.record import Note

if TYPE_CHECKING:
    from coassign.settings.study import Survival

_SETTING = "input.survival"
_TIME, _EVENT, _EVENT_VALUE = (f"{_SETTING}.{key}" for key in ("time", "event", "event_value"))
_HAPPENED = (
    "dead deceased died death event relapse relapsed recurred recurrence progressed progression "
    "recurredprogressed"
)
_DEATHS = ("dead", "deceased", "died", "death")
_CENSORED = (
    "alive living censored censor noevent norelapse norecurrence noprogression diseasefree "
    "progressionfree relapsefree recurrencefree eventfree"
)
_OUTCOMES = dict.fromkeys(_HAPPENED.split(), True) | dict.fromkeys(_CENSORED.split(), False)
_ANSWERS = dict.fromkeys(["1", "true", "t", "yes", "y"], True) | dict.fromkeys(
    ["0", "false", "f", "no", "n"], False
)
# Under such a heading, yes may well mean that nothing happened.
_REVERSED = re.compile(
    r"cens|cnsr|alive|living|survived|survivor|remission|free$|^no|^survival(\d|$)"
)
# Under these, 1 is the event by custom, but a word answers the heading.
_REVERSED_IN_WORDS = re.compile(r"free|surviv(?!.*(event|death))")


_OF_TIME = re.compile(r"day|week|month|year|time|follow|contact|surv|fu$")
_OF_FOLLOW_UP = re.compile(r"follow|contact|last|alive|cens|fu$")
_LOPSIDED, _LEVEL = 0.2, 0.01
"""So large and so certain a difference in the shares without a time is no ordinary gap."""


@dataclass(frozen=True)
class FollowUp:
    """Each sample's time, and whether the event happened then. None is missing."""

    name: str
    time: Sequence[float | None]
    event: Sequence[bool | None]
    adjust_for: Sequence[Column] = ()
    """The covariates of the Cox model."""


def read_survival(
    sheet: JoinedSheet, samples: Sequence[str], columns: Sequence[Column], given: "Survival"
) -> tuple[FollowUp, list[Note]]:
    """Read the events, and take each sample's time from the first of `columns` that is filled."""
    for column in columns:
        if negative := [samples[i] for i in np.flatnonzero(column.values < 0).tolist()]:
            raise CoassignError(
                f"{called(_TIME)}: the column {column.name!r} is negative for {some(negative)}. "
                "Correct these times, or write NA where one is not known."
            )
    filled = zip(*(column.values.tolist() for column in columns), strict=True)
    times = [next((time for time in own if time == time), None) for own in filled]
    texts, notes = sheet.texts(given.event, _EVENT)
    texts = [None if text is None or _is_gap(text) else text for text in texts]
    meanings = _meanings(texts, given.event, given.event_value)
    events = [None if text is None else meanings[text] for text in texts]
    found = FollowUp(" or ".join(given.time), times, events)
    known = [e for t, e in zip(times, events, strict=True) if t is not None and e is not None]
    if not known:
        raise CoassignError(
            f"{called(_SETTING)}: no sample has both a {found.name!r} and a {given.event!r}."
        )
    _refuse_placeholders(found, given.event)
    notes += _lopsided_gaps(found, sheet, given.time)
    _refuse_wrong_order(found, columns)
    return found, [*notes, say.survival(known, len(samples), given.event, meanings)]


def _refuse_placeholders(found: FollowUp, event: str) -> None:
    """Refuse an empty cell that stands for censoring, and a time of 0 that stands for a gap."""
    pairs = [(t, e) for t, e in zip(found.time, found.event, strict=True) if t is not None]
    times = {side: [t for t, e in pairs if e is side] for side in (True, False, None)}
    if len(times[None]) > 1 and not (times[True] and times[False]):
        raise CoassignError(
            f"{called(_EVENT)}: {event!r} is empty for {count(len(times[None]), 'sample')} with a "
            f"time, and no sample {'is censored' if times[True] else 'has an event'}. If an empty "
            "cell means that, write it out, as 0 for censored and 1 for an event. If their "
            "outcome is not known, empty their times too."
        )
    for side, who in ((False, "censored samples"), (True, "samples with an event")):
        if (zeros := times[side].count(0)) > max(1, len(times[side]) / 2):
            raise CoassignError(
                f"{called(_TIME)}: {found.name!r} is 0 for {zeros:,} of the {len(times[side]):,} "
                f"{who}. If 0 stands for no entry, empty those cells, and list the column that "
                "has their times too."
            )


def _lopsided_gaps(found: FollowUp, sheet: JoinedSheet, named: Sequence[str]) -> list[Note]:
    """Refuse to drop most of the censored or of the events, or any that another column has.

    A smaller imbalance, as real follow-up often has, gives a warning.
    """
    lacks = np.array([time is None for time in found.time])
    sides = [np.array([event is side for event in found.event]) for side in (True, False)]
    if not all(side.any() for side in sides):
        return []
    fewer, more = sorted(sides, key=lambda side: lacks[side].mean())
    if lacks[more].mean() - lacks[fewer].mean() < _LOPSIDED:
        return []
    from scipy.stats import fisher_exact

    counts = [(int(lacks[side].sum()), int(side.sum())) for side in (more, fewer)]
    others, are_events = _further_times(sheet, lacks & more, named), more is sides[0]
    is_sure = fisher_exact([(gaps, size - gaps) for gaps, size in counts]).pvalue <= _LEVEL
    if not (is_sure or (lacks[more].all() and (others or more.sum() > 1))):
        return []
    warning = say.lopsided_times(found.name, counts[0], counts[1], are_events)
    if others:
        both = [others[0], *named] if are_events else [*named, others[0]]
        cure = f"The column {others[0]!r} may have their times. If so, " + for_config(
            f"write time: {both}", "copy them into the old analysis's column"
        )
    elif lacks[more].mean() > 0.5:
        cure = "Fill in their times" + for_config(", or list a second column that has them")
    else:
        return [warning]
    raise CoassignError(f"{called(_TIME)}: {warning.text} {cure}.")


def _further_times(sheet: JoinedSheet, lacking: Bools, named: Sequence[str]) -> list[str]:
    """List the columns that could hold the times that are lacking, the likeliest first."""
    scores = {}
    for name in set(sheet.names).difference(named):
        if _OF_TIME.search(squash(name)) and sheet.names.count(name) == 1:
            filled = np.array([is_number(text or "") for text in sheet.texts(name, _SETTING)[0]])
            if filled[lacking].mean() > 0.5 and not re.search("age|birth|^yearof", squash(name)):
                is_likely = bool(_OF_FOLLOW_UP.search(squash(name)))
                scores[name] = (not filled[~lacking].any(), is_likely, name)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _refuse_wrong_order(found: FollowUp, columns: Sequence[Column]) -> None:
    """The dead often have a last follow-up too, which must not pass for the time of death."""
    happened, times = np.array([each is True for each in found.event]), np.array(found.time, float)
    for column in columns[1:]:
        only_of_events = np.isnan(column.values[~happened]).all()
        if only_of_events and (passed_over := int(np.sum(column.values > times))):
            raise CoassignError(
                f"{called(_TIME)}: {column.name!r} is filled only where there was an event, but "
                f"{count(passed_over, 'sample')} would get an earlier time from a column before "
                f"it. The first that is filled counts, so list {column.name!r} first."
            )


def _is_gap(text: str) -> bool:
    """Among events, `none` is more likely an outcome than a gap."""
    return is_missing_number(text) and text.casefold() != "none"


def _meanings(texts: Sequence[str | None], column: str, stated: Sequence[str]) -> dict[str, bool]:
    levels = sorted(set(filter(None, texts)))
    if stated:
        where = f"{called(_EVENT_VALUE)}, column {column!r}"
        events = {level for value in stated for level in matching(value, texts, where)}
        if alike := [each for each in levels if each not in events and _same_event(each, events)]:
            cure = for_config("Add it to event_value", "Spell the event as the old sheet does")
            raise CoassignError(f"{where}: {some(alike)} would count as censored. {cure}.")
        return {level: level in events for level in levels}
    heading, in_words = squash(column), not any(map(is_number, levels))
    is_reversed = bool(
        _REVERSED.search(heading) or (in_words and _REVERSED_IN_WORDS.search(heading))
    )
    found = {level: _meaning(level, is_reversed) for level in levels}
    # A lone 1 is the event of 0/1, but the censoring of 1/2.
    if None in found.values() or list(map(_plain, levels)) == ["1"]:
        likely = [level for level in levels if found[level] and not is_number(level)] or levels[-1:]
        cure = for_config(
            f"Which of them means that the event happened? Say so in {_EVENT_VALUE}, as in "
            f"event_value: {likely}. Every other value then counts as censored.",
            "In the new sheet, write 1 for an event and 0 for none.",
        )
        raise CoassignError(
            f"{called(_EVENT)}: the column {column!r} holds {some(levels, 12)}. {cure}"
        )
    return {level: bool(meaning) for level, meaning in found.items()}


def _same_event(text: str, events: Collection[str | None]) -> bool:
    """A death may well be censored where the event is a relapse, but not where it is a death."""
    return squash(text) in _DEATHS and any(squash(each or "") in _DEATHS for each in events)


def _meaning(text: str, is_reversed: bool) -> bool | None:
    if coded := re.fullmatch(r"([01]) ?: ?(\D.*)", text):
        happened = coded[1] == "1"
        return happened if _OUTCOMES.get(squash(coded[2]), happened) == happened else None
    return _OUTCOMES.get(squash(text), None if is_reversed else _ANSWERS.get(_plain(text)))


def _plain(text: str) -> str:
    return re.sub(r"[.,]0+$", "", text).casefold()
