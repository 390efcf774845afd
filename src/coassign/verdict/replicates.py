"""Samples that nearly repeat others."""

import numpy as np

from coassign.arrays import Clustered, Ints
from coassign.clustering.points import Points
from coassign.euclidean import squared_euclidean
from coassign.gaps import complete_features
from coassign.study.dataset import Sheet

_MOST_REPLICATES, _LEAST_FOLD = 4, 2
_MOST_COMPANIONS = 3
_CLOSER_BY = 0.6
_FALSE_ALARMS = 0.01


def near_duplicates(points: Points) -> Ints:
    """Find samples whose first few neighbours are far closer than the next, beyond chance.

    In d dimensions, (distance j / distance j + 1) ** (j d) is uniform for scattered points. The
    typical ratio gives d, so close pairs in a plane, which are common, raise no alarm.
    """
    distances = points.neighbours.distances
    nearer, further = distances[:, :-1], distances[:, 1:]
    ratios = np.divide(nearer, further, out=np.ones_like(nearer), where=further > 0)
    steps = -np.arange(1, ratios.shape[1] + 1) * np.log(np.maximum(ratios, 1e-300))
    typical = np.median(steps[steps > 0]) if steps.any() else 0
    bar = typical * np.log2(_MOST_COMPANIONS * points.size / _FALSE_ALARMS)
    gaps = ((ratios < _CLOSER_BY) & (steps > bar))[:, :_MOST_COMPANIONS]
    return np.flatnonzero(gaps.any(axis=1) | (distances[:, 0] == 0))


def repeat_by_design(data: Clustered, rows: Ints, sheet: Sheet) -> bool:
    """Say whether these samples, which nearly repeat others, are small groups of a known class."""
    small = [
        column.codes
        for column in sheet.classes.values()
        if column.levels and len(column.codes) <= _MOST_REPLICATES * len(column.levels)
    ]
    if not small or data.views:
        return False

    def is_even(group: Ints) -> bool:
        """One library that was given twice is far closer to itself than to the rest."""
        squared = squared_euclidean(complete_features(data.matrix.values)[group])
        pairs = squared[np.triu_indices(len(group), 1)]
        return len(group) > 1 and bool(_LEAST_FOLD**2 * pairs.min() > pairs.max())

    return any(
        all(code >= 0 and is_even(np.flatnonzero(codes == code)) for code in set(codes[rows]))
        and np.isin(codes, codes[rows]).sum() == len(rows)
        for codes in small
    )
