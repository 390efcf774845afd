"""Take new samples through the stored preprocessing or their own, whichever features they have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Matrix, divided
from coassign.errors import CoassignError, called
from coassign.inputs.reading import Reading
from coassign.inputs.sparse import SparseMatrix, dense
from coassign.notes import cohort as say
from coassign.notes.record import Note
from coassign.preprocess.arrangement import Steps
from coassign.preprocess.fitted import FittedStep, Known, adjusted_for, apply_steps, unpacked
from coassign.preprocess.recipe import prepare
from coassign.preprocess.scales import Scale, mismatch, scale_of, used_features
from coassign.preprocess.spread import standard_deviations
from coassign.preprocess.wide import changes_to_wide
from coassign.transfer.matching import NO_SYMBOLS, Match, Symbols, matched

MOSTLY_MISSING = "over half of its values are missing"
_VALUES_A_BLOCK = 4_000_000


@dataclass(frozen=True)
class Arrivals:
    """New samples, preprocessed."""

    samples: list[str]
    values: Floats
    """Samples x the clustered features or components."""
    features: list[str]
    """The old ones that were clustered on, or that made the components."""
    partners: list[str | None]
    """For each of those, the new feature that stands for it."""
    by_symbol: bool
    failures: dict[int, str]
    """Why a step refused a sample, by its row."""
    notes: list[Note]
    blur: Floats | None = None
    """Where components were clustered: what the lack of features does to a sample's scores."""

    @property
    def usable(self) -> Bools:
        """The columns of `values` that the new matrix gives."""
        if self.blur is not None:
            return np.ones(len(self.blur), bool)
        return np.array([partner is not None for partner in self.partners])


def match_as_read(
    new: Matrix | SparseMatrix, old: Matrix, fitted: Sequence[FittedStep], symbols: Symbols
) -> Match:
    """Find all the features that the stored steps take. `old` is what those steps gave."""
    wanted, used = _as_read(old, fitted)
    spreads = np.full(len(wanted), np.nan)
    spreads[used] = 1 if _components(fitted) else np.nan_to_num(standard_deviations(old.values))
    return matched(wanted, spreads, new, symbols)


def check_scale(
    new: Matrix | SparseMatrix,
    match: Match,
    fitted: Sequence[FittedStep],
    old: Scale | None,
    center: bool,
) -> None:
    """Refuse values of another kind than the old ones, going by the features clustered on."""
    places = match.places[used_features(len(match.places), fitted)]
    own = scale_of(new.keep_features(np.sort(places[places >= 0])))
    if old and own and (why := mismatch(old, own, center)):
        raise CoassignError(why)


def arrive(
    new: Matrix | SparseMatrix,
    old: Matrix,
    fitted: Sequence[FittedStep],
    known: Known,
    match: Match | None = None,
) -> Arrivals:
    """Apply the stored steps. `known` has any columns of the new samples that they adjust for."""
    wanted, used = _as_read(old, fitted)
    match = match or match_as_read(new, old, fitted, NO_SYMBOLS)
    places, gaps = match.places, np.zeros(len(new.samples), int)
    there = used[places[used] >= 0]

    def through_steps(rows: Ints) -> Floats:
        part = new.keep_samples(rows).keep_features(places[places >= 0])
        values = np.full((len(rows), len(wanted)), np.nan)
        values[:, places >= 0] = dense(part).values
        gaps[rows] = np.isnan(values[:, there]).sum(axis=1)
        if 2 * gaps[rows].max() > len(there):
            raise CoassignError(MOSTLY_MISSING)
        given = Matrix(_with_expected_counts(values, places < 0, fitted), part.samples, wanted)
        return _applied(given, fitted, known.of_samples(rows.tolist())).values

    values, failures = _each(through_steps, len(new.samples), len(wanted), len(old.features))
    others = int(np.sum(places < 0)) - (len(used) - len(there))
    notes = [say.lacks_other_features(others)] * bool(others)
    filled = int(np.delete(gaps, list(failures)).sum())
    notes += [say.imputed(filled)] * bool(filled and any("imputed" in s.state for s in fitted))
    blur = None
    if later := _components(fitted):
        axes = later[0].state["loadings"]
        axes = axes[used_features(len(axes), later[1:])][:, places[used] >= 0]
        blur = axes @ axes.T
    features, partners = [wanted[j] for j in used], _partners(new.features, places[used])
    return Arrivals(new.samples, values, features, partners, match.by_symbol, failures, notes, blur)


def arrive_alone(
    new: Reading, recipe: str | Steps, old: Matrix, fitted: Sequence[FittedStep], symbols: Symbols
) -> Arrivals:
    """Preprocess a cohort as its own values need, since the stored steps suit another platform."""
    if _components(fitted):
        raise CoassignError(
            f"{called('--standardize')} needs the old samples' features, and these results keep "
            "only their principal components. Run that analysis without the step pca, or apply "
            "its signature/centroids.tsv."
        )
    prepared = prepare(new, recipe)
    wide, said = prepared.wide()
    own = wide or prepared.matrix
    match = matched(old.features, np.nan_to_num(standard_deviations(old.values)), own, symbols)
    values = dense(own.keep_features(match.places.clip(0))).values.astype(float)
    values[:, match.places < 0] = np.nan
    done = [prepared.why, *changes_to_wide(prepared.steps, prepared.sentences)]
    notes = [say.preprocessed_alone(" ".join(filter(None, done))), *said, *prepared.notes]
    notes += map(say.not_adjusted, adjusted_for(fitted))
    partners = _partners(own.features, match.places)
    return Arrivals(own.samples, values, old.features, partners, match.by_symbol, {}, notes)


def _as_read(old: Matrix, fitted: Sequence[FittedStep]) -> tuple[list[str], Ints]:
    """Give the features that the steps take, and the places of those that were clustered on."""
    wanted = unpacked(fitted[0].state["features"]) if fitted else old.features
    return wanted, used_features(len(wanted), fitted)


def _components(fitted: Sequence[FittedStep]) -> Sequence[FittedStep]:
    """Give the steps from the principal components on, if there are any."""
    return list(dropwhile(lambda step: step.name != "pca", fitted))


def _partners(features: Sequence[str], places: Ints) -> list[str | None]:
    return [features[j] if j >= 0 else None for j in places.tolist()]


def _with_expected_counts(values: Floats, absent: Bools, fitted: Sequence[FittedStep]) -> Floats:
    """Without them, a library would seem smaller than it is."""
    if fitted and absent.any() and (totals := fitted[0].state.get("feature_totals")) is not None:
        depths = divided(np.nansum(values[:, ~absent], axis=1), totals[~absent].sum())
        values[:, absent] = np.outer(depths, totals[absent])
    return values


def _applied(matrix: Matrix, fitted: Sequence[FittedStep], known: Known) -> Matrix:
    """A gap that reaches the principal components counts as the old samples' mean."""
    place = len(fitted) - len(_components(fitted))
    matrix = apply_steps(matrix, fitted[:place], known)
    if place < len(fitted):
        filled = np.where(np.isnan(matrix.values), fitted[place].state["means"], matrix.values)
        matrix = apply_steps(matrix.with_values(filled), fitted[place:], known)
    return matrix


def _each(
    through_steps: Callable[[Ints], Floats], size: int, read: int, clustered: int
) -> tuple[Floats, dict[int, str]]:
    """One sample that a step refuses, such as an empty library, must not stop the others."""
    values, failures = np.full((size, clustered), np.nan), {}
    waiting = np.array_split(np.arange(size), min(size, -(-size * read // _VALUES_A_BLOCK)))
    while waiting:
        rows = waiting.pop()
        try:
            values[rows] = through_steps(rows)
        except CoassignError as error:
            if len(rows) == 1:
                failures[int(rows[0])] = str(error).partition(". ")[0].removeprefix("preprocess: ")
            else:
                waiting += np.array_split(rows, 2)
    if len(failures) == size > 1:
        raise CoassignError(
            f"The stored preprocessing fits none of the new samples: {failures[0]}. They must be "
            "on the scale that the old matrix was read in."
        )
    return values, failures
