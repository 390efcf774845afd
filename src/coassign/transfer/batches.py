"""Give a new batch the effect of the old one of its name, unless the data say that it is another.

Every study numbers its batches from 1, so a shared label proves little.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.inputs.columns import Column
from coassign.notes import cohort as say
from coassign.notes.record import Note
from coassign.preprocess.fitted import FittedStep, Known, adjusted_for
from coassign.transfer.new_samples import Arrivals


def arrive_in_batches(
    through: Callable[[Known], Arrivals],
    known: Known,
    fitted: Sequence[FittedStep],
    old: Floats,
    clusters: Ints,
) -> Arrivals:
    """Take the new samples `through` the steps, with only those old effects that suit them.

    An effect is withheld from a batch if it takes its samples further from the clusters than the
    error of its own estimate can explain. An amount, such as age, is no label, and always counts.
    """
    found, notes = through(known), list[Note]()
    centres = np.array([old[clusters == c].mean(axis=0) for c in range(1, clusters.max() + 1)])
    for name, levels in adjusted_for(fitted).items():
        values = known.columns[name].cells if name in known.columns else []
        if values and isinstance(levels, list):
            plain = through(_with(known, name, [None] * len(values)))
            worse = _misfits(found, centres) - _misfits(plain, centres)
            # A mean of n samples is off by 1 / n of their variance.
            allowed = np.nansum(old[:, found.usable].var(axis=0)) * len(levels) / len(old)
            strangers = [
                level
                for level in levels
                if np.nansum(worse[[value == level for value in values]] - allowed) > 0
            ]
            if strangers:
                withheld = sum(value in strangers for value in values)
                notes.append(say.effects_withheld(name, strangers, withheld))
                values = [v if v in levels and v not in strangers else None for v in values]
                found = through(known := _with(known, name, values))
            values = [value for value in values if value in levels]
        if adjusted := sum(value is not None for value in values):
            notes.append(say.adjusted(adjusted, name))
        if adjusted < len(found.samples):
            notes.append(say.taken_as_average(len(found.samples) - adjusted, name))
    return replace(found, notes=[*notes, *found.notes])


def _with(known: Known, name: str, values: list[Any]) -> Known:
    column = Column.of_groups(name, values)
    return replace(known, columns={**known.columns, name: column})


def _misfits(new: Arrivals, centres: Floats) -> Floats:
    """Each sample's squared distance from the nearest centre, or NaN if it has no values."""
    squares = [np.nansum((new.values - centre)[:, new.usable] ** 2, axis=1) for centre in centres]
    return np.where(np.isnan(new.values).all(axis=1), np.nan, np.min(squares, axis=0))
