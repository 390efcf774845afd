"""Notes and warnings on what the settings come to: for a study's size, and from run to run."""

from coassign.notes.record import Names, Note, Wording, note

nothing_resampled = Wording[()](
    "Every run sees all of the data, so C shows only the algorithm's own "
    "randomness, not whether the clusters are stable."
)
predictions_count = Wording[()](
    "Labels predicted for those outside a run count as eligible in C and E."
)
indices_of_a_part = Wording[int, int](
    "With over {0:,} to cluster, the indices that need distances use {1:,} drawn at random, and "
    "no partition is cut from C. C and E are exact."
)
fewer_ks = Wording[int, int, str]("The range of k ends at {0}, not {1}: {2}.")
fewer_exports = Wording[int, int](
    "With over {0} to cluster, C and E are written as text only for the verdict's solution, "
    "and above {1:,} for none. Use export_matrices or coassign.load for the others."
)
failed_method = Wording[str, str](
    "Method {0!r} gives no result at any k: {1}.", warning="failed_fits"
)
newly_named = Wording[str, str, Names]("Cluster {0} is now {1!r}: {2:sample}, {2:3}.")
name_without_cluster = Wording[str, str, Names](
    "report.clusters gives {1!r} to cluster {0}, which this result does not have. It has "
    "{2:cluster}.",
    warning="names",
)


def fitted_to_a_part(most: int, methods: Names) -> Note:
    who = "the verdict and {1} are" if methods else "the verdict is"
    words = (
        "With over {0:,} to cluster, " + who + " fitted to {0:,} drawn at random, and each of "
        "the others goes to the nearest cluster. A very rare group can be missed."
    )
    return note(words, most, methods)
