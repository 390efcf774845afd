"""The lines with which a run ends."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from coassign.notes.alerts import sort_warnings
from coassign.notes.record import Note


def answer_lines(verdict: Mapping[str, Any], remarks: Iterable[object]) -> Iterator[str]:
    """Give the content of verdict.json in words, with these `remarks` under its sentence."""
    yield f"\n{verdict['sentence']}"
    if reach := verdict["test"]["reach"]:
        yield reach
    yield from map(str, remarks)
    if advice := verdict.get("own_partitions"):
        yield f"{advice['sentence']} {advice['reason']}"


def warning_lines(verdict: Mapping[str, Any] | None, failures: Iterable[Note]) -> Iterator[str]:
    """Give the methods that failed throughout, and then the verdict's first warnings."""
    yield from (f"Warning: {note.text}" for note in failures)
    if verdict:
        yield from sort_warnings(verdict["warnings"]).lines()


def place_lines(folder: str, has_report: bool, had_report: bool) -> Iterator[str]:
    """Say where the results are."""
    if had_report and not has_report:
        yield "The last report and its tables were removed. A full run restores them."
    yield f"Report: {folder}/report.html" if has_report else f"Results: {folder}"
