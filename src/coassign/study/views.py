"""Preprocess each kind of measurement, and join them so that each has an equal say."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from coassign.arrays import Clustered, Floats, Ints, Matrix
from coassign.errors import CoassignError, count, some
from coassign.inputs.columns import Column, JoinedSheet
from coassign.inputs.reading import Reading
from coassign.notes import sheet as say
from coassign.notes.record import Note
from coassign.pca import FEWEST_TESTED, TESTED_COMPONENTS, leading_scores
from coassign.preprocess.arrangement import Steps
from coassign.preprocess.design import design_of
from coassign.preprocess.fitted import Known
from coassign.preprocess.recipe import Prepared, prepare
from coassign.preprocess.scales import keep_scale
from coassign.registry.steps import Step
from coassign.study.sheet import refuse_lone_batches


@dataclass(frozen=True)
class PreparedView:
    """One matrix, as read and as preprocessed. A study's only matrix has the empty name."""

    name: str
    reading: Reading
    rows: Ints
    """Its samples' places among the study's."""
    known: Known
    prepared: Prepared
    wide: Matrix
    notes: Sequence[Note]
    is_reduced: bool = False
    """It holds cells whose genes are never held densely, so `wide` is only what is clustered."""

    @staticmethod
    def of(
        name: str,
        reading: Reading,
        rows: Ints,
        recipe: str | Steps,
        known: Known,
        is_reduced: bool = False,
    ) -> "PreparedView":
        """Preprocess a matrix. `known` is of all the study's samples and features."""
        known = known.of_samples(rows.tolist()).of_features(reading.matrix.features)
        known = replace(known, is_view=bool(name))
        with in_view(name):
            refuse_lone_batches(known.columns, reading.matrix.samples)
            prepared = prepare(reading, recipe, known)
        keep_scale(reading.matrix, prepared.fitted)
        wide, said = (None, []) if is_reduced else prepared.wide()
        read = say.view_read(reading.matrix.samples, reading.matrix.features, reading.layout)
        notes = [*[read] * bool(name), *reading.notes, *said, *prepared.notes]
        notes = [note.in_view(name) for note in notes]
        return PreparedView(
            name, reading, rows, known, prepared, wide or prepared.matrix, notes, is_reduced
        )

    @property
    def adjusted(self) -> dict[str, Column]:
        return adjusted_columns(self.prepared.steps, self.known)


def adjusted_columns(steps: Sequence[Step], known: Known) -> dict[str, Column]:
    """Give the sheet's columns whose effects these steps remove."""
    pairs = [pair for step in steps for pair in step.items()]
    names = [options["batch"] for name, options in pairs if name == "combat"]
    names += known.adjust if any(name == "adjust" for name, _ in pairs) else []
    return {name: known.columns[name] for name in names}


def to_cluster(
    matrix: Matrix, units: Ints | None, adjusted: Mapping[str, Column], ends: Sequence[int] = ()
) -> Clustered:
    """Put a preprocessed matrix with the terms whose effects were removed from it."""
    return Clustered(matrix, units, design_of(adjusted, matrix.samples) if adjusted else None, ends)


@contextmanager
def in_view(name: str) -> Iterator[None]:
    """Say which view an error is about."""
    try:
        yield
    except CoassignError as error:
        raise CoassignError(f"In the view {name}: {error}" if name else error) from None


def all_samples(views: Mapping[str, Sequence[str]]) -> tuple[list[str], dict[str, Ints]]:
    """Give the samples in order of their first appearance, and each view's rows among them."""
    places = {name: i for i, name in enumerate(dict.fromkeys(s for v in views.values() for s in v))}
    shared = set(places).intersection(*views.values())
    if len(views) > 1 and len(shared) < FEWEST_TESTED:
        listed = " ".join(f"{name} has {some(samples, 3)}." for name, samples in views.items())
        raise CoassignError(
            f"input.views: the views share {count(len(shared), 'sample')}, and at least "
            f"{FEWEST_TESTED} must have them all. Samples are matched by exact name. {listed}"
        )
    return list(places), {name: np.array([places[s] for s in own]) for name, own in views.items()}


def joint_sheet(readings: Mapping[str, Reading], rows: Mapping[str, Ints]) -> JoinedSheet:
    """Give the sheet with a row for every sample of any view."""
    lines: dict[int, int] = {}
    for name, reading in readings.items():
        lines.update(zip(rows[name].tolist(), reading.sheet.rows, strict=False))
    return JoinedSheet(next(iter(readings.values())).sheet.table, [lines[i] for i in sorted(lines)])


def joined(
    views: Sequence[PreparedView], samples: list[str]
) -> tuple[Matrix, Sequence[int], Matrix]:
    """Give the matrix to cluster, the column at which each view ends, and all features."""
    if len(views) == 1:
        return views[0].prepared.matrix, (), views[0].wide
    rows = {view.name: view.rows for view in views}
    parts = {view.name: evened(view.name, view.prepared.matrix) for view in views}
    ends = list(accumulate(len(part.features) for part in parts.values()))
    wide = side_by_side({view.name: view.wide for view in views}, samples, rows)
    return side_by_side(parts, samples, rows), ends, wide


def side_by_side(
    views: Mapping[str, Matrix], samples: list[str], rows: Mapping[str, Ints]
) -> Matrix:
    """Join matrices, with features named `view:feature`, and NaN where a sample lacks a view."""
    if nested := [(a, b) for a in views for b in views if b.startswith(f"{a}:")]:
        raise CoassignError(
            f"input.views: features are named view:feature, so those of {some(nested[0])} could "
            "not be told apart. Rename one of the two views."
        )
    features = [f"{name}:{feature}" for name, view in views.items() for feature in view.features]
    kind = np.result_type(np.float32, *(view.values for view in views.values()))
    values, start = np.full((len(samples), len(features)), np.nan, kind), 0
    for name, view in views.items():
        values[rows[name], start : start + len(view.features)] = view.values
        start += len(view.features)
    return Matrix(values, samples, features)


def evened(name: str, view: Matrix) -> Matrix:
    """Centre a view, and scale it so that the components that are tested have a mean variance of 1.

    In a view of noise they are all near 1, so they stay below those that carry another view's
    clusters, however many features each has.
    """
    if (gaps := np.isnan(view.values)).any():
        raise CoassignError(
            f"input.views.{name}: values are missing after preprocessing, as at "
            f"{view.first_cell(gaps)}. Add impute_neighbors or impute_low to its steps."
        )
    centred: Floats = view.values - view.values.mean(axis=0)
    variances = leading_scores(centred, TESTED_COMPONENTS).var(axis=0)
    return view.with_values(centred / np.sqrt(variances.mean()))
