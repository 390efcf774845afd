"""Match the user's gene sets to a study's features, or stop if they do not fit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.errors import CoassignError, count, some
from coassign.hashing import content_hash
from coassign.inputs.feature_names import listed_name
from coassign.inputs.features import FeatureInfo
from coassign.inputs.files import InputFile
from coassign.inputs.gene_names import accessions, genes_of, unversioned
from coassign.inputs.gene_sets import GeneSet, read_gene_sets
from coassign.inputs.tables import may_number_rows
from coassign.notes import gene_sets as say
from coassign.notes.record import Note

FEWEST_MATCHED = 0.1
"""The share of a file's genes, or of the study's if those are fewer, that both must have."""


@dataclass(frozen=True)
class GeneSets:
    """The sets that have a gene in the study."""

    names: Sequence[str]
    descriptions: Sequence[str]
    members: Any
    """A sparse array of sets x features, which marks every feature of each gene in a set."""

    def of_features(self, columns: Ints) -> "GeneSets":
        return replace(self, members=self.members[:, columns])

    def content(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Give the header and the arrays that are stored."""
        header = {"names": self.names, "descriptions": self.descriptions}
        arrays = {"indices": self.members.indices, "indptr": self.members.indptr}
        return header | {"features": self.members.shape[1]}, arrays

    @property
    def digest(self) -> str:
        return content_hash(*self.content())

    @staticmethod
    def from_content(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> "GeneSets":
        members = _sparse(arrays["indices"], arrays["indptr"], header["features"])
        return GeneSets(header["names"], header["descriptions"], members)


@dataclass(frozen=True)
class SetCounts:
    """How much of the gene sets the study has."""

    sets: int
    sets_matched: int
    genes: int
    genes_matched: int


class _Genes:
    """Finds a gene's features by the name that the marker files give it, or by an identifier.

    The letter case counts, since it is all that tells a mouse's symbols from a human's.
    """

    def __init__(self, features: Sequence[str], info: FeatureInfo, views: Sequence[str]) -> None:
        genes, of_gene = genes_of(features, info, views), defaultdict(list)
        identifiers = [listed_name(feature, {}, views) for feature in features]
        # Row numbers would pass for Entrez identifiers.
        numbers = set(identifiers) if may_number_rows(identifiers) else set()
        for j, (view, gene) in enumerate(genes):
            if gene:
                of_gene[view, gene].append(j)
        self.columns: dict[str, set[int]] = defaultdict(set)
        self._genes: dict[str, list[str]] = defaultdict(list)
        self._views = [view for view, _ in genes]
        for (view, gene), columns in of_gene.items():
            self._genes[view].append(gene)
            for name in {gene, *chain(*(accessions(identifiers[j]) for j in columns))} - numbers:
                self.columns[name].update(columns)

    def has(self, name: str) -> bool:
        return unversioned(name) in self.columns

    def matched(self, file: InputFile, listed: Sequence[str]) -> list[str]:
        """Give those of a file's genes that the study has. It is an error if almost none are."""
        found = list(filter(self.has, listed))
        in_views = Counter(
            view
            for name in found
            for view in {self._views[j] for j in self.columns[unversioned(name)]}
        )
        # One view is enough, since others may measure no genes at all.
        for view, shared in in_views.items():
            if shared >= FEWEST_MATCHED * min(len(listed), len(self._genes[view])):
                return found
        own = [gene for genes in self._genes.values() for gene in genes[:3]]
        folded = set(map(str.casefold, self.columns))
        advice = (
            "Use sets of the same species and the same kind of name, or give the features' "
            "symbols in features.sheet."
        )
        if (alike := sum(name.casefold() in folded for name in listed)) > 2 * len(found):
            advice = (
                f"{alike:,} differ only in letter case, as the symbols of mice and humans do. Use "
                "the sets of your own species."
            )
        raise CoassignError(
            f"{file}: only {len(found):,} of its {count(len(listed), 'gene')} are in the data. It "
            f"has names such as {some(listed[:3])}, and the data have {some(own, 9)}. {advice}"
        )


def match_gene_sets(
    files: Sequence[InputFile], features: Sequence[str], info: FeatureInfo, views: Sequence[str]
) -> tuple[GeneSets | None, SetCounts | None, list[Note]]:
    """Read the files, and give their sets among these features, the counts, and notes."""
    if not files:
        return None, None, []
    genes, notes = _Genes(features, info, views), list[Note]()
    sets: list[GeneSet] = []
    listed: set[str] = set()
    columns: dict[str, set[int]] = {}
    for file in files:
        own, said = read_gene_sets(file, genes.has)
        names = list(dict.fromkeys(chain.from_iterable(each.genes for each in own)))
        found = genes.matched(file, names)
        columns |= {name: genes.columns[unversioned(name)] for name in found}
        usable = sum(any(name in columns for name in each.genes) for each in own)
        notes += [*said, say.matched(file.path.name, len(found), len(names), usable, len(own))]
        sets += own
        listed.update(names)
    sets, renamed = _named_apart(sets)
    notes += [say.repeated_names(renamed)] * bool(renamed)
    rows = [set().union(*filter(None, map(columns.get, each.genes))) for each in sets]
    kept = [each for each, row in zip(sets, rows, strict=True) if row]
    indices = np.fromiter(chain.from_iterable(map(sorted, rows)), np.int32)
    members = _sparse(indices, np.cumsum([0, *filter(None, map(len, rows))]), len(features))
    return (
        GeneSets([each.name for each in kept], [each.description for each in kept], members),
        SetCounts(len(sets), len(kept), len(listed), len(columns)),
        notes,
    )


def _named_apart(sets: Iterable[GeneSet]) -> tuple[list[GeneSet], list[str]]:
    """Take a set that is listed twice once, and number different sets that share a name."""
    found: dict[str, GeneSet] = {}
    renamed = []
    for each in sets:
        name, number = each.name, 1
        while name in found and set(found[name].genes) != set(each.genes):
            name = f"{each.name} ({(number := number + 1)})"
        if name not in found:
            found[name] = each._replace(name=name)
            renamed += [name] * (number > 1)
    return list(found.values()), renamed


def _sparse(indices: Ints, starts: Ints, features: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(indices), bool), indices, starts), (len(starts) - 1, features))
