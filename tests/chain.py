"""Run in this process the commands that Snakemake's dry run lists, each fed by those before it."""

import json
import re
import runpy
import shlex
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from io import StringIO
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

from reference import ROOT

from coassign.settings.parse import input_files, parse_settings
from coassign.store.files import read_json
from coassign.workflow.launch import jobs_due


def call(name, spec, **paths):
    """Run a script, with a flag for each keyword."""
    argv = [script := str(ROOT / f"scripts/{name}.py")]
    for flag, given in paths.items():
        argv += [f"--{flag}", *map(str, given if isinstance(given, list) else [given])]
    with patch("sys.stdin", StringIO(json.dumps(spec))), patch("sys.argv", argv):
        runpy.run_path(script, run_name="__main__")


@dataclass(frozen=True)
class Job:
    rule: str
    spec: dict
    files: dict
    """The paths after each flag."""

    @property
    def address(self):
        return self.files["output"][0]


def graph(settings, facts, target="all", every=True):
    """The jobs with a script that Snakemake lists: all, or else those that are due."""
    arguments = [target, *["--forceall"] * every]
    found = []
    for job in jobs_due(settings, facts, arguments):
        if job["shellcmd"]:
            words, files = shlex.split(job["shellcmd"]), {}
            for word in words[words.index("--threads") + 2 : words.index("<<<")]:
                if word.startswith("--"):
                    paths = files[word[2:]] = []
                else:
                    paths.append(Path(word))
            found.append(Job(job["rule_name"], json.loads(words[words.index("<<<") + 1]), files))
    # Snakemake's own order varies from run to run.
    return sorted(found, key=lambda job: _in_natural_order(str(job.files.get("output"))))


def _in_natural_order(path):
    return re.sub(r"/(\d+)-\d+\.npz", lambda block: f"/{block[1]:0>9}", path)


class Scripts:
    def __init__(self, folder, config, target="all"):
        self.folder, self.outdir, self._cwd = folder, folder / "out", Path.cwd()
        self.settings = parse_settings(config | {"outdir": str(self.outdir)})
        self.files = {"files": list(input_files(self.settings).values())}
        places = dict.fromkeys(["outdir", "shown_as", "last_results"], str(self.outdir))
        self.spec = {"config": self.settings.as_given(), "target": "all", "run": "", **places}
        self.fingerprint = self.outdir / "logs/fingerprint/key.json"
        self.checked = self.outdir / "logs/check_settings/study.json"
        call("fingerprint", self.spec, **self.files, output=self.fingerprint)
        self.spec |= read_json(self.fingerprint)
        inputs = self.outdir / "work/inputs" / self.spec["key"]
        self.dataset, self.annotation = inputs / "dataset", inputs / "annotation"
        self.prepared = {"dataset": self.dataset, "annotation": self.annotation}
        call("prepare", self.spec, **self.files, **self.prepared)
        self.check(target)
        self.facts = read_json(self.checked)["facts"]
        self.graph = cache(self._graph)

    def check(self, target):
        spec, files = self.spec | {"target": target}, self.prepared | {"output": self.checked}
        call("check_settings", spec, fingerprint=self.fingerprint, **files)

    def jobs(self, rule, target="all"):
        return [job for job in self.graph(target) if job.rule == rule]

    def inputs(self, job, target="all"):
        """Make the job's inputs, and give them by their flags."""
        named = {flag: paths for flag, paths in job.files.items() if flag != "output"}
        return {
            flag: [self.output(path, target) for path in paths] for flag, paths in named.items()
        }

    def output(self, path, target="all"):
        """Make a file or folder, unless it is there."""
        if not path.exists():
            [job] = [job for job in self.graph(target) if job.files.get("output") == [path]]
            call(job.rule, job.spec, **self.inputs(job, target), output=path)
        return path

    def made_by(self, rule):
        return [self.output(job.address) for job in self.jobs(rule)]

    def publish(self, target="all", without=()):
        """Publish a target, but for the outputs of the rules `without`."""
        [job] = self.jobs("publish", target)
        if target != "all":
            self.check(target)
        left_out = [each.address for rule in without for each in self.jobs(rule, target)]
        sources = [
            self.output(path, target) for path in job.files["sources"] if path not in left_out
        ]
        call("publish", job.spec, checked=self.checked, sources=sources)
        return self.outdir

    def _graph(self, target):
        """Snakemake keeps its own files in the working directory."""
        with chdir(self._cwd if self._cwd != ROOT else self.folder):
            return graph(self.settings, self.facts, target)


def afresh(folder, config, target="all"):
    """Give what a first run on this folder's files would publish, at a fifth of its cost."""
    with chdir(folder):
        return Scripts(folder / uuid4().hex, config).publish(target)
