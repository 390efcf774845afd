"""A Python caller's matrix as a study, with the checks that the pipeline makes of a file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coassign.arrays import Clustered, Matrix
from coassign.inputs.columns import Column
from coassign.inputs.sparse import SparseMatrix
from coassign.preprocess.arrangement import Steps
from coassign.preprocess.fitted import NOTHING
from coassign.study.dataset import Annotation, Preprocessing, Sheet
from coassign.study.given import given_clustered, given_prepared, given_values
from coassign.study.inspection import Inspection
from coassign.study.views import PreparedView


@dataclass(frozen=True)
class StudyInMemory:
    data: Clustered
    annotation: Annotation
    """Its sheet has only the measures, such as the library size, and its notes are whole."""
    wide: Matrix
    """Every feature that passed the filters, with no gap filled."""


def study_in_memory(
    X: Any, unit: Any, design: Any, recipe: str | Steps | None, layer: str | None
) -> StudyInMemory:
    """Preprocess and inspect a matrix. Without a recipe, the values are taken as ready."""
    reading = given_values(X, layer)
    prepared = given_prepared(reading, recipe)
    data = given_clustered(prepared.matrix, X, unit, design)
    # As in the pipeline, the genes of single cells are never held densely.
    is_reduced = isinstance(reading.matrix, SparseMatrix) or reading.holds == "embedding"
    wide = (None if is_reduced else prepared.wide()[0]) or prepared.matrix
    rows = np.arange(len(wide.samples))
    view = PreparedView("", reading, rows, NOTHING, prepared, wide, prepared.notes, is_reduced)
    measures = prepared.sample_measures.items()
    sheet = Sheet(measures={name: Column.of_amounts(name, each) for name, each in measures})
    inspection = Inspection(sheet, data, [view])
    idle = [step.is_idle for step in prepared.fitted]
    annotation = replace(
        bare_annotation(),
        features_read=len(reading.matrix.features),
        sheet=sheet,
        preprocessing=Preprocessing(
            prepared.preset, prepared.why, prepared.steps, prepared.sentences, idle
        ),
        notes=[*inspection.unexplained(view), *inspection.notes],
    )
    return StudyInMemory(data, annotation, wide)


def bare_annotation() -> Annotation:
    """Give the annotation of samples of which nothing is known."""
    return Annotation(
        checksums={},
        layout="",
        features_read=0,
        views=[],
        excluded=0,
        subset=None,
        sheet=Sheet(),
        preprocessing=Preprocessing(None, None, [], [], []),
        drops_features=False,
        detection_limits={},
        variants=[],
        notes=[],
        details="",
    )
