"""Notes on reading any file, and on telling its samples and features from the rest."""

from coassign.notes.record import Dropping, Names, Note, Wording, note

# From bytes to cells.
windows_encoding = Wording[str](
    "The file in {0} is not UTF-8 and was read as Windows-1252. If names look wrong, set "
    "input.encoding."
)
skipped_fence = Wording[str]("Skipped the Markdown fence round the table in {0}.")
skipped_titles = Wording[int, int, str](
    "Skipped {0:title or comment line} above the header (line {1}) of {2}."
)
skipped_comments = Wording[int, str]("Skipped {0:comment line} below the header of {1}.")
broken_names = Wording[Names]("Read a tab or a line break in a name as a space<: {0:20}>.")
unfinished_line = Wording[()](
    "The matrix has no final line end. Its last value was taken to be complete."
)
error_cells = Wording[int]("A workbook has an error such as #DIV/0! in {0:cell}, read as missing.")
chosen_worksheet = Wording[str]("Took the worksheet {0!r} for the sample sheet.")

# Which values.
chosen_layer = Wording[str, str, Names](
    "Read the {0} {1!r}.< For {2:12} instead, set input.layer.>"
)
other_layer = Wording[str](
    "The old analysis read the layer {0!r}. Check that these values are alike."
)
lacking_family = Wording[Names, str]("Left out <{0:*}|{0:sample}>, for want of a column of {1!r}.")
decimal_commas = Wording[()]("Commas in the matrix's numbers were read as decimal commas.")
coded_gaps = Wording[int, float]("Read {0:value} of {1:g} as missing, as input.missing asks.")
gaps_by_layout = Wording[int, float, str](
    "Read {0:value} of {1:g} as missing, which is what {2} means by it."
)
gaps = Wording[int, int]("The matrix lacks {0:,} of its {1:value}.")

# Which samples.
control_wells = Wording[int, Names](
    "Left out {0:control well}<: {1:*}. To keep one that has a name of its own, list it in a "
    "sample sheet>."
)
runs_lack_samples = Wording[Names]("input.runs lacks {0:sample}, never eligible: {0}.")
runs_exceed_k = Wording[int](
    "input.runs has more clusters than its k in {0:row}. If a label such as 0 means no cluster, "
    "list it in input.unassigned."
)

# Which features.
dropped_controls = Dropping[Names](
    "Dropped {0:feature} of control probes or spike-ins, which measure the assay and not the "
    "samples: {0:3}.",
    name="control probes or spike-ins",
)
dropped_parts = Dropping[Names](
    "Dropped {0:feature} that split another by species, and kept the wholes: {0:2}.",
    name="parts of another feature",
)
dropped_unassigned = Dropping[Names](
    "Dropped {0}, the reads that were given to no taxon.", name="unassigned reads"
)
summed_to_rank = Wording[Names, Names, str](
    "Added up {0:feature}, which share no reads, into {1:,} of the rank {2}."
)
empty_features = Dropping[Names]("Dropped {0:feature} with no value at all: {0}.", name="empty")
repeated_from_sheet = Wording[Names](
    "Dropped <{0:20}|{0:name}> from the matrix: they repeat columns of the sample sheet, so they "
    "are annotation rather than features."
)
dropped_total = Dropping[Names](
    "Dropped the feature {0}, the sum of all the others.", name="the total"
)
beside_shares = Wording[Names](
    "Dropped <{0:20}|{0:name}> from the matrix, as statistics beside the features rather than "
    "features.< To keep a measurement, move it to the middle of the features.>"
)
second_block = Wording[Names](
    "Each feature is listed twice, with two kinds of value. Read the first block, and dropped the "
    "second: {0:2}. To cluster on those instead, delete the first."
)
shared_feature_names = Wording[Names](
    "Features that share a name were kept apart, not merged: {0}."
)
dates_for_genes = Wording[Names](
    "Some feature names look like dates that Excel made of gene symbols: {0}. They were kept as "
    "they are."
)

# Which side holds the samples. Those that settle it are told the samples and the features.
_SHAPE = "{0:sample} ({0:3}) and {1:feature}"
orientation_from_sheet = Wording[Names, Names](
    f"The sample sheet's names are in the matrix's rows, which gives {_SHAPE}."
)
orientation_from_header = Wording[str, Names, Names](
    "Took the matrix's rows for the samples<, since {0}. That gives|:> {1:sample} ({1:3}) and "
    "{2:feature}.< If they are its columns, set input.samples_in to columns.>"
)
orientation_assumed = Wording[Names, Names](
    f"Assumed that the samples are the matrix's columns, which gives {_SHAPE}. If they are its "
    "rows, set input.samples_in to rows.",
    name="orientation_assumed",
)
orientation_fixed = Wording[str, str](
    "Ignored input.samples_in: {0} always has the samples in {1}."
)
orientation_suspected = Wording[str, str](
    "The orientation looks wrong: {0}. Unless that is meant, set input.samples_in to {1}.",
    warning="input",
)
same_names_on_both_sides = Wording[()](
    "Both sides of the matrix have the same names, as in a matrix of distances. Give the features "
    "that they were computed from, or set each method's distance to precomputed.",
    name="like_distances",
)


def renamed_samples(samples: int, old: str, new: str) -> Note:
    was = old.replace("\\", "/").rpartition("/")[2]
    example = ", as in {1!r} to {2!r}" + ", and without its folder" * (was != old)
    return note("Renamed {0:,} of the samples<" + example + ">.", samples, was, new)


def not_samples(axis: str, names: Names, others: Names = (), by_pattern: bool = False) -> Note:
    """All `names` are shown, since each could have been a sample. The `others` may be cut short."""
    shown = "{1:" + str(max(len(names), 12)) + "}"
    why = "as annotation, totals or other kinds of value rather than samples"
    why = "which hold words or do not match input.sample_columns" if by_pattern else why
    words = f"Left out <the matrix's {{0}} {shown}|{{1:,}} of the matrix's {{0}}>, {why}."
    return note(words, axis, [*names, *others])


def not_features(names: Names, by_place: bool = False) -> Note:
    words = "Dropped <{0:20}|{0:name}> from the matrix, as totals or annotation rather than "
    cure = "< To keep a measurement, move it to the middle of the features.>" * by_place
    return note(f"{words}features.{cure}", names)


def dropped_ranks(names: Names, kept: Names, offered: Names) -> Note:
    level = f"the rank {' or '.join(kept)}" if kept else "the finest level"
    words = "Kept the features of {1}, and dropped {0:,} that count the same reads again: {0:2}."
    others = " To choose, set input.layer to one of {2}." * (len(offered) > 1)
    return note(words + others, names, level, ", ".join(offered))
