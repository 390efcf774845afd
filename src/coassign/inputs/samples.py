"""Tell the samples' columns from the annotation beside them, or stop and ask.

A column of numbers is dropped where its values and its name agree that it is no sample. Where only
one of the two says so, it is in doubt.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby, takewhile
from typing import Literal, TypeAlias

import numpy as np

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.families import labelled
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.patterns import offer, selecting
from coassign.inputs.probe import FEWEST_VALUES, Peers, Probe, correlation
from coassign.inputs.sample_names import is_file_name, loose, series_of
from coassign.inputs.vocabulary import (
    could_be_a_sample,
    is_not_a_sample,
    is_probability,
    names_average,
    names_statistic,
)

Roles: TypeAlias = dict[int, Literal["annotation", "doubtful"]]
"""Of the columns that are not plainly samples."""
_JUDGED_AT_AN_END = 25
_ONE_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_PLACE = re.compile("(?:chr|seqname).*start(?:end|stop)")


def find_samples(
    grid: Grid, names: dict[int, str], worded: set[int], empty: set[int], listed: Collection[str]
) -> dict[int, str]:
    """Give the samples among `names`. `worded` and `empty` have the places without a number.

    Whatever a sheet has `listed` is a sample. So is a further column that is in doubt, which the
    join to the sheet will then refuse.
    """
    vouched = [i for i in names if names[i] in listed]
    if names and len(vouched) == len(names):
        return names
    probe, unlisted = Probe(grid, grid.axis), names.keys() - vouched
    roles: Roles = dict.fromkeys(unlisted & (worded | _before_the_files(grid, names)), "annotation")
    roles |= dict.fromkeys(unlisted & _coordinates(names), "annotation")
    familiar = {i for i in unlisted - roles.keys() if is_not_a_sample(names[i])}
    others = {i: name for i, name in names.items() if i not in roles and i not in familiar}
    series = _in_series(others)
    numbered = sorted(i for members in series for i in members)
    if vouched or 2 * len(numbered) > len(others):
        roles |= dict.fromkeys((empty & unlisted).difference(numbered), "annotation")
    run = max(_runs(names, others.keys() - roles), key=len, default=[])
    peers = Peers(probe, vouched or (numbered if len(numbered) > 2 else run))
    others = {i: name for i, name in others.items() if i in unlisted and i not in roles}
    roles |= _of_familiar({i: names[i] for i in sorted(familiar)}, peers)
    # An average stands for several samples, so as many as there are samples are in doubt.
    means = [i for i in familiar & roles.keys() if names_average(names[i])]
    if len(means) >= len(others) > 2 and not vouched:
        roles |= dict.fromkeys(means, "doubtful")
    if grid.axis == "columns" and vouched:
        roles |= _of_unlisted(others, {i: names[i] for i in vouched}, listed, peers)
    elif grid.axis == "columns":
        roles |= _of_unfamiliar(others, series, run, peers)

    samples = {i: name for i, name in names.items() if roles.get(i) != "annotation"}
    if not listed and (doubtful := [i for i in samples if i in roles]):
        raise _in_doubt(grid, samples, doubtful)
    if not samples:
        cause = f"{some(names.values(), 12)} look like annotation. If they are samples, list them"
        cause = f"{cause} in a sample sheet" if names else "all are excluded"
        raise CoassignError(f"{grid.source} has no samples left: {cause}.")
    return samples


def _of_familiar(names: Mapping[int, str], peers: Peers) -> Roles:
    """A name may mislead: `MZ` is also a twin, `FDR_1` a relative, and `median_1` a nerve."""
    roles: Roles = dict.fromkeys(names, "annotation")
    numbered = defaultdict(list)
    for i, name in names.items():
        if peers.differs_in_kind(i) or (is_probability(name) and peers.exceed_one_but_for(i)):
            continue
        if peers.follows(i) is False and not names_average(name):
            continue
        could_be_alike = _ONE_WORD.fullmatch(name) or names_average(name)
        if names_statistic(name) and (series := series_of(re.sub(r"(?i)log\d+", "", name))):
            numbered[series].append(i)
        elif could_be_a_sample(name) and not peers.stands_out(i):
            roles[i] = "doubtful"
        elif peers.follows(i) or (could_be_alike and peers.could_show_escapes()):
            is_alike = min(peers.escapes(i)) > 0.2 and not peers.stands_out(i)
            roles[i] = "doubtful" if is_alike else "annotation"
    for members in numbered.values():
        # Means stay within the samples' range, and samples leave it on both sides at times.
        below, above = np.mean([peers.escapes(i) for i in members], axis=0)
        if min(below, above) > 0 and below + above > 1 and all(map(peers.follows, members)):
            roles = {i: role for i, role in roles.items() if i not in members}
        elif below or above or not peers.could_show_escapes():
            roles |= dict.fromkeys(members, "doubtful")
    return roles


def _of_unlisted(
    others: Mapping[int, str], vouched: Mapping[int, str], listed: Collection[str], peers: Peers
) -> Roles:
    """A column that the sheet lacks is annotation, unless its name or its values are a sample's."""
    series, near = set(map(series_of, vouched.values())) - {""}, set(map(loose, listed))
    among = set(range(min(vouched), max(vouched))).union(*_in_series(others))
    return {
        i: "annotation"
        for i, name in others.items()
        if series_of(name) not in series and loose(name) not in near
        if peers.differs_in_kind(i) or (i not in among and peers.stands_out(i))
    }


def _of_unfamiliar(
    others: Mapping[int, str], series: list[list[int]], run: list[int], peers: Peers
) -> Roles:
    """Judge each series, and the lone columns near either end, by their values and their place."""
    probe, places = peers.probe, list(others)
    alone = set(places).difference(*series)
    roles: Roles = dict.fromkeys(
        alone.difference(run) if len(run) > max(2, len(places) / 2) else (), "doubtful"
    )
    if len(probe) < FEWEST_VALUES:
        return roles
    first = Peers(probe, max(series, key=len, default=[]))
    for members in series[:_JUDGED_AT_AN_END]:
        # One odd member of a series is only an odd sample.
        if all(map(first.differs_in_kind, members)):
            roles |= dict.fromkeys(members, "doubtful")
    ends = sorted(alone.intersection(places[:_JUDGED_AT_AN_END] + places[-_JUDGED_AT_AN_END:]))
    if not any(map(peers.is_unlike, ends)):
        return roles
    if len(places) - len(alone) < 3:
        # The peers may have been annotation themselves, which samples that agree show up.
        linked = [i for i in ends if i - 1 in ends and correlation(probe[i - 1], probe[i]) > 0.5]
        if len(agreeing := max(_runs(ends, linked), key=len, default=[])) > 1:
            peers = Peers(probe, [agreeing[0] - 1, *agreeing])
    are_peers_known = len(places) - len(alone) > 2 or peers.agree()
    for i in ends:
        is_apart = i not in run or (peers.differs_in_kind(i) and not peers.follows(i))
        if peers.is_unlike(i) and is_apart and 2 * len(alone) < len(places):
            roles[i] = "annotation"
        elif peers.is_unlike(i) or (are_peers_known and not peers.follows(i)):
            roles[i] = "doubtful"
    return roles


def _runs(places: Iterable[int], among: Collection[int]) -> list[list[int]]:
    """Group some of these places by which stand side by side."""
    return [list(run) for is_in, run in groupby(places, among.__contains__) if is_in]


def _in_series(names: Mapping[int, str]) -> list[list[int]]:
    """Group the columns that are numbered alike, or else that have one measure in their names."""
    keys = {i: series_of(name) for i, name in names.items()}
    if "" in keys.values():
        measured = labelled(names)
        if 2 * sum(not keys[i] for i in measured) > len(measured):
            keys |= dict.fromkeys(measured, "measured")
    members = defaultdict(list)
    for i, key in keys.items():
        members[key].append(i)
    return [own for key, own in members.items() if key and own[1:]]


def _coordinates(names: Mapping[int, str]) -> set[int]:
    """Start and End may be time points too, but not where they follow a chromosome."""
    triples = ((i, squash("".join(names.get(i + j, "") for j in range(3)))) for i in names)
    return {i + j for i, text in triples if _PLACE.fullmatch(text) for j in range(3)}


def _before_the_files(grid: Grid, names: dict[int, str]) -> set[int]:
    """Find annotation of any name: tools write it first, and then a column for each file."""
    if grid.axis == "rows" or not (table := grid.table):
        return set()
    leading = set(takewhile(lambda j: not is_file_name(table.header[j]), names))
    files = [j for j in names if j not in leading]
    are_files = len(files) > 2 and all(is_file_name(table.header[j]) for j in files)
    # Without known annotation among them, they may be samples that were renamed.
    return leading if are_files and any(is_not_a_sample(names[j]) for j in leading) else set()


def _in_doubt(grid: Grid, samples: Mapping[int, str], doubtful: list[int]) -> CoassignError:
    sure = [i for i in samples if i not in doubtful]
    sets = [each for each in (sure, list(samples), doubtful) if len(each) > 1] or [list(samples)]
    written = dict.fromkeys(tuple(grid.written(each)) for each in sets)
    choices = [(selecting(each, grid.numbers_beside(each)), each) for each in written]
    turn = f"If the samples are the {OTHER_AXIS[grid.axis]}, set {called('input.samples_in')}. "
    return CoassignError(
        f"{grid.source} has {grid.axis} that may be annotation, not samples, by their name, place "
        f"or values: {some((samples[i] for i in doubtful), len(doubtful))}. "
        f"{'' if grid.layout.samples_in else turn}To say which {grid.axis} are samples, list them "
        f"in a sample sheet, name the others in {called('input.exclude_samples')}, or give "
        f"{offer(choices)}"
    )
