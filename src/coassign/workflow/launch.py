"""Run Snakemake on the workflow, and tell the user only what they need."""

import os
import shutil
import sys
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import click

from coassign.errors import CoassignError
from coassign.settings.models import Settings
from coassign.store.files import write_json, write_text, writing_in
from coassign.store.publishing import refuse_foreign_files
from coassign.workflow.engine import Engine, Event, call_snakemake
from coassign.workflow.failure import explain_failure
from coassign.workflow.fork_server import correct_benchmarks
from coassign.workflow.paths import snakefile
from coassign.workflow.progress import with_progress

try:
    import fcntl
except ImportError:
    sys.exit(
        "Error: The pipeline needs Linux or macOS. On Windows, install WSL with `wsl --install`, "
        "and then install and run coassign inside it."
    )

EVERY_TIME = ("fingerprint", "check_settings", "publish")
"""The rules that are forced, since their paths stand for nothing."""
FORESEEN = "_foreseen"
"""The key of the config in which a dry run is told what the checkpoints would find."""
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
    presents_here = not (executor or {"verdict", "coclustering"} & set(arguments))
    has_sheet = bool(settings.input.sample_sheet)
    last_lines: deque[str] = deque(maxlen=15)
    with writing_in(outdir), locked(outdir) as lock:
        options = [*_set_up(settings.as_given(), log.parent), *options, *arguments]
        engine = Engine(
            options, lock, for_report=presents_here, for_sheet=presents_here and has_sheet
        )
        with log.open("wb", buffering=0) as file:

            def show(line: str) -> None:
                last_lines.append(line.rstrip("\n"))
                # Even on a full disk the pipe must be read, or Snakemake would wait for ever.
                with suppress(OSError):
                    if verbose:
                        click.echo(last_lines[-1], err=True)
                    file.write(line.encode())

            events = list(engine.events(show) if verbose else with_progress(engine.events(show)))
        status = engine.wait()
        correct_benchmarks(outdir / "logs")
    if status and engine.interrupted:
        raise CoassignError("Interrupted. The same command will continue from the finished jobs.")
    if status:
        raise CoassignError(f"{explain_failure(events, last_lines, status, outdir)}\nLog: {log}")


def jobs_due(settings: Settings, facts: Mapping[str, Any], arguments: Sequence[str]) -> list[Event]:
    """Give the jobs of Snakemake's dry run, on a dataset with these facts. It writes no result."""
    events: list[Event] = []
    with TemporaryDirectory() as folder, redirect_stdout(said := StringIO()), redirect_stderr(said):
        options = _set_up(settings.as_given() | {FORESEEN: facts}, Path(folder))
        # In a thread, it neither meets the caller's event loop nor takes over its signals.
        with ThreadPoolExecutor() as pool:
            done = pool.submit(call_snakemake, [*options, "--dry-run", *arguments], events.append)
        if status := done.result():
            last_lines = said.getvalue().splitlines()[-15:]
            raise CoassignError(explain_failure(events, last_lines, status, Path(folder)))
    return [event for event in events if event["event"] == "job_info"]


def _set_up(given: Mapping[str, Any], folder: Path) -> list[str]:
    """Write the config and the Snakefile into a folder, and give the options that name them."""
    write_json(config := folder / "coassign.config.json", given)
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
def locked(outdir: Path) -> Iterator[IO[str]]:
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
        yield lock
