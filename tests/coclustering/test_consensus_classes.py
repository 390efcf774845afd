"""The consensus classes, beside those of ConsensusClusterPlus."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import reference
import yaml
from chain import Scripts
from manual import need_r, written
from pipeline import TINY
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score
from synthetic import random_labels, write_study

import coassign
from coassign.clustering.labels import Clustering, Fits, Runs
from coassign.coclustering.derived import derived_partition
from coassign.coclustering.matrices import as_labels, cocluster
from coassign.coclustering.tables import consensus_tables
from coassign.errors import CoassignError
from coassign.settings.parse import parse_settings
from coassign.settings.resolve import resolve
from coassign.store.archives import read_points, read_runs
from coassign.store.tables import read_table, write_tables

# The vignette's settings, with the 1,000 runs that it advises in place of the 50 that it shows.
VIGNETTE = """
data(ALL, package = "ALL")
values <- Biobase::exprs(ALL)
values <- values[order(-apply(values, 1, mad))[1:5000], ]
write.table(values, "d.tsv", sep = "\\t")
found <- ConsensusClusterPlus::ConsensusClusterPlus(
  values - apply(values, 1, median), maxK = 3, reps = 1000, pItem = 0.8, pFeature = 1,
  clusterAlg = "hc", distance = "pearson", seed = 1262118388.71279, plot = "pdf", title = "plots")
write.csv(data.frame(k2 = found[[2]]$consensusClass, k3 = found[[3]]$consensusClass), "classes.csv")
"""


def test_the_vignettes_classes_come_from_the_manuals_config(tmp_path):
    need_r("ALL", "ConsensusClusterPlus")
    subprocess.run(["Rscript", "-e", VIGNETTE], cwd=tmp_path, check=True, capture_output=True)
    config = yaml.safe_load(written("methods.md", "input: {matrix: d.tsv}")) | {
        "input": {"matrix": str(tmp_path / "d.tsv")},
        "preprocess": [{"center": {"by": "median"}}],
        "k": {"max": 3},
    }
    published = Scripts(tmp_path, config).publish("coclustering")
    ours = read_table(published / "tables", "derived_partitions")
    theirs = pd.read_csv(tmp_path / "classes.csv", index_col=0, dtype={0: str})
    for k in (2, 3):
        classes = ours[ours["k"] == k].set_index("sample")["derived_cluster"]
        reference.assert_same_partition(classes[theirs.index], theirs[f"k{k}"])


@pytest.mark.parametrize("case", ["dense", "features"])
def test_cluster_and_item_consensus_are_those_of_calc_icl(tmp_path, case):
    rows = reference.table(f"consensus/{case}.runs.tsv")
    labels = {k: as_labels(own.drop(columns="k")) for k, own in rows.groupby("k")}
    samples = list(rows.columns.drop("k"))
    # The fits must play no part.
    fits = Fits({k: np.arange(len(samples)) % k + 1 for k in labels}, {})
    clustering = Clustering("average", fits, Runs(labels, {k: {} for k in labels}))
    write_tables(tmp_path, consensus_tables(clustering, samples))
    for k in labels:
        peer = reference.expected(f"consensus/{case}")[f"k{k}"]
        classes, clusters, items = (
            read_table(tmp_path, f"derived_{name}").query(f"k == {k}")
            for name in ("partitions", "cluster_consensus", "item_consensus")
        )
        reference.assert_same_partition(classes["derived_cluster"], peer["consensus_class"])
        # The peer numbers the classes in the order in which they first appear.
        order = classes["derived_cluster"].unique()
        within = clusters.set_index("derived_cluster")["consensus"][order]
        reference.assert_close(within.to_numpy(), peer["cluster_consensus"])
        by_item = items.pivot(index="sample", columns="derived_cluster", values="consensus")
        reference.assert_close(by_item.loc[samples, order].to_numpy(), peer["item_consensus"])


@pytest.mark.parametrize("samples", [40, 300, 301, 1100])
def test_the_classes_are_cuts_of_average_link_at_any_size(samples):
    """Twelve groups, which each run joins at random. In pure noise, ties would decide the tree."""
    rng = np.random.default_rng(samples)
    noise = random_labels(rng, 400, samples, 3)
    of_groups = rng.integers(3, size=(400, 12))[:, rng.integers(12, size=samples)]
    labels = np.where((noise < 0) | (rng.random(noise.shape) < 0.1), noise, of_groups)
    merges = linkage(squareform(1 - cocluster(labels).C), "average")
    reference.assert_same_partition(derived_partition(labels, 4), fcluster(merges, 4, "maxclust"))


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    """A study without clusters, in which a single tree is far from the consensus."""
    folder = tmp_path_factory.mktemp("cloud")
    values = np.random.default_rng(1).normal(size=(50, 30))
    files = write_study(folder, values, np.arange(50) % 2)

    def scripts(use):
        config = {"input": files, "k": [2, 3], "resampling": {"runs": 40, "runs_per_shard": 20}}
        config |= {"verdict": TINY["verdict"] | {"use": use}, "indices": ["pac"]}
        return Scripts(folder, TINY | config | {"sensitivity": {"top_features": [20, 25]}})

    scripts.values = values
    return scripts


def cut_from_exported_c(published, method, k):
    c = pd.read_csv(published / f"coclustering/{method}/k{k}.C.tsv", sep="\t", index_col=0)
    return fcluster(linkage(squareform(1 - c.to_numpy()), "average"), k, "maxclust")


def test_chosen_classes_are_what_every_table_describes(cloud):
    scripts = cloud("ward:3:consensus")
    published = scripts.publish()
    classes = cut_from_exported_c(published, "ward", 3)
    single_fit = fcluster(linkage(cloud.values, "ward"), 3, "maxclust")
    assert adjusted_rand_score(classes, single_fit) < 0.9

    def table(name):
        rows = read_table(published / "tables", name)
        return rows.query("method == 'ward' and k == 3") if "method" in rows else rows

    for name in ("assignments", "partitions", "sample_consensus"):
        reference.assert_same_partition(table(name)["cluster"], classes)
    for name in ("clusters", "cluster_consensus"):
        want = table("derived_cluster_consensus")["consensus"].tolist()
        assert table(name)["consensus"].tolist() == pytest.approx(want)
    assert set(table("cluster_consensus")["partition"]) == {"derived"}
    verdict = json.loads((published / "verdict.json").read_text())
    assert verdict["solution"]["partition"] == "consensus"
    assert verdict["sentence"].startswith("You chose 3 consensus classes by ward.")
    assert "Consensus classes were cut from" in (published / "report.html").read_text()
    for name in ("consensus_by_k", "cdf", "delta_area", "silhouettes"):
        assert (published / f"figures/{name}.pdf").exists()

    # Each variant gets classes from its own runs, and no single fit.
    [conclusion] = scripts.jobs("conclude")
    assert len(conclusion.files["others"]) == 2
    for matrix in conclusion.files["others"]:
        name = f"{read_points(matrix)[1].dimensions} features"
        found = table("variant_samples").query(f"variant == '{name}'")["cluster"]
        shards = [path for path in conclusion.files["resampled"] if matrix.parent in path.parents]
        runs = read_runs(shards).labels[3]
        assert len(runs) == 40
        reference.assert_same_partition(found, derived_partition(runs, 3))


def test_classes_of_the_trees_runs_leave_its_cuts_alone(cloud):
    plain = read_table(cloud(3).publish("verdict") / "tables", "cuts")
    published = cloud("3:consensus").publish("verdict")
    assert read_table(published / "tables", "cuts").equals(plain)
    runs = coassign.load(published).runs("trimmed", 3)
    chosen = read_table(published / "tables", "assignments")["candidate"]
    reference.assert_same_partition(chosen, derived_partition(np.asarray(runs), 3))


def test_choosing_them_reclusters_nothing(cloud):
    before, after = (
        cloud(use).jobs("cluster_shard", "verdict") for use in ("ward:3", "ward:3:consensus")
    )
    assert [job.address for job in before] == [job.address for job in after]


@pytest.mark.parametrize(
    ("use", "samples", "message"),
    [
        ({"method": "own", "partition": "consensus"}, 50, "need a method and its k"),
        ("own:3:consensus", 50, "is a column of yours"),
        ("ward:3:classes", 50, "consensus"),
        ("ward:3:consensus", 20_001, "at most 20,000 samples"),
    ],
)
def test_classes_that_cannot_be_had_are_explained(use, samples, message):
    given = {"matrix": "m.tsv", "sample_sheet": "s.csv", "partitions": ["own"]}
    with pytest.raises(CoassignError, match=message):
        analysis = resolve(parse_settings({"input": given, "verdict": {"use": use}}), samples)
        analysis.check_names({"own": 3}, {})
