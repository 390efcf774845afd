"""Indices of the shape of one partition."""

from coassign.registry.entries import index_type

_compactness = index_type(
    "compactness", "validation.indices.geometry", better="lower", range="0 to ∞"
)
_connectedness = index_type("connectedness", "validation.indices.geometry")
_separation = index_type(
    "separation", "validation.indices.geometry", better="higher", range="0 to ∞"
)
_combination = index_type("combination", "validation.indices.geometry", range="0 to ∞")

GEOMETRY = (
    _compactness(
        "sse",
        "Sum of squared Euclidean distances to each point's centroid.",
        title="Sum of squares",
        bias="It falls as k grows, and favours k-means and Ward.",
    ),
    _compactness(
        "variance",
        "The sum of squares for each clustered point.",
        title="Variance",
        bias="It falls as k grows, and favours k-means and Ward.",
    ),
    _compactness(
        "mean_within",
        "Mean distance within a cluster, weighted by its size; singletons are left out.",
        title="Mean within",
        bias="It falls as k grows, and favours average link and PAM.",
    ),
    _compactness(
        "max_diameter",
        "Largest distance within a cluster.",
        title="Largest diameter",
        bias="It rests on one distance, and favours complete link.",
    ),
    _compactness(
        "mean_to_centroid",
        "Mean Euclidean distance to each point's centroid.",
        title="Mean to centroid",
        bias="It falls as k grows, and favours k-means.",
    ),
    _compactness(
        "max_to_centroid",
        "Largest Euclidean distance to each point's centroid.",
        title="Largest to centroid",
        bias="It rests on one point, and favours splitting off outliers.",
    ),
    _connectedness(
        "connectivity",
        "Adds 1/j whenever a point's j-th nearest neighbour, of ten, is in another cluster.",
        title="Connectivity",
        better="lower",
        range="0 to ∞",
        bias="It rises as k grows, and favours single link.",
        source="Handl & Knowles 2005",
    ),
    _connectedness(
        "knn_consistency",
        "Share of the points whose three nearest neighbours are all in their cluster.",
        title="Neighbour consistency",
        better="higher",
        range="0 to 1",
        bias="It falls as k grows, and favours single link.",
        source="Ding & He 2004",
    ),
    _separation(
        "centroid_separation",
        "Mean distance between two clusters' centroids, weighted by the product of their sizes.",
        title="Between centroids",
        bias="It favours splitting off outliers.",
    ),
    _separation(
        "nearest_separation",
        "Mean distance between two clusters' closest members, weighted likewise.",
        title="Between closest members",
        bias="It favours single link, and splitting off outliers.",
    ),
    _separation(
        "mean_between",
        "Mean distance between points of different clusters.",
        title="Mean between",
        bias="It favours splitting off outliers.",
    ),
    _separation(
        "min_separation",
        "Smallest distance between points of different clusters.",
        title="Smallest separation",
        bias="Single link always gives the highest.",
    ),
    _combination(
        "silhouette",
        "How much nearer a point is to its own cluster than to the next, on average.",
        title="Silhouette",
        better="higher",
        range="-1 to 1",
        bias="It favours round clusters.",
        source="Rousseeuw 1987",
    ),
    _combination(
        "dunn",
        "Smallest distance between clusters over the largest within one.",
        title="Dunn",
        better="higher",
        bias="It rests on two distances, so one outlier can decide it.",
        source="Dunn 1974",
    ),
    _combination(
        "dunn2",
        "Smallest mean distance between two clusters over the largest within one.",
        title="Dunn on means",
        better="higher",
        bias="It favours round clusters of like width.",
        source="Bezdek & Pal 1998",
    ),
    _combination(
        "gdi33",
        "Smallest mean distance between two clusters over twice the largest mean distance to a "
        "centroid.",
        title="Dunn-like 33",
        better="higher",
        bias="It favours round clusters of like width.",
        source="Bezdek & Pal 1998",
    ),
    _combination(
        "gdi43",
        "Smallest distance between centroids over twice the largest mean distance to a centroid.",
        title="Dunn-like 43",
        better="higher",
        bias="It favours round clusters of like width.",
        source="Bezdek & Pal 1998",
    ),
    _combination(
        "davies_bouldin",
        "Spread of each cluster and its most similar one, over the distance between centroids.",
        title="Davies-Bouldin",
        better="lower",
        bias="It favours round clusters, and clusters of one point.",
        source="Davies & Bouldin 1979",
    ),
    _combination(
        "calinski_harabasz",
        "Variance between clusters over variance within them.",
        title="Calinski-Harabasz",
        better="higher",
        bias="It favours round clusters of like size, and k-means.",
        source="Caliński & Harabasz 1974",
    ),
    _combination(
        "sd_scat",
        "Mean length of the clusters' vectors of variable variances, over that of the data.",
        title="SD scatter",
        better="lower",
        bias="It favours clusters of one point.",
        source="Halkidi, Vazirgiannis & Batistakis 2000",
        any_axes=False,
    ),
    _combination(
        "sd_dis",
        "Grows as the centroids crowd together or lie unevenly.",
        title="SD dispersion",
        better="lower",
        bias="It favours few clusters.",
        source="Halkidi, Vazirgiannis & Batistakis 2000",
    ),
    _combination(
        "sd_validity",
        "SD dispersion, plus SD scatter times the dispersion at the largest k.",
        title="SD validity",
        better="lower",
        bias="It changes with the largest k that is run.",
        source="Halkidi, Vazirgiannis & Batistakis 2000",
        needs="with_finest",
        any_axes=False,
    ),
)
