"""Samples that sit among another known class, or away from their own replicates."""

from collections.abc import Iterator, Sequence

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.study.failures import DEVIATIONS, robust_spread

SMALLEST_CLASS = 3
MOST_ASTRAY = 0.2
"""Where more of a class lies on the other side, the two classes overlap."""
WAY_ACROSS = 0.75
MIDDLE, MOST_BETWEEN = 1 / 3, 0.05
"""Where more of two classes lie in the middle third of the way, they run into each other."""
CHANCE, MOST_DEVIATIONS = 1e-3, 10.0
ALIKE_BY, FURTHER_BY = 2.0, 3.0
"""Times the usual squared distance to the nearest replicate: for strangers, and for a flag."""
_NEIGHBOURS = 3


def among_another_class(
    squared: Floats, classes: Ints, units: Ints | None, columns: Sequence[Ints] = ()
) -> Iterator[tuple[int, int]]:
    """Each such sample, with the class that it sits in. `squared` holds squared distances.

    On the line between the two classes' centres, it lies most of the way across, and further out
    than a member of its own would by chance. The middle of that line must be all but empty, since
    a class that overlaps by nature is no swap. A negative class is none. A sample is spared if one
    of the other `columns`, such as its batch, accounts for its place.
    """
    from scipy.special import stdtrit

    units = np.arange(len(classes)) if units is None else units
    names = [c for c in np.unique(classes[classes >= 0]) if _count(units, classes == c) > 1]
    if len(names) < 2:
        return
    to_centres = np.array([_to_centre(squared, classes == c, units) for c in names])
    nearest = np.array(names)[to_centres.argmin(axis=0)]
    astray = np.isin(classes, names) & (nearest != classes)
    for own, other in sorted(set(zip(classes[astray], nearest[astray], strict=True))):
        further = to_centres[names.index(own)] - to_centres[names.index(other)]
        home, away = (classes == own) & (further <= 0), (classes == other) & (further >= 0)
        if not (_holds(home, classes == own, units) and _holds(away, classes == other, units)):
            continue
        place = _to_centre(squared, home, units) - _to_centre(squared, away, units)
        start, end = place[home].mean(), place[away].mean()
        pair = (classes == own) | (classes == other)
        between = pair & (np.abs(place - (start + end) / 2) < MIDDLE / 2 * (end - start))
        if _count(units, between) > MOST_BETWEEN * _count(units, pair):
            continue
        at_home, freedom = _count(units, home), _count(units, home | away) - 2
        residuals = np.r_[place[home] - start, place[away] - end]
        pooled = np.sqrt(np.mean(residuals**2) * (freedom + 2) / freedom)
        spread = max(pooled, place[home].std(ddof=1)) * np.sqrt(1 + 1 / at_home)
        deviations = min(-stdtrit(freedom, CHANCE), MOST_DEVIATIONS)
        bar = start + max(WAY_ACROSS * (end - start), deviations * spread)
        for i in np.flatnonzero((classes == own) & (nearest == other) & (place > bar)):
            rest = np.flatnonzero((units != units[i]) & (classes >= 0))
            around = classes[rest[np.argsort(squared[i, rest], kind="stable")[:_NEIGHBOURS]]]
            explained = any(
                each[i] >= 0 and (each[away] == each[i]).all() and (each[home] != each[i]).all()
                for each in columns
            )
            if end > start and np.mean(around == other) > 0.5 and not explained:
                yield int(i), int(other)


def away_from_replicates(squared: Floats, groups: Ints) -> Iterator[tuple[int, int]]:
    """Each such sample, with the one nearest to it. A negative group is none.

    Nothing is said where replicates are not alike as a rule, as with one donor's tissues.
    """
    rows, to_mate, to_stranger, nearest = [], [], [], []
    for i, group in enumerate(groups):
        mates, others = (groups == group) & (np.arange(len(groups)) != i), groups != group
        if group >= 0 and mates.any() and others.any():
            rows.append(i)
            to_mate.append(squared[i, mates].min())
            to_stranger.append(np.median(squared[i, others]))
            nearest.append(int(np.where(others, squared[i], np.inf).argmin()))
    usual = np.median(to_mate) if rows else 0
    if not usual or np.median(to_stranger) < ALIKE_BY * usual:
        return
    # In few dimensions, distances vary widely by chance.
    spread = robust_spread(np.log(np.maximum(np.array(to_mate) / usual, 1e-12)))
    bar = usual * max(FURTHER_BY, np.exp(DEVIATIONS * spread))
    for i, mate, neighbour in zip(rows, to_mate, nearest, strict=True):
        if mate > max(bar, squared[i, neighbour]):
            yield i, neighbour


def _count(units: Ints, members: Bools) -> int:
    return len(np.unique(units[members]))


def _holds(kept: Bools, members: Bools, units: Ints) -> bool:
    size, astray = _count(units, members), _count(units, members & ~kept)
    return size >= SMALLEST_CLASS and astray <= max(1, MOST_ASTRAY * size)


def _to_centre(squared: Floats, members: Bools, units: Ints) -> Floats:
    """Squared distances, without the pull of a sample's own unit or the noise of a small class."""
    apart = units[:, None] != units[members]
    means = np.sum(squared[:, members], axis=1, where=apart) / apart.sum(axis=1)
    return means - means[members].mean() / 2
