"""The recipes of docs/r.md, as they are written."""

import shlex
import sys

import numpy as np
import pytest
import yaml
from manual import Reader, need_r, written
from pipeline import TINY

import coassign

# Names that R would turn into numbers, rewrite, or match by their beginning.
STUDY = """
set.seed(1)
group <- rep(c("a", "b", "c"), c(8, 7, 5))
x <- matrix(rnorm(120), 6) + 8 * outer(c("a", "b", "c", "", "", ""), group, "==")
dimnames(x) <- list(paste0("g", 1:6), c("007", "7", "T cell-1", "s1", paste0("s", 10:25)))
"""
CHEAP = {key: TINY[key] for key in ("preprocess", "methods", "k", "verdict", "sensitivity")} | {
    "input": {"exclude_samples": ["s1"]},
    "resampling": {"runs": 10},
    "nulls": {"models": []},
    "indices": "usual",
}


@pytest.fixture
def in_r(tmp_path):
    """Run R code, for which the command `coassign` takes cheap settings and a given action."""
    need_r("SummarizedExperiment", "jsonlite")
    (tmp_path / "bin").mkdir()
    (tmp_path / "cheap.yaml").write_text(yaml.safe_dump(CHEAP))

    def run(code, action):
        ours = f'{shlex.quote(sys.executable)} -m coassign {action} "$@" --config cheap.yaml'
        (tmp_path / "bin/coassign").write_text(f"#!/bin/sh\nshift\nexec {ours}\n")
        (tmp_path / "bin/coassign").chmod(0o755)
        (tmp_path / "recipe.R").write_text(STUDY + code)
        return Reader(tmp_path, tmp_path).run("Rscript", "recipe.R")

    return run


def test_from_a_summarized_experiment_and_back(in_r, tmp_path):
    made = "se <- SummarizedExperiment::SummarizedExperiment(x, colData = data.frame(group))\n"
    checks = """
    kept <- colnames(x) != "s1"
    stopifnot(
      identical(as.integer(se$cluster), ifelse(kept, match(group, letters), NA)),
      identical(dimnames(C), list(colnames(x)[kept], colnames(x)[kept])),
      identical(dimnames(E), dimnames(C))
    )
    writeBin(c(x[, kept], C, E), "values")
    """
    in_r(made + written("r.md", "assay(se)") + written("r.md", "read_result") + checks, "run")
    results = coassign.load(tmp_path / "results")
    counts = results.coclustering("trimmed", 3)
    stored = np.concatenate([results.matrix.to_numpy(), counts.C, counts.E], axis=None)
    np.testing.assert_allclose(np.fromfile(tmp_path / "values"), stored, rtol=1e-15)
    assert "group" in (tmp_path / "results/tables/external.tsv").read_text()


def test_a_plain_matrix_is_read(in_r):
    assert "6 features" in in_r(written("r.md", "saveRDS(x,"), "check")
