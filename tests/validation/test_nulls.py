import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import binom, zscore
from synthetic import blobs

from coassign.clustering.points import Points
from coassign.monte_carlo import p_value
from coassign.registry.null_models import NULL_MODELS
from coassign.settings.procedure import Clusterer, Resampler
from coassign.validation.null_models import ellipsoidal, uniform
from coassign.validation.null_scores import NullScores
from coassign.validation.nulls import compare, score_block
from coassign.validation.scores import Score, Trial

TRIAL = Trial(Clusterer("ward", [2, 3]), Resampler(), 5, ["silhouette", "pac"])


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("features", [4, 60])
def test_ellipsoidal_keeps_mean_and_covariance_on_any_axes(features):
    values = blobs(features=features)[0] + 1000
    drawn = ellipsoidal(values, False)(rng())
    np.testing.assert_allclose(drawn.mean(axis=0), values.mean(axis=0))
    np.testing.assert_allclose(np.cov(drawn.T), np.cov(values.T), atol=1e-9)
    np.testing.assert_allclose(pdist(ellipsoidal(values, True)(rng())), pdist(drawn))
    assert abs(np.corrcoef(pdist(drawn), pdist(values))[0, 1]) < 0.3


def test_uniform_fills_each_features_range():
    values = rng().normal([0, 50], [1, 10], (4000, 2))
    shares = (uniform(values, True)(rng()) - values.min(axis=0)) / np.ptp(values, axis=0)
    assert 0 <= shares.min() <= shares.max() <= 1
    np.testing.assert_allclose(
        np.quantile(shares, [0.25, 0.75], axis=0).T, [[0.25, 0.75]] * 2, atol=0.03
    )


@pytest.mark.parametrize(
    ("observed", "better", "want"),
    [(9, "higher", 1 / 5), (9, "lower", 1), (3, "higher", 3 / 5), (3 + 1e-15, "higher", 3 / 5)],
)
def test_p_counts_the_observed_data_and_ties(observed, better, want):
    assert p_value(observed, np.array([1.0, 2, 3, 4]), better) == want


def test_undefined_null_scores_are_left_out_and_explained():
    nulls = NullScores(
        np.array([[1.0, np.nan], [np.nan, np.nan], [3.0, np.nan]]), ["one", "two"], np.ones(3)
    )
    some, none = compare([Score(2, "dunn", 2.0), Score(3, "dunn", 2.0)], nulls)
    assert (some.null_datasets, some.null_mean, some.p_value) == (2, 2, 2 / 3)
    assert some.null_sd == pytest.approx(2**0.5)
    assert some.reason.endswith("one")
    assert np.isnan([none.p_value, none.null_mean]).all()
    assert none.reason.endswith("two")


@pytest.mark.parametrize("model", NULL_MODELS)
def test_clear_clusters_beat_every_null_whatever_the_shards(model):
    values = blobs()[0]
    whole = score_block(Points(values), [TRIAL], model, range(19))[0]
    shards = [
        score_block(Points(values), [TRIAL], model, block)[0] for block in (range(4), range(4, 19))
    ]
    np.testing.assert_array_equal(NullScores.joined(shards).values, whole.values)
    silhouette = compare(TRIAL.scores(Points(values)), whole)[2]
    assert (silhouette.k, silhouette.index, silhouette.p_value) == (3, "silhouette", 0.05)


def test_missing_values_leave_the_nulls_undefined():
    values = blobs()[0]
    values[0, 0] = np.nan
    for row in compare(
        TRIAL.scores(Points(values)), score_block(Points(values), [TRIAL], "uniform", range(3))[0]
    ):
        assert np.isfinite(row.observed)
        assert np.isnan(row.p_value)
        assert "missing values" in row.reason


def test_only_methods_that_ignore_the_axes_get_scores():
    assert TRIAL.any_axes
    assert not Trial(Clusterer("pam", [2], "manhattan"), Resampler(), 5, []).any_axes
    assert not Trial(Clusterer("pam", [2]), Resampler(feature_fraction=0.5), 5, []).any_axes


def test_noise_does_not_beat_the_null_by_being_normalised():
    trial, small = Trial(Clusterer("average", [3]), Resampler(), 2, ["sse"]), 0
    for seed in range(20):
        points = Points(zscore(rng(seed).normal(size=(30, 200)), axis=1))
        nulls = score_block(points, [trial], "ellipsoidal", range(9))[0]
        small += compare(trial.scores(points), nulls)[0].p_value <= 0.1
    assert small <= binom.ppf(0.995, 20, 0.1)
    drawn = ellipsoidal(points.values, False)(rng())
    np.testing.assert_allclose(np.cov(drawn.T), np.cov(points.values.T), atol=1e-9)


def test_replicates_do_not_beat_a_null_that_has_them_too():
    units = np.repeat(np.arange(12), 3)
    values = rng().normal(size=(12, 30))[units] + rng(1).normal(0, 0.05, (36, 30))
    trial = Trial(Clusterer("ward", [6]), Resampler(), 2, ["knn_consistency"])

    def null_mean(points):
        return score_block(points, [trial], "unimodal", range(5))[0].values.mean()

    observed = trial.scores(Points(values))[0].value
    assert abs(null_mean(Points(values, units=units)) - observed) < 0.25
    assert null_mean(Points(values)) < observed - 0.25


def test_unimodal_keeps_each_features_mean_and_spread_but_no_correlation():
    values = rng().normal(size=(4000, 1)) * [1, 10] + [0, 50]
    drawn = NULL_MODELS["unimodal"].load()(values, True)(rng(1))
    np.testing.assert_allclose((drawn.mean(axis=0) - [0, 50]) / [1, 10], 0, atol=0.08)
    np.testing.assert_allclose(np.cov((drawn / [1, 10]).T), np.eye(2), atol=0.08)
