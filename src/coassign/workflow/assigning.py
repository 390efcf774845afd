"""From the files of new samples to their tables and report. One quick job, without Snakemake."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from coassign import __version__
from coassign.errors import CoassignError, calling
from coassign.notes.record import published
from coassign.profiling.tables import sheet_tables
from coassign.report.assigned import render_assigned, sentences, write_assigned_workbook
from coassign.settings.names import Kind
from coassign.store.files import (
    checksum,
    drafts_in,
    read_json,
    read_rows,
    write_json,
    write_text,
    writing_in,
)
from coassign.store.layout import PROVENANCE, REPORT
from coassign.store.publishing import replace_listed
from coassign.store.results import assignment_of, check_assignable, load
from coassign.store.tables import write_rows, write_tables
from coassign.study.cohort import OLD_SETTINGS, read_cohort
from coassign.study.sources import source
from coassign.transfer.batches import adjusted_for

_ASSIGNED, _RECORD = "assigned.tsv", "inputs.json"
_ALIKE = "samples_in layer sample_id exclude_samples missing encoding covariates feature_id long"
_FLAGS = {
    **OLD_SETTINGS,
    **{f"input.{key}": f"--{key.replace('_', '-')}" for key in _ALIKE.split()},
    "input.matrix": "MATRIX",
    "input.sample_sheet": "--samples",
}


@calling(_FLAGS)
def assign_files(
    folder: Path, matrix: Path, sheet: Sequence[Path], outdir: Path, center: bool, **reading: Any
) -> list[str]:
    """Assign the samples of a matrix, write their results, and return what to tell the user.

    `reading` has `covariates`, and the options of `read_samples`.
    """
    check_assignable(results := load(folder))
    settings, covariates = results.provenance["settings"], reading.pop("covariates")
    if (outdir / PROVENANCE).exists():
        raise CoassignError(
            f"{outdir} holds an analysis, whose report would be lost. Choose another --outdir."
        )
    levels = adjusted_for(results.fitted_steps or ())
    kinds: dict[str, Kind] = {
        name: "categorical" if isinstance(each, list) else "numeric"
        for name, each in levels.items()
    }
    new = read_cohort(matrix, sheet, settings["input"], kinds, covariates, **reading)
    files = {"matrix": (matrix, new.reading.files)}
    for place, path in enumerate(sheet, start=1):
        files["sample sheet" + f" {place}" * (place > 1)] = path, [path]
    files["old analysis"] = folder / PROVENANCE, [folder / PROVENANCE]
    inputs = {key: asdict(source(*each, checksum)) for key, each in files.items()}
    record = {
        "coassign": __version__,
        "inputs": inputs,
        "layer": reading["layer"],
        "center": center,
    }
    assignment = assignment_of(results, new.reading.matrix, new.known, center)
    replaces = _replaces(outdir, record, assignment.samples)
    replication = assignment.replication(new.units, settings["verdict"]["level"], settings["seed"])
    notes = list(dict.fromkeys([*new.notes, *assignment.notes]))
    answer = assignment.new_answer
    with writing_in(outdir), drafts_in(outdir) as drafts:
        write_json(drafts / _RECORD, record)
        write_rows(drafts / _ASSIGNED, list(assignment.rows()))
        write_rows(drafts / "replication.tsv", replication)
        if answer.levels:
            write_tables(
                drafts / "tables", sheet_tables(answer, new.sheet, new.units, settings["seed"])
            )
        found = drafts, assignment, replication
        write_text(drafts / REPORT, render_assigned(*found, settings, published(notes), inputs))
        write_assigned_workbook(*found, settings["report"]["title"], inputs)
        replace_listed(outdir, drafts)
    return [
        *(f"  {note}" for note in notes if not note.warning),
        " ".join(sentences(assignment, replication)),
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
