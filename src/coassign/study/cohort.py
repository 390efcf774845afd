"""Read new samples as an earlier analysis read its own."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.errors import CoassignError, called
from coassign.inputs.features import FeatureInfo, feature_info
from coassign.inputs.oddities import refuse_or_warn
from coassign.inputs.reading import Reading, read_samples
from coassign.inputs.subsets import Subset
from coassign.inputs.tables import Table
from coassign.notes import files as of_files
from coassign.notes import sheet as of_sheet
from coassign.notes.record import Note
from coassign.preprocess.fitted import NOTHING, Known
from coassign.settings.names import Kind
from coassign.settings.parse import parsed
from coassign.settings.sections import Input
from coassign.settings.study import Long, Survival, kinds_of
from coassign.study.dataset import Sheet
from coassign.study.sheet import Columns, Roles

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

    @property
    def input(self) -> dict[str, Any]:
        """Earlier versions stored fewer settings."""
        return Input.model_validate({"matrix": "old"}).model_dump() | dict(self.stored)


def read_alike(
    matrix: Path, sheet: Sequence[Path], old: Inherited, options: Mapping[str, Any]
) -> Reading:
    """Read new samples' files. `options` go to `read_samples`."""
    reading = _read_alike(matrix, sheet, old.input, options)
    odd = refuse_or_warn(reading.matrix, is_listed=bool(sheet))
    return replace(reading, notes=[*reading.notes, *odd])


def new_cohort(
    reading: Reading,
    inherited: Inherited,
    covariates: Sequence[str],
    features: Table | None,
    symbol: str | None,
) -> NewCohort:
    """Type the sheet's columns that the old analysis or `covariates` names, and find symbols."""
    old = inherited.input
    reading = _kept(reading, old["keep"])
    offered, notes = set(map(str.casefold, reading.sheet.names)), list(reading.notes)

    def there(names: Iterable[str]) -> list[str]:
        return [name for name in names if name.casefold() in offered]

    kinds, unit = kinds_of(old["covariates"]), [old["unit"]] if old["unit"] else []
    if kinds.get("all", "numeric") is None:
        del kinds["all"]
        kinds = dict.fromkeys(inherited.tested) | kinds
    survival = Survival.model_validate(old["survival"]) if old["survival"] else None
    follow_up = [*survival.time, survival.event] if survival else []
    in_model = kinds_of(survival.adjust_for) if survival else {}
    lacking = {*old["classes"], *unit, *kinds, *follow_up, *in_model}
    lacking -= set(there(lacking))
    notes += [of_sheet.lacks_old_columns(sorted(lacking))] * bool(lacking and offered)
    if survival:
        kept = [{name: in_model[name]} if in_model[name] else name for name in there(in_model)]
        survival = survival.model_copy(update={"adjust_for": kept})
    roles = Roles(
        classes=there(old["classes"]),
        unit=there(unit),
        covariates={name: kinds.get(name) for name in [*there(kinds), *covariates]},
        survival=survival if lacking.isdisjoint(follow_up) else None,
        adjust={name: inherited.adjusted[name] for name in there(inherited.adjusted)},
    )
    samples = reading.matrix.samples
    try:
        described = (columns := Columns(reading.sheet, samples, roles)).by_role()
    except CoassignError as error:
        # New patients often have no follow-up yet, and need their clusters all the same.
        columns = Columns(reading.sheet, samples, replace(roles, survival=None))
        described = columns.by_role()
        notes.append(of_sheet.no_survival(str(error)))
    units, known, symbols = columns.units(), Known(columns.named(roles.adjust)), None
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


def _kept(reading: Reading, keep: Mapping[str, Sequence[str]]) -> Reading:
    """Apply the old `keep`, such as a patient's consent, where the new sheet has its columns."""
    offered = set(map(str.casefold, reading.sheet.names))
    if not (keep := {name: each for name, each in keep.items() if name.casefold() in offered}):
        return reading
    part = Subset(keep).choose(reading.sheet, reading.matrix.samples)
    return replace(
        reading,
        matrix=reading.matrix.keep_samples(np.array(part.places)),
        sheet=replace(reading.sheet, rows=[reading.sheet.rows[i] for i in part.places]),
        notes=[*reading.notes, of_sheet.subset(len(part.places), part.left_out, part.rules)],
    )


def _read_alike(
    matrix: Path, sheet: Sequence[Path], old: Mapping[str, Any], options: Mapping[str, Any]
) -> Reading:
    """Use the old analysis's codes for missing, and as much of its layout as the new file has."""
    given = {**options, "missing": [*old["missing"], *options["missing"]]}
    inherited = {key: old.get(key) for key in ("long", "feature_id", "layer")}
    if given.get("long") or given.get("feature_id"):
        inherited = {"layer": inherited["layer"]}
    inherited = {key: value for key, value in inherited.items() if value and not given.get(key)}
    attempts = [keys for n in range(len(inherited), 0, -1) for keys in combinations(inherited, n)]

    def read(keys: Sequence[str]) -> Reading:
        chosen: dict[str, Any] = given | {key: inherited[key] for key in keys}
        chosen["long"] = parsed(Long, chosen["long"]) if chosen.get("long") else None
        reading = read_samples(matrix, sheet, **chosen)
        if "layer" not in inherited or "layer" in keys:
            return reading
        return replace(reading, notes=[*reading.notes, of_files.other_layer(old["layer"])])

    for keys in attempts:
        with suppress(CoassignError):
            return read(keys)
    return read(())
