"""Snakemake as `coassign run` starts it: it takes its jobs with it, and never outlives the command.

The first two arguments are pipes' descriptors, and the rest are Snakemake's.
"""

import gc
import json
import logging
import os
import runpy
import signal
import sys
import threading
from contextlib import suppress

import psutil

from coassign.workflow import fork_server
from coassign.workflow.script import exit_quickly

_FIELDS = {"event", "rule_name", "rule_msg", "output", "log", "benchmark", "shellcmd"}
_FIELDS |= {"done", "total", "exception", "plain"}


class _Events(logging.Handler):
    """Pass the fields of Snakemake's log records to the command, as lines of JSON.

    A logger plugin gets the same records, but would slow every start of Snakemake.
    """

    def __init__(self, pipe: int) -> None:
        super().__init__()
        self._pipe = os.fdopen(pipe, "w", buffering=1)

    def emit(self, record: logging.LogRecord) -> None:
        # Before Snakemake has its own handlers, this one's presence would swallow its errors.
        if record.levelno >= logging.WARNING and not logging.getLogger(record.name).handlers:
            print(self.format(record), file=sys.stderr)
        fields = {key: value for key, value in vars(record).items() if key in _FIELDS}
        if str(record.msg).startswith("Creating conda environment"):
            fields["event"] = "conda"
        if "event" in fields:
            with suppress(OSError):
                self._pipe.write(
                    json.dumps(fields | {"message": str(record.msg)}, default=str) + "\n"
                )


def _signal_jobs(number: int) -> None:
    for job in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            job.send_signal(number)


def _end_with_command(lifeline: int) -> None:
    """Nothing is written to the pipe, so the read ends when the command does, however killed."""
    os.read(lifeline, 1)
    _signal_jobs(signal.SIGKILL)
    signal.raise_signal(signal.SIGKILL)


def _interrupt(*_: object) -> None:
    # Ctrl-C arrives twice, from the terminal and from the command, and the second would stop
    # Snakemake from cancelling its cluster jobs.
    signal.signal(signal.SIGINT, lambda *_: None)
    _signal_jobs(signal.SIGTERM)
    raise KeyboardInterrupt


def _cancel_timers() -> None:
    """Python would wait up to a second for the scheduler's next look at its jobs."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


if __name__ == "__main__":
    lifeline, events = int(sys.argv.pop(1)), int(sys.argv.pop(1))
    if "--dry-run" not in sys.argv:
        fork_server.start(lifeline, events)
    threading.Thread(target=_end_with_command, args=[lifeline], daemon=True).start()
    # Snakemake clears the handlers of its own logger, which is below this one.
    logging.getLogger("snakemake").addHandler(_Events(events))
    signal.signal(signal.SIGINT, _interrupt)
    exit_quickly()
    # Importing Snakemake makes many objects and no garbage.
    gc.set_threshold(100_000)
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    finally:
        _cancel_timers()
