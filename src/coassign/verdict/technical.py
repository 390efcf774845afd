"""Whether technical columns, such as the batch, line up with the clusters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from coassign.arrays import Ints, Row, Tables
from coassign.errors import Undefined
from coassign.inputs.columns import Column
from coassign.study.dataset import Sheet
from coassign.study.links import NEARLY_THE_SAME, between, link

_LEVEL = 0.05


@dataclass(frozen=True)
class Association:
    column: str
    relation: str
    """`explains`, `partly`, `confounded` (with a known class as well), `crossed` or `skipped`."""
    type: str | None = None
    effect: float | None = None
    p_value: float | None = None
    samples: int | None = None
    confounded_with: str | None = None
    reason: str | None = None


def associations(sheet: Sheet, clusters: Ints, units: Ints | None, seed: int) -> list[Association]:
    """Hold each technical column, and each measure such as library size, against the clusters."""
    found = []
    for name, column in {**sheet.measures, **sheet.technical}.items():
        try:
            effect, p, samples = link(column, clusters, units, seed)
        except Undefined as reason:
            found.append(Association(name, "skipped", reason=str(reason)))
            continue
        twins = [c for c, known in sheet.classes.items() if _lines_up(column, known, units, seed)]
        # A complete overlap cannot be untangled, even where so few samples could give it by chance.
        # A small cluster that is wholly one batch has a small effect, so that excuses nothing.
        if effect >= NEARLY_THE_SAME or p <= _LEVEL:
            relation = (
                "confounded" if twins else "explains" if effect >= NEARLY_THE_SAME else "partly"
            )
        else:
            relation = "crossed"
        found.append(
            Association(name, relation, column.kind, effect, p, samples, ", ".join(twins) or None)
        )
    return found


def technical_tables(links: Sequence[Association], sheet: Sheet, clusters: Ints) -> Tables:
    yield "technical", map(asdict, links)
    yield "composition", _composition(links, sheet, clusters.clip(0).tolist())


def _composition(links: Sequence[Association], sheet: Sheet, clusters: list[int]) -> Iterator[Row]:
    named = [each.column for each in links if each.type == "categorical"]
    for name, column in {**sheet.classes, **{n: sheet.technical[n] for n in named}}.items():
        pairs = () if column.levels is None else zip(column.cells, clusters, strict=True)
        for (level, cluster), samples in Counter(pairs).items():
            yield {"column": name, "level": level, "cluster": cluster or None, "samples": samples}


def _lines_up(column: Column, known: Column, units: Ints | None, seed: int) -> bool:
    try:
        return between(column, known, units, seed)[0] >= NEARLY_THE_SAME
    except Undefined:
        return False
