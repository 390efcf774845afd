"""Stop a run in which `input.within` would come to mean other samples."""

from collections.abc import Iterator
from pathlib import Path

from coassign.errors import CoassignError, some
from coassign.inputs.subsets import earlier_clusters
from coassign.notes import settings as say
from coassign.notes.record import Note
from coassign.settings.study import Within
from coassign.store.files import read_rows
from coassign.workflow.history import History, Shown, code_of, shown_of


class Members:
    """The samples that `input.within` comes to, beside those that it came to before."""

    def __init__(self, table: Path, within: Within, outdir: str) -> None:
        clusters, self._numbers = earlier_clusters(table, within)
        self._now, self._within, self._history = Shown(clusters, {}), within, History(outdir)
        self._members = set[str]().union(*map(self._now.members, self._numbers))
        self._asked = [str(Path(within.results).resolve()), within.cluster, within.level]

    def check(self) -> list[Note]:
        """Refuse other members than were used. Give a warning where none were used yet."""
        code, pin = code_of(self._members), self._within.members
        if pin == code:
            return []
        used = self._used()
        if used is None and not pin:
            return list(self._about_renumbering())
        if used == self._members and not pin:
            return []
        where = f"cluster {' and '.join(map(str, self._within.cluster))}"
        changes, cure = "", ""
        if used:
            for verb, names in ("lost", used - self._members), ("gained", self._members - used):
                if names:
                    changes += f" It has {verb} {len(names):,}: {some(sorted(names))}."
            own = {n: self._now.members(n) for n in self._now.numbers}
            heirs = [n for n in own if 2 * len(own[n] & used) > len(own[n])]
            if heirs and heirs != self._numbers:
                pinned = code_of(set[str]().union(*(own[n] for n in heirs)))
                cure = (
                    " To follow the samples that were used, write in within: "
                    f"cluster: [{', '.join(heirs)}], members: {pinned}."
                )
        raise CoassignError(
            f"Setting input.within: {where} of {self._within.results} no longer has the samples "
            f"that were used.{changes}{cure} To take it as it is now, write in within: "
            f"members: {code}."
        )

    def remember(self) -> None:
        """Note that a run has used these members."""
        self._history.add_within(self._asked, self._members)

    def _used(self) -> set[str] | None:
        """By this folder's last run, or else by another folder's that asked for the same."""
        own = self._history.own.get("within")
        if own and (own["asked"] == self._asked or set(own["members"]) == self._members):
            return set(own["members"])
        if found := self._history.published():
            then = found[0]["input"].get("within") or {}
            if all(then.get(key) == getattr(self._within, key) for key in ("cluster", "level")):
                # Other settings may have left members out, so only strangers are a sign.
                samples = {row["sample"] for row in read_rows(found[1])}
                if not samples <= self._members and samples & self._now.clusters.keys():
                    return samples
        others = (record.get("within") for record in self._history.others)
        return next((set(e["members"]) for e in others if e and e["asked"] == self._asked), None)

    def _about_renumbering(self) -> Iterator[Note]:
        """The config may have been written before the earlier analysis was run again."""
        if self._within.level:
            return
        before = shown_of(History(self._within.results).own)
        last = next((e for e in before if e.clusters and e.clusters != self._now.clusters), None)
        for number in map(str, self._within.cluster):
            if last and number in last.numbers and last.successor(number, self._now) != number:
                yield say.renumbered(
                    number, self._within.results, sorted(self._now.members(number))
                )
