"""The published tables: their columns, and what they hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TableLayout:
    columns: str
    meaning: str
    target: str = "all"
    """The target that makes it, besides `all`."""


TOPICS = {
    "The answer": {
        "assignments": TableLayout(
            "sample cluster candidate consensus share next_cluster firmness name",
            "Each sample's `cluster`, which is 1 for all if no grouping is described. `candidate` "
            "is its cluster in the best grouping even then. `share` is the share of its runs that "
            "put it there, and from 0.8 the sample is `firm`, or else `doubtful`. `consensus` is "
            "its mean C with the other members. These need a full run.",
            "verdict",
        ),
        "clusters": TableLayout(
            "cluster size consensus jaccard firmness core grade label",
            "Each cluster's `grade`: `distinct`, `overlapping` or `unstable`, or missing if it "
            "comes back but is too small to test. In a full run, it is also `firm` from a mean "
            "Jaccard overlap of 0.85, `fair` "
            "from 0.6, and otherwise `weak`. `core` is the mean C within its firmer half. From "
            "0.95, that makes it `fair`, unless the core nearly always joins another.",
            "verdict",
        ),
        "cuts": TableLayout(
            "sample k cluster",
            "Each sample's cluster at every scored cut of the tree, whatever the verdict. Each cut "
            "numbers its clusters by size, and has its own outliers.",
            "verdict",
        ),
        "cut_clusters": TableLayout(
            "k cluster size grade jaccard",
            "Those clusters, with their grades and their mean Jaccard overlap in resamples. Above "
            "k = 9, only the cuts that the verdict names are graded.",
            "verdict",
        ),
        "cut_classes": TableLayout(
            "k column ari",
            "The adjusted Rand index of each cut with each known class.",
            "verdict",
        ),
        "levels": TableLayout(
            "sample level cluster k",
            "Each sample's cluster at each level, of which 1 is the coarsest.",
            "verdict",
        ),
        "cluster_pairs": TableLayout(
            "method k cluster other_cluster p_value apart level label other_label overlap linked",
            "Whether every two clusters are apart, in the verdict's levels and in your own "
            "partitions. `overlap` is 0 if their samples never mix, and about 0.5 if they mix "
            "freely. Two that are `linked` run into each other, directly or through other "
            "clusters, so they are not distinct even if they are `apart`.",
        ),
        "k_scores": TableLayout(
            "k score separation connectedness stability is_level reason",
            "The score by which the verdict chose k, which is the product of the next three "
            "columns, and why each k is or is not a level.",
        ),
        "gradient": TableLayout(
            "sample position",
            "Each sample's position along a gradient, from 0 to 1. The direction means nothing.",
            "verdict",
        ),
    },
    "Known groups, batches and quality": {
        "factors": TableLayout(
            "column role type r2 p_value smallest_p finding r2_alone recognised spread_p "
            "spread_ratio samples terms permuted permutations enumerated reason note allowed_for",
            "The test of each class and technical column against the data. `r2` is the share of "
            "the variance that it explains beyond the columns in `allowed_for`. `smallest_p` is "
            "the least p-value that the design could give.",
            "verdict",
        ),
        "factor_pairs": TableLayout(
            "column level other_level r2 p_value q_value smallest_p finding samples reason note",
            "The same test for every two groups of a column that has 3 to 20. `q_value` corrects "
            "for the number of pairs.",
            "verdict",
        ),
        "composition": TableLayout(
            "column level cluster samples",
            "How many samples of each known group lie in each cluster.",
        ),
        "technical": TableLayout(
            "column relation type effect p_value samples confounded_with reason",
            "How closely the clusters follow each technical column, from 0 for chance to 1. The "
            "column `explains` them from 0.8, and does so `partly` below that if p is at most "
            "0.05. It is `confounded` if it also matches a known class, `crossed` if no link was "
            "found, and `skipped` if it cannot be tested.",
        ),
        "confounding": TableLayout(
            "column other_column relation effect p_value samples",
            "Whether each batch is `confounded`, `partly` confounded or `crossed` with each known "
            "class.",
        ),
        "batch_components": TableLayout(
            "column stage component variance_share explained p_value drives",
            "The share of each leading principal component that a batch explains, before and "
            "after adjusting.",
        ),
        "quality": TableLayout(
            "sample flag reason library_size features_detected missing_share top_share "
            "correlation best_correlation view",
            "Each sample's measures of quality, and any flag. `top_share` is the share of its 50 "
            "largest features.",
        ),
        "pca": TableLayout(
            "sample component score variance_share features",
            "The first three principal components, of the features without missing values.",
        ),
        "pca_unadjusted": TableLayout(
            "sample component score variance_share",
            "Those components before a batch was removed.",
        ),
    },
    "What the clusters are": {
        "markers": TableLayout(
            "cluster direction rank feature position effect mean_in mean_out values_in values_out "
            "symbol limit expressed_in expressed_out description clustered label",
            "The 25 features that are highest and lowest in each cluster, `clustered` or not, with "
            "each gene once. `effect` is Cohen's d, and `position` the feature's place among those "
            "that passed the filters, from 1. For single cells, `expressed_in` is the share of the "
            "cluster's cells that express a gene. Here and in other tables, `label` is your own "
            "for the cluster, if a partition of yours is described.",
        ),
        "feature_scores": TableLayout(
            "cluster feature symbol effect mean_in mean_out values_in values_out clustered "
            "listed_as description limit expressed_in expressed_out label",
            "Cohen's d of every feature that passed the filters, clustered or not. `listed_as` is "
            "its name in the files for GSEA.",
        ),
        "marker_sets": TableLayout(
            "cluster direction rank feature symbol effect mean_in mean_out position description "
            "limit expressed_in expressed_out label",
            "The gene sets of `markers/clusters.gmt`, with up to 100 features each way that have "
            "a d of at least 0.5.",
        ),
        "enrichment": TableLayout(
            "cluster set size effect p_value q_value direction overlap leading genes view "
            "description label",
            "Each set of `features.sets` in each cluster, or along a gradient, where `cluster` is "
            "missing. `size` counts its genes in the test. `effect` is their mean Cohen's d less "
            "that of the other genes. In clusters of genes, it is their `overlap` with the cluster "
            "over that of chance. `leading` ranks the best sets that do not repeat each other, and "
            "`genes` has up to ten of theirs. The same data made the clusters, so p only ranks "
            "the sets.",
        ),
        "signature": TableLayout(
            "group samples features given_back cross_validated",
            "The share of the samples that the signature gives back their cluster, without and "
            "with cross-validation.",
        ),
        "associations": TableLayout(
            "column role type against test effect measure statistic p_value q_value samples "
            "reason note",
            "The test of each covariate, each class and survival against the clusters or the "
            "gradient. `measure` names the kind of effect.",
        ),
        "characteristics": TableLayout(
            "column group level samples share missing median lower_quartile upper_quartile",
            "Those columns in all samples and in each cluster, as in a paper's Table 1.",
        ),
        "survival": TableLayout(
            "group samples events expected median median_low median_high",
            "Each cluster's median survival with its 95% limits, which is missing if it was not "
            "reached.",
        ),
        "survival_curves": TableLayout(
            "group time at_risk events censored survival low high",
            "The Kaplan-Meier curves with their 95% limits.",
        ),
        "class_survival": TableLayout(
            "column level samples events expected median median_low median_high statistic p_value "
            "reason note",
            "Survival in each known class. `statistic` and `p_value` are those of the whole "
            "column's log-rank test.",
        ),
        "class_survival_curves": TableLayout(
            "column level time at_risk events censored survival low high",
            "The known classes' Kaplan-Meier curves.",
        ),
        "cox": TableLayout(
            "term hazard_ratio low high p_value column level reference column_p proportional_p "
            "samples events left_out reason note",
            "The Cox model's hazard ratios with their 95% limits, each for a `level` against its "
            "`reference`, or for one unit of an amount, unless `term` gives another step. "
            "`column_p` tests a whole column, and a "
            "small `proportional_p` says that its ratios change with time.",
        ),
    },
    "Your own partitions, and single cells": {
        "own_partitions": TableLayout(
            "method k pairs_apart stability recommended merged_k reason",
            "Your partitions from coarse to fine, and why each is or is not recommended. "
            "`merged_k` clusters are left after merging.",
        ),
        "own_clusters": TableLayout(
            "method cluster label size apart merged stability parent split_apart origin_column "
            "origin origin_share",
            "Each of their clusters. `parent` holds most of it in the partition before, and "
            "`split_apart` says whether it is apart from that parent's other parts. `origin` is a "
            "donor or batch that nearly all of it comes from.",
        ),
        "merged_partitions": TableLayout(
            "sample method label merged share",
            "Each sample's label before and after merging, and the share of runs that kept it in "
            "its cluster.",
        ),
        "marker_dots": TableLayout(
            "method cluster label feature symbol marker_of mean expressed",
            "The numbers behind the dot plots. `method` is missing for the verdict's clusters.",
        ),
        "embedding": TableLayout(
            "sample embedding x y",
            "The cells' places on the file's own UMAP or t-SNE.",
        ),
    },
    "Other preprocessing, and several omics": {
        "sensitivity": TableLayout(
            "variant status pattern k p_value ari holds samples features reason ari_chosen",
            "The verdict under each variant of the preprocessing. `ari` is the adjusted Rand "
            "index between the two automatic answers. `ari_chosen` compares the clusters of "
            "`verdict.use` with the same method's on the variant, or a partition of yours with the "
            "variant's answer. `holds` is about the grouping that is described.",
        ),
        "views": TableLayout(
            "view status pattern k p_value ari holds samples features reason ari_chosen",
            "The verdict on each view by itself, compared with the joint one.",
        ),
        "view_support": TableLayout(
            "view cluster other_cluster p_value apart linked",
            "Whether two joint clusters are apart, or linked, in each view.",
        ),
        "variant_clusters": TableLayout(
            "variant cluster jaccard",
            "Each cluster's best Jaccard overlap with a cluster of each variant or view, or 0 if "
            "that has none.",
        ),
        "variant_samples": TableLayout(
            "sample variant cluster stays",
            "Each sample's cluster in each variant or view, and whether that matches its main one.",
        ),
    },
    "Every method and k": {
        "partitions": TableLayout(
            "sample method k cluster label",
            "Each method's clusters of all samples, and your own partitions. Cluster 1 is the "
            "largest.",
            "coclustering",
        ),
        "consensus": TableLayout(
            "method k pac area delta_area runs failed_runs min_eligible mean_eligible "
            "undefined_pairs mean_clusters noise_share counts_predicted",
            "Summaries of C and E, and of the runs behind them.",
            "coclustering",
        ),
        "eligibility": TableLayout(
            "method k pairs thin_pairs rare_samples mean_eligible expected_eligible "
            "pairs_below_expected consistent",
            "Checks of E. Thin pairs have under 20 runs, and rare samples under half the usual "
            "number. Pairs below expectation lie four standard deviations under it.",
            "coclustering",
        ),
        "cdf": TableLayout(
            "method k consensus cdf",
            "The cumulative distribution of C, in steps of 0.01.",
            "coclustering",
        ),
        "cluster_consensus": TableLayout(
            "method k cluster size consensus partition",
            "The mean C within each cluster of `partitions.tsv`. `partition` is `fit`, or "
            "`derived` for imported runs and where you chose the consensus classes.",
            "coclustering",
        ),
        "sample_consensus": TableLayout(
            "sample method k cluster consensus other_cluster other_consensus eligible_runs "
            "partition",
            "Each sample's mean C with its own cluster, and with the next best.",
            "coclustering",
        ),
        "failures": TableLayout(
            "method k stage fits reason",
            "The fits that failed, and why.",
            "coclustering",
        ),
        "cluster_stability": TableLayout(
            "method k cluster size jaccard dissolved runs",
            "Each cluster's mean Jaccard overlap across runs. `dissolved` is the share of runs in "
            "which it was 0.5 or less.",
        ),
        "aligned": TableLayout(
            "sample method k cluster share",
            "The share of each sample's runs that put it in each cluster.",
        ),
        "silhouettes": TableLayout(
            "sample method k cluster other_cluster width",
            "Each clustered sample's silhouette width under the method's distance. Below 0, it "
            "is nearer on average to `other_cluster` than to its own. Above 20,000 samples, "
            "5,000 random ones are scored.",
        ),
        "derived_partitions": TableLayout(
            "sample method k derived_cluster",
            "The consensus classes, which are cut from C by average link, for up to 20,000 "
            "samples. Class 1 is the largest.",
            "coclustering",
        ),
        "derived_cluster_consensus": TableLayout(
            "method k derived_cluster size consensus",
            "The mean C within each consensus class.",
            "coclustering",
        ),
        "derived_item_consensus": TableLayout(
            "sample method k derived_cluster consensus",
            "Each sample's mean C with the members of every consensus class, itself left out.",
            "coclustering",
        ),
        "indices": TableLayout(
            "method k index value clusters noise_share reason note",
            "The validation indices. `reason` says why a value is missing, and `note` what it "
            "left out.",
        ),
        "nulls": TableLayout(
            "method k index null_model observed null_mean null_sd p_value null_low null_high "
            "null_datasets noise_share reason note",
            "Each index beside its values on null data, whose middle 95% run from `null_low` to "
            "`null_high`.",
        ),
        "external": TableLayout(
            "method k column index value expected adjusted samples noise_share reason",
            "Each solution's agreement with known classes and replicates. `adjusted` is (value - "
            "expected) / (best - expected).",
        ),
        "agreement": TableLayout(
            "method k other_method other_k ari rand jaccard minkowski samples",
            "The agreement between every two solutions.",
        ),
        "pareto": TableLayout(
            "objectives method k on_front",
            "Whether a solution is on the Pareto front, where no other beats it in one index "
            "without losing in another.",
        ),
        "knees": TableLayout(
            "method index best_k knee_k noise_share",
            "The k at which each index is best, and at which its curve lies furthest from the "
            "line between its ends.",
        ),
        "gap": TableLayout(
            "method null_model k log_w gap se chosen noise_share note",
            "The gap statistic. `chosen` is the first k within one standard error of the next.",
        ),
        "resemblance": TableLayout(
            "kind first second pearson spearman reason note",
            "The correlations between the methods' distances, and between their trees.",
        ),
        "tendency": TableLayout(
            "statistic p_value mean_distance null_mean_distance samples components null_datasets "
            "reason",
            "Whether neighbours lie closer on the first three components than in Gaussian data "
            "(McShane et al. 2002). Any departure counts, not only clusters.",
        ),
        "tendency_curve": TableLayout(
            "distance observed null_mean null_low null_high",
            "The distribution of those neighbours' distances.",
        ),
    },
}
"""The tables, under the manual's headings."""
TABLES = {name: table for tables in TOPICS.values() for name, table in tables.items()}
