"""Every script on tiny files, each fed by the ones before it, without Snakemake."""

import re
import runpy
import shutil
from inspect import signature
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from chain import Scripts, call
from reference import ROOT
from scipy.spatial.distance import pdist
from scipy.stats import zscore
from sklearn.metrics import silhouette_score
from synthetic import blobs, write_study

import coassign
from coassign import separation
from coassign.store import archives
from coassign.store.datasets import read_annotation, read_dataset
from coassign.store.files import read_json
from coassign.verdict.answer import Finding

VALUES, TRUTH = blobs()
CONFIG = {
    "methods": ["ward", {"algorithm": "single", "distance": "manhattan"}],
    "k": [2, 3],
    "preprocess": ["center"],
    "resampling": {"runs": 12, "runs_per_shard": 5},
    "nulls": {"models": ["ellipsoidal"], "datasets": 4, "runs": 3, "datasets_per_shard": 3},
    "verdict": {"datasets": 19, "datasets_per_shard": 10},
    "report": {"title": "<b>Tiny</b>"},
}


class Chain(Scripts):
    def __init__(self, folder):
        files = write_study(folder, VALUES, TRUTH)
        (folder / "runs.csv").write_text("run,k,s00,s01,s19\n1,2,a,a,b\n2,2,NA,a,a\n")
        files |= {"runs": str(folder / "runs.csv"), "partitions": ["group"], "technical": ["group"]}
        super().__init__(folder, CONFIG | {"input": files})

    def made_by(self, rule, kind="ward|^(?!.*(variant|single|trimmed|stand_in|imported)-)"):
        """The outputs with a path of this kind. Where each method has a job, the first method's."""
        found = [job.address for job in self.jobs(rule)]
        paths = {path: str(path.relative_to(self.outdir)) for path in found}
        return [self.output(path) for path in found if re.search(kind, paths[path])]

    def table(self, rule, name, *kind):
        return pd.read_csv(self.made_by(rule, *kind)[0] / f"{name}.tsv", sep="\t")


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return Chain(tmp_path_factory.mktemp("scripts"))


def test_every_script_has_a_test():
    tests = [__file__, ROOT / "tests/report/test_scripts.py"]
    tested = re.findall(r"def test_(\w+)\(", "".join(Path(path).read_text() for path in tests))
    assert {path.stem for path in (ROOT / "scripts").glob("*.py")} <= set(tested)


def test_every_script_has_a_rule_that_gives_it_each_file_that_it_takes(chain):
    flags = {job.rule: set(job.files) for job in chain.graph("all")}
    assert set(flags) == {path.stem for path in (ROOT / "scripts").glob("*.py")}
    assert len(flags) <= 18
    for rule, given in flags.items():
        taken = signature(runpy.run_path(ROOT / f"scripts/{rule}.py")["main"]).parameters
        assert given == set(taken) - {"spec", "threads"}


def test_fingerprint(chain, tmp_path):
    call("fingerprint", chain.spec, **chain.files, output=tmp_path / "key.json")
    assert read_json(tmp_path / "key.json") == read_json(chain.fingerprint)


def test_prepare(chain, tmp_path):
    dataset = read_dataset(chain.dataset, chain.annotation)
    np.testing.assert_allclose(dataset.matrix.values, VALUES - VALUES.mean(axis=0), atol=1e-12)
    np.testing.assert_array_equal(dataset.partitions["group"], TRUTH + 1)
    classes = read_annotation(chain.annotation).sheet.classes
    assert classes["group"].cells == [f"type {group}" for group in TRUTH]
    assert dataset.runs["imported"][2].shape == (2, 20)
    edited = {
        "files": [write_study(tmp_path, 2 * VALUES, TRUTH)["matrix"], *chain.files["files"][1:]]
    }
    with pytest.raises(SystemExit, match="changed while the pipeline ran"):
        call("prepare", chain.spec, **edited, dataset=tmp_path / "d", annotation=tmp_path / "a")


def test_check_settings(chain, tmp_path):
    assert (chain.facts["samples"], chain.facts["features"]) == (20, 6)
    spec = chain.spec | {"config": chain.spec["config"] | {"k": [16]}}
    inputs = {"fingerprint": chain.fingerprint, **chain.prepared}
    with pytest.raises(SystemExit, match="Accepted: 2 to 15"):
        call("check_settings", spec, **inputs, output=tmp_path / "c")


def test_extract_matrix(chain):
    matrix = archives.read_matrix(chain.made_by("extract_matrix")[0])
    np.testing.assert_allclose(matrix.values, VALUES - VALUES.mean(axis=0), atol=1e-12)


def test_cluster_shard(chain):
    assert len(chain.made_by("cluster_shard")) == 3
    labels = archives.read_runs(chain.made_by("cluster_shard")).labels[3]
    assert (labels > 0).sum(axis=1).tolist() == [16] * 12
    np.testing.assert_array_equal(coassign.cocluster(labels).C, TRUTH[:, None] == TRUTH)
    fits, _ = archives.read_shards(chain.made_by("cluster_shard")[::-1])
    np.testing.assert_array_equal(fits.labels[3], TRUTH + 1)


def test_reduce(chain):
    drawn = 1 * (archives.read_runs(chain.made_by("cluster_shard")).labels[3] > 0)
    eligible = chain.table("reduce", "coclustering/ward/k3.E").set_index("sample")
    np.testing.assert_array_equal(eligible, drawn.T @ drawn)
    two, three = chain.table("reduce", "consensus").itertuples()
    assert (three.pac, three.runs, three.min_eligible) == (0, 12, eligible.min(axis=None))
    assert three.area == pytest.approx(1 - (28 + 21 + 10) / 190)
    assert three.delta_area == pytest.approx(three.area / two.area - 1)
    samples = chain.table("reduce", "sample_consensus").query("k == 3")
    assert (samples.consensus - samples.other_consensus == 1).all()
    assert samples.eligible_runs.tolist() == drawn.sum(axis=0).tolist()
    assert chain.table("reduce", "cluster_consensus").query("k == 3")["size"].tolist() == [8, 7, 5]


@pytest.mark.parametrize("rule", ["cluster_shard", "null_shard", "verdict_null"])
def test_a_shard_is_the_same_on_several_cores(chain, rule, tmp_path):
    job, output = chain.jobs(rule)[-1], tmp_path / "data/shard"
    call(rule, job.spec, **chain.inputs(job), output=output, threads=2)
    assert np.load(output)["sha256"] == np.load(chain.output(job.address))["sha256"]


def test_null_shard(chain):
    job = next(job for job in chain.jobs("null_shard") if "/ward-" in str(job.address))
    [trial] = job.spec["trials"]
    scores = archives.read_null_scores(chain.made_by("null_shard"), trial)["ellipsoidal"].values
    assert len(np.unique(scores, axis=0)) == 4
    assert np.isfinite(scores).all()


def test_validate(chain):
    chosen = "k == 3 and index == 'silhouette'"
    value = chain.table("validate", "indices").query(chosen).value.item()
    assert value == pytest.approx(silhouette_score(VALUES, TRUTH))
    [row] = chain.table("validate", "nulls").query(chosen).itertuples()
    assert (row.observed, row.null_datasets, row.p_value) == (value, 4, 1 / 5)


def test_compare(chain):
    assert (
        chain.table("compare", "external").query("k == 3 and index == 'ari'").value.tolist()
        == [1] * 4
    )
    assert chain.table("compare", "agreement").query("k == other_k == 3").ari.tolist() == [1] * 12
    assert chain.table("compare", "pareto").query("k == 3").on_front.tolist() == [True] * 4


def test_the_stand_ins_shards(chain):
    [(k, runs)] = archives.read_runs(chain.made_by("cluster_shard", "stand_in")).labels.items()
    assert (k, len(runs)) == (3, 12)
    assert all(len({*zip(run[run > 0], TRUTH[run > 0], strict=True)}) == 3 for run in runs)


def test_judge_partitions(chain):
    judged = archives.read_record(chain.made_by("judge_partitions")[0])["group"]
    alone = separation(VALUES, TRUTH, datasets=19)
    assert [pair["p_value"] for pair in judged["pairs"]] == alone["p_value"].tolist()
    assert judged["stability"] == [1, 1, 1]


def test_the_users_own_clusterings_are_reduced(chain):
    partition = chain.table("reduce", "partitions", "imported")
    assert partition.cluster.tolist() == list(TRUTH + 1)
    assert partition.label.tolist() == [f"type {group}" for group in TRUTH]
    consensus = chain.table("reduce", "coclustering/imported/k2.C", "imported").set_index("sample")
    np.testing.assert_array_equal(consensus.loc["s01", ["s00", "s02", "s19"]], [1, np.nan, 0.5])
    indices = chain.table("collect", "tables/indices").set_index(["method", "k", "index"])
    assert indices.value["group", 3, "dunn"] == indices.value["ward", 3, "dunn"]
    assert indices.value["imported", 2, "pac"] == 1 / 3
    assert "made elsewhere" in indices.reason["group", 3, "pac"]
    assert "imported runs have none" in indices.reason["imported", 2, "dunn"]


def test_verdict_null(chain):
    statistics = archives.read_blocks(chain.made_by("verdict_null"))
    assert len(np.unique(np.nan_to_num(statistics), axis=0)) == 19


def test_test_structure(chain):
    found = Finding.of_record(archives.read_record(chain.made_by("test_structure")[0])["found"])
    assert (found.status, found.p_value, found.k) == ("structure", 0.05, 3)


def test_the_early_line_names_a_technical_cause(chain, tmp_path, capsys):
    job = next(job for job in chain.jobs("test_structure") if not job.spec["variant"])
    call(job.rule, job.spec, **chain.inputs(job), output=tmp_path / "test.npz")
    assert "3 clusters that may be technical" in capsys.readouterr().out


def test_a_headline_past_the_range_of_k_has_shards_of_its_own(tmp_path):
    further = {"k": [2], "verdict": {"datasets": 19, "largest_k": 6}, "nulls": {"models": []}}
    # Every resample must keep enough of each group for it to count as a cluster.
    values, truth = blobs((12, 11, 10))
    scripts = Scripts(tmp_path, CONFIG | further | {"input": write_study(tmp_path, values, truth)})
    shards = [
        scripts.output(job.address) for job in scripts.jobs("cluster_shard") if job.files["test"]
    ]
    [(k, labels)] = archives.read_runs(shards).labels.items()
    assert (k, len(labels)) == (3, 12)
    np.testing.assert_array_equal(coassign.cocluster(labels).C, truth[:, None] == truth)


def test_conclude(chain):
    verdict = read_json(chain.made_by("conclude")[0] / "verdict.json")
    assert verdict["sentence"].startswith(
        "The 20 samples fall into 3 clusters that may be technical"
    )
    kinds = {warning["kind"] for warning in verdict["warnings"]}
    assert kinds == {"technical", "low_eligibility"}
    assignments = chain.table("conclude", "assignments")
    assert assignments.cluster.tolist() == assignments.candidate.tolist() == list(TRUTH + 1)
    composition = chain.table("conclude", "composition").to_numpy().tolist()
    assert composition == [["group", f"type {i}", i + 1, n] for i, n in enumerate([8, 7, 5])]
    assert chain.table("conclude", "k_scores").set_index("k").score.idxmax() == 3


def test_a_variants_matrix(chain):
    scaled = archives.read_matrix(chain.made_by("extract_matrix", "variant")[0]).values
    np.testing.assert_allclose(scaled, zscore(VALUES, ddof=1), atol=1e-12)


def test_a_variants_verdict(chain):
    found = archives.read_record(chain.made_by("test_structure", "variant")[0])
    alone = coassign.assess(zscore(VALUES, ddof=1), k=[2, 3], datasets=19)
    assert (found["status"], found["p_value"]) == (alone.status, alone.p_value)
    assert found["labels"] == alone.candidate.tolist()


def test_profile(chain):
    for table in ("markers", "marker_sets"):
        leading = chain.table("profile", table).query("rank == 1 and direction == 'higher'")
        assert leading.feature.tolist() == ["g0", "g1", "g2"]
    assert chain.table("profile", "associations").effect.tolist() == [pytest.approx(1)]


def test_distances_are_compared(chain):
    table = chain.table("compare", "resemblance")
    assert table.kind.tolist() == ["distances", "trees"]
    want = np.corrcoef(pdist(VALUES), pdist(VALUES, "cityblock"))[0, 1]
    assert table.pearson[0] == pytest.approx(want)


def test_the_principal_components(chain):
    first = chain.table("compare", "pca").query("component == 1")
    variances = np.linalg.eigvalsh(np.cov(VALUES.T))
    assert first.score.var() == pytest.approx(variances[-1])
    assert first.variance_share.iloc[0] == pytest.approx(variances[-1] / variances.sum())


def test_collect(chain):
    nulls = chain.table("collect", "tables/nulls")
    assert nulls.method.unique().tolist() == ["ward", "single"]
    assert nulls.query("method == 'ward'").equals(chain.table("validate", "nulls"))


def test_publish(chain):
    results = coassign.load(chain.publish())
    assert results.provenance["format_version"] == 4
    assert {"report.html", "tables/nulls.tsv"} < set(results.provenance["files"])
    tables = [path.read_text() for path in (chain.folder / "out/tables").iterdir()]
    assert min(text.count("\n") for text in tables) > 1, "A table has no rows."
    assert "tables/survival.tsv" not in results.provenance["files"]
    assert results.matrix.shape == (20, 6)
    assert results.coclustering("ward", 3).pac() == 0


@pytest.mark.parametrize("flag", ["test", "annotation"])
def test_altered_work_is_refused(chain, tmp_path, flag):
    [job] = chain.jobs("conclude")
    inputs = chain.inputs(job)
    copy = (shutil.copy if flag == "test" else shutil.copytree)(inputs[flag][0], tmp_path / "copy")
    file = copy if flag == "test" else copy / "annotation.json"
    content = file.read_bytes()
    file.write_bytes(content[:200] + bytes([content[200] ^ 1]) + content[201:])
    with pytest.raises(SystemExit, match="copy is damaged"):
        call("conclude", job.spec, **inputs | {flag: copy}, output=tmp_path / "out")
