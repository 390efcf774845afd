"""Find, from Snakemake's events, why a run failed."""

import errno
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from coassign.errors import OUT_OF_MEMORY, tells_of_no_memory
from coassign.workflow.script import ERROR_MARK

_SEE_THE_LOGS = "For further error details"
# How Snakemake's executors wrap what the submitting command said, where they pass it on.
_REFUSAL = re.compile(
    r"sbatch failed\. The error message was '(.*)'\.\s+sbatch call:"
    r"|[Jj]ob submission failed with exception: (.*)"
    r"|failed array sbatch submission|Error submitting jobscript",
    re.DOTALL,
)
# A job's state, or a line of its log: a job whose step was killed has the plain state FAILED.
_LIMITS = (
    (re.compile("'TIMEOUT'|DUE TO TIME LIMIT"), "ran out of time", "runtime=MINUTES"),
    (
        re.compile("'OUT_OF_MEMORY'|oom.kill event|Out Of Memory|[Ee]xceeded (job )?memory limit"),
        "ran out of memory",
        "mem_mb=MEGABYTES",
    ),
)


def explain_failure(
    events: Sequence[Mapping[str, Any]], last_lines: Sequence[str], status: int, outdir: Path
) -> str:
    """Say why Snakemake failed. Where no event tells, quote the `last_lines` of its output."""
    cause = _no_room(outdir) or _cause(events, status)
    if not cause and tells_of_no_memory("\n".join(last_lines)):
        cause = OUT_OF_MEMORY
    notes = [event["msg"] for event in events if event["event"] == "note"]
    lines = [cause] if cause else ["Snakemake stopped. Its output ends:", *last_lines]
    return "\n".join([*lines, *notes])


def marked_in(logs: Iterable[str]) -> str | None:
    """Give the message that a script left for the user in any of these logs."""
    lines = (line for log in logs for line in _lines(log) if line.startswith(ERROR_MARK))
    return next((line.removeprefix(ERROR_MARK) for line in lines), None)


def _no_room(outdir: Path) -> str | None:
    """Say if a disk is full. That can spoil the logs, so it is found by writing to it."""
    for folder in (outdir, Path()):
        try:
            with TemporaryFile(dir=folder) as file:
                file.write(bytes(2**20))
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                where = f"for {outdir} and in the working directory"
                return f"{error.strerror}. Make room {where}, and run again."
    return None


def _cause(events: Sequence[Mapping[str, Any]], status: int) -> str | None:
    if status < 0:
        return f"Snakemake was killed by signal {-status}, perhaps for lack of memory. Run again."
    # An earlier failure may have been retried, and have succeeded.
    for event in reversed(events):
        if "plain" in event:
            return event["plain"]
        if event["event"] == "job_error":
            return _job_cause(event)
        if event.get("exception") == "MissingRuleException":
            return (
                "No rule makes what was asked for. The targets are all, verdict and coclustering."
            )
    return None


def _job_cause(job: Mapping[str, Any]) -> str:
    """Say why a job failed. Its first log is its own, and any others are the scheduler's."""
    rule, told = job["rule_name"], (job["rule_msg"] or "").partition(_SEE_THE_LOGS)[0].strip()
    if refusal := _REFUSAL.search(told):
        return f"The cluster refused the step {rule}:\n{(refusal[1] or refusal[2] or told).strip()}"
    if said := marked_in(job["log"]):
        return said
    if not job["log"]:
        return f"The step {rule} failed. It has no log of its own, so look in Snakemake's."
    own, *others = [_lines(path) for path in job["log"]]
    of_scheduler = list(chain(*others))
    for words, cause, resource in _LIMITS:
        if found := next(filter(words.search, [*of_scheduler, told]), None):
            return (
                f"Slurm stopped the step {rule}, because it {cause}:\n{found}\n"
                f"Ask for more, with: -- --set-resources {rule}:{resource}"
            )
    # A job can run out while it loads its libraries, or inside one that ends it on the spot.
    if any(map(tells_of_no_memory, [*own, *of_scheduler])):
        return f"{OUT_OF_MEMORY} The step was {rule}."
    if own:
        return f"The step {rule} failed: {own[-1]}" + f"\n{told}" * bool(others and told)
    if others:
        ending = ["Its log ends:", *of_scheduler[-5:]] * bool(of_scheduler)
        return "\n".join([f"The step {rule} failed on the cluster. {told}", *ending])
    return f"The step {rule} ended without a message. It may have run out of memory."


def _lines(log: str) -> list[str]:
    with suppress(OSError):
        return list(
            filter(None, map(str.strip, Path(log).read_text("utf-8", "replace").split("\n")))
        )
    return []
