"""The lines with which a run ends."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from coassign.notes.alerts import sort_warnings
from coassign.notes.record import Note

if TYPE_CHECKING:
    from coassign.verdict.record import Verdict


def answer_lines(verdict: "Verdict", remarks: Iterable[object]) -> Iterator[str]:
    """Give the verdict in words, with these `remarks` under its sentence."""
    yield f"\n{verdict.sentence}"
    if reach := verdict.test.reach:
        yield reach
    yield from map(str, remarks)
    if advice := verdict.own_partitions:
        yield f"{advice.sentence} {advice.reason}"
    if verdict.offer:
        yield verdict.offer


def warning_lines(verdict: "Verdict | None", failures: Iterable[Note]) -> Iterator[str]:
    """Give the methods that failed throughout, and then the verdict's first warnings."""
    yield from (f"Warning: {note.text}" for note in failures)
    if verdict:
        yield from sort_warnings(verdict.warnings).lines()


def place_lines(folder: str, has_report: bool, had_report: bool) -> Iterator[str]:
    """Say where the results are."""
    if had_report and not has_report:
        yield "The last report and its tables were removed. A full run restores them."
    yield f"Report: {folder}/report.html" if has_report else f"Results: {folder}"
