"""The array and table types that every stage shares."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Row: TypeAlias = Mapping[str, Any]
Tables: TypeAlias = Iterator[tuple[str, Iterable[Row]]]
"""Rows for the published tables, by name. A name may recur. Read each part before the next."""


def divided(numerators: Any, denominators: Any) -> Floats:
    """The quotients, and NaN where there is nothing to divide by: undefined is never zero."""
    return numerators / np.where(denominators > 0, denominators, np.nan)


def row_medians(values: Floats) -> Floats:
    """Give each row's median of the values present. NumPy's own takes long rows one by one."""
    ordered, present = np.sort(values, axis=1), np.count_nonzero(~np.isnan(values), axis=1)
    rows = np.arange(len(values))
    return (ordered[rows, (present - 1) // 2] + ordered[rows, present // 2]) / 2


def ranks(values: Floats) -> Floats:
    """Rank from 1, with ties sharing their mean. SciPy's takes half a second to import."""
    order = np.argsort(values)
    edges = np.flatnonzero(np.diff(values[order], prepend=np.nan, append=np.nan))
    ranked = np.empty(len(values))
    ranked[order] = np.repeat((edges[:-1] + edges[1:] + 1) / 2, np.diff(edges))
    return ranked


def with_columns(rows: Iterable[Row], **fixed: Any) -> Iterator[Row]:
    """The rows, each with the same value in these columns."""
    return ({**row, **fixed} for row in rows)


@dataclass(frozen=True)
class Matrix:
    """Samples x features with their names; NaN marks a missing value.

    Lighter than a DataFrame: importing pandas would cost most jobs more than their work does.
    """

    values: Floats
    samples: list[str]
    features: list[str]

    def with_values(self, values: Floats) -> "Matrix":
        """The same names over other values."""
        return Matrix(values, self.samples, self.features)

    def keep_features(self, columns: Ints) -> "Matrix":
        """These columns, in this order."""
        values = np.ascontiguousarray(self.values[:, columns])
        return Matrix(values, self.samples, [self.features[j] for j in columns])

    def keep_samples(self, rows: Ints) -> "Matrix":
        """These rows, in this order."""
        return Matrix(self.values[rows], [self.samples[i] for i in rows], self.features)

    def first_cell(self, where: Bools) -> str:
        """Name the first marked cell, for a message."""
        row, column = np.unravel_index(np.argmax(where), where.shape)
        return f"sample {self.samples[row]!r}, feature {self.features[column]!r}"

    def to_frame(self) -> Any:
        """As a DataFrame with a row for each sample."""
        import pandas as pd

        return pd.DataFrame(
            self.values,
            index=pd.Index(self.samples, name="sample"),
            columns=pd.Index(self.features, name="feature"),
        )


class Clustered(NamedTuple):
    """All of a study that its clustering depends on."""

    matrix: Matrix
    """Preprocessed."""
    units: Ints | None = None
    design: Floats | None = None
    """Samples x terms whose effects were removed."""
    views: Sequence[int] = ()
    """The column at which each view ends. A sample that lacks a view has NaN throughout it."""
