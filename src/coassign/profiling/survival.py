"""Kaplan-Meier curves and the tests of survival, as R's package `survival` gives them."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Row
from coassign.errors import Undefined

_ROUND_OFF = float(np.finfo(float).eps) ** 0.5
_FEW_EVENTS = 5


@dataclass(frozen=True)
class Result:
    """Of one test."""

    test: str
    measure: str
    """What `effect` is."""
    effect: float
    statistic: float
    p_value: float
    note: str | None = None


@dataclass(frozen=True)
class KaplanMeier:
    """At each time at which someone has an event or leaves."""

    times: Floats
    at_risk: Ints
    events: Ints
    survival: Floats
    low: Floats
    high: Floats

    @staticmethod
    def of(time: Floats, event: Bools) -> "KaplanMeier":
        """With Greenwood's 95% limits, on the log-log scale."""
        from scipy.stats import CensoredData, ecdf

        time = with_ties(time)
        estimate = ecdf(CensoredData.right_censored(time, ~event)).sf
        # SciPy warns that the limits are undefined where survival is 0 or 1.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            limits = estimate.confidence_interval(method="log-log")
        times = estimate.quantiles
        heights = (each.probabilities for each in (estimate, limits.low, limits.high))
        return KaplanMeier(times, _from(time, times), _at(time[event], times), *heights)

    def rows(self) -> Iterator[Row]:
        censored = -np.diff(self.at_risk, append=0) - self.events
        names = ("time", "at_risk", "events", "survival", "low", "high", "censored")
        for values in zip(*vars(self).values(), censored, strict=True):
            yield dict(zip(names, values, strict=True))

    def median(self, heights: Floats) -> float:
        """Where a line reaches a half: the middle of a stretch at exactly that, or NaN if never."""
        reached = np.flatnonzero(heights < 0.5 + _ROUND_OFF)
        if not len(reached):
            return np.nan
        first, lower = reached[0], np.flatnonzero(heights < heights[reached[0]])
        if abs(heights[first] - 0.5) < _ROUND_OFF and len(lower):
            return float(self.times[first] + self.times[lower[0]]) / 2
        return float(self.times[first])


def with_ties(time: Floats) -> Floats:
    """Make times equal that differ only by rounding, as R's `aeqSurv` does. Gaps stay."""
    if len(distinct := np.unique(time[~np.isnan(time)])) < 2:
        return time
    apart = np.diff(distinct) > _ROUND_OFF * max(1, np.abs(distinct).mean())
    kept = distinct[np.r_[True, apart]]
    return np.where(np.isnan(time), np.nan, kept[np.searchsorted(kept, time, "right") - 1])


def expected_events(time: Floats, event: Bools, members: Bools) -> float:
    """Among these members, if all had the same hazard."""
    time = with_ties(time)
    return float(np.sum(_from(time[members], time[event]) / _from(time, time[event])))


def logrank(time: Floats, event: Bools, clusters: Ints) -> Result:
    """Test whether the clusters' curves differ. The effect is left to a Cox model."""
    from scipy.stats import chi2
    from statsmodels.duration.survfunc import survdiff

    if not event.any():
        raise Undefined("there is no event")
    time = with_ties(time)
    expected = {c: expected_events(time, event, clusters == c) for c in np.unique(clusters)}
    # A cluster whose members all left before the first event tells nothing.
    expected = {cluster: events for cluster, events in expected.items() if events > 0}
    if len(expected) < 2:
        raise Undefined("only one cluster was followed until an event")
    rows = np.isin(clusters, list(expected))
    try:
        statistic = survdiff(time[rows], event[rows], clusters[rows])[0]
    except np.linalg.LinAlgError:
        raise Undefined("all events fall at one time, and nobody outlives it") from None
    note = None
    if min(expected.values()) < _FEW_EVENTS:
        note = f"a cluster expects under {_FEW_EVENTS} events, so p is rough"
    p_value = chi2.sf(statistic, len(expected) - 1)
    return Result("logrank", "hazard_ratio", np.nan, statistic, p_value, note)


def score_test(time: Floats, event: Bools, position: Floats) -> Result:
    """Give the score test of a position, with Breslow's ties. The effect is left to a full fit."""
    from scipy.stats import chi2
    from statsmodels.duration.hazard_regression import PHReg

    if not event.any():
        raise Undefined("there is no event")
    time = with_ties(time)
    if not np.ptp(position[time >= time[event].min()]):
        raise Undefined("all who were followed until an event have one position")
    scaled = (position - position.mean()) / position.std(ddof=1)
    model, zero = PHReg(time, scaled[:, None], event.astype(float)), np.zeros(1)
    statistic = model.score(zero).item() ** 2 / -model.hessian(zero).item()
    return Result("cox", "hazard_ratio", np.nan, statistic, chi2.sf(statistic, 1))


def _from(time: Floats, moments: Floats) -> Ints:
    return len(time) - np.searchsorted(np.sort(time), moments)


def _at(time: Floats, moments: Floats) -> Ints:
    return np.bincount(np.searchsorted(moments, time), minlength=len(moments))
