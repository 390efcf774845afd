"""Call the samples what the sheet calls them, or what `sample_columns` makes of their names."""

from coassign.errors import CoassignError, called, some
from coassign.inputs.families import by_affix
from coassign.inputs.grid import Grid
from coassign.inputs.patterns import named_by, respelt
from coassign.inputs.sample_names import namings, without_folders
from coassign.inputs.sheet import UnjoinedSheet
from coassign.notes import files as say


def name_samples(
    grid: Grid,
    sheet: UnjoinedSheet | None,
    stated: dict[int, str] | None,
    old: list[str],
    pattern: str | None,
) -> list[str]:
    """Of the names that each sample has, take the sheet's. Give those for `old`, which use any.

    Without a sheet, the names may be `stated`, from what the matrix's own file says.
    """
    written = grid.names(grid.axis)
    known = [*namings(written), *grid.other_names]
    ways = _by_pattern(grid, pattern, sheet) if pattern else known
    if sheet and not pattern and grid.layout.has_order:
        ways = [*ways, *_without_affixes(written, sheet)]
    names = ways[0]
    if sheet:
        listed = [set(cells) for cells in sheet.keys.values()]
        names = max(ways, key=lambda way: max(len(key & set(way.values())) for key in listed))
    elif stated:
        names = {i: stated[i] for i in names}
    if others := [name for i, name in written.items() if i not in names]:
        grid.notes.append(say.outside_pattern(others, grid.axis))
    if new := [i for i in names if names[i] != written[i]]:
        grid.notes.append(say.renamed_samples(len(new), written[new[0]], names[new[0]]))
    setattr(grid, grid.axis, names)
    spellings = [without_folders(names), *known, *ways, names]
    now = {was: names[i] for way in spellings for i, was in way.items() if i in names}
    if pattern and len(set(names.values())) < len(names):
        # One of several columns that the pattern calls alike is excluded by its own name.
        unwanted = {i: written[i] for i in names if written[i] in old}
        names.update(unwanted)
        now |= {name: name for name in unwanted.values()}
    return list(dict.fromkeys(now.get(name, name) for name in old))


def _by_pattern(grid: Grid, pattern: str, sheet: UnjoinedSheet | None) -> list[dict[int, str]]:
    written = grid.names(grid.axis)
    matched = filter(None, (named_by(pattern, way) for way in (written, *grid.other_names)))
    if not (ways := [way for names in matched for way in namings(names)]):
        raise CoassignError(
            f"{called('input.sample_columns')}: {pattern!r} matches none of the matrix's "
            f"{grid.axis}, which are {some(written.values(), 12)}. It must match a whole name, as "
            "'(.*)_FPKM' does."
        )
    cells = set[str]().union(*sheet.keys.values()) if sheet else set()
    return [respelt(way, cells) for way in ways] if sheet else ways


def _without_affixes(names: dict[int, str], sheet: UnjoinedSheet) -> list[dict[int, str]]:
    """Take off the one prefix or suffix that stands between the most names and the sheet's."""
    if sheet.identifiers.issuperset(names.values()):
        return []
    found = [
        (len(sheet.identifiers.intersection(family.values())), names | family)
        for family in by_affix(names).values()
        if not sheet.identifiers.isdisjoint(family.values())
    ]
    best = [way for _, way in sorted(found, key=lambda each: -each[0])[:1]]
    return [way for way in best if len(set(way.values())) == len(set(names.values()))]
