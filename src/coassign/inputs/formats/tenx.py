"""Cell Ranger's matrices: MatrixMarket with its two lists of names, or HDF5.

Checked against 10x Genomics' pages "Feature Barcode Matrices", for Cell Ranger 7.2 and later.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

from coassign.errors import CoassignError, count, some
from coassign.inputs.cells import clean
from coassign.inputs.embeddings import Beside
from coassign.inputs.files import check_shape, read_bytes, read_lines, reading_as
from coassign.inputs.formats.folder import files_in
from coassign.inputs.grid import Grid, Layout, MatrixFile, by_place
from coassign.inputs.layers import choose_layer
from coassign.notes import layouts as say

_LAYOUT = Layout("10x", holds="counts", only_samples=True, has_layers=True)
_GENES = "Gene Expression"


def read(named: MatrixFile) -> Grid | None:
    """Read a MatrixMarket file, or the one in a folder."""
    if not (files := three_files(named)):
        return None
    from scipy.io import mminfo, mmread
    from scipy.sparse import csr_array

    file, lists = replace(named, path=files[0]), files[1:]
    features, barcodes = (
        [line.split("\t") for line in read_lines(replace(file, path=path))[0] if line.strip()]
        for path in lists
    )
    source, content = str(file), read_bytes(file)
    with reading_as("a MatrixMarket file", source, "Copy or download it again."):
        rows, columns, stored, _, field, _ = mminfo(BytesIO(content))
        check_shape(rows, columns, source, stored)
        if (rows, columns) != (len(features), len(barcodes)) or field == "complex":
            raise CoassignError(
                f"{source} has {count(rows, 'row')} and {count(columns, 'column')} of {field} "
                f"values, but {lists[0].name} lists {count(len(features), 'feature')} and "
                f"{lists[1].name} {count(len(barcodes), 'barcode')}. The three files must belong "
                "together, with features in rows and no header in the lists."
            )
        # SciPy would cut a fraction off in silence where the first line promises integers.
        values = csr_array(mmread(BytesIO(content.replace(b" integer ", b" real ", 1))))
    return _grid(file, values, features, [cells[0] for cells in barcodes])


def three_files(file: MatrixFile) -> list[Path]:
    """Give the MatrixMarket file and its lists of features and barcodes; none for other formats."""
    if file.path.is_dir():
        found = [path for path in files_in(file.path) if ".mtx" in path.suffixes]
    else:
        found = [file.path] if file.start.startswith(b"%%MatrixMarket") else []
    if len(found) > 1:
        listed = some(str(path.relative_to(file.path)) for path in found)
        raise CoassignError(f"{file} holds several matrices: {listed}. Name one of them.")
    if not found:
        return []
    matrix = replace(file, path=found[0])
    return [matrix.path, _beside(matrix, "features|genes"), _beside(matrix, "barcodes")]


def read_cell_ranger_hdf5(root: Any, file: MatrixFile) -> Grid:
    """Read the open file's `matrix` group, as Cell Ranger 3 and later write it."""
    from scipy.sparse import csc_array

    group = root["matrix"]
    symbols = "name" if "features/name" in group else "id"
    parts = "barcodes", "features/id", f"features/{symbols}", "features/feature_type"
    barcodes, *columns = (group[part].asstr("utf-8")[:] for part in parts)
    shape = len(columns[0]), len(barcodes)
    check_shape(*shape, str(file), group["data"].size)
    values = csc_array(tuple(group[name][:] for name in ("data", "indices", "indptr")), shape)
    values.check_format()
    return _grid(file, values.tocsr(), list(zip(*columns, strict=True)), barcodes)


def _grid(file: MatrixFile, values: Any, features: Sequence[Sequence[str]], barcodes: Any) -> Grid:
    """Each feature has an identifier, and may have a symbol and a type."""
    grid = Grid(str(file), _LAYOUT, values, {}, by_place(barcodes), [])
    kinds = [cells[2].strip() if cells[2:] else _GENES for cells in features]
    default = _GENES if _GENES in kinds else None
    kind = choose_layer(file.layer, dict.fromkeys(kinds), "feature type", grid.notes, default)
    grid.rows = {i: clean(cells[0]) for i, cells in enumerate(features) if kinds[i] == kind}
    if others := len(kinds) - len(grid.rows):
        grid.notes.append(say.other_feature_types(others, kind))
    symbols = {clean(cells[0]): clean(cells[1]) for cells in features if cells[1:]}
    return replace(grid, beside=lambda _: Beside(symbols=symbols))


def _beside(file: MatrixFile, kind: str) -> Path:
    """GEO puts one prefix before the names of all three files."""
    prefix = re.sub(r"(?:matrix)?\.mtx.*", "", file.path.name)
    pattern = re.compile(rf"{re.escape(prefix)}[._]?(?:{kind})\.(?:tsv|txt)(?:\.\w+)?")
    found = sorted(path for path in file.path.parent.iterdir() if pattern.fullmatch(path.name))
    if not found:
        expected = some(f"{prefix}{name}.tsv.gz" for name in kind.split("|"))
        raise CoassignError(
            f"{file} is a MatrixMarket file, which holds no names. Put the "
            f"list of them beside it, as Cell Ranger does: {expected}."
        )
    return found[0]
