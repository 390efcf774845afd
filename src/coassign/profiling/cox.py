"""Cox regression with Efron's ties, and the test of its hazards, as R's `coxph` and `cox.zph`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Ints
from coassign.errors import Undefined, count
from coassign.inputs.cells import is_number
from coassign.inputs.columns import Column
from coassign.preprocess.design import independent
from coassign.profiling.survival import KaplanMeier, with_ties

FEWEST_EVENTS, FEWEST_A_TERM, AMPLE_A_TERM = 5, 2, 10
NOT_PROPORTIONAL = 0.01
_ESTIMATES = ("hazard_ratio", "low", "high", "p_value", "column_p", "proportional_p")
_ENDLESS = 50
"""A standard error of so many logs a standard deviation means that the estimate ran away."""
_MOST_STEPS, _LONGEST_STEP = 100, 5
_RIDGE = 1e-11
REDUNDANT = "it is constant, or other terms give it"
_INFINITE = "it foretells the order of events, so its ratio would be infinite"


@dataclass(frozen=True)
class _Term:
    column: str
    owner: int
    """The column's place."""
    values: Floats
    level: str | None = None
    reference: str | None = None
    unit: float = 1

    @property
    def name(self) -> str:
        if self.level is not None:
            return f"{self.column} {self.level}"
        return self.column if self.unit == 1 else f"{self.column} per {self.unit:g}"


def cox_rows(
    time: Floats,
    event: Bools,
    columns: Sequence[Column],
    references: Mapping[str, str] | None = None,
) -> list[dict[str, Any]]:
    """Fit one model with all these columns, and give the rows of cox.tsv.

    A sample that lacks any of them is left out. A term without an estimate has a `reason`.
    `references` has the level of a column to compare the others with, if that has an event.
    """
    whole: Any = ~np.isnan([column.values for column in columns]).any(axis=0)
    terms = [
        term
        for j, each in enumerate(columns)
        for term in _terms(each, j, whole, event, (references or {}).get(each.name))
    ]
    # The hazard of a group without events tends to 0, so its members tell nothing of the others.
    design = np.array([term.values for term in terms]).T
    idle = [term.level is not None and not event[whole & (term.values > 0)].any() for term in terms]
    used = whole & ~(design[:, idle] > 0).any(axis=1)
    rows: list[dict[str, Any]] = [
        {
            "term": term.name,
            **dict.fromkeys([*_ESTIMATES, "note"]),
            **{"column": term.column, "level": term.level, "reference": term.reference},
            **{"samples": int(whole.sum()), "events": int(event[whole].sum())},
            "left_out": int(np.sum(~whole)),
            "reason": "it has no event" if is_idle else REDUNDANT,
        }
        for term, is_idle in zip(terms, idle, strict=True)
    ]
    kept = independent(design[used]) if used.any() else np.zeros(0, int)
    owners = np.array([terms[j].owner for j in kept])
    try:
        found = _estimates(with_ties(time[used]), event[used], design[np.ix_(used, kept)], owners)
        for j, estimates in zip(kept, found, strict=True):
            rows[j] |= estimates
    except Undefined as reason:
        for j in kept if event[used].any() else range(len(rows)):
            rows[j]["reason"] = str(reason) if whole.any() else "each sample lacks a covariate"
    return rows


def _terms(
    column: Column, owner: int, whole: Bools, event: Bools, first: str | None
) -> Iterator[_Term]:
    """Give an amount, or each group beside the first that has an event."""
    levels = list(column.of_rows(np.flatnonzero(whole).tolist()).levels or ())
    if len(levels) < 2:
        unit = _unit(column.values[whole])
        yield _Term(column.name, owner, column.values / unit, unit=unit)
        return
    if all(map(is_number, levels)):
        levels.sort(key=lambda level: float(level.replace(",", ".")))
    levels.sort(key=lambda level: level != first)
    members = {level: np.array(column.texts, object) == level for level in levels}
    reference = next((each for each in levels if event[whole & members[each]].any()), levels[0])
    for level in levels:
        if level != reference:
            yield _Term(column.name, owner, members[level].astype(float), level, reference)


def _unit(amounts: Floats) -> float:
    """Give 1, or a power of ten near the spread where a ratio for 1 would read as 0, 1 or inf."""
    spread = amounts.std() if len(np.unique(amounts)) > 1 else 1
    return 1 if 0.1 <= spread <= 100 else 10.0 ** round(np.log10(spread))


def _estimates(time: Floats, event: Bools, design: Floats, owners: Ints) -> list[dict[str, Any]]:
    """Give each term's ratio and tests. `owners` has the column that each belongs to."""
    from scipy.stats import chi2, norm

    events, terms = int(event.sum()), len(owners)
    if events < (needed := max(FEWEST_EVENTS, FEWEST_A_TERM * terms)):
        raise Undefined(f"the model needs {needed} events, and has {events}")
    if not terms:
        return []
    scales = design.std(axis=0)
    design = (design - design.mean(axis=0)) / scales
    logs, covariance, likelihood = _fitted(time, event, design)
    errors, found = np.sqrt(np.abs(np.diag(covariance))), list[dict[str, Any]]()
    is_finite = errors < _ENDLESS
    drift, information = _drift(time, event, design, logs)
    for j, owner in enumerate(owners):
        if not is_finite[j]:
            found.append({"reason": _INFINITE})
            continue
        column = owners == owner
        own = np.flatnonzero(column & is_finite)
        of_column = _quadratic(logs[own], covariance, own)
        if not is_finite[column].all():
            # Wald's test is blind to a group whose ratio is infinite, but the likelihood is not.
            of_column = 2 * (likelihood - _fitted(time, event, design[:, ~column])[2])
        proportional = chi2.sf(_quadratic(drift[own], information, own), len(own))
        notes = [f"{count(events, 'event')} are few for {count(terms, 'term')}, so this is rough"]
        notes *= events < AMPLE_A_TERM * terms
        if proportional <= NOT_PROPORTIONAL:
            notes.append("the ratio of risks changes over time, so this is only its average")
        with np.errstate(over="ignore"):
            ratios = np.exp((logs[j] + norm.ppf([0.5, 0.025, 0.975]) * errors[j]) / scales[j])
        tests = (
            2 * norm.sf(abs(logs[j]) / errors[j]),
            chi2.sf(of_column, column.sum()),
            proportional,
        )
        row = dict(zip(_ESTIMATES, map(float, [*ratios, *tests]), strict=True))
        found.append(row | {"reason": None, "note": "; ".join(notes) or None})
    return found


def _fitted(time: Floats, event: Bools, design: Floats) -> tuple[Floats, Floats, float]:
    """Give the logarithms of the hazard ratios, their covariance, and the log-likelihood.

    Newton's method runs until the likelihood stops rising. A term whose ratio is infinite then has
    a huge error, and the others have settled. The library's own fit gives up on such a model.
    """
    from statsmodels.duration.hazard_regression import PHReg

    if not design.shape[1]:
        model = PHReg(time, time[:, None], event.astype(float), ties="efron")
        return np.zeros(0), np.zeros((0, 0)), model.loglike(np.zeros(1))
    model, logs = PHReg(time, design, event.astype(float), ties="efron"), np.zeros(design.shape[1])
    gain = np.inf
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        for _ in range(_MOST_STEPS):
            score, likelihood = model.score(logs), model.loglike(logs)
            covariance = np.linalg.inv(_RIDGE * np.eye(len(logs)) - model.hessian(logs))
            step = covariance @ score
            if gain < 1e-10:
                return logs, covariance, likelihood
            gain = abs(score @ step)
            # A full step can overshoot, so far that the risks overflow.
            step *= min(1, _LONGEST_STEP / np.ptp(design @ step))
            while model.loglike(logs + step) < likelihood - 1e-9:
                step /= 2
            logs = logs + step
    raise Undefined("the terms foretell the order of events, so a ratio would be infinite")


def _drift(time: Floats, event: Bools, design: Floats, logs: Floats) -> tuple[Floats, Floats]:
    """Give the score for ratios that change with time, and its variance given the fitted ones.

    This is the test of Grambsch & Therneau 1994, with time on the Kaplan-Meier scale.
    """
    curve, risks = KaplanMeier.of(time, event), np.exp(design @ logs)
    before = np.append(1, curve.survival)[np.searchsorted(curve.times, time)]
    clock, terms = before - before[event].mean(), design.shape[1]
    score, moments = np.zeros(terms), np.zeros((3, terms, terms))
    for moment in np.unique(time[event]):
        tied = event & (time == moment)
        now = clock[tied][0]
        for gone in np.arange(tied.sum()) / tied.sum():
            weights = risks * ((time >= moment) - gone * tied)
            centred = design - weights @ design / weights.sum()
            score += now * centred[tied].mean(axis=0)
            moments += np.multiply.outer(
                now ** np.arange(3), centred.T * weights @ centred / weights.sum()
            )
    return score, moments[2] - moments[1] @ np.linalg.solve(
        moments[0] + _RIDGE * np.eye(terms), moments[1]
    )


def _quadratic(values: Floats, covariance: Floats, places: Ints) -> float:
    own = covariance[np.ix_(places, places)]
    return float(values @ np.linalg.solve(own, values)) if np.linalg.det(own) > 0 else np.nan
