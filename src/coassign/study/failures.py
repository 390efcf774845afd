"""Libraries that failed, and samples that resemble no other."""

from collections.abc import Mapping, Sequence

import numpy as np

from coassign.arrays import Bools, Floats, Ints

FEWEST = 4
"""With fewer samples, nothing is usual."""
DEVIATIONS = 3.5
WORSE_BY = {
    "library_size": (5.0, 3.0),
    "features_detected": (2.0, 1.25),
    "missing_share": (2.0, 1.25),
    "top_share": (2.0, 1.25),
    "best_correlation": (4.0, 2.0),
}
"""For each measure, how many times worse than usual is grave, and how many times supports that."""
_ALIKE_FROM = 0.8
_MAD_TO_SD = 1.4826


def faults(
    measures: Mapping[str, Floats], groupings: Sequence[Ints], are_communities: bool = False
) -> tuple[Bools, Bools, dict[str, Bools]]:
    """Mark the samples that failed, those like no other, and by measure those that are poor in it.

    A library failed if one measure is gravely poor, and a second is poor too. It must be so beside
    all samples, and beside the rest of its group in each of the `groupings`, where a negative
    number is no group: a whole class with small libraries has not failed. Nor has a community with
    few taxa, unless its library is small too.
    """
    grave, poor = {}, {}
    for name, values in measures.items():
        times = _times_worse(_merit(name, values), groupings)
        grave[name], poor[name] = (times >= limit for limit in WORSE_BY[name])
    best = measures["best_correlation"]
    unlike, nobody = grave.pop("best_correlation"), np.zeros(len(best), bool)
    signs = np.sum([*poor.values()], axis=0)
    if "top_share" in poor and "features_detected" in poor:
        # Where the top features are all that was detected, the two measures are one.
        signs -= poor["top_share"] & poor["features_detected"] & (measures["top_share"] > 0.9999)
    failed = np.any([nobody, *grave.values()], axis=0) & (signs > 1)
    if are_communities:
        failed &= poor.get("library_size", nobody)
    # Where features were centred, sound samples need not correlate at all.
    alike = np.mean(best >= _ALIKE_FROM) > 0.5
    return failed, unlike & alike & (best < _ALIKE_FROM) & ~failed, poor


def robust_spread(values: Floats) -> float:
    """The standard deviation, as the median absolute deviation gives it."""
    return float(_MAD_TO_SD * np.median(np.abs(values - np.median(values))))


def _merit(name: str, values: Floats) -> Floats:
    """On a scale of logarithms, on which more is better."""
    is_share = name in ("missing_share", "top_share", "best_correlation")
    merit = np.log(np.maximum(1 - values if is_share else values, 1e-12))
    return -merit if name == "best_correlation" else merit


def _times_worse(merit: Floats, groupings: Sequence[Ints]) -> Floats:
    """1 for a sample within the usual spread, or without a value."""
    known = np.flatnonzero(~np.isnan(merit))
    shortfall = np.zeros(len(merit))
    if len(known) >= FEWEST:
        own = merit[known]
        below = _median_of_others(own) - own
        for groups in (each[known] for each in groupings):
            for group in np.unique(groups[groups >= 0]):
                members = np.flatnonzero(groups == group)
                if len(members) > 1:
                    within = _median_of_others(own[members]) - own[members]
                    below[members] = np.minimum(below[members], within)
        is_extreme = np.median(own) - own > DEVIATIONS * robust_spread(own)
        shortfall[known] = np.where(is_extreme, below, 0)
    return np.exp(shortfall)


def _median_of_others(values: Floats) -> Floats:
    order = np.argsort(values, kind="stable")
    ranked, ranks = values[order], np.argsort(order)
    middles = (len(values) - 2) // 2, (len(values) - 1) // 2
    return np.mean([ranked[middle + (ranks <= middle)] for middle in middles], axis=0)
