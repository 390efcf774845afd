"""Find what describes the samples, such as their age, at either end of the features."""

from collections.abc import Collection, Mapping
from itertools import takewhile

from coassign.inputs.sample_names import series_of
from coassign.inputs.vocabulary import (
    ALSO_FEATURES,
    could_be_a_genus,
    describes_samples,
    feature_kind,
    is_taxon,
)

_FEWEST_FEATURES = 15
"""A narrower table is one of measurements, of which an age or a weight may well be one."""
_WIDEST = 200
_NEAR_THE_END = 10
_LEAST_WORDED = 0.2
"""The share of a margin that holds words, for its numbers to be suspected by their place."""


def in_margins(
    features: Mapping[int, str], worded: Collection[int], samples_in: str, are_named: bool
) -> tuple[set[int], set[int]]:
    """Give the places of numbers that are annotation, and of those that may be either.

    Only the ends are searched, since genes are called `run` and `age-1` too. The features
    `are_named` where the header calls the rows genes, analytes or the like.
    """
    places = list(features)
    ends = places[:_WIDEST], places[::-1][:_WIDEST]
    named = {j for end in ends for j in end if describes_samples(features[j])}
    others = [name for j, name in features.items() if j not in named and j not in worded]
    kind = feature_kind(others)
    if not others or (not kind and len(places) - len(worded) < _FEWEST_FEATURES):
        return set(), set()
    usual = kind or series_of(others[len(others) // 2]) or None
    sure: set[int] = set()
    doubtful: set[int] = set()
    for end in ends:
        outer = _beyond_words(end[: len(places) // 2], worded)
        found = _near(end, len(outer), named & set(outer) if are_named and not kind else named)
        doubtful.update(j for j in outer if _form(features[j]) != usual)
        if not (outer or kind) and all(features[j] in ALSO_FEATURES for j in found):
            doubtful, found = doubtful | found, set()
        if kind == "taxon" and samples_in == "rows":
            # QIIME writes the samples' metadata after the taxa.
            outside = takewhile(lambda j: _form(features[j]) != kind, end)
            unlike = {j for j in outside if not is_taxon(features[j])}.difference(found, worded)
            doubtful |= unlike
            if len(unlike) <= _NEAR_THE_END:
                found.update(j for j in unlike if not could_be_a_genus(features[j]))
        sure |= found
    sure.difference_update(worded)
    kept = len(places) - len(worded) - len(sure)
    if not kind and (kept < len(sure) or 3 * kept < 2 * _FEWEST_FEATURES):
        return set(), set()
    return sure, doubtful.difference(sure, worded)


def _form(name: str) -> str:
    return feature_kind([name]) or series_of(name)


def _beyond_words(end: list[int], worded: Collection[int]) -> list[int]:
    """Give the places from the end to the innermost column of words that is near it."""
    depth = words = 0
    for i, place in enumerate(end, start=1):
        words += place in worded
        if place in worded and words >= _LEAST_WORDED * i:
            depth = i
    return end[:depth]


def _near(end: list[int], depth: int, named: Collection[int]) -> set[int]:
    """Give the named places near the end or the words, and those that follow them unbroken."""
    found, reach = set(), depth + _NEAR_THE_END
    for i, place in enumerate(end):
        if i < reach and place in named:
            found.add(place)
            reach = max(reach, i + 2)
    return found
