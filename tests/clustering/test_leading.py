import numpy as np
import pytest
from reference import assert_close
from sklearn.decomposition import PCA
from synthetic import blobs

from coassign.clustering.points import Points, leading_scores
from coassign.verdict.components import components_of


@pytest.mark.parametrize("features", [6, 90])
def test_scores_match_scikit_learn(features):
    values, _ = blobs(features=features)
    want = PCA(4, svd_solver="full").fit_transform(values)
    got = leading_scores(Points(values), 4)
    assert_close(got * np.sign(got[0]), want * np.sign(want[0]))


@pytest.mark.parametrize("features", [6, 90])
def test_components_without_variance_are_left_out(features):
    rng = np.random.default_rng(0)
    plane = 100 + rng.normal(size=(20, 2)) @ rng.normal(size=(2, features))
    assert leading_scores(Points(plane), 5).shape == (20, 2)


@pytest.mark.parametrize("factors", [3, 20])
def test_a_large_study_has_as_many_components_above_the_noise_as_factors(factors):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(510, factors)) @ rng.normal(size=(factors, 520))
    assert components_of(Points(values + rng.normal(size=values.shape))).above_noise == factors
