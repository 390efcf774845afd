"""From the matrix and its null data to the answer. The pipeline and `assess` both end here."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from coassign.arrays import Clustered, Floats, Ints
from coassign.clustering.labels import FAILED, NOISE
from coassign.verdict.answer import Alternative, Finding
from coassign.verdict.cohort import Cohort, cohort_of
from coassign.verdict.cuts import SHOWN, Cutter
from coassign.verdict.evidence import null_statistics, weigh
from coassign.verdict.extension import extended_levels, extended_positions
from coassign.verdict.gradient import Spine
from coassign.verdict.levels import NEARLY, judged, numbered_from
from coassign.verdict.pairs import PairTests
from coassign.verdict.power import with_detectable
from coassign.verdict.score import Scorer

ALTERNATIVES = 2


def find(
    cohort: Cohort,
    nulls: Floats,
    ks: Sequence[int],
    seed: int,
    level: float,
    nested: bool = True,
    graded: Collection[int] = SHOWN,
) -> Finding:
    """Give the verdict. `ks` are those that the headline may have.

    `nested` asks for the other cuts, and for what a "none" could have found. The best cut, the
    levels and the finer cut are then graded, and so are those in `graded`.
    """
    if cohort.points.distinct < 2:
        evidence, failed = weigh(cohort, nulls, level), np.full(cohort.whole.size, FAILED)
        return Finding(evidence, failed, min(ks), 0, [], [], [], [], None, [])
    evidence, scorer = weigh(cohort, nulls, level), Scorer(cohort.components)
    if nested:
        evidence = with_detectable(evidence, cohort, nulls, level)
    tree, cuts, rows = scorer.tree, scorer.cuts(), cohort.observed.rows
    if cuts.keys().isdisjoint(ks):
        cuts |= {j: scorer.score(j) for j in range(len(cuts) + 2, tree.cut(max(ks)).max() + 2)}
    ranked = sorted(cuts, key=lambda k: -cuts[k].score)
    # A small tree may end before the lowest k that is allowed, and then gives its last cut.
    k, *others = [each for each in ranked if each in ks] or [max(cuts, default=min(ks))]

    position, has_structure = cohort.position, evidence.status == "structure"
    # To stand beside clusters, the path must hold in every component.
    if has_structure and position is not None and not Spine(cohort.components.strong).is_path:
        position = None

    fitted = cohort.observed.labels(tree.cut(k))
    tests = PairTests(cohort.values, cohort.units, seed, len(nulls), level)

    def cut(k: int) -> Ints:
        """The headline's outliers are outliers at every level."""
        return np.where(fitted < 0, NOISE, tree.cut(k)[rows] + 1)

    def is_apart(k: int) -> bool:
        newest = cut(k) == k
        return tests.apart(np.isin(cut(k - 1), cut(k - 1)[newest]) & ~newest, newest)

    scores = judged(cuts, k, is_apart) if has_structure and nested else list(cuts.values())
    cutter = Cutter(cohort, scorer, tests)
    candidate, finer = cutter.labels(k), cutter.finer(cuts, k)
    wanted = {k, finer, *graded, *(each.k for each in scores if each.is_level)}
    levels = extended_levels(cohort, [cut(each.k) for each in scores if each.is_level], candidate)
    levels = numbered_from(candidate, levels) if levels else []

    def relation(other: int) -> str:
        is_close = cuts[other].score >= NEARLY * cuts[k].score
        return "near_tie" if is_close else "coarser" if other < k else "finer"

    return Finding(
        evidence,
        candidate,
        cut_at=max(k, min(ks)),
        best_k=ranked[0] if ranked else 0,
        scores=scores,
        alternatives=[Alternative(other, relation(other)) for other in others[:ALTERNATIVES]],
        levels=levels,
        pairs=[tests.pairs(labels[cohort.rows], int(labels.max())) for labels in levels],
        position=None if position is None else extended_positions(cohort, position),
        coarse=cohort.smoothed.coarse if cohort.testable else [],
        cuts={j: cutter.labels(j) for j in cuts if nested},
        standings={j: cutter.standings(j, evidence.status) for j in cuts if nested and j in wanted},
        finer=finer,
    )


def headline(
    data: Clustered, ks: Sequence[int], seed: int, level: float, null_datasets: int
) -> dict[str, Any]:
    """Give the answer for another matrix, without its levels, as JSON can hold it."""
    cohort = cohort_of(data)
    nulls = null_statistics(cohort, seed, range(null_datasets))
    found = find(cohort, nulls, ks, seed, level, nested=False)
    return {
        "status": found.status,
        "p_value": found.p_value,
        "pattern": found.pattern,
        "borderline": found.evidence.borderline,
        "stray_zeros": found.evidence.stray_zeros,
        "labels": found.candidate.tolist(),
        "samples": data.matrix.samples,
        "features": len(data.matrix.features),
    }
