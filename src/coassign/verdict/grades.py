"""A cluster's grade: distinct, overlapping or unstable. See docs/verdict.md."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

COMES_BACK = 0.75
"""The mean Jaccard overlap from which a cluster is found again in resamples (Hennig 2007)."""


@dataclass(frozen=True)
class Standing:
    """The two facts behind one cluster's grade."""

    apart: bool | None
    """Whether it is apart from all others; None if it is too small to be tested against any.

    Where the test finds no structure, no cluster counts as apart: a pair's test does not allow
    for the search among all cuts.
    """
    jaccard: float | None
    """Its mean overlap with its best match in the resamples."""

    @property
    def grade(self) -> str | None:
        """A cluster that comes back has no grade if no gap could be looked for."""
        if self.apart:
            return "distinct"
        if self.jaccard is None or not self.jaccard >= COMES_BACK:
            return "unstable"
        return None if self.apart is None else "overlapping"


def standings(apart: Iterable[bool | None], jaccards: Iterable[Any]) -> list[Standing]:
    return [Standing(each, float(jaccard)) for each, jaccard in zip(apart, jaccards, strict=True)]


def without_structure(status: str, k: int) -> list[bool | None]:
    """Give `apart` where the test found no structure, or there were too few samples."""
    return [False if status == "none" else None] * k


def grades_of(clusters: Sequence[Standing]) -> list[str | None]:
    return [each.grade for each in clusters]
