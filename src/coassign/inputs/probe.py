"""Compare a table's columns by a few hundred of their values, before the whole of it is read."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from coassign.arrays import Floats
from coassign.inputs.cells import clean, is_word
from coassign.inputs.grid import OTHER_AXIS, Grid

Item = TypeVar("Item")
FEWEST_VALUES, ENOUGH_VALUES = 10, 20
"""To tell the kind of a column by, and to trust its correlation with another."""
_MOST_VALUES, _MOST_CELLS, _MOST_PEERS, _MOST_PAIRS = 200, 2_000_000, 12, 40


def spaced(items: Sequence[Item], most: int) -> Sequence[Item]:
    """Give at most so many, evenly spaced."""
    return items[:: max(1, -(-len(items) // most))]


def ranks(values: Floats) -> Floats:
    """Give ties their mean rank, and keep the gaps."""
    ordered = np.sort(values, axis=None)
    middles = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
    return np.where(np.isnan(values), np.nan, middles)


def correlation(one: Floats, other: Floats, fewest: int = ENOUGH_VALUES) -> float:
    """Spearman's, of the places that both have. It is NaN where there are too few to tell."""
    both = ~np.isnan(one + other)
    if both.sum() < fewest or not (np.ptp(one[both]) and np.ptp(other[both])):
        return np.nan
    return float(np.corrcoef(ranks(one[both]), ranks(other[both]))[0, 1])


def agreement(rows: Floats, quantile: float, fewest: int = ENOUGH_VALUES) -> float:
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
    """The values of each column, or of each row, in evenly spaced features. Words count as gaps."""

    def __init__(self, grid: Grid, axis: str) -> None:
        self._grid, self._axis, self._values = grid, axis, dict[int, Floats]()
        most = min(_MOST_VALUES, max(30, _MOST_CELLS // max(1, len(grid.columns))))
        self._across = spaced(list(grid.names(OTHER_AXIS[axis])), most)

    def __len__(self) -> int:
        return len(self._across)

    def __getitem__(self, place: int) -> Floats:
        if place not in self._values:
            values = np.array(list(map(_number, self._texts(place))), float)
            self._values[place] = np.where(np.abs(values) < 1e300, values, np.nan)
        return self._values[place]

    def has_words(self, place: int) -> bool:
        """One word alone may be a slip."""
        return sum(is_word(clean(text)) for text in self._texts(place)) > 1

    def block(self, places: Sequence[int]) -> Floats:
        """Give these columns, or these rows, each as a row."""
        return np.array([self[place] for place in places]).reshape(len(places), len(self))

    @cached_property
    def _rows(self) -> list[list[str]]:
        return [self._grid.cells.rows[i].text.split("\t") for i in self._across]

    def _texts(self, place: int) -> Collection[str]:
        if self._grid.table and self._axis == "columns":
            return [cells[place] for cells in self._rows]
        return self._grid.texts(self._axis, place, self._across).values()


class Peers:
    """Columns that are taken for samples, beside which another is judged."""

    def __init__(self, probe: Probe, places: Sequence[int]) -> None:
        self.probe, self._all, self._places = probe, places, spaced(places, _MOST_PEERS)

    def differs_in_kind(self, place: int) -> bool:
        """Tell whether it is unlike most, as fractions are beside counts."""
        own = Kind.of(self.probe[place])
        return 2 * sum(map(own.is_unlike, self._kinds.values())) > len(self._kinds)

    def is_unlike(self, place: int) -> bool:
        return self.differs_in_kind(place) or self.stands_out(place)

    def agree(self) -> bool:
        """Tell whether the peers are high in the same features, as uncentred samples are."""
        return self._profile[1] > 0.5

    def follows(self, place: int) -> bool | None:
        """Tell whether it is high in the same features. None where the peers share no profile."""
        profile, least = self._profile
        own = correlation(self.probe[place], profile) if self.agree() else np.nan
        return True if own > 0.75 * least else False if own < 0.4 * least else None

    def stands_out(self, place: int) -> bool:
        """Tell whether it has another profile, or else words, one value or another level."""
        if (follows := self.follows(place)) is not None:
            return not follows
        own = Kind.of(self.probe[place])
        gaps = [abs(own.size - kind.size) for i, kind in self._kinds.items() if i != place]
        # Among centred samples, it is one that lies nearly all on one side.
        sides = [abs(own.negative - kind.negative) for i, kind in self._kinds.items() if i != place]
        is_far = min(gaps if own.negative == 0 else 3 * np.array(sides), default=0) > 1
        values = self.probe[place]
        is_constant = len(values) >= FEWEST_VALUES and (values == values[0]).all()
        return is_far or is_constant or self.probe.has_words(place)

    def escapes(self, place: int) -> tuple[float, float]:
        """Count its values below all peers' and above them, as shares of what a sample would have.

        A mean of samples has none, and a total has them on one side.
        """
        (low, high), own = self._ends, self.probe[place]
        expected = max(1, np.sum(high > low) / (len(self._all) + 1))
        return np.sum(own < low) / expected, np.sum(own > high) / expected

    def exceed_one_but_for(self, place: int) -> bool:
        """Tell whether it alone could hold probabilities."""
        return bool((self.probe.block(self._places) > 1).any() > (self.probe[place] > 1).any())

    def could_show_escapes(self) -> bool:
        """Tell whether there are so many values that a sample would have some."""
        return len(self.probe) >= max(FEWEST_VALUES, 2 * len(self._all))

    @cached_property
    def _kinds(self) -> dict[int, Kind]:
        kinds = {i: Kind.of(self.probe[i]) for i in self._places}
        return {i: kind for i, kind in kinds.items() if not np.isnan(kind.size)}

    @cached_property
    def _ends(self) -> tuple[Floats, Floats]:
        values = self.probe.block(self._all)
        return np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)

    @cached_property
    def _profile(self) -> tuple[Floats, float]:
        """Give the peers' mean rank in each feature, and how well most agree with the next one."""
        values = self.probe.block(self._places)
        ranked = np.array([ranks(row) / max(1, np.sum(~np.isnan(row))) for row in values])
        profile = np.nansum(ranked, axis=0) / np.maximum(1, np.sum(~np.isnan(ranked), axis=0))
        return profile, agreement(values, 0.25)


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return np.nan
