"""Each sample's silhouette."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_samples

from coassign.clustering.labels import FAILED, NOISE, Fits
from coassign.clustering.points import Points
from coassign.validation.scores import Solutions
from coassign.validation.tables import index_tables

VALUES = np.random.default_rng(0).normal(size=(30, 6))


def silhouettes(fits, distance="euclidean"):
    tables = index_tables("m", Solutions(Points(VALUES, distance), fits, None), [], range(30))
    return pd.DataFrame([row for name, rows in tables if name == "silhouettes" for row in rows])


@pytest.mark.parametrize(("ours", "theirs"), [("euclidean",) * 2, ("pearson", "correlation")])
def test_widths_are_scikit_learns_among_the_clustered_samples(ours, theirs):
    labels = np.array([NOISE, *[1, 2, 4] * 9, NOISE, 5])
    found, kept = silhouettes(Fits({5: labels}, {}), ours), np.flatnonzero(labels > 0)
    assert found["sample"].tolist() == kept.tolist()
    want = silhouette_samples(VALUES[kept], labels[kept], metric=theirs)
    np.testing.assert_allclose(found["width"], want, atol=1e-12)
    means = pd.DataFrame(squareform(pdist(VALUES[kept], theirs))).groupby(labels[kept]).mean()
    nearest = [means[i].drop(own).idxmin() for i, own in enumerate(labels[kept])]
    assert found["other_cluster"].tolist() == nearest


def test_one_cluster_or_a_failed_fit_has_none():
    assert silhouettes(Fits({2: np.ones(30, int), 3: np.full(30, FAILED)}, {3: "why"})).empty
