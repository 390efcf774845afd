"""From the files of new samples to their tables and report. One quick job, without Snakemake."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coassign import __version__
from coassign.errors import CoassignError, calling
from coassign.inputs.files import InputFile
from coassign.inputs.tables import read_table
from coassign.notes.record import published
from coassign.report.assigned import AssignedReport
from coassign.store.cohort_layout import cohort_table
from coassign.store.files import drafts_in, read_json, read_rows, write_json, writing_in
from coassign.store.layout import PROVENANCE, REPORT
from coassign.store.publishing import replace_listed
from coassign.store.results import StoredResults, compared, inherited, origin_of
from coassign.store.tables import write_rows
from coassign.study.cohort import OLD_SETTINGS, new_cohort, read_alike
from coassign.workflow.preparing import as_one, checksums

_ASSIGNED, _RECORD = "assigned.tsv", "inputs.json"
_ALIKE = "samples_in layer sample_id exclude_samples missing encoding covariates feature_id long"
_ALIKE += " sample_columns"
_FLAGS = {
    **OLD_SETTINGS,
    **{f"input.{key}": f"--{key.replace('_', '-')}" for key in _ALIKE.split()},
    "input.matrix": "MATRIX",
    "input.sample_sheet": "--samples",
    "features.sheet": "--features",
    "features.symbol": "--symbol",
    "preprocess": "--preprocess",
}


@calling(_FLAGS)
def assign_files(
    folder: Path,
    matrix: Path,
    sheet: Sequence[Path],
    *,
    outdir: Path,
    covariates: Sequence[str],
    features: Path | None,
    symbol: str | None,
    center: bool,
    standardize: bool,
    preprocess: str | None,
    **reading: Any,
) -> list[str]:
    """Assign the samples of a matrix, write their results, and return what to tell the user.

    `reading` has the options of `read_samples`.
    """
    origin = origin_of(results := StoredResults(folder))
    if (outdir / PROVENANCE).exists():
        raise CoassignError(
            f"{outdir} holds an analysis, whose report would be lost. Choose another --outdir."
        )
    old = inherited(results, origin, standardize)
    symbols = (
        read_table(InputFile(features, "features.sheet", reading["encoding"])) if features else None
    )
    new = new_cohort(read_alike(matrix, sheet, old, reading), old, covariates, symbols, symbol)
    sheets = {"sample sheet" + f" {n}" * (n > 1): path for n, path in enumerate(sheet, start=1)}
    files = {"matrix": matrix, **sheets, "feature sheet": features}
    inputs = {
        key: {"name": path.name or ".", "sha256": as_one(checksums(key, path, sheet))}
        for key, path in (files | {"old analysis": folder / PROVENANCE}).items()
        if path
    }
    record: dict[str, Any] = {"coassign": __version__, "inputs": inputs, "layer": reading["layer"]}
    record.update(center=center, standardize=standardize, preprocess=preprocess, symbol=symbol)
    assignment = origin.assign(new, center, standardize, preprocess)
    replaces = _replaces(outdir, record, assignment.samples)
    tables = compared(results, assignment, new)
    notes = list(dict.fromkeys([*new.notes, *assignment.notes]))
    with writing_in(outdir), drafts_in(outdir) as drafts:
        write_json(drafts / _RECORD, record)
        for name, rows in tables.items():
            write_rows(drafts / cohort_table(name), rows)
        report = AssignedReport(drafts, assignment, tables, results.provenance["settings"], inputs)
        report.write(published(notes))
        replace_listed(outdir, drafts)
    return [
        *(f"  {note}" for note in notes if not note.warning),
        " ".join(report.sentences),
        *(str(note) for note in notes if note.warning),
        *["This cohort had been assigned before, and those results were replaced."] * replaces,
        f"Report: {outdir / REPORT}",
    ]


def _replaces(outdir: Path, record: Mapping[str, Any], samples: Sequence[str]) -> bool:
    """Whether the folder holds this cohort's results. It is an error if it holds another's.

    Names alone cannot tell, since two clients may both call their samples 1 to 12.
    """
    if not (outdir / _ASSIGNED).exists():
        return False
    source = ""
    if (outdir / _RECORD).exists():
        then, now = read_json(outdir / _RECORD), set(samples)
        had = {row.get("sample") for row in read_rows(outdir / _ASSIGNED)}
        old, new = (each["inputs"]["matrix"] for each in (then, record))
        is_same_file = old["sha256"] == new["sha256"] and then["layer"] == record["layer"]
        if is_same_file and (had <= now or now <= had):
            return True
        differs = ", which had other content or was read otherwise" * (old["name"] == new["name"])
        source = f", from {old['name']}{differs}"
    raise CoassignError(
        f"{outdir} holds the results of an earlier cohort{source}, and they would be lost. Give "
        "this one its own --outdir, or move or delete that folder."
    )
