"""The one name by which gene sets know a feature. GSEA and fgsea match names exactly."""

import re
from collections.abc import Sequence
from itertools import groupby

from coassign.inputs.feature_names import listed_name, symbol_of, view_of
from coassign.inputs.features import FeatureInfo

_ENSEMBL = re.compile(r"(ENS[A-Z]*\d{11})(?:\.\d+)?")
_UNIPROT = re.compile(r"(?:sp|tr)\|([^|]+)\|\w+")
_BETWEEN_SYMBOLS = re.compile(r"\s*(?:///?|[;|]|,(?=\s?[A-Z]\w))\s*")
_BETWEEN_IDENTIFIERS = re.compile(
    r"\s*(?:///|[;|])\s*|[\s_:](?=ENS[A-Z]*\d{11})|(?<=\d{11})[\s_:]| \((?=\w+\)$)"
)
_AFTER_SYMBOL = re.compile(r"^[^|(]+(?:\|| \()(\d+)\)?$")
"""As in TCGA's TP53|7157, and DepMap's TP53 (7157)."""
_PART = re.compile(r"[A-Za-z\d][A-Za-z\d.@-]*|\?")


def gene_names(identifiers: Sequence[str], symbols: Sequence[str | None]) -> list[str | None]:
    """Name each feature by its first symbol, or else by the gene in its identifier.

    Where most have a symbol, one without has no name, as in GSEA's own collapsing of probes,
    unless its identifier is a gene's.
    """
    own = [_in_identifier(each) for each in identifiers]
    # Paths such as Bacteria;Firmicutes start alike, and are no lists of genes.
    if 4 * len(set(own)) <= len(set(identifiers)):
        own = list(identifiers)
    most_have = 2 * sum(map(bool, symbols)) > len(symbols)
    return [
        _in_symbol(symbol) if symbol else None if most_have and not _ENSEMBL.search(given) else name
        for given, name, symbol in zip(identifiers, own, symbols, strict=True)
    ]


def genes_of(
    features: Sequence[str], info: FeatureInfo, views: Sequence[str] = ()
) -> list[tuple[str, str | None]]:
    """Give each feature's view and gene. A single matrix has the empty name."""
    genes: list[tuple[str, str | None]] = []
    for view, members in groupby(features, lambda name: view_of(name, views) or ""):
        own = list(members)
        identifiers = [listed_name(name, {}, views) for name in own]
        genes += (
            (view, gene) for gene in gene_names(identifiers, [symbol_of(n, info) for n in own])
        )
    return genes


def unversioned(name: str) -> str:
    """Drop the version from Ensembl identifiers."""
    return _ENSEMBL.sub(r"\1", name)


def accessions(identifier: str) -> list[str]:
    """Give the names that an identifier offers: itself, and any Ensembl or Entrez number in it."""
    whole = unversioned(identifier)
    return [whole, *_ENSEMBL.findall(whole), *_AFTER_SYMBOL.findall(whole)]


def _in_symbol(symbol: str) -> str:
    parts = [part for part in _BETWEEN_SYMBOLS.split(symbol) if part.strip("-")]
    return _in_identifier(parts[0]) if parts and _PART.fullmatch(parts[0]) else symbol


def _in_identifier(identifier: str) -> str:
    """Take a symbol before an accession. What is no list of names, such as a lipid, stays whole."""
    text = _UNIPROT.sub(r"\1", unversioned(identifier))
    parts = [part.removesuffix(")") for part in _BETWEEN_IDENTIFIERS.split(text) if part]
    if not parts or not all(map(_PART.fullmatch, parts)):
        return text
    return min(parts, key=lambda part: (part == "?", part.isdigit(), bool(_ENSEMBL.match(part))))
