"""Distances and clustering algorithms.

A distance's function takes samples x features and returns the square matrix. An algorithm's
takes Points, does the work that every k shares, and returns `fit(k, rng) -> labels`.
"""

from typing import Literal

from coassign.registry.entries import Algorithm, Entry, Option, by_name
from coassign.registry.own_code import OpenRegistry

DISTANCES = by_name(
    Entry("euclidean", "clustering.distances:euclidean", "Root of the summed squared differences."),
    Entry("manhattan", "clustering.distances:manhattan", "Summed absolute differences."),
    Entry("pearson", "clustering.distances:pearson", "1 - Pearson's correlation."),
    Entry("spearman", "clustering.distances:spearman", "1 - Spearman's rank correlation."),
    Entry("cosine", "clustering.distances:cosine", "1 - the cosine of the angle."),
    Entry(
        "braycurtis",
        "clustering.distances:braycurtis",
        "Summed absolute differences over summed values. After `clr`, of the shares behind the "
        "log-ratios; otherwise of the values, which must not be negative.",
    ),
)

CORRELATIONS = ("pearson", "spearman", "cosine")
"""Each is half the squared Euclidean distance between the samples, once they are standardised."""

_COMPONENTS = Option(
    "components",
    int,
    8,
    "Leading principal components to fit on; at most one for every four samples, rounded up.",
    at_least=1,
)


def _starts(default: int, meaning: str) -> Option:
    return Option("starts", int, default, meaning, at_least=1, at_most=10_000)


_MIXTURE_STARTS = _starts(20, "Random starts of each k-means that EM begins from.")


def _own(name: str) -> Algorithm:
    return Algorithm(
        name,
        "clustering.own_clusterer:OwnClusterer",
        f"The analyst's own clusterer, {name}.",
        seeks="unknown",
        any_distance=True,
        any_axes=False,
        effort=20,
    )


ALGORITHMS = OpenRegistry(
    _own,
    Algorithm(
        "kmeans",
        "clustering.algorithms.kmeans:kmeans",
        "k-means: the lowest sum of squares from several k-means++ starts. Under a correlation, "
        "of the standardised samples.",
        source="Hartigan 1975; Arthur & Vassilvitskii 2007",
        options=(_starts(10, "Random starts."),),
        correlations=True,
    ),
    Algorithm(
        "pam",
        "clustering.algorithms.pam:pam",
        "Partitioning around medoids: a greedy build, then the best swap until none helps.",
        source="Kaufman & Rousseeuw 1990",
        is_random=False,
        any_distance=True,
    ),
    Algorithm(
        "single",
        "clustering.algorithms.hierarchical:single",
        "Single link: joins the two clusters whose closest members are closest.",
        source="Sneath 1957",
        is_random=False,
        seeks="connectedness",
        any_distance=True,
    ),
    Algorithm(
        "average",
        "clustering.algorithms.hierarchical:average",
        "Average link (UPGMA): joins the two clusters with the smallest mean distance.",
        source="Sokal & Michener 1958",
        is_random=False,
        any_distance=True,
    ),
    Algorithm(
        "complete",
        "clustering.algorithms.hierarchical:complete",
        "Complete link: joins the two clusters whose furthest members are closest.",
        source="Sørensen 1948",
        is_random=False,
        any_distance=True,
    ),
    Algorithm(
        "ward",
        "clustering.algorithms.hierarchical:ward",
        "Ward's method (R's ward.D2): makes the join that adds least to the sum of squares.",
        source="Ward 1963",
        is_random=False,
        any_distance=True,
    ),
    Algorithm(
        "ward_d",
        "clustering.algorithms.hierarchical:ward_d",
        "Ward's method on distances that count as squared already (R's ward.D), as 1 - a "
        "correlation does.",
        source="Ward 1963",
        is_random=False,
        any_distance=True,
    ),
    Algorithm(
        "som",
        "clustering.algorithms.som:som",
        "Self-organising map of 1 x k units: the lowest quantisation error of several starts.",
        source="Kohonen 1982",
        effort=6,
        options=(
            _starts(10, "Random starts."),
            Option(
                "epochs",
                int,
                10,
                "Passes over the samples; more are made if that gives under 500 steps a unit.",
                at_least=1,
                at_most=10_000,
            ),
        ),
    ),
    Algorithm(
        "sota",
        "clustering.algorithms.sota:sota",
        "Self-organising tree: splits the widest leaf in two until there are k.",
        source="Herrero, Valencia & Dopazo 2001",
    ),
    Algorithm(
        "gmm",
        "clustering.algorithms.gmm:gmm",
        "Gaussian mixture on the leading principal components, by default up to 8.",
        source="Dempster, Laird & Rubin 1977; Banfield & Raftery 1993",
        effort=2,
        options=(
            Option(
                "covariance",
                Literal["spherical", "diag", "tied", "full"],
                "tied",
                "The clusters' shapes: round (spherical), along the components (diag), one shape "
                "for all (tied), or each its own (full).",
            ),
            _COMPONENTS,
            _starts(10, "Random starts of the k-means that EM begins from."),
        ),
    ),
    Algorithm(
        "tmix",
        "clustering.algorithms.tmix:tmix",
        "Mixture of heavy-tailed t distributions of one shape, on the leading principal "
        "components, by default up to 8.",
        source="Peel & McLachlan 2000",
        is_random=False,
        options=(_COMPONENTS, _MIXTURE_STARTS),
    ),
    Algorithm(
        "trimmed",
        "verdict.tree:trimmed",
        "The verdict's algorithm: a tree in which tmix divides one cluster at a time, with "
        "outliers left as noise.",
        source="Peel & McLachlan 2000",
        is_random=False,
        effort=3,
        # The edge of the noise depends on the number of features.
        any_axes=False,
        options=(_COMPONENTS, _starts(20, "Random starts of each k-means that EM begins from.")),
    ),
    Algorithm(
        "cmeans",
        "clustering.algorithms.cmeans:cmeans",
        "Fuzzy c-means: each point goes to the cluster of its largest membership.",
        source="Bezdek 1981",
        effort=4,
        options=(
            Option(
                "fuzziness",
                float | None,
                None,
                "The exponent m. By default each fit takes one, at most 2, that is low enough to "
                "keep its clusters from collapsing.",
                above=1,
                at_most=10,
            ),
            _starts(10, "Random starts of the k-means that the fit begins from."),
        ),
    ),
    Algorithm(
        "density",
        "clustering.algorithms.density:density",
        "Dense regions: the first k branches of the HDBSCAN* tree. It leaves noise, and may find "
        "fewer than k.",
        source="Campello, Moulavi & Sander 2013",
        options=(
            Option(
                "neighbours",
                int,
                4,
                "The radius that holds this many other samples measures a sample's density.",
                at_least=1,
            ),
            Option("min_size", int, 5, "A smaller group is noise, not a cluster.", at_least=2),
        ),
        seeks="connectedness",
        any_distance=True,
    ),
    Algorithm(
        "spectral",
        "clustering.algorithms.spectral:spectral",
        "Spectral clustering: k-means on the leading eigenvectors of the nearest-neighbour graph.",
        source="Ng, Jordan & Weiss 2002",
        options=(
            Option(
                "neighbours",
                int,
                10,
                "Links from each sample. Above 2, it is capped at a quarter of the samples.",
                at_least=1,
            ),
            _starts(10, "Random starts of the k-means."),
        ),
        seeks="connectedness",
        any_distance=True,
    ),
    Algorithm(
        "leiden",
        "clustering.algorithms.leiden:leiden",
        "Leiden: communities of the nearest-neighbour graph, at a resolution that gives k.",
        source="Traag, Waltman & van Eck 2019",
        options=(
            Option(
                "neighbours",
                int,
                15,
                "Links from each sample. Above 2, it is capped at a quarter of the samples.",
                at_least=1,
            ),
            Option(
                "resolution",
                float | None,
                None,
                "A fixed resolution. The method then has one solution, whose k is the number of "
                "clusters among all samples.",
                above=0,
            ),
        ),
        seeks="connectedness",
        any_distance=True,
        effort=4,
    ),
    Algorithm(
        "nmf",
        "clustering.algorithms.nmf:nmf",
        "Non-negative matrix factorisation: each point goes to the part that contributes most.",
        source="Lee & Seung 1999; Brunet et al. 2004",
        options=(
            Option(
                "subtract_floor",
                bool,
                True,
                "Factorise each feature's excess over its smallest value.",
            ),
            Option("steps", int, 200, "Most rounds of coordinate descent.", at_least=1),
        ),
        seeks="parts",
        effort=20,
        any_axes=False,
    ),
)


MOST_FITTED = 5_000
MOST_FOR_DISTANCES = 20_000


def distances_of(algorithm: str) -> list[str]:
    """Give the distances that an algorithm takes."""
    entry = ALGORITHMS[algorithm]
    if entry.any_distance:
        return list(DISTANCES)
    return ["euclidean", *(CORRELATIONS if entry.correlations else ())]


def fits_a_part(algorithm: str, samples: int) -> bool:
    """Whether it is fitted to MOST_FITTED samples, and the others are then placed."""
    if algorithm in ("kmeans", "leiden"):
        return False
    return samples > (MOST_FITTED if algorithm == "trimmed" else MOST_FOR_DISTANCES)


def needs_all_distances(algorithm: str, samples: int, features: int) -> bool:
    """With many samples and few features, their table would cost k-means more than it saves."""
    if algorithm == "leiden":
        return samples <= 8_000
    return algorithm != "kmeans" or samples <= min(8_000, max(2_000, 40 * features))
