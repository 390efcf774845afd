"""Whether a cluster comes from one donor or one batch."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from coassign.arrays import Ints
from coassign.study.dataset import Sheet

NEARLY_ALL, MOST_ELSEWHERE = 0.9, 0.75
_BY_CHANCE = 0.001


class SoleSource(NamedTuple):
    """The donor or batch that nearly all of a cluster comes from."""

    column: str
    level: str
    share: float

    def __str__(self) -> str:
        return f"{self.column} {self.level!r} ({self.share:.0%})"


def origins(labels: Ints, sheet: Sheet) -> dict[int, SoleSource]:
    """Find such clusters, by the technical, adjusted and unit columns. The first column counts."""
    found: dict[int, SoleSource] = {}
    for column in [*sheet.batches, *sheet.unit.values()]:
        if column.levels is not None:
            for cluster, level, share in _lone_levels(labels.tolist(), column.texts):
                found.setdefault(cluster, SoleSource(column.name, level, share))
    return dict(sorted(found.items()))


def _lone_levels(labels: list[int], texts: list[str | None]) -> Iterator[tuple[int, str, float]]:
    """Pass over a level that most other samples have too, and a cluster so small as to be luck."""
    known = [(c, text) for c, text in zip(labels, texts, strict=True) if text is not None]
    sizes, levels = Counter(labels), Counter(text for _, text in known)
    for (cluster, level), inside in Counter(known).items():
        size, others = sizes[cluster], len(labels) - sizes[cluster]
        is_lone = inside >= NEARLY_ALL * size and levels[level] - inside < MOST_ELSEWHERE * others
        if cluster > 0 and is_lone:
            from scipy.stats import hypergeom

            if hypergeom.sf(inside - 1, len(labels), levels[level], size) <= _BY_CHANCE:
                yield cluster, level, inside / size
