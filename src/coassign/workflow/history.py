"""Remember which samples the clusters' numbers have stood for.

A number is a rank by size, so a small change can give it to other samples. What is remembered
never enters a result: it only decides whether a run may go on.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from coassign.store.files import read_json, read_rows, write_json
from coassign.store.layout import PROVENANCE

# In the working directory, so that it outlives an output folder, covers a new one, is at hand
# when the results are on remote storage, and is not sent on with them.
_FOLDER = Path(".snakemake/coassign-history")
_RECENT = 5
LEAST_OVERLAP = 0.75
"""The Jaccard index from which two clusters count as the same."""


@dataclass(frozen=True)
class Shown:
    """The clusters of one published result."""

    clusters: dict[str, str]
    """Each sample's number, as assignments.tsv has it. Empty without structure."""
    labels: dict[str, str]
    """The user's name for a number, or else the colour."""

    def members(self, *numbers: str) -> set[str]:
        return {sample for sample, own in self.clusters.items() if own in numbers}

    def bearing(self, label: str) -> list[str]:
        """Give the numbers that had this label, in any letter case."""
        return [n for n, own in self.labels.items() if own.casefold() == label.casefold()]

    @property
    def numbers(self) -> list[str]:
        return sorted(set(self.clusters.values()) - {"NA"}, key=int)

    def successor(self, number: str, now: "Shown") -> str | None:
        """Find the cluster of `now` that is this one, by the samples that both results have."""
        old = self.members(number).intersection(now.clusters)
        for each in now.numbers:
            new = now.members(each).intersection(self.clusters)
            if old and len(old & new) >= LEAST_OVERLAP * len(old | new):
                return each
        return None


def shown_in(table: Path, settings: Mapping[str, Any]) -> Shown:
    """Read an assignments.tsv, and label its clusters as these settings do."""
    clusters = {row["sample"]: row["cluster"] for row in read_rows(table)}
    numbers = set(clusters.values()) - {"NA"}
    if len(numbers) < 2:
        return Shown({}, {})
    labels = labels_of(settings["report"].get("clusters", {}))
    return Shown(clusters, {n: label for n, label in labels.items() if n in numbers})


def labels_of(looks: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """Give what marks each number of `report.clusters`: its name, or else its colour."""
    return {n: label for n, look in looks.items() if (label := look["name"] or look["colour"])}


def code_of(samples: Iterable[str]) -> str:
    """Give the value of the setting `members` that stands for just these samples."""
    names = sorted(samples)
    return f"n{len(names)}-{sha256(repr(names).encode()).hexdigest()[:8]}"


class History:
    """What runs from this working directory did in one output folder."""

    def __init__(self, path: Path) -> None:
        self._path, record = path, read_json(path) if path.exists() else {}
        self.shown = [Shown(**each) for each in record.get("shown", [])]
        """The latest first."""
        self.asked, self.members = record.get("asked"), set(record.get("members", ()))
        """The last `input.within`, and the samples that it came to."""

    @staticmethod
    def of(outdir: str) -> "History":
        return History(_FOLDER / f"{sha256(bytes(Path(outdir).resolve())).hexdigest()[:16]}.json")

    def others(self) -> list["History"]:
        """Give the other folders' histories, the latest first."""
        paths = set(_FOLDER.glob("*.json")) - {self._path}
        return list(map(History, sorted(paths, key=lambda path: -path.stat().st_mtime)))

    def add(self, new: Shown) -> None:
        """Keep this result, a few before it, and the last to bear each label."""
        earlier, self.shown, labels = self.shown, [], set[str]()
        for each in [new, *earlier]:
            is_wanted = len(self.shown) < _RECENT or set(each.labels.values()) - labels
            if is_wanted and each not in self.shown:
                self.shown.append(each)
                labels.update(each.labels.values())
        self.save()

    def save(self) -> None:
        within = {"asked": self.asked, "members": sorted(self.members)}
        write_json(self._path, {"shown": list(map(asdict, self.shown)), **within})


def published_in(outdir: str) -> tuple[Path, dict[str, Any]] | None:
    """Give the assignments.tsv and the settings in a folder, whoever wrote them from where."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (table := Path(outdir, "tables/assignments.tsv")).is_file():
            return table, read_json(Path(outdir, PROVENANCE))["settings"]
    return None
