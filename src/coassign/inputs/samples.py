"""Tell the samples' columns from the annotation beside them, or stop and ask.

A column of numbers is dropped where its values and its name agree that it is no sample. Where only
one of the two says so, it is in doubt.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, groupby, takewhile
from typing import Literal, TypeAlias

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.families import by_affix
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.layers import measure_rank
from coassign.inputs.patterns import offer, selecting
from coassign.inputs.probe import FEWEST_VALUES, Item, Peers, Probe, correlation
from coassign.inputs.sample_names import is_file_name, loose, series_of, unnumbered
from coassign.inputs.vocabulary import (
    could_be_a_sample,
    is_not_a_sample,
    is_probability,
    names_average,
    names_statistic,
)

Role: TypeAlias = Literal["sample", "annotation", "doubtful"]
Groups: TypeAlias = list[list[int]]
_JUDGED_AT_AN_END = 25


def find_samples(grid: Grid, names: dict[int, str], listed: Collection[str]) -> dict[int, str]:
    """Give the samples among `names`.

    Whatever a sheet has `listed` is a sample. So is a further column that is in doubt, which the
    join to the sheet will then refuse.
    """
    vouched = [i for i in names if names[i] in listed]
    if len(vouched) == len(names):
        return names
    # S9 is a sample if S1 is, whatever its values.
    shapes = {unnumbered(names[i]) for i in vouched}
    roles: dict[int, Role] = {i: "sample" for i in names if unnumbered(names[i]) in shapes}
    placed = _by_place(grid, names).union(grid.worded[grid.axis], roles)
    familiar = {i: name for i, name in names.items() if i not in placed and is_not_a_sample(name)}
    others = {i: name for i, name in names.items() if i not in placed and i not in familiar}
    probe, groups = Probe(grid), _in_series(others, grid.titles)
    numbered = sorted(i for group in groups if group[1:] for i in group)
    are_numbered = 2 * len(numbered) > len(others)
    if grid.axis == "columns" and (vouched or are_numbered):
        groups = [group for group in groups if group[1:] or not probe.is_empty(group[0])]
    roles |= dict.fromkeys(kept := set(chain(*groups)), "sample")
    run = _longest_run(names, kept)
    peers = Peers(probe, vouched or (numbered if numbered[2:] else run))

    for group in _in_series(familiar):
        roles |= dict.fromkeys(group, _of_familiar(names[group[0]], group, peers))
    # An average stands for several samples, so as many as there are samples are in doubt.
    means = [i for i in familiar if names_average(names[i]) and roles[i] == "annotation"]
    if len(means) >= len(peers.places) > 2 and not vouched:
        roles |= dict.fromkeys(means, "doubtful")
    if grid.axis == "columns" and vouched:
        roles |= _of_unlisted(grid, names, groups, listed, peers)
    elif grid.axis == "columns":
        roles |= _of_unfamiliar(groups, run, are_numbered, peers)

    samples = {i: name for i, name in names.items() if roles.get(i, "annotation") != "annotation"}
    if not listed and (doubtful := [i for i in samples if roles[i] == "doubtful"]):
        raise _in_doubt(grid, samples, doubtful, peers)
    return samples


def _of_familiar(name: str, group: list[int], peers: Peers) -> Role:
    """A name may mislead: `MZ` is also a twin, `FDR_1` a relative, and `median_1` a nerve."""
    are_chances = is_probability(name) and not (peers.probe.block(group) > 1).any()
    if all(map(peers.differs_in_kind, group)) or (are_chances and (peers.values > 1).any()):
        return "annotation"
    follow, is_average = set(map(peers.follows, group)), names_average(name)
    if follow == {False} and not is_average:
        return "annotation"
    escapes = peers.escapes(group)
    if names_statistic(name) and _series(name):
        # Means stay within the samples' range, and samples leave it on both sides at times.
        if all(escapes) and sum(escapes) > 1 and follow == {True}:
            return "sample"
        return "doubtful" if any(escapes) or not escapes else "annotation"
    is_plausible = is_average or follow == {True} or re.fullmatch("[A-Z]?[a-z]+|[A-Z]+", name)
    is_alike = could_be_a_sample(name) or (is_plausible and min(escapes, default=0) > 0.2)
    return "doubtful" if is_alike and not peers.stands_out(group[0]) else "annotation"


def _of_unlisted(
    grid: Grid, names: dict[int, str], groups: Groups, listed: Collection[str], peers: Peers
) -> dict[int, Role]:
    """A column that the sheet lacks is annotation, unless its name or its values are a sample's."""
    series, near = {_series(names[i]) for i in peers.places} - {""}, set(map(loose, listed))
    roles: dict[int, Role] = {}
    alone = {group[0] for group in groups if not group[1:]}
    for i in chain(*groups):
        # It may stand between samples, or have had their prefix or suffix.
        is_among = peers.places[0] < i < peers.places[-1] or grid.written([i]) != [names[i]]
        is_odd = i in alone and not is_among and peers.stands_out(i)
        is_unlike = is_odd or peers.differs_in_kind(i)
        if is_unlike and _series(names[i]) not in series and loose(names[i]) not in near:
            roles[i] = "annotation"
    return roles


def _of_unfamiliar(
    groups: Groups, run: list[int], are_numbered: bool, peers: Peers
) -> dict[int, Role]:
    """Judge the columns near either end, and any that stand apart from the longest `run`.

    Only beside samples that `are_numbered` is it plain that a lone, unlike column is none.
    """
    roles: dict[int, Role] = {}
    ends, alone = _ends(groups), [group[0] for group in groups if not group[1:]]
    if len(run) > max(2, sum(map(len, groups)) / 2):
        roles |= dict.fromkeys(set(alone).difference(run), "doubtful")
    if len(peers.probe) < FEWEST_VALUES:
        return roles
    largest = Peers(peers.probe, max(groups, key=len, default=[]))
    for group in ends:
        # One odd member of a series is only an odd sample.
        if group[1:] and all(map(largest.differs_in_kind, group)):
            roles |= dict.fromkeys(group, "doubtful")
    judged = [group[0] for group in ends if not group[1:]]
    if not any(peers.differs_in_kind(i) or peers.stands_out(i) for i in judged):
        return roles
    if is_guess := peers.places == run:
        # The peers may have been annotation themselves, which samples that agree show up.
        probe, pairs = peers.probe, (i for i in judged if i - 1 in judged)
        linked = [i for i in pairs if correlation(probe[i - 1], probe[i]) > 0.5]
        if (most := _longest_run(judged, linked))[1:]:
            peers = Peers(probe, [most[0] - 1, *most])
    for i in judged:
        is_other_kind, follows = peers.differs_in_kind(i), peers.follows(i)
        is_unlike = is_other_kind or peers.stands_out(i)
        if is_unlike and are_numbered and (i not in run or (is_other_kind and not follows)):
            roles[i] = "annotation"
        # Where there is some annotation, there may be more that is harder to see.
        elif is_unlike or (not follows and (peers.agree or not is_guess)):
            roles[i] = "doubtful"
    return roles


def _ends(items: list[Item]) -> list[Item]:
    return items[:_JUDGED_AT_AN_END] + items[_JUDGED_AT_AN_END:][-_JUDGED_AT_AN_END:]


def _longest_run(places: Iterable[int], among: Collection[int]) -> list[int]:
    """Give the most of these places that stand side by side."""
    runs = (list(run) for is_in, run in groupby(places, among.__contains__) if is_in)
    return max(runs, key=len, default=[])


def _series(name: str) -> str:
    """The base of a logarithm numbers nothing."""
    return series_of(name.lower().replace("log2", "").replace("log10", ""))


def _in_series(names: Mapping[int, str], titles: Sequence[str] = ()) -> Groups:
    """Group the columns that are numbered alike, or else name one measure or kind of file."""
    keys = {i: _series(name) for i, name in names.items()}
    for affix, own in by_affix({i: titles[i] for i in names if titles and not keys[i]}).items():
        if len(own) > 2 and (measure_rank(affix.label) >= 0 or is_file_name(affix.suffix)):
            keys |= dict.fromkeys(own, affix.label)
    groups = defaultdict(list)
    for i, key in keys.items():
        groups[key or i].append(i)
    return list(groups.values())


def _by_place(grid: Grid, names: dict[int, str]) -> set[int]:
    """Find annotation of any name that a tool wrote before its column for each file.

    Start and End may be time points too, but not where they follow a chromosome.
    """
    if not (titles := grid.titles):
        return set()
    leading = set(takewhile(lambda j: not is_file_name(titles[j]), names))
    files = [titles[j] for j in names if j not in leading]
    # Without known annotation among them, they may be samples that were renamed.
    has_annotation = files[2:] and any(is_not_a_sample(names[j]) for j in leading)
    if has_annotation and all(map(is_file_name, files)):
        return leading
    triples = ((j, squash("".join(titles[j : j + 3]))) for j in _ends(list(names)))
    starts = (j for j, text in triples if re.fullmatch("(?:chr|seqname).*start(?:end|stop)", text))
    return {j + step for j in starts for step in range(3)}


def _in_doubt(
    grid: Grid, samples: Mapping[int, str], doubtful: list[int], peers: Peers
) -> CoassignError:
    unlike = {i for i in doubtful if peers.differs_in_kind(i) or peers.stands_out(i)}
    sets = [[i for i in samples if i not in out] for out in (set(doubtful), unlike, ())]
    written = dict.fromkeys(tuple(grid.written(each)) for each in (*sets, doubtful) if each[1:])
    choices = [(selecting(each, grid.numbers_beside(each)), each) for each in written]
    turn = f"If the samples are the {OTHER_AXIS[grid.axis]}, set {called('input.samples_in')}. "
    return CoassignError(
        f"{grid.source} has {grid.axis} that may be annotation, not samples, by their name, place "
        f"or values: {some((samples[i] for i in doubtful), len(doubtful))}. "
        f"{'' if grid.layout.samples_in else turn}To say which {grid.axis} are samples, list them "
        f"in a sample sheet, name the others in {called('input.exclude_samples')}, or give "
        f"{offer(choices or [('.*', samples.values())])}"
    )
