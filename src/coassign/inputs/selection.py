"""Name the samples as the sheet or `sample_columns` does, and leave out what is no sample."""

from collections import Counter
from collections.abc import Collection, Set

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import is_word
from coassign.inputs.families import by_affix
from coassign.inputs.grid import OTHER_AXIS, Grid
from coassign.inputs.patterns import named_by, respelt
from coassign.inputs.sample_names import namings, without_common_ending
from coassign.inputs.samples import find_samples
from coassign.inputs.sheet import UnjoinedSheet
from coassign.notes import files as say


def spellings(grid: Grid, axis: str, pattern: str | None) -> list[dict[int, str]]:
    """Give the ways to call the names on one side, or those that match, the plainest first."""
    found = grid.names(axis)
    written = {j: grid.titles[j] for j in found} if grid.titles and axis == "columns" else found
    ways = [found] if written == found else [found, written]
    # The files of a folder may have any extension.
    ways += [] if grid.layout.has_order else [without_common_ending(found)]
    matched = (named_by(pattern, names) if pattern else names for names in ways)
    return [way for names in matched if names for way in namings(names)]


def choose_samples(
    grid: Grid,
    sheet: UnjoinedSheet | None,
    pattern: str | None,
    excluded: list[str],
    stated: dict[int, str],
) -> tuple[list[str], list[str]]:
    """Set the grid's samples. Give the names of the `excluded` ones, and the entries that fit none.

    Without a sheet, the names may be `stated`, from what the matrix's own file says.
    """
    names = {i: stated.get(i, name) for i, name in _best_names(grid, sheet, pattern).items()}
    ways = [names, *namings(names), *spellings(grid, grid.axis, None)] if excluded else []
    gone = {i for way in ways for i, name in way.items() if name in excluded}
    known = {name for way in (*ways, grid.columns) for name in way.values()}.union(grid.titles)

    in_sheet = sheet.closest_to(names.values()) if sheet else set()
    wells = {i for i in names if i in grid.wells and (grid.wells[i] or names[i] not in in_sheet)}
    if called_wells := [names[i] for i in sorted(wells - gone)]:
        grid.notes.append(say.control_wells(len(called_wells), dict.fromkeys(called_wells)))
    gone |= wells
    grid.samples = wanted = {i: name for i, name in names.items() if i not in gone}
    if not grid.layout.only_samples:
        matched = {wanted[i] for i in wanted.keys() - grid.worded[grid.axis]}
        grid.samples = find_samples(grid, wanted, matched if pattern else in_sheet)
    _refuse_unusable_names(grid, wanted)
    _name_the_rest(grid, gone.union(grid.samples), pattern)
    return [names[i] for i in sorted(gone & names.keys())], [n for n in excluded if n not in known]


def _best_names(grid: Grid, sheet: UnjoinedSheet | None, pattern: str | None) -> dict[int, str]:
    """Of the names that each sample has, take those that the sheet has most of."""
    found, ways = grid.names(grid.axis), spellings(grid, grid.axis, pattern)
    if pattern and not ways:
        raise CoassignError(
            f"{called('input.sample_columns')}: {pattern!r} matches none of the matrix's "
            f"{grid.axis}, which are {some(found.values(), 12)}. It must match a whole name, as "
            "'(.*)_FPKM' does."
        )
    if not (sheet and ways):
        return ways[0] if ways else {}
    keys = [set(cells) for cells in sheet.keys.values()]
    if pattern:
        ways = [respelt(way, set[str]().union(*keys)) for way in ways]
    elif not sheet.identifiers.issuperset(found.values()):
        families = by_affix(found).values()
        cut = (found | own for own in families if _is_shared(own, found, sheet.identifiers))
        ways += [way for way in cut if len(set(way.values())) == len(set(found.values()))]
    return max(ways, key=lambda way: max(len(key.intersection(way.values())) for key in keys))


def _is_shared(family: dict[int, str], names: dict[int, str], listed: Set[str]) -> bool:
    """Tell whether the sheet's names have this affix, and no other of the same length.

    One plate's ending of TCGA's barcodes is shared by some samples only.
    """
    if listed.isdisjoint(family.values()):
        return False
    first = next(iter(family))
    start = names[first].find(family[first])
    end = start + len(family[first]) - len(names[first])
    others = (name for i, name in names.items() if i not in family and name not in listed)
    return not any(name[start : end or None] in listed for name in others)


def _name_the_rest(grid: Grid, accounted: Collection[int], pattern: str | None) -> None:
    """Go by the file's own header, so that no reader can lose a sample without a word."""
    found = grid.names(grid.axis)
    rest, plain = [name for i, name in found.items() if i not in accounted], list[str]()
    if grid.titles and grid.rows:
        row, label = next(iter(grid.rows.items()))
        top, samples = grid.cells.rows[row].cells(), set(found.values())
        titled = ((j, title) for j, title in enumerate(grid.titles) if title and j not in found)
        others = {j: title for j, title in titled if top[j] != label}
        # Words, and other values of the same samples, such as `iBAQ S1`, lose no sample.
        again = {j for own in by_affix(others).values() for j in own if own[j] in samples}
        for j, title in others.items():
            (plain if j in again or is_word(top[j]) else rest).append(title)
    if rest or plain:
        grid.notes.append(say.not_samples(grid.axis, rest, plain, bool(pattern)))


def _refuse_unusable_names(grid: Grid, wanted: dict[int, str]) -> None:
    def place(i: int) -> str:
        is_line = grid.axis == "rows" and grid.table
        return f"line {grid.cells.rows[i].line}" if is_line else f"{grid.axis[:-1]} {i + 1}"

    if not (samples := grid.samples):
        cause = f"{some(wanted.values(), 12)} look like annotation. If they are samples, list them"
        cause = f"{cause} in a sample sheet" if wanted else "the file has none, or all are excluded"
        raise CoassignError(f"{grid.source} has no samples left: {cause}.")
    for i in (i for i, name in samples.items() if not name):
        raise CoassignError(f"{grid.source}: the sample in {place(i)} has no name.")
    name, times = Counter(samples.values()).most_common(1)[0]
    if times > 1:
        places = [i for i, other in samples.items() if other == name]
        turn = f" If the samples are the {OTHER_AXIS[grid.axis]}, set {called('input.samples_in')}."
        hint = "" if grid.layout.samples_in else turn
        if len(alike := set(grid.written(places))) > 1:
            exclude = called("input.exclude_samples")
            hint = f" It stands for {some(sorted(alike))}. To keep one, name the rest in {exclude}."
        raise CoassignError(
            f"{grid.source}: the sample name {name!r} is used {times} times, first in "
            f"{place(places[0])} and {place(places[1])}. Give each sample its own name.{hint}"
        )
