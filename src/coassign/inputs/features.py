"""What the features are called, and which of them a list names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import zip_longest
from typing import TypeAlias

from coassign.errors import CoassignError, called, some
from coassign.inputs.cells import MISSING, is_number, squash
from coassign.inputs.controls import is_on_list
from coassign.inputs.files import InputFile
from coassign.inputs.gene_sets import read_gene_sets
from coassign.inputs.layers import find_layer
from coassign.inputs.rows import Row
from coassign.inputs.tables import Table, may_number_rows, read_page
from coassign.notes import values as say
from coassign.notes.record import Note

FeatureInfo: TypeAlias = Mapping[str, Mapping[str, str | None]]

# In order of preference. Beside SYMBOL, Bioconductor's GENENAME is a description.
_SYMBOL = (
    r"(?:hgnc|hugo|mgi|approved|official)?(?:gene)?symbols?",
    r"(?!.*(?:alias|alternat|synonym|prev|old|other|homolog|ortholog|source|status)).*symbols?",
    r"(?:external|pg)?gene(?:short)?names?(?:primary)?|hugo",
    "(?:pg)?genes?|name",
)
_DESCRIPTION = (r"(?:gene)?(?:description|title)", "(?:approved|gene|protein)?names?")
_NO_VALUE = MISSING | {"---"}
_VERSION = re.compile(r"(ens[a-z]*\d{11})\.\d+")
_BETWEEN_NAMES = re.compile(r"\s*(?:[|;,()]+|///)\s*|[\s_](?=ens[a-z]*\d{11})|(?<=\d{11})[\s_]")


class FeatureSheet:
    """A table about the features, joined to them by the column that holds most of their names."""

    def __init__(self, table: Table, features: Sequence[str]) -> None:
        self.table, self.features = table, features
        wanted = set(map(_unversioned, features))
        # Cell Ranger's list has no header, and its second column holds the symbols.
        if table.header[2:3] == ["Gene Expression"]:
            first = Row(table.header_line, "\t".join(table.header))
            header = ["id", "symbol", *[""] * len(table.header[2:])]
            self.table = table = replace(table, header=header, rows=[first, *table.rows])
        self._columns = list(zip(*(row.cells() for row in table.rows), strict=True))
        matches = [
            0 if table.numbers_rows(j) else len(wanted.intersection(map(_unversioned, cells)))
            for j, cells in enumerate(self._columns)
        ]
        self._key = matches.index(max(matches))
        if not matches[self._key]:
            raise CoassignError(
                f"{table.source} has no column with the matrix's features, which are "
                f"{some(features)}. Its columns are {some(table.header, 12)}."
            )
        if _unversioned(table.header[self._key]) in wanted:
            raise CoassignError(
                f"{table.source} has no header. Add a first line, such as: id, symbol."
            )
        self._rows = defaultdict(list)
        for i, cell in enumerate(self._columns[self._key]):
            self._rows[_unversioned(cell)].append(i)

    def values(self, place: int | None, feature: str) -> list[str]:
        """Give a feature's distinct values in one column. It may have several rows, or none."""
        rows = self._rows.get(_unversioned(feature), ())
        cells = () if place is None else (self._columns[place][i] for i in rows)
        return list(dict.fromkeys(c for c in cells if c.casefold() not in _NO_VALUE))

    def info(self, symbol_column: str | None, must_name: bool) -> tuple[FeatureInfo, list[Note]]:
        """Give each feature's symbol and description. A sheet that only selects may have none."""
        symbol, description = _naming_columns(self.table, self._key, symbol_column, must_name)
        info = {
            feature: {
                "symbol": " /// ".join(self.values(symbol, feature)) or None,
                "description": "; ".join(self.values(description, feature)) or None,
            }
            for feature in self.features
            if _unversioned(feature) in self._rows
        }
        places = [place for place in (symbol, description) if place is not None] or [self._key]
        used = [self.table.header[place] for place in places]
        note = say.feature_sheet(len(info), len(set(self.features)), used, symbol is not None)
        return info, [*self.table.notes, note]


def feature_info(
    table: Table, features: Sequence[str], symbol_column: str | None = None
) -> tuple[FeatureInfo, list[Note]]:
    """Give the symbol and description of each feature that a sheet has, and notes."""
    return FeatureSheet(table, features).info(symbol_column, must_name=True)


class FeatureIndex:
    """Finds features by identifier or symbol, whatever the letter case or Ensembl version."""

    def __init__(self, features: Sequence[str], info: FeatureInfo) -> None:
        self._features, self._info, self._named = features, info, defaultdict(set)
        for feature in features:
            for name in (feature, self._symbol(feature)):
                for part in (name, *_BETWEEN_NAMES.split(_unversioned(name))):
                    self._named[loose_name(part)].add(feature)
        self._named.pop("", None)

    def _symbol(self, feature: str) -> str:
        return self._info.get(feature, {}).get("symbol") or ""

    def find(self, names: Iterable[str]) -> set[str]:
        return {feature for name in names for feature in self._named.get(loose_name(name), ())}

    def built_in(self, name: str) -> set[str]:
        """Find the features on one of the lists in gene_lists/."""
        if name == "controls":
            return {f for f in self._features if is_on_list(f) or is_on_list(self._symbol(f))}
        text = files("coassign.inputs").joinpath(f"gene_lists/{name}.txt").read_text("utf-8")
        names = re.sub("#.*", "", text).split()
        # COX1 and COX2 also name PTGS1 and PTGS2, but not beside NCBI's other mitochondrial names.
        if name == "mitochondrial" and self.find(["COX3", "CYTB", "ND1", "ND2", "ND4"]):
            names += ["COX1", "COX2"]
        return self.find(names)

    def listed(
        self, source: str | InputFile, setting: str, controls: Iterable[str] = ()
    ) -> tuple[set[str], Note]:
        """Find the features on a built-in list or in a file. To match none is an error.

        `controls` are those that the reader knew for such, whether or not it kept them.
        """
        if isinstance(source, str):
            found, title, entries = self.built_in(source), f"the list {source}", list[str]()
            found.update(controls if source == "controls" else ())
        else:
            (entries, columns), title = self._entries(source), source.path.name
            found = self.find(entries)
            title += f" (by {some(columns, 8)})" * bool(columns)
        if not found:
            raise CoassignError(
                f"{setting}: {title} matches none of the features, which are "
                f"{some(self._features)}. If they have symbols, give those in features.sheet."
            )
        unmatched = [entry for entry in entries if not self.find([entry])]
        return found, say.feature_list(setting, title, len(found), len(entries), unmatched)

    def _entries(self, file: InputFile) -> tuple[list[str], list[str]]:
        """Read the names in gene sets, a list or a table, and say which of its columns count."""
        if {".gmt", ".gmx"}.intersection(map(str.lower, file.path.suffixes)):
            sets, _ = read_gene_sets(file, lambda name: bool(self.find([name])))
            # Single sets may lack a description. One that repeats the set's name is no member.
            names = [text for name, text, _ in sets if text != name and self.find([text])]
            return list(dict.fromkeys([*names, *(g for each in sets for g in each.genes)])), []
        rows = [row.cells() for row in read_page(file).rows if not row.text.startswith("#")]
        # A name may hold the mark that was taken to part the cells.
        ways = [[joint.join(cells) for cells in rows] for joint in (" ", ",")]
        columns, used = list(zip_longest(*rows, fillvalue="")), []
        if len(rows) > 1 and len(columns) > 1:
            places = self._columns_of_names(columns)
            ways.append([cell for j in places for cell in columns[j]])
            if not self.find(rows[0]):
                ways[-1] = [cell for j in places for cell in columns[j][1:]]
                used = [columns[j][0] for j in places]
        else:
            ways.append([cell for cells in rows for cell in cells])
        best = max(ways, key=lambda names: len(self.find(names)))
        return list(dict.fromkeys(filter(None, best))), used if best is ways[-1] else []

    def _columns_of_names(self, columns: Sequence[Sequence[str]]) -> list[int]:
        """Choose all that name a feature, but for ranks beside symbols, or types such as CD4."""
        matches = [len(self.find(column)) for column in columns]
        places = [j for j, found in enumerate(matches) if found]
        cells = {j: list(filter(None, columns[j])) for j in places}
        varied = [j for j in places if 2 * len(set(cells[j])) > len(cells[j])] or places
        numbers = [j for j in varied if all(map(is_number, cells[j][1:] or cells[j]))]
        if len(numbers) < len(varied):
            return [j for j in varied if j not in numbers]
        # Numbers that merely count the rows name no gene.
        return [j for j in numbers if not may_number_rows(cells[j][1:])] or numbers


def _naming_columns(
    table: Table, key: int, named: str | None, must: bool
) -> tuple[int | None, int | None]:
    """Find the columns of symbols and of descriptions. The user may have `named` the first."""
    free = {j: squash(name) for j, name in enumerate(table.header) if j != key}

    def take(patterns: Sequence[str]) -> int | None:
        place = next((j for p in patterns for j in free if re.fullmatch(p, free[j])), None)
        free.pop(-1 if place is None else place, None)
        return place

    if named:
        title = find_layer(named, table.header) or named
        free.pop(place := table.place(title, "features.symbol", "features.sheet"), None)
        return place, take(_DESCRIPTION)
    symbol, description = take(_SYMBOL), take(_DESCRIPTION)
    if symbol is None and any(re.fullmatch(p, squash(table.header[key])) for p in _SYMBOL[:3]):
        return key, description
    if must and symbol is None and description is None:
        # A column that mostly repeats itself, such as the chromosome, names nothing.
        cells = [cell for j in free for row in table.rows if (cell := row.cell(j))]
        if len(free) != 1 or len(set(cells)) < len(cells) / 4:
            raise CoassignError(
                f"{table.source} has no column called symbol or description. In "
                f"{called('features.symbol')}, name the right one of {some(table.header, 12)}."
            )
        [symbol] = free
    return symbol, description


def _unversioned(name: str) -> str:
    return _VERSION.sub(r"\1", name.casefold())


def loose_name(name: str) -> str:
    """Without letter case or an Ensembl version. R writes MT-CO1 as MT.CO1."""
    return _unversioned(name).replace(".", "-")
