"""Ward's method and k-means under correlations."""

import itertools
import subprocess

import numpy as np
import pytest
from manual import need_r
from reference import assert_same_partition
from scipy.stats import rankdata, zscore

from coassign.clustering.algorithms import kmeans as kmeans_module
from coassign.clustering.algorithms.hierarchical import cut, tree
from coassign.clustering.algorithms.kmeans import kmeans
from coassign.clustering.points import Points

STANDARDISED = {
    "pearson": lambda x: zscore(x, axis=1),
    "spearman": lambda x: zscore(rankdata(x, axis=1), axis=1),
    "cosine": lambda x: x / np.linalg.norm(x, axis=1, keepdims=True),
}


def shapes_at_all_scales(samples):
    rng = np.random.default_rng(3)
    truth = np.arange(samples) % 2
    shapes = rng.normal(size=(2, 30))[truth] + rng.normal(size=(samples, 30))
    return shapes * rng.lognormal(sigma=2, size=(samples, 1))


@pytest.mark.parametrize(("linkage", "in_r"), [("ward", "ward.D2"), ("ward_d", "ward.D")])
def test_wards_trees_are_those_of_r(tmp_path, linkage, in_r):
    need_r("stats")
    values = shapes_at_all_scales(40)
    np.savetxt(tmp_path / "x.txt", values)
    code = f"""tree <- hclust(as.dist(1 - cor(t(read.table("x.txt")))), "{in_r}")
        cat(sprintf("%.15g", c(tree$height, cutree(tree, 6))))"""
    printed = subprocess.check_output(["Rscript", "-e", code], cwd=tmp_path, text=True)
    heights, labels = np.split(np.array(printed.split(), float), [39])
    merges = tree(Points(values, "pearson"), linkage)
    np.testing.assert_allclose(merges[:, 2], heights)
    assert_same_partition(cut(merges, 6), labels.astype(int))


@pytest.mark.parametrize("distance", STANDARDISED)
@pytest.mark.parametrize("holds_distances", [True, False])
def test_kmeans_finds_the_best_split_of_the_standardised_samples(
    monkeypatch, distance, holds_distances
):
    monkeypatch.setattr(kmeans_module, "needs_all_distances", lambda *_: holds_distances)
    values = shapes_at_all_scales(10)
    standardised = STANDARDISED[distance](values)

    def sum_of_squares(labels):
        parts = (standardised[np.array(labels) == cluster] for cluster in set(labels))
        return sum(len(part) * part.var(axis=0).sum() for part in parts)

    best = min(itertools.product([0, 1], repeat=10), key=sum_of_squares)
    found = kmeans(Points(values, distance), starts=50)(2, np.random.default_rng(0))
    assert_same_partition(found, best)
