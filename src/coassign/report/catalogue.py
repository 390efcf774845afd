"""Every figure, and how to read it. The Snakefile reads this too, so it stays light."""

from dataclasses import astuple, dataclass

_CLUSTERS, _ANNOTATION, _EVIDENCE = "The clusters", "What they line up with", "Why this k"
_CHECKS, _GROUPS = "Samples and batches", "Your groups"
_YOURS = "Your partitions"
_DOTS = (
    "Rows are clusters, and columns the genes that are highest in each (by Cohen's d). A dot's "
    "area is the share of cells that express the gene, and its colour their mean, beside the "
    "highest of any cluster."
)
_NO_EVIDENCE = "The same data made the clusters, so these features are no evidence for them."


@dataclass(frozen=True)
class Caption:
    """The words beside a figure, on the page and in Snakemake's own report, with {noun} open."""

    category: str
    title: str
    reading: str
    limit: str
    """What the figure cannot show."""


_CAPTIONS = {
    "answer": Caption(
        "The answer",
        "The {noun}s",
        "Each point is a {noun}, placed on the two directions in which the {noun}s differ most.",
        "Points that lie close here can still differ in other directions.",
    ),
    "variance": Caption(
        _GROUPS,
        "The variance that each column explains",
        "Each bar is what a column explains beyond the others.",
        "What two columns share counts for neither.",
    ),
    "correlation": Caption(
        _GROUPS,
        "How alike every two {noun}s are",
        "Darker is a higher Pearson correlation, and the tree (average link) puts similar "
        "{noun}s side by side. Groups that differ form blocks in the bars.",
        "Any data give a tree, so its branches are no evidence of clusters.",
    ),
    "levels": Caption(
        _CLUSTERS,
        "The levels",
        "Each column divides the same {noun}s, more finely to the right. A cluster keeps its "
        "number where it can. The rest of the report describes the headline.",
        "The lines' lengths mean nothing. Only the headline was redrawn and compared with the "
        "batches, and another level can be a batch.",
    ),
    "consensus": Caption(
        _CLUSTERS,
        "How often two {noun}s stay together",
        "Rows and columns are the {noun}s, by cluster, the firmest first. E counts the runs that "
        "drew and clustered both {noun}s, and C is the share of those that put them together. "
        "Stable clusters are dark squares on white.",
        "C is not the probability of belonging to a subtype, and "
        "data without clusters can also give dark squares.",
    ),
    "consensus_by_k": Caption(
        _CLUSTERS,
        "The consensus matrix at every k",
        "C is the share of runs that put two {noun}s together, among those that held both. In each "
        "panel the {noun}s are ordered by their cluster at that k, which the lowest bar numbers, "
        "and then from the firmest to the least firm.",
        "Data without clusters can also give dark squares, so the cleanest panel need not be the "
        "true k.",
    ),
    "silhouettes": Caption(
        _CLUSTERS,
        "Each {noun}'s silhouette",
        "A {noun}'s width is near 1 if it lies much closer to its own cluster than to the next, "
        "and below 0 if it lies closer to another.",
        "With many noisy features even distinct clusters have small widths. Keeping only the "
        "{noun}s above 0 makes any grouping look clearer than it is.",
    ),
    "pca": Caption(
        _CLUSTERS,
        "The clusters on the principal components",
        "Each point is a {noun}. The axes are the directions of greatest variance, found without "
        "the clusters.",
        "Distances along all further directions are lost.",
    ),
    "annotation": Caption(
        _ANNOTATION,
        "The {noun}s, coloured by what is known of them",
        "Each point is a {noun}, on the first two principal components. A column whose colours "
        "separate the points goes with a main source of their variance.",
        "A column can still matter along later components.",
    ),
    "technical": Caption(
        _ANNOTATION,
        "Numeric technical columns, by cluster",
        "Each point is a {noun}, and a bar marks the median. Clusters at different heights may "
        "reflect the {noun}s' quality.",
        "It cannot tell cause from effect: biology can also change a technical measure.",
    ),
    "markers": Caption(
        _ANNOTATION,
        "The features that set the clusters apart",
        "Rows are the features that differ most between a cluster and the rest, and columns are "
        "the {noun}s. Red is above the feature's mean and blue below it.",
        _NO_EVIDENCE,
    ),
    "dots": Caption(_ANNOTATION, "The clusters' marker genes", _DOTS, _NO_EVIDENCE),
    "own_dots": Caption(_YOURS, "Your clusters' marker genes", _DOTS, _NO_EVIDENCE),
    "gene_sets": Caption(
        _ANNOTATION,
        "The leading gene sets",
        "Red means that a set's genes are higher or more numerous there, and blue the opposite. A "
        "larger dot has a smaller q, which is p corrected for the number of sets.",
        "A set's name may describe only a few of its genes, and higher expression does not show "
        "that a pathway is active.",
    ),
    "map": Caption(
        _CLUSTERS,
        "The cells on your own map",
        "Each point is a cell, where your file's UMAP or t-SNE puts it. A firm cell stayed in its "
        "cluster in at least 80% of the runs that held it.",
        "No test looks at the map. It can show gaps where the data have none, and its distances "
        "mean little.",
    ),
    "resolutions": Caption(
        _YOURS,
        "How your clusters split",
        "Each column is a partition, and each dot a cluster. A line leads from each coarser "
        "cluster that holds at least a tenth of it. A split is supported if a part is apart from "
        "the other parts of the same cluster.",
        "A split that is not supported may still be real: the test is strict.",
    ),
    "profiles": Caption(
        _ANNOTATION,
        "Each cluster's profile",
        "Each panel is a cluster of features, each of which is scaled to a mean of 0.",
        "The features were grouped for their shape, so a narrow band is no evidence of clusters.",
    ),
    "quality": Caption(
        _CHECKS,
        "Each {noun}'s quality",
        "Each point is a {noun}. A failed library lies far from the rest in several measures.",
        "A whole group of poor {noun}s can pass for a kind of its own, and get no flag.",
    ),
    "adjustment": Caption(
        _CHECKS,
        "Before and after adjusting",
        "Each point is a {noun}. The features and the components were chosen afresh for each "
        "side. Afterwards, the colours of an adjusted column should be mixed.",
        "They mix by construction. Biology that goes with a batch is removed with it.",
    ),
    "survival": Caption(
        _ANNOTATION,
        "Survival",
        "Each line is a Kaplan-Meier curve, and a tick is a {noun} whose follow-up ended without "
        "the event. Below are the numbers still at risk.",
        "The curves allow for no other column, and their ends rest on few {noun}s.",
    ),
    "class_survival": Caption(
        _GROUPS,
        "Survival in your groups",
        "Each line is the Kaplan-Meier curve of a known group. Below are the numbers at risk.",
        "The curves allow for no other column, and their ends rest on few {noun}s.",
    ),
    "cox": Caption(
        _ANNOTATION,
        "Hazard ratios, each given the others",
        "A square is a hazard ratio, and its line the 95% limits. Right of 1, the group named "
        "first fares worse, or the risk rises with an amount.",
        "A line that crosses 1 leaves the direction open. Only these columns are allowed for.",
    ),
    "sensitivity": Caption(
        _EVIDENCE,
        "The answer under other preprocessing",
        "Each column is a {noun}, and each row a verdict. A cluster that keeps its colour down "
        "the rows survives; a {noun} that changes colour depends on the choice.",
        "All rows use the same {noun}s, so agreement is no proof that the clusters recur "
        "elsewhere.",
    ),
    "views": Caption(
        _EVIDENCE,
        "Each view by itself",
        "Each column is a {noun}, and each row a verdict. A view's cluster has the colour of the "
        "joint cluster that most of it comes from.",
        "A view without clusters of its own can still part two joint ones.",
    ),
    "arrivals": Caption(
        _CLUSTERS,
        "The new {noun}s on the old components",
        "Pale points are the old {noun}s, which alone made the axes. The others are new.",
        "With many features, new {noun}s lie nearer the middle than old ones, and one that is "
        "like no cluster can lie anywhere.",
    ),
    "marker_agreement": Caption(
        _CLUSTERS,
        "The markers in both cohorts",
        "Each point is a marker, placed by how far its cluster differs from the rest in standard "
        "deviations. At the top right and the bottom left, it goes the same way in both cohorts.",
        "These features also assigned the new {noun}s, so most would agree even without clusters.",
    ),
    "cuts": Caption(
        _EVIDENCE,
        "Every cut of the tree",
        "Each row divides the same {noun}s into k clusters, and the numbers are their sizes. A "
        "match with known groups is the adjusted Rand index: 1 if perfect, and 0 by chance.",
        "A k that was picked for its match with a column cannot then be tested against it.",
    ),
    "choice": Caption(
        _EVIDENCE,
        "The score of each k",
        "k is the number of clusters. Its score is the product of separation (how far apart they "
        "lie), connectedness (whether close neighbours share one) and stability (whether the "
        "weakest comes back). A k outside the range asked for is only for comparison.",
        "Some k always scores best. Only the test says whether there are clusters at all.",
    ),
    "nulls": Caption(
        _EVIDENCE,
        "Indices beside data without clusters",
        "The line is these data. A band holds the middle 95% of the null data sets, which went "
        "through the same algorithm. Look for a k at which the line leaves the bands in the "
        "better direction, under several types of index.",
        "Skew, outliers or a gradient can also beat a null, and nothing here is corrected for "
        "the many comparisons.",
    ),
    "indices": Caption(
        _EVIDENCE,
        "Every index against k",
        "Each line is a method, scored under its own distance. A solution that does well under "
        "one type of index only probably reflects that type's bias.",
        "Most indices drift with k even where there are no clusters, so a best value alone "
        "means little.",
    ),
    "gap": Caption(
        _EVIDENCE,
        "The gap statistic",
        "The gap is how much tighter the clusters are than in null data, with one standard error. "
        "Its rule takes the first k that the next does not clearly beat.",
        "It assumes round clusters, and its choice depends on the null model.",
    ),
    "cdf": Caption(
        _EVIDENCE,
        "The distribution of C",
        "Each line is the share of pairs with at most this C. A stable solution is flat across "
        "the shaded zone, and the rise across that zone is its PAC.",
        "A gradient that is cut in the same place every time also gives a flat line.",
    ),
    "delta_area": Caption(
        _EVIDENCE,
        "The change in area under the distribution of C",
        "Each point is the area's relative gain over k - 1, and at k = 2 the area itself. It is "
        "usual to take the last k with an appreciable gain.",
        "The gain shrinks with k in any data, and the curve cannot say that there are no clusters.",
    ),
    "pac": Caption(
        _EVIDENCE,
        "The share of ambiguous pairs",
        "PAC is the share of pairs that are neither nearly always together nor nearly always "
        "apart. Lower is more stable.",
        "It also falls at large k without any clusters, and where only outliers are split off.",
    ),
    "flow": Caption(
        _EVIDENCE,
        "How {noun}s move from one k to the next",
        "Each column is a fit to all {noun}s, each bar a cluster, and each ribbon a set of "
        "{noun}s. Nested groups split cleanly, while arbitrary cuts trade {noun}s.",
        "A hierarchical method always splits cleanly, whatever the data.",
    ),
    "pareto": Caption(
        _EVIDENCE,
        "The trade-off between indices",
        "Each point is a solution, and a number is its k. The ringed ones form the front: no other "
        "beats them under all of these indices without leaving out more {noun}s. Good solutions "
        "often lie where the front bends.",
        "There is always a front, also in noise.",
    ),
    "agreement": Caption(
        _EVIDENCE,
        "Agreement between methods",
        "The adjusted Rand index is 1 for the same partition and about 0 for unrelated ones, "
        "over the {noun}s that both cluster. Agreement between methods that seek different "
        "kinds of cluster is evidence.",
        "Methods that seek the same kind tend to agree in any data. A method that spends a cluster "
        "on outliers can disagree at this k and match at the next.",
    ),
    "tendency": Caption(
        _EVIDENCE,
        "The tendency to cluster",
        "The line is the share of {noun}s whose nearest neighbour lies within each distance, on "
        "up to three principal components. Clusters lift it above the band of Gaussian data.",
        "Any departure from a Gaussian counts, such as skew or outliers.",
    ),
}


def caption(figure: str, noun: str = "sample") -> Caption:
    """Give a figure's words, with `noun` for what was clustered.

    A figure that is drawn for each method is called `{kind}.{method}`.
    """
    texts = astuple(_CAPTIONS[figure.partition(".")[0]])
    return Caption(*(text.format(noun=noun) for text in texts))


def full_title(figure: str) -> str:
    """The title, with the method where the figure is drawn for one."""
    return ": ".join(filter(None, [caption(figure).title, figure.partition(".")[2]]))
