"""The user's own clusterer and index in the pipeline, and a matrix of distances."""

import json
import sys
from contextlib import chdir
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from chain import Scripts, graph
from pipeline import TINY
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import davies_bouldin_score
from synthetic import blobs, write_study

import coassign
from coassign.clustering.own_checks import about_own_indices, check_own_code
from coassign.errors import CoassignError
from coassign.registry.own_code import load, located
from coassign.settings.parse import parse_settings
from coassign.store.tables import read_table

CLUSTERER = """
from scipy.cluster.hierarchy import cut_tree, linkage

def tree(X, k, seed, link):
    if seed % 4 == 0:
        raise OSError(f"cannot read {__file__}")
    return cut_tree(linkage(X, link), k).ravel()
"""
INDEX = "from sklearn.metrics import davies_bouldin_score as spread\n"
FOLDER = "secret lab"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (code := folder / FOLDER).mkdir()
    (code / "mine.py").write_text(CLUSTERER)
    (code / "scores.py").write_text(INDEX)
    index = f"{code}/scores.py:spread:lower"
    config = TINY | {
        "input": write_study(folder),
        "methods": [
            "ward",
            {"algorithm": f"{code}/mine.py:tree", "link": "ward"},
            {"algorithm": "sklearn.cluster:HDBSCAN", "min_cluster_size": 3, "copy": True},
        ],
        "indices": ["usual", index],
        "pareto": [[index, "silhouette"]],
        "report": {"figures": "all"},
    }
    scripts = Scripts(folder, config)
    scripts.publish()
    return scripts


def test_a_failed_fit_stays_out_of_e_and_the_rest_is_what_ours_gives(own):
    results = coassign.load(own.outdir)
    theirs, ours = results.runs("tree", 3), results.runs("ward", 3)
    failed = (theirs == -3).any(axis=1)
    assert 0 < failed.sum() < len(failed)
    expected, found = coassign.cocluster(ours[~failed]), results.coclustering("tree", 3)
    np.testing.assert_array_equal([found.together, found.E], [expected.together, expected.E])
    reasons = read_table(own.outdir / "tables", "failures").query("method == 'tree'")["reason"]
    assert set(reasons) == {"OSError: cannot read mine.py"}


def test_an_estimator_without_k_has_one_solution(own):
    consensus = read_table(own.outdir / "tables", "consensus")
    assert consensus.query("method == 'HDBSCAN'")["k"].tolist() == [3]


def test_an_index_is_computed_compared_and_shown(own):
    tables, name = own.outdir / "tables", "scores.py:spread:lower"
    solution = {"method": "ward", "k": 3}

    def rows(table, **equal):
        found = read_table(tables, table)
        return found[(found[list(equal)] == pd.Series(equal)).all(axis=1)]

    labels = rows("partitions", **solution)["cluster"]
    expected = davies_bouldin_score(coassign.load(own.outdir).matrix, labels)
    assert rows("indices", **solution, index=name)["value"].item() == pytest.approx(expected)
    # All four null data sets are worse, which is to say higher.
    assert rows("nulls", **solution, index=name)["p_value"].item() == 1 / 5
    assert len(rows("nulls", method="tree", index=name)) == 2
    page = (own.outdir / "report.html").read_text()
    assert ">spread<" in page and "mine.py:tree" in page and "link: ward" in page


def test_published_files_name_the_code_without_its_folders(own):
    private = {own.outdir / "work", own.outdir / "logs"}
    for path in own.outdir.rglob("*"):
        if path.is_file() and private.isdisjoint(path.parents):
            parts = [path.read_bytes()]
            if path.suffix in (".xlsx", ".npz"):
                with ZipFile(path) as archive:
                    parts = list(map(archive.read, archive.namelist()))
            assert not any(FOLDER.encode() in part for part in parts), path
    stated = json.loads((own.outdir / "provenance.json").read_text())["settings"]["own_code"]
    versions = {each["reference"]: each["version"] for each in stated}
    assert versions["mine.py:tree"] is None
    assert versions["sklearn.cluster:HDBSCAN"].startswith("scikit-learn 1.")


def test_opening_the_results_runs_none_of_it(own, monkeypatch):
    from coassign.changes.comparison import compare_results

    def refuse(*given, **named):
        raise AssertionError("The user's code was looked for.")

    for name in ("_loaded", "_path", "_installed"):
        monkeypatch.setattr(f"coassign.registry.own_code.{name}", refuse)
    results = coassign.load(own.outdir)
    assert results.assign(results.matrix)["cluster"].nunique() == 3
    assert results.coclustering("tree", 2).E.any()
    assert compare_results(own.outdir, own.outdir)[0]


@pytest.mark.parametrize(
    ("file", "redone"),
    [("mine.py", {"mine.py:tree"}), ("scores.py", set())],
)
def test_an_edit_reruns_its_own_jobs_and_no_others(own, file, redone):
    path = own.folder / FOLDER / file
    text, before = (
        path.read_text(),
        {job.address for job in own.graph("all") if "output" in job.files},
    )
    try:
        path.write_text(text + "# edited\n")
        with chdir(own.folder):
            jobs = [job for job in graph(own.settings, own.facts) if "output" in job.files]
    finally:
        path.write_text(text)
    new = [job for job in jobs if job.address not in before]
    assert {j.spec["clusterer"]["algorithm"] for j in new if j.rule == "cluster_shard"} == redone
    rules = [job.rule for job in new]
    assert {"verdict_null", "test_structure"}.isdisjoint(rules)
    assert rules.count("null_shard") == (1 if redone else 3)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "lab.py").write_text("import lab_helper\nVALUE = 1\ndef one(X): return 1\n")
    (tmp_path / "lab_helper.py").write_text("")
    (tmp_path / "broken.py").write_text("def f(:")
    return tmp_path


def test_the_checksum_covers_local_imports_and_is_checked_on_loading(lab):
    before = located("lab.py:one")
    (lab / "broken.py").write_text("")
    assert located("lab.py:one") == before
    (lab / "lab_helper.py").write_text("EDITED = 1")
    with pytest.raises(CoassignError, match="not the code that the run began with"):
        load(before)


def test_two_folders_with_a_module_of_the_same_name_are_refused(lab):
    (lab / "other").mkdir()
    (lab / "other/score.py").write_text("import lab_helper\ndef f(X, labels): return 1")
    (lab / "other/lab_helper.py").write_text("OTHER = 1")
    config = {"input": {"matrix": "m.tsv"}, "methods": "lab.py:one", "indices": "other/score.py:f"}
    with pytest.raises(CoassignError, match=r"lab_helper\.py instead.*Rename one"):
        check_own_code(parse_settings(config))


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"methods": "absent.py:f"}, "absent.py:f: absent.py does not exist"),
        ({"methods": "absent:f"}, "no module called 'absent'.*write absent.py:f"),
        ({"methods": "lab.py:f"}, "lab.py has nothing called 'f'"),
        ({"methods": "lab.py:VALUE"}, "lab.py:VALUE is no function"),
        ({"methods": "lab.py:one"}, r"lab.py:one cannot be used.*\(X, k, seed\)"),
        ({"methods": "broken.py:f"}, "broken.py cannot be imported .SyntaxError"),
        ({"methods": "lab.py:"}, "cannot name your own code"),
        ({"methods": {"algorithm": "sklearn.cluster:Birch", "treshold": 1}}, "Birch.*treshold"),
        ({"methods": {"algorithm": "sklearn.cluster:Birch", "n_clusters": 3}}, "k sets n_clusters"),
        (
            {"methods": {"algorithm": "sklearn.cluster:Birch", "distance": "pearson"}},
            "would not use the pearson distance",
        ),
        ({"indices": "lab.py:one"}, r"lab.py:one cannot be used as an index"),
        ({"indices": ["a/lab.py:one", "b/lab.py:one"]}, "would share a name"),
    ],
)
def test_a_slip_is_named_before_any_clustering(lab, setting, said):
    with pytest.raises(CoassignError, match=said):
        check_own_code(parse_settings({"input": {"matrix": "m.tsv"}} | setting))


def test_distances_give_the_c_of_their_features(tmp_path, capsys):
    values, _ = blobs()
    names = [f"s{i}" for i in range(len(values))]
    distances = pd.DataFrame(squareform(pdist(values + np.sin(values * 50) * 4)), names, names)
    distances.to_csv(tmp_path / "d.tsv", sep="\t")
    method = {"algorithm": "average", "distance": "precomputed"}
    config = TINY | {"input": {"matrix": str(tmp_path / "d.tsv")}, "methods": [method]}
    with pytest.raises(SystemExit, match=r"need features.*-- coclustering"):
        Scripts(tmp_path, config)
    results = coassign.load(Scripts(tmp_path, config, "coclustering").publish("coclustering"))
    assert "looks like distances" not in capsys.readouterr().out + str(results.provenance)
    model = coassign.ConsensusClustering("average", 3, runs=10).fit(
        values + np.sin(values * 50) * 4
    )
    np.testing.assert_array_equal(results.coclustering("average", 3).C, model.C(3))


def test_what_is_assumed_is_said_and_an_exponent_is_a_number():
    own = {"methods": {"algorithm": "lab.py:f", "tol": "1e-3", "limit": None, "kind": "e1"}}
    own["indices"] = ["a/lab.py:good", "lab.py:bad:lower"]
    settings = parse_settings({"input": {"matrix": "m.tsv"}} | own)
    assert settings.methods[0].options == {"tol": 0.001, "limit": None, "kind": "e1"}
    [note] = about_own_indices(settings)
    assert "Higher values of the index lab.py:good" in note.text
