"""Every cut of the tree, its grades, and the finer cut."""

import numpy as np
import pandas as pd
import pytest
from synthetic import blobs

from coassign import assess
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.points import Points
from coassign.settings.procedure import Clusterer
from coassign.verdict.cohort import Cohort
from coassign.verdict.evidence import null_statistics
from coassign.verdict.finding import find
from coassign.verdict.grades import Standing
from coassign.verdict.pairs import PairTests, apart_from_all

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def long_cloud(size=120, seed=0):
    return np.random.default_rng(seed).normal(size=(size, 30)) * np.r_[12, np.ones(29)]


def graded(values):
    cohort = Cohort(values, None)
    return find(cohort, null_statistics(cohort, 1, range(39)), range(2, 9), 1, 0.05)


def test_the_cuts_are_nested_and_are_what_the_algorithm_fits_whatever_the_verdict():
    values = np.vstack([long_cloud(), np.full(30, 40)])
    found = assess(values, datasets=19)
    assert (found.status, list(found.cuts)) == ("none", [each.k for each in found.scores])
    fits = fit_all_samples(
        Points(values), Clusterer("trimmed", list(found.cuts), "euclidean", {}, 1, True)
    )
    for k, labels in found.cuts.items():
        assert (labels.max(), labels[-1] < 0) == (k, True)
        np.testing.assert_array_equal(labels, fits.labels[k])
        coarser = found.cuts.get(k - 1, labels.clip(max=1))
        inside = (labels > 0) & (coarser > 0)
        assert len({*zip(labels[inside], coarser[inside], strict=True)}) == k


def test_groups_with_gaps_are_distinct_and_the_parts_of_one_are_not():
    found = graded(blobs((30, 20, 15), features=30, apart=12)[0])
    assert found.grades[3] == ["distinct"] * 3
    assert found.grades[4].count("distinct") == 2


def test_the_halves_of_a_continuum_overlap_and_those_of_noise_are_unstable():
    assert graded(long_cloud()).grades[2] == ["overlapping"] * 2
    noise = graded(np.random.default_rng(0).normal(size=(60, 200)))
    assert {grade for grades in noise.grades.values() for grade in grades[:1]} == {"unstable"}


def test_a_cluster_that_comes_back_but_cannot_be_tested_has_no_grade():
    assert [Standing(None, jaccard).grade for jaccard in (0.9, 0.5)] == [None, "unstable"]


@pytest.mark.parametrize("seed", range(3))
def test_the_short_search_for_distinct_clusters_agrees_with_all_pairs(seed):
    values, truth = blobs((40, 15, 12, 2), features=20, apart=10, seed=seed)
    labels = np.where((truth == 0) & (values[:, -1] > 0), 5, truth + 1)
    tests = PairTests(values, None, 1, 39, 0.05)
    found = tests.apart_from_all(labels)
    assert found == apart_from_all(tests.pairs(labels, 5), 5) == [False, True, True, None, False]


def test_a_finer_cut_is_offered_from_forty_independent_samples():
    values = blobs((20, 20), features=30, apart=12)[0]
    found = assess(values, datasets=19)
    below = {each.k: each.connectedness for each in found.scores if each.k > found.k}
    assert (
        found.finer == max(below, key=below.get) and len(found.grades[found.finer]) == found.finer
    )
    assert assess(values[1:], datasets=19).finer is None
    assert assess(values, unit=np.arange(40) // 2, datasets=19).finer is None


def test_the_assignments_keep_the_samples_names():
    values, truth = blobs((12, 8), features=30, apart=12)
    frame = pd.DataFrame(np.vstack([values, np.full(30, 50)]), [f"p{i}" for i in range(21)])
    table = assess(frame, datasets=39).assignments
    assert table.index.equals(frame.index)
    assert table["cluster"][:20].tolist() == (truth + 1).tolist()
    assert set(table["grade"][:20]) == {"distinct"} and table.loc["p20"].isna().all()
