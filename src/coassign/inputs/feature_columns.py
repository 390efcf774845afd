"""Choose features by a column of their sheet, such as the chromosome."""

import re
from collections.abc import Mapping, Sequence

from coassign.errors import CoassignError, natural, some
from coassign.inputs.cells import label_test
from coassign.inputs.features import FeatureSheet
from coassign.notes import values as say
from coassign.notes.record import Note

says_chromosome = label_test("(?:cpg)?(?:chro?m?|chromosome(?:name)?)(?:hg\\d+)?|seqnames?")
_REGION = re.compile(r"(?:chr(\w+?)[:_.-]|([\dXY]{1,2}):)\d+")
_SNP = re.compile(r"rs\d+")
_SEX_CHROMOSOMES = {"x", "y", "xy"}


def with_values(
    sheet: FeatureSheet, wanted: Mapping[str, Sequence[str]], setting: str
) -> tuple[set[str], Note]:
    """Find the features that have one of the wanted values in every column named."""
    found, unmatched = set(sheet.features), []
    for column, values in wanted.items():
        place = sheet.table.place(column, setting, "features.sheet")
        held = {feature: _levels(sheet, place, feature) for feature in sheet.features}
        levels, asked = set[str]().union(*held.values()), set(map(_level, values))
        if levels.isdisjoint(asked):
            raise CoassignError(
                f"{setting}: no feature has {some(values)} in the column {column!r}. Its values "
                f"are {some(sorted(levels, key=natural), 40)}."
            )
        found = {feature for feature in found if held[feature] & asked}
        unmatched += [value for value in values if _level(value) not in levels]
    rule = " and ".join(f"{column} {' or '.join(values)}" for column, values in wanted.items())
    if not found:
        raise CoassignError(f"{setting}: no feature has {rule}.")
    asked_for = sum(map(len, wanted.values()))
    return found, say.feature_list(setting, rule, len(found), asked_for, unmatched)


def are_places(features: Sequence[str]) -> bool:
    """Tell whether most features are named as regions of a genome, or as SNPs."""
    named = sum(bool(_REGION.match(name) or _SNP.match(name)) for name in features)
    return 2 * named > len(features)


def on_sex_chromosomes(
    features: Sequence[str], sheet: FeatureSheet | None, setting: str
) -> tuple[set[str], Note]:
    """Find what the list `sex` means for DNA, where the sexes differ all along chromosome X."""
    matches = {name: match for name in features if (match := _REGION.match(name))}
    chromosomes = {name: {_level(match[1] or match[2])} for name, match in matches.items()}
    titles = sheet.table.header if sheet else []
    place = next((j for j, title in enumerate(titles) if says_chromosome(title)), None)
    if sheet and place is not None:
        chromosomes |= {name: own for name in features if (own := _levels(sheet, place, name))}
    found = {name for name, own in chromosomes.items() if own & _SEX_CHROMOSOMES}
    if not found:
        column = "CHR" if place is None else titles[place]
        cause = "none is known to lie on X or Y" if chromosomes else "their chromosomes are unknown"
        raise CoassignError(
            f"{setting}: for these features, sex must mean all of chromosomes X and Y, but "
            f"{cause}. Give the array's manifest, or another table with a column of chromosomes, "
            f"in features.sheet. If it has other names for them, write {{{column}: [23, 24]}} or "
            "the like in place of sex."
        )
    return found, say.sex_chromosomes(setting, len(found), len(set(features)) - len(chromosomes))


def _levels(sheet: FeatureSheet, place: int, feature: str) -> set[str]:
    """A manifest lists several values in one cell, as in `TSS200;Body`."""
    cells = sheet.values(place, feature)
    return {_level(part) for cell in cells for part in (cell, *cell.split(";"))}


def _level(text: str) -> str:
    """Without letter case, the `chr` before a chromosome, or the .0 that pandas adds."""
    return re.sub(r"^chr(?=[\dxym])|(?<=\d)\.0$", "", text.strip().casefold())
