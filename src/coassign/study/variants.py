"""The other reasonable ways to preprocess a study, under which its verdict is repeated."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from coassign.arrays import Clustered, Matrix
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
from coassign.study.views import View, adjusted_columns, to_cluster
from coassign.units import units_among

FEWER, MORE = 0.25, 2.5
FEWEST_FEATURES = 20
"""To keep fewer than this is no reasonable alternative."""

Recipes: TypeAlias = Iterator[tuple[str, Callable[[], Clustered]]]
"""Each variant's name, with what makes it or raises CoassignError."""


def recipes(
    views: Sequence[View], main: Clustered, settings: Settings, flagged: Collection[str]
) -> Recipes:
    """Give each of several views by itself, or else what the setting `sensitivity` asks for."""
    if settings.cluster == "features":
        return
    if len(views) > 1:
        for view in views:
            units = units_among(main.units, view.rows)
            yield view.name, partial(to_cluster, view.prepared.matrix, units, view.adjusted)
    elif main.matrix.features and (sweep := settings.sensitivity) != "none":
        variants = Variants(views[0], main)
        yield from (
            variants.listed(sweep) if isinstance(sweep, Sweep) else variants.automatic(flagged)
        )


def made(wanted: Recipes) -> tuple[list[Variant], dict[str, Clustered], list[Note]]:
    """Make the variants, and give them, their matrices by digest, and notes on those that fail."""
    variants, matrices, notes = [], {}, []
    for name, make in wanted:
        try:
            complete_features((data := make()).matrix.values)
        except CoassignError as error:
            variants.append(Variant(name, reason=str(error)))
            notes.append(say.variant_untried(name, str(error)))
            continue
        matrices[digest := matrix_hash(data)[:VARIANT_DIGITS]] = data
        variants.append(Variant(name, digest))
    return variants, matrices, notes


class Variants:
    """They share the view's reading, and as much of its preprocessing as they can."""

    def __init__(self, view: View, main: Clustered) -> None:
        assert view.prepared.fitter
        self._view, self._steps, self._main = view, view.prepared.steps, main
        self._fitter, self._known = view.prepared.fitter, view.known

    def unadjusted(self) -> Clustered:
        return self._by([step for step in self._steps if role(step) != "adjust"])

    def automatic(self, flagged: Collection[str]) -> Recipes:
        """Give fewer and more features, another scaling, and whatever this study suggests."""
        if not self._view.is_reduced:
            yield from self._other_features()
        if self._view.prepared.gaps_are_low:
            yield "without features that have gaps", self._without_gaps
        if flagged:
            yield "without the flagged samples", partial(self._without, flagged)
        if self._main.design is not None:
            yield "unadjusted", self.unadjusted

    def _other_features(self) -> Recipes:
        available = len(self._view.wide.features)
        kept = next((s["top_features"]["n"] for s in self._steps if "top_features" in s), available)
        available = min(available, len(self._known.keep) or available)
        kept = min(kept, available)
        for wanted in (int(FEWER * kept), min(int(MORE * kept), available)):
            if wanted >= FEWEST_FEATURES and not 0.8 < wanted / kept < 1.25:
                yield self._with_top(wanted)
        if len(self._main.matrix.features) > 1:
            yield self._rescaled()

    def listed(self, sweep: Sweep) -> Recipes:
        yield from map(self._with_top, dict.fromkeys(sweep.top_features))
        for place, choice in enumerate(sweep.preprocess, start=1):
            name = choice if isinstance(choice, str) else f"preprocess {place}"
            yield name, partial(self._by_choice, choice)

    def _with_top(self, wanted: int) -> tuple[str, Callable[[], Clustered]]:
        steps = list(self._steps)
        place = next((i for i, step in enumerate(steps) if "top_features" in step), None)
        if place is None:
            steps.insert(
                first_of(steps, "impute", "rescale"), with_defaults("top_features", n=wanted)
            )
        else:
            steps[place] = {"top_features": steps[place]["top_features"] | {"n": wanted}}
        return count(wanted, "feature"), partial(self._by, steps)

    def _rescaled(self) -> tuple[str, Callable[[], Clustered]]:
        scale, steps = with_defaults("scale"), list(self._steps)
        if scale in steps:
            return "unscaled features", partial(self._by, [step for step in steps if step != scale])
        steps.insert(next((i for i, step in enumerate(steps) if "pca" in step), len(steps)), scale)
        return "scaled features", partial(self._by, steps)

    def _without_gaps(self) -> Clustered:
        """Use complete features, since an unnamed plex's gaps look like proteins that are off."""
        steps, place = list(self._steps), first_of(self._steps, "impute")
        steps.insert(place, with_defaults("filter_missing", max_share=0.0))
        return self._by(steps)

    def _by(self, steps: Sequence[Step]) -> Clustered:
        return self._with(self._fitter.fit(steps)[0], steps)

    def _by_choice(self, choice: str | Sequence[Step]) -> Clustered:
        if not isinstance(choice, str):
            return self._by(with_settings(complete(choice), self._known))
        other = prepare(self._view.reading, choice, self._known)
        return self._with(other.matrix, other.steps)

    def _without(self, flagged: Collection[str]) -> Clustered:
        rows = np.flatnonzero([name not in flagged for name in self._view.reading.matrix.samples])
        known = self._known.of_samples(rows.tolist())
        matrix = Fitter(self._view.reading.matrix.keep_samples(rows), known, []).fit(self._steps)[0]
        units = units_among(self._main.units, rows)
        return to_cluster(matrix, units, adjusted_columns(self._steps, known))

    def _with(self, matrix: Matrix, steps: Sequence[Step]) -> Clustered:
        return to_cluster(matrix, self._main.units, adjusted_columns(steps, self._known))
