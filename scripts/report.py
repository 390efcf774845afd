"""Write the self-contained page, and the workbook."""

from pathlib import Path

from coassign.report.outcome import presenting
from coassign.report.page import render
from coassign.report.workbook import write_workbook
from coassign.store.files import write_text
from coassign.store.folders import atomic_folder
from coassign.store.layout import REPORT, WORKBOOK
from coassign.workers import in_forks
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec,
    annotation: Folder,
    tables: Folder,
    verdict: list[Folder],
    figures: Folder,
    output: Path,
    threads: int,
) -> None:
    report = spec["settings"]["report"]
    with (
        presenting(annotation, tables, verdict, report["clusters"]) as outcome,
        atomic_folder(output) as folder,
    ):
        title, byline = report["title"], report["byline"]
        tasks = [
            lambda: write_text(folder / REPORT, render(outcome, spec, figures)),
            lambda: write_workbook(folder / WORKBOOK, outcome, title, byline),
        ]
        in_forks(tasks, threads)


if __name__ == "__main__":
    run(main)
