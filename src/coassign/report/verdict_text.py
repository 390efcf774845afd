"""The part of a paper's Methods that describes the verdict. See docs/verdict.md."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from coassign.errors import count
from coassign.report.grouping_text import chosen_sentences, grade_sentences
from coassign.report.outcome import Outcome
from coassign.report.wording import listed, number, percent
from coassign.verdict.evidence import LARGEST_K, LEAST_SCORE, SEARCHES
from coassign.verdict.levels import NEARLY
from coassign.verdict.pairs import COMPONENTS, SMALLEST
from coassign.verdict.score import FOLDS, STABLE


def verdict_sentences(
    outcome: Outcome, spec: Mapping[str, Any], noun: str, cite: Callable[[str], str]
) -> Iterator[str]:
    """`noun` is what the test took as independent: sample or unit."""
    if outcome.status in ("too_few", "untested"):
        why = "There were too few samples" if outcome.verdict else "No data matrix was supplied"
        yield f"{why}, so the presence of clusters was not tested."
    else:
        yield from _test(outcome, spec, noun)
    if outcome.is_chosen:
        yield from chosen_sentences(outcome, cite)
    elif outcome.described:
        yield from _choice(outcome, cite)
        yield from _levels(outcome)
    if len(outcome.table("gradient")):
        yield (
            f"The {noun}s lay along a gradient. Each was given a position from 0 to 1, in an "
            "arbitrary direction, along the longest path of their minimum spanning tree."
        )
    if outcome.table("cluster_pairs")["p_value"].notna().any():
        yield from _pairs(outcome)
    if outcome.described:
        yield from grade_sentences(outcome)


def _test(outcome: Outcome, spec: Mapping[str, Any], noun: str) -> Iterator[str]:
    assert outcome.verdict
    test, units = outcome.verdict.test, spec["units"]
    seen = f"the {count(units, noun)}"
    seen = f"{test.tested:,} of {seen}" if test.tested < units else seen
    used = outcome.table("pca")["features"].max()
    complete = f", from the {used:,} complete features" * bool(used < spec["features"])
    assert test.variance_share is not None
    axes = f"the first {count(test.components, 'principal component')} of {seen} "
    axes += f"({percent(test.variance_share)} of the variance{complete})"
    if test.behind_factors:
        axes = f"{count(test.components, 'component')} of {seen}{complete}, whitened within "
        axes += "groups that larger factors had hidden"
    if test.stray_zeros:
        yield (
            "For the test and the tree, each zero was raised towards its feature's usual value, to "
            "the extent that the zeros of the other features did not predict it."
        )
    yield (
        f"The presence of clusters was tested by one Monte Carlo test, on {axes}. Exact copies and "
        "isolated samples, if any, were set aside, and tied values in influential features were "
        "spread over their rounding step. Partitions were sought by k-means and by "
        f"classification EM with a shared covariance, at k = 2 to {LARGEST_K} or as "
        "many as the sample size allowed, and each was scored by how far its best-separated "
        f"cluster stood from its nearest rival. Scores under {LEAST_SCORE} standard errors did not "
        "count. The highest standardised score was compared "
        f"with that of {count(test.null_datasets, 'data set')} from each of two null "
        "models, which kept the data's covariance, skew and flatness but had no density "
        "valleys (sparse stretches between denser groups), and which went through the same "
        f"search; the median p-value of {SEARCHES} "
        "searches of the data counted. If the data lay along one path or evenly round a cycle, a "
        "further null model followed it. The largest p-value was "
        f"{number(outcome.verdict.p_value, 2, [test.level])}, which is "
        f"{'' if outcome.supported else 'no '}evidence of clusters at the level {test.level:g}."
    )
    if test.clearest_gap is not None and test.clearest_gap < LEAST_SCORE:
        best = number(test.clearest_gap, 2, [LEAST_SCORE])
        yield f"The p-value was 1 since the best score was only {best}."
    if test.detectable and test.detectable_doubled:
        yield (
            "Power was estimated in simulated Gaussian studies with the data's principal "
            "components and noise, and two equal groups that differed in a random direction. It "
            f"was 80% where their centres lay {number(test.detectable, 2)} standard deviations of "
            f"a typical {outcome.measured} apart, or {number(test.detectable_doubled, 2)} with "
            f"twice as many {noun}s."
        )


def _choice(outcome: Outcome, cite: Callable[[str], str]) -> Iterator[str]:
    assert outcome.verdict
    verdict, focus = outcome.verdict, outcome.focus
    yield (
        "A tree was grown by dividing one cluster at a time with mixtures of t distributions"
        f"{cite('Peel & McLachlan 2000')}, on the principal components above the noise, with "
        "outliers left unassigned. Each cut of the tree was scored by the product of its mean "
        f"silhouette width{cite('Rousseeuw 1987')}, weighed by the valley at its last division, "
        f"its modularity{cite('Newman 2006')} in the graph of nearest neighbours, and the "
        f"squared Jaccard stability{cite('Hennig 2007')} of its least stable cluster over {FOLDS} "
        "trees that each left out a fifth of the samples. The best cut was taken."
    )
    if any(each.kind == "k_at_limit" for each in verdict.warnings):
        yield f"The reported number of clusters, k = {focus.k}, was limited by the k allowed."
    else:
        yield f"This gave k = {focus.k}."


def _levels(outcome: Outcome) -> Iterator[str]:
    if ks := [level.k for level in outcome.levels if not level.headline]:
        yield (
            f"Other cuts (k = {listed(ks)}) were reported as levels because each of their clusters "
            f"had a Jaccard stability of at least {STABLE**0.5:g}, their last division tested "
            f"apart, and either no finer cut did so or the next kept under {percent(NEARLY)} of "
            "their separation times stability."
        )


def _pairs(outcome: Outcome) -> Iterator[str]:
    assert outcome.verdict
    test, own = outcome.verdict.test, outcome.sheet.partitions
    where = ["the reported clusters"] * outcome.described + [f"those of {listed(own)}"] * bool(own)
    yield (
        f"Among {', and among '.join(where)}, every two with at least {SMALLEST} independent "
        "samples each were scored along their linear discriminant, on up to "
        f"{COMPONENTS} principal components of their own. To allow for their having been found in "
        "the same data, the score was compared with that of the best split in each of "
        f"{count(test.null_datasets, 'uniform data set')}. A pair was called apart at "
        f"p ≤ {test.level:g}, without correction for the number of pairs, unless a chain of "
        "overlapping clusters linked the two."
    )
