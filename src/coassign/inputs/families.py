"""Keep one family of columns where each sample has several, such as S1_count and S1_FPKM."""

import re
from collections import defaultdict

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import squash
from coassign.inputs.grid import Grid
from coassign.inputs.layers import choose_layer, held_by
from coassign.inputs.sample_names import is_file_name
from coassign.notes import files as say

# The first that a table has is the default.
_MEASURES = (
    "(?:raw|read|expected|est)?.?counts?|(?:num)?reads",
    "avg.(?:signal|beta)",
    r"(?:max)?lfq.intensity|pg.quantity|abundances.\(normali[sz]ed\)",
    "tpm|[fr]pkm|cpm|norm(?:ali[sz]ed)?.?counts?|normali[sz]ed|vst|rlog",
    "(?:unique.|total.)?intensity|(?:pg.)?ibaq|abundance|(?:un)?methylated.signal|(?:peak.)?area",
    "(?:peak.)?height|(?:unique.|total.)?(?:spectral|peptide|psm).counts?",
)
_MEASURE = "|".join(_MEASURES)
_PATTERNS = (
    re.compile(f"(?:datafile:)?(?P<sample>.+?)[ _.:-]+(?P<measure>{_MEASURE})", re.IGNORECASE),
    re.compile(f"(?P<measure>{_MEASURE})[ _.:-]+(?P<sample>.+)", re.IGNORECASE),
)
_UNLABELLED = "unlabelled"


def choose_family(grid: Grid, layer: str | None) -> None:
    """Keep one set of columns where each sample has several. Refuse a `layer` left unused."""
    families = _families(grid.columns) if grid.axis == "columns" else {}
    samples = [set(columns.values()) for columns in families.values()]
    # GenomeStudio puts p-values and bead counts beside each sample's average.
    is_averaged = any(squash(name).startswith("avg") for name in families)
    # A peak table's other columns describe the peaks, whatever they are called.
    of_peaks = any(
        squash(name).startswith("peak") or all(map(is_file_name, columns.values()))
        for name, columns in families.items()
    )
    are_rivals = any(len(samples[0] & others) > 1 for others in samples[1:])
    if is_averaged or of_peaks or are_rivals:
        _keep_one(grid, families, layer)
    elif layer is not None:
        offered = f"the worksheets {some(grid.worksheets, 20)}"
        raise CoassignError(
            f"{called('input.layer')} is {layer!r}, but {grid.source} has only "
            f"{offered if grid.worksheets else 'one set of values'}. Correct or remove the setting."
        )
    elif grid.axis == "columns":
        bare = {j: name for columns in families.values() for j, name in columns.items()}
        grid.other_names += (grid.columns | bare,)
        for family, columns in families.items():
            if 2 * len(columns) > len(grid.columns):
                grid.layout = grid.layout._replace(holds=held_by(family) or grid.layout.holds)


def keep_family(grid: Grid, families: dict[str, dict[int, str]], layer: str | None) -> str:
    """Narrow the columns to one family, by default the first, and name the samples it lacks."""
    family, notes = choose_layer(layer, families, next(iter(families)), "column family")
    kept = set(families[family].values())
    rivals = (names.values() for names in families.values() if kept.intersection(names.values()))
    if lost := sorted({name for names in rivals for name in names} - kept):
        notes.append(say.lacking_family(lost, family))
    grid.notes += notes
    grid.layout = grid.layout._replace(holds=held_by(family) or grid.layout.holds)
    grid.other_names = ({j: grid.columns[j] for j in families[family]},)
    grid.columns = families[family]
    return family


def _keep_one(grid: Grid, families: dict[str, dict[int, str]], layer: str | None) -> None:
    others = [n for j, n in grid.columns.items() if all(j not in own for own in families.values())]
    family = keep_family(grid, families, layer)
    if layer is None and squash(family).endswith("methylatedsignal"):
        raise CoassignError(
            f"{grid.source} has each sample's methylated and unmethylated signals. Give the beta "
            "values, methylated / (methylated + unmethylated + 100), or name one in "
            f"{called('input.layer')}."
        )
    if others:
        grid.notes.append(say.in_no_family(others))


def _families(columns: dict[int, str]) -> dict[str, dict[int, str]]:
    found: dict[str, dict[int, str]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for j, name in columns.items():
        if match := _PATTERNS[0].fullmatch(name) or _PATTERNS[1].fullmatch(name):
            measure = spellings.setdefault(squash(match["measure"]), match["measure"])
            found[measure][j] = match["sample"]
    labelled = {name for samples in found.values() for name in samples.values()}
    families = {_UNLABELLED: {j: name for j, name in columns.items() if name in labelled}}
    for kind in _MEASURES:
        families |= {one: found[one] for one in found if re.fullmatch(kind, one, re.IGNORECASE)}
    return {name: samples for name, samples in families.items() if len(samples) > 1}
