"""Replace the published results with the finished work, and say what they are."""

from pathlib import Path

from coassign.clustering.failures import failed_throughout, warn_or_refuse
from coassign.notes.alerts import sort_warnings
from coassign.store.files import (
    drafts_in,
    read_json,
    read_rows,
    write_json,
    writing_in,
)
from coassign.store.layout import ASSIGNMENTS, FORMAT_VERSION, MULTIQC, SOFTWARE, VERDICT
from coassign.store.multiqc import multiqc_content
from coassign.store.publishing import finals_in, publish
from coassign.workflow.digests import software
from coassign.workflow.naming import Naming
from coassign.workflow.pins import as_requirements, environment
from coassign.workflow.script import Folder, Spec, run

_OF_FITS = ("consensus", "failures")


def main(spec: Spec, checked: Path, sources: list[Folder]) -> None:
    record, outdir = read_json(checked), Path(spec["outdir"])
    found = record["provenance"]
    provenance = {"format_version": FORMAT_VERSION, **found, "software": software()}
    provenance["environment"] = environment()
    finals = finals_in(sources, spec["target"])
    failed = failed_throughout(*(_rows(finals.get(f"tables/{name}.tsv")) for name in _OF_FITS))
    methods = [each["name"] for each in found["settings"]["methods"]]
    warnings = [f"Warning: {note.text}" for note in warn_or_refuse(failed, methods)]
    verdict = read_json(finals[VERDICT]) if VERDICT in finals else None
    naming = None
    if verdict:
        naming = Naming(finals[ASSIGNMENTS], spec["config"], Path(spec["last_results"]))
        naming.check()
    had_report = (outdir / "report.html").exists()
    with writing_in(outdir), drafts_in(checked.parent) as drafts:
        finals[SOFTWARE] = drafts / SOFTWARE
        finals[SOFTWARE].write_text(as_requirements(provenance["environment"]), "utf-8")
        if verdict:
            finals[MULTIQC] = drafts / "content"
            write_json(finals[MULTIQC], multiqc_content(verdict, provenance))
        publish(outdir, finals, spec["target"], provenance)
    if verdict and naming:
        answer = filter(None, [verdict["sentence"], verdict["test"]["reach"]])
        print("", *answer, *record["groups"], *naming.notes(), sep="\n")
        if advice := verdict.get("own_partitions"):
            print(advice["sentence"], advice["reason"])
        warnings += sort_warnings(verdict["warnings"]).lines()
    for warning in warnings:
        print(warning)
    if had_report and "report.html" not in finals:
        print("The last report and its tables were removed. A full run restores them.")
    shown = spec["shown_as"]
    print(f"Report: {shown}/report.html" if "report.html" in finals else f"Results: {shown}")


def _rows(table: Path | None) -> list[dict[str, str]]:
    return read_rows(table) if table else []


if __name__ == "__main__":
    run(main)
