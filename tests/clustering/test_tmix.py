import numpy as np
import pytest
from reference import assert_close, assert_same_partition
from scipy.stats import multivariate_t
from synthetic import blobs

from coassign.clustering.algorithms.tmix import (
    Space,
    from_partition,
    t_mixtures,
    tmix,
    with_one_fewer,
)
from coassign.clustering.points import Points


def plain_em(values, start, k):
    """The model written out, with SciPy's densities."""
    size, dimensions = values.shape
    shares, trust, scales = 1.0 * (start == np.arange(k)[:, None]), np.ones((k, size)), np.ones(k)
    history = [-np.inf]
    for _ in range(25):
        weights, sizes = shares * trust, shares.sum(axis=1)
        centres = [np.average(values, axis=0, weights=each) for each in weights]
        offsets = values - np.array(centres)[:, None]
        shape = np.einsum("ci,cia,cib->ab", weights / scales[:, None], offsets, offsets)
        shape = shape / sizes.sum() + 1e-6 * np.diag(values.var(axis=0))
        shape += dimensions * values.var(axis=0).min() / size * np.eye(dimensions)
        squared = np.einsum("cia,ab,cib->ci", offsets, np.linalg.inv(shape), offsets)
        scales = ((weights * squared).sum(axis=1) / dimensions + 3) / (sizes + 3)
        densities = [multivariate_t(centres[c], scales[c] * shape, 5).pdf(values) for c in range(k)]
        joint = sizes[:, None] / sizes.sum() * densities
        shares, trust = joint / joint.sum(axis=0), (5 + dimensions) / (5 + squared.T / scales).T
        history.append(np.log(joint.sum(axis=0)).sum())
        if abs(history[-1] - history[-2]) < 1e-6 * size:
            break
    return history[-1], np.log(joint)


@pytest.mark.parametrize(("features", "apart"), [(1, 4), (3, 2), (8, 9)])
def test_the_kernel_matches_the_plain_model(features, apart):
    values, start = blobs((30, 20, 10), features, apart)
    values -= values.mean(axis=0)
    start[::9] = -1
    log_likelihood, log_joint = plain_em(values, start, 3)
    mixture = from_partition(Space(values), start, 3)
    assert_close(mixture.log_likelihood, log_likelihood)
    assert_close(mixture.log_joint, log_joint)
    assert mixture.parameters == 3 * (features + 2)


def test_the_component_that_is_dropped_is_a_redundant_one():
    values, truth = blobs((40, 20, 5), features=3, apart=30)
    values -= values.mean(axis=0)
    halved = np.where((truth == 0) & (values[:, 2] > np.median(values[:40, 2])), 3, truth)
    assert_same_partition(
        with_one_fewer(Space(values), from_partition(Space(values), halved, 4)).labels, truth
    )


@pytest.mark.parametrize("sizes", [(80,), (40, 40), (40, 25, 15), (20, 20, 20, 20, 20)])
def test_bic_is_highest_at_the_number_of_groups(sizes):
    mixture = t_mixtures(Points(blobs(sizes, features=200, apart=15)[0]))
    cost = np.log(sum(sizes))
    bic = {k: 2 * mixture(k).log_likelihood - cost * mixture(k).parameters for k in range(1, 9)}
    assert max(bic, key=bic.get) == len(sizes)


@pytest.mark.parametrize("sizes", [(6, 6), (3, 3, 3), (3, 3, 3, 3), (20, 20, 2)])
def test_small_groups_are_ordinary_clusters(sizes):
    values, truth = blobs(sizes, features=300, apart=40)
    assert_same_partition(tmix(Points(values))(len(sizes), None), truth)


def test_heavy_tails_do_not_claim_a_cluster():
    truth = np.arange(120) % 2
    values = np.random.default_rng(0).normal(size=(120, 3)) + np.outer(truth, [12, 0, 0])
    values[:2, 1] += [90, -70]
    assert_same_partition(tmix(Points(values))(2, None)[2:], truth[2:])
