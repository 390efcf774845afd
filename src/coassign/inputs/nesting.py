"""Count each read once, where features are taxa within taxa, or a pathway's parts by species."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, called
from coassign.inputs.cells import label_test
from coassign.inputs.grid import Grid
from coassign.inputs.layers import choose_layer
from coassign.inputs.values import without
from coassign.inputs.vocabulary import feature_kind, look_like_taxa
from coassign.notes import files as say
from coassign.notes.record import Note

RANKS = {
    "domain": "d",
    "kingdom": "k",
    "phylum": "p",
    "class": "c",
    "order": "o",
    "family": "f",
    "genus": "g",
    "species": "s",
    "strain": "t",
}
_BY_LETTER = {letter: rank for rank, letter in RANKS.items()}
# R writes a dot for either mark.
_BETWEEN = re.compile(r"\s*[|;]\s*(?=\S)|\.(?=[dkpcofgst]__)")
_RANK = re.compile(r"(?:^|[|;. ])([dkpcofgst])__")
_OF_A_SPECIES = ("g__", "s__", "unclassified")
# As MetaPhlAn 4, MetaPhlAn 3, Kraken and mOTUs call them.
_UNASSIGNED = ("unclassified", "unknown", "unassigned", "-1")
_says_rank = label_test("(?:tax(?:on|onomy|onomic)?)?(?:rank|level|lvl)(?:code)?")
_NEARLY_ALL, _ROUNDING = 0.9, 0.01


def one_level(matrix: Matrix, wanted: str | None, grid: Grid) -> Matrix:
    """Drop the features that count other features' reads again. `wanted` is a rank to keep."""
    names, text, notes = matrix.features, "\n".join(matrix.features), grid.notes
    _, cells = next(grid.about_features(_says_rank), ("", {}))
    stated = {grid.features[j]: rank for j, rank in cells.items()}
    if not (wanted or stated or any(mark in text for mark in ("|", ";", "__"))):
        return matrix
    if not wanted and (parts := _by_species(names) if "|" in text else []):
        return without(matrix, parts, say.dropped_parts, notes)
    ranks = [_rank(name, stated.get(name, "")) for name in names]
    offered = [rank for rank in RANKS if rank in ranks]
    dropped = _ancestors(matrix, ranks) or _other_ranks(matrix.values, ranks, offered)
    if wanted and not (dropped or _lists_every_rank(matrix, ranks, offered)):
        return _summed(matrix, wanted, ranks, notes)
    if wanted:
        choose_layer(wanted, offered, "rank", notes)
        dropped = [j for j, rank in enumerate(ranks) if rank != wanted]
    kept = [rank for rank in offered if rank in np.delete(ranks, dropped)]
    return without(matrix, dropped, lambda gone: say.dropped_ranks(gone, kept, offered), notes)


def without_unassigned(matrix: Matrix, notes: list[Note]) -> Matrix:
    """Drop the reads that a profiler gave to no taxon, whose share tells of the host or library."""
    names = matrix.features
    places = [j for j, name in enumerate(names) if name.casefold() in _UNASSIGNED]
    if places and (feature_kind(names) == "taxon" or look_like_taxa(names)):
        return without(matrix, places, say.dropped_unassigned, notes)
    return matrix


def _lists_every_rank(matrix: Matrix, ranks: Sequence[str], offered: Sequence[str]) -> bool:
    """Tell whether taxa without lineages are counted again at each rank, as in Kraken's report."""
    if any(map(_BETWEEN.search, matrix.features)) or not offered:
        return False
    sums = _sums_by_rank(matrix.values, ranks, offered)
    return _holds(sums[:1], sums[1:])


def _summed(matrix: Matrix, wanted: str, ranks: Sequence[str], notes: list[Note]) -> Matrix:
    """Add up features that share no read, such as those of a QIIME table, to a rank."""
    names = matrix.features
    lineages = [[_rank(part, "") for part in _BETWEEN.split(name)] for name in names]
    seen = {*ranks, *chain(*lineages)}
    choose_layer(wanted, [rank for rank in RANKS if rank in seen], "rank", notes)
    finer = set(list(RANKS)[list(RANKS).index(wanted) + 1 :])
    depth = next((own.index(wanted) + 1 for own in lineages if wanted in own), None)
    groups = defaultdict(list)
    for j, (name, own) in enumerate(zip(names, lineages, strict=True)):
        if ranks[j] in finer and own[0] in {*finer, ""}:
            raise CoassignError(
                f"{called('input.layer')} is {wanted!r}, but the features share no reads, and "
                f"{name!r} has no lineage to tell its {wanted} by. Remove the setting, or give a "
                "table that is collapsed to that rank."
            )
        # A lineage that stops short of the rank keeps its reads, as in QIIME's own collapsing.
        kept = next((i for i, rank in enumerate(own) if rank in finer), depth)
        kept = own.index(wanted) + 1 if wanted in own else kept
        ends = [mark.start() for mark in _BETWEEN.finditer(name)]
        groups[name[: ends[kept - 1]] if kept and kept <= len(ends) else name].append(j)
    notes.append(say.summed_to_rank(names, groups, wanted))
    sums = [matrix.values[:, own].sum(axis=1) for own in groups.values()]
    return Matrix(np.column_stack(sums), matrix.samples, list(groups))


def _rank(name: str, stated: str) -> str:
    letters = [stated.casefold()] if stated else _RANK.findall(name)
    letter = letters[-1] if letters else ""
    return letter if letter in RANKS else _BY_LETTER.get(letter, "")


def _by_species(names: Sequence[str]) -> list[int]:
    """HUMAnN's whole is not the sum of its species' parts, so only the names can tell."""
    wholes = set(names)
    halves = ((j, name.split("|")) for j, name in enumerate(names) if name.count("|") == 1)
    parts = {j: (whole, by) for j, (whole, by) in halves if whole in wholes and "__" not in whole}
    # A function has a number, as in `K00001|Bacteroides`, which a taxon's ancestor seldom has.
    bare = {j: by for j, (whole, by) in parts.items() if any(map(str.isdigit, whole))}
    bare = bare if look_like_taxa(bare.values()) else {}
    return [j for j, (_, by) in parts.items() if j in bare or by.startswith(_OF_A_SPECIES)]


def _ancestors(matrix: Matrix, ranks: Sequence[str]) -> list[int]:
    """A lineage that stops short may hold only unassigned reads, so the values must agree."""
    places = {name: j for j, name in enumerate(matrix.features)}
    children = defaultdict(list)
    for j, name in enumerate(matrix.features):
        above = (name[: mark.start()] for mark in reversed(list(_BETWEEN.finditer(name))))
        if (parent := next(filter(places.__contains__, above), None)) is not None:
            children[places[parent]].append(j)
    # A protein and a group that it heads are named alike, but such pairs are few.
    if not any(ranks) and 2 * sum(map(len, children.values())) < len(places):
        return []
    values = matrix.values
    wholes = [j for j, own in children.items() if _holds(values[:, [j]], values[:, own])]
    if len(wholes) < _NEARLY_ALL * len(children):
        return []
    # Species are the usual level, even where strains lie below them.
    species = {j for j in wholes if ranks[j] == "species"}
    return sorted([*set(wholes).difference(species), *(i for j in species for i in children[j])])


def _other_ranks(values: Floats, ranks: Sequence[str], offered: Sequence[str]) -> list[int]:
    """Without lineages, ranks overlap if each accounts for most of the one above, and no more."""
    offered = [rank for rank in offered if rank != "strain"]
    if len(offered) < 2:
        return []
    sums = _sums_by_rank(values, ranks, offered)
    if not (_holds(sums[:-1], sums[1:]) and 2 * sums[-1].sum() > sums[0].sum()):
        return []
    return [j for j, rank in enumerate(ranks) if rank != offered[-1]]


def _sums_by_rank(values: Floats, ranks: Sequence[str], offered: Sequence[str]) -> Floats:
    return np.array([np.nansum(values[:, np.equal(ranks, rank)], axis=1) for rank in offered])


def _holds(whole: Floats, parts: Floats) -> bool:
    return not (parts > whole + _ROUNDING * np.abs(whole)).any()
