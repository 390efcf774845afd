"""A folder of finished tables, each read when first needed, and the clusters' looks."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from coassign.report.colours import Key, cluster_key
from coassign.store.tables import read_table


class Findings:
    """`looks` is the setting `report.clusters`."""

    described = True
    noun, measured = "sample", "feature"
    """What was clustered, and what each of those has a value for."""
    own_labels: Mapping[int, str] = {}
    """The user's label for each cluster, if a partition of theirs is described."""
    own_colours: Mapping[int, str] = {}
    """The clusters' colours, where the usual ones would repeat on a map."""

    def __init__(self, tables: Path, looks: Mapping[str, Mapping[str, Any]]) -> None:
        self.looks, self._folder = looks, tables
        self._frame = cache(lambda name: read_table(tables, name))
        self._groups = cache(lambda name, keys: self._frame(name).groupby(list(keys)).indices)
        self._columns = cache(lambda name: {n: c.to_numpy() for n, c in self._frame(name).items()})

    def label(self, cluster: int) -> str:
        """Give the user's own label for a cluster, or else its number."""
        return self.own_labels.get(cluster, str(cluster))

    def key(self, cluster: int) -> Key:
        """A name never hides the number or the label, which is what the tables have."""
        usual = cluster_key(cluster, self.described)
        if cluster < 1:
            return usual
        look = self.looks.get(str(cluster), {}) if self.described else {}
        label = " ".join(filter(None, [self.label(cluster), look.get("name")]))
        colour = self._unclaimed(self.own_colours.get(cluster, usual.colour))
        return Key(label, look.get("colour") or colour, usual.glyph)

    def _unclaimed(self, colour: str) -> str:
        """If the user gave this colour to another cluster, the one which that cluster gave up."""
        given = {look["colour"].lower(): n for n, look in self.looks.items() if look.get("colour")}
        while colour in given:
            colour = cluster_key(int(given.pop(colour)), self.described).colour
        return colour

    def has(self, name: str) -> bool:
        """Say whether a table has rows, without reading it."""
        return (self._folder / f"{name}.tsv").exists()

    def table(self, name: str, **equal: Any) -> Any:
        """The DataFrame of the rows that have these values."""
        return self._frame(name).iloc[self._places(name, equal)] if equal else self._frame(name)

    def rows(self, name: str, **equal: Any) -> list[dict[str, Any]]:
        """With None for what is missing, and whole numbers as integers."""
        return self.rows_at(name, self._places(name, equal) if equal else slice(None))

    def rows_at(self, name: str, places: Any) -> list[dict[str, Any]]:
        """As `rows`, for those that an index of NumPy's picks."""
        columns = self._columns(name)
        cells = [map(_plain, column[places].tolist()) for column in columns.values()]
        return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]

    def row(self, name: str, **equal: Any) -> dict[str, Any] | None:
        """The first row that has these values, if any does."""
        return next(iter(self.rows(name, **equal)), None)

    def _places(self, name: str, equal: Mapping[str, Any]) -> Any:
        wanted = tuple(equal.values())
        return self._groups(name, tuple(equal)).get(wanted if len(wanted) > 1 else wanted[0], [])


def _plain(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    if value != value:
        return None
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
