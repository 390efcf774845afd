"""How alike the methods' distances are, and their trees."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import chain, combinations
from typing import Any

from coassign.arrays import Floats, ranks
from coassign.clustering.algorithms.hierarchical import LINKAGES
from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.validation.indices.compliance import Dendrogram, correlation, ranked_part


def resemblances(
    values: Floats, methods: Mapping[str, tuple[str, str]]
) -> Iterator[dict[str, Any]]:
    """`methods` gives each name's algorithm and distance."""
    pairs, trees = {}, {}
    for _, distance in methods.values():
        pairs[distance] = ranked_part(Points(values, distance)).points.condensed
    for name, (algorithm, distance) in methods.items():
        if algorithm in LINKAGES:
            trees[name] = cache(partial(_heights, values, algorithm, distance))
    note = ranked_part(Points(values)).note
    for row in chain(_correlations("distances", pairs), _correlations("trees", trees)):
        yield row | {"note": note}


def _heights(values: Floats, algorithm: str, distance: str) -> Floats:
    """From points of its own, so that the distances of all samples are let go."""
    return Dendrogram(ranked_part(Points(values, distance)), algorithm).heights


def _correlations(
    kind: str, sources: Mapping[str, Callable[[], Floats]]
) -> Iterator[dict[str, Any]]:
    for first, second in combinations(sources, 2):
        row: dict[str, Any] = {"kind": kind, "first": first, "second": second}
        try:
            a, b = sources[first](), sources[second]()
            both = {"pearson": correlation(a, b), "spearman": correlation(ranks(a), ranks(b))}
            yield row | both | {"reason": None}
        except Undefined as reason:
            yield row | {"pearson": None, "spearman": None, "reason": str(reason)}
