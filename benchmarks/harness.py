"""Simulate a matrix, and time `coassign run` on it."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
EXAMPLE = yaml.safe_load((ROOT / "config/config.yaml").read_text())
EXAMPLE["input"] |= {key: str(ROOT / EXAMPLE["input"][key]) for key in ("matrix", "sample_sheet")}
_JOB = r"^local(?:rule|checkpoint) (\w+):.*?benchmark: (.*?)$.*?resources: (.*?)$"


def write_matrix(path: Path, samples: int, features: int) -> Path:
    """Like log expression, with four groups that differ in a twentieth of the features, or ten."""
    rng = np.random.default_rng(1)
    values = rng.normal(10, 1, (features, samples))
    informative = max(10, features // 20)
    shifts, groups = rng.normal(size=(informative, 4)), rng.integers(4, size=samples)
    values[:informative] += shifts[:, groups]
    frame = pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)
    pd.Series(groups, frame.columns, name="group").to_csv(sheet_of(path), index_label="id")
    frame.to_csv(path, sep="\t", float_format="%.6f", index_label="gene")
    return path


def sheet_of(matrix: Path) -> Path:
    """Where `write_matrix` puts each sample's `group`."""
    return matrix.with_suffix(".samples.csv")


@dataclass(frozen=True)
class Run:
    seconds: float
    """Of the whole process."""
    jobs: Any
    """Snakemake's measures of each job, with its rule and its requests."""


def timed_run(
    config: dict[str, Any],
    outdir: Path,
    target: str = "all",
    cores: int = 2,
    python: str = sys.executable,
) -> Run:
    """Time one run of the coassign that this `python` has installed."""
    file = outdir.with_name(f"{outdir.name}.json")
    file.write_text(json.dumps(config | {"outdir": str(outdir)}))
    command = [python, "-m", "coassign", "run", "--config", str(file)]
    start = perf_counter()
    subprocess.run(
        [*command, "--cores", str(cores), "--", target],
        cwd=outdir.parent,
        # Without bytecode on disk, every job would compile the source anew.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""},
        check=True,
        capture_output=True,
    )
    seconds, jobs = perf_counter() - start, []
    log = (outdir / "logs/coassign.log").read_text()
    for rule, path, asked in re.findall(_JOB, log, re.MULTILINE | re.DOTALL):
        requests = {name: int(n) for name, n in re.findall(r"(mem_mb|runtime)=(\d+)", asked)}
        jobs.append(pd.read_csv(path, sep="\t").assign(rule=rule, **requests))
    return Run(seconds, pd.concat(jobs))
