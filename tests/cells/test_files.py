"""What is read from a file of single cells, and what a run makes of it."""

import json
import re
import runpy
from html import unescape

import numpy as np
import pandas as pd
import pytest
from chain import Scripts
from pipeline import published
from reference import ROOT
from scipy.sparse import csr_matrix

import coassign
from coassign.inputs.reading import read_samples
from coassign.preprocess.fitted import Known
from coassign.preprocess.recipe import prepare
from coassign.settings.parse import parse_settings
from coassign.settings.resolve import resolve
from coassign.store.datasets import read_expression
from coassign.study.cells import cells_of
from coassign.workflow.wildcards import Facts, Study

anndata = pytest.importorskip("anndata")
COUNTS = np.array([[1, 0, 3], [0, 2, 2], [5, 5, 0], [0, 0, 7]], np.float32)
NAMES = {"0": "<b>T</b>", "1": "007", "2": "=B", "3": "NK", "4": "Mono", "5": "rare"}


def cells_in(folder, adata, layer="X_pca", **options):
    adata.obsm["X_pca"] = np.random.default_rng(0).normal(size=(len(adata), 3))
    adata.write_h5ad(folder / "cells.h5ad")
    return cells_of(read_samples(folder / "cells.h5ad", layer=layer, **options))


@pytest.mark.parametrize("stored", [np.array, csr_matrix])
def test_counts_are_normalised_for_the_cells_that_stay(tmp_path, stored):
    var = pd.DataFrame({"feature_name": ["CD3E", "LYZ", None]}, ["e1", "e2", "e3"])
    maps = {"X_tsne": COUNTS[:, 1:], "X_umap": COUNTS[:, :2]}
    adata = anndata.AnnData(stored(COUNTS), var=var, obsm=maps)
    cells = cells_in(tmp_path, adata, exclude_samples=["1"])
    kept, expression = COUNTS[[0, 2, 3]], cells.described()[0]
    expected = np.log1p(1e4 * kept / kept.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(expression.values.toarray(), expected, rtol=1e-6)
    assert cells.beside.symbols == {"e1": "CD3E", "e2": "LYZ"}
    rows = [tuple(row.values()) for row in cells.map_rows()]
    assert rows == [("0", "X_umap", 1, 0), ("2", "X_umap", 5, 5), ("3", "X_umap", 0, 0)]


def test_scaled_values_give_way_to_a_layer_that_is_not(tmp_path):
    adata = anndata.AnnData(COUNTS - 1.5, layers={"logged": np.log1p(COUNTS)})
    expression, notes = cells_in(tmp_path, adata).described()
    np.testing.assert_array_equal(expression.values.toarray(), np.log1p(COUNTS))
    assert "layer 'logged'" in notes[-1].text
    del adata.layers["logged"]
    assert "is not known" in cells_in(tmp_path, adata).described()[1][-1].text
    adata.X = None
    assert "the embedding's axes" in cells_in(tmp_path, adata).described()[1][-1].text


def test_bulk_samples_in_such_a_file_are_not_cells(tmp_path):
    counts = np.random.default_rng(0).poisson(3, (120, 30))
    adata = anndata.AnnData(csr_matrix(counts))
    assert cells_in(tmp_path, adata, layer=None) is None
    adata.obsm["X_umap"] = counts[:, :2]
    assert cells_in(tmp_path, adata, layer=None) is None
    adata.raw, adata.X = anndata.AnnData(csr_matrix(counts * (counts > 3))), counts - 3.0
    assert cells_in(tmp_path, adata, layer=None).genes.layer == "raw"


def test_dropped_genes_count_in_a_cells_total_but_are_no_markers(tmp_path):
    counts = np.random.default_rng(0).poisson(0.25, (120, 60)) + np.eye(1, 60, dtype=int)
    var = pd.DataFrame(index=["MT-CO1", *(f"G{j}" for j in range(59))])
    anndata.AnnData(csr_matrix(counts), var=var).write_h5ad(tmp_path / "c")
    config = {"input": {"matrix": str(tmp_path / "c")}, "features": {"drop": ["mitochondrial"]}}
    expression = read_expression(Scripts(tmp_path, config).annotation)
    assert expression.features == list(var.index[1:])
    expected = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))[:, 1:]
    np.testing.assert_allclose(expression.values.toarray(), expected, rtol=1e-6)


def test_many_cells_are_adjusted_after_the_choice_of_genes_and_reduced(tmp_path):
    counts = csr_matrix(np.random.default_rng(0).poisson(0.2, (2001, 90)))
    anndata.AnnData(counts, pd.DataFrame({"lane": np.arange(2001) % 2}).rename(str)).write_h5ad(
        tmp_path / "c"
    )
    reading = read_samples(tmp_path / "c")
    lane = reading.sheet.typed("lane", {"adjust": "categorical"})[0]
    steps = prepare(reading, "auto", Known({"lane": lane}, ["lane"])).steps
    assert [next(iter(step)) for step in steps[3:]] == [
        "top_features",
        "impute_neighbors",
        "adjust",
        "pca",
    ]
    assert "pca" not in prepare(reading, "auto", Known(clusters_features=True)).steps[-1]


def test_only_defaults_give_way_in_a_large_study_with_partitions():
    def found(samples, partitions=("mine",), **config):
        given = {"input": {"matrix": "m", "partitions": list(partitions)}} | config
        settings = resolve(parse_settings(parse_settings(given).as_given()), samples).settings
        return len(settings.methods), settings.resampling.runs

    assert found(1001) == (0, 75)
    assert found(1000) == found(1001, partitions=()) == (3, 250)
    assert found(1001, methods=["kmeans", "average", "spectral"], resampling={"runs": 250}) == (
        3,
        250,
    )
    assert found(1001, verdict={"use": {"method": "kmeans", "k": 3}}) == (3, 75)


def test_another_sheet_or_choice_judges_nothing_again():
    def judged(annotation="b", partitions="c", **config):
        settings = parse_settings({"input": {"matrix": "m", "partitions": ["mine"]}} | config)
        facts = Facts("", 90, 9, 90, "a", annotation, [], partitions, {"mine": 3})
        study = Study(settings, facts, "all")
        return study.data, *study.partitions

    assert judged() == judged(annotation="d") == judged(verdict={"use": "mine"})
    assert judged() != judged(partitions="d")


def test_a_study_without_partitions_has_no_job_for_them():
    study = Study(parse_settings({"input": {"matrix": "m"}}), Facts("", 90, 9, 90, "a", "b"), "all")
    assert not study.partitions
    assert not any(method.startswith(("stand_in", "imported")) for method in study.values["method"])


@pytest.fixture(scope="module", params=[{}, {"use": "right"}], ids=["advised", "chosen"])
def run(tmp_path_factory, request):
    """Six types, of which the rarest is 3% and comes from one donor."""
    folder = tmp_path_factory.mktemp("cells")
    adata = runpy.run_path(ROOT / "benchmarks/simulate_cells.py")["simulated"](700, 6000)
    obs = adata.obs
    obs["donor"] = np.where(obs["right"] == "5", "d9", obs["batch"])
    obs["right"], obs["patient"] = obs["right"].map(NAMES), "Secret Name"
    adata.write_h5ad(folder / "cells.h5ad")
    means = [np.ravel(adata[(obs["right"] == "NK") == side].X.mean(axis=0)) for side in (1, 0)]
    genes = adata.var_names[np.argsort(means[1] - means[0])[:20]]
    (folder / "sets.gmt").write_text("\t".join(["KILLING", "na", *genes]) + "\n")
    given = {"matrix": str(folder / "cells.h5ad"), "layer": "X_pca", "technical": ["donor"]}
    config = {
        "input": given | {"partitions": ["fine", "right", "coarse"], "exclude_samples": ["c123"]},
        "methods": [],
        "k": [2],
        "indices": ["pac"],
        "resampling": {"runs": 4},
        "verdict": {"datasets": 19} | request.param,
        "features": {"sets": [str(folder / "sets.gmt")]},
    }
    out = Scripts(folder, config).publish()
    return adata[adata.obs_names != "c123"].copy(), out


def table(out, name):
    return pd.read_csv(out / f"tables/{name}.tsv", sep="\t", dtype={"label": str, "name": str})


def test_the_right_partition_is_recommended_over_a_coarser_and_a_finer(run):
    rows = table(run[1], "own_partitions")
    assert dict(zip(rows.method, rows.recommended, strict=True)) == {
        "coarse": False,
        "right": True,
        "fine": False,
    }
    page = (run[1] / "report.html").read_text().replace("&#39;", "'")
    assert "keep 'right': all 6 of its clusters are apart" in page
    assert "<b>T</b>" not in page
    assert "standing in for" in page


def test_the_merged_labels_go_back_into_obs(run):
    adata, out = run
    adata.obs["merged"] = coassign.load(out).merged("fine")
    assert (
        len(adata.obs.groupby(["merged", "right"], observed=True))
        == adata.obs.merged.nunique()
        == 6
    )
    assert coassign.load(out).merged("right").tolist() == adata.obs["right"].tolist()


def test_the_chosen_partition_is_described_by_its_genes(run):
    adata, out = run
    assigned = table(out, "assignments")
    assert assigned.name.tolist() == adata.obs["right"].tolist()
    for row in table(out, "markers").query("rank == 1 and direction == 'higher'").itertuples():
        inside, on = assigned.cluster == row.cluster, adata[:, row.feature].X.toarray() > 0
        assert (row.expressed_in, row.expressed_out) == pytest.approx(
            (on[inside].mean(), on[~inside].mean())
        )
    assert len(table(out, "cluster_pairs").query("method == 'right'")) == 15
    assert {"map", "dots", "resolutions"} <= {path.stem for path in out.glob("figures/*.png")}


def test_everything_goes_by_the_users_labels(run):
    adata, out = run
    for name in ("clusters", "markers", "marker_sets", "feature_scores", "enrichment"):
        assert set(table(out, name).label) == set(NAMES.values()), name
    assert table(out, "enrichment").query(
        "leading == 1 and direction == 'higher'"
    ).label.tolist() == ["NK"]
    top = table(out, "markers").query("label == 'NK' and direction == 'higher'").feature.iloc[0]
    assert (out / "markers/cluster_NK.rnk").read_text().startswith(f"{top}\t")
    assert f"CLUSTER_NK_HIGHER\thigher in cluster 'NK' than in the rest, by Cohen d\t{top}\t" in (
        (out / "markers/clusters.gmt").read_text()
    )
    listed = re.findall(
        r'<td class="name">(c\d+)</td><td class="text">\s*<span[^>]*>([^<]*)<',
        (out / "report.html").read_text(),
    )
    assert {cell: unescape(label) for cell, label in listed} == adata.obs["right"].to_dict()


def test_a_cluster_of_one_donor_is_named(run):
    verdict = json.loads((run[1] / "verdict.json").read_text())
    assert "'rare' from donor 'd9' (100%)" in verdict["own_partitions"]["reason"]
    assert any("'rare' from donor 'd9'" in each["message"] for each in verdict["warnings"])


def test_no_unnamed_column_or_left_out_cell_is_published(run):
    sent = [run[1] / name for name in (*published(run[1]), "provenance.json")]
    for path in (path for path in sent if path.suffix in (".tsv", ".json")):
        assert not any(text in path.read_text() for text in ("Secret", "patient", "c123\t"))
    assert "Secret Name" not in (run[1] / "report.html").read_text()
