"""Hold the steps against the data: refuse what is plainly wrong, and warn of what may be."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from coassign.arrays import Floats, Ints, Matrix
from coassign.errors import CoassignError
from coassign.inputs.sparse import SparseMatrix
from coassign.notes import values as say
from coassign.notes.record import Note
from coassign.preprocess.diagnosis import Diagnosis
from coassign.preprocess.spread import feature_spreads, standard_deviations, varies
from coassign.preprocess.survey import Survey
from coassign.registry.steps import STEPS

_FEW_FEATURES = 3
_KIND_FROM, _KIND_SHARE = 20, 0.05
"""So many features in a row, and such a share of all, can be a kind of their own."""


def check_logarithms(
    steps: Sequence[str], preset: str | None, found: Diagnosis, seen: Survey
) -> list[Note]:
    """Refuse a second logarithm, and give notes on one that may be extra or lacking."""
    logs = [name for name in steps if STEPS[name].logs]
    if len(logs) > 1:
        raise CoassignError(
            f"preprocess: {logs[1]} would log the values again, after {logs[0]}. Remove one."
        )
    as_counts = any(STEPS[name].takes_counts for name in steps)
    if (as_counts or "clr" in steps) and seen.low < 0:
        # The steps refuse negative counts themselves, and name the cell.
        return []
    if found.kind == "continuous" and seen.in_log_range and (as_counts or seen.low < 0):
        evidence = f"the values, from {seen.low:.6g} to {seen.high:.6g}, look logged already"
        found = Diagnosis("logged", "log_expression", evidence)
    if logs and logs != ["m_values"] and found.kind in ("log counts", "logged"):
        # Some of a whole's percentages are as small as logarithms.
        if (preset and logs != ["clr"]) or found.kind == "log counts":
            raise CoassignError(
                f"preprocess: {preset or logs[0]} takes a logarithm, but {found.evidence}. Use "
                "the preset log_expression, or list the steps that you want."
            )
        return [say.logged_twice(logs[0], found.evidence)]
    if not logs and found.kind in ("counts", "linear"):
        return [say.not_logged(found.evidence, found.preset)]
    normalised = any(name.startswith("normalize") for name in steps)
    if found.kind == "log counts" and seen.low == 0 and not normalised:
        return [say.library_size_left_in()]
    return []


def flat_samples(seen: Survey, samples: list[str]) -> list[Note]:
    """Look at the values as read, since centring the features would hide such a sample."""
    if seen.values.shape[1] <= _FEW_FEATURES or seen.zero_share > 0.7:
        return []
    if flat := [samples[i] for i in np.flatnonzero(~varies(seen.values.T))]:
        return [say.flat_samples(flat)]
    return []


def lost_kind(read: Matrix | SparseMatrix, kept: Collection[str]) -> list[Note]:
    """Note a block of features on a smaller scale, of which the filters kept none."""
    places = np.flatnonzero([name in kept for name in read.features])
    edges = np.r_[-1, places, len(read.features)]
    start, stop = edges[np.diff(edges).argmax() :][:2] + np.array([1, 0])
    if not len(places) or stop - start < max(_KIND_FROM, _KIND_SHARE * len(read.features)):
        return []
    # The rare taxa or genes at the end of a sorted table are of the same kind as the rest.
    rare, rest = (_stored(read, each) for each in (np.arange(start, stop), places))
    is_rare = 2 * rare.size < len(read.samples) * (stop - start)
    if is_rare and (rare % 1).any() == (rest % 1).any():
        return []
    spreads = np.nan_to_num(feature_spreads(read))
    lost, others = np.quantile(spreads[start:stop], 0.9), np.delete(spreads, np.s_[start:stop])
    # In a file that is sorted by size, those that are lost reach up to those that are kept.
    if not 0 < lost < np.quantile(spreads[places], 0.1) / 2:
        return []
    # A strict filter leaves long gaps by chance, but those are like the rest of the file.
    if lost >= np.quantile(others[others > 0], 0.1):
        return []
    return [say.lost_kind(stop - start, read.features[start], read.features[stop - 1])]


def _stored(read: Matrix | SparseMatrix, columns: Ints) -> Floats:
    """Give these features' values, without zeros and gaps."""
    part = read.values[:, columns]
    values = part.data if isinstance(read, SparseMatrix) else part
    return np.asarray(values)[np.abs(values) > 0]


def about_result(matrix: Matrix) -> list[Note]:
    """Note constant features, one that outweighs the rest, and identical samples."""
    notes = []
    spreads = standard_deviations(matrix.values)
    if constant := [matrix.features[j] for j in np.flatnonzero(~(spreads > 0))]:
        notes.append(say.constant_features(constant))
    shares = np.nan_to_num(spreads / np.nanmax(spreads)) ** 2
    if len(shares) > _FEW_FEATURES and shares.sum() < 1 / 0.9:
        notes.append(say.dominant_feature(matrix.features[shares.argmax()], 1 / shares.sum()))
    alike = defaultdict(list)
    for name, row in zip(matrix.samples, matrix.values, strict=True):
        alike[hash(row.tobytes())].append(name)
    if copies := [" = ".join(names[:5]) for names in alike.values() if len(names) > 1]:
        notes.append(say.copies(copies))
    return notes
