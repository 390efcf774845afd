"""Turn a preprocessed study round, so that its features are clustered by their profiles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coassign.arrays import Clustered, Ints, Matrix
from coassign.errors import CoassignError, count
from coassign.hashing import content_hash
from coassign.notes import values as say
from coassign.notes.record import published
from coassign.registry.steps import with_defaults
from coassign.study.dataset import Dataset, Details, Preprocessing, Sheet
from coassign.study.views import PreparedView

FEWEST_SAMPLES = 4
"""Standardised over three samples, all profiles lie on one circle, whatever the data."""
# These notes are about clusters of samples, or about what standardising mends.
_OF_CLUSTERED_SAMPLES = ("unused_columns", "dominant_feature", "constant_features", "copies")


def standardised(view: PreparedView) -> tuple[Matrix, Preprocessing]:
    """Give every feature a mean of 0 and a standard deviation of 1, after all other steps."""
    prepared, size = view.prepared, len(view.prepared.matrix.samples)
    if size < FEWEST_SAMPLES:
        raise CoassignError(
            f"cluster is features, but a profile over {count(size, 'sample')} has too little shape "
            f"to cluster. It takes {FEWEST_SAMPLES}; with fewer, sort the features by fold change."
        )
    assert prepared.fitter
    last = [with_defaults("center"), with_defaults("scale")]
    steps = prepared.steps if prepared.steps[-2:] == last else [*prepared.steps, *last]
    matrix, fitted, sentences = prepared.fitter.fit(steps)
    idle = [step.is_idle for step in fitted]
    return matrix, Preprocessing(prepared.preset, prepared.why, steps, sentences, idle)


def by_features(dataset: Dataset, view: PreparedView) -> Dataset:
    """Put the features where every later job expects the samples, and the samples in sheet order.

    What the sheet says moves to `of_samples`, since it describes nothing that is clustered.
    """
    assert dataset.details
    matrix, preprocessing = standardised(view)
    order = np.argsort(view.reading.sheet.rows, kind="stable")
    matrix, names = matrix.keep_samples(order), _numbered(matrix.features)
    turned = Matrix(np.ascontiguousarray(matrix.values.T), names, matrix.samples)
    known = dataset.details.feature_info
    info = {new: known.get(old, {}) for new, old in zip(names, matrix.features, strict=True)}
    renamed = [new for new, old in zip(names, matrix.features, strict=True) if new != old]
    notes = [note for note in dataset.screen.notes if note.name not in _OF_CLUSTERED_SAMPLES]
    notes += [say.numbered_features(renamed)] * bool(renamed)
    classes = {name: each.of_rows(order) for name, each in dataset.annotation.sheet.classes.items()}
    if sets := dataset.details.gene_sets:
        columns = {name: j for j, name in enumerate(dataset.details.wide.features)}
        sets = sets.of_features(np.array([columns[name] for name in matrix.features]))
    wide = _with_gaps(turned, matrix.features, dataset.details.wide, order)
    annotation = replace(
        dataset.annotation,
        sheet=Sheet(),
        of_samples=Sheet(classes=classes),
        preprocessing=preprocessing,
        detection_limits={"": None},
        notes=published(notes),
        details=content_hash([turned.features, info, sets and sets.digest], {"wide": wide.values}),
    )
    screen = replace(dataset.screen, notes=notes)
    details = Details(wide, info, {}, {}, gene_sets=sets)
    return Dataset(Clustered(turned), [], annotation, {}, {}, screen, details)


def _with_gaps(profiles: Matrix, features: Sequence[str], measured: Matrix, order: Ints) -> Matrix:
    """Take the values that were filled in out of the profiles again."""
    if not (gaps := np.isnan(measured.values)).any():
        return profiles
    columns = {name: j for j, name in enumerate(measured.features)}
    own = gaps[:, [columns[name] for name in features]][order].T
    return profiles.with_values(np.where(own, np.nan, profiles.values))


def _numbered(names: Sequence[str]) -> list[str]:
    """Tell namesakes apart, as the tables need."""
    taken, seen, numbered = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered
