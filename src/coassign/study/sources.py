"""Read the files that the settings name. `paths` has each where it lies now, by its setting."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from coassign.arrays import Matrix
from coassign.errors import CoassignError, some
from coassign.inputs.columns import JoinedSheet
from coassign.inputs.feature_columns import are_places, on_sex_chromosomes, with_values
from coassign.inputs.features import FeatureIndex, FeatureInfo, FeatureSheet
from coassign.inputs.files import InputFile
from coassign.inputs.imported import ImportedRuns, read_runs
from coassign.inputs.reading import Reading, read_samples
from coassign.inputs.sheet import join, read_sheet
from coassign.inputs.subsets import SubsetRules
from coassign.inputs.tables import read_table
from coassign.inputs.vocabulary import feature_kind
from coassign.notes.record import Note
from coassign.preprocess.diagnosis import diagnose
from coassign.preprocess.fitted import Known
from coassign.preprocess.survey import survey
from coassign.settings.fields import as_list
from coassign.settings.models import Settings
from coassign.settings.parse import sheets_among
from coassign.settings.sections import Input
from coassign.settings.study import FeatureList
from coassign.study.cells import Cells
from coassign.study.sheet import Roles
from coassign.study.views import in_view

Paths = Mapping[str, Path]


def read_views(settings: Settings, paths: Paths, roles: Roles) -> dict[str, Reading]:
    """Read each view, joined to the sheet. A single matrix has the empty name."""
    given, found = settings.input, {}
    subset = SubsetRules(given.keep, given.within, paths.get("input.within"), given.unit)
    for name in given.views or [""]:
        view = given.views.get(name) or given
        with in_view(name):
            found[name] = read_samples(
                paths[f"input.views.{name}.matrix" if name else "input.matrix"],
                sheets_among(paths),
                samples_in=view.samples_in or given.samples_in,
                encoding=given.encoding,
                exclude_samples=given.exclude_samples,
                sample_id=given.sample_id,
                sample_columns=view.sample_columns or given.sample_columns,
                feature_id=view.feature_id,
                long=view.long,
                keeps_controls="controls" in settings.features.keep,
                wanted=roles.named,
                layer=view.layer,
                missing=list(dict.fromkeys([*given.missing, *view.missing])),
                subset=subset if given.keep or given.within else None,
                may_lack_excluded=bool(name),
            )
    if absent := set(given.exclude_samples).intersection(*(r.not_excluded for r in found.values())):
        raise CoassignError(f"input.exclude_samples: no view has {some(sorted(absent))}.")
    if given.views and not given.sample_sheet and any(roles.named.values()):
        raise CoassignError("With input.views, the samples' columns come from input.sample_sheet.")
    return found


def read_imported(
    given: Input, paths: Paths, samples: list[str] | None = None, left_out: Sequence[str] = ()
) -> ImportedRuns:
    """Read the user's own runs, if any. Without `samples`, their columns are the samples."""
    if not given.runs:
        return ImportedRuns([], {}, [])
    return read_runs(
        paths["input.runs"],
        samples,
        encoding=given.encoding,
        exclude_samples=[*given.exclude_samples, *left_out],
        unassigned=given.unassigned,
    )


def without_matrix(given: Input, paths: Paths, samples: list[str]) -> Reading:
    """Give the samples of imported runs, joined to the sheet, as a matrix with no features."""
    empty = Matrix(np.empty((len(samples), 0)), samples, [])
    if not (sheets := sheets_among(paths)):
        return Reading(empty, layout="none")
    sheet = read_sheet(sheets, given.encoding, as_list(given.sample_id or []), [samples])
    table, rows = join(sheet, samples, given.exclude_samples)
    return Reading(empty, JoinedSheet(table, rows), table.notes, "none")


def read_features(
    settings: Settings, paths: Paths, readings: Collection[Reading], cells: Cells | None
) -> tuple[FeatureInfo, Known, list[Note]]:
    """Give the features' symbols, and those that `features.keep` and `features.drop` match."""
    wanted, encoding = settings.features, settings.input.encoding
    names = [name for each in readings for name in each.matrix.features]
    controls = [name for each in readings for name in each.controls]
    lists = {"features.keep": wanted.keep, "features.drop": wanted.drop}
    items = [*wanted.keep, *wanted.drop]
    of_dna = [each.matrix.features for each in readings if "sex" in items and _measures_dna(each)]
    info: FeatureInfo = {}
    notes: list[Note] = []
    sheet = None
    if wanted.sheet:
        file = InputFile(paths["features.sheet"], "features.sheet", encoding)
        sheet = FeatureSheet(
            read_table(file), cells.genes.genes if cells and cells.genes else names
        )
        selects = bool(of_dna) or not all(isinstance(item, str) for item in items)
        info, notes = sheet.info(wanted.symbol, must_name=not selects)
    else:
        besides = [cells.beside] if cells else [each.beside() for each in readings]
        info = {gene: {"symbol": name} for each in besides for gene, name in each.symbols.items()}
    index = FeatureIndex(names if items else [], info)

    def matches(key: str, place: int, item: FeatureList) -> list[tuple[set[str], Note]]:
        if not isinstance(item, str):
            assert sheet, "The settings ask for a sheet."
            return [with_values(sheet, item, key)]
        if path := paths.get(f"{key}[{place}]"):
            return [index.listed(InputFile(path, key, encoding), key)]
        if item != "sex" or not of_dna:
            return [index.listed(item, key, controls)]
        placed = [on_sex_chromosomes(features, sheet, key) for features in of_dna]
        has_genes = len(of_dna) < len(readings) and index.built_in(item)
        return [*placed, index.listed(item, key)] if has_genes else placed

    found = {key: set[str]() for key in lists}
    for key in lists:
        for place, item in enumerate(lists[key], start=1):
            for own, note in matches(key, place, item):
                found[key] |= own
                notes.append(note)
    return info, Known(keep=found["features.keep"], drop=found["features.drop"]), notes


def _measures_dna(reading: Reading) -> bool:
    """Tell methylation, chromatin and genotypes from expression, by the names or the values."""
    matrix = reading.matrix
    if feature_kind(matrix.features) == "CpG" or are_places(matrix.features):
        return True
    has_values = isinstance(matrix, Matrix) and bool((matrix.values > 0).any())
    return has_values and diagnose(survey(matrix), reading).kind == "beta"
