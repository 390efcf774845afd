"""Each sample's quality: the measures, the flags, and the evidence in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from coassign.arrays import Floats, Ints, Matrix, Row
from coassign.euclidean import squared_euclidean
from coassign.inputs.columns import Column
from coassign.notes import design as say
from coassign.notes.record import Note
from coassign.study.correlation import MOST_OTHERS, correlations
from coassign.study.dataset import Sheet
from coassign.study.failures import faults
from coassign.study.mislabelled import among_another_class, away_from_replicates
from coassign.study.views import PreparedView
from coassign.units import units_among

MEASURES = {
    "library_size": "library size {:,.0f}",
    "features_detected": "{:,.0f} features detected",
    "missing_share": "{:.0%} missing",
    "top_share": "{:.0%} in the top features",
    "correlation": "",
    "best_correlation": "highest correlation {:.2f}",
}
"""How each is worded as evidence. The median correlation is none, since a rare class has it low."""
MOST_LABELS_CHECKED = 5_000


def check_samples(
    view: PreparedView, sheet: Sheet, units: Ints | None
) -> tuple[list[Row], list[Note]]:
    """Give a view's part of quality.tsv, and a warning for each kind of flag in it."""
    samples, units = view.wide.samples, units_among(units, view.rows)
    classes, batches = (
        [each.of_rows(view.rows) for each in columns if each.levels is not None]
        for columns in (sheet.classes.values(), sheet.batches)
    )
    measures = {key: np.array(values, float) for key, values in view.prepared.quality().items()}
    measures["correlation"], measures["best_correlation"] = correlations(view.wide.values)
    judged = {name: values for name, values in measures.items() if MEASURES[name]}
    groupings = [each.codes for each in (*classes, *batches)]
    is_rarefied = "library_size" in judged and not np.ptp(judged["library_size"])
    are_communities = is_rarefied or view.prepared.preset == "compositional"
    failed, dissimilar, poor = faults(judged, groupings, are_communities)
    flags: dict[int, str] = {}
    evidence = defaultdict(list)
    for i in np.flatnonzero(failed | dissimilar).tolist():
        flags[i] = "failed" if failed[i] else "dissimilar"
        evidence[i] = [_beside_usual(name, judged[name], i) for name in judged if poor[name][i]]
    sound = np.flatnonzero(~(failed | dissimilar))
    for i, doubt in _doubted_labels(view.prepared.matrix, classes, batches, units, sound):
        flags[i] = "mislabelled"
        evidence[i].append(doubt)
    reasons = {i: (", " if i not in sound else ", and ").join(evidence[i]) for i in sorted(flags)}

    notes = []
    for kind in ("failed", "dissimilar", "mislabelled"):
        if found := {samples[i]: reason for i, reason in reasons.items() if flags[i] == kind}:
            notes.append(say.flagged(kind, found).in_view(view.name))
    if len(samples) > MOST_OTHERS:
        notes.append(say.correlated_with_some(MOST_OTHERS))
    if len(samples) > MOST_LABELS_CHECKED and (sheet.classes or units is not None):
        notes.append(say.labels_unchecked(MOST_LABELS_CHECKED))
    rows: list[Row] = [
        {"sample": sample, "flag": flags.get(i), "reason": reasons.get(i)}
        | {name: measures[name][i] if name in measures else None for name in MEASURES}
        | {"view": view.name or None}
        for i, sample in enumerate(samples)
    ]
    return rows, notes


def _beside_usual(name: str, values: Floats, row: int) -> str:
    wording = MEASURES[name]
    number = wording[wording.index("{") : wording.index("}") + 1]
    return f"{wording.format(values[row])} (median {number.format(np.nanmedian(values))})"


def _doubted_labels(
    matrix: Matrix,
    classes: Sequence[Column],
    batches: Sequence[Column],
    units: Ints | None,
    rows: Ints,
) -> Iterator[tuple[int, str]]:
    complete = ~np.isnan(matrix.values).any(axis=0)
    if not (0 < len(rows) <= MOST_LABELS_CHECKED and complete.any()):
        return
    if not classes and units is None:
        return
    squared = squared_euclidean(matrix.values[np.ix_(rows, complete)])
    units = None if units is None else units[rows]
    for column in classes:
        levels, codes = column.levels or [], column.codes[rows]
        others = [each.codes[rows] for each in (*classes, *batches) if each.name != column.name]
        for i, other in among_another_class(squared, codes, units, others):
            own = f"has {column.name} {levels[codes[i]]!r}"
            yield int(rows[i]), f"{own} but sits among {levels[other]!r}"
    if units is not None:
        # One donor's tumour and normal tissue are no replicates.
        keys = np.column_stack([units, *(column.codes[rows] for column in classes)])
        groups = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
        for i, nearest in away_from_replicates(squared, groups):
            name = matrix.samples[rows[nearest]]
            yield int(rows[i]), f"lies far from its own replicates, nearest to {name!r}"
