"""What a format's reader is given, and what it gives back."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from coassign.inputs.cells import clean, is_word
from coassign.inputs.embeddings import ReadBeside
from coassign.inputs.files import InputFile
from coassign.inputs.layers import Holds, find_layer
from coassign.inputs.rds import RDS, as_page, load_rds
from coassign.inputs.rows import Page
from coassign.inputs.tables import Table, read_page, to_table
from coassign.notes import files as say
from coassign.notes.record import Note

if TYPE_CHECKING:
    from coassign.settings.study import Long

SETTING = "input.matrix"
OTHER_AXIS = {"columns": "rows", "rows": "columns"}


@dataclass(frozen=True)
class MatrixFile(InputFile):
    """The file or folder of a matrix. What several readers look at is read once."""

    layer: str | None = None
    ignored: Collection[Path] = ()
    """Files that may lie in a folder without being samples."""
    missing_words: Collection[str] = ()
    feature_id: str | None = None
    long: "Long | None" = None
    excluded: Collection[str] = ()
    sample_columns: str | None = None

    @cached_property
    def r_object(self) -> Any:
        """What an RDS file holds; None for any other file."""
        return load_rds(self) if self.start.startswith(RDS) else None

    @cached_property
    def page(self) -> Page:
        """Its rows, whether it is text, a workbook or a data frame."""
        if self.r_object is not None:
            return as_page(self.r_object, str(self))
        page = read_page(self, self.layer)
        if page.is_unfinished:
            page.notes.append(say.unfinished_line())
        return page

    @cached_property
    def table(self) -> Table:
        """Its rows under their header."""
        return to_table(self.page, self.setting)

    @property
    def free_layer(self) -> str | None:
        """The setting `layer`, unless it has chosen a worksheet."""
        return None if find_layer(self.layer, self.page.worksheets) else self.layer

    @property
    def first_cell(self) -> str:
        """Where text formats announce themselves."""
        return self.page.rows[0].cell(0) if self.page.rows else ""


class Layout(NamedTuple):
    """What a format promises, whatever the file holds."""

    name: str
    """For people, such as "featureCounts"."""
    samples_in: str | None = "columns"
    """None if the samples may be on either side."""
    holds: Holds = None
    only_samples: bool = False
    """No annotation lies among the samples, however they are named."""
    has_layers: bool = False
    """Its reader chooses the values by `input.layer`."""
    has_names: bool = True
    has_order: bool = True
    is_raw: bool = False
    """The values are as the tool wrote them, so nobody has taken their logarithm."""


@dataclass
class Grid:
    """A matrix with its names found, which the steps of `read_samples` narrow down in turn.

    Names go by their place among the cells. A format's reader gives the rows and the columns.
    """

    source: str
    layout: Layout
    cells: Any
    """A Table of text, or a dense or sparse array."""
    rows: dict[int, str]
    columns: dict[int, str]
    notes: list[Note]
    metadata: dict[str, dict[int, str]] = field(default_factory=dict)
    """What the file itself says of the samples, by their place."""
    other_names: tuple[dict[int, str], ...] = ()
    """What else a sample sheet may call the samples."""
    missing_code: float | None = None
    """The number that stands for a missing value."""
    controls: Collection[int] = ()
    """The features that the file marks as controls, outside `cells`."""
    wells: Mapping[int, bool] = field(default_factory=dict)
    """The samples that are control wells: True where not even a sample sheet can keep one."""
    label: str = ""
    """What a plain table's header calls its column of names."""
    beside: ReadBeside | None = None
    worksheets: tuple[str, ...] = ()
    axis: str = "columns"
    """Where the samples are."""
    as_read: dict[int, str] = field(default_factory=dict)
    """The names on that side, before any was changed."""
    samples: dict[int, str] = field(default_factory=dict)
    features: dict[int, str] = field(default_factory=dict)
    """These two are the cells that will be read, once they have been selected."""

    @staticmethod
    def of(table: Table, layout: Layout, rows: dict[int, str], columns: dict[int, str]) -> "Grid":
        """Take these rows and columns of a table."""
        return Grid(
            table.source, layout, table, rows, columns, table.notes, worksheets=table.worksheets
        )

    @property
    def table(self) -> Table | None:
        """The cells, where they are text."""
        return self.cells if isinstance(self.cells, Table) else None

    def names(self, axis: str) -> dict[int, str]:
        """Give the rows or the columns."""
        return self.rows if axis == "rows" else self.columns

    def written(self, places: Iterable[int]) -> list[str]:
        """Give these samples' names as the file's header has them."""
        names = self.table.header if self.table and self.axis == "columns" else self.as_read
        return [names[i] for i in places]

    def numbers_beside(self, written: Collection[str]) -> list[str]:
        """Give the other names on the samples' side, but for the columns that start with words."""
        names = list(self.as_read.values())
        if (table := self.table) and self.axis == "columns":
            ends = zip(table.header, table.rows[0].cells(), table.rows[-1].cells(), strict=True)
            names = [name for name, *cells in ends if name and not all(map(is_word, cells))]
        taken = set(written)
        return [name for name in names if name not in taken]

    def texts(self, axis: str, place: int, among: Iterable[int]) -> dict[int, str]:
        """Give some cells of one of the rows, or of one of the columns."""
        if not self.table:
            line = self.cells[[place]] if axis == "rows" else self.cells[:, [place]]
            values = (line.toarray() if hasattr(line, "toarray") else line).ravel()
            return {i: f"{values[i]:.15g}" for i in among}
        if axis == "columns":
            return {i: self.table.rows[i].cell(place) for i in among}
        cells = self.table.rows[place].cells()
        return {j: cells[j] for j in among}


def by_place(names: Iterable[object]) -> dict[int, str]:
    """Number and clean the names of a format that lists them."""
    return {i: clean(str(name)) for i, name in enumerate(names)}
