"""Signs, in the values alone, that a matrix holds something other than samples' measurements."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from coassign.arrays import Floats, Matrix, row_medians
from coassign.errors import CoassignError
from coassign.inputs.sparse import SparseMatrix
from coassign.notes import values as say
from coassign.notes.record import Note

_NINES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 99999, 999999)
_NEGATIVE = (*_NINES, 1, 9, 9.99, 88, 100, 666, 777, 888, 1000, 8888, 10000, 32768)
_CODES = (*_NINES, *(-code for code in _NEGATIVE))
_SUMMARIES: dict[str, Callable[..., Floats]] = {
    "sum": np.nansum,
    "mean": np.nanmean,
    "median": lambda values, axis: row_medians(values.T),
    "largest": np.nanmax,
}
_FEWEST_SAMPLES, _MOST_SAMPLES = 5, 2000
_FEWEST_FEATURES, _FEATURES_JUDGED = 10, 300
# So many summaries may lie side by side.
_MOST_STRAYS = 4
_MOST_CODES = 4
_LARGEST_LOG = 40


def oddities(matrix: Matrix | SparseMatrix) -> Iterator[tuple[Note, bool]]:
    """Give a warning for each sign, and whether it leaves no reasonable doubt."""
    if isinstance(matrix, SparseMatrix) or not matrix.values.size:
        return
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)
        values, found = _without_codes(matrix.values)
        if _are_distances(values):
            found.append((say.distances_for_features(), False))
        elif len(values) >= _FEWEST_SAMPLES and values.shape[1] >= _FEWEST_FEATURES:
            part = values[:, :: max(1, len(matrix.features) // _FEATURES_JUDGED)]
            sums = sorted(dict(_summaries(part)).items())
            found += [(say.summary_for_sample(matrix.samples[i], word), True) for i, word in sums]
            are_counts = not (np.nan_to_num(part) % 1).any() and np.nanmin(part) >= 0
            odd = (_other_depths if are_counts else _other_scales)(values, matrix.samples)
            found += [(odd, False)] if odd and not sums else []
    yield from found


def refuse_or_warn(matrix: Matrix | SparseMatrix, is_listed: bool) -> list[Note]:
    """Refuse values that are surely no measurements, and give warnings of the doubtful.

    A sample that a sheet lists is one, whatever its values.
    """
    found = list(oddities(matrix))
    spared = "summary_for_sample" if is_listed else None
    if sure := [note.text for note, is_sure in found if is_sure and note.name != spared]:
        raise CoassignError("\n".join(sure))
    return [note for note, _ in found]


def _without_codes(values: Floats) -> tuple[Floats, list[tuple[Note, bool]]]:
    """Peel likely codes for missing off either end, so that they hide nothing, and name each."""
    found: list[tuple[Note, bool]] = []
    for end in (np.nanmin, np.nanmax):
        while len(found) < _MOST_CODES and (code := float(end(values))) and np.isfinite(code):
            coded = values == code
            times, is_usual = int(coded.sum()), float(f"{code:g}") in _CODES
            if not is_usual and times < 3:
                break
            rest = np.where(coded, np.nan, values)
            low, high = np.nanmin(rest), np.nanmax(rest)
            is_far = high > low and max(low - code, code - high) > max(high - low, 5)
            is_only_negative = code < 0 <= low and high > 10 and (times > 1 or code < -1)
            if not (is_far or (is_usual and is_only_negative)):
                break
            values = rest
            found.append((say.code_for_missing(code, times, low, high), is_usual and is_far))
    return values, found


def _are_distances(values: Floats) -> bool:
    if not len(values) == values.shape[1] > 3 or not _mirrored(values[0], values[:, 0]):
        return False
    return _mirrored(values, values.T) and len(np.unique(values[np.isfinite(values)])) > 2


def _mirrored(values: Floats, others: Floats) -> bool:
    """One triangle may have been left empty."""
    return bool(
        np.all(np.isclose(values, others, rtol=1e-3) | (np.isnan(values) ^ np.isnan(others)))
    )


def _summaries(values: Floats) -> Iterator[tuple[int, str]]:
    """Try each sample that is nearest to a summary, and those at either end together."""
    if len(values) > _MOST_SAMPLES:
        return
    places = list(range(len(values)))
    most = min(_MOST_STRAYS, len(values) - _FEWEST_SAMPLES + 1)
    groups = [ends for n in range(1, most + 1) for ends in (places[:n], places[-n:])]
    for summary in _SUMMARIES.values():
        groups.append([int(np.nansum(np.abs(values - summary(values, axis=0)), axis=1).argmin())])
    for group in groups:
        others = np.delete(values, group, axis=0)
        spreads = np.nanstd(others, axis=0)
        for word, summary in _SUMMARIES.items():
            expected = summary(others, axis=0)
            for i in group:
                if _agrees(values[i], expected, spreads):
                    yield i, word


def _agrees(own: Floats, expected: Floats, spreads: Floats) -> bool:
    """Allow for rounding, and go by the features that vary by far more than that."""
    digits = (d for d in range(4) if np.array_equal(own.round(d), own, equal_nan=True))
    rounding = 0.501 * 10.0 ** -next(digits, np.inf)
    telling = (spreads > 4 * rounding) & (np.abs(own) > 0)
    near = np.abs(own - expected) <= np.maximum(rounding, 0.01 * np.minimum(spreads, np.abs(own)))
    return len(np.unique(own[telling])) >= _FEWEST_FEATURES and bool(near[telling].mean() > 0.95)


def _other_depths(counts: Floats, samples: list[str]) -> Note | None:
    """Find a tenfold gap among the libraries' sizes."""
    totals = np.nansum(counts, axis=1)
    ordered = np.sort(totals[totals > 0])
    # One deep library does no harm.
    steps = ordered[1:-1] / ordered[:-2]
    if not steps.size or steps.max() < 10 or np.nanmax(counts) < _LARGEST_LOG:
        return None
    below, above = ordered[steps.argmax() :][:2]
    names = tuple(samples[i] for i in np.flatnonzero(totals <= below))
    return replace(say.two_depths(names, below, above), doubted=names)


def _other_scales(values: Floats, samples: list[str]) -> Note | None:
    """Loading alone makes unlogged samples differ tenfold, but not logged ones twofold."""
    sizes = np.array([np.nanmean(np.abs(row)) for row in values])
    usual, tops = np.nanmedian(sizes), np.nanmax(values, axis=1)
    apart = np.abs(np.log(sizes / usual))
    is_logged = np.nanmedian(tops) < _LARGEST_LOG
    least = max(np.log(2 if is_logged and usual > 4 else 30), 8 * np.nanmedian(apart))
    strays = (apart > least) & (sizes > 0)
    # How far log ratios, or a mutation's shares, lie from 0 is biology.
    if is_logged and usual <= 4:
        strays &= tops > _LARGEST_LOG
    if not (names := tuple(samples[i] for i in np.flatnonzero(strays))):
        return None
    return replace(say.on_another_scale(names, np.median(sizes[strays]), usual), doubted=names)
