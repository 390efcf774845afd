"""What is compared to test a column: samples, the means of units, or the samples of each unit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import Undefined, random_part
from coassign.streams import stream
from coassign.study.permanova import Model, Permuted, without
from coassign.units import shared, unit_means

MOST_OBSERVATIONS = 500
"""For up to five groups. More groups take longer, so they get fewer."""
_WORTH_TESTING = 0.2
"""The least share of a column's variation, between units or within them, that is tested."""


@dataclass(frozen=True)
class Contrast:
    """One column against the data, in the samples that have a value for it."""

    rows: Ints
    tested: Floats
    """Those samples x the column's terms: one for each group, or the amount."""
    others: Floats
    units: Ints | None
    levels: Ints
    """Those samples x codes. Samples of one unit that share them all are replicates."""

    @property
    def groups(self) -> Floats:
        """Each sample's group. An amount has none."""
        several = self.tested.shape[1] > 1
        return self.tested.argmax(axis=1) * 1.0 if several else np.full(len(self.rows), np.nan)

    def strata(self, values: Floats) -> Iterator["Stratum"]:
        """Give the comparisons that the design allows. `values` is of all the study's samples."""
        each, none = np.arange(len(self.rows)), np.zeros(len(self.rows), int)
        if self.units is None or self.units.max() == each[-1]:
            yield Stratum("samples", self, values, each, none)
            return
        inside = np.square(self.tested - unit_means(self.tested, self.units)[self.units]).sum(1)
        within = inside.sum() / (self.tested.var(axis=0).sum() * len(each))
        if within >= _WORTH_TESTING:
            cells = as_they_appear(np.c_[self.units, self.levels])
            varies = np.bincount(self.units, inside)[self.units] > 1e-20
            yield Stratum("within units", self, values, np.where(varies, cells, -1), self.units)
        if 1 - within >= _WORTH_TESTING:
            yield Stratum("units", self, values, self.units, none)


class Stratum:
    """Observations that could trade places within their blocks, if the column had no effect."""

    def __init__(
        self, name: str, contrast: Contrast, values: Floats, observation: Ints, blocks: Ints
    ) -> None:
        """`observation` numbers the mean that each sample goes into, or is -1."""
        self.name = name
        self.notes: list[str] = []
        offered = np.flatnonzero(observation >= 0)
        used = offered[_evenly(observation[offered], blocks[offered], contrast.tested[offered])]
        _, first, observation = np.unique(observation[used], return_index=True, return_inverse=True)
        if name == "within units" and len(first) < len(offered):
            self.notes.append("a unit's replicates count once in the tests")
        if len(used) < len(offered):
            part = random_part(len(used), len(offered), "samples")
            self.notes.append(f"to even out the replicates, tests are {part}")
        groups, blocks = shared(contrast.groups[used], observation), blocks[used[first]]
        terms, more = contrast.tested.shape[1], contrast.others.shape[1]
        most = max(int(MOST_OBSERVATIONS * min(1, 5 / terms) ** 0.5), 3 * (terms + more))
        drawn = _drawn(np.nan_to_num(groups), blocks, most)
        if len(drawn) < len(first):
            things = "units" if name == "units" else "means" if self.notes else "samples"
            self.notes.append(f"tests are {random_part(len(drawn), len(first), things)}")
        kept = np.isin(observation, drawn)
        used, observation = used[kept], np.searchsorted(drawn, observation[kept])
        tested, others, means = (
            unit_means(each, observation) if len(used) > len(drawn) else each
            for each in (contrast.tested[used], contrast.others[used], values[contrast.rows[used]])
        )
        self._model = Model(tested.round(12), others, blocks[drawn])
        self._has_groups = terms > 1 and bool((tested.max(axis=1) == 1).all())
        means = means - means.mean(axis=0, dtype=float)
        self._products = means @ means.T
        if without(self._products, self._model.given).trace() <= 1e-12 * self._products.trace():
            raise Undefined("nothing varies once the other columns are allowed for")

    def position(self) -> Permuted:
        """Test whether the data shift with the column."""
        return self._model.test(self._products)

    def spread(self) -> tuple[float, float, bool]:
        """Test whether the groups differ in their distance to their centres (Anderson 2006).

        It gives p, the widest group's spread over the narrowest's, and whether that is the larger
        difference. Two clouds' squared distance is that of their centres plus that of their
        spreads, so the two parts can be weighed against each other.
        """
        members, model = self._members, self._model
        if (self._free < 1e-9).any() or members.sum(axis=0).min() < 3:
            raise Undefined("a group is too small to have a spread")
        squares = (self._residuals.diagonal() / self._free).clip(0)
        spreads = np.sqrt(squares @ members / members.sum(axis=0))
        distances = np.sqrt(squares)
        if spreads.min() <= 1e-6 * spreads.max() or self._is_flat(distances):
            raise Undefined("the distances do not vary")
        own = members @ spreads
        by_chance = np.square(model.own).sum(axis=1) @ own**2
        shift = np.sum(self._products @ model.own * model.own) - by_chance
        p_value = model.test(np.outer(distances, distances)).p_value
        return p_value, spreads.max() / spreads.min(), bool(own.var() * len(own) > shift)

    def recognised(self) -> float:
        """Give the share of a group that a fit to all other observations puts in it, on average."""
        members, model = self._members, self._model
        usable = self._free > 1e-9
        if model.own.shape[1] < members.shape[1] - 1 or not (usable @ members).all():
            raise Undefined("some groups cannot be compared")
        # Groups x observations: the weights that give each group's effect.
        weights = np.linalg.pinv(model.own.T @ members, 1e-9) @ model.own.T
        fitted = np.c_[model.given, model.own]
        toward = weights @ self._products
        between, toward = toward @ weights.T, toward - toward @ fitted @ fitted.T
        rows, own = np.flatnonzero(usable), members.argmax(axis=1)[usable]
        # Leaving an observation out is a rank-one change, so no fit is repeated.
        stretch = (1 + weights[:, rows] - weights[own, rows]) / self._free[rows]
        misfit = (
            stretch**2 * self._residuals.diagonal()[rows]
            - 2 * stretch * (toward[:, rows] - toward[own, rows])
            + (between.diagonal()[:, None] - 2 * between[:, own] + between[own, own])
        )
        # With many features, a prediction that rests on fewer observations looks further off.
        free, squares = self._free[rows], weights @ weights.T
        doubt = stretch**2 * free + squares.diagonal()[:, None] - 2 * squares[:, own]
        left = self._residuals.trace() - self._residuals.diagonal()[rows] / free
        misfit -= doubt * left / max(1, model.spare - 1)
        return float(np.mean(np.bincount(own, misfit.argmin(axis=0) == own) / np.bincount(own)))

    def _is_flat(self, distances: Floats) -> bool:
        given = self._model.given
        rest = distances - given @ (given.T @ distances)
        return bool(np.linalg.norm(rest) <= 1e-6 * np.linalg.norm(distances))

    @property
    def _members(self) -> Floats:
        if not self._has_groups:
            raise Undefined("there are no groups")
        return self._model.tested[:, self._model.tested.any(axis=0)]

    @cached_property
    def _residuals(self) -> Floats:
        return without(self._products, np.c_[self._model.given, self._model.own])

    @cached_property
    def _free(self) -> Floats:
        """One minus each observation's leverage."""
        return 1 - np.square(np.c_[self._model.given, self._model.own]).sum(axis=1)


def as_they_appear(table: Floats | Ints) -> Ints:
    """Number the distinct rows, or values, as they first appear."""
    _, first, kinds = np.unique(table, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[kinds.ravel()]


def _evenly(observation: Ints, blocks: Ints, tested: Floats) -> Ints:
    """Draw equally many samples for each mean of a block, since a mean of fewer is noisier.

    A unit with several levels gives its rarest first, so that the draw loses no level.
    """
    sizes, kinds = np.bincount(observation)[observation], as_they_appear(tested)
    fewest = np.full(blocks.max() + 1, len(blocks))
    np.minimum.at(fewest, blocks, sizes)
    luck = stream(0, "factors", "replicates").random(len(sizes))
    order = np.lexsort((luck, np.bincount(kinds)[kinds], observation))
    turn = np.arange(len(order)) - np.searchsorted(observation[order], observation[order])
    return np.sort(order[turn < fewest[blocks[order]]])


def _drawn(groups: Floats, blocks: Ints, most: int) -> Ints:
    """Draw from every group of every block in turn, so that a rare group stays whole."""
    if len(groups) <= most:
        return np.arange(len(groups))
    rng = stream(0, "factors", "part")
    cells = np.unique(np.c_[groups, blocks], axis=0, return_inverse=True)[1].ravel()
    order = np.lexsort((rng.random(len(cells)), cells))
    turn = (np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])) // 2
    block_turn = rng.random(blocks.max() + 1)[blocks[order]]
    return np.sort(order[np.lexsort((block_turn, turn))[:most]])
