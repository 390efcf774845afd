"""Stop a run in which `report.clusters` would give a name or a colour to other samples.

A cluster's number is its rank by size, so a small change can give it to other samples.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from coassign.changes.answers import clusters_in, published_in
from coassign.changes.matching import Matching
from coassign.errors import CoassignError
from coassign.notes import settings as say
from coassign.notes.record import Note


def code_of(samples: Iterable[str]) -> str:
    """Give the value of the setting `members` that stands for just these samples."""
    names = sorted(samples)
    return f"n{len(names)}-{sha256(repr(names).encode()).hexdigest()[:8]}"


class Naming:
    """The clusters that are about to be published, beside those that they replace."""

    def __init__(self, table: Path, config: Mapping[str, Any], last: Path) -> None:
        self._now, self._last = clusters_in(table, config), published_in(last)[1]
        self._looks, self._labels = config["report"]["clusters"], self._now.labels

    def check(self) -> None:
        """Refuse a name or a colour that would leave its samples, and give the config to write."""
        goals = {number: self._goal(number) for number in self._labels}
        exists = self._now.numbers
        strays = [n for n, goal in goals.items() if goal != n and (goal or n in exists)]
        if not strays:
            return
        # A label that the last results lack needs its samples' code, or it would be refused again.
        followed = {
            goal: self._look(n, None if self._last.bearing(self._labels[n]) else goal)
            for n, goal in goals.items()
            if goal
        }
        pinned = {n: self._look(n, n) for n in goals if n in exists}
        causes = " ".join(self._cause(n, goals[n]) for n in strays)
        raise CoassignError(
            f"Setting report.clusters: the clusters have changed, and are numbered by size. "
            f"{causes} To keep each with its samples, write under report: {_as_yaml(followed)}. "
            f"If you mean the new clusters by these numbers, write: {_as_yaml(pinned)}. Then run "
            "again, which reclusters nothing. To look at the clusters first, run without names."
        )

    def notes(self) -> Iterator[Note]:
        """Say which samples get a new name or number, and which names have no cluster."""
        for number, label in self._labels.items():
            if not (members := self._now.members(number)):
                yield say.name_without_cluster(number, label, self._now.numbers)
            elif not self._last.members(number) or self._last.labels.get(number) != label:
                yield say.newly_named(number, label, sorted(members))

    def _look(self, number: str, pinned_to: str | None) -> dict[str, Any]:
        members = pinned_to and code_of(self._now.members(pinned_to))
        return self._looks[number] | {"members": members}

    def _goal(self, number: str) -> str | None:
        """The number that this one's label should have now, or None if its cluster is gone."""
        pin, last, now = self._looks[number]["members"], self._last, self._now
        for each in now.numbers:
            if pin and code_of(now.members(each)) == pin:
                return each
        # A new label means the samples that last had its number.
        is_known = not now.by_sample.keys().isdisjoint(last.members(number))
        meant = last.bearing(self._labels[number]) or [number] * is_known
        # Where only the names were edited, that was done on purpose.
        if not meant or last.by_sample == now.by_sample:
            return number if number in now.numbers and not pin else None
        # Several clusters may share a label: each then follows the one in its own place.
        found = sorted(filter(None, map(Matching(last, now).successor, meant)), key=int)
        sharing = [n for n, label in self._labels.items() if label == self._labels[number]]
        free = [each for each in found if each not in sharing]
        waiting = [each for each in sharing if each not in found]
        return number if number in found else dict(zip(waiting, free, strict=False)).get(number)

    def _cause(self, number: str, goal: str | None) -> str:
        label = self._labels[number]
        if goal:
            return f"The samples of {label!r} are now cluster {goal}, not {number}."
        return f"The samples of {label!r} are no longer one cluster of their own."


def _as_yaml(looks: Mapping[str, Mapping[str, Any]]) -> str:
    def written(look: Mapping[str, Any]) -> str:
        pairs = {key: json.dumps(text, ensure_ascii=False) for key, text in look.items() if text}
        if list(pairs) == ["name"]:
            return pairs["name"]
        return "{" + ", ".join(f"{key}: {text}" for key, text in pairs.items()) + "}"

    listed = ", ".join(f"{n}: {written(looks[n])}" for n in sorted(looks, key=int))
    return f"clusters: {{{listed}}}"
