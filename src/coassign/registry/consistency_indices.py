"""Indices of how a clustering agrees with its reruns, its distances and its features."""

from coassign.registry.entries import index_type

_stability = index_type("stability", "validation.indices.stability", needs="runs", range="0 to 1")
_compliance = index_type(
    "compliance", "validation.indices.compliance", better="higher", range="-1 to 1"
)
_features = index_type("correlated variables", "validation.indices.features", any_axes=False)
_coverage = index_type("coverage", "validation.indices.geometry")

CONSISTENCY = (
    _stability(
        "pac",
        "Share of the defined pairs that are ambiguous, with 0.1 < C < 0.9.",
        title="PAC",
        better="lower",
        bias="It falls at large k even without clusters, and is low when only outliers "
        "are split off.",
        source="Șenbabaoğlu et al. 2014",
    ),
    _stability(
        "run_agreement",
        "Adjusted Rand index between runs on their shared points, with the pair counts of "
        "every two runs pooled.",
        title="Run-to-run agreement",
        better="higher",
        range="below 0 to 1",
        bias="It is also high where the data's shape forces one wrong split.",
    ),
    _stability(
        "run_jaccard",
        "Jaccard index between runs on their shared points, pooled likewise.",
        title="Run-to-run Jaccard",
        better="higher",
        bias="It falls as k grows, and is high when only outliers are split off.",
        source="Ben-Hur, Elisseeff & Guyon 2002",
    ),
    _stability(
        "fit_agreement",
        "Share of the pairs together in the fit to all points that stay together in a run.",
        title="Pairs kept",
        better="higher",
        bias="It is high when only outliers are split off.",
        source="Levine & Domany 2001",
        needs="alignment",
    ),
    _stability(
        "jaccard_stability",
        "Mean best overlap of a cluster with one of a run, for the cluster where it is lowest.",
        title="Weakest cluster's Jaccard",
        better="higher",
        bias="Small clusters score erratically.",
        source="Hennig 2007",
        needs="alignment",
    ),
    _stability(
        "prediction_strength",
        "Share of a cluster's pairs that the other half's clusters keep together, for the worst "
        "cluster. It needs the scheme `split`.",
        title="Prediction strength",
        better="higher",
        bias="It falls as k grows, and a singleton scores 1.",
        source="Tibshirani & Walther 2005",
        scheme="split",
    ),
    _stability(
        "split_instability",
        "Share of a half's labels that the other half mispredicts, over that of random labels. "
        "It needs the scheme `split`.",
        title="Split instability",
        better="lower",
        range="0 to about 1",
        bias="It is low when only outliers are split off.",
        source="Lange et al. 2004",
        scheme="split",
    ),
    _compliance(
        "hubert_gamma",
        "Mean over all pairs of the distance, counted only where the pair is split.",
        title="Hubert's gamma",
        range="0 to ∞",
        bias="It rises as k grows.",
        source="Hubert & Schultz 1976",
    ),
    _compliance(
        "normalised_gamma",
        "Pearson's correlation of a pair's distance with its being split.",
        title="Normalised gamma",
        bias="It favours round clusters.",
        source="Hubert & Schultz 1976",
    ),
    _compliance(
        "spearman_gamma",
        "Spearman's correlation of a pair's distance with its being split.",
        title="Rank gamma",
        needs="ranked",
        bias="It favours round clusters of like size.",
    ),
    _compliance(
        "cophenetic_pearson",
        "Correlation of a pair's distance with the height at which the tree joins it.",
        title="Cophenetic, Pearson",
        bias="It is the same at every k, and favours average link.",
        source="Sokal & Rohlf 1962",
        needs="tree",
    ),
    _compliance(
        "cophenetic_spearman",
        "The cophenetic correlation, computed on ranks.",
        title="Cophenetic, Spearman",
        bias="It is the same at every k, and favours average link.",
        source="Sokal & Rohlf 1962",
        needs="tree",
    ),
    _features(
        "fom",
        "Root mean square error of a left-out variable about its cluster's mean, on n - k "
        "degrees of freedom.",
        title="Figure of merit",
        better="lower",
        range="0 to ∞",
        bias="It falls as k grows, and any correlation lowers it.",
        source="Yeung, Haynor & Ruzzo 2001",
        needs="refits",
    ),
    _features(
        "apn",
        "Share of a point's cluster that it loses when one variable is left out.",
        title="APN",
        better="lower",
        range="0 to 1",
        bias="It is near 0 whenever there are many variables.",
        source="Datta & Datta 2003",
        needs="refits",
    ),
    _features(
        "ad",
        "Mean distance between a point's clusters with and without one variable.",
        title="AD",
        better="lower",
        range="0 to ∞",
        bias="It falls as k grows.",
        source="Datta & Datta 2003",
        needs="refits",
    ),
    _features(
        "adm",
        "Distance between the centroids of a point's clusters with and without one variable.",
        title="ADM",
        better="lower",
        range="0 to ∞",
        bias="It is near 0 whenever there are many variables.",
        source="Datta & Datta 2003",
        needs="refits",
    ),
    _features(
        "overabundance",
        "Features that differ between the clusters (F test, p < 0.01), over the number expected "
        "by chance.",
        title="Overabundance",
        better="higher",
        range="0 to 100",
        bias="It is above 1 even in noise, since the clusters come from the same data: "
        "compare it with a "
        "null.",
        source="Ben-Dor, Friedman & Yakhini 2001",
    ),
    _coverage(
        "noise_share",
        "Share of the points that the fit left without a cluster.",
        title="Noise share",
        better="lower",
        range="0 to 1",
        bias="The other indices leave these points out, and so gain from them.",
        needs="labels",
    ),
)
