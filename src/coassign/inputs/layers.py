"""Choose among the sets of values that one file holds, such as counts and FPKM."""

import re
from collections.abc import Collection
from typing import Literal, TypeAlias

from coassign.errors import CoassignError, called, unknown
from coassign.inputs.cells import squash
from coassign.notes import files as say
from coassign.notes.record import Note

Holds: TypeAlias = Literal["counts", "normalised", "intensities", "betas", "embedding"] | None

_HOLDS: dict[str, Holds] = {
    "(?:raw|read|expected|est)?counts?|(?:num)?reads|unstranded|stranded(?:first|second)": "counts",
    "(?:tpm|[fr]pkm|cpm)(?:uq)?(?:unstranded)?|norm(?:ali[sz]ed)?counts?|avgsignal": "normalised",
    ".*intensity.*|(?:pg)?ibaq|pgquantity|abundancesnormali[sz]ed|ratio.*": "intensities",
    "peak(?:area|height)": "intensities",
    "avgbeta": "betas",
}


def held_by(measure: str) -> Holds:
    """Give the kind of values that a column's name promises, such as counts for `NumReads`."""
    return next(
        (kind for form, kind in _HOLDS.items() if re.fullmatch(form, squash(measure))), None
    )


def find_layer(layer: str | None, offered: Collection[str]) -> str | None:
    """Match whatever the letter case and punctuation, though an exact match comes first."""
    if layer is None or layer in offered:
        return layer
    return next((name for name in offered if squash(name) == squash(layer)), None)


def choose_layer(
    layer: str | None, offered: Collection[str], default: str, kind: str
) -> tuple[str, list[Note]]:
    """Give the one asked for, or the default with a note on the others."""
    if layer is None:
        others = [name for name in offered if name != default]
        return default, [say.chosen_layer(kind, default, others)] if others else []
    if (found := find_layer(layer, offered)) is None:
        raise CoassignError(f"{called('input.layer')}: {unknown(kind, layer, offered)}")
    return found, []
