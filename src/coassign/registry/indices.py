"""Validation indices. A function returns a number, or raises Undefined.

One of `INDICES` takes what its entry `needs`: by default a Partition. `validation/scores.py` has
the others. One of `EXTERNAL` takes an Overlap of classes and clusters.
"""

from coassign.registry.consistency_indices import CONSISTENCY
from coassign.registry.entries import ExternalIndex, Index, by_name
from coassign.registry.geometry_indices import GEOMETRY
from coassign.registry.own_code import LOWER, OpenRegistry, short_name


def _own(name: str) -> Index:
    return Index(
        name,
        "validation.own_index:own_index",
        f"The analyst's own index, {name.removesuffix(LOWER)}.",
        title=short_name(name),
        type="own",
        better="lower" if name.endswith(LOWER) else "higher",
        range="not known",
        bias="What it favours is not known.",
        any_axes=False,
    )


INDICES = OpenRegistry(_own, *GEOMETRY, *CONSISTENCY)

USUAL = (
    *("sse", "connectivity", "silhouette", "dunn", "davies_bouldin", "calinski_harabasz"),
    *("pac", "prediction_strength"),
)
"""Those that are compared with null data by default, since every index costs time there."""


def _external(
    name: str, meaning: str, source: str = "", best: int = 1, linear: bool = False
) -> ExternalIndex:
    function = f"validation.indices.external:{name}"
    return ExternalIndex(name, function, meaning, source=source, best=best, linear_in_pairs=linear)


EXTERNAL = by_name(
    _external(
        "ari",
        "Adjusted Rand index: 0 by chance, and can be negative.",
        "Hubert & Arabie 1985",
        linear=True,
    ),
    _external(
        "rand", "Share of the pairs on which classes and clusters agree.", "Rand 1971", linear=True
    ),
    _external("jaccard", "Pairs together in both, of those together in either."),
    _external(
        "fowlkes_mallows",
        "Geometric mean of the precision and the recall of pairs.",
        "Fowlkes & Mallows 1983",
        linear=True,
    ),
    _external(
        "minkowski", "Root of the pairs in disagreement over the pairs that share a class.", best=0
    ),
    _external(
        "pairs_together",
        "Share of the pairs of one class, or of replicates, that share a cluster.",
        linear=True,
    ),
    _external(
        "homogeneity",
        "Share of a cluster's pairs that have one class, averaged over clusters with a pair.",
        "Datta & Datta 2006",
    ),
    _external("purity", "Share of the samples that are in their cluster's largest class."),
    _external("completeness", "Share of the samples that are in their class's largest cluster."),
    _external(
        "f_measure",
        "Each class's best F score with a cluster, weighted by the class's size.",
        "van Rijsbergen 1979",
    ),
    _external(
        "nmi",
        "Mutual information over the geometric mean of the two entropies.",
        "Strehl & Ghosh 2002",
    ),
    _external("vi", "Variation of information, in nats.", "Meilă 2007", best=0),
)
