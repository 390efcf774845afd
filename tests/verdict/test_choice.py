"""Any grouping can be described, whatever the verdict."""

import json

import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from pipeline import TINY
from synthetic import blobs, write_study

import coassign
from coassign.settings.parse import parse_settings

GIVEN = {"matrix": "m.tsv", "sample_sheet": "s.csv", "classes": ["subtype"], "partitions": [1]}


def settings_for(use, **more):
    return parse_settings({"input": GIVEN, "verdict": {"use": use}, **more})


@pytest.mark.parametrize(
    ("given", "method", "k"),
    [
        (4, None, 4),
        ("4", None, 4),
        ("pam:4", "pam", 4),
        ({"method": "kmeans", "k": 3}, "kmeans", 3),
        ("subtype", "subtype", None),
        (1, "1", None),
    ],
)
def test_each_spelling_of_a_choice_survives_the_way_to_another_process(given, method, k):
    settings = settings_for(given)
    assert (settings.verdict.use.method, settings.verdict.use.k) == (method, k)
    assert parse_settings(settings.as_given()) == settings


def test_an_algorithm_that_is_not_among_the_methods_joins_them():
    assert [each.name for each in settings_for("pam:4", methods=["ward"]).methods] == [
        "ward",
        "pam",
    ]
    own = {"name": "pam", "algorithm": "pam", "distance": "pearson"}
    assert [each.distance for each in settings_for("pam:4", methods=[own]).methods] == ["pearson"]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """One long cloud, with thirds of it as known classes, and survival that follows it."""
    folder, rng = tmp_path_factory.mktemp("cohort"), np.random.default_rng(0)
    place = np.sort(rng.normal(size=60))
    values = np.outer(place, rng.normal(0, 2, 40)) + rng.normal(size=(60, 40))
    files = write_study(folder, values, np.arange(60) // 20)
    sheet = pd.read_csv(files["sample_sheet"]).sort_values("id")
    sheet["time"], sheet["dead"] = rng.exponential(np.exp(place)), rng.random(60) < 0.9
    sheet.to_csv(files["sample_sheet"], index=False)
    files |= {"survival": {"time": "time", "event": "dead"}}

    def scripts(use=None):
        verdict = TINY["verdict"] | {"use": use}
        config = TINY | {"input": files, "k": [2, 3], "verdict": verdict, "indices": ["pac"]}
        return Scripts(folder, config)

    scripts.new = pd.read_csv(files["matrix"], sep="\t", index_col=0).T
    scripts.known = files["classes"][0]
    return scripts


def opened(out):
    def table(name):
        return pd.read_csv(out / f"tables/{name}.tsv", sep="\t")

    return json.loads((out / "verdict.json").read_text()), table


def test_without_a_choice_every_cut_is_offered_and_none_is_described(cohort, capsys):
    verdict, table = opened(cohort().publish("verdict"))
    assert (verdict["status"], verdict["solution"]["described"]) == ("none", False)
    assert set(table("assignments")["cluster"]) == {1}
    assert table("cuts").groupby("k")["cluster"].nunique().to_dict() == {k: k for k in range(2, 10)}
    assert verdict["finer"] > verdict["solution"]["k"]
    assert f"--use {verdict['finer']}" in capsys.readouterr().out


def test_a_cut_past_the_range_of_k_gets_all_that_the_headline_gets(cohort):
    out = cohort(4).publish()
    verdict, table = opened(out)
    assert (verdict["status"], verdict["k"], verdict["solution"]["k"]) == ("none", 1, 4)
    assert verdict["sentence"].startswith("You chose 4 clusters.")
    assert "no evidence of clusters" in verdict["sentence"]
    clusters = table("assignments")["cluster"]
    assert clusters.equals(table("cuts").query("k == 4")["cluster"].reset_index(drop=True))
    grades = table("clusters")["grade"].tolist()
    assert grades == table("cut_clusters").query("k == 4")["grade"].tolist()
    assert grades == verdict["solution"]["grades"] and "distinct" not in grades
    for name, column in [
        ("markers", "cluster"),
        ("survival", "group"),
        ("characteristics", "group"),
    ]:
        assert {*"1234"} <= set(table(name)[column].astype(str)), name
    assert table("cox")["hazard_ratio"].notna().sum() == 3
    assert table("class_survival")["p_value"].max() < 0.001
    assert (out / "coclustering/trimmed/k4.C.tsv").exists()
    assert (out / "signature/centroids.tsv").exists()
    assert "k = 4, was chosen by the analyst" in (out / "report.html").read_text()
    assigned = coassign.load(out).assign(cohort.new)["cluster"]
    assert np.mean(assigned[table("assignments")["sample"]].to_numpy() == clusters) > 0.8


@pytest.mark.parametrize("use", [3, "ward:3", "class"])
def test_the_target_verdict_takes_a_choice_and_clusters_nothing_that_exists(cohort, use):
    before = {job.address for job in cohort().jobs("cluster_shard")}
    scripts = cohort(cohort.known if use == "class" else use)
    verdict, table = opened(scripts.publish("verdict"))
    assert (verdict["solution"]["k"], verdict["solution"]["chosen_by"]) == (3, "user")
    assert len(table("clusters").dropna(subset=["grade", "consensus"])) == 3
    assert "own_partitions" not in verdict
    shards = scripts.jobs("cluster_shard", "verdict")
    new = {job.spec["clusterer"]["algorithm"] for job in shards if job.address not in before}
    assert len(new) == (use == "class"), "Only a class needs runs of its own, by a stand-in."
    assert before <= {job.address for job in scripts.jobs("cluster_shard")}


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (40, "Accepted: 2 to 30"),
        ("ward:5", "k = 5 is not run"),
        ("stage", "no column"),
        ("wart:3", "ward"),
    ],
)
def test_a_choice_that_cannot_be_had_is_explained(cohort, use, message):
    with pytest.raises(SystemExit, match=message):
        cohort(use)


def test_arbitrary_parts_of_real_clusters_are_not_said_to_survive_other_preprocessing(tmp_path):
    values, truth = blobs((30, 30), features=200, apart=25)
    verdict = TINY["verdict"] | {"use": "ward:4"}
    config = {"k": [2, 4], "verdict": verdict, "sensitivity": {"top_features": [40]}}
    out = Scripts(
        tmp_path, TINY | config | {"input": write_study(tmp_path, values, truth)}
    ).publish()
    verdict, table = opened(out)
    assert table("sensitivity")[["ari", "holds"]].values.tolist() == [[1, False]]
    [warning] = [each for each in verdict["warnings"] if each["kind"] == "sensitive"]
    assert "4 chosen clusters were not found again" in warning["message"]
    assert "is the same under" not in (out / "report.html").read_text()


def test_clusters_of_features_are_described_without_gaps(tmp_path):
    values = np.random.default_rng(0).normal(size=(8, 80))
    files = write_study(tmp_path, values, np.arange(8) // 2)
    config = TINY | {"input": files, "cluster": "features", "indices": ["pac"]}
    out = Scripts(tmp_path, config).publish()
    verdict, table = opened(out)
    k = verdict["solution"]["k"]
    assert verdict["status"] == "none"
    assert verdict["sentence"].startswith(f"The 80 features are summarised as {k} clusters.")
    assert table("assignments")["cluster"].nunique() == table("clusters")["grade"].count() == k
    assert len((out / "markers/clusters.gmt").read_text().splitlines()) == k
    assert (out / "figures/profiles.png").exists()


def test_a_known_class_is_described_and_not_tested_against_itself(cohort):
    out = cohort(cohort.known).publish()
    verdict, table = opened(out)
    assert verdict["sentence"].startswith("You chose the 3 groups of 'group'.")
    assert table("associations")["role"].tolist() == ["survival"]
    assert set(table("assignments")["name"]) == {"type 0", "type 1", "type 2"}
    assert table("markers")["cluster"].nunique() == 3


@pytest.mark.parametrize("kind", ["too_few", "gradient"])
def test_a_choice_is_described_beside_the_other_answers(tmp_path, kind):
    rng, time = np.random.default_rng(0), np.linspace(0, 1, 5 if kind == "too_few" else 40)
    values = 5 * np.exp(-((time[:, None] - np.linspace(0, 1, 20)) ** 2) / 0.2)
    files = write_study(tmp_path, values + rng.normal(0, 0.2, values.shape), time > 0.5)
    config = {"input": files, "k": [2], "indices": ["pac"], "verdict": TINY["verdict"] | {"use": 2}}
    out = Scripts(tmp_path, TINY | config).publish()
    verdict, table = opened(out)
    assert kind in (verdict["status"], verdict["pattern"])
    assert verdict["sentence"].startswith("You chose 2 clusters.")
    assert kind.replace("_", " ") in verdict["sentence"]
    assert table("markers")["cluster"].nunique() == 2
    assert 'id="figure-cuts"' in (out / "report.html").read_text()
