"""Give each column that the settings name its roles, and have it typed once."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coassign.arrays import Ints
from coassign.errors import CoassignError, called, count, some
from coassign.inputs.cells import is_number
from coassign.inputs.columns import Column, JoinedSheet
from coassign.inputs.survival import read_survival
from coassign.notes import sheet as say
from coassign.notes.record import Note
from coassign.preprocess.arrangement import batch_columns
from coassign.settings.models import Settings
from coassign.settings.names import Kind
from coassign.settings.sections import Input
from coassign.settings.study import Sweep, kinds_of
from coassign.study.dataset import Sheet

_COVARIATES, _OTHERS = "input.covariates", "report.other_columns"
_TIME, _EVENT, _IN_MODEL = (f"input.survival.{key}" for key in ("time", "event", "adjust_for"))
_SHOWN = ("classes", "technical", "covariates", "partitions", "unit")
"""The roles that a Sheet has under the names of their settings."""
_IDENTIFIER = re.compile(
    r"(?i:(?:^|[\W_])(?:id|identifier|barcode|accession|mrn)$"
    r"|^(?:patient|subject|donor|case|sample)[\W_]?(?:id|no\.?|number)?$)|[a-z](?:ID|Id)$"
)


@dataclass(frozen=True)
class Roles:
    """The settings that name columns: the section `input`, and three that lie outside it."""

    given: Input
    adjust: Mapping[str, Kind | None]
    in_steps: Sequence[str] = ()
    """The batches that a preprocessing step names."""
    others: Sequence[str] | bool = False

    @staticmethod
    def of(settings: Settings) -> "Roles":
        given, sweep = settings.input, settings.sensitivity
        recipes = [settings.preprocess, *(view.preprocess for view in given.views.values())]
        recipes += sweep.preprocess if isinstance(sweep, Sweep) else []
        in_steps = [name for recipe in recipes for name in batch_columns(recipe)]
        return Roles(given, kinds_of(settings.adjust), in_steps, settings.report.other_columns)

    @property
    def typed(self) -> dict[str, Mapping[str, Kind | None]]:
        """For each setting, its columns and the kind that it asks of each."""
        given, survival = self.given, self.given.survival
        return {
            "input.classes": dict.fromkeys(given.classes),
            "input.technical": dict.fromkeys(given.technical),
            "input.partitions": dict.fromkeys(given.partitions, "categorical"),
            "input.unit": {given.unit: "categorical"} if given.unit else {},
            _COVARIATES: kinds_of(column for column in given.covariates if column != "all"),
            _TIME: dict.fromkeys(survival.time if survival else [], "numeric"),
            _IN_MODEL: kinds_of(survival.adjust_for if survival else []),
            "adjust": self.adjust,
            "preprocess": dict.fromkeys(self.in_steps, "categorical"),
            _OTHERS: dict.fromkeys([] if isinstance(self.others, bool) else self.others),
        }

    @property
    def named(self) -> dict[str, Collection[str]]:
        """For each setting, its columns, with those that are read as plain text."""
        events = [self.given.survival.event] if self.given.survival else []
        return {"input.keep": self.given.keep, _EVENT: events, **self.typed}


def wants_all(given: Input) -> bool:
    """Tell whether `all` stands among the covariates for every column, and is no column's name."""
    return kinds_of(given.covariates).get("all", "numeric") is None


class Columns:
    """A sheet's named columns, each typed once for all its roles. `notes` says how."""

    def __init__(self, joined: JoinedSheet, samples: Sequence[str], roles: Roles) -> None:
        self._joined, self._samples, self._roles = joined, samples, roles
        self.notes: list[Note] = []
        uses: dict[int, dict[str, Kind | None]] = defaultdict(dict)
        for setting, kinds in roles.typed.items():
            for name, kind in kinds.items():
                uses[joined.table.place(name, setting)][setting] = kind
        self._typed: dict[int, Column] = {}
        self._written: dict[int, Column] = {}
        for place, own in uses.items():
            self._typed[place], said = joined.typed(joined.table.header[place], own)
            # A unit is usually a person, so only `other_columns` can have its values shown.
            if "input.unit" in own and _OTHERS not in own:
                self._written[place] = self._typed[place]
                self._typed[place] = _numbered(self._typed[place])
                said = [replace(note, public="") for note in said]
            self.notes += said

    def named(self, names: Iterable[str], as_written: bool = False) -> dict[str, Column]:
        """Give these columns, under the names that the settings use.

        The units are numbered, unless they are wanted `as_written`, which must not be published.
        """
        typed = self._typed | self._written if as_written else self._typed
        found = {name: typed[self._joined.table.place(name, "")] for name in names}
        return {name: Column(name, each.cells, each.levels) for name, each in found.items()}

    def by_role(self) -> Sheet:
        """Give all that describe the samples. Those that steps remove are added with the steps."""
        given, kinds, survival = self._roles.given, self._roles.typed, None
        of = {setting: self.named(names) for setting, names in kinds.items()}
        if given.survival:
            times = list(of[_TIME].values())
            survival, said = read_survival(self._joined, self._samples, times, given.survival)
            survival = replace(survival, adjust_for=list(of[_IN_MODEL].values()))
            self.notes += said
        if wants_all(given):
            spent = [*of[_COVARIATES], *of["input.unit"], *of[_TIME], *self._roles.named[_EVENT]]
            of[_COVARIATES] |= self._rest(_COVARIATES, spent)
        asked = {n for key in (_COVARIATES, _IN_MODEL) for n, kind in kinds[key].items() if kind}
        tested = of[_COVARIATES] | of[_IN_MODEL]
        if coded := [name for name in tested if name not in asked and _coded(tested[name])]:
            self.notes.append(say.numbers_as_groups(coded))
        shown = {role: of[f"input.{role}"] for role in _SHOWN}
        others = of[_OTHERS]
        if self._roles.others is True:
            others = self._rest(_OTHERS, [name for names in shown.values() for name in names])
        sheet = Sheet(**shown, others=others, survival=survival)
        if self._joined.names and sheet == Sheet(others=others):
            self.notes.append(say.unused_columns(self._joined.names))
        return sheet

    def units(self) -> Ints | None:
        """Number each sample's unit, unless no two share one."""
        for name, column in self.named(self._roles.typed["input.unit"]).items():
            if lacking := [s for s, c in zip(self._samples, column.cells, strict=True) if not c]:
                raise CoassignError(
                    f"{called('input.unit')}: the column {name!r} is missing for {some(lacking)}. "
                    "Give a sample without replicates a value of its own."
                )
            numbers = {cell: i for i, cell in enumerate(dict.fromkeys(column.cells))}
            if len(numbers) < len(self._samples):
                self.notes.append(say.units(name, len(numbers)))
                return np.array([numbers[cell] for cell in column.cells])
            self.notes.append(say.idle_unit(name))
        return None

    def _rest(self, setting: str, taken: Collection[str]) -> dict[str, Column]:
        """Give every further column that could tell one group of samples from another."""
        if not self._joined.names:
            raise CoassignError(
                f"{called(setting)} asks for all columns, but there is no sample sheet."
            )
        folded, columns, left_out = set(map(str.casefold, taken)), {}, defaultdict(list)
        for name in dict.fromkeys(self._joined.names):
            if name.casefold() in folded:
                continue
            try:
                known = self._typed.get(self._joined.table.place(name, setting))
                column, said = (known, []) if known else self._joined.typed(name, {setting: None})
            except CoassignError:
                left_out["unreadable (name one to learn why)"].append(name)
                continue
            if reason := _why_useless(column, self._samples, self._written.values()):
                left_out[reason].append(name)
                continue
            columns[name] = column
            # A wide clinical sheet has gaps in most columns, and the tables count them.
            self.notes += [note for note in said if note.name != "missing"]
        role = "covariates" if setting == _COVARIATES else "page's other columns"
        self.notes.append(say.all_columns(role, columns, left_out))
        return columns


def refuse_lone_batches(columns: Mapping[str, Column], samples: Sequence[str]) -> None:
    """Stop where adjusting would take away all that sets a sample apart."""
    for name, column in columns.items():
        sizes = Counter(column.cells)
        alone = [s for s, cell in zip(samples, column.texts, strict=True) if sizes[cell] == 1]
        if alone and column.levels is not None and None not in sizes:
            cure = f"Join each to another batch, or name it in {called('input.exclude_samples')}."
            if 2 * len(alone) > len(samples):
                cure = f"If the column holds amounts, write {{{name}: numeric}}."
            raise CoassignError(
                f"Cannot adjust for {name!r}, which has {count(len(sizes), 'level')} for "
                f"{count(len(samples), 'sample')}. No other sample shares its {name} with "
                f"{some(alone)}, so the effect of that {name} cannot be told from the sample's "
                f"own biology, and its cluster would mean nothing. {cure}"
            )


def _numbered(column: Column) -> Column:
    """Put numbers in place of the units' names, in the same order."""
    digits = len(str(len(column.levels or ())))
    cells = [None if code < 0 else f"unit {code + 1:0{digits}}" for code in column.codes]
    return Column.of_groups(column.name, cells)


def _names_units(column: Column, unit: Column) -> bool:
    """Tell whether each unit has a value of its own, as with a patient's name beside the number."""
    pairs = {pair for pair in zip(column.cells, unit.cells, strict=True) if pair[0] is not None}
    return 2 < len(pairs) == len(dict(pairs)) == len({own for _, own in pairs})


def _why_useless(column: Column, samples: Sequence[str], units: Iterable[Column]) -> str | None:
    present = [cell for cell in column.cells if cell is not None]
    levels = set(present)
    if len(levels) < 2:
        return "constant or empty"
    if column.levels is not None:
        mostly_differ = 2 * len(levels) > len(present) and len(levels) > 2
        names_units = any(_names_units(column, unit) for unit in units)
        return "identifiers or free text" if mostly_differ or names_units else None
    counts_rows = (np.diff(np.sort(column.values)[: len(present)]) == 1).all()
    names_samples = column.texts == list(samples)
    return (
        "identifiers" if counts_rows or names_samples or _IDENTIFIER.search(column.name) else None
    )


def _coded(column: Column) -> bool:
    """With two values, groups and amounts come to the same."""
    return len(column.levels or ()) > 2 and all(map(is_number, column.levels or ()))
