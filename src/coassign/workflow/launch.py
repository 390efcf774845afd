"""Run Snakemake on the workflow, and tell the user only what they need."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, BinaryIO, TypeAlias

import click

from coassign.errors import CoassignError
from coassign.settings.models import Settings
from coassign.store.files import write_json, write_text, writing_in
from coassign.store.publishing import refuse_foreign_files
from coassign.workflow.failure import explain_failure
from coassign.workflow.fork_server import correct_benchmarks
from coassign.workflow.paths import snakefile
from coassign.workflow.progress import show_progress

try:
    import fcntl
except ImportError:
    sys.exit(
        "Error: The pipeline needs Linux or macOS. On Windows, install WSL with `wsl --install`, "
        "and then install and run coassign inside it."
    )

Event: TypeAlias = dict[str, Any]

EVERY_TIME = ("fingerprint", "check_settings", "publish")
"""The rules that are forced, since their paths stand for nothing."""
FORESEEN = "COASSIGN_FORESEEN"
"""The variable in which a dry run is told what the checkpoints would find."""
ENTRY = "coassign.smk"
"""The Snakefile that the command writes beside its config."""
_ENTRY_TEXT = """\
# Without a shared file system, Snakemake ships to a job only files below the working directory.
# Through this one, each job takes the workflow from its own installation.
import coassign

include: str(coassign.snakefile())

workflow.default_target = "all"
"""
_PROGRAM_OF = {"slurm": "sbatch", "kubernetes": "git"}
"""What Snakemake needs on this machine for each executor."""


def launch(
    settings: Settings,
    arguments: Sequence[str],
    *,
    cores: str | None,
    executor: str | None,
    verbose: bool,
) -> None:
    """Run Snakemake with these further `arguments`. A failure raises CoassignError."""
    outdir = Path(settings.outdir)
    log = outdir / "logs" / "coassign.log"
    options = _for_executor(executor) if executor else []
    # On a cluster, `all` would be the cores of the machine that only submits the jobs.
    if cores or not executor:
        options += ["--cores", cores or "all"]
    refuse_foreign_files(outdir)
    with writing_in(outdir), locked(outdir):
        options = [*_set_up(settings, log.parent), *options]
        with log.open("wb", buffering=0) as file:
            run = _Run(file, verbose)
            status = run.follow([*options, *arguments], show_progress)
        correct_benchmarks(outdir / "logs")
    if status and run.interrupted:
        raise CoassignError("Interrupted. The same command will continue from the finished jobs.")
    if status:
        cause = explain_failure(run.events, run.last_lines, status, outdir)
        raise CoassignError(f"{cause}\nLog: {log}")


def jobs_due(
    settings: Settings, foreseen: Mapping[str, Any], arguments: Sequence[str]
) -> list[Event]:
    """Give the jobs that Snakemake's own dry run lists. It writes nothing in the output folder."""
    with TemporaryDirectory() as folder:
        run = _Run(BytesIO(), verbose=False)
        options = [*_set_up(settings, Path(folder)), "--dry-run"]
        status = run.follow([*options, *arguments], list, **{FORESEEN: json.dumps(foreseen)})
    if status:
        raise CoassignError(explain_failure(run.events, run.last_lines, status, Path(folder)))
    return [event for event in run.events if event["event"] == "job_info"]


def _set_up(settings: Settings, folder: Path) -> list[str]:
    """Write the config and the Snakefile into a folder, and give the options that name them."""
    write_json(config := folder / "coassign.config.json", settings.as_given())
    write_text(entry := (folder / ENTRY).absolute(), _ENTRY_TEXT)
    # Snakemake hands this path to a job's shell as Python would quote it, which can be wrong.
    if repr(str(entry)) != f"'{entry}'":
        entry = snakefile()
    return [
        *("--snakefile", str(entry)),
        # Or a profile in the working directory would replace ours.
        *("--workflow-profile", str(snakefile().parent / "profiles/default")),
        *("--configfile", str(config.absolute())),
        "--nolock",
    ]


def _for_executor(name: str) -> list[str]:
    """Give the options that add our profile to the site's, which wins where both set an option."""
    if not find_spec(f"snakemake_executor_plugin_{name}"):
        raise CoassignError(
            f"--{name} needs Snakemake's plugin. Install coassign's extra `{name}`."
        )
    if not shutil.which(program := _PROGRAM_OF[name]):
        raise CoassignError(f"--{name} needs {program}, which is not on the PATH here.")
    # Snakemake ignores the variable as soon as any profile is named.
    site = os.environ.get("SNAKEMAKE_PROFILE") or "none"
    theirs = ["--profile", site] * (site != "none")
    return ["--executor", name, "--profile", str(snakefile().parent / "profiles" / name), *theirs]


@contextmanager
def locked(outdir: Path) -> Iterator[None]:
    """Keep other runs out. Snakemake's lock covers a working directory, and outlives a kill."""
    (outdir / "logs").mkdir(parents=True, exist_ok=True)
    with (outdir / "logs" / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CoassignError(
                f"Another run is using {outdir}. Wait for it, or choose another --outdir."
            ) from None
        except OSError:  # Some cluster file systems have no locks.
            click.echo(f"Warning: {outdir} cannot be locked. Start no other run on it.", err=True)
        yield


class _Run:
    def __init__(self, log: BinaryIO, verbose: bool) -> None:
        self._log, self._verbose = log, verbose
        self.events: list[Event] = []
        self.last_lines: deque[str] = deque(maxlen=15)
        self.interrupted = False

    def follow(
        self, arguments: list[str], show: Callable[[Iterable[Event]], object], **variables: str
    ) -> int:
        """Run Snakemake with these further environment variables, and give its exit status."""
        (lifeline, our_end), (events, their_end) = os.pipe(), os.pipe()
        engine = ["-P", "-m", "coassign.workflow.engine", str(lifeline), str(their_end)]
        with (
            os.fdopen(our_end, "wb") as held,
            os.fdopen(events, "rb") as lines,
            subprocess.Popen(
                [sys.executable, *engine, *arguments],
                stdin=subprocess.DEVNULL,  # A forked job needs one, even if ours is closed.
                # A dry run's log comes on standard output.
                stdout=subprocess.DEVNULL if FORESEEN in variables else None,
                stderr=subprocess.PIPE,
                env=os.environ | variables,
                pass_fds=[lifeline, their_end],
            ) as snakemake,
        ):
            os.close(lifeline)
            os.close(their_end)

            def interrupt(*_: object) -> None:
                """The first time, Snakemake may tidy up. The second time, it ends at once."""
                if self.interrupted:
                    held.close()
                self.interrupted = True
                snakemake.send_signal(signal.SIGINT)

            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, interrupt)
            copying = Thread(target=self._copy_output, args=[snakemake.stderr], daemon=True)
            copying.start()
            show(self._recorded(lines))
            copying.join()
        return snakemake.returncode

    def _recorded(self, lines: Iterable[bytes]) -> Iterator[Event]:
        # A kill can cut the last line short.
        for event in (json.loads(line) for line in lines if line.endswith(b"\n")):
            self.events.append(event)
            if not self._verbose:
                yield event

    def _copy_output(self, lines: Iterable[bytes]) -> None:
        for line in lines:
            self.last_lines.append(line.decode(errors="replace").rstrip("\n"))
            # Even on a full disk the pipe must be read, or Snakemake would wait for ever.
            with suppress(OSError):
                if self._verbose:
                    click.echo(self.last_lines[-1], err=True)
                self._log.write(line)
