"""Replace the published results with the finished work, and say what they are."""

from pathlib import Path

from coassign.changes.answers import since_last
from coassign.changes.naming import Naming
from coassign.clustering.failures import failed_throughout, warn_or_refuse
from coassign.notes.closing import answer_lines, place_lines, warning_lines
from coassign.store.files import drafts_in, read_json, read_rows, write_json, writing_in
from coassign.store.layout import ASSIGNMENTS, FORMAT_VERSION, MULTIQC, REPORT, SOFTWARE, VERDICT
from coassign.store.multiqc import multiqc_content
from coassign.store.publishing import finals_in, publish
from coassign.store.verdicts import read_verdict
from coassign.workflow.digests import software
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
    failures = list(warn_or_refuse(failed, methods))
    said: list[str] = []
    if verdict := read_verdict(finals[VERDICT]) if VERDICT in finals else None:
        last = Path(spec["last_results"])
        naming = Naming(finals[ASSIGNMENTS], spec["config"], last)
        naming.check()
        changes = since_last(last, finals, found["settings"])
        said += answer_lines(verdict, [*changes, *record["groups"], *naming.notes()])
    said += warning_lines(verdict, failures)
    said += place_lines(spec["shown_as"], REPORT in finals, had_report=(outdir / REPORT).exists())
    with writing_in(outdir), drafts_in(checked.parent) as drafts:
        finals[SOFTWARE] = drafts / SOFTWARE
        finals[SOFTWARE].write_text(as_requirements(provenance["environment"]), "utf-8")
        if verdict:
            finals[MULTIQC] = drafts / "content"
            write_json(finals[MULTIQC], multiqc_content(verdict, provenance))
        publish(outdir, finals, spec["target"], provenance)
    print(*said, sep="\n")


def _rows(table: Path | None) -> list[dict[str, str]]:
    return read_rows(table) if table else []


if __name__ == "__main__":
    run(main)
