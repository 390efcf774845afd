"""On a real Slurm of two nodes, and on a stand-in that refuses every job."""

import os
import re
import shlex
import shutil
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import yaml
from manual import written
from pipeline import (
    LOCAL,
    MORE,
    NO_SUBMITTING,
    QUICK,
    TINY,
    python,
    rules_run,
    run,
    tables,
    with_modules,
)
from synthetic import write_study

import coassign

ISOLATED = ["unshare", "--mount", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
CANNOT_START = 77
PROMPTLY = {"slurm-init-seconds-before-status-checks": 1, "seconds-between-status-checks": 1}
REFUSAL = "sbatch: error: invalid partition specified: short"


def with_profile(folder, profile):
    """An environment that names a site's profile."""
    (folder / "site").mkdir()
    (folder / "site/config.yaml").write_text(yaml.safe_dump(PROMPTLY | profile))
    return os.environ | {"SNAKEMAKE_PROFILE": str(folder / "site")}


@pytest.fixture
def cluster(tmp_path):
    """What to start a command with, for it to have a Slurm."""
    pytest.importorskip("snakemake_executor_plugin_slurm")
    if lacking := [
        p for p in ("slurmctld", "slurmd", "sbatch", "munged", "ip") if not shutil.which(p)
    ]:
        pytest.skip(f"Not installed: {', '.join(lacking)}.")
    if Path("/etc/slurm/slurm.conf").exists() or "SLURM_CONF" in os.environ:
        pytest.skip("This machine has a Slurm configuration of its own.")
    if os.geteuid() or subprocess.run([*ISOLATED, "true"], check=False).returncode:
        pytest.skip("Starting Slurm in namespaces of its own needs root's rights.")
    if not Path("/sys/fs/cgroup/freezer").is_dir():
        pytest.skip("This Slurm needs version 1 of cgroups, mounted at /sys/fs/cgroup.")
    beside = [*ISOLATED, "bash", Path(__file__).with_name("with_slurm.sh"), tmp_path]
    trial = subprocess.run([*beside, "true"], capture_output=True, text=True, check=False)
    if trial.returncode == CANNOT_START:
        pytest.skip(f"Slurm cannot start here: {trial.stderr}")
    return beside


def test_checking_and_publishing_stay_on_the_submitting_machine(copy):
    pytest.importorskip("snakemake_executor_plugin_cluster_generic")
    run(copy, TINY, *QUICK)
    run(copy, TINY, *QUICK, *NO_SUBMITTING)
    assert rules_run(copy / "results") == []


def test_every_job_asks_for_memory_and_time(base):
    log = (base / "results/logs/coassign.log").read_text()
    jobs = re.findall(r"^localrule (\w+):.*?resources: (.*?)$", log, re.M | re.S)
    asked = [(rule, resources) for rule, resources in jobs if rule != "all"]
    assert {rule for rule, _ in asked} >= set(rules_run(base / "results"))
    for rule, resources in asked:
        assert re.search(r"mem_mb=[1-9]", resources) and re.search(r"runtime=[1-9]", resources), (
            rule
        )


def test_shards_run_on_two_nodes_and_outlive_one(cluster, copy, tmp_path, plain_python):
    """The lost node's job goes on, and so writes its shard while Slurm runs it again."""
    folder, outdir = tmp_path / "a study", "it's $HOME {x} #2"
    write_study(folder)
    (folder / "study.yaml").write_text(yaml.safe_dump(TINY | {"outdir": outdir}))
    (gate := folder / "gates/cluster_shard").parent.mkdir()
    gate.touch()
    no_accounts = {"slurm-no-account": True, "slurm-status-command": "squeue"}
    gated = {"PYTHONPATH": with_modules(Path(__file__).with_name("gates"))["PYTHONPATH"]}

    def wait_until(has_happened):
        while not has_happened():
            assert not running.done(), running.result().stderr
            time.sleep(0.2)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            python,
            folder,
            *shlex.split(written("facility.md", "--slurm --")),
            # No node has the memory for two shards.
            *("--set-resources", "cluster_shard:mem_mb=9000", "cluster_shard:runtime=90"),
            *("--jobs", "2", "coclustering"),
            launcher=[*cluster, plain_python],
            env=with_profile(tmp_path, no_accounts) | gated,
            timeout=900,
        )
        try:
            wait_until(lambda: len(list((folder / outdir).glob("work/*/*/shards/.*/*.npz"))) == 2)
            one, two = daemons()
            for own in ("ns/net", "root/run/scratch"):
                assert not Path(f"/proc/{one.pid}/{own}").samefile(f"/proc/{two.pid}/{own}")
            two.kill()
            wait_until(lambda: "on failed node node2" in (tmp_path / "slurmctld.log").read_text())
        finally:
            gate.unlink()
    assert running.result().returncode == 0, running.result().stderr
    run(copy, TINY, *QUICK)
    assert tables(folder / outdir) == tables(copy / "results")

    jobs = [line.split() for line in (tmp_path / "jobs").read_text().splitlines()]
    rules = Counter(job[0].removeprefix("rule_").partition("_wildcards")[0] for job in jobs)
    assert rules == Counter(rule for rule in rules_run(folder / outdir) if rule not in LOCAL)
    assert rules == {"cluster_shard": 3, "reduce": 1, "collect": 1}
    failed = [(name, node) for name, state, _, _, node in jobs if state != "COMPLETED"]
    assert [("cluster_shard" in name, node) for name, node in failed] == [(True, "node2")]
    for name, _, memory, time_limit, _ in jobs:
        assert ((memory, time_limit) == ("9000M", "1:30:00")) == ("cluster_shard" in name)
        assert memory not in ("0", "16000M")
        assert time_limit != "UNLIMITED"


def daemons():
    """The two nodes' daemons, which this test started."""
    named = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.name() == "slurmd":
                named[process.cmdline()[-1]] = process
    return named["node1"], named["node2"]


def test_inside_one_job_its_memory_is_the_limit(cluster, copy, plain_python):
    (copy / "study.yaml").write_text(yaml.safe_dump(MORE))
    command = written("facility.md", "sbatch").replace("sbatch", "sbatch --wait --output said")
    command = command.replace("8G", "300M").replace('"coassign', f'"{plain_python} -m coassign')
    assert subprocess.run([*cluster, "bash", "-c", command], cwd=copy, check=False).returncode
    assert "and there are 0.3 GB" in (copy / "said").read_text()


def test_a_sites_settings_reach_sbatch_and_its_refusal_the_user(copy, tmp_path):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    commands = tmp_path / "bin"
    commands.mkdir()
    refusing = f'cat > /dev/null; echo "$*" >> {tmp_path}/asked; echo "{REFUSAL}" >&2; exit 1'
    scripts = {"sbatch": refusing, "sacctmgr": "echo lab", "scontrol": "echo MinJobAge = 300 sec"}
    for name in [*scripts, "sacct", "scancel", "sinfo", "squeue", "srun", "sshare"]:
        (commands / name).write_text(f"#!/bin/sh\n{scripts.get(name, '')}\n")
        (commands / name).chmod(0o755)
    site = yaml.safe_load(written("facility.md", "slurm_account")) | {"retries": 1}
    env = with_profile(tmp_path, site) | {"PATH": f"{commands}:{os.defpath}"}
    said = run(copy, MORE, "--slurm", *QUICK, env=env, fails=True).stderr
    assert f"The cluster refused the step cluster_shard:\n{REFUSAL}\nLog: " in said
    assert "memory" not in said
    asked = (tmp_path / "asked").read_text().splitlines()
    assert len(asked) == 2, "The site's number of retries wins over ours."
    for line in asked:
        assert " -A lab " in line and " -p short " in line
        assert line.endswith("/dev/stdin"), "Our profile passes the command as a script."


def test_inside_one_job_a_sites_profile_submits_nothing(copy, tmp_path):
    options = shlex.split(shlex.split(written("facility.md", "sbatch"))[-1].partition(" -- ")[2])
    pytest.importorskip("snakemake_executor_plugin_cluster_generic")
    refusing = {"executor": "cluster-generic", "cluster-generic-submit-cmd": "false", "jobs": 1}
    env = with_profile(tmp_path, refusing)
    run(copy, TINY, "--", "coclustering", *options, env=env)
    assert (copy / "results/tables/consensus.tsv").exists()


def test_the_users_own_clusterer_runs_on_the_nodes(cluster, tmp_path, plain_python):
    folder = tmp_path / "a study"
    write_study(folder)
    (folder / "mylab.py").write_text(written("own-methods.md", "# mylab.py"))
    (folder / "study.yaml").write_text(yaml.safe_dump(TINY | {"methods": "mylab.py:on_components"}))
    done = python(
        folder,
        *shlex.split(written("facility.md", "--slurm --")),
        *("--jobs", "2", "coclustering"),
        launcher=[*cluster, plain_python],
        env=with_profile(tmp_path, {"slurm-no-account": True, "slurm-status-command": "squeue"}),
        timeout=900,
    )
    assert done.returncode == 0, done.stderr
    assert "cluster_shard" in (tmp_path / "jobs").read_text()
    results = coassign.load(folder / "results")
    model = coassign.ConsensusClustering(f"{folder}/mylab.py:on_components", 2, runs=10)
    assert (model.fit(results.matrix).C() == results.coclustering("on_components", 2).C).all(
        axis=None
    )
