"""Tell the samples' columns from the annotation beside them, or stop and ask."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from itertools import groupby, takewhile
from typing import Literal

import numpy as np

from coassign.errors import CoassignError, called, some
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.patterns import offer, selecting
from coassign.inputs.probe import FEWEST_VALUES, Peers, Probe
from coassign.inputs.sample_names import is_file_name, loose
from coassign.inputs.vocabulary import (
    could_be_a_sample,
    is_not_a_sample,
    is_probability,
    names_average,
    names_statistic,
)

_Role = Literal["sample", "annotation", "doubtful"]
_JUDGED_AT_AN_END = 25
_NUMBERED = re.compile(r"([^\W\d_]*+)\D*\d")


def find_samples(
    grid: Grid, names: dict[int, str], worded: set[int], empty: set[int], listed: Collection[str]
) -> dict[int, str]:
    """Give the samples among `names`. `worded` and `empty` have the places without a number.

    Whatever a sheet has `listed` is a sample. So is a further column that looks like one, which
    the join to the sheet will then refuse.
    """
    vouched = [i for i, name in names.items() if name in listed]
    unlisted = {i: name for i, name in names.items() if name not in listed}
    if vouched and not unlisted:
        return names
    series = {i: _series(name) for i, name in names.items()}
    sizes = Counter(series.values())
    alone = {i for i, own in series.items() if not own or sizes[own] == 1}
    apart = unlisted.keys() & worded | _before_the_files(grid, names).intersection(unlisted)
    familiar = {i for i in unlisted.keys() - apart if is_not_a_sample(names[i])}
    rest = [i for i in names if i not in apart and i not in familiar]
    if vouched or 2 * len(alone.intersection(rest)) < len(rest):
        apart |= empty & alone & unlisted.keys()
    runs = groupby(names, (apart | familiar).__contains__)
    core = vouched or max(
        (list(run) for is_apart, run in runs if not is_apart), key=len, default=[]
    )
    probe = Probe(grid, grid.axis)
    peers = Peers(probe, core)

    roles = dict.fromkeys(apart, "annotation") | _of_familiar(names, familiar, probe, peers)
    for _, run in groupby(names, familiar.union(apart).__contains__):
        block = list(run)
        # Words such as Start and RT are annotation only beside more of it, or by their values.
        is_weak = all(i in familiar and could_be_a_sample(names[i]) for i in block)
        if is_weak and not vouched:
            alike = [i for i in block if not (peers.differs_in_kind(i) or peers.stands_out(i))]
            roles |= dict.fromkeys(alike, "doubtful")
    others = [i for i in unlisted if i not in roles]
    if grid.axis == "columns" and vouched:
        roles |= _beside_listed(names, others, core, alone, peers, listed)
    elif grid.axis == "columns":
        roles |= _of_unfamiliar(
            {i: series[i] for i in others}, core, alone, peers, len(probe) >= FEWEST_VALUES
        )

    # An average stands for several samples. As many as there are samples may be the measurements.
    means = [i for i in familiar if roles[i] == "annotation" and names_average(names[i])]
    if len(means) >= len(others) > 2 and not vouched:
        roles |= dict.fromkeys(means, "doubtful")

    samples = {i: name for i, name in names.items() if roles.get(i) != "annotation"}
    if not vouched and (doubtful := [i for i in samples if roles.get(i) == "doubtful"]):
        raise _in_doubt(grid, samples, doubtful)
    if not samples:
        cause = f"{some(names.values(), 12)} look like annotation. If they are samples, list them"
        cause = f"{cause} in a sample sheet" if names else "all are excluded"
        raise CoassignError(f"{grid.source} has no samples left: {cause}.")
    return samples


def _series(name: str) -> str:
    """Give what the names of a numbered series share, such as `wt#`; empty without a number."""
    return f"{match[1]}#" if (match := _NUMBERED.match(name.casefold())) else ""


def _before_the_files(grid: Grid, names: dict[int, str]) -> set[int]:
    """Find annotation of any name: tools write it first, and then a column for each file."""
    if grid.axis == "rows" or not (table := grid.table):
        return set()
    leading = set(takewhile(lambda j: not is_file_name(table.header[j]), names))
    files = [j for j in names if j not in leading]
    are_files = len(files) > 2 and all(is_file_name(table.header[j]) for j in files)
    # Without known annotation among them, they may be samples that were renamed.
    return leading if are_files and any(is_not_a_sample(names[j]) for j in leading) else set()


def _of_familiar(
    names: Mapping[int, str], places: set[int], probe: Probe, peers: Peers
) -> dict[int, _Role]:
    """A name may mislead: `FDR_1` is also a first-degree relative, and `median_1` a nerve."""
    roles: dict[int, _Role] = dict.fromkeys(places, "annotation")
    chances = {i for i in places if is_probability(names[i])}
    improbable = {i for i in chances if (probe[i] > 1).any()}
    settled = chances - improbable if chances and peers.exceed_one() else set()
    alike = sorted(i for i in places - settled if not peers.differs_in_kind(i))
    for series, members in groupby(alike, lambda i: _series(re.sub(r"(?i)log\d+", "", names[i]))):
        own = [i for i in members if peers.follows(i) is not False]
        following = [i for i in own if peers.follows(i)]
        are_numbered = series and all(names_statistic(names[i]) for i in own)
        if own and are_numbered:
            below, above = np.mean([peers.escapes(i) for i in own], axis=0)
            if below or above or not peers.could_show_escapes():
                is_sure = following == own and min(below, above) > 0 and below + above > 1
                roles |= dict.fromkeys(own, "sample" if is_sure else "doubtful")
        else:
            varied = [i for i in following if min(peers.escapes(i)) > 0.2]
            roles |= dict.fromkeys([*improbable.intersection(own), *varied], "doubtful")
    return roles


def _beside_listed(
    names: Mapping[int, str],
    places: list[int],
    core: list[int],
    alone: set[int],
    peers: Peers,
    listed: Collection[str],
) -> dict[int, _Role]:
    """A column that the sheet lacks is annotation, unless its name or its values are a sample's."""
    series, near = {_series(names[i]) for i in core} - {""}, set(map(loose, listed))
    odd = [i for i in places if _series(names[i]) not in series and loose(names[i]) not in near]
    outer = {i for i in alone if not core[0] < i < core[-1]}
    unlike = (i for i in odd if peers.differs_in_kind(i) or (i in outer and peers.stands_out(i)))
    return dict.fromkeys(unlike, "annotation")


def _of_unfamiliar(
    series: Mapping[int, str], core: list[int], alone: set[int], peers: Peers, has_values: bool
) -> dict[int, _Role]:
    """Judge the columns at either end by their values, and by lying outside the main run."""
    places, inside = list(series), set(core)
    is_main = len(core) > 2 and 2 * len(core) > len(places)
    are_series = 2 * len(inside - alone) > len(core)
    ends = places[:_JUDGED_AT_AN_END] + places[-_JUDGED_AT_AN_END:]
    members = defaultdict(list)
    for i in places:
        members[series[i]].append(i)

    @cache
    def is_odd(name: str) -> bool:
        """One odd member of a series is an odd sample."""
        is_one_of_several = has_values and len(members) > 1
        return is_one_of_several and all(map(peers.differs_in_kind, members[name]))

    roles: dict[int, _Role] = {}
    for i in dict.fromkeys(ends):
        if i not in alone:
            if is_odd(series[i]):
                roles |= dict.fromkeys(members[series[i]], "doubtful")
        elif has_values and (peers.differs_in_kind(i) or peers.stands_out(i)):
            is_plain = i not in inside or (peers.differs_in_kind(i) and not peers.follows(i))
            roles[i] = "annotation" if is_plain and are_series else "doubtful"
        elif is_main and i not in inside:
            roles[i] = "doubtful"
    return roles


def _in_doubt(grid: Grid, samples: Mapping[int, str], doubtful: list[int]) -> CoassignError:
    sure = [i for i in samples if i not in doubtful]
    sets = [each for each in (sure, list(samples), doubtful) if len(each) > 1] or [list(samples)]
    written = [tuple(grid.written(each)) for each in sets]
    choices = [
        (selecting(each, grid.numbers_beside(each)), each) for each in dict.fromkeys(written)
    ]
    turn = f"If the samples are the {OTHER_AXIS[grid.axis]}, set {called('input.samples_in')}. "
    return CoassignError(
        f"{grid.source} has {grid.axis} that may be annotation, not samples, by their name, place "
        f"or values: {some((samples[i] for i in doubtful), 20)}. "
        f"{'' if grid.layout.samples_in else turn}To say which {grid.axis} are samples, list "
        f"them in a sample sheet, name the others in {called('input.exclude_samples')}, or give "
        f"{offer(choices)}"
    )
