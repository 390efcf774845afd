"""The other reasonable ways to preprocess a study, under which its verdict is repeated."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from coassign.arrays import Clustered, Ints
from coassign.errors import CoassignError, count
from coassign.gaps import complete_features
from coassign.hashing import matrix_hash
from coassign.notes import design as say
from coassign.notes.record import Note
from coassign.preprocess.arrangement import complete, first_of, with_settings
from coassign.preprocess.recipe import Fitter, prepare
from coassign.registry.steps import Step, role, with_defaults
from coassign.settings.models import Settings
from coassign.settings.names import VARIANT_DIGITS
from coassign.settings.study import Sweep
from coassign.study.dataset import Variant
from coassign.study.views import PreparedView, adjusted_columns, to_cluster
from coassign.units import units_among

FEWER, MORE = 0.25, 2.5
FEWEST_FEATURES = 20
"""To keep fewer than this is no reasonable alternative."""

Named: TypeAlias = tuple[str, Sequence[Step] | str]
"""A variant's name, with its steps or its preset."""


def make_variants(
    views: Sequence[PreparedView], main: Clustered, settings: Settings, flagged: Collection[str]
) -> tuple[list[Variant], dict[str, Clustered], list[Note]]:
    """Give the variants, their matrices by digest, and notes on those that cannot be made."""
    variants, matrices, notes = [], {}, []
    for name, make in _wanted(views, main, settings, flagged):
        try:
            complete_features((data := make()).matrix.values)
        except CoassignError as error:
            variants.append(Variant(name, reason=str(error)))
            notes.append(say.variant_untried(name, str(error)))
            continue
        matrices[digest := matrix_hash(data)[:VARIANT_DIGITS]] = data
        variants.append(Variant(name, digest))
    return variants, matrices, notes


def unadjusted(view: PreparedView, units: Ints | None) -> Clustered:
    """Preprocess a view without the steps that remove a column's effect."""
    return _remade(view, units, [step for step in view.prepared.steps if role(step) != "adjust"])


def _wanted(
    views: Sequence[PreparedView], main: Clustered, settings: Settings, flagged: Collection[str]
) -> Iterator[tuple[str, Callable[[], Clustered]]]:
    """Give each of several views by itself, or else what the setting `sensitivity` asks for."""
    view, sweep = views[0], settings.sensitivity
    if settings.cluster == "features" or not main.matrix.features:
        return
    if len(views) > 1:
        for each in views:
            units = units_among(main.units, each.rows)
            yield each.name, partial(to_cluster, each.prepared.matrix, units, each.adjusted)
    elif sweep != "none":
        for name, recipe in _listed(view, sweep) if isinstance(sweep, Sweep) else _usual(view):
            yield name, partial(_remade, view, main.units, recipe)
        if sweep == "auto" and flagged:
            yield "without the flagged samples", partial(_without, view, main.units, flagged)
        if sweep == "auto" and main.design is not None:
            yield "unadjusted", partial(unadjusted, view, main.units)


def _listed(view: PreparedView, sweep: Sweep) -> Iterator[Named]:
    yield from (_with_top(view.prepared.steps, n) for n in dict.fromkeys(sweep.top_features))
    for place, choice in enumerate(sweep.preprocess, start=1):
        if isinstance(choice, str):
            yield choice, choice
        else:
            yield f"preprocess {place}", with_settings(complete(choice), view.known)


def _usual(view: PreparedView) -> Iterator[Named]:
    """Give fewer and more features, another scaling, and the features that are complete."""
    steps, scale = view.prepared.steps, with_defaults("scale")
    if not view.is_reduced:
        available = min(len(view.wide.features), len(view.known.keep or view.wide.features))
        chosen = next((s["top_features"]["n"] for s in steps if "top_features" in s), available)
        kept = min(chosen, available)
        for wanted in (int(FEWER * kept), min(int(MORE * kept), available)):
            if wanted >= FEWEST_FEATURES and not 0.8 < wanted / kept < 1.25:
                yield _with_top(steps, wanted)
    if not view.is_reduced and len(view.prepared.matrix.features) > 1:
        if scale in steps:
            yield "unscaled features", [step for step in steps if step != scale]
        else:
            place = next((i for i, step in enumerate(steps) if "pca" in step), len(steps))
            yield "scaled features", [*steps[:place], scale, *steps[place:]]
    if view.prepared.gaps_are_low:
        # An unnamed plex's gaps look like proteins that are off.
        place, no_gaps = first_of(steps, "impute"), with_defaults("filter_missing", max_share=0.0)
        yield "without features that have gaps", [*steps[:place], no_gaps, *steps[place:]]


def _with_top(given: Sequence[Step], wanted: int) -> Named:
    steps = list(given)
    place = next((i for i, step in enumerate(steps) if "top_features" in step), None)
    if place is None:
        steps.insert(first_of(steps, "impute", "rescale"), with_defaults("top_features", n=wanted))
    else:
        steps[place] = {"top_features": steps[place]["top_features"] | {"n": wanted}}
    return count(wanted, "feature"), steps


def _remade(view: PreparedView, units: Ints | None, recipe: Sequence[Step] | str) -> Clustered:
    """Share the view's reading, and as much of its preprocessing as can be."""
    if isinstance(recipe, str):
        other = prepare(view.reading, recipe, view.known)
        return to_cluster(other.matrix, units, adjusted_columns(other.steps, view.known))
    assert view.prepared.fitter
    matrix = view.prepared.fitter.variant(recipe)
    return to_cluster(matrix, units, adjusted_columns(recipe, view.known))


def _without(view: PreparedView, units: Ints | None, flagged: Collection[str]) -> Clustered:
    rows = np.flatnonzero([name not in flagged for name in view.reading.matrix.samples])
    known, steps = view.known.of_samples(rows.tolist()), view.prepared.steps
    matrix = Fitter(view.reading.matrix.keep_samples(rows), known, []).variant(steps)
    return to_cluster(matrix, units_among(units, rows), adjusted_columns(steps, known))
