"""A folder with one file of counts for each sample.

Salmon's columns were checked against doc/source/file_formats.rst in its repository, at 24cc5bc.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from coassign.arrays import Floats
from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import is_number, squash
from coassign.inputs.controls import marked_as_controls
from coassign.inputs.files import check_shape, read_lines
from coassign.inputs.formats import rcc, refused
from coassign.inputs.formats.count_tables import COUNT_COLUMNS, HTSEQ, STAR
from coassign.inputs.formats.plain import lacks_header, row_names, without_header
from coassign.inputs.grid import Grid, Layout, MatrixFile, by_place
from coassign.inputs.layers import choose_layer, held_by
from coassign.inputs.numbers import parse_numbers
from coassign.inputs.sample_names import is_file_name
from coassign.inputs.tables import Table, read_page, to_table
from coassign.inputs.vocabulary import is_not_a_feature, is_not_a_sample
from coassign.notes import layouts as say
from coassign.notes.record import Note

# A tool's other files lie beside these. Genes come before transcripts.
_TOOLS = (
    (STAR, "ReadsPerGene.out.tab"),
    (Layout("Salmon"), "quant.genes.sf"),
    (Layout("Salmon"), "quant.sf"),
    (Layout("RSEM"), "genes.results"),
    (Layout("kallisto"), "abundance.tsv"),
    (rcc.NANOSTRING, (".RCC", ".rcc")),
)
_NOT_COUNTS = re.compile(
    r"^(?:readme|manifest|md5sums?)\b|\.(?:log|summary|md5?|json|html|pdf|ya?ml|sh|bam|bai)$",
    re.IGNORECASE,
)
_STRANDS = ("unstranded", "forward", "reverse")
# An unstranded library has half its reads on each strand, and a stranded one nearly all on one.
_STRANDED = 0.8


def files_in(folder: Path) -> list[Path]:
    """Give the files of a folder and of the folders directly in it, in a fixed order."""
    found = sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")])
    return [path for path in found if not path.is_dir()]


def read(file: MatrixFile) -> Grid | None:
    """Read each file as a grid of its own, and join those by their features' names."""
    folder = file.path
    if not folder.is_dir():
        return None
    if (folder / ".zgroup").exists() or (folder / "zarr.json").exists():
        raise CoassignError(
            f"{file} is a zarr store. Convert it with: "
            'anndata.read_zarr(path).write_h5ad("cells.h5ad")'
        )
    tool, paths, others = sort_files(file)
    if not paths:
        raise CoassignError(f"{file} is a folder with no file of counts in it.")
    notes = [say.joined_files(len(paths))]
    if others:
        notes.append(say.ignored_files(len(others), dict.fromkeys(others)))
    used = {path.parent for path in paths}
    if bare := [p.name for p in sorted(folder.glob("[!.]*")) if p.is_dir() and p not in used]:
        notes.append(say.ignored_folders(bare))

    files = [replace(file, path=path) for path in paths]
    first, first_lines = _read_sample(files[0]), _filled_lines(files[0])
    features = list(first.rows.values())
    check_shape(len(features), len(files), str(file))
    values = {name: np.empty((len(files), len(features))) for name in first.columns.values()}
    metadata = {name: dict[int, str]() for name in first.metadata}
    for i, one in enumerate(files):
        sample = _read_twin(one, first, first_lines) or _read_sample(one)
        in_order = sample.cells[_order(sample, first, paths[0].name)]
        for name, column in zip(values, in_order.T, strict=True):
            values[name][i] = column
        notes += sample.notes
        for name, cells in metadata.items():
            cells[i] = sample.metadata.get(name, {0: ""})[0]

    chosen = _strand(values, features, notes) if len(values) > 1 else next(iter(values))
    name, holds = (tool or first.layout).name, held_by(chosen) or (tool or first.layout).holds
    layout = Layout(
        name, holds=holds, only_samples=True, has_layers=True, has_order=False, is_raw=bool(tool)
    )
    names = by_place(path.relative_to(folder).as_posix() for path in paths)
    grid = Grid(str(file), layout, values[chosen].T, first.rows, names, notes, metadata)
    return replace(grid, controls=first.controls)


def sort_files(folder: MatrixFile) -> tuple[Layout | None, list[Path], list[str]]:
    """Give the tool if the files' names tell it, the files of counts, and the others' names."""
    known = {path.resolve() for path in folder.ignored}
    present = [path for path in files_in(folder.path) if path.resolve() not in known]
    tool, files = None, [path for path in present if not _NOT_COUNTS.search(path.name)]
    for layout, ending in _TOOLS:
        if own := [path for path in present if path.name.removesuffix(".gz").endswith(ending)]:
            tool, files = layout, own
            break
    return tool, files, [path.name for path in sorted(set(present).difference(files))]


def _read_sample(file: MatrixFile) -> Grid:
    """Give the one column of counts, or STAR's three."""
    page, layout = read_page(file), Layout("folder of tables")
    refused.refuse(page, refused.PROFILES)
    if rcc.is_rcc(page):
        table, layout = rcc.counts(page), rcc.NANOSTRING
    elif page.rows and lacks_header(page):
        is_star = page.rows[0].width == 4 and page.rows[0].cell(0) == "N_unmapped"
        layout = STAR if is_star else HTSEQ
        # HTSeq puts any further attributes of a feature before its count.
        attributes = ["name"] * (page.rows[0].width - 2)
        table = without_header(page, _STRANDS if is_star else [*attributes, "count"])
        if not is_star and any(map(is_number, page.rows[-1].cells()[1:-1])):
            raise CoassignError(f"{page.source} has several columns of numbers, and no header.")
    else:
        table = to_table(page, file.setting)
    if layout == STAR and file.layer is None:
        places = dict(enumerate(_STRANDS, start=1))
    else:
        places = _value_column(table, file.layer, "strand" if layout == STAR else "column")
    feature_id = file.feature_id or ("Name" if layout == rcc.NANOSTRING else None)
    naming = table.place(feature_id, "input.feature_id", "the matrix") if feature_id else 0
    rows = row_names(table, naming, [0])
    table = table.without(file.missing_words)
    values = parse_numbers(table, rows, {j: table.header[j] for j in places})
    grid = Grid(str(file), layout, values, by_place(rows.values()), places, table.notes)
    if layout == rcc.NANOSTRING:
        classes = by_place(table.rows[i].cell(0) for i in rows)
        grid.controls = marked_as_controls(table.header[0], classes)
        grid.metadata = {name: {0: text} for name, text in rcc.attributes(page).items()}
    return grid


def _read_twin(file: MatrixFile, first: Grid, first_lines: list[str]) -> Grid | None:
    """Quickly read a file that differs from the first in its numbers alone, as most do."""
    lines, size = _filled_lines(file), len(first.rows)
    body = lines[-size:]
    names = [line.partition("\t")[0] for line in body]
    if lines[:-size] != first_lines[:-size] or names != list(first.rows.values()):
        return None
    if not first_lines or "".join(body).count("\t") != size * first_lines[-1].count("\t"):
        return None
    try:
        values = np.loadtxt(body, delimiter="\t", comments=None, usecols=[*first.columns], ndmin=2)
    except ValueError:
        return None
    # Fractions among small numbers may be thousands separators, which the full reader judges.
    if not np.isfinite(values).all() or (values.max() < 1000 and (values % 1).any()):
        return None
    return replace(first, source=str(file), cells=values)


def _filled_lines(file: MatrixFile) -> list[str]:
    """Give no lines for a file that is not text; the full reader reads it, or says why not."""
    try:
        return list(filter(None, read_lines(file)[0]))
    except CoassignError:
        return []


def _value_column(table: Table, layer: str | None, kind: str) -> dict[int, str]:
    last = table.rows[-1].cells()
    numeric = {name: j for j, name in enumerate(table.header) if j and is_number(last[j])}
    counts = [name for name in numeric if squash(name) in (*COUNT_COLUMNS, "count", "counts")]
    if counts or layer:
        offered = [name for name in numeric if layer or "length" not in name.casefold()]
        name = choose_layer(layer, offered, kind, table.notes, next(iter(counts), None))
        return {numeric[name]: name}
    # featureCounts heads its one column of counts with the name of the sample's file.
    others = [name for name in numeric if is_file_name(name) or not is_not_a_sample(name)]
    if len(others) != 1:
        raise CoassignError(
            f"{table.source} is not one sample's counts: its columns are "
            f"{some(table.header, 12)}. Move it out of the folder, or name the column to read in "
            f"{called('input.layer')}. If it is the whole matrix, give that file in place of the "
            "folder."
        )
    return {numeric[others[0]]: "counts" if table.header[:2] == ["Geneid", "Chr"] else "values"}


def _order(sample: Grid, first: Grid, first_name: str) -> slice | list[int]:
    """Give the sample's rows in the order of the first file's."""
    odd = set(sample.columns.values()) ^ set(first.columns.values())
    if not odd and (sample.rows is first.rows or sample.rows == first.rows):
        return slice(None)
    places = {name: i for i, name in sample.rows.items()}
    odd = odd or places.keys() ^ set(first.rows.values())
    if odd or not len(places) == len(sample.rows) == len(first.rows):
        how = f"only one of them has {some(sorted(odd))}" if odd else "names repeat"
        raise CoassignError(
            f"{sample.source} and {first_name} do not have the same columns and features: {how}. "
            "One is cut off, or comes from another tool or annotation."
        )
    return [places[name] for name in first.rows.values()]


def _strand(values: dict[str, Floats], features: list[str], notes: list[Note]) -> str:
    genes = [not is_not_a_feature(name) for name in features]
    forward, reverse = (values[name][:, genes].sum(axis=1) for name in _STRANDS[1:])
    counted = forward + reverse > 0
    shares = forward[counted] / (forward + reverse)[counted]
    strand = "unstranded"
    if shares.size and shares.min() > _STRANDED:
        strand = "forward"
    elif shares.size and shares.max() < 1 - _STRANDED:
        strand = "reverse"
    notes.append(say.chosen_strand(strand, shares.tolist()))
    return strand
