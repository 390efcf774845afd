"""The manual's jobs, as they are written, give what their pages say."""

import re

import pandas as pd
import pytest
from manual import Reader, need_r, written
from reference import ROOT


def table(path):
    return pd.read_csv(path, sep=None, engine="python", index_col=0, converters={0: str})


def leading_markers(results, count):
    markers = table(results / "tables/marker_sets.tsv")
    higher = markers.query("direction == 'higher' and rank <= @count")
    return higher.symbol.fillna(higher.feature).groupby(level=0).agg(set).to_dict()


def test_the_bladders_tissues_separate_though_they_are_confounded_with_the_batches(tmp_path):
    need_r("bladderbatch")
    reader = Reader(tmp_path)
    reader.follow("groups.md")
    batches = table(reader.folder / "bladder.samples.csv").groupby("tissue").batch.agg(set)
    assert not batches["Biopsy"] & batches["Normal"]
    report = (reader.folder / "results/report.html").read_text()
    assert "Biopsy and Normal (it cannot be told apart from batch)" in report


def test_the_subtypes_of_one_cohort_of_leukaemias_recur_in_another(tmp_path):
    need_r("ALL", "annotate", "org.Hs.eg.db", "GO.db")
    reader = Reader(tmp_path)
    reader.follow("subtypes.md")
    results, sheet = reader.folder / "leukaemia", table(reader.folder / "leukaemia.samples.csv")
    clusters = table(results / "tables/assignments.tsv").cluster
    assert clusters.to_dict() == sheet.lineage.map({"B": 1, "T": 2}).to_dict()
    markers = leading_markers(results, 10)
    assert "CD19" in markers["1"] and "CD3D" in markers["2"]
    sets = table(results / "tables/enrichment.tsv").query("direction == 'higher' and leading <= 3")
    assert "B cell receptor signaling pathway" in sets.set["1"].tolist()
    assert "positive thymic T cell selection" in sets.set["2"].tolist()
    cox = table(results / "tables/cox.tsv").round(2)
    assert cox.loc["cluster 2", ["hazard_ratio", "low", "high"]].tolist() == [0.78, 0.43, 1.41]
    within = table(reader.folder / "b_cells/tables/assignments.tsv").cluster
    fused = set(sheet.index[sheet.fusion == "ALL1/AF4"])
    assert fused in [set(members) for members in within.groupby(within).groups.values()]

    reader.follow("validate.md")
    new = table(reader.folder / "golub/assigned.tsv").query("not doubt")
    assert (new.index.str.contains("T-cell") == (new.cluster == 2)).all()
    assert reader.python["tables"]["replication"].markers_same_way.tolist() == [50, 50]
    in_r = reader.run("Rscript", "-e", written("validate.md", "read.delim") + "cat(cluster)")
    assert reader.python["cluster"].tolist() == in_r.split()
    assert clusters.astype(str).tolist() == in_r.split()
    assert not set(table(reader.folder / "golub.probes.csv").symbol) & set(reader.python["z"])
    for feature, symbol, *values in table(results / "signature/centroids.tsv").itertuples():
        row = " | ".join([feature, symbol, *(f"{value:.2f}" for value in values)])
        assert row in (ROOT / "docs/validate.md").read_text()


def test_the_resolutions_of_blood_cells_are_judged_and_their_clusters_named(tmp_path):
    pytest.importorskip("scanpy")
    pytest.importorskip("igraph")
    reader, page = Reader(tmp_path, tmp_path), (ROOT / "docs/single-cells.md").read_text()
    reader.follow("single-cells.md")
    tables = tmp_path / "results/tables"
    for row in pd.read_csv(tables / "own_partitions.tsv", sep="\t").itertuples():
        cells = f" | {row.k} | {row.pairs_apart:.2f} | {row.stability:.2f} | {row.merged_k} |"
        assert f"`{row.method}`{cells}" in page
    dots = pd.read_csv(tables / "marker_dots.tsv", sep="\t").dropna(subset="method")
    highest = dots.loc[dots.groupby("feature")["mean"].idxmax()].set_index("feature").label
    named = re.findall(r"(\d) is [\w\s]+\(\*(\w+)\*\)", page)
    assert len(named) == 5
    assert [(str(highest[gene]), gene) for _, gene in named] == named
    obs = reader.python["adata"].obs
    assert (obs["merged"].nunique(), "0 + 5" in set(obs["merged"])) == (7, True)
    assert obs["cluster"].notna().all()


def test_stool_samples_proteins_and_the_genes_of_the_cell_cycle(tmp_path):
    need_r("DirichletMultinomial", "ROTS", "kohonen")
    reader = Reader(tmp_path)
    reader.follow("other-data.md")
    assert leading_markers(reader.folder / "gut", 1) == {"1": {"Bacteroides"}, "2": {"Prevotella"}}
    assert len((reader.folder / "yeast/markers/clusters.gmt").read_text().splitlines()) == 2
