"""Fit steps to the training samples, and apply them to those or to new ones."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from coassign.arrays import Ints, Matrix
from coassign.errors import CoassignError, count, some
from coassign.inputs.columns import Column
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.registry.steps import STEPS

State: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Known:
    """What steps may know besides the values."""

    columns: Mapping[str, Column] = field(default_factory=dict)
    """Those of the sample sheet that `adjust` or a step names."""
    adjust: Sequence[str] = ()
    keep: Collection[str] = ()
    """The features that `features.keep` matched."""
    drop: Collection[str] = ()
    filled: Collection[str] = ()
    """The features in which an earlier step filled gaps."""
    clusters_features: bool = False
    is_view: bool = False
    """The result will be centred and joined to other matrices."""
    is_variant: bool = False
    """No new sample will be put through these steps."""

    def of_samples(self, rows: Sequence[int]) -> "Known":
        return replace(self, columns={name: c.of_rows(rows) for name, c in self.columns.items()})

    def of_features(self, features: Collection[str]) -> "Known":
        return replace(self, keep=set(features) & {*self.keep}, drop=set(features) & {*self.drop})


NOTHING = Known()


@dataclass(frozen=True)
class FittedStep:
    """A step with what it learnt from the training samples, as arrays that need no pickle."""

    name: str
    options: dict[str, Any]
    state: State
    """That of the first step also names the features that it takes."""

    @property
    def is_idle(self) -> bool:
        """It found no gap to fill, so a paper's methods need not name it."""
        return "imputed" in self.state and not self.state["imputed"]


def fit_step(
    name: str, options: dict[str, Any], matrix: Matrix | SparseMatrix, known: Known = NOTHING
) -> tuple[Matrix | SparseMatrix, FittedStep, str]:
    """Give the matrix after the step, the fitted step, and a sentence on what it did."""
    entry = STEPS[name]
    matrix = matrix if entry.takes_sparse else dense(matrix)
    state: State = {}
    with _overflow_refused(name):
        if entry.fit:
            state, sentence = entry.load_fit()(matrix, known, **options)
            told = {"known": known} if entry.role == "adjust" else {}
            matrix = entry.load()(matrix, state, **told, **options)
        else:
            matrix, sentence = entry.load()(matrix, **options)
    return matrix, FittedStep(name, options, state), sentence


def apply_steps(
    matrix: Matrix | SparseMatrix, fitted: Sequence[FittedStep], known: Known = NOTHING
) -> Matrix:
    """Treat each sample as the training samples were, whichever others come with it.

    Features are matched by name, and those that share a name by their order. With no steps, the
    matrix comes back as it is.
    """
    if fitted and "features" in fitted[0].state:
        matrix = _arranged(matrix, unpacked(fitted[0].state["features"]))
    for step in fitted:
        entry = STEPS[step.name]
        matrix = matrix if entry.takes_sparse else dense(matrix)
        with _overflow_refused(step.name):
            if entry.fit:
                told = {"known": known} if entry.role == "adjust" else {}
                matrix = entry.load()(matrix, step.state, **told, **step.options)
            else:
                matrix, _ = entry.load()(matrix, **step.options)
    return dense(matrix)


def adjusted_for(fitted: Sequence[FittedStep]) -> dict[str, Any]:
    """Give each column that the steps adjust for, with its levels or, for amounts, their mean."""
    levels: dict[str, Any] = {}
    for step in fitted:
        if step.name == "adjust":
            levels |= unpacked(step.state["coding"])
        elif step.name == "combat":
            levels[step.options["batch"]] = unpacked(step.state["levels"])
    return levels


def packed(names: Any) -> NDArray[np.uint8]:
    """Give names as JSON, since an array of text would pad each to the longest."""
    return np.frombuffer(json.dumps(names).encode(), np.uint8)


def unpacked(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


def fingerprints(matrix: Matrix) -> NDArray[np.uint64]:
    """Identify each sample by its name and its values together."""
    digests = (
        hashlib.sha256(row.tobytes() + repr(name).encode()).digest()[:8]
        for name, row in zip(matrix.samples, matrix.values, strict=True)
    )
    return np.frombuffer(b"".join(digests), "<u8")


def training_rows(matrix: Matrix, state: State) -> Ints:
    """Give each sample's place among the state's `fingerprints`, or -1 for a new one.

    Some fits yield the training samples' results on the way. Working those out again would take
    as long, or round differently, so the state keeps them.
    """
    places = {key: i for i, key in enumerate(state["fingerprints"].tolist())}
    return np.array([places.get(key, -1) for key in fingerprints(matrix).tolist()], dtype=int)


def _arranged(matrix: Matrix | SparseMatrix, features: list[str]) -> Matrix | SparseMatrix:
    if matrix.features == features:
        return matrix
    places = defaultdict(list)
    for j, name in enumerate(matrix.features):
        places[name].append(j)
    if unmatched := [
        name for name, times in Counter(features).items() if len(places[name]) != times
    ]:
        raise CoassignError(
            f"preprocess: the matrix lacks {count(len(unmatched), 'feature')} that the steps were "
            f"fitted to, or has the name another number of times: {some(unmatched)}."
        )
    return matrix.keep_features(np.array([places[name].pop(0) for name in features]))


@contextmanager
def _overflow_refused(step: str) -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except FloatingPointError:
        raise CoassignError(
            f"preprocess: {step} overflows, since the values are too large. "
            "Rescale them, or clip or log them first."
        ) from None
