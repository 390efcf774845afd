"""What the rules ask of Snakemake beyond its language. No other module touches its objects."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from snakemake.checkpoints import Checkpoint
from snakemake.io import ancient, expand, strip_wildcard_constraints
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from coassign.errors import CoassignError, unknown
from coassign.settings.names import TARGETS
from coassign.settings.parse import check_input_files, input_files, parse_settings
from coassign.store.files import read_json
from coassign.workflow import fork_client
from coassign.workflow.failure import marked_in
from coassign.workflow.fork_server import ONE_THREAD, SERVER
from coassign.workflow.launch import ENTRY, EVERY_TIME, FORESEEN
from coassign.workflow.memory import usable_megabytes
from coassign.workflow.paths import for_snakemake, refuse_lost_characters, snakefile, unaliased
from coassign.workflow.pins import use_pins
from coassign.workflow.resources import JobSize
from coassign.workflow.script import marked
from coassign.workflow.storage import OutputFolder, top_names
from coassign.workflow.wildcards import Facts, Study

_RUN = uuid4().hex


@cache
def _custom_names(rules: Any) -> set[str]:
    """Keep the names of a module's custom rules, since each `use rule` rereads its Snakefile."""
    return set()


def _exist(files: Iterable[str]) -> bool:
    return all(Path(file).exists() for file in files)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (CoassignError, OSError) as error:
        logger.error(marked(error), extra={"event": "error", "plain": str(error)})
        sys.exit(1)  # Snakemake would follow any other exception with a traceback.


class Binding:
    """One config in one invocation of Snakemake.

    Snakemake passes arguments by their names. A function that takes `input` is left out of its
    own check for changed params, which the digests in the paths replace.
    """

    @_plain_errors()
    def __init__(self, workflow: Any, config: dict[str, Any], rules: Any, checkpoints: Any) -> None:
        self._workflow, self._rules, self._checkpoints = workflow, rules, checkpoints
        storage, main = workflow.storage_settings, Path(workflow.main_snakefile)
        self.on_storage = on_storage = bool(storage and storage.default_storage_provider)
        top = Path(str(workflow.current_basedir)).parents[1]
        self._is_imported = main.parent != top and main.name != ENTRY
        self._given_facts = (config := dict(config)).pop(FORESEEN, None)
        # The command line cannot give each of several modules a target.
        self._target = config.pop("target", "all") if self._is_imported else "all"
        if self._target not in TARGETS:
            raise CoassignError(f"Setting target: {unknown('target', self._target, TARGETS)}")
        self.settings = settings = parse_settings(config)
        if on_storage:
            refuse_lost_characters(storage.default_storage_prefix or "", "The storage prefix")
        # An importing workflow may have yet to make the inputs, and a cluster job needs none.
        elif not (self._is_imported or workflow.remote_exec):
            check_input_files(settings)
        self.outdir = for_snakemake(settings.outdir, "outdir", on_storage)
        files = input_files(settings).items()
        self.files = [ancient(for_snakemake(path, key, on_storage)) for key, path in files]
        is_pinned = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._python = [*use_pins(), "-P"] if is_pinned else [sys.executable, "-P"]
        if SERVER in os.environ and workflow.is_main_process and not (is_pinned or on_storage):
            self._python = [sys.executable, "-IS", fork_client.__file__, os.environ[SERVER]]
        self._flags = ["--pinned"] * is_pinned
        self._study: Study | None = None
        self._largest = 0, ""

    def study(self) -> Study:
        """Give the wildcards' values. In a run, this waits for the checkpoints."""
        if not self._study:
            is_main = self._workflow.is_main_process
            if is_main and (facts := self._foreseen):
                found: dict[str, Any] = {"facts": facts}
            else:
                # A job on another machine has no checkpoints, and reads what they found.
                if is_main:
                    Checkpoint(self._rules.check_settings.rule, self._checkpoints).get()
                found = read_json(self._folder.fetched("logs/check_settings/study.json"))
            target = self.target() if is_main else found["target"]
            self._study = Study(self.settings, Facts(**found["facts"]), target)
        return self._study

    def key(self) -> str:
        """Give the name of the user's files. In a run, this waits for the first checkpoint."""
        if self._foreseen:
            return self._foreseen["key"]
        [file] = Checkpoint(self._rules.fingerprint.rule, self._checkpoints).get().output
        found = read_json(Path(file))
        if self._workflow.execution_settings and found["run"] != _RUN:
            raise RuntimeError("Snakemake skipped the check of the inputs, so all may be stale.")
        return found["key"]

    def target(self) -> str:
        """Give the target that is published. Snakemake knows it once all rules are defined."""
        asked = set(self._workflow.dag_settings.targets)
        shorter = (
            n for n in ("coclustering", "verdict") if asked == {getattr(self._rules, n).rule.name}
        )
        return next(shorter, self._target)

    def pattern(self, output: Any) -> Path:
        """Give a rule's one output under work/ as it was declared, without flags or prefixes."""
        [path] = [output] if isinstance(output, str) else output
        return self.outdir / "work" / strip_wildcard_constraints(path.rpartition("/work/")[2])

    def once_prepared(self, outputs: list[Any]) -> list[Any]:
        """Leave out a dataset that a dry run only foresees, and that may change no later path."""
        is_rerun = self._workflow.dryrun and self._folder.exists("work")
        is_new = is_rerun and not self._folder.exists(f"work/inputs/{self.study().key}")
        return [] if is_new else outputs

    def existing_work(self, wildcards: Any) -> list[str]:
        """Give the finished jobs of this config, which a kill or `--forcerun` may have redone.

        Snakemake would then skip all that follows such a job through ancient files alone, even
        `publish`. On remote storage, only forced rules are looked for.
        """
        values = {wildcard: list(each) for wildcard, each in self.study().values.items()}
        values["key"], found = [self.study().key], []
        rules = self._workflow.dag.forcerules if self.on_storage else self._workflow.rules
        for rule in rules:
            if rule not in self._custom_rules and self._folder.holds(rule.output, "work"):
                paths = [Path()]
                for part in self.pattern(rule.output[0]).relative_to(self.outdir).parts:
                    below = (path / name for path in paths for name in expand(part, **values))
                    paths = [path for path in below if self._folder.exists(path.as_posix())]
                found += [str(self.outdir / path) for path in paths]
        return found

    def custom_rule_files(self) -> Iterator[str]:
        """Give each file to include, and note the rules that it and its own includes define."""
        for file in self.settings.custom_rules:
            before = {rule.name for rule in self._workflow.rules}
            yield str(Path(file).absolute())
            _custom_names(self._rules).update({rule.name for rule in self._workflow.rules} - before)

    def custom_files(self, wildcards: Any) -> list[Any]:
        """Give the outputs of the user's rules that have no wildcards."""
        final = [rule for rule in self._custom_rules if not rule.has_wildcards()]
        return [file for rule in final for file in rule.output]

    def command(self, name: str) -> Callable[..., list[str]]:
        """Give the words that start a script, with Snakemake's Python or the pinned one."""
        env = ["env", *(f"{variable}={value}" for variable, value in ONE_THREAD.items())]
        path = snakefile().parent / "scripts" / f"{name}.py"
        words = [*env, *self._python, str(path), *self._flags]
        return lambda wildcards, input, threads: [*words, "--threads", str(threads)]

    def spec(self, wildcards: Any, input: Any) -> str:
        """Give, as JSON, the settings that a job's wildcards stand for."""
        with _plain_errors():
            return json.dumps(self.study().settings_of(wildcards) | self._refusal)

    def whole_config(self, wildcards: Any, input: Any) -> str:
        """Give, as JSON, all that the run was asked, for the jobs before and after the work."""
        asked = {"config": self.settings.as_given(), "target": self.target(), "run": _RUN}
        return json.dumps(asked | self._places | dict(wildcards.items()))

    def memory(self, arrays: Callable[[JobSize], float] = lambda job: 0) -> Callable[..., int]:
        """Give a request for a job that holds so many megabytes. It grows at each retry."""

        def request(wildcards: Any, input: Any, threads: int, attempt: int, rulename: str) -> int:
            job = self._size(wildcards, input)
            megabytes = job.megabytes(arrays(job))
            self._largest = max(self._largest, (megabytes, rulename))
            # Only a shard shares its work among whole processes.
            return attempt * (threads if job.block else 1) * megabytes

        return request

    def minutes(self, seconds: Callable[[JobSize], float] = lambda job: 0) -> Callable[..., int]:
        """Give a request for a job that takes so many seconds. It grows at each retry."""

        def request(wildcards: Any, attempt: int) -> int:
            job = self._size(wildcards, [])
            return attempt**2 * job.minutes(seconds(job))

        return request

    def explain_failure(self, finished_work: Callable[[], dict[str, list[str]]]) -> None:
        """Say where the finished results are, and on remote storage why a job failed."""
        failed = self._workflow.scheduler.failed
        # There, Snakemake's own record names a failed job's log only by its URL.
        if self.on_storage and (said := marked_in(log for job in failed for log in job.log)):
            logger.error(said, extra={"event": "error", "plain": said})
        # What `publish` refused, such as a cluster's name, is no result to point to.
        if self._study and not any("publish" in job.rule.name for job in failed):
            for words, folders in finished_work().items():
                for name in (Path(each).relative_to(self.outdir).as_posix() for each in folders):
                    if self._folder.exists(name):
                        said = words.format(f"{self._folder.url}/{name}")
                        logger.warning(said, extra={"event": "note"})

    def _size(self, wildcards: Any, inputs: Any) -> JobSize:
        study = self.study()
        with _plain_errors():
            return JobSize(study.settings_of({"data": study.data, **wildcards}), inputs)

    @cached_property
    def _custom_rules(self) -> list[Any]:
        return [rule for rule in self._workflow.rules if rule.name in _custom_names(self._rules)]

    @cached_property
    def _foreseen(self) -> dict[str, Any] | None:
        """Begin the graph. Where no job will run, find here what the checkpoints would."""
        workflow = self._workflow
        if workflow.execution_settings:
            logs = [f"logs/{name}" for name in EVERY_TIME]
            always = [rule for rule in workflow.rules if self._folder.holds(rule.output, *logs)]
            # The user's rules have no digests in their paths to keep them from going stale.
            workflow.dag.forcerules.update(always, self._custom_rules)
            # Or many cores could start more large jobs at once than the machine's memory holds.
            is_limited = {"mem", "mem_mb", "mem_mib"}.intersection(workflow.global_resources)
            if workflow.local_exec and not (self._is_imported or is_limited):
                workflow.register_resource("mem_mb", usable_megabytes())
            if not workflow.dryrun:
                return None
        if self._given_facts or self.on_storage or not _exist(self.files):
            return self._given_facts
        from coassign.workflow.checking import foresee

        with _plain_errors():
            return vars(foresee(self.settings, self.target()).facts)

    @cached_property
    def _refusal(self) -> dict[str, str]:
        """Have the first jobs fail where a later one would be killed after hours.

        An error here would also stop the other studies of an importing workflow.
        """
        workflow = self._workflow
        if not (workflow.is_main_process and workflow.local_exec) or self._foreseen:
            return {}
        self._largest = 0, ""
        for job in workflow.dag.jobs:
            # Finished work may come from a larger machine.
            if self._folder.holds(job.output, "work") and not _exist(job.output):
                # This notes the request, unless the user set another. In Snakemake 9.0,
                # `job.resources` would skip it until the job's inputs exist.
                job.rule.expand_resources(job.wildcards_dict, job.input, job.attempt)
        (largest, rule), available = self._largest, usable_megabytes()
        refusal = (
            f"The step {rule} needs up to {largest / 1000:.1f} GB of memory, and there are "
            f"{available / 1000:.1f} GB. Use a larger machine or a cluster, fewer features, or the "
            "methods kmeans and leiden, which need no table of all distances."
        )
        return {"refusal": refusal} if largest > available else {}

    @cached_property
    def _folder(self) -> OutputFolder:
        """Find the output folder, which a module's prefix or remote storage can move."""
        first = self._rules.fingerprint.rule.output[0]
        declared = Path(first).parents[2]
        if not self.on_storage:
            return OutputFolder(declared, str(unaliased(declared)))
        stored = first.storage_object
        return OutputFolder(declared, stored.query.rsplit("/", 3)[0], stored.provider)

    @cached_property
    def _places(self) -> dict[str, str]:
        """Give the folder's paths, and guard it on remote storage, where the scripts cannot."""
        outdir = last = unaliased(self._folder.local)
        if self.on_storage and not self._workflow.dryrun:
            with _plain_errors():
                replaced = top_names(self.target(), self.settings.input.has_values)
                self._folder.refuse_to_spoil(replaced)
                last = self._folder.copy_of_last_answer()
        return {"outdir": str(outdir), "shown_as": self._folder.url, "last_results": str(last)}
