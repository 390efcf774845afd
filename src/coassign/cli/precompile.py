"""Compile the inner loops ahead of time, for nearly any processor of this architecture.

The container's recipe runs this as `python -m coassign.cli.precompile`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from coassign.kernels import BUILT, portable_processor
from coassign.registry.algorithms import ALGORITHMS

_SAMPLES, _FEATURES = 510, 16
"""With these, k-means takes one route for all samples, one for a resample and one for a refit."""
_STUDY = {
    "input": {"matrix": "matrix.tsv"},
    "preprocess": "none",
    "methods": list(ALGORITHMS),
    "k": [2, 3],
    "resampling": {"runs": 4},
    "nulls": {"datasets": 1, "runs": 2},
    "verdict": {"datasets": 19},
    "left_out_features": 1,
    "refit_samples": 300,
}


def precompile(target: Path) -> None:
    """Run a small study with every algorithm, and keep the code that it compiles."""
    if not (processor := portable_processor()):
        print("This processor is too old or too rare. Each run will compile for its own.")
        return
    rng = np.random.default_rng(0)
    values = rng.normal(10, 1, (_FEATURES, _SAMPLES))
    values += rng.normal(0, 2, (_FEATURES, 3))[:, np.arange(_SAMPLES) % 3]
    rows = [["gene", *(f"s{i}" for i in range(_SAMPLES))]]
    rows += [[f"g{j}", *map(str, row)] for j, row in enumerate(values)]
    with TemporaryDirectory() as folder:
        Path(folder, "matrix.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
        Path(folder, "study.json").write_text(json.dumps(_STUDY))
        cache = Path(folder, "cache")
        subprocess.run(
            [sys.executable, "-m", "coassign", "run", "--config", "study.json"],
            cwd=folder,
            env=os.environ | processor | {"NUMBA_CACHE_DIR": str(cache)},
            check=True,
        )
        target.mkdir(parents=True, exist_ok=True)
        for path in cache.rglob("*.nb[ic]"):
            shutil.copyfile(path, target / path.name)


if __name__ == "__main__":
    precompile(BUILT)
