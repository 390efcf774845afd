"""Tell what kind of values a matrix holds, and so which preset suits it."""

from typing import Literal, NamedTuple

import numpy as np

from coassign.arrays import Floats
from coassign.inputs.reading import Reading
from coassign.inputs.vocabulary import (
    feature_kind,
    look_like_features,
    look_like_functions,
    look_like_taxa,
)
from coassign.notes import values as say
from coassign.notes.record import Note
from coassign.preprocess.survey import MOSTLY_ZERO, Survey, counts_behind
from coassign.registry.presets import FEATURES_KEPT

# Fewer features than this are a table of measurements, unless they are named as genes are.
_FEW_FEATURES = 20
# Logged expression stays below this skewness; a log-normal variable with sigma 1 has 6.
_LONG_TAIL = 4
# Some gene has fewer reads than this in any table of counts that was not filtered hard.
_BACKGROUND = 10
_LEAST_LOG_INTENSITY = 10
_SOME_GAPS, _ENOUGH_TO_TELL = 0.01, 200
_PARTS = {"taxon": "taxa", "pathway": "a community's pathways or gene families"}
_ROUNDING = 0.02


class Diagnosis(NamedTuple):
    """The preset is None where only the user can choose."""

    kind: Literal["counts", "linear", "log counts", "logged", "beta", "continuous", "unclear"]
    preset: str | None
    evidence: str
    """A clause on what was seen."""
    doubt: Note | None = None
    """A warning, where the values would fit another preset too."""


def diagnose(seen: Survey, reading: Reading) -> Diagnosis:
    """Go by the first rule that fits. docs/preprocessing.md has a summary."""
    features, layout = reading.matrix.features, reading.layout
    named = feature_kind(features)
    ends = f"from {seen.low:,.6g} to {seen.high:,.6g}"
    if reading.holds == "embedding":
        return _as_they_are(seen, len(features), "the values are an embedding")
    if formula := counts_behind(seen):
        return Diagnosis("log counts", "log_expression", f"the values are {formula} already")
    if parts := as_composition(seen, reading):
        return parts
    if reading.holds == "intensities" and (seen.low >= 0 or seen.in_log_range):
        if seen.in_log_range:
            return Diagnosis("logged", "proteomics", f"the intensities, {ends}, look logged")
        return Diagnosis("linear", "proteomics", f"the file holds intensities ({layout}), {ends}")
    if named in (None, "protein") and reading.holds != "counts" and zeros_are_gaps(seen):
        evidence = "the values look like logged intensities, with 0 for not detected"
        return Diagnosis("logged", "proteomics", evidence)
    if seen.low < 0:
        return _signed(seen, len(features), ends)
    if reading.holds == "betas" and seen.high <= 1:
        return Diagnosis("beta", "methylation", "the columns are named as beta values")
    if reading.holds in ("counts", "normalised") and (reading.is_raw or not seen.in_log_range):
        if reading.holds == "counts":
            return of_counts(seen, f"the file holds counts ({layout})")
        return Diagnosis(
            "linear", "linear_expression", f"the columns are named as normalised values, {ends}"
        )
    if seen.high <= 1 and seen.whole_share < 1 and (named == "CpG" or _two_peaks(seen)):
        clue = "the features are CpG probes" if named == "CpG" else "gather near both ends"
        return Diagnosis("beta", "methylation", f"the values lie between 0 and 1, and {clue}")
    if len(features) < _FEW_FEATURES and not named:
        return _small_table(seen, len(features), ends)
    if seen.whole_share == 1 and seen.high < 30:
        return _small_integers(seen, len(features), ends)
    if seen.in_log_range:
        return _small_values(seen, len(features), named, ends)
    return _large_values(seen, len(features), named, ends)


def as_composition(seen: Survey, reading: Reading) -> Diagnosis | None:
    """Know a microbiome by its features, and other parts of a whole by their total."""
    features, top = reading.matrix.features, seen.totals.max()
    if seen.low < 0 or (seen.whole_share == 1 and seen.high <= 1) or reading.holds == "intensities":
        return None
    whole = next((w for w in (1, 100) if abs(top / w - 1) < _ROUNDING), None)
    kind: Literal["counts", "linear"] = (
        "counts" if seen.whole_share == 1 and not whole else "linear"
    )
    are_functions = reading.of_functions or look_like_functions(features)
    named = "pathway" if are_functions else feature_kind(features)
    # A header or Latin endings are weaker signs than identifiers, so the values must agree.
    has_one_total = whole or seen.totals.min() > (1 - _ROUNDING) * top
    if (seen.whole_share == 1 or has_one_total) and not look_like_features(features):
        named = "taxon" if reading.of_taxa or look_like_taxa(features) else named
    # Shares are as small as logarithms, but those have no long tail and no such total.
    # Without the unassigned reads, they add up to less than the whole.
    are_shares = whole or (top < 100 and seen.wide) or seen.skewness > _LONG_TAIL
    if named in _PARTS and (are_shares or not seen.in_log_range):
        return Diagnosis(kind, "compositional", f"the features are {_PARTS[named]}")
    is_closed = whole and seen.totals.min() > (1 - _ROUNDING) * whole
    if is_closed and len(features) >= _FEW_FEATURES and seen.wide:
        return Diagnosis(kind, "compositional", f"each sample's values add up to {whole}")
    return None


def _as_they_are(seen: Survey, features: int, evidence: str) -> Diagnosis:
    needs_steps = features > FEATURES_KEPT or seen.missing_shares.any()
    return Diagnosis("continuous", "log_expression" if needs_steps else "none", evidence)


def of_counts(seen: Survey, evidence: str) -> Diagnosis:
    """Choose between the two presets for counts."""
    if seen.zero_share > MOSTLY_ZERO:
        return Diagnosis("counts", "sparse_counts", f"{evidence}, {seen.zero_share:.0%} of them 0")
    return Diagnosis("counts", "rnaseq_counts", evidence)


def _signed(seen: Survey, features: int, ends: str) -> Diagnosis:
    bottom, middle, top = map(seen.quantile, (0.01, 0.5, 0.99))
    # Subtracting a background or a batch leaves some negative values below a long upper tail.
    lopsided = top > 100 and middle > 0 and top - middle > 4 * (middle - bottom)
    if lopsided and features >= _FEW_FEATURES:
        evidence = (
            f"the values, {ends}, have the long upper tail of unlogged intensities, but some are "
            "negative, so a logarithm needs a clip step before it"
        )
        return Diagnosis("unclear", None, evidence)
    evidence = f"the values, {ends}, include negative ones, so they take no logarithm"
    if features >= _FEW_FEATURES and seen.in_log_range and seen.quantile(0.25) > 0:
        return Diagnosis("logged", "log_expression", evidence)
    return _as_they_are(seen, features, evidence)


def _two_peaks(seen: Survey) -> bool:
    low, _, middle, _, high = np.histogram(seen.nonzero, bins=5, range=(0, 1))[0]
    return seen.values.shape[1] >= _FEW_FEATURES and min(low, high) > 1.5 * middle


def _small_table(seen: Survey, features: int, ends: str) -> Diagnosis:
    lower, middle, upper = np.nanquantile(seen.values, [0.05, 0.5, 0.95], axis=0)
    long_tails = np.mean((upper > 5 * lower) & (upper - middle > 3 * (middle - lower))) > 0.5
    like_counts = seen.whole_share == 1 and seen.wide and seen.high > 500
    if seen.high > 100 and (long_tails or like_counts):
        evidence = f"the few features, {ends}, could be measurements or counts that need a log"
        return Diagnosis("unclear", None, evidence)
    evidence = "so few features look like a table of measurements, which takes no logarithm"
    return _as_they_are(seen, features, evidence)


def _small_integers(seen: Survey, features: int, ends: str) -> Diagnosis:
    if seen.high <= 2 or (seen.low >= 1 and seen.high <= 10):
        return _as_they_are(seen, features, f"the values are codes or scores {ends}")
    if seen.zero_share > MOSTLY_ZERO:
        return of_counts(seen, f"the values are whole numbers {ends}")
    return Diagnosis("unclear", None, f"whole numbers {ends} could be low counts or scores")


def _small_values(seen: Survey, features: int, named: str | None, ends: str) -> Diagnosis:
    if seen.skewness > _LONG_TAIL and seen.wide:
        evidence = f"the values, {ends}, are as small as logarithms but have a long upper tail"
        return Diagnosis("unclear", None, evidence)
    if seen.high <= 1:
        return _as_they_are(seen, features, "the values lie between 0 and 1, unlike beta values")
    evidence = f"the values, {ends}, look logged already"
    if named == "protein" and seen.missing_shares.mean() > _SOME_GAPS:
        return Diagnosis("logged", "proteomics", f"{evidence}, and are of proteins, with gaps")
    if not named and _has_detection_limit(seen):
        return Diagnosis(
            "logged", "proteomics", f"{evidence}, and the faint features have the gaps"
        )
    found = Diagnosis("logged", "log_expression", evidence)
    if named == "probe":
        return found
    patchy = _on_and_off(seen)
    if seen.quantile(0.001) > _LEAST_LOG_INTENSITY and (patchy or _gaps_gather(seen.values)):
        return Diagnosis("logged", "proteomics", f"{evidence}, as intensities with gaps do")
    return found._replace(doubt=say.may_be_on_and_off(patchy)) if patchy else found


def _has_detection_limit(seen: Survey) -> bool:
    """Tell whether the faintest quarter of the features has far more gaps than the brightest."""
    gaps = np.isnan(seen.values).mean(axis=0)
    if gaps.mean() < _SOME_GAPS or len(gaps) < _ENOUGH_TO_TELL:
        return False
    faint, bright = _gaps_at_the_ends(seen.values)
    return faint > 3 * bright


def zeros_are_gaps(seen: Survey) -> bool:
    """Tell whether logged values have zeros that lie far below nearly all the others.

    So do those of shallow counts, but there many of a sample's features share its least value.
    """
    values = seen.values
    if not (0 < seen.zero_share <= MOSTLY_ZERO and seen.in_log_range):
        return False
    if values.shape[1] < _FEW_FEATURES or seen.quantile(0.01) <= max(2, seen.quantile(0.5) / 3):
        return False
    least = np.min(values, axis=1, where=values > 0, initial=np.inf, keepdims=True)
    return bool(np.sum(values == least) - len(values) < 0.01 * seen.nonzero.size)


def _on_and_off(seen: Survey) -> float:
    """Give the share of features that a few samples have and most lack, if it is notable.

    Ct values are no such case: they too have gaps, but where they are highest.
    """
    measured = (~np.isnan(seen.values)).sum(axis=0)
    patchy = (measured >= 3) & (2 * measured <= len(seen.values))
    if patchy.mean() < _SOME_GAPS or np.sum(~patchy) < _ENOUGH_TO_TELL:
        return 0
    faint, bright = _gaps_at_the_ends(seen.values[:, ~patchy & (measured > 0)])
    return 0 if bright > 3 * faint else float(patchy.mean())


def _gaps_gather(values: Floats) -> bool:
    """Tell whether some features hold the gaps, as when proteins are off in one of several groups.

    Their numbers of gaps then vary twice as much as by chance. Ct values are again no such case.
    """
    gaps = np.isnan(values := values[:, ~np.isnan(values).all(axis=0)])
    if (rate := gaps.mean()) < _SOME_GAPS or values.shape[1] < _ENOUGH_TO_TELL:
        return False
    faint, bright = _gaps_at_the_ends(values)
    return gaps.sum(axis=0).var() > 2 * len(values) * rate * (1 - rate) and bright <= 3 * faint


def _gaps_at_the_ends(values: Floats) -> tuple[float, float]:
    gaps = np.isnan(values).mean(axis=0)
    faint, *_, bright = np.array_split(gaps[np.argsort(np.nanmean(values, axis=0))], 4)
    return float(faint.mean()), float(bright.mean())


def _large_values(seen: Survey, features: int, named: str | None, ends: str) -> Diagnosis:
    whole = seen.whole_share == 1
    if not whole and not (seen.wide and seen.skewness > 0.8):
        if seen.high > 1000 and (seen.wide or seen.skewness > 0.8 or named):
            evidence = f"the values, {ends}, are too large for logarithms but have no long tail"
            return Diagnosis("unclear", None, evidence)
        return _as_they_are(seen, features, f"the values, {ends}, have no long upper tail")
    unlogged = f"the values, {ends}, are not logged"
    # Counts go down to 1, whereas an instrument reports nothing below its detection limit.
    floor = seen.quantile(0.001)
    has_gaps = floor > _BACKGROUND and seen.missing_shares.mean() > _SOME_GAPS
    # A few analytes in whole units are a panel's concentrations, whose gaps were not measured.
    is_panel = whole and features < _ENOUGH_TO_TELL
    has_limit = floor > 1000 or (has_gaps and not is_panel)
    if named == "protein" or (has_limit and not named) or (floor > 1000 and _on_and_off(seen)):
        return Diagnosis("linear", "proteomics", f"{unlogged} and look like measured intensities")
    if named == "probe":
        return Diagnosis("linear", "linear_expression", f"{unlogged} and come from an array")
    if has_gaps and not named:
        return Diagnosis("linear", "linear_expression", f"{unlogged}, and have gaps but no zeros")
    if whole:
        found = of_counts(seen, f"the values are whole numbers {ends}, as counts are")
        has_background = floor >= _BACKGROUND and seen.zero_share < 0.001
        return found._replace(doubt=say.may_be_intensities(floor)) if has_background else found
    if seen.totals.max() <= 1.01 * seen.totals.min():
        return Diagnosis("linear", "linear_expression", f"{unlogged}; all samples have one total")
    if seen.whole_share > 0.3 or seen.totals.max() > 2 * seen.totals.min() > 2e5:
        return of_counts(seen, f"{unlogged} and look like estimated counts")
    found = Diagnosis("linear", "linear_expression", f"{unlogged} and have a long upper tail")
    if seen.totals.max() <= 1.5 * seen.totals.min() or not _differ_in_depth(seen):
        return found
    return found._replace(doubt=say.may_be_counts(seen.totals.min(), seen.totals.max()))


def _differ_in_depth(seen: Survey) -> bool:
    """Tell whether the typical feature rises with the total, and not just a few large ones."""
    common = seen.values[:, (seen.values > 0).all(axis=0)]
    if not common.size:
        return False
    logs = np.log(common)
    sizes = np.median(logs - logs.mean(axis=0), axis=1)
    return bool(np.ptp(sizes) > np.log(1.5) and np.corrcoef(sizes, np.log(seen.totals))[0, 1] > 0.9)
