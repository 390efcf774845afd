"""Notes on what the reader of one tool's layout took, and what it left."""

from collections.abc import Collection

from coassign.notes.record import Dropping, Names, Note, Wording, note

flagged_by_maxquant = Dropping[Names](
    "Dropped {0:row} that MaxQuant flags as reversed, contaminant or only identified by site: {0}.",
    name="decoys, contaminants or only identified by site",
)
dropped_perseus_line = Wording[int]("Dropped line {0}, which is Perseus's annotation of columns.")
decoys = Dropping[Names](
    "Dropped {0:row} of decoys or contaminants: {0}.", name="decoys or contaminants"
)
other_feature_types = Dropping[int, str](
    "Dropped {0:feature} of other types than {1!r}.", name="other types of feature"
)
named_by_titles = Wording[()](
    "Named the samples by GEO's titles. For accessions, set input.sample_id: geo_accession."
)
placeholder_names = Wording[Names](
    "HTSeq wrote no header, so the samples were called {0:2}. Please add a first line with their "
    "names, or run htseq-count with --with-header."
)
joined_files = Wording[int]("Joined {0:file}, one for each sample, by the features' names.")
ignored_files = Wording[int, Names]("Ignored {0:other file} in the folder<: {1:20}>.")
ignored_folders = Wording[Names](
    "Left out <the folders {0:*}|{0:folder}>, with no such file in them."
)
map_clustered = Wording[str](
    "The layer {0!r} is a map for drawing, which can tear one population into islands, so its "
    "clusters and their p-value cannot be trusted. Cluster the principal components instead.",
    warning="input",
)
empty_columns = Wording[int]("Dropped {0:empty column} of the matrix.")
empty_rows = Wording[int]("Dropped {0:row} of the matrix with no name and no value.")
dropped_row_numbers = Wording[int](
    "Dropped what only numbers the rows: {0:column} before the matrix's names."
)
borrowed_names = Wording[Names, str]("Called {0:row} with no name by the column {1!r}<: {0}>.")
named_by_column = Wording[str, str](
    "Named the rows by <the column {0!r}, since {1!r}|a later column, since the first> repeats "
    "itself.< To name features by another, set input.feature_id.>"
)
kept_own_names = Wording[Names, str]("With no name in {1!r}, {0:row} kept their own: {0}.")


def chosen_strand(strand: str, forward_shares: Collection[float]) -> Note:
    if not forward_shares:
        return note("Read STAR's unstranded counts, since no read has a strand.")
    words = (
        "Read STAR's {0} counts, since {1:.0%} to {2:.0%} of each sample's reads are on the "
        "forward strand. To choose, set input.layer to unstranded, forward or reverse."
    )
    return note(words, strand, min(forward_shares), max(forward_shares))


def widened(repeats: int, absent: int, are_zeros: bool) -> Note:
    merged = " Merged {0:row} that repeat another's value." * (repeats > 0)
    gaps = " With no row, {1:value} are missing, not 0." * bool(absent)
    if are_zeros:
        gaps = (
            " It lists counts or shares but no 0, so 0 was filled in for {1:value} with no row. To "
            "mark one as missing, give it a row with NA."
        )
    return note("Widened the long table." + merged + gaps, repeats, absent)
