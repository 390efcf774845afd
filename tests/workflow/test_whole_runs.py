"""The pipeline as users run it."""

import fcntl
import json
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import reference
from chain import afresh
from pipeline import QUICK, TINY, WATCHED, published, python, rules_run, run
from reference import ROOT
from synthetic import blobs, write_study

import coassign
from coassign.inputs.reading import read_samples
from coassign.preprocess.fitted import apply_steps


@pytest.fixture
def copy(base, tmp_path):
    """With new dates on all files, and without Snakemake's own records."""
    folder, ignore = tmp_path / "it's {a} copy ä", shutil.ignore_patterns(".snakemake")
    shutil.copytree(base, folder, ignore=ignore, copy_function=shutil.copyfile)
    return folder, TINY, folder / "results"


def test_plain_snakemake_runs_the_example(tmp_path):
    fewer = ["resampling={runs: 50}", "nulls={datasets: 19, runs: 5}", "methods=[kmeans]"]
    done = python(ROOT, "snakemake", "--nolock", "-c2", "--config", f"outdir={tmp_path}", *fewer)
    assert done.returncode == 0, done.stderr
    external, indices, nulls = (
        pd.read_csv(tmp_path / f"tables/{name}.tsv", sep="\t")
        .query("method == 'kmeans'")
        .set_index("k")
        for name in ("external", "indices", "nulls")
    )
    assert external.query("index == 'ari'").value[3] == pytest.approx(0.910081287186)
    assert indices.query("index == 'silhouette'").value.idxmax() == 3
    assert set(nulls.query("index == 'silhouette'").p_value[3]) == {0.05}

    verdict = json.loads((tmp_path / "verdict.json").read_text())
    clusters = pd.read_csv(tmp_path / "tables/assignments.tsv", sep="\t").cluster
    assessed = coassign.assess(coassign.load(tmp_path).matrix)
    assert (verdict["status"], verdict["k"], verdict["p_value"]) == (
        "structure",
        3,
        assessed.p_value,
    )
    np.testing.assert_array_equal(clusters.fillna(-2), assessed.labels)


def test_a_run_reads_once_and_with_no_change_nothing_is_read_or_run(copy):
    folder, config, outdir = copy
    before = published(outdir)
    assert (folder / "reads.log").read_text() == "prepare\n"
    run(folder, config, env=WATCHED)
    run(folder, config | {"k": [2], "methods": ["pam"]}, command="check", env=WATCHED)
    assert (folder / "reads.log").read_text() == "prepare\n"
    assert rules_run(outdir) == []
    assert published(outdir) == before


def test_a_changed_config_gives_what_a_new_folder_would(copy):
    folder, config, outdir = copy
    before = published(outdir)
    changed = config | {"methods": [{"name": "my tree", "algorithm": "ward"}]}
    run(folder, changed | {"resampling": {"runs": 15, "runs_per_shard": 5}}, "--", "coclustering")
    assert rules_run(outdir) == ["cluster_shard", "collect", "reduce"]
    assert not {"report.html", "figures"} & {path.name for path in outdir.iterdir()}
    assert [path.name for path in (outdir / "coclustering").glob("[!.]*")] == ["my tree"]

    write_study(folder / "in $HOME; 'x'")
    files = {key: f"in $HOME; 'x'/{config['input'][key]}" for key in ("matrix", "sample_sheet")}
    anew = changed | {"input": config["input"] | files, "resampling": {"runs": 15}}
    anew["outdir"] = 'out "1"'
    run(folder, anew, "--cores", "1", "--", "coclustering")
    assert published(outdir) == published(folder / anew["outdir"])

    run(folder, config)
    assert rules_run(outdir) == []
    assert published(outdir) == before


def test_new_content_under_an_old_date_is_noticed(copy):
    folder, config, outdir = copy
    values, truth = blobs(seed=1)
    matrix = write_study((folder / config["input"]["matrix"]).parent, values, truth)["matrix"]
    os.utime(matrix, (0, 0))
    assert "last report and its tables were removed" in run(folder, config, *QUICK).stdout
    np.testing.assert_array_equal(coassign.load(outdir).matrix, values)


def test_the_stored_steps_turn_the_samples_as_read_into_the_stored_matrix(tmp_path):
    counts = ROOT / "tests/data/formats/featurecounts.txt"
    config = {"input": {"matrix": str(counts)}, "methods": ["ward"], "k": [2]}
    results = coassign.load(afresh(tmp_path, config | {"resampling": {"runs": 2}}, "coclustering"))
    assert any(step.state for step in results.fitted_steps[1:])
    applied = apply_steps(read_samples(counts).matrix, results.fitted_steps)
    pd.testing.assert_frame_equal(applied.to_frame(), results.matrix, check_exact=True)


def test_a_folder_of_format_1_takes_a_new_run(copy):
    folder, config, finished = copy
    outdir = shutil.copytree(ROOT / "tests/data/stored/format_1", folder / "old")
    (finished / "work").rename(outdir / "work")
    run(folder, config | {"outdir": "old"}, *QUICK)
    assert coassign.load(outdir).provenance["format_version"] == 4
    assert not list(outdir.rglob("nmf*"))


def test_results_open_without_the_work(copy):
    _, _, outdir = copy
    shutil.rmtree(outdir / "work")
    results = coassign.load(outdir)
    exported = pd.read_csv(outdir / "coclustering/ward/k2.C.tsv", sep="\t", index_col=0)
    np.testing.assert_allclose(results.coclustering("ward", 2).C, exported)
    assert list(results.matrix.index) == list(exported.index)
    assert results.runs("ward", 3).shape == (10, 20)
    with pytest.raises(coassign.CoassignError, match="Accepted: ward"):
        results.runs("pam", 2)
    with pytest.raises(coassign.CoassignError, match=r"Accepted: \[2, 3\]"):
        results.runs("ward", 9)


def test_unfinished_or_newer_results_do_not_open(tmp_path):
    with pytest.raises(coassign.CoassignError, match="no finished results"):
        coassign.load(tmp_path)
    (tmp_path / "provenance.json").write_text('{"format_version": 99}')
    with pytest.raises(coassign.CoassignError, match="Upgrade"):
        coassign.load(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"metods": ["pam"]}, "Did you mean 'methods'?"),
        ({"methods": ["hclust"]}, "unknown algorithm 'hclust'"),
        ({"input": {"matrix": "absent.tsv"}}, "input.matrix: absent.tsv does not exist"),
        ({"input": {"matrix": "word.tsv"}}, "'high'"),
        ({"input": {"matrix": "matrix.tsv", "sample_sheet": "other.tsv"}}, "s00"),
    ],
)
def test_bad_input_gets_one_message_and_harms_nothing(copy, change, message):
    folder, config, outdir = copy
    (folder / "word.tsv").write_text("gene\ta\tb\tc\ng1\t1\t2\t3\ng2\t4\thigh\t6\ng3\t1\t2\t3\n")
    (folder / "other.tsv").write_text("id\tgroup\nx\t1\ny\t2\n")
    before, work = published(outdir), sorted((outdir / "work").rglob("*"))
    lines = run(folder, config | change, fails=True).stderr.splitlines()
    [error] = [line for line in lines if not line.endswith((" ...", "/logs/coassign.log"))]
    assert message in error
    assert published(outdir) == before
    assert sorted((outdir / "work").rglob("*")) == work


def test_plain_snakemake_takes_none_of_the_examples_settings(copy):
    folder, _, outdir = copy
    options = ["-s", ROOT / "Snakefile", "-c2", "--configfile", "config.yaml"]
    assert python(folder, "snakemake", "coclustering", *options).returncode == 0
    assert "Golub" not in str(coassign.load(outdir).provenance["settings"])


def test_snakemakes_own_report_has_the_figures_with_captions_and_categories(copy):
    folder, _, outdir = copy
    options = ["-s", ROOT / "Snakefile", "--configfile", "config.yaml", "--report", "own.html"]
    done = python(folder, "snakemake", *options)
    assert done.returncode == 0, done.stderr
    page = (folder / "own.html").read_text()
    figures = {f"figures/{path.name}" for path in outdir.glob("figures/*.png")}
    assert set(re.findall(r'"filename": "(.+?)"', page)) == {
        *figures,
        "report.html",
        "results.xlsx",
    }
    for text in ("Why this k", "The score of each k", "Each point is a sample"):
        assert text in page


def test_a_second_run_on_a_live_folder_is_refused(copy):
    folder, config, outdir = copy
    with (outdir / "logs/.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "Another run is using" in run(folder, config, fails=True).stderr


def test_dry_run_says_what_and_why_and_clean_keeps_what_is_used(copy):
    folder, config, outdir = copy
    assert "All work is done" in run(folder, config, "--dry-run").stdout
    more = config | {"resampling": {"runs": 15, "runs_per_shard": 5}}
    said = run(folder, more, "--dry-run").stdout
    assert "cluster_shard: 2 of 6 jobs" in said
    assert "resampling.runs changed from 10 to 15" in said
    assert "null_shard" not in said

    [reduced, browsed, *_] = outdir.glob("work/*/*/*/coclustering")
    mine = [
        outdir / "work/notes.txt",
        reduced.parents[1] / "shards/notes.npz",
        reduced / "plot.png",
    ]
    for path in mine:
        path.write_text("mine")
    (browsed / ".DS_Store").touch()
    whole = set(reduced.iterdir())
    before, work = published(outdir), set((outdir / "work").rglob("*"))
    assert "Removed 0 files" in run(folder, config, command="clean").stdout
    assert set((outdir / "work").rglob("*")) == work
    run(folder, config | {"resampling": {"runs": 5, "runs_per_shard": 5}}, command="clean")
    assert [path.name for path in outdir.glob("work/*/*/shards/?-*")] == ["0-5.npz"] * 2
    assert set(outdir.glob("work/*/*/*/coclustering/*")) == whole
    assert all(path.exists() for path in mine)
    assert published(outdir) == before


def test_runs_made_elsewhere_need_no_matrix(tmp_path):
    run(tmp_path, {"input": {"runs": str(reference.path("consensus/sparse.runs.tsv"))}})
    want = reference.expected("consensus/sparse")
    counts = coassign.load(tmp_path / "results").coclustering("imported", 3)
    np.testing.assert_array_equal(counts.E, want["eligible"])
    np.testing.assert_array_equal(np.nan_to_num(counts.C), want["k3"]["consensus_matrix"])
    table = pd.read_csv(tmp_path / "results/tables/consensus.tsv", sep="\t")
    assert table.undefined_pairs.tolist() == [228] * 3
    assert "report.html" in published(tmp_path / "results")
    assert not (tmp_path / "results/verdict.json").exists()
