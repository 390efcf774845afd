"""One reader for each format of a matrix, which is known by its content and never by its name.

A reader takes a MatrixFile, and gives a Grid, or None if the format is not its own. It finds the
names, and leaves the numbers and the checks to `read_samples`, whose steps all formats share.
"""

from collections.abc import Callable, Collection
from pathlib import Path

from coassign.errors import CoassignError, called
from coassign.inputs.formats import (
    count_tables,
    folder,
    gct,
    geo,
    hdf5,
    kraken,
    long,
    maxquant,
    olink,
    plain,
    proteomics,
    refused,
    tenx,
)
from coassign.inputs.grid import SETTING, Grid, MatrixFile

_Reader = Callable[[MatrixFile], Grid | None]

# Folders and binary files come first, since the rest look at the file's rows.
_READERS: tuple[_Reader, ...] = (
    long.read,
    tenx.read,
    folder.read,
    hdf5.read,
    plain.read_r_matrix,
    refused.read,
    kraken.read,
    olink.read,
    geo.read,
    gct.read,
    count_tables.read_headless,
    proteomics.read_diann,
    proteomics.read_tmt,
    proteomics.read_fragpipe,
    maxquant.read,
    count_tables.read,
    plain.read,
)
_NAME_BY_SETTING = (folder.read, olink.read)


def read_grid(file: MatrixFile) -> Grid:
    """Ask each reader in turn. What none of the others knows is a plain table."""
    reader, grid = next((read, grid) for read in _READERS if (grid := read(file)))
    if file.feature_id is not None and reader not in _NAME_BY_SETTING:
        plain.name_rows_by(grid, file.feature_id)
    if grid.table:
        grid.cells = grid.table.without(file.missing_words)
    if grid.rows and len(grid.worded["rows"]) == len(grid.rows):
        raise CoassignError(
            f"{grid.source} holds words and no numbers. A sample sheet goes in "
            f"{called('input.sample_sheet')}."
        )
    return grid


def source_files(path: Path, ignored: Collection[Path] = ()) -> dict[Path, bool]:
    """List, without parsing, the files that bear on a matrix: True if by content, False by name.

    A folder may also hold alignments, which are far too large to take checksums of.
    """
    file, others = MatrixFile(path, SETTING, ignored=ignored), folder.files_in(path)
    read = tenx.three_files(file) or (folder.sort_files(file)[1] if path.is_dir() else [path])
    return dict.fromkeys([*read, *others], False) | dict.fromkeys(read, True)
