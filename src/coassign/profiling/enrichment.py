"""Which of the user's gene sets go with each cluster, or with a gradient.

The same data made the clusters, so the p-values rank the sets and are no evidence for the clusters.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Matrix, Row, Tables, with_columns
from coassign.inputs.features import FeatureInfo
from coassign.inputs.sparse import SparseMatrix
from coassign.profiling.members import member_genes
from coassign.profiling.rankings import Rankings
from coassign.study.dataset import Annotation
from coassign.study.gene_sets import GeneSets
from coassign.verdict.answer import Answer

CORRELATION = 0.01
"""Between the genes of a set, as limma assumes by default."""
LEVEL, FEWEST_LEADING, MOST_LEADING = 0.05, 5, 5
"""A leading set's largest q and fewest genes, and how many lead a cluster each way."""
_GENES_NAMED = 10


@dataclass(frozen=True)
class Tests:
    """One value for each set. The p-value is NaN for a set that has no gene, or all."""

    effect: Floats
    p_value: Floats
    is_higher: Bools
    overlap: Floats | None = None


Test: TypeAlias = Callable[[Any, Floats], Tests]


def camera(members: Any, statistics: Floats) -> Tests:
    """Compare each set's mean statistic with that of the other genes, as limma's `cameraPR` does.

    It is a t-test whose variance allows for correlated genes (Wu & Smyth 2012). `members` is a
    sparse array of sets x genes.
    """
    from scipy.special import stdtr

    genes, inside = len(statistics), members.sum(axis=1)
    inside = np.where((inside > 0) & (inside < genes), inside, np.nan)
    outside, centred = genes - inside, statistics - statistics.mean()
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = members @ centred * genes / (inside * outside)
        pooled = (centred @ centred - difference**2 * inside * outside / genes) / (genes - 2)
        inflation = 1 + (inside - 1) * CORRELATION
        t = difference / np.sqrt(pooled.clip(0) * (inflation / inside + 1 / outside))
    return Tests(difference, 2 * stdtr(genes - 2, -np.abs(t)), difference > 0)


def overlaps(members: Any, chosen: Floats) -> Tests:
    """Test whether each set has more of the chosen genes than by chance, as R's `phyper` does.

    `chosen` is 1 or 0 for each gene.
    """
    from scipy.stats import hypergeom

    genes, sizes, shared = len(chosen), members.sum(axis=1), members @ chosen
    p_value = hypergeom.sf(shared - 1, genes, sizes, chosen.sum())
    with np.errstate(divide="ignore", invalid="ignore"):
        fold = shared / (sizes * chosen.mean())
    return Tests(fold, np.where((sizes > 0) & (sizes < genes), p_value, np.nan), fold > 1, shared)


def enrichment_tables(
    sets: GeneSets,
    answer: Answer,
    study: Annotation,
    wide: Matrix | SparseMatrix,
    info: FeatureInfo,
    labels: Mapping[int, str],
    ranked: Rankings | None = None,
) -> Tables:
    """Give enrichment.tsv for the answer's clusters, or else for its gradient, if it has either.

    `labels` has the user's own for the clusters, if they are the user's. `ranked` has their
    markers, if those were scored already.
    """
    for name, rows in _tested(sets, answer, study, wide, info, ranked):
        yield name, ({**row, "label": labels.get(row["cluster"])} for row in rows)


def _tested(
    sets: GeneSets,
    answer: Answer,
    study: Annotation,
    wide: Matrix | SparseMatrix,
    info: FeatureInfo,
    ranked: Rankings | None,
) -> Tables:
    clusters, position = answer.clusters, answer.position
    if study.of_samples is not None:
        genes = member_genes(wide.samples, info)
        if clusters is not None:
            yield "enrichment", of_members(sets, genes, clusters)
        elif position is not None:
            yield "enrichment", of_positions(sets, genes, position)
        return
    ranking = partial(Rankings, wide, info=info, clustered=(), views=study.views)
    if clusters is not None:
        ranked = ranked or ranking(clusters, limits=study.detection_limits)
        for cluster in ranked.clusters:
            yield "enrichment", with_columns(of_markers(sets, ranked, cluster), cluster=cluster)
    elif position is not None:
        ranked = ranking(_halves(position), limits=study.detection_limits)
        yield "enrichment", with_columns(of_markers(sets, ranked, 1), cluster=None)


def of_markers(sets: GeneSets, ranked: Rankings, cluster: int) -> Iterator[Row]:
    """Test the sets in one cluster of samples, on the rankings that its files for GSEA hold."""
    for view, columns, names, effects in ranked.rankings(cluster):
        if len(columns) >= 3:
            members = sets.members[:, columns]
            rows = _rows(sets, members, camera, names, effects)
            yield from with_columns(rows, view=view or None)


def of_members(sets: GeneSets, genes: Sequence[str | None], clusters: Ints) -> Iterator[Row]:
    """Test the sets in clusters of features, with all their genes as the background."""
    names, owners = _by_gene(genes)
    members = sets.members @ owners > 0
    for cluster in range(1, int(clusters.max()) + 1):
        chosen = owners.T @ (1.0 * (clusters == cluster)) > 0
        rows = _rows(sets, members, overlaps, names, 1.0 * chosen)
        yield from with_columns(rows, cluster=cluster, view=None)


def of_positions(sets: GeneSets, genes: Sequence[str | None], position: Floats) -> Iterator[Row]:
    """Test the sets along a gradient of features, by each gene's mean position on it."""
    names, owners = _by_gene(
        [None if np.isnan(x) else g for g, x in zip(genes, position, strict=True)]
    )
    members, means = sets.members @ owners > 0, owners.T @ position / owners.sum(axis=0)
    rows = _rows(sets, members, camera, names, means)
    yield from with_columns(rows, cluster=None, view=None)


def _halves(position: Floats) -> Ints:
    """Number the upper half of a gradient 1 and the lower half 2. A sample off it gets neither."""
    placed = np.argsort(-position, kind="stable")[: np.sum(~np.isnan(position))]
    labels = np.full(len(position), -1)
    labels[placed] = 1 + (np.arange(len(placed)) >= len(placed) / 2)
    return labels


def _by_gene(genes: Sequence[str | None]) -> tuple[list[str], Any]:
    """Give the distinct genes, and a sparse array of features x genes that marks whose each is."""
    from scipy.sparse import csr_array

    places = {gene: i for i, gene in enumerate(dict.fromkeys(filter(None, genes)))}
    pairs = np.array([(j, places[gene]) for j, gene in enumerate(genes) if gene], int).reshape(
        -1, 2
    )
    return list(places), csr_array((np.ones(len(pairs)), pairs.T), (len(genes), len(places)))


def _rows(
    sets: GeneSets, members: Any, test: Test, genes: Sequence[str], scores: Floats
) -> Iterator[Row]:
    """Test the sets on the genes' scores, and list them with the smallest p first."""
    from scipy.stats import false_discovery_control

    tests, sizes = test(members, scores), members.sum(axis=1)
    order = np.lexsort((-np.abs(tests.effect), tests.p_value))[: np.sum(~np.isnan(tests.p_value))]
    if not len(order):
        return
    q_values = false_discovery_control(tests.p_value[order])
    found, leading = order[q_values <= LEVEL], {}
    largest_p = LEVEL * len(found) / len(order)
    for is_higher, sign in ((True, 1), (False, -1)):
        own = found[tests.is_higher[found] == is_higher]
        for rank, place in enumerate(_leading(members[own], test, scores, is_higher, largest_p), 1):
            inside = members[[own[place]]].indices
            toward = sign * (scores[inside] - scores.mean())
            best = inside[np.argsort(-toward, kind="stable")[: min(_GENES_NAMED, sum(toward > 0))]]
            leading[own[place]] = {"leading": rank, "genes": ", ".join(genes[j] for j in best)}
    for i, q_value in zip(order.tolist(), q_values.tolist(), strict=True):
        yield {
            "set": sets.names[i],
            "size": sizes.item(i),
            "effect": tests.effect.item(i),
            "p_value": tests.p_value.item(i),
            "q_value": q_value,
            "direction": "higher" if tests.is_higher[i] else "lower",
            "overlap": None if tests.overlap is None else int(tests.overlap[i]),
            "description": sets.descriptions[i] or None,
            **leading.get(i, {"leading": None, "genes": None}),
        }


def _leading(
    members: Any, test: Test, scores: Floats, is_higher: bool, largest_p: float
) -> Iterator[int]:
    """Take the best set, remove its genes, and test the other sets again, a few times over.

    A set that merely repeats an earlier one has lost most of its genes, or those that made it
    stand out.
    """
    fewest = np.maximum(FEWEST_LEADING, members.sum(axis=1) / 2)
    for _ in range(MOST_LEADING):
        if not len(large := np.flatnonzero(members.sum(axis=1) >= fewest)):
            return
        tests = test(members[large], scores)
        passes = (tests.is_higher == is_higher) & (tests.p_value <= largest_p)
        if not passes.any():
            return
        yield (best := large[passes][tests.p_value[passes].argmin()])
        remaining = np.setdiff1d(np.arange(len(scores)), members[[best]].indices)
        members, scores = members[:, remaining], scores[remaining]
