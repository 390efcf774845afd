"""The memory that a run may use, on made-up file systems."""

from types import SimpleNamespace

import pytest

from coassign.workflow.memory import usable_megabytes

GB = 10**9
JOB = "system.slice/slurmstepd.scope/job_7"


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=512 * GB))
    for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)


@pytest.mark.parametrize(
    ("groups", "limits", "megabytes"),
    [
        (f"0::/{JOB}/step_0", {f"{JOB}/step_0/memory.max": "max", f"{JOB}/memory.max": GB}, 1000),
        ("0::/user.slice", {"user.slice/memory.max": 8 * GB, "user.slice/memory.high": GB}, 1000),
        ("0::/", {"memory.max": 2 * GB}, 2000),
        ("0::/a", {"a/memory.max": "max", "b/memory.max": GB}, 512_000),
        ("4:memory:/slurm/job_7\n0::/", {"memory/slurm/job_7/memory.limit_in_bytes": GB}, 1000),
        ("4:memory:/docker/1f", {"memory/memory.limit_in_bytes": 3 * GB}, 3000),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 2**63 - 4096}, 512_000),
    ],
)
def test_a_control_group_limits_it(tmp_path, groups, limits, megabytes):
    files = {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}
    for name, content in {"proc/self/cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert usable_megabytes(tmp_path) == megabytes


@pytest.mark.parametrize(
    ("allocation", "megabytes"),
    [
        ({"MEM_PER_NODE": 1000, "CPUS_ON_NODE": 4}, 1048),
        ({"MEM_PER_CPU": 1000, "CPUS_ON_NODE": 4}, 4194),
        ({"MEM_PER_NODE": 0}, 512_000),
        ({}, 512_000),
    ],
)
def test_so_does_an_allocation(tmp_path, monkeypatch, allocation, megabytes):
    for name, value in allocation.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert usable_megabytes(tmp_path) == megabytes
