import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score
from synthetic import blobs

from coassign import assess


def embedded(columns, seed=0):
    rng, columns = np.random.default_rng(seed), np.column_stack(columns)
    axes = np.linalg.qr(rng.normal(size=(100, columns.shape[1]))).Q
    return columns @ axes.T + rng.normal(size=(len(columns), 100))


TIME = np.random.default_rng(1).uniform(-1, 1, 90)
SHAPES = {
    "line": [25 * TIME],
    "parabola": [20 * TIME, 25 * TIME**2],
    "deep parabola": [12 * TIME, 40 * TIME**2],
    "wide arc": [20 * np.sin(2.4 * TIME), 20 * np.cos(2.4 * TIME)],
    "slow at both ends": [25 * np.sin(1.3 * TIME), 25 * np.cos(2 * np.sin(1.3 * TIME))],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_gradient_is_named_and_its_samples_are_in_order(shape):
    result = assess(embedded(SHAPES[shape]), datasets=39)
    assert (result.pattern, result.status, result.k, result.levels) == ("gradient", "none", 1, [])
    assert result.p_value > 0.05
    assert abs(spearmanr(result.position, TIME)[0]) > 0.98
    assert (result.position.min(), result.position.max()) == (0, 1)


@pytest.mark.parametrize("bend", [0, 1])
def test_clusters_along_a_gradient_are_clusters(bend):
    stage = np.arange(100) % 5
    result = assess(embedded([12 * stage, 4 * bend * (stage - 2) ** 2]), datasets=39)
    assert result.pattern == "clusters"
    assert adjusted_rand_score(stage, result.levels[-1]) == 1


def test_replicated_time_points_are_both():
    time = np.repeat(np.linspace(0, 1, 8), 4)
    result = assess(embedded([90 * np.sin(3 * time), 90 * np.cos(3 * time)]), datasets=39)
    assert result.pattern == "clusters"
    assert adjusted_rand_score(np.arange(32) // 4, result.levels[-1]) == 1
    assert abs(spearmanr(result.position, time)[0]) > 0.98
    assert result.sentence.endswith("lie in order along a gradient.")


def test_equally_distant_groups_lie_in_no_order():
    for seed in range(10):
        values, _ = blobs((3,) * 4, features=200, apart=20, seed=seed)
        assert assess(values, datasets=19).position is None


def test_two_genotypes_that_share_a_time_course_are_clusters():
    genotype = np.arange(90) % 2
    result = assess(embedded([*SHAPES["parabola"], 10 * genotype]), datasets=39)
    assert result.pattern == "clusters"
    assert max(adjusted_rand_score(genotype, level) for level in result.levels) > 0.9


@pytest.mark.parametrize("strengths", [[10], [12, 6], [8, 8, 8]])
def test_a_correlated_cloud_is_seldom_anything(strengths):
    patterns = []
    for seed in range(10):
        factors = np.random.default_rng(seed + 50).normal(size=(len(strengths), 50))
        values = embedded(list(factors * np.c_[strengths]), seed)
        patterns.append(assess(values, datasets=19).pattern)
    assert patterns.count("none") >= 8


def test_noise_has_no_gradient():
    for rng in map(np.random.default_rng, range(30)):
        assert assess(rng.normal(size=(20, 200)), datasets=19).position is None


def test_a_time_course_that_crowds_at_its_ends_is_a_gradient_but_a_gap_in_it_is_not():
    even = np.linspace(-1, 1, 80)
    crowded, broken = np.sin(1.2 * even), even + 0.25 * np.sign(even)
    for time, pattern in (crowded, "gradient"), (broken, "clusters"):
        waves = [30 / j * np.cos(j * 1.4 * (time + 1)) for j in (1, 2, 3, 4)]
        assert assess(embedded(waves), datasets=39).pattern == pattern


def test_two_close_clusters_on_one_component_are_no_gradient():
    for seed in range(8):
        values = np.random.default_rng(seed).normal(size=(130, 100))
        values[:45, 0] += 6.5
        assert assess(values, datasets=19).pattern == "clusters"


def test_an_outlier_has_no_position():
    values = np.vstack([embedded(SHAPES["parabola"]), np.full(100, 40)])
    assert np.flatnonzero(np.isnan(assess(values, datasets=19).position)).tolist() == [90]


@pytest.mark.parametrize("samples", [16, 24, 32])
def test_the_four_groups_of_a_crossed_design_are_no_gradient(samples):
    factors = np.c_[np.arange(samples) // (samples // 2), np.arange(samples) % 2]
    for seed in range(5):
        values = np.random.default_rng(seed).normal(size=(samples, 60)) + 2 * factors.repeat(30, 1)
        assert assess(values, datasets=39).pattern == "clusters"
