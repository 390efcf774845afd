"""A folder with one file of counts for each sample.

Salmon's columns were checked against doc/source/file_formats.rst in its repository, at 24cc5bc.
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from coassign.arrays import Floats
from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import is_number, squash
from coassign.inputs.controls import marked_as_controls
from coassign.inputs.files import check_shape, read_lines
from coassign.inputs.formats import rcc
from coassign.inputs.formats.count_tables import COUNT_COLUMNS, HTSEQ, STAR
from coassign.inputs.formats.plain import lacks_header, row_names, without_header
from coassign.inputs.grid import Grid, Layout, MatrixFile, by_place
from coassign.inputs.layers import choose_layer, held_by
from coassign.inputs.numbers import parse_numbers
from coassign.inputs.sample_names import is_file_name, without_common_ending
from coassign.inputs.tables import Table, read_page, to_table
from coassign.inputs.vocabulary import is_not_a_feature, is_not_a_sample
from coassign.notes import layouts as say
from coassign.notes.record import Note

# A tool's other files lie beside these. Genes come before transcripts.
_TOOLS = (
    (STAR, r"ReadsPerGene\.out\.tab"),
    (Layout("Salmon"), r"quant\.genes\.sf"),
    (Layout("Salmon"), r"quant\.sf"),
    (Layout("RSEM"), r"genes\.results"),
    (Layout("kallisto"), r"abundance\.tsv"),
    (rcc.NANOSTRING, r"\.(?:RCC|rcc)"),
)
_NOT_COUNTS = re.compile(
    r"^(?:readme|manifest|md5sums?)\b|\.(?:log|summary|md5?|json|html|pdf|ya?ml|sh|bam|bai)$",
    re.IGNORECASE,
)
_STRANDS = ("unstranded", "forward", "reverse")
# An unstranded library has half its reads on each strand, and a stranded one nearly all on one.
_STRANDED = 0.8


@dataclass(frozen=True)
class _Sample:
    features: list[str]
    columns: dict[str, Floats]
    layout: Layout
    notes: list[Note]
    width: int
    places: list[int]
    """Of `columns`, in the file."""
    controls: set[str] = field(default_factory=set)
    attributes: dict[str, str] = field(default_factory=dict)


def files_in(folder: Path) -> list[Path]:
    """Give the files of a folder and of the folders directly in it, in a fixed order."""
    found = sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/[!.]*")])
    return [path for path in found if not path.is_dir()]


def read(file: MatrixFile) -> Grid | None:
    """Join the files by their features' names."""
    folder, source = file.path, str(file)
    if not folder.is_dir():
        return None
    tool, files, others = sort_files(file)
    if not files:
        raise CoassignError(f"{source} is a folder with no file of counts in it.")
    first = _read_sample(replace(file, path=files[0]))
    check_shape(len(first.features), len(files), source)
    values = {name: np.empty((len(files), len(first.features))) for name in first.columns}
    notes = [say.joined_files(len(files))]
    if others:
        notes.append(say.ignored_files(len(others), dict.fromkeys(others)))
    used = {path.parent for path in files}
    if bare := [p.name for p in sorted(folder.glob("[!.]*")) if p.is_dir() and p not in used]:
        notes.append(say.ignored_folders(bare))
    top = _filled_lines(replace(file, path=files[0]))[: -len(first.features)]
    metadata = {name: dict[int, str]() for name in first.attributes}
    for i, path in enumerate(files):
        one = replace(file, path=path)
        sample = _read_twin(one, first, top) or _read_sample(one)
        order = _order(sample, first, str(one), files[0])
        for name, column in sample.columns.items():
            values[name][i] = column[order]
        notes += sample.notes
        for name, cells in metadata.items():
            cells[i] = sample.attributes.get(name, "")

    chosen = _strand(values, first.features, notes) if len(values) > 1 else next(iter(values))
    layout = tool or first.layout
    holds = held_by(chosen) or layout.holds
    names = by_place(path.relative_to(folder).as_posix() for path in files)
    return Grid(
        source,
        layout._replace(
            holds=holds, only_samples=True, has_layers=True, has_order=False, is_raw=bool(tool)
        ),
        values[chosen].T,
        by_place(first.features),
        names,
        notes,
        other_names=(without_common_ending(names),),
        files=tuple(files),
        metadata=metadata,
        controls={j for j, name in enumerate(first.features) if name in first.controls},
    )


def sort_files(folder: MatrixFile) -> tuple[Layout | None, list[Path], list[str]]:
    """Give the tool if the files' names tell it, the files of counts, and the others' names."""
    known = {path.resolve() for path in folder.ignored}
    present = [path for path in files_in(folder.path) if path.resolve() not in known]
    tool, files = None, [path for path in present if not _NOT_COUNTS.search(path.name)]
    for layout, ending in _TOOLS:
        if own := [path for path in present if re.search(rf"{ending}(?:\.gz)?$", path.name)]:
            tool, files = layout, own
            break
    return tool, files, [path.name for path in sorted(set(present).difference(files))]


def _read_sample(file: MatrixFile) -> _Sample:
    page, layout = read_page(file), Layout("folder of tables")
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
    naming = table.matrix_column(feature_id, "input.feature_id") if feature_id else 0
    rows = row_names(table, naming, [0])
    table = table.without(file.missing_words)
    values = parse_numbers(table, rows, {j: table.header[j] for j in places})
    columns = dict(zip(places.values(), values.T, strict=True))
    sample = _Sample(
        list(rows.values()), columns, layout, table.notes, len(table.header), [*places]
    )
    if layout != rcc.NANOSTRING:
        return sample
    marked = marked_as_controls(table.header[0], {i: table.rows[i].cell(0) for i in rows})
    return replace(sample, controls={rows[i] for i in marked}, attributes=rcc.attributes(page))


def _read_twin(file: MatrixFile, first: _Sample, top: list[str]) -> _Sample | None:
    """Quickly read a file that differs from the first in its numbers alone, as most do."""
    lines = _filled_lines(file)
    body = lines[len(top) :]
    names = [line.partition("\t")[0] for line in body]
    if lines[: len(top)] != top or names != first.features:
        return None
    width = body[0].count("\t")
    if width != first.width - 1 or "".join(body).count("\t") != width * len(body):
        return None
    try:
        values = np.loadtxt(body, delimiter="\t", comments=None, usecols=first.places, ndmin=2)
    except ValueError:
        return None
    # Fractions among small numbers may be thousands separators, which the full reader judges.
    if not np.isfinite(values).all() or (values.max() < 1000 and (values % 1).any()):
        return None
    return replace(first, columns=dict(zip(first.columns, values.T, strict=True)))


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
        name, notes = choose_layer(layer, offered, next(iter(counts), ""), kind)
        table.notes.extend(notes)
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


def _order(sample: _Sample, first: _Sample, source: str, first_path: Path) -> slice | list[int]:
    if list(sample.columns) != list(first.columns):
        raise CoassignError(
            f"{source} has the columns {some(sample.columns)}, but {first_path.name} has "
            f"{some(first.columns)}. All files must come from the same tool."
        )
    if sample.features == first.features:
        return slice(None)
    places = {name: i for i, name in enumerate(sample.features)}
    differing = sorted(set(first.features).symmetric_difference(places))
    if differing or not len(places) == len(sample.features) == len(first.features):
        how = f"only one of them has {some(differing)}" if differing else "names repeat"
        raise CoassignError(
            f"{source} and {first_path.name} do not list the same features: {how}. One is cut "
            "off, or was counted with another annotation."
        )
    return [places[name] for name in first.features]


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
