"""Run the pipeline as users do, and look at what it did."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from coassign.settings.names import TARGETS
from coassign.workflow.launch import EVERY_TIME

CLUSTERING = ("cluster_shard", "null_shard", "verdict_null")
"""The rules that cluster."""
LOCAL = ("prepare", "extract_matrix")
"""The rules that leave work, but are never submitted to a cluster."""
DRAWING = {"figures", "report"}
TINY = {
    "input": {"matrix": "matrix.tsv", "sample_sheet": "sheet.csv", "classes": ["group"]},
    "preprocess": "none",
    "methods": ["ward"],
    "k": [2, 3],
    "resampling": {"runs": 10, "runs_per_shard": 5},
    "nulls": {"models": ["uniform"], "datasets": 4, "runs": 2, "datasets_per_shard": 4},
    "verdict": {"datasets": 19},
    "indices": "usual",
    "sensitivity": "none",
}
"""Every stage, at little cost, for the files of `write_study`."""
MORE = TINY | {"resampling": {"runs": 15, "runs_per_shard": 5}}
"""One more shard for each method."""
QUICK = ("--", "coclustering")
NO_SUBMITTING = ("--executor", "cluster-generic", "-j1", "--cluster-generic-submit-cmd", "false")
"""A cluster that refuses every job."""


def with_modules(folder):
    """An environment in which Python looks there first."""
    path = os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": path}


WATCHED = with_modules(Path(__file__).with_name("reads"))
"""Each parsing of the matrix then adds a line to reads.log."""


def python(folder, *arguments, launcher=(sys.executable,), **options):
    command = [*map(str, launcher), "-m", *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False, **options
    )


def run(folder, config, *arguments, command="run", fails=False, **options):
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    done = python(folder, "coassign", command, "--config", "config.yaml", *arguments, **options)
    assert bool(done.returncode) == fails, done.stderr
    return done


def rules_run(outdir):
    """One entry for each job of the last run, but for those that always run."""
    log = (outdir / "logs/coassign.log").read_text()
    rules = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", log, re.MULTILINE)
    assert "fingerprint" in rules
    always = {*EVERY_TIME, *TARGETS, "published", *(f"publish_{target}" for target in TARGETS)}
    return sorted(rule for rule in rules if rule not in always)


def published(outdir):
    names = json.loads((outdir / "provenance.json").read_text())["files"]
    return {name: (outdir / name).read_bytes() for name in names}


def tables(outdir):
    """What was published, but for the pictures and the page."""
    kept = ("tables/", "coclustering/", "store/", "verdict.json")
    return {name: content for name, content in published(outdir).items() if name.startswith(kept)}
