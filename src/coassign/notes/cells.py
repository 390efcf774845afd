"""Notes on a study of single cells."""

from typing import Literal, TypeAlias

from coassign.errors import count
from coassign.notes.record import note

Held: TypeAlias = Literal["amounts", "logged", "scaled"]

_DONE: dict[Held, str] = {
    "amounts": "after scaling each cell to a total of 10,000 and taking ln(x + 1)",
    "logged": "whose values look logged and are used as they are",
    "scaled": "whose values are scaled, so the share of cells that express a gene is not known",
}


@note
def markers_from(genes: int, layer: str, held: Held) -> str:
    where = f"the layer {layer!r}" if layer else "the matrix as read"
    return f"Markers are sought among the {count(genes, 'gene')} of {where}, {_DONE[held]}."


@note
def no_genes() -> str:
    return "The file holds no complete matrix of genes, so the markers are the embedding's axes."


@note
def own_map(name: str) -> str:
    return f"The cells are drawn on the file's own {name!r}, which plays no part in any test."


@note
def large_study(samples: int, runs: int | None, without_methods: bool) -> str:
    changes = ["no further methods are run"] * without_methods
    changes += [f"there are {runs} resamples"] * bool(runs)
    keys = ["methods"] * without_methods + ["resampling.runs"] * bool(runs)
    return (
        f"With partitions of your own and over {samples:,} samples, {' and '.join(changes)}. "
        f"Set {' or '.join(keys)} for more."
    )
