"""Call Snakemake and follow its log, in this process or in a fork that ends with the command."""

import gc
import json
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NoReturn, TypeAlias

import psutil

from coassign.workflow import fork_server

Event: TypeAlias = dict[str, Any]
"""The fields of one of Snakemake's log records."""

_SENT = ("event", "msg", "rule_name", "rule_msg", "log", "done", "total", "exception", "plain")
_LONGEST = 2000
"""Of a message. A job's whole command is one, and a pipe keeps only short writes in one piece."""
_BEFORE_EVENT = "\x1e"
"""It parts an event's JSON from the text on standard error, as in RFC 7464."""


def call_snakemake(arguments: list[str], note: Callable[[Event], object]) -> Any:
    """Run Snakemake, and give its exit status. A logger plugin would slow each of its starts."""
    from snakemake.cli import main
    from snakemake.logging import logger

    def noted(record: logging.LogRecord) -> bool:
        note({"event": None, **vars(record), "msg": str(record.msg)[:_LONGEST]})
        return True

    logger.addFilter(noted)
    try:
        main(arguments)
    except SystemExit as stop:
        return stop.code
    finally:
        logger.removeFilter(noted)
        # Python would wait up to a second for the scheduler's next look at its jobs.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()


class Engine:
    """Snakemake in a fork, which need not import again what the command has.

    The command outlives it, to say why it was killed. It outlives no command, and nor do its jobs.
    """

    def __init__(self, arguments: list[str], lock: IO[str], **servers: bool) -> None:
        (lifeline, held), (output, their_end) = os.pipe(), os.pipe()
        self._pid, self.interrupted = os.fork(), False
        if not self._pid:
            lock.close()
            os.dup2(their_end, 2)
            for descriptor in (held, output, their_end):
                os.close(descriptor)
            _become_snakemake(arguments, lifeline, servers)
        os.close(lifeline)
        os.close(their_end)
        self._held, self._output = os.fdopen(held, "wb"), os.fdopen(output, errors="replace")
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)

    def events(self, show: Callable[[str], object]) -> Iterator[Event]:
        """Give the events as they happen, and `show` each line of text between them."""
        for line in self._output:
            text, _, event = line.partition(_BEFORE_EVENT)
            if text:
                show(text)
            with suppress(ValueError):  # There is none, or a kill has cut it short.
                yield json.loads(event)

    def wait(self) -> int:
        """Give the exit status, which is negative after a signal."""
        with self._held, self._output:
            return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def _interrupt(self, *_: object) -> None:
        """The first time, Snakemake may tidy up. The second time, it ends at once."""
        if self.interrupted:
            self._held.close()
        elif not self._held.closed:
            os.kill(self._pid, signal.SIGINT)
        self.interrupted = True


def _become_snakemake(arguments: list[str], lifeline: int, servers: dict[str, bool]) -> NoReturn:
    # A forked job needs a standard input, even if the command's is closed.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.set_inheritable(0, True)
    sys.stdin, sys.argv = os.fdopen(0, closefd=False), ["snakemake", *arguments]
    # Once NumPy is loaded, it is too late to hold BLAS to one thread.
    if "numpy" not in sys.modules:
        fork_server.start(lifeline, **servers)
    threading.Thread(target=_end_with_command, args=[lifeline], daemon=True).start()
    signal.signal(signal.SIGINT, _stop_jobs)
    gc.set_threshold(100_000)  # Importing Snakemake makes many objects and no garbage.
    sys.exit(call_snakemake(arguments, _send))


def _send(event: Event) -> None:
    fields = {key: event[key] for key in _SENT if key in event}
    with suppress(OSError):
        os.write(2, f"{_BEFORE_EVENT}{json.dumps(fields, default=str)}\n".encode())


def _end_with_command(lifeline: int) -> None:
    """Nothing is written to the pipe, so the read ends when the command does, however killed."""
    os.read(lifeline, 1)
    _signal_jobs(signal.SIGKILL)
    signal.raise_signal(signal.SIGKILL)


def _stop_jobs(*_: object) -> None:
    # Ctrl-C arrives twice, from the terminal and from the command, and the second would stop
    # Snakemake from cancelling its cluster jobs.
    signal.signal(signal.SIGINT, lambda *_: None)
    _signal_jobs(signal.SIGTERM)
    raise KeyboardInterrupt


def _signal_jobs(number: int) -> None:
    for job in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            job.send_signal(number)
