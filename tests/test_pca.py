import numpy as np
import pytest
from sklearn.decomposition import PCA

from coassign.pca import largest_eigenvalues, principal_components


@pytest.mark.parametrize("shape", [(30, 80), (80, 30), (520, 510)])
def test_the_first_components_are_scikit_learns(shape):
    values = np.random.default_rng(0).normal(size=shape) * np.geomspace(9, 0.01, shape[1]) + 5
    model, found = PCA(4, svd_solver="full").fit(values), principal_components(values, 4)
    np.testing.assert_allclose(found.scores, model.transform(values), atol=1e-8)
    np.testing.assert_allclose(found.axes, model.components_, atol=1e-10)
    np.testing.assert_allclose(found.shares, model.explained_variance_ratio_)


@pytest.mark.parametrize("leading", [[9, 8, 7, 6, 5], [9, 7, 7, 7, 5], [9, 8, 0, 0, 0]])
def test_a_large_matrix_gives_the_eigenvalues_that_it_was_made_from(leading):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(510, 510)))[0]
    matrix = axes * [*leading, *np.linspace(0.99 * leading[-1], 0, 505)] @ axes.T
    values, vectors = largest_eigenvalues(matrix, 5)
    np.testing.assert_allclose(values, leading, atol=1e-12)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-12)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(5), atol=1e-12)
