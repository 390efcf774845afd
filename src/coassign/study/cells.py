"""Know a study of single cells, and give the expression that its clusters are described by."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Matrix, Row
from coassign.inputs.embeddings import Beside, Expression
from coassign.inputs.reading import Reading
from coassign.inputs.sparse import SparseMatrix
from coassign.notes import cells as say
from coassign.notes.record import Note
from coassign.preprocess.recipe import MANY_CELLS
from coassign.preprocess.survey import LARGEST_LOG, MOSTLY_ZERO

FEWEST_CELLS = 100
_ZERO_WITH_A_MAP = 0.5
"""Bulk samples are drawn on a UMAP too, but have fewer zeros."""
_PER = 10_000
_FORMATS = ("AnnData", "10x")


@dataclass(frozen=True)
class Cells:
    """What a study of single cells has besides the matrix that is clustered."""

    names: list[str]
    beside: Beside
    genes: Expression | None
    is_reduced: bool
    """They are embedded, or so many that their genes are never held densely."""

    def described(self, dropped: Collection[str] = ()) -> tuple[SparseMatrix | None, list[Note]]:
        """Give the genes, normalised and logged in single precision, and all notes on the cells."""
        notes = [say.own_map(name) for name in filter(None, [self.beside.map_name])]
        notes += [say.taken_as_checked()] * self.is_reduced
        if (genes := self.genes) is None:
            return None, notes + [say.no_genes()] * self.is_reduced
        values, held = _logged(genes.values)
        logged = SparseMatrix(values, self.names, genes.genes)
        if dropped:
            logged = logged.keep_features(np.flatnonzero([g not in dropped for g in genes.genes]))
        return logged, [*notes, say.markers_from(logged.features, genes.layer, held)]

    def map_rows(self) -> Iterator[Row]:
        """Give the rows of embedding.tsv."""
        if (drawn := self.beside.map) is not None:
            places = np.where(np.isfinite(drawn), drawn, np.nan).tolist()
            for sample, (x, y) in zip(self.names, places, strict=True):
                yield {"sample": sample, "embedding": self.beside.map_name, "x": x, "y": y}


def cells_of(reading: Reading) -> Cells | None:
    """Take samples for cells if an embedding is clustered, or by their number, zeros and map."""
    if reading.layout not in _FORMATS:
        return None
    matrix, beside, is_embedding = reading.matrix, reading.beside(), reading.holds == "embedding"
    if not (is_embedding or _look_like_cells(matrix, beside)):
        return None
    genes = beside.expression or (None if is_embedding else _own_expression(matrix))
    is_reduced = is_embedding or (genes is not None and len(matrix.samples) > MANY_CELLS)
    return Cells(matrix.samples, beside, genes, is_reduced)


def _look_like_cells(matrix: Matrix | SparseMatrix, beside: Beside) -> bool:
    """A feature that no sample has says nothing of how deeply they were sequenced."""
    values: Any = (beside.expression or matrix).values
    size, is_dense = len(matrix.samples), isinstance(values, np.ndarray)
    filled = np.count_nonzero(values, axis=0) if is_dense else values.count_nonzero(axis=0)
    zeros = 1 - filled.sum() / max(1, size * np.sum(filled > 0))
    if beside.map_name:
        return size > MANY_CELLS or zeros > _ZERO_WITH_A_MAP
    return size >= FEWEST_CELLS and zeros > MOSTLY_ZERO


def _own_expression(matrix: Matrix | SparseMatrix) -> Expression | None:
    from scipy.sparse import csc_array

    if isinstance(matrix, Matrix) and np.isnan(matrix.values).any():
        return None
    return Expression(csc_array(matrix.values), matrix.features)


def _logged(given: Any) -> tuple[Any, say.Held]:
    """Give a copy on the scale that single cells are usually compared on, and what they held."""
    values = given.tocsc().astype(np.float32)
    values.sum_duplicates()
    values.eliminate_zeros()
    data = values.data
    if data.min(initial=0) < 0:
        return values, "scaled"
    are_counts = bool((data == np.rint(data)).all())
    if not are_counts and data.max() <= LARGEST_LOG:
        return values, "logged"
    totals = values.sum(axis=1, dtype=np.float64)
    data *= (_PER / np.where(totals > 0, totals, 1)).astype(np.float32)[values.indices]
    np.log1p(data, out=data)
    return values, "amounts"
