"""What a format's reader is given, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from coassign.inputs.cells import clean, is_missing_number, is_word
from coassign.inputs.embeddings import ReadBeside
from coassign.inputs.files import InputFile
from coassign.inputs.layers import Holds, find_layer
from coassign.inputs.rds import RDS, as_page, load_rds
from coassign.inputs.rows import Page
from coassign.inputs.tables import Table, read_page, to_table
from coassign.inputs.vocabulary import describes_samples
from coassign.inputs.workbook import WORKBOOK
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
        return None if find_layer(self.layer, self.worksheets) else self.layer

    @property
    def worksheets(self) -> tuple[str, ...]:
        is_workbook = self.path.is_file() and self.start.startswith(WORKBOOK)
        return self.page.worksheets if is_workbook else ()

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
    missing_code: float | None = None
    """The number that stands for a missing value."""
    controls: Collection[int] = ()
    """The features that the file marks as controls, outside `cells`."""
    wells: Mapping[int, bool] = field(default_factory=dict)
    """The samples that are control wells: True where not even a sample sheet can keep one."""
    label: str = ""
    """What a plain table's header calls its column of names."""
    beside: ReadBeside | None = None
    axis: str = "columns"
    """Where the samples are."""
    samples: dict[int, str] = field(default_factory=dict)
    features: dict[int, str] = field(default_factory=dict)
    """These two are the cells that will be read, once they have been selected."""

    @staticmethod
    def of(table: Table, layout: Layout, rows: dict[int, str], columns: dict[int, str]) -> "Grid":
        """Take these rows and columns of a table."""
        return Grid(table.source, layout, table, rows, columns, table.notes)

    @property
    def table(self) -> Table | None:
        """The cells, where they are text."""
        return self.cells if isinstance(self.cells, Table) else None

    def names(self, axis: str) -> dict[int, str]:
        """Give the rows or the columns."""
        return self.rows if axis == "rows" else self.columns

    @property
    def titles(self) -> list[str]:
        """The header's cells, where the samples are among them."""
        return self.table.header if self.table and self.axis == "columns" else []

    def written(self, places: Iterable[int]) -> list[str]:
        """Give these samples' names as the file's header has them."""
        names = self.titles or self.names(self.axis)
        return [names[i] for i in places]

    def numbers_beside(self, written: Collection[str]) -> list[str]:
        """Give the other names on the samples' side, but for those of words."""
        names = list(self.titles or self.names(self.axis).values())
        if self.titles and self.label:
            names.remove(self.label)
        taken = {"", *written, *self.written(self.worded[self.axis])}
        return [name for name in names if name not in taken]

    def about_features(self, fits: Callable[[str], bool]) -> Iterator[tuple[str, dict[int, str]]]:
        """Give the title and the features' cells of each column of annotation whose title fits."""
        for j, title in enumerate(self.titles):
            if j not in self.samples and fits(title):
                yield title, self.texts("columns", j, self.features)

    @cached_property
    def worded(self) -> dict[str, set[int]]:
        """The first rows, and any columns, that hold words and not a single number."""
        rows, columns, at_top = set[int](), set(self.columns if self.table else ()), True
        words_in: Counter[int] = Counter()
        for i in self.rows:
            if not columns:
                break
            cells = self.cells.rows[i].text.split("\t", max(columns) + 1)
            filled = {j: text for j in columns if not is_missing_number(text := clean(cells[j]))}
            words = {j for j, text in filled.items() if is_word(text)}
            if at_top and not words and describes_samples(self.rows[i]):
                continue
            at_top = at_top and len(words) == len(filled)
            if at_top and 2 * len(words) > len(columns):
                rows.add(i)
            else:
                columns -= filled.keys() - words
                words_in.update(words)
        # One word among gaps is a fault in a sample, rather than annotation.
        return {"rows": rows, "columns": {j for j in columns if words_in[j] > 1}}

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
