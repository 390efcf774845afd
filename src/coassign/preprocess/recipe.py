"""Choose the steps, apply them in order, and check that the result can be clustered."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, called, count, some, unknown
from coassign.inputs.oddities import refuse_or_warn
from coassign.inputs.reading import Reading
from coassign.inputs.sparse import SparseMatrix, dense, feature_blocks
from coassign.notes import values as say
from coassign.notes.record import Note
from coassign.preprocess.arrangement import Steps, complete, first_of, with_settings
from coassign.preprocess.cautions import about_result, check_logarithms, flat_samples, lost_kind
from coassign.preprocess.diagnosis import (
    Diagnosis,
    as_composition,
    diagnose,
    of_counts,
    zeros_are_gaps,
)
from coassign.preprocess.fitted import NOTHING, FittedStep, Known, State, fit_step, packed
from coassign.preprocess.impute import detection_limit
from coassign.preprocess.quality import sample_quality
from coassign.preprocess.spread import varies
from coassign.preprocess.survey import MOSTLY_ZERO, Survey, counts_behind, survey
from coassign.preprocess.wide import widened
from coassign.registry.presets import PRESETS
from coassign.registry.steps import MOST_WITH_STRAY_ZEROS, STEPS, Step, with_defaults

# Distances add up squares, which overflow not far above this.
_LARGEST = 1e100
MANY_CELLS, _COMPONENTS = 2_000, 50
_OF_CELLS = ("sparse_counts", "linear_expression", "log_expression")
_FILL_ZEROS = with_defaults("fill_stray_zeros")
_BASES = {"log2(count + 1)": 2, "ln(count + 1)": "e", "log10(count + 1)": 10}


@dataclass(frozen=True)
class Prepared:
    """The matrix to cluster, and how it came about."""

    matrix: Matrix
    preset: str | None
    why: str | None
    """Which preset `auto` chose, and why."""
    steps: list[Step]
    """As applied, with all options: giving them as a list repeats the result."""
    sentences: list[str]
    """What each step did."""
    notes: list[Note]
    sample_measures: dict[str, list[float]]
    """Technical properties of each sample as read, which should not explain the clusters."""
    fitted: list[FittedStep] = field(default_factory=list)
    """One for each step. `apply_steps` takes new samples through them."""
    wide: Callable[[], tuple[Matrix | None, list[Note]]] = lambda: (None, [])
    """Gives every feature that passed the filters, not chosen, filled or rescaled, and notes."""
    quality: Callable[[], dict[str, Floats]] = dict
    fitter: "Fitter | None" = None
    """For other steps on the same samples."""

    @property
    def gaps_are_low(self) -> bool:
        """Whether a step took some gaps to lie below a detection limit."""
        return any(step.name == "impute_low" and not step.is_idle for step in self.fitted)

    def limit(self, wide: Matrix) -> float | None:
        """Give the detection limit of `wide`, if its gaps lie below one."""
        return detection_limit(wide.values) if self.gaps_are_low else None


class _Progress(NamedTuple):
    matrix: Matrix | SparseMatrix
    fitted: tuple[FittedStep, ...] = ()
    sentences: tuple[str, ...] = ()
    filled: frozenset[str] = frozenset()


class Fitter:
    """Fits lists of steps to one matrix. Those that start as `shared` does fit that part once."""

    def __init__(self, matrix: Matrix | SparseMatrix, known: Known, shared: Sequence[Step]) -> None:
        self._read, self.known, self._shared = matrix, known, list(shared)
        self._start = self._fitted(_Progress(matrix), shared)

    @property
    def last_shared(self) -> FittedStep:
        return self._start.fitted[-1]

    def measured(self, steps: Sequence[Step]) -> tuple[Matrix | None, list[Note]]:
        """Give every feature that passes the filters of these steps, with no gap filled."""
        if self._start.filled or _FILL_ZEROS in self._shared:
            return widened(self._read, steps, self._run)
        return widened(self._start.matrix, steps[len(self._shared) :], self._run)

    def fit(self, steps: Sequence[Step]) -> tuple[Matrix, list[FittedStep], list[str]]:
        """The matrix after the steps, what they learnt, and a sentence for each."""
        shares = list(steps[: len(self._shared)]) == self._shared
        start = self._start if shares else _Progress(self._read)
        matrix, fitted, sentences, _ = self._fitted(start, steps[len(start.fitted) :])
        if fitted:
            are_counts = any(STEPS[step.name].takes_counts for step in fitted)
            fitted[0].state.update(self._as_read(are_counts and fitted[0].name != "unlog_counts"))
        result = dense(matrix)
        _check_usable(result, f"after {fitted[-1].name}" if fitted else "in the matrix as read")
        return result, list(fitted), list(sentences)

    def variant(self, steps: Sequence[Step]) -> Matrix:
        """Give the matrix after other steps, which learn nothing for new samples."""
        other = copy(self)
        other.known = replace(self.known, is_variant=True)
        return other.fit(steps)[0]

    def _as_read(self, are_counts: bool) -> State:
        """The features' names and, to make up for one that a new library lacks, their totals."""
        state: State = {"features": packed(self._read.features)}
        if are_counts and isinstance(self._read, SparseMatrix):
            state["feature_totals"] = self._read.values.sum(axis=0)
        elif are_counts:
            sums = [np.nansum(block, axis=0) for block in feature_blocks(self._read)]
            state["feature_totals"] = np.concatenate(sums)
        return state

    def _run(self, matrix: Matrix | SparseMatrix, steps: Sequence[Step]) -> Matrix | SparseMatrix:
        return self._fitted(_Progress(matrix), steps).matrix

    def _fitted(self, start: _Progress, steps: Sequence[Step]) -> _Progress:
        matrix, fitted, sentences, filled = start
        for name, options in (pair for step in steps for pair in step.items()):
            # Here, so that the sparse values are let go before the step starts.
            matrix = matrix if STEPS[name].takes_sparse else dense(matrix)
            if STEPS[name].role == "impute" and isinstance(matrix, Matrix):
                gappy = np.flatnonzero(np.isnan(matrix.values).any(axis=0))
                filled |= {matrix.features[j] for j in gappy}
            known = replace(self.known, filled=filled)
            matrix, learnt, sentence = fit_step(name, options, matrix, known)
            fitted, sentences = (*fitted, learnt), (*sentences, sentence)
        return _Progress(matrix, fitted, sentences, filled)


def prepare(reading: Reading, choice: str | Steps, known: Known = NOTHING) -> Prepared:
    """Preprocess a matrix by "auto", a preset's name, or `[{step: {options}}, ...]`."""
    if not reading.matrix.features:
        return Prepared(dense(reading.matrix), None, None, [], [], [], {})
    odd = refuse_or_warn(reading.matrix, reading.is_listed)
    try:
        prepared = _prepare(reading, choice, known)
    except CoassignError as error:
        # A code for missing, say, may be the true cause of the refusal.
        raise CoassignError("\n".join([str(error), *(note.text for note in odd)])) from None
    return replace(prepared, notes=[*odd, *prepared.notes])


def _prepare(reading: Reading, choice: str | Steps, known: Known) -> Prepared:
    read = reading.matrix
    if isinstance(read, Matrix):
        # Sums round by the order in memory, which for the readers' matrices is by rows.
        read = read.with_values(np.ascontiguousarray(read.values, dtype=float))
    # Values so large that they overflow here are refused by name below, unless a step tames them.
    with np.errstate(over="ignore"):
        if not any(varies(block).any() for block in feature_blocks(read)):
            raise _nothing_varies(read, "in the matrix as read")
        seen = survey(read)
        found = diagnose(seen, reading)
        given, undoing = read, _undoing(choice, seen)
        if undoing:
            # All that follows is judged on the counts.
            read = fit_step("unlog_counts", undoing[0]["unlog_counts"], given)[0]
            seen = survey(read)
            undone = f"{found.evidence}, which is undone to correct library sizes"
            parts = as_composition(seen, reading)
            found = parts._replace(evidence=undone) if parts else of_counts(seen, undone)
    preset = _preset(choice, found, reading.doubt) if isinstance(choice, str) else None
    steps, notes = _steps(choice, preset, found, seen)
    steps = undoing + steps if preset else steps
    if preset in _OF_CELLS and len(read.samples) > MANY_CELLS and seen.zero_share > MOSTLY_ZERO:
        steps = _for_many_cells(steps, known, len(read.features) > _COMPONENTS)
        steps = with_settings(steps, known)
    else:
        steps = _with_stray_zeros_filled(with_settings(steps, known), given, known)
    fork = first_of(steps, "choose", "rescale")
    fitter = Fitter(given, known, steps[:fork])
    matrix, fitted, sentences = fitter.fit(steps)
    notes += [*flat_samples(seen, read.samples), *about_result(matrix)]
    notes += [] if known.keep else lost_kind(read, set(matrix.features))

    names, measures = [name for step in steps for name in step], {}
    if found.kind == "counts" or any(STEPS[name].takes_counts for name in names):
        measures["library size"] = seen.totals
    gaps = seen.missing_shares
    if names[:1] == ["zeros_to_missing"]:
        gaps = gaps + (dense(read).values == 0).mean(axis=1)
    if gaps.any():
        measures["missing share"] = gaps
    return Prepared(
        matrix,
        preset,
        f"Chose the preset {preset}, since {found.evidence}." if choice == "auto" else None,
        steps,
        sentences,
        notes,
        _listed(measures),
        fitted,
        partial(fitter.measured, steps),
        partial(sample_quality, read, found.kind, seen.totals, gaps),
        fitter,
    )


def _for_many_cells(steps: list[Step], known: Known, reduces: bool) -> list[Step]:
    """Adjust only the chosen genes, as adjusting fills in the zeros, and cluster on components."""
    more = [with_defaults("adjust")] * bool(known.adjust)
    more += [with_defaults("pca", n=_COMPONENTS)] * (reduces and not known.clusters_features)
    return [*steps, *more]


def _with_stray_zeros_filled(
    steps: list[Step], read: Matrix | SparseMatrix, known: Known
) -> list[Step]:
    """The verdict fills stray zeros itself, but cannot find them once features were shifted."""
    place = first_of(steps, "adjust", "rescale")
    are_hidden = place < len(steps) or known.is_view
    may_count = len(read.features) <= MOST_WITH_STRAY_ZEROS or any("clr" in s for s in steps)
    if not (are_hidden and may_count) or known.clusters_features or _FILL_ZEROS in steps:
        return steps
    before = [*steps[:place], _FILL_ZEROS]
    is_idle = Fitter(read, known, before).last_shared.is_idle
    return steps if is_idle else [*before, *steps[place:]]


def _undoing(choice: str | Steps, seen: Survey) -> list[Step]:
    """Give the step that recovers counts, which no logarithm has corrected for library size."""
    if not isinstance(choice, str):
        return [step for step in complete(choice)[:1] if "unlog_counts" in step]
    base = _BASES.get(counts_behind(seen) or "") if choice == "auto" else None
    return [with_defaults("unlog_counts", base=base)] if base else []


def _listed(measures: dict[str, Floats]) -> dict[str, list[float]]:
    return {name: values.tolist() for name, values in measures.items()}


def _steps(
    choice: str | Steps, preset: str | None, found: Diagnosis, seen: Survey
) -> tuple[list[Step], list[Note]]:
    """Those that suit these values, and notes on any doubt."""
    steps = complete(PRESETS[preset or "none"].steps if isinstance(choice, str) else choice)
    notes = [found.doubt] if found.doubt and choice == "auto" else []
    if preset == "proteomics" and (found.kind in ("logged", "log counts") or seen.low < 0):
        if found.kind == "unclear":
            raise CoassignError(f"preprocess: proteomics does not fit, since {found.evidence}.")
        has_real_zeros = seen.low < 0 and not zeros_are_gaps(seen)
        unwanted = {"log", "zeros_to_missing"} if has_real_zeros else {"log"}
        steps = [step for step in steps if unwanted.isdisjoint(step)]
        if choice != "auto":
            notes.append(say.skipped_logarithm(found.evidence))
    names = [name for step in steps for name in step]
    return steps, notes + check_logarithms(names, preset, found, seen)


def _preset(choice: str, found: Diagnosis, doubt: Note | None) -> str:
    if choice in PRESETS:
        return choice
    if choice != "auto":
        raise CoassignError(f"preprocess: {unknown('preset', choice, ['auto', *PRESETS])}")
    if found.preset is None:
        listed = "".join(f"\n  {name}: {preset.meaning}" for name, preset in PRESETS.items())
        turned = f"{doubt} " if doubt else ""
        raise CoassignError(
            f"preprocess: auto cannot tell what the matrix holds: {found.evidence}. {turned}Set "
            f"preprocess to a list of steps, or choose a preset:{listed}"
        )
    return found.preset


def _check_usable(matrix: Matrix, stage: str) -> None:
    values = matrix.values
    if not matrix.features:
        raise CoassignError(f"preprocess: there are no features {stage}. Keep at least one.")
    if (too_large := (values > _LARGEST) | (values < -_LARGEST)).any():
        raise CoassignError(
            f"preprocess: {matrix.first_cell(too_large)} is {values[too_large][0]:.6g} {stage}, "
            f"and distances would overflow. Clip, log or rescale the values to within {_LARGEST:g}."
        )
    if empty := [matrix.samples[i] for i in np.flatnonzero(np.isnan(values).all(axis=1))]:
        raise CoassignError(
            f"preprocess: no value is left {stage} for {count(len(empty), 'sample')}: "
            f"{some(empty)}. Keep more features, or name such a sample in "
            f"{called('input.exclude_samples')}."
        )
    if not varies(values).any():
        raise _nothing_varies(matrix, stage)


def _nothing_varies(matrix: Matrix | SparseMatrix, stage: str) -> CoassignError:
    return CoassignError(
        f"preprocess: no feature varies between the {count(len(matrix.samples), 'sample')} "
        f"{stage}, so there is nothing to cluster. Check the matrix, {called('input.samples_in')} "
        "and the steps, above all the range of any clip."
    )
