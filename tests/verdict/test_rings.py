import numpy as np
import pytest
from reference import assert_close

from coassign import assess, separation
from coassign.pca import principal_components
from coassign.verdict.null_clouds import round_rings


def cycling(seed, times=12, second=0.0, amplitude=0.0, noise=0.3, size=400):
    rng = np.random.default_rng(seed)
    since = np.arange(times) / times * 2 * np.pi - rng.uniform(0, 2 * np.pi, (size, 1))
    waves = (np.cos(since) + second * np.cos(2 * since)) * rng.lognormal(0, amplitude, (size, 1))
    return waves + rng.normal(0, noise, waves.shape)


def standardised(values):
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)


def test_even_cycles_are_seldom_clusters():
    kinds = [{}, {"times": 6}, {"second": 0.6}, {"amplitude": 0.5}, {"times": 24, "noise": 1}]
    genes = [standardised(cycling(seed, **kind)) for seed, kind in enumerate(kinds)]
    samples = [cycling(5, 300, noise=3), cycling(6, 40, second=0.6, amplitude=0.3)]
    assert sum(assess(each, datasets=19).status == "structure" for each in genes + samples) <= 1


def test_null_data_keep_the_covariance_the_hollow_and_the_harmonic():
    scores = principal_components(cycling(0, second=0.6, noise=0.1)).scores[:, :6]
    null = round_rings(scores).draw(np.random.default_rng(0))
    assert_close(null.T @ null, scores.T @ scores)
    first, second = (null[:, j] + 1j * null[:, j + 1] for j in (0, 2))
    assert np.abs(first).min() > 0.7 * np.abs(first).mean()
    assert max(abs(np.corrcoef(first**2, each)[0, 1]) for each in (second, second.conj())) > 0.9


@pytest.mark.parametrize("groups", [2, 3, 4, 6])
def test_groups_round_a_centre_are_no_ring(groups):
    angles = np.arange(120) % groups / groups * 2 * np.pi
    values = np.random.default_rng(0).normal(size=(120, 30))
    values[:, :2] += 4 / np.sin(np.pi / groups) * np.column_stack([np.cos(angles), np.sin(angles)])
    assert round_rings(principal_components(values).scores[:, :9]) is None
    assert assess(values, datasets=19).status == "structure"


def test_the_halves_of_a_ring_are_not_apart_but_two_rings_are():
    values = cycling(0, times=24)
    halves = (values[:, 0] > 0) + 1
    assert not separation(values, halves, datasets=39)["apart"].any()
    values[:200] += 0.5
    assert separation(values, np.repeat([1, 2], 200), datasets=39)["apart"].all()


def test_two_groups_that_both_cycle_are_found():
    values = cycling(0, times=24, size=200)
    values[:100] += 0.5
    assert round_rings(principal_components(values).scores[:, :9]) is not None
    assert assess(values, datasets=19).status == "structure"
