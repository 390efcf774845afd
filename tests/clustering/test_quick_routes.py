"""The routes that only large studies take, each beside a library or the plain definition."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import zscore
from synthetic import blobs

from coassign.clustering.algorithms import single_moves
from coassign.clustering.algorithms.chains import chained_tree
from coassign.clustering.algorithms.hierarchical import link
from coassign.clustering.algorithms.kmeans import kmeans
from coassign.clustering.algorithms.single_moves import descend_on_axes, descend_on_table
from coassign.clustering.algorithms.spectral import _scaled, _sparse_graph
from coassign.clustering.points import Points
from coassign.lanczos import leading_of_graph, wanted_components
from coassign.lanes import padded
from coassign.validation.null_models import ellipsoidal

RNG = np.random.default_rng(0)
CONTINUOUS, TIED = RNG.normal(size=(400, 5)), RNG.integers(4, size=(400, 3)).astype(float)
DRAWN = RNG.permutation(400)[:310]


@pytest.mark.parametrize("linkage", ["average", "ward"])
@pytest.mark.parametrize("values", [CONTINUOUS, TIED], ids=["continuous", "tied"])
def test_chains_give_fastclusters_tree(values, linkage):
    found = chained_tree(squareform(pdist(values)), DRAWN, linkage)
    np.testing.assert_allclose(found, link(pdist(values[DRAWN]), linkage), rtol=1e-12)


def by_hartigan(values, labels, k):
    labels, has_moved = labels.copy(), True
    while has_moved:
        has_moved = False
        for i, own in enumerate(labels):
            sizes = np.bincount(labels)
            centres = np.eye(k)[labels].T @ values / sizes[:, None]
            shares = sizes / (sizes + np.where(np.arange(k) == own, -1, 1))
            labels[i] = np.argmin(shares * np.square(values[i] - centres).sum(axis=1))
            has_moved |= labels[i] != own
    return labels


@pytest.mark.parametrize("route", ["table", "blocks", "axes"])
@pytest.mark.parametrize("k", [3, 4])
def test_samples_move_as_single_ones_would(route, k, monkeypatch):
    monkeypatch.setattr(single_moves, "_MOST_IN_ONE_BLOCK", 100 if route == "blocks" else 400)
    monkeypatch.setattr(single_moves, "_BLOCK", 96)
    values = CONTINUOUS[DRAWN]
    starts = np.random.default_rng(k).integers(k, size=(2, len(values)))
    labels = padded(starts, -1)
    if route == "axes":
        sse = descend_on_axes(padded(values.T), labels, k)
    else:
        sse = descend_on_table(padded(squareform(pdist(values, "sqeuclidean"))), labels, k)
    labels = labels[:, : len(values)]
    for start, found, total in zip(starts, labels, sse, strict=True):
        np.testing.assert_array_equal(found, by_hartigan(values, start, k))
        groups = [values[found == cluster] for cluster in range(k)]
        assert total == pytest.approx(sum(len(each) * each.var(axis=0).sum() for each in groups))


@pytest.mark.parametrize("features", [5, 60])
@pytest.mark.parametrize("far", [0, 1e7])
def test_no_move_improves_a_large_kmeans_however_tight_its_clusters(features, far):
    values = np.random.default_rng(2).normal(size=(450, features))
    values[:150] += far
    found = kmeans(Points(values))(4, np.random.default_rng(0))
    np.testing.assert_array_equal(found, by_hartigan(values, found, 4))


def test_no_move_improves_a_large_kmeans_under_a_correlation():
    values = np.random.default_rng(3).normal(size=(225, 20))
    values = np.vstack([values, -values])
    found = kmeans(Points(values, "pearson"))(3, np.random.default_rng(0))
    np.testing.assert_array_equal(found, by_hartigan(zscore(values, axis=1), found, 3))


@pytest.mark.parametrize("values", [CONTINUOUS, TIED], ids=["continuous", "tied"])
def test_a_resamples_graph_has_its_own_nearest_and_all_that_tie(values):
    distances = squareform(pdist(values[DRAWN])) + np.diag(np.full(len(DRAWN), np.inf))
    near = distances <= np.sort(distances)[:, [9]]
    found = _sparse_graph(Points(values).subset(DRAWN), 10).toarray()
    np.testing.assert_array_equal(found, near / 2 + near.T / 2)


def test_a_graphs_eigenvectors_are_lapacks():
    links = _scaled(_sparse_graph(Points(CONTINUOUS), 10))
    values, vectors = leading_of_graph(links, 5)
    expected, columns = np.linalg.eigh(links.toarray())
    np.testing.assert_allclose(values, expected[:-6:-1], rtol=1e-12)
    np.testing.assert_allclose(np.abs(vectors), np.abs(columns[:, :-6:-1]), atol=1e-10)


def test_the_paired_eigenvalues_of_a_symmetric_graph_are_never_counted_once():
    angles = 2 * np.pi * np.array([divmod(i, 30) for i in range(900)]) / 30
    torus = _scaled(_sparse_graph(Points(np.c_[np.cos(angles), np.sin(angles)]), 8))
    assert leading_of_graph(torus, 5) is None


def test_the_wanted_components_are_those_of_the_svd():
    values, _ = blobs((120, 100, 60, 20), features=400, apart=12)
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    squared, edge = squareform(pdist(values, "sqeuclidean")), singular[2] * singular[3]
    squares, vectors = wanted_components(squared, lambda found: int(np.sum(found > edge)))
    np.testing.assert_allclose(squares, singular[:3] ** 2, rtol=1e-12)
    np.testing.assert_allclose(np.abs(vectors), np.abs(left[:, :3]), atol=1e-11)


@pytest.mark.parametrize("leading", [[9, 7, 7], [9, 1.3, 1.3], [9, 9, 9]])
def test_a_repeated_component_is_never_counted_once(leading):
    normal = np.random.default_rng(1).normal(size=(300, 200))
    frame = np.linalg.qr(normal - normal.mean(axis=0))[0]
    values = frame * np.sqrt([*leading, *np.linspace(1, 0.1, 197)])
    squared = squareform(pdist(values, "sqeuclidean"))
    assert wanted_components(squared, lambda found: int(np.sum(found > 1.1))) is None


def test_a_large_ellipsoidal_null_has_the_datas_variances_in_its_own_rank():
    values = np.random.default_rng(4).normal(size=(520, 510)) @ np.eye(510, 530)
    drawn = ellipsoidal(values, any_axes=True)(np.random.default_rng(0))
    variances = np.linalg.eigvalsh(np.cov(values.T))[::-1][:510]
    np.testing.assert_allclose(np.cov(drawn.T), np.diag(variances), atol=1e-10)
