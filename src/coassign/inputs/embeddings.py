"""What a file of single cells holds beside the matrix that is clustered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from coassign.arrays import Floats
from coassign.inputs.cells import squash
from coassign.notes import layouts as say
from coassign.notes.record import Note


@dataclass(frozen=True)
class Expression:
    """The genes' values as the file has them."""

    values: Any
    """Samples x genes: a SciPy sparse array without a missing value."""
    genes: list[str]
    layer: str = ""


@dataclass(frozen=True)
class Beside:
    """Of the samples that were asked for, in their order."""

    expression: Expression | None = None
    """Only where the matrix cannot tell whether a gene is expressed: it is embedded or scaled."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    map_name: str | None = None
    map: Floats | None = None
    """Samples x 2: the file's own UMAP or t-SNE."""


ReadBeside: TypeAlias = Callable[[Sequence[int]], Beside]
"""Takes the samples' places in the file. It is called only by those who need more than a matrix."""


def anndata_places(
    has_x: bool, has_raw: bool, layers: Iterable[str], embeddings: Iterable[str]
) -> dict[str, str]:
    """Give the place of each matrix in an AnnData, by the name that chooses it."""
    named = {n: f"layers/{n}" for n in layers} | {n: f"obsm/{n}" for n in embeddings}
    raw = {".raw" if "raw" in named else "raw": "raw/X"} if has_raw else {}
    return ({"X": "X"} if has_x else {}) | raw | named


def is_map(name: str, dimensions: int) -> bool:
    """Tell a UMAP or a t-SNE that was made to be drawn."""
    return dimensions in (2, 3) and any(word in squash(name) for word in ("umap", "tsne"))


def about_map(name: str, dimensions: int) -> list[Note]:
    """Warn if the embedding that is to be clustered is such a map."""
    return [say.map_clustered(name)] if is_map(name, dimensions) else []
