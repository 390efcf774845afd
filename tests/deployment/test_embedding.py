"""examples/facility: our workflow as a module of another, and the verdict in MultiQC."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from pipeline import CLUSTERING, NO_SUBMITTING, TINY, python
from reference import ROOT
from synthetic import blobs

import coassign

pytest.importorskip("multiqc")

VALUES = blobs()[0]
EXAMPLE = ROOT / "examples/facility/Snakefile"
SNAKEMAKE = ["snakemake", "--configfile", "config.yaml", "-s", EXAMPLE, "-c2"]


def facility(folder, title, launcher):
    """Run it, and give the rules that ran and MultiQC's table."""
    settings = TINY | {"report": {"title": title}}
    (folder / "config.yaml").write_text(yaml.safe_dump({"coassign": settings}))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = os.environ | {"PATH": path}
    done = python(folder, *SNAKEMAKE, launcher=[launcher], env=env)
    assert done.returncode == 0, done.stderr
    data = json.loads((folder / "multiqc/multiqc_data/multiqc_data.json").read_text())
    [table] = data["report_saved_raw_data"].values()
    return set(re.findall(r"^localrule (?:coassign_)?(\w+):", done.stderr, re.MULTILINE)), table


def test_a_facilitys_workflow(tmp_path, base, plain_python):
    (tmp_path / "samples").mkdir()
    for i, sample in enumerate(VALUES):
        lines = [f"g{j}\t{value}\n" for j, value in enumerate(sample)]
        (tmp_path / f"samples/s{i:02}.tsv").write_text("".join(lines))
    rules, table = facility(tmp_path, "Batch 7", plain_python)
    assert rules >= {"join", *CLUSTERING}
    verdict = json.loads((tmp_path / "clusters/verdict.json").read_text())
    assert verdict["p_value"] == json.loads((base / "results/verdict.json").read_text())["p_value"]
    assert (coassign.load(tmp_path / "clusters").matrix == VALUES).all(axis=None)
    [(name, row)] = table.items()
    assert name.endswith(" Batch 7")
    assert (row["status"], row["k"], row["p_value"]) == ("structure", 3, verdict["p_value"])

    # The importer has none of our profile, and now none of Snakemake's records either.
    shutil.rmtree(tmp_path / ".snakemake")
    rules, table = facility(tmp_path, "<u>Batch 8", plain_python)
    assert not rules & {"join", *CLUSTERING}
    assert "Batch 8" in next(iter(table))
    assert "<u>Batch 8" not in (tmp_path / "multiqc/multiqc_report.html").read_text()

    done = python(tmp_path, *SNAKEMAKE, "coassign_all", *NO_SUBMITTING)
    assert done.returncode == 0, done.stderr
