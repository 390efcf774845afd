"""Match the clusters of two results by their members, since their numbers are only ranks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

LEAST_OVERLAP = 0.75
"""The Jaccard index from which two clusters count as the same."""
UNCLUSTERED = "NA"


@dataclass(frozen=True)
class Clusters:
    """The clusters of one result, as assignments.tsv numbers them."""

    by_sample: Mapping[str, str]
    labels: Mapping[str, str] = field(default_factory=dict)
    """The user's name for a number, or else the colour."""

    @cached_property
    def numbers(self) -> list[str]:
        """There are none without structure."""
        found = in_order(set(self.by_sample.values()) - {UNCLUSTERED})
        return found if len(found) > 1 else []

    def members(self, *numbers: str) -> set[str]:
        wanted = set(numbers).intersection(self.numbers)
        return {sample for sample, own in self.by_sample.items() if own in wanted}

    def bearing(self, label: str) -> list[str]:
        """Give the numbers that have this label, in any letter case."""
        return [n for n in self.numbers if self.labels.get(n, "").casefold() == label.casefold()]


class Matching:
    """Old against new clusters, on the samples that both results have.

    An old and a new cluster are *matched* if either holds more than half of the other. So a
    cluster that split has several matches, and one that scattered has none.
    """

    def __init__(self, old: Clusters, new: Clusters) -> None:
        self.old, self.new = old, new
        self.shared = {
            sample: (number, new.by_sample[sample])
            for sample, number in old.by_sample.items()
            if sample in new.by_sample
        }
        """Each sample's old and new cluster."""
        self.counts = Counter(self.shared.values())
        self._old_sizes = Counter(before for before, _ in self.shared.values())
        self._new_sizes = Counter(after for _, after in self.shared.values())
        self.matches = [
            (before, after)
            for before in old.numbers
            for after in new.numbers
            if 2 * self.counts[before, after] > min(self._old_sizes[before], self._new_sizes[after])
        ]

    def heirs(self, number: str) -> list[str]:
        """Give the new clusters that are matched to an old one."""
        return [after for before, after in self.matches if before == number]

    def sources(self, number: str) -> list[str]:
        """Give the old clusters that are matched to a new one."""
        return [before for before, after in self.matches if after == number]

    def successor(self, number: str) -> str | None:
        """Give the new cluster that is still this old one, if there is one."""
        for heir in self.heirs(number):
            both = self.counts[number, heir]
            if both >= LEAST_OVERLAP * (self._old_sizes[number] + self._new_sizes[heir] - both):
                return heir
        return None

    @cached_property
    def moved(self) -> dict[str, tuple[str, str]]:
        """The samples whose old and new clusters are not matched. That takes clusters in both."""
        if not (self.old.numbers and self.new.numbers):
            return {}
        stayed = {*self.matches, (UNCLUSTERED, UNCLUSTERED)}
        return {sample: pair for sample, pair in self.shared.items() if pair not in stayed}

    @property
    def added(self) -> list[str]:
        return [sample for sample in self.new.by_sample if sample not in self.shared]

    @property
    def removed(self) -> list[str]:
        return [sample for sample in self.old.by_sample if sample not in self.shared]

    @property
    def is_same(self) -> bool:
        """Whether the same samples are grouped in the same way, under whatever numbers."""
        is_paired = len(self.matches) == len(self.old.numbers) == len(self.new.numbers)
        is_one_to_one = len(self.counts) == len(self._old_sizes) == len(self._new_sizes)
        return is_paired and is_one_to_one and not (self.moved or self.added or self.removed)


def in_order(numbers: Iterable[str]) -> list[str]:
    """Sort clusters by number, with the samples in none last."""
    return sorted(numbers, key=lambda number: (number == UNCLUSTERED, len(number), number))
