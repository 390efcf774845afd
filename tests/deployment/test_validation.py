"""The commands and the code of docs/validate.md, as they are written, give what it says."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from reference import ROOT

MANUAL = (ROOT / "docs/validate.md").read_text()
PACKAGES = 'invisible(lapply(c("ALL", "annotate", "org.Hs.eg.db"), find.package))'


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.M | re.S)


def test_the_subtypes_of_one_cohort_of_leukaemias_recur_in_another(tmp_path):
    if not shutil.which("Rscript") or subprocess.call(["Rscript", "-e", PACKAGES]):
        pytest.skip("R, with Bioconductor's ALL, annotate and org.Hs.eg.db, is not installed")
    folder, path = tmp_path / "validate", f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def said(*command, cwd=folder):
        environment = os.environ | {"HOME": str(tmp_path), "PATH": path}
        return subprocess.check_output(command, cwd=cwd, env=environment, text=True)

    said("bash", "-ec", re.sub("^sudo .*", "", blocks("sh")[0]), cwd=ROOT)
    assert blocks("yaml") == [(folder / "chiaretti.yaml").read_text()]
    for block in blocks("console"):
        command, *shown = block.splitlines()
        assert set(shown) <= set(said("bash", "-c", command.removeprefix("$ ")).splitlines())

    cox = pd.read_csv(folder / "chiaretti/tables/cox.tsv", sep="\t", index_col=0).round(2)
    assert cox.loc["cluster 2", ["hazard_ratio", "low", "high"]].tolist() == [0.78, 0.43, 1.41]
    new = pd.read_csv(folder / "golub/assigned.tsv", sep="\t").query("not doubt")
    assert (new["sample"].str.contains("T-cell") == (new.cluster == 2)).all()
    validating, classifying = blocks("python")
    agreeing = "print(tables['replication'].markers_same_way.tolist())"
    assert said(sys.executable, "-c", validating + agreeing).endswith("[50, 50]\n")
    in_r = said("Rscript", "-e", blocks("r")[0] + "cat(cluster)").split()
    assert said(sys.executable, "-c", classifying + "print(*cluster)").split() == in_r
    old = pd.read_csv(folder / "chiaretti/tables/assignments.tsv", sep="\t").cluster
    assert sum(old.astype(str) == in_r) == 128
