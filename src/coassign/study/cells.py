"""Know a study of single cells, and give the expression that its clusters are described by."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from coassign.arrays import Floats, Matrix, Row
from coassign.inputs.embeddings import Expression
from coassign.inputs.reading import Reading
from coassign.inputs.sparse import SparseMatrix
from coassign.notes import cells as say
from coassign.notes.record import Note
from coassign.preprocess.survey import LARGEST_LOG, MOSTLY_ZERO

FEWEST_CELLS = 100
_PER = 10_000
_FORMATS = ("AnnData", "10x")


@dataclass(frozen=True)
class Cells:
    """What a study of single cells has besides the matrix that is clustered."""

    expression: SparseMatrix | None
    """Normalised and logged, in single precision. None where the file has no genes."""
    symbols: Mapping[str, str]
    map_name: str | None
    map: Floats | None
    notes: list[Note]

    def map_rows(self, samples: list[str]) -> Iterator[Row]:
        """Give the rows of embedding.tsv."""
        if self.map is not None:
            places = np.where(np.isfinite(self.map), self.map, np.nan).tolist()
            for sample, (x, y) in zip(samples, places, strict=True):
                yield {"sample": sample, "embedding": self.map_name, "x": x, "y": y}


def cells_of(reading: Reading) -> Cells | None:
    """Take samples for cells if their file embeds or maps them, or if it holds mostly zeros."""
    if reading.layout not in _FORMATS:
        return None
    matrix, is_embedding = reading.matrix, reading.holds == "embedding"
    beside = reading.beside()
    if not (is_embedding or beside.map_name or _is_mostly_zero(matrix)):
        return None
    genes = beside.expression or (None if is_embedding else _own_expression(matrix))
    notes = [say.own_map(beside.map_name)] if beside.map_name else []
    if genes is None:
        notes += [say.no_genes()] * is_embedding
        return Cells(None, beside.symbols, beside.map_name, beside.map, notes)
    values, held = _logged(genes.values)
    expression = SparseMatrix(values, matrix.samples, genes.genes)
    notes.append(say.markers_from(len(genes.genes), genes.layer, held))
    return Cells(expression, beside.symbols, beside.map_name, beside.map, notes)


def _is_mostly_zero(matrix: Matrix | SparseMatrix) -> bool:
    """A feature that no sample has says nothing of how deeply they were sequenced."""
    if isinstance(matrix, Matrix):
        filled = np.count_nonzero(matrix.values, axis=0)
    else:
        filled = matrix.values.count_nonzero(axis=0)
    size = len(matrix.samples)
    return size >= FEWEST_CELLS and filled.sum() < (1 - MOSTLY_ZERO) * size * np.sum(filled > 0)


def _own_expression(matrix: Matrix | SparseMatrix) -> Expression | None:
    from scipy.sparse import csc_array

    if isinstance(matrix, Matrix) and np.isnan(matrix.values).any():
        return None
    return Expression(csc_array(matrix.values), matrix.features)


def _logged(given: Any) -> tuple[Any, say.Held]:
    """Give a copy on the scale that single cells are usually compared on, and what they held."""
    values = given.astype(np.float32).tocsc()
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
