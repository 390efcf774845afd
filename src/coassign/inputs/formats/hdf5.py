"""AnnData, or Cell Ranger's HDF5 file. The library anndata, checked at 0.12, reads the former."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from coassign.errors import CoassignError
from coassign.inputs.cells import clean, squash
from coassign.inputs.embeddings import Beside, Expression, about_map, anndata_places, is_map
from coassign.inputs.files import BIOM, check_shape, opened, reading_as, require
from coassign.inputs.formats.tenx import read_cell_ranger_hdf5
from coassign.inputs.grid import Grid, Layout, MatrixFile, by_place
from coassign.inputs.layers import choose_layer
from coassign.inputs.rows import cell_text
from coassign.notes.record import Note

_ANNDATA = Layout("AnnData", samples_in="rows", only_samples=True, has_layers=True)
_RESAVE = "Read it with anndata, and save it again with write_h5ad."
_SYMBOLS = ("featurename", "genesymbols", "genesymbol", "genename", "genenames", "symbol")
_VALUES_A_BLOCK = 10_000_000


def read(file: MatrixFile) -> Grid | None:
    """Tell the two apart by the groups in the file."""
    if not file.start.startswith(b"\x89HDF"):
        return None
    with _root_of(file) as root:
        if "matrix/barcodes" in root:
            return read_cell_ranger_hdf5(root, file)
        if "obs" in root and "var" in root:
            return _read_anndata(root, file)
        other = "an HDF5 file, but neither AnnData nor a matrix from Cell Ranger 3 or later"
        kind = BIOM if "observation" in root else f"{other}. Export it as one of those, or a table."
    raise CoassignError(f"{file} is {kind}")


@contextmanager
def _root_of(file: MatrixFile) -> Iterator[Any]:
    h5py = require("h5py", "hdf5", str(file))
    with (
        opened(file) as stream,
        reading_as("AnnData or a Cell Ranger matrix", str(file), _RESAVE),
        h5py.File(stream, "r") as root,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        yield root


def _read_anndata(root: Any, file: MatrixFile) -> Grid:
    """Read the one layer that is wanted, which may be a small part of the file."""
    from scipy.sparse import csr_array, issparse

    source = str(file)
    if hasattr(root["obs"], "dtype"):
        raise CoassignError(f"{source} is in the old format, from before anndata 0.7. {_RESAVE}")
    load = require("anndata.io", "hdf5", source).read_elem
    offered = _offered(root)
    if not offered:
        raise CoassignError(f"{source} is AnnData with no values, in X or in a layer.")
    notes: list[Note] = []
    place = offered[name := choose_layer(file.layer, offered, "layer", notes)]
    rows, columns = _shape(root[place])
    is_sparse = "shape" in root[place].attrs
    check_shape(rows, columns, source, root[place]["data"].size if is_sparse else None)

    values, samples = load(root[place]), load(root["obs"])
    if issparse(values):
        values = csr_array(values)
        values.check_format()
    else:
        values = np.asarray(values)
    if is_embedding := place.startswith("obsm/"):
        notes += about_map(name, columns)
        features = [f"{name}_{j + 1}" for j in range(columns)]
    else:
        features = load(root[_genes_of(place)]).index
    if (len(samples), len(features)) != values.shape or np.dtype(values.dtype).kind not in "biuf":
        raise CoassignError(f"{source}: {name!r} is not a number for each sample and feature.")
    metadata = {
        str(title): by_place(map(cell_text, cells.astype(object).where(cells.notna(), "")))
        for title, cells in samples.items()
    }
    names = by_place(samples.index), by_place(features)
    layout = _ANNDATA._replace(holds="embedding") if is_embedding else _ANNDATA
    is_scaled = bool(values.size) and values.min() < 0
    beside = partial(_beside, file, place, is_embedding or is_scaled, len(samples))
    return Grid(source, layout, values, *names, notes, metadata=metadata, beside=beside)


def _offered(root: Any) -> dict[str, str]:
    """Give each matrix's place in the file, by its name."""
    places = anndata_places(True, True, root.get("layers", ()), root.get("obsm", ()))
    return {name: place for name, place in places.items() if _shape(root.get(place))}


def _genes_of(place: str) -> str:
    return "raw/var" if place == "raw/X" else "var"


def _beside(
    file: MatrixFile, place: str, needs_genes: bool, samples: int, rows: Sequence[int]
) -> Beside:
    """Read the file's own map, and the genes' symbols and values where they are needed."""
    load = require("anndata.io", "hdf5", str(file)).read_elem
    with _root_of(file) as root:
        offered = {n: p for n, p in _offered(root).items() if _shape(root[p])[0] == samples}
        maps = [
            n
            for n, p in offered.items()
            if p.startswith("obsm/") and p != place and _is_map(n, root[p])
        ]
        name = min(maps, key=lambda n: ("umap" not in n.lower(), len(n)), default=None)
        drawn = None if name is None else np.array(root[offered[name]][:, :2], float)[list(rows)]
        found = _unscaled(root, offered, load) if needs_genes else None
        genes = load(root[_genes_of(offered[found[0]] if found else place)])
    names = list(by_place(genes.index).values())
    expression = None
    if found and found[1].shape[1] == len(names):
        is_whole = list(rows) == list(range(samples))
        expression = Expression(found[1] if is_whole else found[1][list(rows)], names, found[0])
    column = next((title for title in genes if squash(str(title)) in _SYMBOLS), None)
    listed = () if column is None else zip(names, genes[column].astype(object), strict=True)
    symbols = {gene: clean(symbol) for gene, symbol in listed if isinstance(symbol, str)}
    return Beside(expression, symbols, name, drawn)


def _is_map(name: str, element: Any) -> bool:
    is_dense = hasattr(element, "shape") and element.dtype.kind in "iuf"
    return is_dense and is_map(name, element.shape[1])


def _unscaled(root: Any, offered: dict[str, str], load: Any) -> tuple[str, Any] | None:
    """Take `raw` as scanpy does, or else X or a layer: the first that has no negative value.

    Where all have some, the first is taken. A dense one is read a few rows at a time.
    """
    from scipy.sparse import csr_array, vstack

    first = None
    for name, place in sorted(offered.items(), key=lambda pair: pair[1] != "raw/X"):
        if place.startswith("obsm/"):
            continue
        element, (rows, columns) = root[place], _shape(root[place])
        is_dense = hasattr(element, "shape")
        check_shape(rows, columns, f"The layer {name}", None if is_dense else element["data"].size)
        if not columns or (element if is_dense else element["data"]).dtype.kind not in "biuf":
            continue
        if is_dense:
            step = max(1, _VALUES_A_BLOCK // columns)
            blocks = (element[i : i + step].astype(np.float32) for i in range(0, rows, step))
            values = vstack([csr_array(block) for block in blocks], "csr")
        else:
            values = csr_array(load(element))
            values.check_format()
        if np.isfinite(values.data).all():
            if values.data.min(initial=0) >= 0:
                return name, values
            first = first or (name, values)
    return first


def _shape(element: Any) -> tuple[int, ...]:
    """Give the shape of a dense or sparse matrix, or of a data frame; empty for anything else."""
    if element is None:
        return ()
    if "column-order" in element.attrs:
        index = element[element.attrs["_index"]]
        names = index if hasattr(index, "shape") else next(iter(index.values()))
        return len(names), len(element.attrs["column-order"])
    shape = element.attrs.get("shape", getattr(element, "shape", None))
    return tuple(map(int, shape)) if shape is not None and len(shape) == 2 else ()
