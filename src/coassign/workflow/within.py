"""Stop a run in which `input.within` would come to mean other samples."""

from collections.abc import Iterator
from pathlib import Path

from coassign.errors import CoassignError, some
from coassign.inputs.subsets import earlier_clusters
from coassign.notes import settings as say
from coassign.notes.record import Note
from coassign.settings.study import Within
from coassign.store.files import read_rows
from coassign.workflow.history import History, Shown, code_of, published_in


class Members:
    """The samples that `input.within` comes to, beside those that it came to before."""

    def __init__(self, table: Path, within: Within, outdir: str) -> None:
        clusters, self._numbers = earlier_clusters(table, within)
        self._now, self._within, self._outdir = Shown(clusters, {}), within, outdir
        self._history, self._members = History.of(outdir), self._now.members(*self._numbers)
        self._asked = [str(Path(within.results).resolve()), within.cluster, within.level]

    def check(self) -> list[Note]:
        """Refuse other members than were used. Give a warning where none were used yet."""
        code, pin = code_of(self._members), self._within.members
        if (used := self._used()) is None and not pin:
            return list(self._about_renumbering())
        if pin == code or (used == self._members and not pin):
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
                cure = (
                    " To follow the samples that were used, write in within: "
                    f"cluster: [{', '.join(heirs)}], members: {code_of(self._now.members(*heirs))}."
                )
        raise CoassignError(
            f"Setting input.within: {where} of {self._within.results} no longer has the samples "
            f"that were used.{changes}{cure} To take it as it is now, write in within: "
            f"members: {code}."
        )

    def remember(self) -> None:
        """Note that a run has used these members."""
        self._history.asked, self._history.members = self._asked, self._members
        self._history.save()

    def _used(self) -> set[str] | None:
        """By this folder's last run, or else by another folder's that asked for the same."""
        if self._history.asked == self._asked or self._history.members == self._members:
            return self._history.members
        if found := published_in(self._outdir):
            then = found[1]["input"].get("within") or {}
            if all(then.get(key) == getattr(self._within, key) for key in ("cluster", "level")):
                # Other settings may have left members out, so only strangers are a sign.
                samples = {row["sample"] for row in read_rows(found[0])}
                if not samples <= self._members and samples & self._now.clusters.keys():
                    return samples
        return next((e.members for e in self._history.others() if e.asked == self._asked), None)

    def _about_renumbering(self) -> Iterator[Note]:
        """The config may have been written before the earlier analysis was run again."""
        before = [] if self._within.level else History.of(self._within.results).shown
        last = next((e for e in before if e.clusters and e.clusters != self._now.clusters), None)
        for number in map(str, self._within.cluster):
            if last and number in last.numbers and last.successor(number, self._now) != number:
                yield say.renumbered(
                    number, self._within.results, sorted(self._now.members(number))
                )
