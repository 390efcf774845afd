"""Tab-separated tables that R and pandas read as they are."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from io import StringIO
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints, Row, Tables, with_columns
from coassign.store.files import read_rows
from coassign.store.layout import folder_name
from coassign.store.table_layout import TABLES

# R's read.table takes an apostrophe for a quote, and # for a comment, unless they are quoted.
_NEEDS_QUOTES = re.compile("[\t\r\n\"'#]|^NA$")
_NAMES = {"sample", "method", "other_method", "column", "feature", "first", "second"}
_NAMES |= {"variant", "view", "other_column", "group", "set"}
_OTHER_TEXT = {"reason", "note", "label", "level", "confounded_with", "symbol", "description"}
_OTHER_TEXT |= {"listed_as", "other_label", "flag", "name", "other_level", "term", "reference"}
_OTHER_TEXT |= {"merged", "origin", "origin_column", "embedding", "genes", "allowed_for"}
_ROWS_AT_ONCE = 1000


def add_rows(folder: Path, name: str, rows: Iterable[Row], **fixed: Any) -> None:
    """Add to a folder's part of one of the published tables. `fixed` holds for every row."""
    columns = TABLES[name].columns.split()
    cells = map(itemgetter(*columns), with_columns(rows, **fixed) if fixed else rows)
    if (first := next(cells, None)) is not None:
        _append(folder / f"{name}.tsv", columns, chain([first], cells))


def write_tables(folder: Path, tables: Tables) -> None:
    """Add all that a stage yields to the folder's parts of the published tables."""
    for name, rows in tables:
        add_rows(folder, name, rows)


def write_matrices(folder: Path, method: str, k: int, labels: Ints, samples: Sequence[str]) -> None:
    """Write the whole C and E of these runs."""
    from coassign.coclustering.matrices import cocluster
    from coassign.coclustering.pair_counts import consensus

    counts, own = cocluster(labels), folder / "coclustering" / folder_name(method)
    write_square(own / f"k{k}.E.tsv", counts.E, samples)
    # A C is one of few fractions, each numbered here by its denominator and numerator.
    occurs = np.bincount(counts.E.ravel()) > 0
    denominators, width = np.flatnonzero(occurs), len(occurs)
    codes = ((occurs.cumsum() - 1) * width)[counts.E]
    codes += counts.together

    def fractions(codes: Ints) -> Floats:
        return consensus(codes % width, denominators[codes // width])

    write_square(own / f"k{k}.C.tsv", codes, samples, fractions)


def write_square(
    path: Path, codes: Ints, samples: Sequence[str], meaning: Callable[[Ints], Any] = np.asarray
) -> None:
    """Write samples x samples, with their names on both sides and every digit kept.

    A cell holds the `meaning` of its code. Each is worded once, since writing digits is slow.
    """
    _append(path, ["sample", *samples], [])
    used = np.flatnonzero(np.bincount(codes.ravel()))
    texts = np.empty(used[-1] + 1, object)
    texts[used] = list(map(_cell, meaning(used).tolist()))
    with path.open("a", encoding="utf-8", newline="") as file:
        for sample, row in zip(samples, codes, strict=True):
            file.write("\t".join([_cell(sample), *texts[row].tolist()]) + "\n")


def as_text(frame: Any) -> str:
    """A DataFrame as a table of ours, with fractions to six digits."""
    cell = lru_cache(maxsize=2**16, typed=True)(lambda value: _cell(_six_digits(value)))
    rows = [list(frame), *frame.to_numpy(object).tolist()]
    return "".join("\t".join(map(cell, row)) + "\n" for row in rows)


def _six_digits(value: Any) -> Any:
    if type(value) is not float:
        return value
    # Adding 0 turns -0.0 into 0.0, which a cache could not tell apart.
    return float(f"{value:.6g}") if value % 1 else value + 0


def write_rows(path: Path, rows: Sequence[Row]) -> None:
    """A table that is not among the published ones. Its columns are the first row's."""
    _append(path, list(rows[0]), (list(row.values()) for row in rows))


def join_tables(folder: Path, name: str, parts: Iterable[Path]) -> None:
    """Stack what these folders have of a table. Where none has a row, there is no table."""
    folder.mkdir(exist_ok=True)
    for path in filter(Path.exists, (part / f"{name}.tsv" for part in parts)):
        with path.open("rb") as rows, (folder / path.name).open("ab") as table:
            if table.tell():
                rows.readline()
            table.writelines(rows)


def name_clusters(folder: Path, names: Mapping[str, str | None]) -> None:
    """Fill in the column `name` of assignments.tsv. Without structure, no cluster has a name."""
    rows = read_rows(path := folder / "assignments.tsv")
    if len({row["cluster"] for row in rows} - {"NA"}) > 1:
        path.unlink()
        named = (
            {key: _or_none(cell) for key, cell in row.items()}
            | {"sample": row["sample"], "name": names.get(row["cluster"], _or_none(row["name"]))}
            for row in rows
        )
        add_rows(folder, "assignments", named)


def read_table(folder: Path, name: str) -> Any:
    """Read a table as a DataFrame with names as text. It is empty where the folder lacks it."""
    import pandas as pd

    columns, path = TABLES[name].columns.split(), folder / f"{name}.tsv"
    return pd.read_csv(
        path if path.exists() else StringIO("\t".join(columns)),
        sep="\t",
        dtype=dict.fromkeys(_NAMES | _OTHER_TEXT, str),
        keep_default_na=False,
        na_values={key: ["NA"] for key in columns if key not in _NAMES},
    )


def _or_none(cell: str) -> str | None:
    return None if cell == "NA" else cell


def _append(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="") as file:
        for cells in ([] if file.tell() else [header], rows):
            file.writelines(_lines(cells))


def _lines(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Give the text of many rows at a time. A column's cells are alike, and so quick to write."""
    rows = iter(rows)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        columns = map(_cells, zip(*batch, strict=True))
        yield "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n"


def _cells(column: Sequence[Any]) -> Iterable[str]:
    kinds = set(map(type, column)) - {NoneType}
    if kinds <= {int, float}:
        texts = list(map(repr, column))
        return map({"None": "NA", "nan": "NA"}.get, texts, texts)
    if kinds <= {str, bool}:
        return map({value: _cell(value) for value in set(column)}.__getitem__, column)
    return map(_cell, column)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return "NA" if value is None or value != value else str(value)
