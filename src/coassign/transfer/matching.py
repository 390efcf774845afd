"""Find the old features among the new ones, by their names or through their genes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from coassign.arrays import Floats, Ints, Matrix
from coassign.errors import CoassignError, called, count, some
from coassign.inputs.feature_names import symbol_of
from coassign.inputs.features import FeatureInfo, loose_name
from coassign.inputs.gene_names import genes_of
from coassign.inputs.sparse import SparseMatrix, feature_blocks
from coassign.preprocess.spread import standard_deviations


@dataclass(frozen=True)
class Match:
    places: Ints
    """Each old feature's column in the new matrix, or -1."""
    by_symbol: bool = False


@dataclass(frozen=True)
class Symbols:
    """What the two cohorts' feature sheets say. The new one need not have a sheet."""

    old: FeatureInfo
    new: FeatureInfo | None = None


NO_SYMBOLS = Symbols({})


def matched(
    wanted: Sequence[str], spreads: Floats, new: Matrix | SparseMatrix, symbols: Symbols
) -> Match:
    """Match by name, unless symbols find more. `spreads` is NaN for a feature not clustered on.

    A gene's most variable feature stands for it in each cohort. That choice is blind to the
    clusters, and unlike the highest mean it makes sense for log ratios too.
    """
    places, used = _by_name(wanted, new.features), ~np.isnan(spreads)
    if symbols.new is None and (places[used] >= 0).all():
        return Match(places)
    ours, theirs = _genes(wanted, symbols.old), _genes(new.features, symbols.new or {})
    if symbols.new is not None:
        # Two platforms may give one name to different genes, and a mere number proves nothing.
        for j, name in enumerate(wanted):
            has_both = symbol_of(name, symbols.old) and symbol_of(
                new.features[places[j]], symbols.new
            )
            if ours[j] != theirs[places[j]] and (has_both or name.isdigit()):
                places[j] = -1
    new_spreads = np.concatenate([standard_deviations(block) for block in feature_blocks(new)])
    offered, by_symbol = _most_variable(theirs, new_spreads), np.full(len(wanted), -1)
    for gene, j in _most_variable(ours, spreads).items():
        by_symbol[j] = offered.get(gene, -1)
    names, genes = (int(np.sum(each[used] >= 0)) for each in (places, by_symbol))
    if not names + genes:
        raise CoassignError(_no_match(list(compress(wanted, used)), new, symbols))
    # Without a sheet, a few names that are written otherwise make no other platform.
    return Match(by_symbol, True) if genes > names * (1 + (symbols.new is None)) else Match(places)


def _by_name(wanted: Sequence[str], offered: Sequence[str]) -> Ints:
    """Features that share a name go by their order."""
    places = np.full(len(wanted), -1)
    for spelling in (str, loose_name):
        taken, ours, theirs = set(places.tolist()), defaultdict(list), defaultdict(list)
        for j in np.flatnonzero(places < 0).tolist():
            ours[spelling(wanted[j])].append(j)
        for j in (j for j in range(len(offered)) if j not in taken):
            theirs[spelling(offered[j])].append(j)
        for name, columns in ours.items():
            if len(theirs[name]) == len(columns):
                places[columns] = theirs[name]
    return places


def _genes(features: Sequence[str], info: FeatureInfo) -> list[str | None]:
    return [gene and loose_name(gene) for _, gene in genes_of(features, info)]


def _most_variable(genes: Sequence[str | None], spreads: Floats) -> dict[str, int]:
    chosen: dict[str, int] = {}
    # Scaled features differ by round-off alone, and then the first stands.
    for j in np.argsort(-spreads.astype(np.float32), kind="stable").tolist():
        if gene := genes[j]:
            chosen.setdefault(gene, j)
    return chosen


def _no_match(clustered: Sequence[str], new: Matrix | SparseMatrix, symbols: Symbols) -> str:
    ours, theirs = (
        [gene for _, gene in genes_of(features, info) if gene]
        for features, info in ((clustered, symbols.old), (new.features, symbols.new or {}))
    )
    message = (
        f"The new matrix has none of the {count(len(clustered), 'feature')} that were clustered "
        f"on. Those go by names such as {some(ours[:3])}, and the new ones by {some(theirs[:3])}."
    )
    if symbols.new is None:
        message += f" To match another platform, give its symbols in {called('features.sheet')}."
    else:
        message += f" If that is the wrong column, name another in {called('features.symbol')}."
    if not symbols.old:
        message += (
            " The old results hold no symbols. If their features need some, run that analysis "
            "again with features.sheet."
        )
    return message
