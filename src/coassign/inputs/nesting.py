"""Keep one level where features are parts of others: taxa within taxa, or a pathway by species."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from coassign.arrays import Floats, Matrix
from coassign.errors import CoassignError, called, some
from coassign.inputs.values import without
from coassign.inputs.vocabulary import look_like_taxa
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
_A_SPECIES = re.compile(r"[gs]__.*|unclassified")
_NEARLY_ALL, _ROUNDING = 0.9, 0.01


def one_level(
    matrix: Matrix, wanted: str | None, stated: Mapping[str, str], notes: list[Note]
) -> Matrix:
    """Drop the features that count other features' reads again.

    `wanted` is a rank to keep, and `stated` has the ranks that a column gives the features.
    """
    names, text = matrix.features, "\n".join(matrix.features)
    if not (wanted or stated or any(mark in text for mark in ("|", ";", "__"))):
        return matrix
    if parts := _by_species(names) if "|" in text else []:
        return without(matrix, parts, say.dropped_parts, notes)
    ranks = [_rank(name, stated.get(name, "")) for name in names]
    offered = [rank for rank in RANKS if rank in ranks]
    if wanted:
        if wanted not in offered:
            there = f"only the ranks {some(offered, 9)}" if offered else "no ranks"
            raise CoassignError(
                f"{called('input.layer')} is {wanted!r}, but the features have {there}."
            )
        dropped = [j for j, rank in enumerate(ranks) if rank != wanted]
    else:
        dropped = _ancestors(matrix, ranks) or _other_ranks(matrix.values, ranks, offered)
    kept = [rank for rank in offered if rank in np.delete(ranks, dropped)]
    return without(matrix, dropped, lambda gone: say.dropped_ranks(gone, kept, offered), notes)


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
    bare = {j: by for j, (whole, by) in parts.items() if re.search(r"\d", whole)}
    bare = bare if look_like_taxa(bare.values()) else {}
    return [j for j, (_, by) in parts.items() if j in bare or _A_SPECIES.fullmatch(by)]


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
    sums = np.array([np.nansum(values[:, np.equal(ranks, rank)], axis=1) for rank in offered])
    if not (_holds(sums[:-1], sums[1:]) and 2 * sums[-1].sum() > sums[0].sum()):
        return []
    return [j for j, rank in enumerate(ranks) if rank != offered[-1]]


def _holds(whole: Floats, parts: Floats) -> bool:
    return not (parts > whole + _ROUNDING * np.abs(whole)).any()
