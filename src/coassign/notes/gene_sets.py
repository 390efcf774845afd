"""Notes on the files of `features.sets`."""

from coassign.notes.record import Wording

no_descriptions = Wording[str](
    "The gene sets in {0} have genes where GMT files have a description, and these were kept."
)
matched = Wording[str, int, int, int, int](
    "Of the {2:gene} in the sets of {0}, {1:,} are in the data. {3:,} of its {4:set} can be tested."
)
repeated_names = Wording[list[str]](
    "Different gene sets have one name, so the later ones were numbered: {0}."
)
