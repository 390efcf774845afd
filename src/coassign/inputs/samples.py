"""Tell the samples' columns from the annotation beside them, or stop and ask."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby, takewhile

import numpy as np

from coassign.errors import CoassignError, called, some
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

_JUDGED_AT_AN_END = 25


def find_samples(
    grid: Grid, names: dict[int, str], worded: set[int], empty: set[int], listed: Collection[str]
) -> dict[int, str]:
    """Give the samples among `names`. `worded` and `empty` have the places without a number.

    Whatever a sheet has `listed` is a sample. So is a further column that looks like one, which
    the join to the sheet will then refuse.
    """
    if names and all(name in listed for name in names.values()):
        return names
    columns = _Columns(grid, names, worded, empty, listed)
    columns.judge_familiar()
    if grid.axis == "columns" and columns.vouched:
        columns.judge_unlisted()
    elif grid.axis == "columns":
        columns.judge_unfamiliar()
    samples = {i: name for i, name in names.items() if i not in columns.annotation}
    if columns.doubtful and not listed:
        raise _in_doubt(grid, samples, sorted(columns.doubtful))
    if not samples:
        cause = f"{some(names.values(), 12)} look like annotation. If they are samples, list them"
        cause = f"{cause} in a sample sheet" if names else "all are excluded"
        raise CoassignError(f"{grid.source} has no samples left: {cause}.")
    return samples


class _Columns:
    """Sorts columns into `annotation`, the `doubtful`, and the rest, which are samples."""

    def __init__(
        self,
        grid: Grid,
        names: dict[int, str],
        worded: set[int],
        empty: set[int],
        listed: Collection[str],
    ) -> None:
        self._names, self._listed, self._probe = names, listed, Probe(grid, grid.axis)
        self.vouched = [i for i in names if names[i] in listed]
        unlisted = names.keys() - self.vouched
        self.annotation = unlisted & (worded | _before_the_files(grid, names))
        self.doubtful: set[int] = set()
        self._familiar = {i for i in unlisted - self.annotation if is_not_a_sample(names[i])}
        self.annotation |= self._familiar
        self._series = _in_series({i: names[i] for i in names if i not in self.annotation})
        self._numbered = sorted(i for members in self._series for i in members)
        self._alone = names.keys() - self._numbered - self.annotation
        if self.vouched or len(self._numbered) > len(self._alone):
            self.annotation |= empty & self._alone & unlisted
        self._others = sorted(unlisted - self.annotation)
        self._run = max(self._runs(names.keys() - self.annotation), key=len, default=[])
        usual = self._numbered if len(self._numbered) > 2 else self._run
        self._peers = Peers(self._probe, self.vouched or usual)

    def judge_familiar(self) -> None:
        """A name may mislead: `FDR_1` is also a first-degree relative, and `median_1` a nerve."""
        names, peers = self._names, self._peers
        chances = {i for i in self._familiar if is_probability(names[i])}
        improbable = {i for i in chances if (self._probe[i] > 1).any()}
        settled = chances - improbable if chances and peers.exceed_one() else set()
        alike = [i for i in sorted(self._familiar - settled) if not peers.differs_in_kind(i)]
        alike = [i for i in alike if peers.follows(i) is not False]
        # Words such as Start and RT are annotation only beside more of it, or by their values.
        for block in self._runs(() if self.vouched else self.annotation):
            if all(i in self._familiar and could_be_a_sample(names[i]) for i in block):
                self._doubt(i for i in block if i in alike and not peers.stands_out(i))
        for series, run in groupby(alike, lambda i: series_of(re.sub(r"(?i)log\d+", "", names[i]))):
            own = list(run)
            if series and all(names_statistic(names[i]) for i in own):
                self._judge_numbered(own)
            else:
                self._doubt(improbable.intersection(own))
                self._doubt(i for i in own if peers.follows(i) and min(peers.escapes(i)) > 0.2)
        # An average stands for several samples, so as many as there are samples are in doubt.
        means = [i for i in self._familiar & self.annotation if names_average(names[i])]
        if len(means) >= len(self._others) > 2 and not self.vouched:
            self._doubt(means)

    def judge_unlisted(self) -> None:
        """A column that the sheet lacks is annotation, unless its name or values are a sample's."""
        names, peers = self._names, self._peers
        series = {series_of(names[i]) for i in self.vouched} - {""}
        near = set(map(loose, self._listed))
        for i in self._others:
            if series_of(names[i]) in series or loose(names[i]) in near:
                continue
            is_outer = i in self._alone and not self.vouched[0] < i < self.vouched[-1]
            if peers.differs_in_kind(i) or (is_outer and peers.stands_out(i)):
                self.annotation.add(i)

    def judge_unfamiliar(self) -> None:
        """Judge each series, and the other columns near either end, by values and by place."""
        others = self._others
        lone = self._alone.intersection(others[:_JUDGED_AT_AN_END] + others[-_JUDGED_AT_AN_END:])
        if len(self._probe) >= FEWEST_VALUES:
            largest = max(self._series, key=len, default=[])
            first = Peers(self._probe, largest)
            for own in self._series[:_JUDGED_AT_AN_END]:
                # One odd member of a series is only an odd sample.
                if own is not largest and all(map(first.differs_in_kind, own)):
                    self._doubt(own)
            if any(map(self._is_odd, lone)):
                self._judge_lone(lone)
        if len(self._run) > max(2, len(others) / 2):
            self._doubt(self._alone.difference(self._run, self.annotation))

    def _judge_lone(self, lone: set[int]) -> None:
        """Some are no samples. Drop those that plainly are none, and doubt all that may be none."""
        is_clear = 2 * len(self._numbered) > len(self._others)
        if len(self._numbered) < 3:
            # The peers may have been annotation themselves, which samples that agree show up.
            probe = self._probe
            linked = [
                i for i in lone if i - 1 in lone and correlation(probe[i - 1], probe[i]) > 0.5
            ]
            if len(run := max(self._runs(linked), key=len, default=[])) > 1:
                self._peers = Peers(probe, [run[0] - 1, *run])
        peers, are_peers_known = self._peers, len(self._numbered) > 2 or self._peers.agree()
        for i in lone:
            is_unlike = peers.differs_in_kind(i) and not peers.follows(i)
            if is_clear and (is_unlike or (self._is_odd(i) and i not in self._run)):
                self.annotation.add(i)
            elif self._is_odd(i) or (are_peers_known and not peers.follows(i)):
                self.doubtful.add(i)

    def _judge_numbered(self, places: list[int]) -> None:
        """Means stay within the samples' range, and samples leave it on both sides at times."""
        below, above = np.mean([self._peers.escapes(i) for i in places], axis=0)
        if min(below, above) > 0 and below + above > 1 and all(map(self._peers.follows, places)):
            self.annotation.difference_update(places)
        elif below or above or not self._peers.could_show_escapes():
            self._doubt(places)

    def _is_odd(self, place: int) -> bool:
        return self._peers.differs_in_kind(place) or self._peers.stands_out(place)

    def _doubt(self, places: Iterable[int]) -> None:
        self.doubtful.update(places)
        self.annotation -= self.doubtful

    def _runs(self, places: Collection[int]) -> list[list[int]]:
        """Group these columns by which stand side by side."""
        return [list(run) for is_in, run in groupby(self._names, places.__contains__) if is_in]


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
