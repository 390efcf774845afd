"""How much memory this process and its jobs may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

import psutil


def usable_megabytes(root: Path = Path("/")) -> int:
    """Give the least of the machine's memory, its control groups' limits and a Slurm allocation."""
    return min([psutil.virtual_memory().total, *_of_control_groups(root), *_of_slurm()]) // 10**6


def _of_control_groups(root: Path) -> Iterator[int]:
    """Give the limits of this process's control groups and of those above them, in bytes."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controllers, path = line.split(":", 2)
        # Version 2 names no controller. Above memory.high, it all but stops a process.
        if controllers and "memory" not in controllers.split(","):
            continue
        names = ["memory.limit_in_bytes"] if controllers else ["memory.max", "memory.high"]
        group = Path(path.lstrip("/"))
        for folder, name in product([group, *group.parents], names):
            with suppress(OSError, ValueError):  # No such file, or "max".
                yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def _of_slurm() -> Iterator[int]:
    """Give the allocation in bytes, if any. Not every site enforces it by a control group."""
    per_node, per_cpu, cpus = (
        int(os.environ.get(f"SLURM_{name}") or 0)
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if allocated := per_node or per_cpu * cpus:
        yield allocated * 2**20
