"""Runs that are killed, interrupted or started twice, while a job is held halfway.

Each run is started in a session of its own, and is not reaped before it is signalled. So its
process group holds that run alone, and its number cannot have passed to another.
"""

import os
import re
import signal
import subprocess
import sys
from collections import Counter
from itertools import cycle
from pathlib import Path

import psutil
import pytest
import yaml
from chain import Scripts
from pipeline import QUICK, TINY, python, rules_run, run, tables, with_modules
from reference import ROOT
from synthetic import write_study

RUN = ["coassign", "run", "--config", "config.yaml", "--verbose", "--cores", "1"]


@pytest.fixture
def folder(tmp_path):
    write_study(tmp_path)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(TINY))
    (tmp_path / "gates").mkdir()
    return tmp_path


class Held:
    """A run that has reached one of these rules, or else its end."""

    def __init__(self, folder, rules, *command):
        for rule in rules:
            (folder / "gates" / rule).touch()
        self.process = subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=folder,
            env=with_modules(Path(__file__).with_name("gates")),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.said, self.gate = "", None
        for line in self.process.stdout:
            self.said += line
            if held := re.search(r"held: (\w+)", line):
                self.gate = folder / "gates" / held[1]
                break

    def end(self):
        """The output ends only when every job has."""
        with self.process:
            self.said += self.process.stdout.read()
        assert "abandoned" not in self.said, "A job outlived its run"
        if self.gate:
            self.gate.unlink(missing_ok=True)
        return self.process.returncode

    def kill_everything(self):
        os.killpg(self.process.pid, signal.SIGKILL)

    def kill_the_command(self):
        self.process.kill()

    def kill_snakemake(self):
        """Its job lives on."""
        [snakemake] = psutil.Process(self.process.pid).children()
        snakemake.kill()
        self.gate.unlink()


def assert_same_counts(outdir, base):
    made = {name: text for name, text in tables(outdir).items() if not name.startswith("tables/")}
    assert made and made.items() <= tables(base / "results").items()


def test_every_job_leaves_nothing_until_it_moves_its_whole_output_into_place(folder, monkeypatch):
    """So to a kill, all jobs with one kind of output are alike."""
    moved, replace = set(), Path.replace

    def noted(draft, path):
        if "-draft-" in str(draft) and not path.exists():
            moved.add(path)
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", noted)
    monkeypatch.chdir(folder)
    scripts = Scripts(folder, TINY)
    made = [job.address for job in scripts.graph("all") if "output" in job.files]
    assert {*scripts.prepared.values(), *map(scripts.output, made)} <= moved


def test_the_same_command_finishes_after_a_kill_at_every_kind_of_job(folder, base):
    needed, finished = Counter(rules_run(base / "results")), Counter()
    stages = {"fingerprint", "prepare", "check_settings", "publish"}
    stages |= {"cluster_shard", "test_structure", "reduce", "validate", "report"}
    kills = cycle([Held.kill_everything, Held.kill_the_command, Held.kill_snakemake])
    while stages:
        held = Held(folder, stages, *RUN)
        assert held.gate, held.said
        # A `publish` that outlived Snakemake would finish the run.
        (Held.kill_everything if held.gate.name == "publish" else next(kills))(held)
        assert held.end()
        stages.remove(held.gate.name)
        finished.update(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", held.said))
    assert not (folder / "results/provenance.json").exists()
    run(folder, TINY)
    assert tables(folder / "results") == tables(base / "results")
    finished.update(rules_run(folder / "results"))
    assert all(finished[rule] <= jobs for rule, jobs in needed.items()), "A finished job was redone"


def test_an_interrupt_stops_the_jobs_and_frees_the_folder(folder, base):
    held = Held(folder, ["cluster_shard"], *RUN, *QUICK)
    os.killpg(held.process.pid, signal.SIGINT)  # As a terminal does.
    assert held.end()
    assert "Interrupted" in held.said
    assert not list(folder.glob("results/work/*/*/*/coclustering"))
    run(folder, TINY, *QUICK)
    assert_same_counts(folder / "results", base)


def test_a_live_run_blocks_its_own_folder_and_no_other(folder, base):
    held = Held(folder, ["cluster_shard"], *RUN, *QUICK)
    try:
        run(folder, TINY, "--outdir", "other", *QUICK)
        for command in ("run", "clean"):
            refused = run(folder, TINY, command=command, fails=True)
            assert "Another run is using results" in refused.stderr
    finally:
        held.gate.unlink()
    assert held.end() == 0, held.said
    assert_same_counts(folder / "results", base)
    assert_same_counts(folder / "other", base)


def test_plain_snakemake_needs_only_unlocking(folder, base):
    command = ["snakemake", "coclustering", "-s", ROOT / "Snakefile", "-c1"]
    command += ["--configfile", "config.yaml"]
    held = Held(folder, ["cluster_shard"], *command)
    held.kill_everything()
    held.end()
    assert "--unlock" in python(folder, *command).stderr
    assert python(folder, *command, "--unlock").returncode == 0
    assert python(folder, *command).returncode == 0
    assert_same_counts(folder / "results", base)
