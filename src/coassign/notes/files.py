"""Notes on reading a file, and on telling its samples and features from the rest."""

from collections.abc import Collection, Iterable, Sequence

from coassign.errors import called, count, some
from coassign.notes.record import Private, naming, note, worded


@note
def windows_encoding(setting: str) -> str:
    return (
        f"The file in {called(setting)} is not UTF-8 and was read as Windows-1252. If names look "
        f"wrong, set {called('input.encoding')}."
    )


@note
def skipped_fence(setting: str) -> str:
    return f"Skipped the Markdown fence round the table in {called(setting)}."


@note
def skipped_titles(lines: int, header: int, setting: str) -> str:
    skipped = count(lines, "title or comment line")
    return f"Skipped {skipped} above the header (line {header}) of {called(setting)}."


@note
def broken_names(names: Sequence[str]) -> Private:
    return naming("Read a tab or a line break in a name as a space", names)


@note
def unfinished_line() -> str:
    return "The matrix has no final line end. Its last value was taken to be complete."


@note
def error_cells(cells: int) -> str:
    return f"A workbook has an error such as #DIV/0! in {count(cells, 'cell')}, read as missing."


@note
def chosen_worksheet(name: str) -> str:
    return f"Took the worksheet {name!r} for the sample sheet."


@note
def chosen_layer(kind: str, name: str, others: Sequence[str]) -> Private:
    read = f"Read the {kind} {name!r}."
    return Private(f"{read} For {some(others, 12)} instead, set {called('input.layer')}.", read)


@note
def chosen_strand(strand: str, forward_shares: Collection[float]) -> str:
    if not forward_shares:
        return "Read STAR's unstranded counts, since no read has a strand."
    return (
        f"Read STAR's {strand} counts, since {min(forward_shares):.0%} to "
        f"{max(forward_shares):.0%} of each sample's reads are on the forward strand. To choose, "
        f"set {called('input.layer')} to unstranded, forward or reverse."
    )


@note
def only_family(family: str) -> str:
    return f"Read MaxQuant's {family!r} columns, and dropped the others."


@note
def lacking_family(samples: Sequence[str], family: str) -> Private:
    why = f"for want of a column of {family!r}"
    named, counted = some(samples, len(samples)), count(len(samples), "sample")
    return Private(f"Left out {named}, {why}.", f"Left out {counted}, {why}.")


@note
def in_no_family(columns: Sequence[str]) -> Private:
    return naming("Dropped the columns that are in no family", columns)


@note
def joined_files(files: int) -> str:
    return f"Joined {count(files, 'file')}, one for each sample, by the features' names."


@note
def ignored_files(names: Sequence[str]) -> Private:
    return naming(f"Ignored {count(len(names), 'other file')} in the folder", dict.fromkeys(names))


@note
def ignored_folders(names: Sequence[str]) -> Private:
    why = "with no such file in them"
    return Private(
        f"Left out the folders {some(names, len(names))}, {why}.",
        f"Left out {count(len(names), 'folder')}, {why}.",
    )


@note
def placeholder_names(names: Iterable[str]) -> str:
    return (
        f"HTSeq wrote no header, so the samples were called {some(names, 2)}. "
        "Please add a first line with their names, or run htseq-count with --with-header."
    )


@note
def named_by_titles() -> str:
    return (
        f"Named the samples by GEO's titles. For accessions, set {called('input.sample_id')}: "
        "geo_accession."
    )


@note
def renamed_samples(samples: int, old: str, new: str) -> Private:
    was = old.replace("\\", "/").rpartition("/")[2]
    lead, folder = f"Renamed {samples:,} of the samples", ", and without its folder" * (was != old)
    return Private(f"{lead}, as in {was!r} to {new!r}{folder}.", f"{lead}.")


@note
def without_folders(samples: int, example: str) -> Private:
    said = f"Took the folders off the names of {count(samples, 'sample')}"
    return Private(f"{said}, which leaves {example!r} and so on.", f"{said}.")


@note
def borrowed_names(names: Sequence[str], column: str) -> Private:
    words = f"Called {count(len(names), 'row')} with no name by the column {column!r}"
    return naming(words, names, 5)


@note
def named_by_column(column: str, first: str) -> Private:
    return Private(
        f"Named the rows by the column {column!r}, since {first!r} repeats itself. To name "
        f"features by another, set {called('input.feature_id')}.",
        "Named the rows by a later column, since the first repeats itself.",
    )


@note
def kept_own_names(names: Sequence[str], column: str) -> str:
    return f"With no name in {column!r}, {count(len(names), 'row')} kept their own: {some(names)}."


@note
def widened(repeats: int, absent: int, are_zeros: bool) -> str:
    merged = f" Merged {count(repeats, 'row')} that repeat another's value." * (repeats > 0)
    gaps = f" With no row, {count(absent, 'value')} are missing, not 0." * bool(absent)
    if are_zeros:
        gaps = (
            f" It lists counts or shares but no 0, so 0 was filled in for {count(absent, 'value')} "
            "with no row. To mark one as missing, give it a row with NA."
        )
    return f"Widened the long table.{merged}{gaps}"


@note
def control_wells(names: Sequence[str]) -> Private:
    said = f"Left out {count(len(names), 'control well')}"
    keep = "To keep one that has a name of its own, list it in a sample sheet."
    return Private(f"{said}: {some(dict.fromkeys(names), len(names))}. {keep}", f"{said}.")


@note
def dropped_controls(names: Sequence[str]) -> str:
    return (
        f"Dropped {count(len(names), 'feature')} of control probes or spike-ins, which measure the "
        f"assay and not the samples: {some(names, 20)}."
    )


@note
def dropped_parts(names: Sequence[str]) -> str:
    return (
        f"Dropped {count(len(names), 'feature')} that split another by species, and kept the "
        f"wholes: {some(names, 2)}."
    )


@note
def dropped_ranks(names: Sequence[str], kept: Sequence[str], offered: Sequence[str]) -> str:
    level = f"the rank {' or '.join(kept)}" if kept else "the finest level"
    choose = f" To choose, set {called('input.layer')} to one of {', '.join(offered)}."
    others = choose * (len(offered) > 1)
    return (
        f"Kept the features of {level}, and dropped {len(names):,} that count the same reads "
        f"again: {some(names, 2)}.{others}"
    )


@note
def empty_columns(columns: int) -> str:
    return f"Dropped {count(columns, 'empty column')} of the matrix."


@note
def empty_rows(rows: int) -> str:
    return f"Dropped {count(rows, 'row')} of the matrix with no name and no value."


@note
def empty_features(names: Sequence[str]) -> str:
    return f"Dropped {count(len(names), 'feature')} with no value at all: {some(names)}."


@note
def flagged_by_maxquant(names: Sequence[str]) -> str:
    return (
        f"Dropped {count(len(names), 'row')} that MaxQuant flags as reversed, contaminant or only "
        f"identified by site: {some(names)}."
    )


@note
def decoys(names: Sequence[str]) -> str:
    return f"Dropped {count(len(names), 'row')} of decoys or contaminants: {some(names)}."


@note
def other_feature_types(features: int, kept: str) -> str:
    return f"Dropped {count(features, 'feature')} of other types than {kept!r}."


@note
def dropped_row_numbers() -> str:
    return "Dropped the matrix's first column, which only numbers the rows."


@note
def dropped_perseus_line(line: int) -> str:
    return f"Dropped line {line}, which is Perseus's annotation of columns."


@note
def dropped_gct_annotation(columns: Sequence[str]) -> str:
    return f"Dropped the GCT file's annotation of features: {some(columns, 20)}."


@note
def not_samples(axis: str, names: Sequence[str]) -> str:
    return (
        f"Dropped the matrix's {axis} {some(names, 20)}, as annotation or totals rather than "
        "samples."
    )


@note
def not_in_layout(axis: str, names: Sequence[str], layout: str) -> str:
    return (
        f"Left out the {axis} {some(names, len(names))}, as annotation in this layout "
        f"({layout}), not samples."
    )


@note
def not_features(names: Collection[str], by_place: bool = False) -> Private:
    why = "from the matrix, as totals or annotation rather than features."
    cure = " To keep a measurement, move it to the middle of the features." * by_place
    return Private(
        f"Dropped {some(names, 20)} {why}{cure}", f"Dropped {count(len(names), 'name')} {why}"
    )


@note
def repeated_from_sheet(names: Sequence[str]) -> Private:
    why = (
        "from the matrix: they repeat columns of the sample sheet, so they are annotation rather "
        "than features."
    )
    return Private(f"Dropped {some(names, 20)} {why}", f"Dropped {count(len(names), 'name')} {why}")


@note
def dropped_total(feature: str) -> str:
    return f"Dropped the feature {feature!r}, the sum of all the others."


@note
def decimal_commas() -> str:
    return "Commas in the matrix's numbers were read as decimal commas."


@note
def coded_gaps(cells: int, code: float, layout: str | None) -> str:
    why = f"which is what {layout} means by it" if layout else f"as {called('input.missing')} asks"
    return f"Read {count(cells, 'value')} of {code:g} as missing, {why}."


@note
def gaps(missing: int, cells: int) -> str:
    return f"The matrix lacks {missing:,} of its {count(cells, 'value')}."


@note
def shared_feature_names(names: Sequence[str]) -> str:
    return f"Features that share a name were kept apart, not merged: {some(names)}."


@note
def dates_for_genes(names: Iterable[str]) -> str:
    return (
        f"Some feature names look like dates that Excel made of gene symbols: {some(names)}. "
        "They were kept as they are."
    )


@note
def orientation_fixed(layout: str, axis: str) -> str:
    return f"Ignored {called('input.samples_in')}: {layout} always has the samples in {axis}."


@note
def orientation_from_sheet(samples: Sequence[str], features: int) -> str:
    shape = _shape(samples, features)
    return f"The sample sheet's names are in the matrix's rows, which gives {shape}."


@note
def orientation_from_header(sign: str, samples: Sequence[str], features: int) -> Private:
    took, shape = "Took the matrix's rows for the samples", _shape(samples, features)
    cure = f"If they are its columns, set {called('input.samples_in')} to columns."
    return Private(f"{took}, since {sign}. That gives {shape}. {cure}", f"{took}: {shape}.")


@worded("input")
def orientation_suspected(sign: str) -> Private:
    cure = f"Set {called('input.samples_in')} to rows if those are the samples, or else to columns."
    return Private(
        f"The orientation looks wrong: {sign}. {cure}", f"The orientation looks wrong. {cure}"
    )


@note
def orientation_assumed(samples: Sequence[str], features: int) -> str:
    return (
        "Assumed that the samples are the matrix's columns, which gives "
        f"{_shape(samples, features)}. If they are its rows, set {called('input.samples_in')} to "
        "rows."
    )


@note
def orientation_doubted(other_axis: str, misnamed: str | None, names: Sequence[str] = ()) -> str:
    like = "features" if misnamed == "samples" else "samples"
    reason = f"the {misnamed} ({some(names, 3)}) are named as {like} are"
    return (
        "The orientation looks wrong: "
        f"{reason if misnamed else 'there are many more samples than features'}. Unless that is "
        f"meant, set {called('input.samples_in')} to {other_axis}."
    )


@note
def same_names_on_both_sides() -> str:
    return (
        "Both sides of the matrix have the same names, as in a matrix of distances. "
        "Give the features that they were computed from."
    )


@note
def other_layer(layer: str) -> str:
    return f"The old analysis read the layer {layer!r}. Check that these values are alike."


@note
def runs_lack_samples(names: Sequence[str]) -> str:
    return f"input.runs lacks {count(len(names), 'sample')}, never eligible: {some(names)}."


@note
def runs_exceed_k(rows: int) -> str:
    return (
        f"input.runs has more clusters than its k in {count(rows, 'row')}. If a label such as 0 "
        "means no cluster, list it in input.unassigned."
    )


def _shape(samples: Sequence[str], features: int) -> str:
    return f"{count(len(samples), 'sample')} ({some(samples, 3)}) and {count(features, 'feature')}"
