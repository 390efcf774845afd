"""Read a result's answer without loading NumPy, and say in sentences how another differs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import StatisticsError, correlation
from typing import Any

from coassign.changes.matching import Clusters, Matching
from coassign.errors import count, listed
from coassign.store.files import read_json, read_rows
from coassign.store.layout import ASSIGNMENTS, PROVENANCE, VERDICT

GRADIENT = "tables/gradient.tsv"
ANSWER_FILES = (VERDICT, ASSIGNMENTS, GRADIENT)
UNREADABLE = (OSError, ValueError, KeyError, TypeError)
SAME_GRADIENT = 0.995
"""The correlation of positions from which a gradient counts as the same: it rounds to 1.00."""


@dataclass(frozen=True)
class PublishedAnswer:
    verdict: Mapping[str, Any]
    clusters: Clusters
    positions: Mapping[str, float]
    """Each sample's place along a gradient, if one was found."""
    noun: str
    """What was clustered: `sample` or `feature`."""

    @staticmethod
    def read(path_of: Callable[[str], Path], settings: Mapping[str, Any]) -> "PublishedAnswer":
        """Read a result's files. `path_of` finds each of `ANSWER_FILES` by its name."""
        verdict = read_json(path_of(VERDICT))
        placed = read_rows(path_of(GRADIENT)) if verdict.get("pattern") == "gradient" else []
        return PublishedAnswer(
            verdict,
            clusters_in(path_of(ASSIGNMENTS), settings),
            {row["sample"]: float(row["position"]) for row in placed},
            settings.get("cluster", "samples").removesuffix("s"),
        )

    @property
    def finding(self) -> str:
        """The kind of answer. Format 1 has no `pattern`."""
        if self.verdict["status"] == "too_few":
            return f"too few {self.noun}s to test"
        if self.verdict["status"] == "structure":
            return "clusters"
        return "a gradient" if self.verdict.get("pattern") == "gradient" else "no clusters"


class AnswerChange:
    """Two answers. A new p-value, or new numbers for the same clusters, is no other answer."""

    def __init__(self, old: PublishedAnswer, new: PublishedAnswer) -> None:
        self._old, self._new = old, new
        self.matching = Matching(old.clusters, new.clusters)

    @property
    def is_same(self) -> bool:
        is_same_kind = self._old.finding == self._new.finding
        return is_same_kind and self.matching.is_same and not any(self._gradient())

    def sentences(self) -> list[str]:
        """Say what changed, if anything did."""
        old, new = self._old, self._new
        if not self.matching.shared:
            return [f"The two results have no {new.noun} in common."]
        said = []
        if old.finding != new.finding:
            said.append(f"The verdict went from {_with_k(old)} to {_with_k(new)}.")
        elif bool(old.clusters.numbers) != bool(new.clusters.numbers):
            state = "now" if new.clusters.numbers else "no longer"
            k = len(old.clusters.numbers or new.clusters.numbers)
            said.append(f"A grouping into {k} clusters is {state} described.")
        return [*said, *regrouping(self.matching, new.noun), *self._gradient()]

    def _gradient(self) -> Iterator[str]:
        old, new = self._old.positions, self._new.positions
        shared = [sample for sample in old if sample in new]
        with suppress(StatisticsError):
            # A gradient has no direction of its own.
            alike = abs(correlation([old[s] for s in shared], [new[s] for s in shared]))
            if alike < SAME_GRADIENT:
                yield f"The positions along the gradient changed (correlation {alike:.2f})."


def regrouping(matching: Matching, noun: str) -> Iterator[str]:
    """Say which clusters joined or split, and how many samples moved, came or went."""
    before, after = len(matching.old.numbers), len(matching.new.numbers)
    if before and after:
        events = ", and ".join(_events(matching))
        if before != after:
            yield f"k went from {before} to {after}" + f", since {events}" * bool(events) + "."
        elif events:
            yield f"k is still {after}, but {events}."
        if moved := len(matching.moved):
            yield f"{count(moved, f'other {noun}' if events else noun)} moved."
        if renumbered := listed(_renumbered(matching)):
            yield f"By size, {renumbered}."
    for names, verb in (matching.added, "added"), (matching.removed, "left out"):
        if names:
            yield f"{count(len(names), noun)} {'was' if len(names) == 1 else 'were'} {verb}."


def _events(matching: Matching) -> Iterator[str]:
    for number in matching.old.numbers:
        if not (heirs := matching.heirs(number)):
            is_kept = not matching.old.members(number).isdisjoint(matching.shared)
            yield f"cluster {number} {'broke up' if is_kept else 'was left out'}"
        elif len(heirs) > 1:
            yield f"cluster {number} split into the new {listed(heirs)}"
    for number in matching.new.numbers:
        if not (sources := matching.sources(number)):
            yield f"a new cluster {number} formed"
        elif len(sources) > 1:
            yield f"clusters {listed(sources)} joined"


def _renumbered(matching: Matching) -> Iterator[str]:
    for before, after in matching.matches:
        is_one_to_one = len(matching.heirs(before)) == len(matching.sources(after)) == 1
        if is_one_to_one and before != after:
            yield f"cluster {before} is now {after}"


def _with_k(answer: PublishedAnswer) -> str:
    is_counted = answer.finding == "clusters"
    return count(answer.verdict["k"], "cluster") if is_counted else answer.finding


def clusters_in(table: Path, settings: Mapping[str, Any]) -> Clusters:
    """Read an assignments.tsv, and label its clusters as these settings do."""
    looks = settings["report"].get("clusters", {})
    labels = {n: label for n, look in looks.items() if (label := look["name"] or look["colour"])}
    return Clusters({row["sample"]: row["cluster"] for row in read_rows(table)}, labels)


def published_in(folder: Path) -> tuple[dict[str, Any], Clusters]:
    """Give the provenance and the clusters of a folder's results, both empty if it has none."""
    with suppress(*UNREADABLE):
        provenance = read_json(folder / PROVENANCE)
        return provenance, clusters_in(folder / ASSIGNMENTS, provenance["settings"])
    return {}, Clusters({})


def since_last(last: Path, finals: Mapping[str, Path], settings: Mapping[str, Any]) -> list[str]:
    """Give a line on how the answer in `finals` differs from that in the folder `last`, or none."""
    new = PublishedAnswer.read(finals.__getitem__, settings)
    with suppress(*UNREADABLE):
        old = PublishedAnswer.read(last.joinpath, read_json(last / PROVENANCE)["settings"])
        if old.clusters.by_sample and (said := AnswerChange(old, new).sentences()):
            return [" ".join(["Since the last run:", *said])]
    return []
