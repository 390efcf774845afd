"""What a file of single cells holds beside the matrix that is clustered."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from coassign.arrays import Floats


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
