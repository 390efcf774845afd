"""Notes on a study of single cells."""

from typing import Literal, TypeAlias

from coassign.notes.record import Names, Note, Wording, note

Held: TypeAlias = Literal["amounts", "logged", "scaled"]

_DONE: dict[Held, str] = {
    "amounts": "after scaling each cell to a total of 10,000 and taking ln(x + 1).",
    "logged": "whose values look logged and are used as they are.",
    "scaled": "whose values are scaled, so the share of cells that express a gene is not known.",
}

no_genes = Wording[()](
    "The file holds no complete matrix of genes, so the markers are the embedding's axes."
)
own_map = Wording[str]("The cells are drawn on the file's own {0!r}, which no test looks at.")
taken_as_checked = Wording[()](
    "The cells' quality is not checked one by one, so remove poor cells and doublets first."
)
no_further_methods = Wording[int](
    "With over {0:,} to cluster, only the verdict's method is run. Set methods for more."
)
fewer_runs = Wording[int, int](
    "With over {0:,} to cluster, there are {1} resamples. Set resampling.runs for more."
)


def markers_from(genes: Names, layer: str, held: Held) -> Note:
    where = "the layer {1!r}, " if layer else "the matrix as read, "
    words = "Markers are sought among the {0:gene} of " + where + _DONE[held]
    return note(words, genes, layer, name="markers_from")
