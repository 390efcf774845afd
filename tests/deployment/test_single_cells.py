"""The commands of docs/single-cells.md, as written, give what that page says."""

import re
import shlex
import subprocess
import sys
from contextlib import chdir

import pandas as pd
import pytest
from reference import ROOT

PAGE = (ROOT / "docs/single-cells.md").read_text()


def test_the_page_from_start_to_end(tmp_path):
    pytest.importorskip("scanpy")
    pytest.importorskip("igraph")
    notebook = {}
    with chdir(tmp_path):
        for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.S):
            if language == "python":
                exec(code, notebook)
            elif language == "yaml":
                (tmp_path / "cells.yaml").write_text(code)
            else:
                command = [sys.executable, "-m", *shlex.split(code)]
                screen = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert re.search("^> (.*)", PAGE, re.M)[1] in screen
    tables = tmp_path / "results/tables"
    for row in pd.read_csv(tables / "own_partitions.tsv", sep="\t").itertuples():
        cells = f" | {row.k} | {row.pairs_apart:.2f} | {row.stability:.2f} | {row.merged_k} |"
        assert f"`{row.method}`{cells}" in PAGE
    dots = pd.read_csv(tables / "marker_dots.tsv", sep="\t").dropna(subset="method")
    highest = dots.loc[dots.groupby("feature")["mean"].idxmax()].set_index("feature").label
    named = re.findall(r"(\d) is [\w ]+ \(\*(\w+)\*\)", PAGE)
    assert len(named) == 5
    assert [(str(highest[gene]), gene) for _, gene in named] == named
    obs = notebook["adata"].obs
    assert (obs["merged"].nunique(), "0 + 5" in set(obs["merged"])) == (7, True)
    assert obs["cluster"].notna().all()
