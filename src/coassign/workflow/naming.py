"""Stop a run in which `report.clusters` would give a name or a colour to other samples."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from coassign.errors import CoassignError
from coassign.notes import settings as say
from coassign.notes.record import Note
from coassign.workflow.history import History, Shown, code_of, labels_of, published_in, shown_in


class Naming:
    """The clusters that are about to be published, beside those that the user has seen."""

    def __init__(self, table: Path, config: Mapping[str, Any], outdir: str) -> None:
        self._now = shown_in(table, config)
        self._looks, self._history = config["report"]["clusters"], History.of(outdir)
        self._labels = labels_of(self._looks)
        self._own = self._earlier = list[Shown]()
        if self._labels:
            last = published_in(outdir)
            self._own = ([shown_in(*last)] if last else []) + self._history.shown
            # Another folder's results count only if they share samples with this one's.
            others = (each for history in self._history.others() for each in history.shown)
            self._earlier = self._own + [
                e for e in others if self._now.clusters.keys() & e.clusters
            ]

    def check(self) -> None:
        """Refuse a name or a colour that would leave its samples, and give the config to write."""
        goals = {number: self._goal(number) for number in self._labels}
        exists = self._now.numbers
        strays = [n for n, goal in goals.items() if goal != n and (goal or n in exists)]
        if not strays:
            return
        followed = {goal: self._looks[n] | {"members": None} for n, goal in goals.items() if goal}
        pinned = {
            n: self._looks[n] | {"members": code_of(self._now.members(n))}
            for n in goals
            if n in exists
        }
        causes = " ".join(self._cause(n, goals[n]) for n in strays)
        # A name that is new must go on meaning these samples once its number has been mended.
        for number in strays:
            if (meant := self._meant(number)) and not self._bearer(number):
                new = {n: label for n, label in self._labels.items() if not self._bearer(n)}
                known = {n: label for n, label in new.items() if n in meant[0].numbers}
                self._history.add(replace(meant[0], labels=known))
                break
        raise CoassignError(
            f"Setting report.clusters: the clusters have changed, and are numbered by size. "
            f"{causes} To keep each with its samples, write under report: {_as_yaml(followed)}. "
            f"If you mean the new clusters by these numbers, write: {_as_yaml(pinned)}. Then run "
            "again, which reclusters nothing. To look at the clusters first, run without names."
        )

    def remember(self) -> None:
        """Note that these clusters have been published."""
        self._history.add(self._now)

    def notes(self) -> Iterator[Note]:
        """Say which samples get a new name or number, and which names have no cluster."""
        for number, label in self._labels.items():
            if not (members := self._now.members(number)):
                yield say.name_without_cluster(number, label, self._now.numbers)
            elif not (bearer := self._bearer(number)) or bearer.labels.get(number) != label:
                yield say.newly_named(number, label, sorted(members))

    def _bearer(self, number: str) -> Shown | None:
        """The latest result that bore this number's label."""
        return next((each for each in self._earlier if each.bearing(self._labels[number])), None)

    def _meant(self, number: str) -> tuple[Shown, list[str]] | None:
        """The clusters that bore the label or, for a new one, the last to have its number."""
        if bearer := self._bearer(number):
            return bearer, bearer.bearing(self._labels[number])
        last = next((each for each in self._earlier if each.clusters), None)
        if last and not self._now.clusters.keys().isdisjoint(last.members(number)):
            return last, [number]
        return None

    def _goal(self, number: str) -> str | None:
        """The number that this one's label should have now, or None if its cluster is gone."""
        pin, meant = self._looks[number]["members"], self._meant(number)
        for each in self._now.numbers:
            if pin and code_of(self._now.members(each)) == pin:
                return each
        if meant is None:
            return None if pin or number not in self._now.numbers else number
        earlier, numbers = meant
        if earlier.clusters == self._now.clusters and earlier in self._own and not pin:
            # Only this folder's names were edited, so that was done on purpose.
            return number if number in self._now.numbers else None
        # Several clusters may share a label: each then follows the one in its own place.
        found = sorted(filter(None, (earlier.successor(n, self._now) for n in numbers)), key=int)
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
