"""Compare a table's columns by a few hundred of their values, before the whole of it is read."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from coassign.arrays import Floats, row_medians
from coassign.inputs.cells import clean, is_word
from coassign.inputs.grid import OTHER_AXIS, Grid

Item = TypeVar("Item")
FEWEST_VALUES, _ENOUGH_VALUES = 10, 20
"""To tell the kind of a column by, and to trust its correlation with another."""
_MOST_VALUES, _MOST_CELLS, _MOST_PEERS, _MOST_PAIRS = 200, 2_000_000, 12, 40


def spaced(items: Sequence[Item], most: int) -> Sequence[Item]:
    """Give at most so many, evenly spaced."""
    return items[:: max(1, -(-len(items) // most))]


def correlation(one: Floats, other: Floats, fewest: int = _ENOUGH_VALUES) -> float:
    """Spearman's, of the places that both have. It is NaN where there are too few to tell."""
    both = ~np.isnan(one + other)
    if both.sum() < fewest or not (np.ptp(one[both]) and np.ptp(other[both])):
        return np.nan
    return float(np.corrcoef(_ranks(one[both]), _ranks(other[both]))[0, 1])


def agreement(rows: Floats, quantile: float, fewest: int = _ENOUGH_VALUES) -> float:
    """Give a quantile of the correlations between rows that lie far apart."""
    pairs = spaced(list(zip(rows, np.roll(rows, len(rows) // 2, axis=0), strict=True)), _MOST_PAIRS)
    found = np.nan_to_num([correlation(*pair, fewest) for pair in pairs])
    return float(np.quantile(found, quantile)) if len(rows) > 1 else np.nan


class Kind(NamedTuple):
    """The shares of a column's values, other than 0, that are so; and their size's logarithm."""

    whole: float
    within_one: float
    negative: float
    size: float

    @staticmethod
    def of(values: Floats) -> "Kind":
        if len(own := values[np.abs(values) > 0]) < FEWEST_VALUES / 2:
            return Kind(np.nan, np.nan, np.nan, np.nan)
        sizes = np.sort(np.abs(own))
        middle = sizes[len(sizes) // 2]
        return Kind((own % 1 == 0).mean(), (sizes <= 1).mean(), (own < 0).mean(), np.log10(middle))

    def is_unlike(self, other: "Kind") -> bool:
        """Tell whether no depth of sequencing, and no biology, could make one of the other."""
        if abs(self.whole - other.whole) > 0.8:
            return True
        fewer, more = sorted([self.negative, other.negative])
        if more > 0.3:
            # The size of log ratios is biology.
            return fewer == 0
        # A shallow library has little but ones.
        is_bounded = abs(self.within_one - other.within_one) > 0.8 and self.whole + other.whole < 2
        return is_bounded or abs(self.size - other.size) > 4


class Probe:
    """The values of each would-be sample in evenly spaced features. Words count as gaps."""

    def __init__(self, grid: Grid) -> None:
        self._grid, self._values = grid, dict[int, Floats]()
        most = min(_MOST_VALUES, max(30, _MOST_CELLS // max(1, len(grid.columns))))
        self._across = spaced(list(grid.names(OTHER_AXIS[grid.axis])), most)

    def __len__(self) -> int:
        return len(self._across)

    def __getitem__(self, place: int) -> Floats:
        if place not in self._values:
            values = np.array(list(map(_number, self.texts(place))), float)
            self._values[place] = np.where(np.abs(values) < 1e300, values, np.nan)
        return self._values[place]

    def is_empty(self, place: int) -> bool:
        """Tell whether it has no number in any feature, the unprobed ones included."""
        if not np.isnan(self[place]).all():
            return False
        grid = self._grid
        texts = grid.texts(grid.axis, place, grid.names(OTHER_AXIS[grid.axis])).values()
        return bool(np.isnan(list(map(_number, texts))).all())

    def block(self, places: Sequence[int]) -> Floats:
        """Give these columns, or these rows, each as a row."""
        return np.array([self[place] for place in places]).reshape(len(places), len(self))

    def texts(self, place: int) -> Collection[str]:
        if self._grid.titles:
            return [cells[place] for cells in self._rows]
        return self._grid.texts(self._grid.axis, place, self._across).values()

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [self._grid.cells.rows[i].text.split("\t") for i in self._across]


class Peers:
    """Columns that are taken for samples, beside which another is judged."""

    def __init__(self, probe: Probe, places: Sequence[int]) -> None:
        self.probe, self.places = probe, places
        self.values = probe.block(judged := spaced(places, _MOST_PEERS))
        kinds = zip(judged, map(Kind.of, self.values), strict=True)
        self._kinds = {i: kind for i, kind in kinds if not np.isnan(kind.size)}
        self._agreement = agreement(self.values, 0.25)
        self.agree = self._agreement > 0.5
        """They are high in the same features, as uncentred samples are."""

    def differs_in_kind(self, place: int) -> bool:
        """Tell whether it is unlike most, as fractions are beside counts."""
        own = Kind.of(self.probe[place])
        return 2 * sum(map(own.is_unlike, self._kinds.values())) > len(self._kinds)

    def follows(self, place: int) -> bool | None:
        """Tell whether it is high in the same features. None where the peers share no profile."""
        if not self.agree:
            return None
        share = correlation(self.probe[place], row_medians(self.values.T)) / self._agreement
        return True if share > 0.75 else False if share < 0.4 else None

    def stands_out(self, place: int) -> bool:
        """Tell whether it has another profile, or else words, one value or another level."""
        if (follows := self.follows(place)) is not None:
            return not follows
        own, others = Kind.of(self.probe[place]), [k for i, k in self._kinds.items() if i != place]
        # Among centred samples, it is one that lies nearly all on one side.
        sides = [3 * (own.negative - kind.negative) for kind in others]
        gaps = sides if own.negative else [own.size - kind.size for kind in others]
        texts = list(map(clean, self.probe.texts(place)))
        is_constant = len(texts) >= FEWEST_VALUES and len(set(texts)) == 1
        is_constant &= not np.isnan(self.probe[place]).all()
        # One word alone may be a slip.
        return min(map(abs, gaps), default=0) > 1 or is_constant or sum(map(is_word, texts)) > 1

    def escapes(self, places: Sequence[int]) -> list[float]:
        """Count their values below all peers' and above them, as shares of what samples would have.

        A mean has none, and a total has them on one side. Too few values give neither.
        """
        if len(self.probe) < max(FEWEST_VALUES, 2 * len(self.places)):
            return []
        peers, own = self.probe.block(self.places), self.probe.block(places)
        low, high = np.fmin.reduce(peers, initial=np.nan), np.fmax.reduce(peers, initial=np.nan)
        expected = len(places) * max(1, np.sum(high > low) / (len(peers) + 1))
        return [np.sum(own < low) / expected, np.sum(own > high) / expected]


def _ranks(values: Floats) -> Floats:
    """Give ties their mean rank."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return np.nan
