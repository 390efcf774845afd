"""What a batch does whether or not there are clusters: hide a class, or drive the components."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Row, ranks
from coassign.errors import Undefined
from coassign.inputs.columns import Column
from coassign.notes import design as say
from coassign.notes.record import Note
from coassign.study.dataset import Sheet
from coassign.study.links import NEARLY_THE_SAME, NOTABLE, between, link
from coassign.units import mixed_units, unit_means

COMPONENTS = 3
DRIVES_FROM = 1 / 3
_LEVEL = 0.01


def confounding(sheet: Sheet, units: Ints | None) -> Iterator[Row]:
    """Link each batch with each known class, by the measure that technical.tsv has."""
    for batch in sheet.batches:
        for known in sheet.classes.values():
            if batch.name == known.name and batch.name not in sheet.adjusted:
                continue
            with suppress(Undefined):
                effect, p, samples = between(batch, known, units, 0)
                relation = "partly" if p <= _LEVEL and effect >= NOTABLE else "crossed"
                yield {
                    "column": batch.name,
                    "other_column": known.name,
                    "relation": "confounded" if effect >= NEARLY_THE_SAME else relation,
                    "effect": effect,
                    "p_value": p,
                    "samples": samples,
                }


def component_links(
    columns: Sequence[Column], scores: Floats, shares: Sequence[float], units: Ints | None
) -> Iterator[Row]:
    """Give the share of each component that a column explains, beyond what chance would."""
    for column in columns:
        for place, share in enumerate(shares):
            with suppress(Undefined):
                explained, p = _explained(column, scores[:, place], units)
                yield {
                    "column": column.name,
                    "component": place + 1,
                    "variance_share": share,
                    "explained": explained,
                    "p_value": p,
                    "drives": explained >= DRIVES_FROM and p <= _LEVEL,
                }


def about_confounding(rows: Sequence[Row], adjusted: Collection[str]) -> Iterator[Note]:
    for row in (row for row in rows if row["relation"] != "crossed"):
        batch, known, whole = row["column"], row["other_column"], row["relation"] == "confounded"
        if batch == known:
            yield say.class_adjusted_for(known)
        else:
            yield say.confounded(batch, known, row["effect"], whole, batch in adjusted)


def about_depth(
    classes: Iterable[Column], measures: Mapping[str, Sequence[float]], units: Ints | None
) -> Iterator[Note]:
    """Say which known classes follow the library size, if that is among the samples' measures."""
    if "library size" not in measures:
        return
    sizes = Column.of_amounts("", measures["library size"])
    for known in classes:
        with suppress(Undefined):
            if known.levels is None:
                share, p = _explained(known, sizes.values, units)
                effect, medians = share**0.5, {}
            else:
                effect, p, _ = link(sizes, known.codes, units, 0)
                medians = {
                    level: float(np.median(sizes.values[known.codes == code]))
                    for code, level in enumerate(known.levels)
                }
            if p <= _LEVEL and effect >= NOTABLE:
                yield say.follows_depth(known.name, effect, medians, effect >= NEARLY_THE_SAME)


def about_lacking(
    view: str, has_it: Bools, columns: Iterable[Column], units: Ints | None
) -> Iterator[Note]:
    """Say which columns go with having a view."""
    for column in columns:
        with suppress(Undefined):
            effect, p, _ = link(column, has_it.astype(int), units, 0)
            if p <= _LEVEL and effect >= NOTABLE:
                yield say.lacking_view_follows(view, column.name, effect)


def _explained(column: Column, scores: Floats, units: Ints | None) -> tuple[float, float]:
    """Adjusted R² and its F test. Amounts go by rank, so that no single sample decides."""
    from scipy.special import fdtrc

    values = column.values
    if units is not None and not mixed_units(values, units):
        values, scores = column.of_units(units).values, unit_means(scores[:, None], units)[:, 0]
    values, scores = values[~np.isnan(values)], scores[~np.isnan(values)]
    levels, codes = np.unique(values, return_inverse=True)
    terms = 1 if column.levels is None else len(levels) - 1
    spare = len(values) - terms - 1
    if len(levels) < 2 or spare < 1 or not np.ptp(scores):
        raise Undefined("too few values")
    if column.levels is None:
        share = np.corrcoef(ranks(values), ranks(scores))[0, 1] ** 2
    else:
        share = (np.bincount(codes, scores) / np.bincount(codes))[codes].var() / scores.var()
    rest = max(1 - share, 1e-15) / spare
    return max(0.0, 1 - rest * (len(values) - 1)), fdtrc(terms, spare, share / terms / rest)
