"""Bind the rules to the plan. No other module, and no rule, touches Snakemake's objects."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from uuid import uuid4

from snakemake.io import ancient, directory, local, report
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from coassign.errors import CoassignError
from coassign.report import catalogue
from coassign.settings.names import VARIANT_DIGITS
from coassign.settings.parse import check_input_files, input_files, parse_settings
from coassign.store.files import read_sealed, unsealed
from coassign.store.layout import TABLE_FOLDER, VERDICT, published_files
from coassign.workflow import resources
from coassign.workflow.addresses import Facts, Job
from coassign.workflow.failure import marked_in
from coassign.workflow.memory import usable_megabytes
from coassign.workflow.paths import ALIASES, for_snakemake, refuse_lost_characters, unaliased
from coassign.workflow.pins import use_pins
from coassign.workflow.plan import Plan, reading
from coassign.workflow.rules import RULES, work_path
from coassign.workflow.script import marked
from coassign.workflow.storage import OutputFolder, top_names

# With several threads, BLAS rounds differently, and that could reach a label.
_ONE_THREAD = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
# Before any run, `--rulegraph` and `--dag` show the jobs of a study of this size.
_STAND_IN = {
    "key": "0" * 16,
    "facts": vars(Facts(1000, 1000, 1000, "0" * 16, "0" * 16, ["0" * VARIANT_DIGITS])),
}


def example_config(workflow: Any, config: dict[str, Any]) -> str | None:
    """Give the example's config, where a checkout is run without any other."""
    example = Path(str(workflow.current_basedir), "config/config.yaml")
    is_wanted = "input" not in config and not workflow.overwrite_configfiles
    return str(example) if is_wanted and example.exists() else None


@cache
def _shared(rules: Any) -> tuple[str, list[Any]]:
    """Give a new name for the checkpoints' outputs, and a list for their namespaces.

    Each `use rule` statement of an importing workflow reads the Snakefile again, with the same
    `rules` but other `checkpoints`. The new name makes the checkpoints run each time.
    """
    return f"{uuid4().hex}.json", []


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (CoassignError, OSError) as error:
        logger.error(marked(error), extra={"event": "error", "plain": str(error)})
        sys.exit(1)  # Snakemake would follow any other exception with a traceback.


class Binding:
    """The paths, settings and requests that the rules declare.

    Snakemake passes arguments by their names. A function that takes `input` is left out of its
    own check for changes, which the addresses replace.
    """

    def __init__(self, workflow: Any, config: dict[str, Any], rules: Any, checkpoints: Any) -> None:
        self._workflow, self._rules = workflow, rules
        name, self._checkpoints = _shared(rules)
        self._checkpoints.append(checkpoints)
        storage = workflow.storage_settings
        self.on_storage = on_storage = bool(storage and storage.default_storage_provider)
        is_imported = Path(workflow.main_snakefile).parent != Path(str(workflow.current_basedir))
        with _plain_errors():
            self._settings = settings = parse_settings(config)
            # An importing workflow may have yet to make the inputs, and a cluster job needs none.
            if not (on_storage or is_imported or workflow.remote_exec):
                check_input_files(settings)
            if on_storage:
                refuse_lost_characters(storage.default_storage_prefix or "", "The storage prefix")
            self.outdir = for_snakemake(settings.outdir, "outdir", on_storage)
            files = input_files(settings).items()
            self.files = [ancient(for_snakemake(path, key, on_storage)) for key, path in files]
            is_pinned = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
            self._python = use_pins() if is_pinned else [sys.executable]
            self._flags = ["--pinned"] * is_pinned
        if not is_imported:
            _limit_memory(workflow)
        self._has_matrix = settings.input.has_values
        self._plan = cache(lambda facts: Plan(settings, facts))
        self.fingerprint = self.outdir / "logs/fingerprints" / name
        self.checked = self.outdir / "logs/checks" / name
        # Snakemake skips a missing file while those made from it look current. Our profile forces
        # `fingerprint` even so. An importing workflow lacks it, and gets an input that is new.
        self.started = []
        if is_imported:
            ALIASES.mkdir(parents=True, exist_ok=True)
            self._stamp = NamedTemporaryFile(prefix="started-", dir=ALIASES)  # noqa: SIM115
            self.started = [local(os.path.relpath(self._stamp.name))]

    def work(self, rule: str, address: str = "{address}", **shown: Any) -> Any:
        """Give a job's output. With `shown`, `snakemake --report` shows the files in it."""
        path = self._path(rule, address)
        if path.suffix:
            return path
        return report(directory(path), **shown) if shown else directory(path)

    def drawn(self, rule: str) -> Any:
        """Give the output of a job that draws figures."""
        return self.work(
            rule,
            patterns=["figures/{figure}.png"],
            caption="../report/figure.rst",
            category=lambda wildcards: catalogue.caption(wildcards.figure).category,
            labels=lambda wildcards: {"figure": catalogue.full_title(wildcards.figure)},
        )

    def log(self, rule: str, address: str = "{address}", suffix: str = ".log") -> Path:
        """Give the path of a job's log."""
        return self.outdir / "logs" / RULES[rule].name / f"{address}{suffix}"

    def benchmark(self, rule: str, address: str = "{address}") -> Path:
        """Give the path of the record of a job's time and memory."""
        return self.log(rule, address, ".benchmark.tsv")

    def done(self, target: str) -> Path:
        """Give the file that marks a target as published."""
        return self.log("publish", target, ".done")

    def uploaded(self, target: str) -> list[Any]:
        """Give the outputs of `publish`. On disk it has none, as Snakemake would delete them."""
        names = top_names(target, self._has_matrix) * self.on_storage
        return [self.outdir / n if "." in n else directory(self.outdir / n) for n in names]

    def published_names(self) -> str:
        """Give a pattern for the files that another rule may ask for."""
        return "|".join(map(re.escape, published_files("all", self._has_matrix)))

    def made_by(self, *rules: str) -> Callable[..., list[Any]]:
        """Give the outputs of these rules that the plan says a job needs."""
        makers = {RULES[rule].name for rule in rules}
        return lambda wildcards: self._outputs(
            job for job in self._job(wildcards).needs if job.rule in makers
        )

    def dataset(self, wildcards: Any) -> Any:
        """Give the output of `prepare`. A job on a cluster never takes it, nor knows its key."""
        is_known = self._workflow.is_main_process
        return self._path("prepare", self._found_by("fingerprint")["key"]) if is_known else []

    def finals(self, wildcards: Any) -> list[Any]:
        """Give the folders to publish, unless a job would not fit this machine's memory."""
        workflow, plan, target = self._workflow, self._current_plan(), self._target()
        if workflow.execution_settings and workflow.is_main_process and workflow.local_exec:
            with _plain_errors():
                resources.check_memory(plan.jobs(target), usable_megabytes())
        dataset = self._path("prepare", self._found_by("check_settings")["key"])
        return [*self._outputs(plan.finals[target]), dataset]

    def redone(self, wildcards: Any) -> list[Path]:
        """Give the work that exists, but that `--forcerun` or a kill may have Snakemake redo.

        It would then skip all that follows such a job through `ancient` files alone, `publish` too.
        """
        return [
            self._path(job.rule, job.address)
            for job in self._current_plan().jobs(self._target())
            if any(name.endswith(job.rule) for name in self._workflow.dag_settings.forcerun)
            or (not self.on_storage and self._folder.exists(work_path(job.rule, job.address)))
        ]

    def published(self, wildcards: Any) -> list[Path]:
        """Give what a target waits for: both checkpoints, and the publishing."""
        return [self.fingerprint, self.checked, self.done(self._target())]

    def script(self, rule: str) -> Callable[..., list[str]]:
        """Give the words that start a rule's script, with Snakemake's Python or the pinned one."""
        env = ["env", *(f"{library}_THREADS=1" for library in _ONE_THREAD)]
        words = [*env, *self._python, "-P", str(RULES[rule].script), *self._flags]
        return lambda wildcards, input, threads: [*words, "--threads", str(threads)]

    def planned(self, *keys: str) -> Callable[..., str]:
        """Give, as JSON, the settings that the plan has for a job. `keys` must name them all."""

        def spec(wildcards: Any, input: Any) -> str:
            job = self._job(wildcards)
            if set(keys) != set(job.spec) or (job.needs and len(input) != len(job.needs)):
                raise LookupError(f"The rule {job.rule} and its job in the plan differ.")
            return json.dumps(job.spec)

        return spec

    def asked(self, *keys: str) -> Callable[..., str]:
        """Give, as JSON, these parts of what the run was asked, for a job that has no address."""

        parts: dict[str, Callable[[Any], Any]] = {
            "config": lambda _: self._settings.as_given(),
            "reading": lambda _: reading(self._settings),
            "key": lambda wildcards: wildcards.key,
            "target": lambda _: self._target(),
            "outdir": lambda _: self._checked_outdir,
            "shown_as": lambda _: self._folder.url,
        }
        return lambda wildcards, input: json.dumps({key: parts[key](wildcards) for key in keys})

    def memory(self, wildcards: Any, threads: int, attempt: int) -> int:
        """Give the megabytes that a job asks for, which grow at each retry."""
        return attempt * threads * resources.megabytes(self._job(wildcards))

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """Give the time that a job asks for, which grows at each retry."""
        return attempt**2 * resources.minutes(self._job(wildcards))

    def memory_to_import(self, wildcards: Any, input: Any, attempt: int) -> int:
        """Give a request by the imported runs' size, since the plan does not know their number."""
        size = input.size_mb if self.on_storage else resources.size_on_disk(input)
        return attempt * resources.megabytes_to_import(self._job(wildcards), size)

    def explain_failure(self) -> None:
        """Say where the finished results are, and on remote storage why a job failed."""
        # There, Snakemake's own record names a failed job's log only by its URL.
        logs = (log for job in self._workflow.scheduler.failed for log in job.log)
        if self.on_storage and (said := marked_in(logs)):
            logger.error(said, extra={"event": "error", "plain": said})
        if not Path(self._rules.check_settings.output[0]).exists():
            return
        wording = {
            "collect": f"The finished tables are in {{}}/{TABLE_FOLDER}",
            "conclude": f"The verdict is {{}}/{VERDICT}",
        }
        failed = (job.rule.name for job in self._workflow.scheduler.failed)
        if self._settings.report.clusters and any("publish" in name for name in failed):
            # Those tables may have the very names that were refused.
            del wording["collect"]
        for job in reversed(self._current_plan().finals[self._target()]):
            path = work_path(job.rule, job.address, zipped=self.on_storage)
            if job.rule in wording and self._folder.exists(path):
                said = wording[job.rule].format(f"{self._folder.url}/{path}")
                logger.warning(said, extra={"event": "note"})

    def _path(self, rule: str, address: str) -> Path:
        return self.outdir / work_path(rule, address, zipped=self.on_storage)

    def _outputs(self, jobs: Iterable[Job]) -> list[Any]:
        """Paths under work/ follow content, so no file's date is a reason to run again."""
        return [ancient(self._path(job.rule, job.address)) for job in jobs]

    def _job(self, wildcards: Any) -> Job:
        return self._plan(Facts.in_address(wildcards.address)).job(wildcards.address)

    def _current_plan(self) -> Plan:
        return self._plan(Facts(**self._found_by("check_settings")["facts"]))

    def _target(self) -> str:
        """Snakemake knows what was asked for only once all rules are defined."""
        dag = self._workflow.dag_settings
        for name in ("coclustering", "verdict"):
            if dag and set(dag.targets) == {getattr(self._rules, name).rule.name}:
                return name
        return "all"

    def _found_by(self, checkpoint: str) -> Any:
        """What a checkpoint wrote. `--report` and the graphs run nothing, and show the last run."""
        if self._workflow.execution_settings is None:
            earlier = sorted(Path(self._rules.check_settings.output[0]).parent.glob("*.json"))
            return read_sealed(earlier[0]) if earlier else _STAND_IN
        defined = [getattr(each, checkpoint, None) for each in self._checkpoints]
        path = next(filter(None, reversed(defined))).get().output[0]
        with path.open("rb") as file:
            text = file.read()
        with _plain_errors():
            return unsealed(text, path)

    @cached_property
    def _folder(self) -> OutputFolder:
        """A module's prefix moves it, and on remote storage jobs write to a local copy."""
        first = self._rules.fingerprint.output[0]
        on_disk = unaliased(first).parents[2]
        if not self.on_storage:
            return OutputFolder(on_disk, str(on_disk))
        stored = first.storage_object
        return OutputFolder(on_disk, stored.query.rsplit("/", 3)[0], stored.provider)

    @cached_property
    def _checked_outdir(self) -> str:
        """On disk, the scripts guard what the folder holds. On remote storage, they cannot."""
        if self.on_storage and self._workflow.is_main_process:
            with _plain_errors():
                self._folder.refuse_to_spoil(top_names(self._target(), self._has_matrix))
        return str(self._folder.local)


def _limit_memory(workflow: Any) -> None:
    """Keep many cores from starting more large jobs at once than this machine's memory holds."""
    is_local = workflow.resource_settings.nodes is None
    if is_local and not {"mem", "mem_mb", "mem_mib"}.intersection(workflow.global_resources):
        workflow.register_resource("mem_mb", usable_megabytes())
