"""Choose among the sets of values that one file holds, such as counts and FPKM."""

import re
from collections.abc import Collection
from typing import Literal, TypeAlias

from coassign.errors import CoassignError, called, unknown
from coassign.inputs.cells import squash
from coassign.notes import files as say
from coassign.notes.record import Note

Holds: TypeAlias = Literal["counts", "normalised", "intensities", "betas", "embedding"] | None

# In order of preference. Beside an intensity, a count is of peptides.
_MEASURES: dict[str, Holds] = {
    "avgbeta": "betas",
    "avgsignal": "normalised",
    "(?:max)?lfqintensity|pgquantity|abundances?normali[sz]ed": "intensities",
    "(?:unique|total)?intensity|(?:pg)?ibaq|peakarea": "intensities",
    "(?:un)?methylatedsignal|area": None,
    "(?:raw|read|expected|est)?counts?|(?:num)?reads|num": "counts",
    "tpm|[fr]pkm|cpm|norm(?:ali[sz]ed)?counts?": "normalised",
    "peakheight": "intensities",
    "normali[sz]ed|vst|rlog|abundance": None,
    "height|(?:unique|total)?(?:spectral|peptide|psm)counts?": None,
}
# And those that only a tool's own layout has.
_HOLDS: dict[str, Holds] = _MEASURES | {
    "unstranded|stranded(?:first|second)": "counts",
    "(?:tpm|fpkm)(?:uq)?(?:unstranded)?": "normalised",
    ".*intensity.*|ratio.*": "intensities",
}


def held_by(measure: str) -> Holds:
    """Give the kind of values that a column's name promises, such as counts for `NumReads`."""
    label = squash(measure)
    return next((kind for form, kind in _HOLDS.items() if re.fullmatch(form, label)), None)


def measure_rank(label: str) -> int:
    """Give a known measure's place in the order of preference, and -1 for any other label."""
    letters = squash(label)
    return next((i for i, form in enumerate(_MEASURES) if re.fullmatch(form, letters)), -1)


def find_layer(layer: str | None, offered: Collection[str]) -> str | None:
    """Match whatever the letter case and punctuation, though an exact match comes first."""
    if layer is None or layer in offered:
        return layer
    return next((name for name in offered if squash(name) == squash(layer)), None)


def choose_layer(
    layer: str | None,
    offered: Collection[str],
    kind: str,
    notes: list[Note],
    default: str | None = None,
) -> str:
    """Give the one asked for. Otherwise give the default, or the first, and note the others."""
    if layer is not None:
        if (found := find_layer(layer, offered)) is None:
            raise CoassignError(f"{called('input.layer')}: {unknown(kind, layer, offered)}")
        return found
    default = default or next(iter(offered))
    if others := [name for name in offered if name != default]:
        notes.append(say.chosen_layer(kind, default, others))
    return default
