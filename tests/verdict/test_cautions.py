"""The verdict's sentence, firmness, markers and warnings."""

from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import ttest_ind
from synthetic import blobs

from coassign.arrays import Clustered, Matrix
from coassign.clustering.points import Points
from coassign.profiling.rankings import Rankings
from coassign.store.files import as_json
from coassign.study.dataset import Sheet
from coassign.verdict.answer import Finding, Pair
from coassign.verdict.cautions import cautions
from coassign.verdict.cohort import Cohort
from coassign.verdict.evidence import Evidence, null_statistics
from coassign.verdict.finding import find
from coassign.verdict.replicates import near_duplicates
from coassign.verdict.summary import Grouping, Summary

VALUES, TRUTH = blobs()
LABELS = TRUTH + 1
APART = [Pair(a, b, 0.005, True, 0.0) for a, b in [(1, 2), (1, 3), (2, 3)]]
EVIDENCE = Evidence("structure", 0.005, 0.005, False, 20, 4, 0.9, "It needs 9.", features=6)
FOUND = Finding(EVIDENCE, LABELS, 3, 3, [], [], [LABELS], [APART], None, [])
TEST = {"method": "m", "ks": [2, 3, 4], "seed": 1, "level": 0.05, "null_datasets": 199}
NONE = {"status": "none", "levels": [], "pairs": []}


def matrix(values):
    return Matrix(
        values, [f"s{i}" for i in range(len(values))], [f"g{j}" for j in range(values.shape[1])]
    )


def verdict(labels=LABELS, runs=None, values=VALUES, **changes):
    candidate = Grouping(
        "m", 3, "verdict", labels, np.tile(labels, (30, 1)) if runs is None else runs
    )
    annotation = SimpleNamespace(sheet=Sheet(), nouns=("sample", "feature"), of_samples=None)
    annotation.views, annotation.preprocessing = [], SimpleNamespace(steps=[], idle=[])
    of_evidence = {name: changes.pop(name) for name in vars(EVIDENCE) if name in changes}
    test = TEST | {name: changes.pop(name) for name in TEST if name in changes}
    found = replace(FOUND, evidence=replace(EVIDENCE, **of_evidence), candidate=labels, **changes)
    return Summary(found, test, candidate, Clustered(matrix(values)), annotation)


def content_of(given):
    return asdict(given.verdict(given.found))


def warnings(given, different=None, failed=None):
    """`different` has other methods' labels at k = 3, and `failed` their numbers of failed runs."""
    different, failed = different or {}, failed or {}
    methods = {
        name: SimpleNamespace(
            fits=SimpleNamespace(
                labels={3: different[name]} if name in different else {}, failures={}
            ),
            runs=SimpleNamespace(failures={3: {"why": failed.get(name, 0)}}),
        )
        for name in {*different, *failed}
    }
    return list(map(asdict, cautions(given, [], methods, {name: name for name in methods})))


def kinds(*arguments, **options):
    return [warning["kind"] for warning in warnings(*arguments, **options)]


def test_only_clusters_that_mix_and_are_not_shown_apart_get_a_warning():
    pairs = [Pair(1, 2, 0.3, False, 0.02), Pair(1, 3, 0.01, True, 0.2), Pair(2, 3, 0.3, False, 0.2)]
    [warning] = warnings(verdict(pairs=[pairs]))
    assert warning["kind"] == "touching"
    assert "apart: 2 and 3. The grouping stands" in warning["message"]


def test_the_answer_comes_back_from_json_as_it_was():
    cohort = Cohort(VALUES, None)
    found = find(cohort, null_statistics(cohort, 1, range(19)), range(2, 9), 1, 0.05)
    restored = Finding.of_record(as_json(asdict(found)))
    np.testing.assert_equal(asdict(restored), asdict(found))
    assert (restored.sentence, restored.pairs) == (found.sentence, found.pairs)


def test_the_levels_form_a_tree():
    given = verdict(levels=[np.where(LABELS == 1, 2, 1), LABELS], pairs=[APART[:1], APART])
    content = content_of(given)
    assert content["levels"] == [
        {"level": 1, "k": 2, "headline": False, "sizes": [12, 8], "parents": None},
        {"level": 2, "k": 3, "headline": True, "sizes": [8, 7, 5], "parents": [2, 1, 1]},
    ]
    assert content["sentence"].endswith("These join into 2 groups.")


def test_a_gradient_is_an_answer_of_its_own():
    given = verdict(**NONE | {"position": np.linspace(0, 1, 20)})
    content = content_of(given)
    assert (content["status"], content["k"], content["levels"]) == ("none", 1, [])
    assert "along a gradient" in content["sentence"]
    assert warnings(given) == []


def test_coarse_features_are_named_with_their_value():
    values = np.c_[np.where(np.arange(20) == 0, np.nan, 1), VALUES, np.tile([40, 33.5, 40, 34], 5)]
    given = verdict(values=values, coarse=[6])
    [message] = [each["message"] for each in warnings(given) if each["kind"] == "discrete"]
    assert "(40)" in message
    assert "'g7'" in message
    given.annotation.preprocessing = SimpleNamespace(steps=[{"clr": {}}], idle=[False])
    [message] = [each["message"] for each in warnings(given) if each["kind"] == "discrete"]
    assert "'g7'" in message and "40" not in message and "input.missing" not in message


def test_a_cluster_whose_core_always_holds_is_not_weak():
    """Half of cluster 1 joins one other cluster or another, and its core never does."""
    runs = np.tile(LABELS, (30, 1))
    runs[:, 4:8] = np.random.default_rng(0).integers(2, 4, (30, 4))
    first = verdict(runs=runs).firmness.clusters()[0]
    assert (first["jaccard"], first["core"], first["firmness"]) == (0.5, 1, "fair")


def test_a_cluster_that_another_always_swallows_stays_weak():
    last = verdict(runs=np.tile(LABELS.clip(max=2), (30, 1))).firmness.clusters()[2]
    assert (last["core"], last["firmness"]) == (1, "weak")


def test_a_cluster_of_one_sample_is_not_graded():
    clusters = verdict(np.r_[4, LABELS[1:]]).firmness.clusters()
    assert [cluster["firmness"] for cluster in clusters] == ["firm", "firm", "firm", None]


def test_the_scope_names_what_the_test_left_out():
    scope = content_of(verdict(set_aside=2, features=5))["test"]["scope"]
    assert "set aside 2" in scope
    assert "1 feature with missing values" in scope


def test_clear_clusters_have_no_warnings():
    assert kinds(verdict(), {"single": LABELS}, {"m": 0}) == []
    assert {row["firmness"] for row in verdict().assignments()} == {"firm"}


@pytest.mark.parametrize(("status", "words"), [("none", "no evidence"), ("too_few", "too few")])
def test_without_structure_all_samples_are_one_cluster_and_the_candidate_is_marked(status, words):
    given = verdict(**NONE | {"status": status})
    content = content_of(given)
    assert words in content["sentence"]
    assert (content["k"], content["solution"]["k"], content["solution"]["supported"]) == (
        1,
        3,
        False,
    )
    assert [(row["cluster"], row["candidate"]) for row in given.assignments()] == [
        (1, c) for c in LABELS
    ]


def test_stable_but_not_separated():
    [warning] = warnings(verdict(**NONE))
    assert "stable under resampling but not separated" in warning["message"]


def test_each_warning():
    shuffled = np.random.default_rng(0).permuted(np.tile(LABELS, (30, 1)), axis=1)
    assert kinds(verdict(runs=shuffled)) == ["unstable"]
    assert kinds(verdict(runs=np.tile(LABELS, (5, 1)))) == ["low_eligibility"]
    assert kinds(verdict(best_k=5)) == ["k_at_limit"]
    assert kinds(verdict(ks=[3, 4], best_k=2)) == ["k_at_limit"]
    assert kinds(verdict(ks=[2, 3])) == []
    assert kinds(verdict(borderline=True)) == ["borderline"]
    assert kinds(verdict(), {"single": shuffled[0]}) == ["disagreement"]
    assert kinds(verdict(), failed={"nmf": 3}) == ["failed_fits"]


def test_an_outlier_is_named_and_has_no_cluster():
    given = verdict(np.append(LABELS, -2), values=np.vstack([VALUES, np.full(6, 50)]))
    assert content_of(given)["outliers"] == ["s20"]
    assert content_of(given)["sentence"].startswith("Of the 21 samples, 20 fall into 3")
    assert kinds(given) == ["outliers"]
    last = list(given.assignments())[-1]
    assert (last["cluster"], last["firmness"]) == (None, "outlier")


def test_a_sample_that_changes_sides_is_doubtful():
    runs = np.tile(LABELS, (30, 1))
    runs[:12, 0] = 3
    first = next(verdict(runs=runs).assignments())
    assert (first["firmness"], first["next_cluster"]) == ("doubtful", 3)
    assert (first["share"], first["consensus"]) == pytest.approx((0.6, 0.6))


def test_a_users_choice_is_recorded():
    given = verdict(cut_at=2)
    content = content_of(replace(given, grouping=replace(given.grouping, chosen_by="user")))
    assert content["solution"]["chosen_by"] == "user"
    assert "verdict.use" in content["sentence"]
    assert content["alternatives"] == [{"method": "m", "k": 2, "relation": "automatic"}]


def markers(values):
    tables = Rankings(matrix(values), LABELS, {}, ()).tables()
    return [row for name, rows in tables if name == "markers" for row in rows]


def test_markers_are_ranked_by_cohens_d():
    values = np.c_[VALUES, np.full(20, 0.1)]
    rows = [row for row in markers(values) if row["cluster"] == 1]
    want = ttest_ind(VALUES[:8], VALUES[8:]).statistic * np.sqrt(1 / 8 + 1 / 12)
    assert {row["feature"]: row["effect"] for row in rows} == pytest.approx(
        {f"g{j}": d for j, d in enumerate(want)}
    )
    assert (rows[0]["feature"], rows[0]["mean_in"]) == ("g0", pytest.approx(VALUES[:8, 0].mean()))


@pytest.mark.parametrize("repeats", [2, 3])
def test_replicates_are_found(repeats):
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(20, 200)), repeats, axis=0)
    assert len(near_duplicates(Points(values + rng.normal(0, 0.4, values.shape)))) == 20 * repeats


@pytest.mark.parametrize("features", [1, 2, 10, 500])
def test_scattered_samples_and_real_clusters_are_not_replicates(features):
    sets = [blobs((30, 20, 10), features, apart=10, seed=seed)[0] for seed in range(20)]
    assert sum(len(near_duplicates(Points(values))) > 0 for values in sets) <= 2


def test_a_feature_that_is_mostly_missing_is_no_marker():
    sparse = np.full(20, np.nan)
    sparse[[0, 1, 10, 11]] = 5, 5.01, 0, 0.01
    rows = markers(np.c_[VALUES, sparse])
    assert "g6" not in {row["feature"] for row in rows}
    assert (rows[0]["values_in"], rows[0]["values_out"]) == (8, 12)


def test_a_cluster_of_outliers_is_called_unreal():
    given = verdict(np.append(LABELS, 4), values=np.vstack([VALUES, np.full(6, 50)]))
    given = replace(given, grouping=replace(given.grouping, method="pam", chosen_by="user"))
    assert "Cluster 4 holds only outliers" in str(warnings(given))
