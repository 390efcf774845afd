"""New samples: their clusters, the doubts, and whether the clusters recur."""

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.cluster import KMeans
from synthetic import counts
from told import said

from coassign.arrays import Clustered, Matrix
from coassign.errors import CoassignError
from coassign.inputs.reading import Reading
from coassign.preprocess.fitted import NOTHING
from coassign.preprocess.recipe import prepare
from coassign.transfer.assignment import Assignment
from coassign.transfer.new_samples import arrive
from coassign.verdict.answer import Answer

# The fourth group is another tissue, which the old cohort lacks.
GROUPS = np.concatenate([np.arange(120) % 3, [3] * 20])
READS = counts(GROUPS, effect=1.0)
GENES = [f"ENSG{j:011}.1" for j in range(READS.shape[1])]
OLD, NEW, ALIEN = slice(60), slice(60, 120), slice(120, None)


def named(values, features=GENES):
    return Matrix(np.array(values), [f"n{i}" for i in range(len(values))], list(features))


@pytest.fixture(scope="module")
def assign():
    old = prepare(Reading(named(READS[OLD])), "rnaseq_counts")
    answer = Answer([1 + (GROUPS[OLD] > 0), GROUPS[OLD] + 1], 1)

    def assigned(values, features=GENES, center=False):
        new = arrive(named(values, features), old.matrix, old.fitted, NOTHING)
        return Assignment(Clustered(old.matrix, None, None), answer, new, center)

    return assigned


def replicated(found):
    return [row["replicated"] for row in found.replication(None, 0.05, 1)]


def test_new_samples_get_their_groups_cluster_at_each_level(assign):
    found = assign(READS[NEW])
    rows = list(found.rows())
    assert [row["cluster"] for row in rows] == list(GROUPS[NEW] + 1)
    assert [row["level_1_cluster"] for row in rows] == list(1 + (GROUPS[NEW] > 0))
    assert found.doubted.mean() <= 0.1
    assert replicated(found) == [True] * 3
    assert found.notes == []


def test_overlap_among_some_clusters_casts_no_doubt_on_one_that_stands_apart():
    rng = np.random.default_rng(0)
    old, new = rng.normal(size=(100, 300)), rng.normal(size=(50, 300))
    old[:20, :100] += 3
    new[:10, :100] += 3
    labels = np.r_[[5] * 20, 1 + KMeans(4, n_init=1, random_state=0).fit_predict(old[20:])]
    stored = named(old, GENES[:300])
    arrivals = arrive(named(new, stored.features), stored, [], NOTHING)
    found = Assignment(Clustered(stored, None, None), Answer([labels], 0), arrivals, False)
    assert found.headline.clusters[:10].tolist() == [5] * 10
    assert not found.doubted[:10].any()
    assert found.doubted[10:].mean() >= 0.9, "The other four are arbitrary parts of one cloud."


def test_a_sample_alone_gets_what_it_gets_among_others(assign):
    together = list(assign(READS[60:]).rows())
    for row in (0, 70):
        [alone] = assign(READS[[60 + row]]).rows()
        assert alone | {"sample": 0} == pytest.approx(together[row] | {"sample": 0})


def test_features_are_matched_by_name_and_the_missing_are_counted(assign):
    order = np.random.default_rng(0).permutation(len(GENES))[:1200]
    found = assign(READS[NEW][:, order], [GENES[j].replace(".1", ".7") for j in order])
    np.testing.assert_array_equal(found.headline.clusters, GROUPS[NEW] + 1)
    assert "clustered features matched by name" in said(found)[0]


def test_what_the_matched_features_recover_decides_and_not_their_number(assign):
    logs = np.log1p(READS[OLD])
    effects = np.ptp([logs[GROUPS[OLD] == group].mean(axis=0) for group in range(3)], axis=0)
    order = np.argsort(effects / logs.std(axis=0))
    few, many = order[-40:], order[:900]
    found = assign(READS[NEW][:, few], [GENES[j] for j in few])
    np.testing.assert_array_equal(found.headline.clusters, GROUPS[NEW] + 1)
    assert found.recovered.min() >= 0.95
    with pytest.raises(CoassignError, match=r"they recover [0-5]?\d% .* recover 100%"):
        assign(READS[NEW][:, many], [GENES[j] for j in many])


def test_strangers_and_mixtures_are_doubted(assign):
    rng, own = np.random.default_rng(0), READS[60]
    assert assign(READS[ALIEN]).doubted.all()
    logs = np.log(READS[[60, 61]] + 1)
    odd = [rng.permutation(own), rng.binomial(own.astype(int), 0.002), 0 * own]
    rows = list(assign([*odd, np.exp(logs.mean(axis=0)) - 1, own]).rows())
    assert [row["doubt"] for row in rows] == [True] * 4 + [False]
    assert rows[0]["reason"] == "like no cluster"
    assert rows[2]["cluster"] is None
    limits = assign([own]).limits
    for row in rows[:2] + rows[3:]:
        is_over = (limits < [row["distance"], row["mismatch"]]).any()
        assert is_over == (row["reason"] == "like no cluster")


def test_an_absent_cluster_does_not_replicate(assign):
    without = READS[NEW][GROUPS[NEW] != 1]
    for cohort in (without, np.vstack([without, READS[ALIEN]])):
        assert replicated(assign(cohort)) == [True, False, True]


def test_another_platform_is_told_to_centre_and_then_fits(assign):
    moved = READS[NEW] * np.random.default_rng(0).lognormal(0, 0.7, len(GENES))
    assert "--center" in said(assign(moved))[-1]
    centred = assign(moved, center=True)
    np.testing.assert_array_equal(centred.headline.clusters, GROUPS[NEW] + 1)
    assert centred.doubted.mean() <= 0.1
    assert "assumes a mix of subtypes" in said(centred)[-1]
    with pytest.raises(CoassignError, match="needs 10 samples"):
        assign(moved[:5], center=True)


@pytest.mark.parametrize("shape", ["normal", "uniform"])
def test_a_cloud_with_the_same_correlation_rarely_replicates(monkeypatch, shape):
    monkeypatch.setattr("coassign.transfer.replication.DATASETS", 99)
    rng, truth, found = np.random.default_rng(0), np.arange(60) % 3, []
    old = named(rng.normal(size=(60, 8)) + 6 * np.eye(3, 8)[truth], "abcdefgh")
    for _ in range(40):
        drawn, (variances, axes) = (
            getattr(rng, shape)(size=(150, 8)),
            np.linalg.eigh(np.cov(old.values.T)),
        )
        cloud = old.values.mean(axis=0) + zscore(drawn) * variances**0.5 @ axes.T
        new = arrive(named(cloud, old.features), old, [], NOTHING)
        found += replicated(
            Assignment(Clustered(old, None, None), Answer([truth + 1], 0), new, False)
        )
    # At a true level of 5%, more than 11 of 120 has a chance of 2%.
    assert sum(found) <= 11


def test_the_old_samples_cannot_replicate_their_own_clusters(assign):
    found = assign(READS[OLD])
    assert replicated(found) == [False] * 3
    assert "holds 60 of these samples" in said(found)[0]


def test_a_sample_that_is_mostly_missing_is_not_imputed_into_a_cluster():
    values = READS[60:63].copy()
    values[0, :1000] = values[1, :30] = np.nan
    old = prepare(Reading(named(np.log1p(READS[OLD]))), "log_expression")
    new = arrive(named(np.log1p(values)), old.matrix, old.fitted, NOTHING)
    assert new.failures == {0: "over half of its values are missing"}
    assert said(new) == ["Imputed 30 missing values, as for the old samples."]
