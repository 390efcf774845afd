"""Stop a run in which `report.clusters` would give a name or a colour to other samples.

A cluster's number is its rank by size, so a small change can give it to other samples.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from coassign.errors import CoassignError
from coassign.notes import settings as say
from coassign.notes.record import Note
from coassign.store.files import read_json, read_rows
from coassign.store.layout import ASSIGNMENTS, PROVENANCE

LEAST_OVERLAP = 0.75
"""The Jaccard index from which two clusters count as the same."""


@dataclass(frozen=True)
class Clusters:
    """The clusters of one result, as assignments.tsv numbers them."""

    by_sample: dict[str, str]
    labels: dict[str, str]
    """The user's name for a number, or else the colour."""

    @property
    def numbers(self) -> list[str]:
        """There are none without structure."""
        found = sorted(set(self.by_sample.values()) - {"NA"}, key=int)
        return found if len(found) > 1 else []

    def members(self, *numbers: str) -> set[str]:
        wanted = set(numbers).intersection(self.numbers)
        return {sample for sample, own in self.by_sample.items() if own in wanted}

    def bearing(self, label: str) -> list[str]:
        """Give the numbers that have this label, in any letter case."""
        return [n for n in self.numbers if self.labels.get(n, "").casefold() == label.casefold()]

    def successor(self, number: str, now: "Clusters") -> str | None:
        """Find the cluster of `now` that is this one, by the samples that both results have."""
        old = self.members(number).intersection(now.by_sample)
        for each in now.numbers:
            new = now.members(each).intersection(self.by_sample)
            if old and len(old & new) >= LEAST_OVERLAP * len(old | new):
                return each
        return None


def clusters_in(table: Path, settings: Mapping[str, Any]) -> Clusters:
    """Read an assignments.tsv, and label its clusters as these settings do."""
    looks = settings["report"].get("clusters", {})
    labels = {n: label for n, look in looks.items() if (label := look["name"] or look["colour"])}
    return Clusters({row["sample"]: row["cluster"] for row in read_rows(table)}, labels)


def published_in(folder: Path) -> tuple[dict[str, Any], Clusters]:
    """Give the provenance and the clusters of a folder's results, both empty if it has none."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        provenance = read_json(folder / PROVENANCE)
        return provenance, clusters_in(folder / ASSIGNMENTS, provenance["settings"])
    return {}, Clusters({}, {})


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
        found = sorted(filter(None, (last.successor(n, now) for n in meant)), key=int)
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
