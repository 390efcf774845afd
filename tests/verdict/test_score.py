"""The score of a cut, and the k that it chooses."""

import numpy as np
import pytest
from reference import assert_close, assert_same_partition
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph
from synthetic import blobs

from coassign import assess, separation
from coassign.clustering.labels import FAILED, NOISE
from coassign.clustering.outliers import outliers
from coassign.clustering.points import Points
from coassign.verdict.components import components_of
from coassign.verdict.score import Scorer


def quickly(values, **options):
    return assess(values, datasets=19, **options)


def test_the_factors_match_scikit_learn_and_the_definition_of_modularity():
    values = blobs((30, 25, 20), features=40, apart=7)[0]
    seen = components_of(Points(values))
    scorer = Scorer(seen)
    cut, labels = scorer.score(3), scorer.tree.cut(3)
    assert_close(cut.separation, silhouette_score(seen.profiles, labels) * scorer.tree.clarity[3])
    # Leicht & Newman's form for a directed graph, in which every sample is expected equally often.
    links = kneighbors_graph(seen.profiles, 10).toarray()
    assert_close(cut.connectedness, np.sum((links - 10 / 75)[labels[:, None] == labels]) / 750)
    assert_close(cut.score, cut.separation * cut.connectedness * cut.stability)


def test_any_partition_has_a_stability_for_each_cluster():
    values, truth = blobs((40, 40, 40), features=40, apart=12)
    scorer = Scorer(components_of(Points(values)))
    assert_close(scorer.stability(truth), [1, 1, 1])
    truth[40:] = 1 + np.arange(80) % 2
    # Half of each of two groups shares a third of its union with either.
    assert scorer.stability(truth) == pytest.approx([1, 1 / 3, 1 / 3], abs=0.06)


def test_the_headline_has_the_best_score_and_the_alternatives_the_next():
    result = quickly(blobs((15,) * 5, features=50, apart=15)[0])
    ranked = [cut.k for cut in sorted(result.scores, key=lambda cut: -cut.score)]
    assert ranked[:3] == [5, *(each.k for each in result.alternatives)]
    assert result.k == 5


@pytest.mark.parametrize(
    "sizes",
    [
        (3, 3, 3),
        (6, 6),
        (3,) * 4,
        (6,) * 4,
        (50, 20, 8),
        (15,) * 6,
        (8,) * 14,
        (5,) * 26,
    ],
)
def test_plain_groups_are_counted(sizes):
    values, truth = blobs(sizes, features=300, apart=30)
    assert_same_partition(quickly(values).candidate, truth)


def test_the_search_stops_early_where_it_can():
    assert quickly(blobs((40, 40, 40), features=60, apart=15)[0]).scores[-1].k == 9


@pytest.mark.parametrize("sizes", [(2, 2, 2, 2), (3, 3, 2), (4, 4, 2), (12, 10, 2), (60, 50, 2)])
@pytest.mark.parametrize("apart", [15, 40])
def test_a_distinct_pair_never_joins_strangers(sizes, apart):
    values, truth = blobs(sizes, features=100, apart=apart)
    labels = quickly(values).candidate
    assert labels[-1] == labels[-2]
    assert labels[-1] not in labels[truth < truth[-1]]


def behind_factors(groups, seed):
    rng, truth = np.random.default_rng(seed), np.arange(200) % groups
    values = rng.normal(size=(200, 400))
    values[:, :10] *= np.linspace(25, 13, 10)
    values[np.arange(200), 10 + truth] += 22 / 2**0.5
    return values, truth


@pytest.mark.parametrize("groups", [2, 4])
def test_groups_behind_ten_larger_factors_are_found(groups):
    values, truth = behind_factors(groups, seed=groups)
    result = quickly(values)
    assert_same_partition(result.labels, truth)
    assert result.evidence.behind_factors
    assert separation(values, truth, datasets=19)["apart"].all()


def test_the_factors_alone_are_seldom_clusters():
    results = [quickly(behind_factors(1, seed)[0]) for seed in range(6)]
    assert not any(result.evidence.behind_factors for result in results)
    assert sum(result.status == "structure" for result in results) <= 1


def test_a_skewed_cluster_is_not_split():
    values, _ = blobs((400, 400), features=3, apart=0)
    values[:400, 0] += 20 + np.random.default_rng(1).exponential(8, 400)
    assert quickly(values).k == 2


@pytest.mark.parametrize("seed", range(3))
def test_the_solution_parts_the_groups_of_donors_that_were_tested(seed):
    """Not an odd donor from the rest, nor the samples before a treatment from those after."""
    rng = np.random.default_rng(seed)
    donors, truth = blobs((12, 12), features=100, apart=12, seed=seed)
    donors[0, 50] = 60
    units = np.repeat(np.arange(24), 4)
    values = donors[units] + 0.3 * rng.normal(size=(96, 100))
    values[::2, 60] += 30
    labels = quickly(values, unit=units).labels
    assert set(labels[:4]) == {NOISE}
    assert_same_partition(labels[4:], truth[units][4:])


def test_outliers_are_named_in_any_partition_and_not_counted():
    values, truth = blobs((20, 20), features=50, apart=15)
    values[0, 10] = 80
    own = quickly(values).labels
    assert (own[0], own.max()) == (NOISE, 2)
    for labels in (own, truth + 1, np.append(3, truth[1:] + 1), np.full(40, FAILED)):
        np.testing.assert_array_equal(np.flatnonzero(outliers(values, labels)), [0])


def test_the_pairs_of_a_small_study_are_not_outliers():
    values, truth = blobs((2, 2, 2))
    assert not outliers(values, truth + 1).any()
