"""What an analyst does with a first answer: look inside a cluster, and assign a second cohort."""

import json
import shutil
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from pipeline import python, rules_run, run, tables
from reference import ROOT
from synthetic import ODD_NAMES, counts, write_study

import coassign
from coassign.validation.nulls import score_block

# The fourth group is another tissue.
GROUPS = np.concatenate([np.arange(90) % 3, [3] * 3])
READS = counts(GROUPS, effect=1.0, genes=600)
NEW = [*ODD_NAMES, *(f"n{i}" for i in range(53))]


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    given = write_study(folder, READS[:36], GROUPS[:36])
    pd.read_csv(folder / "sheet.csv").assign(days=9, dead=[0, 1] * 18).to_csv(
        folder / "sheet.csv", index=False
    )
    given["survival"] = {"time": "days", "event": "dead"}
    config = {"input": given, "verdict": {"datasets": 19}}
    done = run(folder, config, "--", "verdict")
    write_study(folder / "new", READS[36:], GROUPS[36:], NEW)
    sheet = folder / "new/sheet.csv"
    pd.read_csv(sheet).assign(days="NA", dead="NA").to_csv(sheet, index=False)
    return folder, config, done.stdout


def test_the_verdict_target_gives_the_answer_without_resampling(first):
    folder, _, said = first
    assert json.loads((folder / "results/verdict.json").read_text())["k"] == 3
    assert "3 clusters" in said
    clusters = read(folder / "results/tables/assignments.tsv").cluster
    assert clusters.groupby(GROUPS[:36]).nunique().tolist() == [1, 1, 1]
    assert "cluster_shard" not in rules_run(folder / "results")


def test_a_second_cohort_is_assigned_from_the_store_alone(first, tmp_path):
    folder, _, _ = first
    shutil.copytree(folder / "results/store", tmp_path / "old/store")
    shutil.copy(folder / "results/provenance.json", tmp_path / "old")
    matrix, sheet = folder / "new/matrix.tsv", folder / "new/sheet.csv"
    done = python(tmp_path, "coassign", "assign", "old", matrix, "--samples", sheet)
    assert done.returncode == 0, done.stderr
    assert "Survival is left out" in done.stdout

    assigned = read(tmp_path / "assigned/assigned.tsv")
    of_group = read(folder / "results/tables/assignments.tsv").cluster.to_numpy()[:3]
    assert assigned.cluster.tolist()[:54] == of_group[GROUPS[36:90]].tolist()
    assert assigned.doubt.tolist()[54:] == [True] * 3
    assert assigned.doubt[:54].mean() <= 0.1
    assert read(tmp_path / "assigned/replication.tsv").replicated.tolist() == [True] * 3
    assert read(tmp_path / "assigned/tables/associations.tsv").p_value["group"] < 0.001
    assert ODD_NAMES[0] not in (tmp_path / "assigned/report.html").read_text()

    in_python = coassign.load(tmp_path / "old").assign(coassign.read_matrix(matrix))
    pd.testing.assert_frame_equal(in_python[["cluster", "doubt"]], assigned[["cluster", "doubt"]])


def test_results_of_format_1_say_how_to_get_fitted_steps():
    results = coassign.load(ROOT / "tests/data/stored/format_1")
    with pytest.raises(coassign.CoassignError, match=r"format 1.*Run the same config again"):
        results.assign(results.matrix)


def test_within_takes_the_members_of_an_earlier_cluster(first):
    folder, config, _ = first

    def checked(cluster, **options):
        given = config["input"] | {"within": {"results": "results", "cluster": cluster}}
        return run(folder, {"input": given, "outdir": "inner"}, command="check", **options)

    assert "Kept the 24 of 36 samples" in checked([1, 3]).stdout
    assert "no cluster 4. Its clusters are 1, 2, 3" in checked(4, fails=True).stderr


def test_a_wider_range_of_k_gives_what_a_new_folder_would(tmp_path):
    config = {"input": write_study(tmp_path), "preprocess": "none", "methods": ["kmeans"]}
    config["resampling"] = {"runs": 8}

    def published(folder, ks):
        scripts = Scripts(tmp_path / folder, config | {"k": ks})
        return tables(scripts.publish("coclustering"))

    published("first", [3])
    assert published("first", [2, 3, 4]) == published("afresh", [2, 3, 4])


def test_no_other_methods_null_data_are_clustered_again_when_one_comes_or_goes(tmp_path):
    config = {"input": write_study(tmp_path), "preprocess": "none", "k": [2, 3]}
    config["nulls"] = {"models": ["uniform"], "datasets": 24, "runs": 3, "datasets_per_shard": 20}

    def scored(folder, methods):
        """Give the null shards' bytes, and the algorithms that were run for them."""
        scripts = Scripts(tmp_path / folder, config | {"methods": methods})
        with patch("coassign.validation.nulls.score_block", wraps=score_block) as scoring:
            shards = [path.read_bytes() for path in scripts.made_by("null_shard")]
        trials = (trial for call in scoring.call_args_list for trial in call.args[1])
        return shards, {trial.clusterer.algorithm for trial in trials}

    assert scored("kept", ["kmeans", "ward"])[1] == {"kmeans", "ward"}
    for methods, new in (["ward"], set()), (["kmeans"], set()), (["kmeans", "pam"], {"pam"}):
        assert scored("kept", methods) == (scored("+".join(methods), methods)[0], new)
