"""PERMANOVA (Anderson 2001) of one term given others, with a statistic for unequal spreads.

The usual pseudo-F pools the spread of all groups, so a small, noisier group passes for a shifted
one. Here the term's sum of squares is compared with what each observation's own noise would put
into it. For two groups alone, that is the Welch test on distances of Alekseyenko (2016).

The tested term is permuted, not the data, and each permutation is made orthogonal to the other
terms again. Permuted residuals would carry the other terms' pattern into the null, which with many
features makes the test far too cautious.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import lgamma, log

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import Undefined
from coassign.streams import stream

PERMUTATIONS = 999
MOST_ENUMERATED = 2_000
_ROUND_OFF = 1e-9
_CELLS = 2**20


def basis(terms: Floats, given: Floats | None = None) -> Floats:
    """Give orthonormal columns for what the terms hold beyond the orthonormal `given`."""
    terms = terms / np.linalg.norm(terms, axis=0).clip(1e-300)
    if given is not None:
        terms = terms - given @ (given.T @ terms)
    axes, lengths, _ = np.linalg.svd(terms, full_matrices=False)
    return axes[:, lengths > 1e-7]


@dataclass(frozen=True)
class Permuted:
    """A p-value, and the least that these permutations could have given."""

    p_value: float
    smallest_p: float
    permutations: int
    enumerated: bool


class Model:
    """Observations x terms: those that are tested, and those that are allowed for.

    Observations trade places only within their block, and each block has a mean of its own.
    """

    def __init__(self, tested: Floats, others: Floats, blocks: Ints) -> None:
        self.tested = tested
        self._blocks = [np.flatnonzero(blocks == each) for each in np.unique(blocks)]
        self.given = basis(np.c_[blocks[:, None] == np.unique(blocks), others])
        self.own = basis(tested, self.given)
        self.spare = len(tested) - self.given.shape[1] - self.own.shape[1]
        if not self.own.size or self.spare < 1:
            raise Undefined("too few independent samples are left to test it")
        leverage = np.square(self.own).sum(axis=1)
        if self.own.shape[1] - leverage @ self._unmixing @ leverage < 1e-6:
            raise Undefined("it rests on single samples, whose shift cannot be told from noise")

    def test(self, products: Floats) -> Permuted:
        """Test whether the data shift with the term. `products` is observations x observations."""
        products = without(products, self.given)
        products /= products.trace()
        noise = self._unmixing @ products.diagonal()
        found = []
        for axes in self._permuted(*self._orders):
            rank = np.square(axes).sum(axis=(1, 2)).round()
            alike = np.square(axes @ self.own).sum(axis=(1, 2))
            found.append(np.c_[self._statistic(axes, products, noise), rank, alike])
        statistic, rank, alike = np.vstack(found).T
        # A permutation that the other terms hold already, or that leaves nothing over, has none.
        valid = (rank > 0) & (rank < len(products) - self.given.shape[1])
        observed = self._statistic(self.own.T[None], products, noise)[0]
        same = alike[valid] > self.own.shape[1] - _ROUND_OFF
        as_good = same | (statistic[valid] >= observed - _ROUND_OFF * (1 + abs(observed)))
        return Permuted(float(as_good.mean()), float(same.mean()), len(same), self._are_few)

    def _statistic(self, axes: Floats, products: Floats, noise: Floats) -> Floats:
        """Give the sum of squares beyond that of the noise, over its standard error.

        `axes` is permutations x axes x observations, and `noise` has each observation's variance.
        """
        leverage, across = np.square(axes).sum(axis=1), axes.transpose(0, 2, 1)
        along = (axes.reshape(-1, len(products)) @ products).reshape(axes.shape)
        held = along @ across
        excess = np.trace(held, axis1=1, axis2=2) - leverage @ noise
        # The error comes from the residuals of the full model, which a true shift does not widen.
        residuals = products.diagonal() + np.sum((held @ axes - 2 * along) * axes, axis=1)
        free = 1 - np.square(self.given).sum(axis=1) - leverage
        variances = residuals.clip(0) / np.where(free > _ROUND_OFF, free, np.inf)
        error = np.linalg.norm((axes * variances[:, None]) @ across, axis=(1, 2))
        return excess / error.clip(_ROUND_OFF)

    @cached_property
    def _unmixing(self) -> Floats:
        """The matrix that turns squared residuals into unbiased variances, one an observation.

        Fitting the other terms mixes every observation's noise into each residual. With many
        features the least bias would decide the test, so the mixing is undone exactly. The ridge
        is for the two samples of a pair, which share one residual.
        """
        identity = np.eye(len(self.given))
        mixing = np.square(identity - self.given @ self.given.T) + 1e-8 * identity
        return np.asarray(np.linalg.inv(mixing), float)

    @cached_property
    def _kinds(self) -> Ints:
        """Observations of one kind have the same tested terms."""
        return np.unique(self.tested, axis=0, return_inverse=True)[1].ravel()

    @cached_property
    def _are_few(self) -> bool:
        counts = (np.bincount(self._kinds[rows]).tolist() for rows in self._blocks)
        ways = sum(lgamma(sum(each) + 1) - sum(lgamma(n + 1) for n in each) for each in counts)
        return ways <= log(MOST_ENUMERATED)

    @cached_property
    def _orders(self) -> tuple[Floats, Ints]:
        """The terms to permute, and their orders. The observed one is among them."""
        size = len(self.tested)
        if self._are_few:
            # The labels themselves, so that a small study claims no more than they can show.
            ways = product(*(_arrangements(rows, self._kinds) for rows in self._blocks))
            orders = np.array([np.concatenate(way) for way in ways])
            places = np.argsort(np.concatenate(self._blocks))
            return basis(self.tested, np.full((size, 1), size**-0.5)), orders[:, places]
        rng, orders = stream(0, "factors"), np.tile(np.arange(size), (1 + PERMUTATIONS, 1))
        for rows in self._blocks:
            orders[1:, rows] = rng.permuted(orders[1:, rows], axis=1)
        return self.own, orders

    def _permuted(self, terms: Floats, orders: Ints) -> Iterator[Floats]:
        """Give permutations x axes x observations. An axis that is lost is all zeros."""
        step = max(1, _CELLS // terms.size)
        for start in range(0, len(orders), step):
            moved = terms[orders[start : start + step]].transpose(0, 2, 1)
            flat = moved.reshape(-1, len(terms))
            moved = (flat - flat @ self.given @ self.given.T).reshape(moved.shape)
            squares, turn = np.linalg.eigh(moved @ moved.transpose(0, 2, 1))
            scale = np.where(squares > 1e-13, squares, np.inf) ** -0.5
            yield (turn * scale[:, None, :]).transpose(0, 2, 1) @ moved


def without(products: Floats, axes: Floats) -> Floats:
    """Give the inner products of what is left once these orthonormal terms are fitted."""
    products = products - axes @ (axes.T @ products)
    return products - products @ axes @ axes.T


def _arrangements(rows: Ints, kinds: Ints) -> list[Ints]:
    """List the orders of these rows that differ in which kind stands where."""
    first = kinds[rows] == kinds[rows[0]]
    if first.all():
        return [rows]
    rests, orders = _arrangements(rows[~first], kinds), []
    for places in combinations(range(len(rows)), int(first.sum())):
        taken = np.zeros(len(rows), bool)
        taken[list(places)] = True
        for rest in rests:
            orders.append(order := np.empty_like(rows))
            order[taken], order[~taken] = rows[first], rest
    return orders
