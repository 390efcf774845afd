"""examples/facility/many_studies, with the commands and files of the facility's page."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from manual import written
from pipeline import CLUSTERING, python
from reference import ROOT
from synthetic import blobs, write_study

import coassign

pytest.importorskip("multiqc")

STUDIES = 20
HOUSE = {"preprocess": "none", "k": [2, 3], "verdict": {"datasets": 19}}


def put(folder, name, sizes, seed):
    write_study(folder / "data" / name, *blobs(sizes, apart=15, seed=seed))


def run_all(folder, launcher):
    """Give the outcome, the projects that were clustered, and MultiQC's table."""
    command = written("facility.md", "many_studies/Snakefile").replace("coassign/", f"{ROOT}/")
    arguments = [
        *shlex.split(command.replace("--cores all", "--cores 2")),
        "--config",
        "target=verdict",
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = python(folder, *arguments, launcher=[launcher], env=os.environ | {"PATH": path})
    logs = rf"^ +log: results/(.*)/logs/(?:{'|'.join(CLUSTERING)})/"
    data = json.loads((folder / "multiqc/multiqc_data/multiqc_data.json").read_text())
    [table] = data["report_saved_raw_data"].values()
    return done, set(re.findall(logs, done.stderr, re.MULTILINE)), table


def test_each_project_fails_and_is_redone_by_itself(tmp_path, plain_python):
    sizes = {f"p{i}.txt": (10, 9, 8)[: 2 + i % 2] for i in range(STUDIES - 4)}
    faults = {
        "misspelt": "Did you mean 'seed'?",
        "missing": "data/missing/matrix.tsv",
        "unreadable": "matrix.tsv",
        "refused": "Setting k: 40 is too large",
    }
    for seed, name in enumerate([*sizes, *faults]):
        put(tmp_path, name, sizes.get(name, (10, 9)), seed)
    (tmp_path / "data/missing/matrix.tsv").unlink()
    (tmp_path / "data/unreadable/matrix.tsv").write_text("")
    (tmp_path / "misspelt.yaml").write_text("sead: 2")
    (tmp_path / "refused.yaml").write_text("k: [40]")
    (tmp_path / "house.yaml").write_text(yaml.safe_dump(HOUSE))
    lines = [written("facility.md", "project\tmatrix").splitlines()[0]]
    for name in [*faults, *sizes]:
        own = f"{name}.yaml" * (tmp_path / f"{name}.yaml").exists()
        lines.append(f"{name}\tdata/{name}/matrix.tsv\tdata/{name}/sheet.csv\t{own}")
    (tmp_path / "projects.tsv").write_text("\r\n".join(lines), "utf-8-sig")

    done, clustered, table = run_all(tmp_path, plain_python)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert clustered == sizes.keys()
    assert {name: row.get("k") for name, row in table.items()} == {
        **{name: len(each) for name, each in sizes.items()},
        **dict.fromkeys(faults),
    }
    for name, words in faults.items():
        assert table[name]["status"] == "failed"
        assert re.search(f"^Project {name} failed: .*{re.escape(words)}", done.stderr, re.M)

    # One project has new values under an old date, and a finished one has been spoilt.
    changed, spoilt, *same = reversed(sizes)
    put(tmp_path, changed, (14, 13), seed=99)
    os.utime(tmp_path / "data" / changed / "matrix.tsv", (0, 0))
    (tmp_path / "data" / spoilt / "matrix.tsv").write_text("")
    done, clustered, table = run_all(tmp_path, plain_python)
    assert clustered == {changed}
    values = blobs((14, 13), apart=15, seed=99)[0]
    assert (coassign.load(tmp_path / "results" / changed).matrix == values).all(axis=None)
    assert done.stdout.count("Since the last run") == 1
    assert (table[changed]["k"], table[spoilt]["status"]) == (2, "failed")
    assert (tmp_path / "results" / spoilt / "verdict.json").exists()
    assert [table[name]["k"] for name in same] == [len(sizes[name]) for name in same]
