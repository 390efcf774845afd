"""Read new samples as an earlier analysis read its own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.errors import CoassignError, called
from coassign.inputs.features import FeatureInfo, feature_info
from coassign.inputs.oddities import refuse_or_warn
from coassign.inputs.reading import Reading, read_samples
from coassign.inputs.subsets import SubsetRules
from coassign.inputs.tables import Table
from coassign.notes import files as of_files
from coassign.notes import sheet as of_sheet
from coassign.notes.record import Note
from coassign.preprocess.fitted import NOTHING, Known
from coassign.settings.names import Kind
from coassign.settings.parse import parsed
from coassign.settings.sections import Input
from coassign.settings.study import Long, Range, kinds_of
from coassign.study.dataset import Sheet
from coassign.study.sheet import Columns, Roles, wants_all

_OF_THE_LAYOUT = ("long", "feature_id", "layer", "sample_columns")
_INHERITED = "classes unit keep survival"
_INHERITED += " survival.time survival.event survival.event_value survival.adjust_for"
OLD_SETTINGS = {f"input.{key}": f"the old analysis's {key}" for key in _INHERITED.split()}
"""What messages call the settings that a new cohort takes over."""


@dataclass(frozen=True)
class NewCohort:
    """New samples, with those of the old analysis's columns that their sheet has."""

    reading: Reading
    sheet: Sheet = field(default_factory=Sheet)
    units: Ints | None = None
    known: Known = NOTHING
    """Their own values of whatever the old samples were adjusted for."""
    symbols: FeatureInfo | None = None
    notes: Sequence[Note] = ()


@dataclass(frozen=True)
class Inherited:
    """What the old analysis says of how to take a new cohort."""

    stored: Mapping[str, Any]
    """Its section `input`."""
    adjusted: Mapping[str, Kind]
    tested: Sequence[str]
    """The covariates that it tested, which are all that its `all` stands for in another sheet."""

    @cached_property
    def input(self) -> Input:
        """The settings that are taken over. Earlier versions stored fewer."""
        keys = ("classes", "unit", "keep", "covariates", "survival", "missing", *_OF_THE_LAYOUT)
        taken = {key: self.stored[key] for key in keys if self.stored.get(key)}
        # The units that were chosen are those of the old cohort, and are not stored by name.
        unit, keep = taken.get("unit", "").casefold(), taken.get("keep", {})
        taken["keep"] = {name: each for name, each in keep.items() if name.casefold() != unit}
        return parsed(Input, {"matrix": "old", **taken})


def read_alike(
    matrix: Path, sheet: Sequence[Path], old: Inherited, options: Mapping[str, Any]
) -> Reading:
    """Read new samples' files, with the old codes for missing and what fits of the old layout.

    `options` go to `read_samples`, and come before the old settings.
    """
    given = {**options, "missing": [*old.input.missing, *options["missing"]]}
    given["long"] = parsed(Long, given["long"]) if given.get("long") else None
    keys = _OF_THE_LAYOUT[2:] if given["long"] or given.get("feature_id") else _OF_THE_LAYOUT
    layout = {key: own for key in keys if (own := getattr(old.input, key)) and not given.get(key)}
    # A pattern without a group only lists the old samples, and could leave new ones out.
    if not re.compile(layout.get("sample_columns", "()")).groups:
        del layout["sample_columns"]
    most_first = (p for n in range(len(layout), -1, -1) for p in combinations(layout.items(), n))
    for part in map(dict, most_first):
        try:
            reading = read_samples(matrix, sheet, **given | part)
            break
        except CoassignError:
            if not part:
                raise
    notes = list(reading.notes)
    if "layer" in layout.keys() - part:
        notes.append(of_files.other_layer(layout["layer"]))
    return replace(reading, notes=notes + refuse_or_warn(reading.matrix, is_listed=bool(sheet)))


def new_cohort(
    reading: Reading,
    inherited: Inherited,
    covariates: Sequence[str],
    features: Table | None,
    symbol: str | None,
) -> NewCohort:
    """Type the sheet's columns that the old analysis or `covariates` names, and find symbols."""
    reading = _kept(reading, inherited.input.keep)
    samples, notes = reading.matrix.samples, list(reading.notes)
    given, lacking = _cut_down(reading.sheet.table, inherited, covariates)
    if lacking and reading.sheet.names:
        notes.append(of_sheet.lacks_old_columns(sorted(lacking)))
    adjust = {n: kind for n, kind in inherited.adjusted.items() if reading.sheet.table.has(n)}
    try:
        described = (columns := Columns(reading.sheet, samples, Roles(given, adjust))).by_role()
    except CoassignError as error:
        # New patients often have no follow-up yet, and need their clusters all the same.
        given = given.model_copy(update={"survival": None})
        columns = Columns(reading.sheet, samples, Roles(given, adjust))
        described = columns.by_role()
        notes.append(of_sheet.no_survival(str(error)))
    # Both cohorts number their units from 1, so the numbers must not pass for the same people.
    units, known, symbols = columns.units(), Known(columns.named(adjust, as_written=True)), None
    notes += [note for note in columns.notes if note.name != "unused_columns"]
    if features:
        symbols, said = feature_info(features, reading.matrix.features, symbol)
        notes += said
    elif symbol:
        raise CoassignError(
            f"{called('features.symbol')} names a column of {called('features.sheet')}, which "
            "is not given."
        )
    return NewCohort(reading, described, units, known, symbols, notes)


def _cut_down(table: Table, inherited: Inherited, more: Sequence[str]) -> tuple[Input, set[str]]:
    """Cut the old settings down to the columns that a sheet has, and give those that it lacks."""
    old, lacking = inherited.input, set[str]()

    def there(columns: Sequence[Any]) -> list[Any]:
        lacking.update(name for name in kinds_of(columns) if not table.has(name))
        return [column for column in columns if lacking.isdisjoint(kinds_of([column]))]

    listed = [column for column in old.covariates if column != "all"]
    kept: dict[str, Any] = {
        "classes": there(old.classes),
        "unit": old.unit if old.unit and there([old.unit]) else None,
        "covariates": [*there([*inherited.tested, *listed] if wants_all(old) else listed), *more],
    }
    if survival := old.survival:
        in_model, needed = there(survival.adjust_for), [*survival.time, survival.event]
        if there(needed) == needed:
            kept["survival"] = survival.model_copy(update={"adjust_for": in_model})
    return Input.model_construct(**kept), lacking


def _kept(reading: Reading, keep: Mapping[str, Sequence[str] | Range]) -> Reading:
    """Apply the old `keep`, such as a patient's consent, where the new sheet has its columns."""
    if not (keep := {name: each for name, each in keep.items() if reading.sheet.table.has(name)}):
        return reading
    part = SubsetRules(keep).choose(reading.sheet, reading.matrix.samples)
    return replace(
        reading,
        matrix=reading.matrix.keep_samples(np.array(part.places)),
        sheet=replace(reading.sheet, rows=[reading.sheet.rows[i] for i in part.places]),
        notes=[*reading.notes, of_sheet.subset(len(part.places), part.left_out, part.rules)],
    )
