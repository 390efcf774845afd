"""The published tables: their columns, and what they hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    columns: str
    meaning: str
    target: str = "all"
    """The target that makes it, besides `all`."""


TABLES = {
    "assignments": Table(
        "sample cluster candidate consensus share next_cluster firmness name",
        "The answer for each sample. `cluster` is 1 for all unless there is structure; `candidate` "
        "is its cluster in the solution. `consensus` is its mean C with the rest of that cluster, "
        "and `share` the share of its runs that put it there: `firm` from 0.8, else `doubtful`. "
        "The target `verdict` resamples nothing, and leaves those missing. `name` is the "
        "cluster's in `report.clusters`, or its label in a partition that `verdict.use` names.",
        "verdict",
    ),
    "clusters": Table(
        "cluster size consensus jaccard firmness core",
        "The solution's clusters: `firm` from a mean Jaccard overlap of 0.85, `fair` from 0.6, "
        "else `weak`. `core` is the mean C within a cluster's firmer half; from 0.95 it is at "
        "least `fair`, unless that core nearly always joins another cluster's.",
    ),
    "levels": Table(
        "sample level cluster k",
        "Where there is structure, each sample's cluster at each level. Level 1 is the coarsest, "
        "and each cluster lies within one of the level before. Outliers have no cluster.",
        "verdict",
    ),
    "cluster_pairs": Table(
        "method k cluster other_cluster p_value apart level label other_label overlap",
        "Whether two clusters were shown to be `apart`, at each `level` of the verdict and in your "
        "own partitions, where `label` and `other_label` are your names for them. `overlap` is the "
        "share of their samples' nearest neighbours that lie in the other one: 0 if they never "
        "mix, and about 0.5 if they mix freely. A result needs 3 independent samples in each.",
    ),
    "own_partitions": Table(
        "method k pairs_apart stability recommended merged_k reason",
        "Your partitions, from coarse to fine: the share of their pairs of clusters that are "
        "apart, and their clusters' mean Jaccard overlap when Leiden's algorithm, standing in for "
        "yours, reclusters resamples. The finest with all pairs apart is `recommended`, and "
        "`reason` says why another falls short. `merged_k` clusters are left after merging.",
    ),
    "own_clusters": Table(
        "method cluster label size apart merged stability parent split_apart origin_column origin "
        "origin_share",
        "Their clusters: whether each is `apart` from all others, and its label once `merged`. "
        "Most of it lies in the cluster `parent` of the partition before, and `split_apart` says "
        "whether it is apart from the others of that parent. `origin` is a donor or batch that "
        "nearly all of it comes from.",
    ),
    "merged_partitions": Table(
        "sample method label merged share",
        "Each sample's `label` in your partitions, and its label once clusters that mix and are "
        "not shown to be apart are `merged`. `share` is that of the runs which kept it in its "
        "cluster.",
    ),
    "marker_dots": Table(
        "method cluster label feature symbol marker_of mean expressed",
        "For single cells, the dot plots: the `mean` of each cluster's leading markers in every "
        "cluster, and the share of its cells in which they are `expressed`. `method` is missing "
        "for the answer's clusters, and otherwise names a partition of yours, after merging.",
    ),
    "embedding": Table(
        "sample embedding x y",
        "For single cells, their places on the file's own UMAP or t-SNE.",
    ),
    "gradient": Table(
        "sample position",
        "Where the samples, or their clusters, lie along a gradient, each sample's place on it, "
        "from 0 to 1. Which end is 0 means nothing.",
        "verdict",
    ),
    "technical": Table(
        "column relation type effect p_value samples confounded_with reason",
        "Each technical column against the solution. `effect` runs from 0 for chance to 1.",
    ),
    "markers": Table(
        "cluster direction rank feature position effect mean_in mean_out values_in values_out "
        "symbol limit expressed_in expressed_out",
        "Where there is structure, the 25 clustered features that are highest and lowest in each "
        "cluster, by Cohen's d. `position` is the feature's place in the preprocessed matrix, from "
        "1. Means and counts are of measured values, of which a feature needs half, both in the "
        "cluster and outside it. For one that is on and off, `effect` takes the gaps where it is "
        "off to lie at the detection `limit`. For single cells, the markers are among all genes, "
        "and `expressed_in` and `expressed_out` are the shares of cells that express each.",
    ),
    "feature_scores": Table(
        "cluster feature symbol effect mean_in mean_out values_in values_out clustered listed_as "
        "description limit expressed_in expressed_out",
        "Cohen's d of every feature that passed the filters, whether or not it was `clustered` "
        "on. `listed_as` is its name in `markers/`; of features that share one, that with the "
        "highest mean is listed.",
    ),
    "marker_sets": Table(
        "cluster direction rank feature symbol effect mean_in mean_out position description limit "
        "expressed_in expressed_out",
        "The sets of `markers/clusters.gmt`: of all features, up to 100 each way with a d of at "
        "least 0.5. `position` is the feature's place among all, from 1. The file omits those "
        "without a `listed_as`.",
    ),
    "signature": Table(
        "group samples features given_back cross_validated",
        "The share of `all` members, and of each cluster's, that `signature/centroids.tsv` has "
        "`given_back` their cluster. `cross_validated` is that share when the `features` are "
        "chosen without the sample. It is missing for a cluster of one independent sample.",
    ),
    "associations": Table(
        "column role type against test effect measure statistic p_value q_value samples reason "
        "note",
        "Each covariate, each class and survival, `against` the clusters or the position on a "
        "gradient. `measure` names the `effect`, and `q_value` corrects for all rows. Replicates "
        "count once.",
    ),
    "characteristics": Table(
        "column group level samples share missing median lower_quartile upper_quartile",
        "Each of those columns in `all` samples and in each cluster: a paper's Table 1.",
    ),
    "survival": Table(
        "group samples events expected median median_low median_high",
        "Survival in `all` samples and in each cluster, with the median's 95% limits. A median "
        "that was not reached is missing.",
    ),
    "survival_curves": Table(
        "group time at_risk events censored survival low high",
        "The Kaplan-Meier curves, with 95% limits on the log-log scale.",
    ),
    "cox": Table(
        "term hazard_ratio low high p_value column level reference column_p proportional_p "
        "samples events left_out reason note",
        "One Cox model of the clusters, or of the position, and of `survival.adjust_for`, with 95% "
        "limits. A ratio is for a `level` against its `reference`, or for one unit of an amount. "
        "`column_p` tests all of a column's levels at once, and a small `proportional_p` says that "
        "its ratios change with time. Samples that lack a covariate are `left_out`.",
    ),
    "quality": Table(
        "sample flag reason library_size features_detected missing_share top_share correlation "
        "best_correlation view",
        "`flag` is `failed`, `dissimilar`, `mislabelled`, or missing for a sound sample. "
        "`top_share` is that of its 50 largest features, and `correlation` its median with the "
        "others. A measure that means nothing for these values is missing.",
    ),
    "factors": Table(
        "column role type r2 p_value smallest_p finding r2_alone recognised spread_p spread_ratio "
        "samples terms permuted permutations enumerated reason note",
        "Each class and technical column against the data themselves. `r2` is the share of the "
        "variance that it explains given the other columns, and `smallest_p` the least that its "
        "permutations could give. `finding` is `separate`, `differ`, `spread`, `clearest`, "
        "`too_few` or `none`.",
        "verdict",
    ),
    "factor_pairs": Table(
        "column level other_level r2 p_value q_value smallest_p finding samples reason note",
        "The same for every two groups of a column that has 3 to 20. `q_value` corrects for the "
        "number of its pairs.",
        "verdict",
    ),
    "confounding": Table(
        "column other_column relation effect p_value samples",
        "Each batch or adjusted column against each known class: `confounded`, `partly` or "
        "`crossed`.",
    ),
    "batch_components": Table(
        "column stage component variance_share explained p_value drives",
        "The share of each leading component that a batch `explained`, in the `clustered` matrix "
        "and in the `unadjusted` one.",
    ),
    "pca_unadjusted": Table(
        "sample component score variance_share",
        "Where a batch was removed, the first three components as they would be without that.",
    ),
    "sensitivity": Table(
        "variant status pattern k p_value ari holds samples features reason ari_chosen",
        "The verdict under other preprocessing. `ari` is with the main verdict's own clusters, "
        "where both have some. It `holds` with the same pattern and an `ari` of at least 0.8. "
        "`ari_chosen` is with the solution that `verdict.use` chose instead, which a variant "
        "cannot be expected to follow. `reason` says why a variant could not be made.",
    ),
    "views": Table(
        "view status pattern k p_value ari holds samples features reason ari_chosen",
        "The same for each view by itself, beside the joint solution.",
    ),
    "view_support": Table(
        "view cluster other_cluster p_value apart",
        "Whether two joint clusters are `apart` in one view, over the samples with every view.",
    ),
    "variant_clusters": Table(
        "variant cluster jaccard",
        "Each main cluster's best overlap with a cluster of each variant or view. It is 0 where "
        "that has no clusters.",
    ),
    "variant_samples": Table(
        "sample variant cluster stays",
        "Each sample's cluster in each variant or view, and whether that is the best match of its "
        "main cluster.",
    ),
    "composition": Table(
        "column level cluster samples",
        "How the levels of each known class, and of each categorical technical column, fall into "
        "the solution's clusters. Combinations without a sample are left out.",
    ),
    "k_scores": Table(
        "k score separation connectedness stability is_level reason",
        "What the verdict chose k by. The `score` of each cut of its tree is the product of the "
        "next three columns. `reason` says why the cut is, or is not, a level.",
    ),
    "partitions": Table(
        "sample method k cluster label",
        "The fits to all samples, and imported partitions, whose own `label` is kept. Cluster 1 "
        "is the largest.",
        "coclustering",
    ),
    "consensus": Table(
        "method k pac area delta_area runs failed_runs min_eligible mean_eligible undefined_pairs "
        "mean_clusters noise_share counts_predicted",
        "Summaries of C and E over pairs of different samples, and what the runs gave: their mean "
        "number of clusters, and the share of drawn samples left as noise.",
        "coclustering",
    ),
    "eligibility": Table(
        "method k pairs thin_pairs rare_samples mean_eligible expected_eligible "
        "pairs_below_expected consistent",
        "Diagnostics of E: pairs with under 20 eligible runs; samples eligible less than half as "
        "often as the median one; pairs over four standard deviations below what the scheme "
        "predicts; and whether symmetry, diagonal and range hold.",
        "coclustering",
    ),
    "cdf": Table(
        "method k consensus cdf",
        "The share of defined pairs whose C is at most `consensus`, in steps of 0.01.",
        "coclustering",
    ),
    "cluster_consensus": Table(
        "method k cluster size consensus partition",
        "Mean C within each cluster. `partition` is `fit`, or `derived` for imported runs.",
        "coclustering",
    ),
    "sample_consensus": Table(
        "sample method k cluster consensus other_cluster other_consensus eligible_runs partition",
        "A sample's mean C with the rest of its cluster, and with the other cluster where that is "
        "highest.",
        "coclustering",
    ),
    "failures": Table(
        "method k stage fits reason",
        "Fits that failed, to all samples (`stage` is `fit`) or to resamples (`runs`).",
        "coclustering",
    ),
    "indices": Table(
        "method k index value clusters noise_share reason note",
        "Validation indices, beside the clusters found and the share of noise. `reason` says why "
        "a value is missing, and `note` what it left out.",
    ),
    "nulls": Table(
        "method k index null_model observed null_mean null_sd p_value null_low null_high "
        "null_datasets noise_share reason note",
        "Each index beside the same index on null data, whose middle 95% runs from `null_low` to "
        "`null_high`.",
    ),
    "external": Table(
        "method k column index value expected adjusted samples noise_share reason",
        "Agreement with known classes and replicates, over the `samples` that have both a class "
        "and a cluster. `adjusted` is (value - expected) / (best - expected).",
    ),
    "agreement": Table(
        "method k other_method other_k ari rand jaccard minkowski samples",
        "Agreement between every two solutions, in both orders.",
    ),
    "cluster_stability": Table(
        "method k cluster size jaccard dissolved runs",
        "Each cluster's mean best Jaccard overlap in the `runs` that hold it, and the share of "
        "those in which it was 0.5 or less.",
    ),
    "aligned": Table(
        "sample method k cluster share",
        "The share of a sample's eligible runs that put it in each cluster, once the runs' labels "
        "are aligned with the fit.",
    ),
    "derived_partitions": Table(
        "sample method k derived_cluster",
        "Partitions cut from C by average link. They are derived, not fitted, and no index scores "
        "them.",
    ),
    "pareto": Table(
        "objectives method k on_front",
        "Whether no other solution is at least as good in every objective, and better in one.",
    ),
    "knees": Table(
        "method index best_k knee_k noise_share",
        "Where each index is best, and where its curve bends most. `noise_share` is at `best_k`.",
    ),
    "gap": Table(
        "method null_model k log_w gap se chosen noise_share note",
        "The gap statistic. `chosen` marks the first k whose gap is within one `se` of the next.",
    ),
    "resemblance": Table(
        "kind first second pearson spearman reason note",
        "Correlations between the methods' `distances`, and between their `trees`' cophenetic "
        "distances.",
    ),
    "tendency": Table(
        "statistic p_value mean_distance null_mean_distance samples components null_datasets "
        "reason",
        "The test for any tendency to cluster. Clusters make `mean_distance` smaller than the "
        "null's.",
    ),
    "tendency_curve": Table(
        "distance observed null_mean null_low null_high",
        "The share of samples whose nearest neighbour is within `distance`.",
    ),
    "pca": Table(
        "sample component score variance_share features",
        "The first three principal components, of the `features` that have no missing value.",
    ),
}
