"""Centre or standardise a cohort on its own, and tell when that is needed or unsafe."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from coassign.arrays import Bools, Floats, Row
from coassign.errors import CoassignError
from coassign.inputs.columns import Column
from coassign.preprocess.spread import centred, standard_deviations
from coassign.transfer.judging import Judge, Judgement

FEWEST = 10
SHIFTED_FROM = 0.5
"""The cohort's common offset, over a member's usual distance from its centre."""
MORE_BETWEEN, LEAST_SPREAD, OTHER_SHARE, _LEVEL = 0.2, 0.5, 3, 0.01
MOVED = 0.2
"""The share of a cohort that its known classes would move to other clusters."""


def refuse_too_few(samples: int, scales: bool) -> None:
    if samples < FEWEST:
        raise CoassignError(
            f"To be {'standardised' if scales else 'centred'} on its own, a cohort needs {FEWEST} "
            f"samples, and this one has {samples}."
        )


def rescaled(values: Floats, placed: Bools, scales: bool) -> Floats:
    """Centre each feature among the `placed` samples, and perhaps scale it. Gaps become 0."""
    refuse_too_few(int(placed.sum()), scales)
    found = np.zeros(values.shape)
    found[placed] = np.nan_to_num(centred(values[placed]))
    return found / standard_deviations(values[placed]) if scales else found


def shift(judge: Judge, values: Floats, found: Judgement, placed: Bools) -> float:
    """Measure the offset that the samples share.

    Another mix of subtypes moves the mean too, so it is measured from each one's centre.
    """
    size = int(placed.sum())
    residuals = judge.model.residuals(values, found.clusters - 1)[placed]
    squared = np.sum(residuals.mean(axis=0) ** 2) - residuals.var(axis=0, ddof=1).sum() / size
    return max(squared, 0) ** 0.5 / judge.typical_distance


def signs_of_another_mix(judge: Judge, values: Floats) -> list[str]:
    """Say what suggests that a rescaled cohort has other shares of the subtypes than the old one.

    Centring moves the cohort's mean to the old one, which lies between the clusters. A subtype
    that has become common then lands there too, and is dealt out to both sides or to the largest.
    """
    from scipy.stats import binomtest

    found, signs = judge(values), []
    if (between := found.is_between.mean()) > judge.usually_between + MORE_BETWEEN:
        signs.append(
            f"{between:.0%} of its samples lie between clusters, against "
            f"{judge.usually_between:.0%} of the old ones"
        )
    shares = judge.model.sizes / judge.model.sizes.sum()
    new, members = judge.model.distances(values), judge.model.between_centres()
    spreads = (
        np.cov(
            each - each.mean(axis=1, keepdims=True), rowvar=False, aweights=weights, ddof=0
        ).trace()
        for each, weights in ((new, None), (members, shares))
    )
    if (spread := np.sqrt(np.divide(*spreads))) < LEAST_SPREAD:
        signs.append(f"it spreads only {spread:.0%} as far from one cluster towards another")
    for cluster, old in zip(judge.model.clusters, shares, strict=True):
        test = binomtest(int(np.sum(found.clusters == cluster)), len(values), old)
        if not old / OTHER_SHARE <= test.statistic <= old * OTHER_SHARE and test.pvalue <= _LEVEL:
            signs.append(f"cluster {cluster} has {test.statistic:.0%} of it, against {old:.0%}")
    return signs


def signs_in_classes(old: Sequence[Row], classes: Iterable[Column]) -> Iterator[str]:
    """Say which known classes foretell another mix, by how their old members were clustered.

    Rescaling erases most traces of the mix from the values, but none from the sheet.
    """
    for column in classes:
        sizes: dict[str | None, dict[str, int]] = {}
        for row in old:
            if row["column"] == column.name and row["level"] and row["group"] != "all":
                sizes.setdefault(row["level"], {})[row["group"]] = row["samples"]
        counts = {level: np.array([*own.values()]) for level, own in sizes.items()}
        shares = {level: own / own.sum() for level, own in counts.items() if own.any()}
        expected = [shares[level] for level in column.texts if level in shares]
        # Where one class is spelt otherwise, the rest would seem to be the whole cohort.
        if len(expected) > max(len(column.texts) / 2, 0.9 * np.sum(column.codes >= 0)):
            total = np.sum([*counts.values()], axis=0)
            then, now = total / total.sum(), np.mean(expected, axis=0)
            if np.abs(now - then).sum() / 2 > MOVED:
                place = int(np.argmax(now - then))
                cluster = list(next(iter(sizes.values())))[place]
                yield (
                    f"by its column {column.name!r}, cluster {cluster} should have "
                    f"{now[place]:.0%} of it, against {then[place]:.0%}"
                )
