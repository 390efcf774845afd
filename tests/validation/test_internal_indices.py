import itertools

import numpy as np
import pytest
import reference
from scipy.spatial.distance import cdist
from scipy.stats import f_oneway
from sklearn.metrics import silhouette_score
from synthetic import blobs

from coassign.clustering.points import Points
from coassign.errors import Undefined
from coassign.registry.algorithms import DISTANCES
from coassign.registry.indices import INDICES
from coassign.settings.procedure import Clusterer, Resampler
from coassign.validation.indices.features import WithoutFeature
from coassign.validation.indices.geometry import sd_validity, silhouette_widths
from coassign.validation.partition import Partition
from coassign.validation.scores import Trial

SAME_NAME = """sse connectivity dunn silhouette calinski_harabasz davies_bouldin min_separation
max_diameter dunn2 hubert_gamma normalised_gamma spearman_gamma gdi33 gdi43 sd_scat sd_dis"""
IN_R = {name: name for name in SAME_NAME.split()}
IN_R |= {"mean_between": "average_between", "mean_within": "average_within"}


def index(name, values, labels, distance="euclidean"):
    return INDICES[name].load()(Partition(Points(values, distance), np.asarray(labels)))


def scores(values, algorithm, ks, indices, **options):
    return Trial(Clusterer(algorithm, ks), Resampler(), 2, indices, **options).scores(
        Points(values)
    )


@pytest.mark.parametrize("data", reference.INPUTS)
def test_match_r(data):
    points = Points(reference.values(data))
    for name, want in reference.expected("internal", data).items():
        partition = Partition(points, reference.partition(data, name))
        want = want["clusterCrit"] | want
        for ours, theirs in IN_R.items():
            reference.assert_close(INDICES[ours].load()(partition), want[theirs])
        if "silhouette_per_item" in want:
            reference.assert_close(silhouette_widths(partition), want["silhouette_per_item"])


def test_sd_validity_combines_its_parts():
    points, parts = (
        Points(reference.values("golub_nmf")),
        reference.expected("internal", "golub_nmf"),
    )
    three, six = (parts[name]["clusterCrit"] for name in ("kmeans_k3", "ward.D2_k6"))
    pair = [
        Partition(points, reference.partition("golub_nmf", n)) for n in ("kmeans_k3", "ward.D2_k6")
    ]
    reference.assert_close(sd_validity(pair), six["sd_dis"] * three["sd_scat"] + three["sd_dis"])


@pytest.mark.parametrize("data", reference.INPUTS)
@pytest.mark.parametrize("linkage", ["single", "average", "complete", "ward.D2"])
def test_cophenetic_correlations_match_r(data, linkage):
    indices = ["cophenetic_pearson", "cophenetic_spearman"]
    for score in scores(reference.values(data), linkage.removesuffix(".D2"), [2], indices):
        want = reference.expected("algorithms", data)["hclust"][linkage][score.index]
        reference.assert_close(score.value, want)


@pytest.mark.parametrize("data", ["golub_nmf", "mouse", "golub_raw"])
def test_leaving_out_features_matches_clvalid(data):
    want = reference.expected("column_deletion", data)
    ks = [int(key[1:]) for key in want]
    for score in scores(reference.values(data), "average", ks, ["apn", "ad", "adm", "fom"]):
        reference.assert_close(score.value, want[f"k{score.k}"][score.index.upper()])
        assert score.note is None


def test_sampled_features_are_stated():
    [score] = scores(blobs()[0], "ward", [3], ["fom"], left_out_features=2)
    assert score.note == "from 2 of 6 variables, drawn at random"


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("scale", [1, 1e9])
def test_updated_distances_equal_recomputed_ones(distance, scale):
    values = blobs()[0] * [1, 1, scale, 1, 1, 1]
    want = Points(np.delete(values, 2, axis=1), distance).distances
    reference.assert_close(WithoutFeature(Points(values, distance), 2).distances, want)


def test_indices_that_no_package_offers_follow_their_definitions():
    values, labels = blobs(features=300, apart=2)
    groups = [values[labels == cluster] for cluster in range(3)]
    to_centroid = np.concatenate([cdist(g, [g.mean(axis=0)])[:, 0] for g in groups])
    pairs = list(itertools.combinations(groups, 2))
    weights = [len(a) * len(b) for a, b in pairs]
    centroids = [np.linalg.norm(a.mean(axis=0) - b.mean(axis=0)) for a, b in pairs]
    nearest = labels[cdist(values, values).argsort()[:, 1:4]]
    want = {
        "variance": np.mean(to_centroid**2),
        "mean_to_centroid": to_centroid.mean(),
        "max_to_centroid": to_centroid.max(),
        "centroid_separation": np.average(centroids, weights=weights),
        "nearest_separation": np.average([cdist(a, b).min() for a, b in pairs], weights=weights),
        "knn_consistency": np.mean(
            [set(n) == {own} for n, own in zip(nearest, labels, strict=True)]
        ),
        "overabundance": np.sum(f_oneway(*groups).pvalue < 0.01) / 3,
    }
    assert {name: index(name, values, labels) for name in want} == pytest.approx(want)


def test_the_silhouette_uses_the_methods_distance():
    values, truth = blobs()
    want = silhouette_score(values, truth, metric="correlation")
    assert index("silhouette", values, truth, "pearson") == pytest.approx(want)


@pytest.mark.parametrize("name", ["dunn", "dunn2", "gdi43", "calinski_harabasz"])
def test_clusters_without_width_are_undefined_not_huge(name):
    with pytest.raises(Undefined, match="two different samples"):
        index(name, np.repeat([[0.1], [0.7]], 3, axis=0), [1, 1, 1, 2, 2, 2])


def test_with_no_feature_to_leave_out_the_index_is_undefined_and_says_why():
    [score] = scores(blobs()[0], "ward", [3], ["fom"], left_out_features=0)
    assert np.isnan(score.value)
    assert "methods that the config lists" in score.reason
