"""The consensus classes, beside those of ConsensusClusterPlus."""

import subprocess

import numpy as np
import pandas as pd
import pytest
import reference
import yaml
from chain import Scripts
from manual import need_r, written
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from synthetic import random_labels

from coassign.clustering.labels import Clustering, Fits, Runs
from coassign.coclustering.derived import derived_partition
from coassign.coclustering.matrices import as_labels, cocluster
from coassign.coclustering.tables import consensus_tables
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
    labels = random_labels(np.random.default_rng(samples), 400, samples, 3)
    merges = linkage(squareform(1 - cocluster(labels).C), "average")
    reference.assert_same_partition(derived_partition(labels, 4), fcluster(merges, 4, "maxclust"))
