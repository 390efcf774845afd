"""Run a plan's scripts in this process, each fed by the ones before it."""

import json
import re
import runpy
from contextlib import chdir
from functools import cache
from io import StringIO
from unittest.mock import patch
from uuid import uuid4

from reference import ROOT

from coassign.settings.parse import input_files, parse_settings
from coassign.store.files import read_sealed
from coassign.workflow.addresses import Facts
from coassign.workflow.plan import Plan, reading
from coassign.workflow.rules import RULES

DECLARED = "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk"))
BODIES = dict(re.findall(r"^(?:rule|checkpoint) (\w+):\n((?:    .*\n)+)", DECLARED, re.M))
FLAGS = {rule: re.findall(r"(\w+)=flow.made_by\(([^)]*)", body) for rule, body in BODIES.items()}
"""For each rule, its flags and the rules whose outputs they take."""
KEYS = {
    rule: re.findall(r"\w+", re.search(r"spec=flow.\w+\(([^)]*)", body)[1])
    for rule, body in BODIES.items()
}
"""For each rule, the settings that it declares."""


def call(name, spec, **paths):
    script, spec = str(RULES[name].script), {key: spec[key] for key in KEYS[name]}
    argv = [script]
    for flag, given in paths.items():
        argv += [f"--{flag}", *map(str, given if isinstance(given, list) else [given])]
    with patch("sys.stdin", StringIO(json.dumps(spec))), patch("sys.argv", argv):
        runpy.run_path(script, run_name="__main__")


class Scripts:
    def __init__(self, folder, config, call=call):
        settings, self._call = parse_settings(config | {"outdir": str(folder / "out")}), call
        self.folder, self.files = folder, {"files": list(input_files(settings).values())}
        self.spec = {
            "config": settings.as_given(),
            "reading": reading(settings),
            "target": "all",
            "outdir": settings.outdir,
            "shown_as": settings.outdir,
        }
        self.fingerprint, self.checked = folder / "fingerprint.json", folder / "checked.json"
        self.dataset, named = folder / "dataset", {"fingerprint": self.fingerprint}
        call("fingerprint", self.spec, **self.files, output=self.fingerprint)
        self.spec |= read_sealed(self.fingerprint)
        call("prepare", self.spec, **self.files, output=self.dataset)
        call("check_settings", self.spec, **named, dataset=self.dataset, output=self.checked)
        self.facts = Facts(**read_sealed(self.checked)["facts"])
        self.plan = Plan(settings, self.facts)
        self.output = cache(self._output)

    def jobs(self, rule):
        return [job for job in self.plan.jobs("all") if job.rule == rule]

    def inputs(self, job):
        inputs = {} if job.needs else {"dataset": self.dataset}
        for flag, rules in FLAGS[job.rule]:
            needs = [each for each in job.needs if f'"{each.rule}"' in rules]
            inputs[flag] = [self.output(each.address) for each in needs]
        return inputs

    def publish(self, target="all"):
        sources = [self.dataset, *(self.output(job.address) for job in self.plan.finals[target])]
        with chdir(self.folder):
            self._call(
                "publish", self.spec | {"target": target}, checked=self.checked, sources=sources
            )
        return self.folder / "out"

    def _output(self, address):
        job, output = self.plan.job(address), self.folder / "work" / address
        assert set(job.spec) == set(KEYS[job.rule]), f"Declare the plan's settings in {job.rule}."
        self._call(job.rule, job.spec, **self.inputs(job), output=output)
        return output


def afresh(folder, config, target="all"):
    """Give what a first run on this folder's files would publish, at a tenth of its cost."""
    with chdir(folder):
        return Scripts(folder / uuid4().hex, config).publish(target)
