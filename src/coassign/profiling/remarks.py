"""Tell the warnings that change what a reader should do from those that are only remarks."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.points import Points
from coassign.euclidean import squared_euclidean
from coassign.gaps import complete_features
from coassign.notes.alerts import REMARKS
from coassign.verdict.cautions import about_technical
from coassign.verdict.odd_samples import near_duplicates
from coassign.verdict.summary import Verdict
from coassign.verdict.technical import Association

_LEAST_FOLD, _MOST_REPLICATES = 2, 4


def graded(
    warnings: Iterable[Mapping[str, str]], verdict: Verdict, mostly_holds: bool
) -> list[dict[str, Any]]:
    """Mark each warning as a `remark` or not. `mostly_holds` is under other preprocessing."""
    evidence = verdict.found.evidence

    def is_remark(kind: str, message: str) -> bool:
        match kind:
            case "sensitive":
                return mostly_holds or not verdict.has_structure
            case "borderline":
                margin = abs((evidence.p_value or 0) - verdict.test["level"])
                return bool(margin > 2 * (evidence.monte_carlo_se or 0))
            case "technical":
                harmless = [each for each in verdict.technical if _is_harmless(each, verdict)]
                return (kind, message) in about_technical(harmless)
            case "replicates":
                return _repeat_by_design(verdict)
        return kind in REMARKS

    # Features with one profile are what clustering them looks for.
    needless = "replicates" if verdict.annotation.of_samples else None
    kept = (each for each in warnings if each["kind"] != needless)
    return [{**each, "remark": is_remark(each["kind"], each["message"])} for each in kept]


def _is_harmless(link: Association, verdict: Verdict) -> bool:
    """Say whether a measure such as library size differs little, and as chance often has it.

    It lines up perfectly with three against three in one study of ten.
    """
    measure, labels = verdict.annotation.sheet.measures.get(link.column), verdict.candidate.labels
    if measure is None or (link.p_value or 0) <= verdict.test["level"]:
        return False
    medians = [np.median(measure.values[labels == c]) for c in np.unique(labels[labels > 0])]
    return bool(max(medians) < _LEAST_FOLD * min(medians))


def _repeat_by_design(verdict: Verdict) -> bool:
    """Say whether the samples that nearly repeat others are just small groups of a known class."""
    small = [
        column.codes
        for column in verdict.annotation.sheet.classes.values()
        if column.levels and len(column.codes) <= _MOST_REPLICATES * len(column.levels)
    ]
    if not small or verdict.data.views:
        return False
    values = complete_features(verdict.matrix.values)
    rows, squared = near_duplicates(Points(verdict.matrix.values)), squared_euclidean(values)

    def is_even(group: Ints) -> bool:
        """One library that was given twice is far closer to itself than to the rest."""
        pairs = squared[np.ix_(group, group)][np.triu_indices(len(group), 1)]
        return len(group) > 1 and bool(_LEAST_FOLD**2 * pairs.min() > pairs.max())

    return len(rows) > 0 and any(
        all(code >= 0 and is_even(np.flatnonzero(codes == code)) for code in set(codes[rows]))
        and np.isin(codes, codes[rows]).sum() == len(rows)
        for codes in small
    )
