"""The terms of a linear model, from columns of the sample sheet."""

import json
from collections.abc import Mapping, Sequence
from math import floor
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints, divided
from coassign.errors import CoassignError, count, some
from coassign.inputs.columns import Column

_ALIASED = 1e-7
"""R's tolerance for a term that those before it already hold."""
_FEWEST_FREE = 2


def coding(columns: Mapping[str, Column], samples: Sequence[str]) -> dict[str, Any]:
    """Each column's levels, or for amounts their mean. Groups come first, as in limma."""
    found: dict[str, Any] = {}
    for name, column in sorted(columns.items(), key=lambda each: each[1].kind):
        values = column.cells
        if lacking := [s for s, value in zip(samples, values, strict=True) if value is None]:
            raise CoassignError(
                f"Cannot adjust for {name!r}: it is missing for {some(lacking)}. Fill it in, or "
                f"leave these samples out with this line under input: {_keep_line(name, column)}"
            )
        found[name] = float(column.values.mean()) if column.levels is None else list(column.levels)
    return found


def _keep_line(name: str, column: Column) -> str:
    """Give the setting that keeps just the samples with a value in this column."""
    amounts = column.values[~np.isnan(column.values)]
    kept = column.levels or {"min": floor(amounts.min(initial=0))}
    return f"keep: {json.dumps({name: kept}, ensure_ascii=False)}"


def terms(code: Mapping[str, Any], columns: Mapping[str, Column], size: int) -> Floats:
    """Samples x terms, with contrasts that sum to zero. What is not known counts as average."""
    parts = []
    for name, levels in code.items():
        values = columns[name].cells if name in columns else [None] * size
        if isinstance(levels, list):
            members = np.array([[value == level for level in levels] for value in values], float)
            parts.append(members[:, :-1] - members[:, -1:])
        else:
            parts.append(np.array([[levels if value is None else value] for value in values]))
    return np.hstack(parts)


def independent(design: Floats) -> Ints:
    """The terms that neither a constant nor the terms before them hold already."""
    basis, kept = np.full((1, len(design)), len(design) ** -0.5), []
    for place, term in enumerate(design.T):
        rest = term - basis.T @ (basis @ term)
        rest -= basis.T @ (basis @ rest)
        if (length := np.linalg.norm(rest)) > _ALIASED * np.linalg.norm(term):
            basis = np.vstack([basis, rest / length])
            kept.append(place)
    return np.array(kept, int)


def design_of(columns: Mapping[str, Column], samples: Sequence[str]) -> Floats:
    """The independent terms of these columns. It is an error if they leave nothing to cluster."""
    design = terms(coding(columns, samples), columns, len(samples))
    design = design[:, independent(design)]
    if len(samples) - 1 - design.shape[1] < _FEWEST_FREE:
        raise CoassignError(
            f"Cannot adjust for {some(columns)}: that takes {count(design.shape[1], 'term')} for "
            f"{count(len(samples), 'sample')}, so the samples' own differences could not be told "
            f"from it. If a column holds amounts, write {{{next(iter(columns))}: numeric}}."
        )
    return design


def column_means(values: Floats) -> Floats:
    """NaN for a feature without values."""
    return divided(np.nansum(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0))
