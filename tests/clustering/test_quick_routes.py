"""The routes that only large studies take, each beside a library or the plain definition."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from synthetic import blobs

from coassign.clustering.algorithms import single_moves
from coassign.clustering.algorithms.chains import chained_tree
from coassign.clustering.algorithms.hierarchical import link
from coassign.clustering.algorithms.single_moves import descend, factors_of
from coassign.clustering.algorithms.spectral import _sparse_graph
from coassign.clustering.points import Points
from coassign.lanczos import wanted_components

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


@pytest.mark.parametrize("factors", [None, factors_of(CONTINUOUS)], ids=["table", "factors"])
@pytest.mark.parametrize("k", [3, 4])
@pytest.mark.parametrize("most", [100, 400])
def test_blocks_of_samples_move_as_single_ones_would(factors, k, most, monkeypatch):
    monkeypatch.setattr(single_moves, "_MOST_IN_ONE_BLOCK", most)
    monkeypatch.setattr(single_moves, "_BLOCK", 96)
    starts = np.random.default_rng(k).integers(k, size=(2, 400))
    labels = starts.copy()
    sse = descend(squareform(pdist(CONTINUOUS, "sqeuclidean")), factors, labels, k)
    for start, found, total in zip(starts, labels, sse, strict=True):
        np.testing.assert_array_equal(found, by_hartigan(CONTINUOUS, start, k))
        groups = [CONTINUOUS[found == cluster] for cluster in range(k)]
        assert total == pytest.approx(sum(len(each) * each.var(axis=0).sum() for each in groups))


@pytest.mark.parametrize("values", [CONTINUOUS, TIED], ids=["continuous", "tied"])
def test_a_resamples_graph_has_its_own_nearest_and_all_that_tie(values):
    distances = squareform(pdist(values[DRAWN])) + np.diag(np.full(len(DRAWN), np.inf))
    near = distances <= np.sort(distances)[:, [9]]
    found = _sparse_graph(Points(values).subset(DRAWN), 10).toarray()
    np.testing.assert_array_equal(found, near / 2 + near.T / 2)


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
