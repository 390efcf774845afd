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


def with_the_function(folder, code):
    """Run R code beside the function, which was saved as the manual says."""
    need_r("jsonlite", "ConsensusClusterPlus")
    reader = Reader(folder, folder)
    reader.run("bash", "-ec", written("r.md", "r-function"))
    (folder / "script.R").write_text(STUDY + 'd <- x\nsource("coassign.R")\n' + code)
    return reader.run("Rscript", "script.R")


def test_one_line_replaces_consensus_cluster_plus(tmp_path):
    checks = """
    pdf(NULL)
    theirs <- ConsensusClusterPlus::ConsensusClusterPlus(d, maxK = 4, reps = 100, seed = 7)
    kind <- function(x) c(class(x), dim(x), length(x))
    shape <- function(each) lapply(each[names(theirs[[3]])], kind)
    arguments <- names(formals(ConsensusClusterPlus::ConsensusClusterPlus))
    icl <- ConsensusClusterPlus::calcICL(results)
    stopifnot(
      identical(head(names(formals(coassign)), -1), arguments),
      length(results) == length(theirs), identical(dim(results[[1]]), dim(theirs[[1]])),
      identical(shape(results[[3]]), shape(theirs[[3]])),
      identical(classes, theirs[[3]]$consensusClass),
      nrow(icl$clusterConsensus) == 2 + 3 + 4,
      results[[3]]$verdict$k == 3,
      identical(sort(list.files()), c("coassign.R", "script.R"))
    )
    writeBin(c(d, C, E), "values")
    """
    with_the_function(tmp_path, written("r.md", "results <- coassign(") + checks)
    values, counts = np.split(np.fromfile(tmp_path / "values"), [120])
    model = coassign.ConsensusClustering("average", 3, runs=100, distance="pearson", random_state=7)
    model.fit(values.reshape(20, 6))
    np.testing.assert_allclose(counts.reshape(2, 20, 20), [model.C(), model.E()], rtol=1e-15)


def test_it_takes_a_dist_and_leaves_undefined_pairs_missing(tmp_path):
    code = """
    warned <- NULL
    results <- withCallingHandlers(
      coassign(dist(t(d), "canberra"), reps = 3, pItem = 0.6, clusterAlg = "pam",
               writeTable = TRUE),
      warning = function(w) warned <<- conditionMessage(w)
    )
    stopifnot(
      grepl("Raise reps", warned), is.null(results[[2]]$verdict),
      identical(is.na(results[[2]]$consensusMatrix), results[[2]]$E == 0),
      identical(names(results[[2]]$consensusClass), colnames(d)),
      file.exists("untitled_consensus_cluster/coassign/tables/consensus.tsv")
    )
    """
    with_the_function(tmp_path, code)


def test_it_refuses_what_it_cannot_honour(tmp_path):
    code = """
    refused <- list(weightsItem = 1:20, distance = "canberra", clusterAlg = identity,
                    innerLinkage = "median", corUse = "complete.obs", maxK = 30)
    for (name in names(refused)) {
      cat(tryCatch(do.call(coassign, c(list(d), refused[name])), error = conditionMessage), "\\n")
    }
    """
    said = with_the_function(tmp_path, code)
    for name in (
        "weightsItem",
        "this distance",
        "this clusterAlg",
        "this innerLinkage",
        "this corUse",
    ):
        assert f"cannot honour {name}" in said
    assert "30 is too large" in said
