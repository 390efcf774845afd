import numpy as np
import pandas as pd
import pytest
import reference
from sklearn.metrics import adjusted_rand_score
from synthetic import blobs

from coassign import assess
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.points import Points
from coassign.errors import CoassignError
from coassign.settings.choice import VERDICT_ALGORITHM as ALGORITHM
from coassign.settings.methods import parse_method
from coassign.settings.procedure import Clusterer

NOISE = np.random.default_rng(0).normal(size=(30, 20))


def test_the_labels_are_the_registered_algorithms():
    values, truth = blobs((14, 10, 6), apart=12)
    result = assess(pd.DataFrame(values), seed=np.int64(4), datasets=39)
    assert (result.status, result.k) == ("structure", 3)
    np.testing.assert_array_equal(result.labels, truth + 1)
    clusterer = Clusterer(ALGORITHM, [2, 3, 4], options=parse_method(ALGORITHM).options, seed=4)
    np.testing.assert_array_equal(
        result.labels, fit_all_samples(Points(values), clusterer).labels[3]
    )


def test_without_structure_the_candidate_is_still_given():
    result = assess(NOISE, k=range(3, 5), datasets=39)
    assert (result.status, result.k, set(result.labels)) == ("none", 1, {1})
    assert result.candidate.max() in (3, 4)


def test_units_may_be_names():
    result = assess(NOISE, unit=[f"donor {i // 3}" for i in range(30)], datasets=19)
    assert result.evidence.tested == 10


def test_golub_has_its_three_leukaemias():
    names = reference.table("inputs/golub_nmf.tsv").index
    result = assess(reference.values("golub_nmf"))
    assert result.k == 3
    assert adjusted_rand_score(names.str.extract("(B-cell|T-cell|AML)")[0], result.labels) >= 0.85


@pytest.mark.parametrize(
    ("name", "k", "rand"), [("long1", 2, 0.95), ("square1", 4, 0.9), ("square4", 4, 0.75)]
)
def test_the_shapes_of_handl_and_knowles(name, k, rand):
    folder = reference.ROOT.parent / "shared/data"
    if not folder.exists():
        pytest.skip("these data may not be redistributed, and are not on this machine")
    result = assess(pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=0), datasets=19)
    truth = pd.read_csv(folder / f"{name}.samples.tsv", sep="\t")["class"]
    assert result.k == k
    assert adjusted_rand_score(truth, result.labels) >= rand


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (np.ones((20, 5)), "too_few"),
        (NOISE[:4], "too_few"),
        (np.repeat(NOISE[:3], 5, axis=0), "too_few"),
        (NOISE[:, :1], "none"),
        (np.outer(NOISE[:, 0], [1, 2, 3]), "none"),
        (np.eye(12), "none"),
        (np.vstack([NOISE, np.full(20, 1e9)]), "none"),
        (NOISE * 1e-90, "none"),
        (np.repeat([[0.0], [50.0]], 15, axis=0) + NOISE[:, :1], "structure"),
    ],
)
def test_awkward_data_get_a_status(values, status):
    assert assess(values, datasets=39).status == status


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": NOISE[:3]}, "Too few samples"),
        ({"X": NOISE[0]}, "samples x features"),
        ({"X": [["a", "b"]] * 12}, "real numbers"),
        ({"X": NOISE * 1j}, "complex"),
        ({"X": np.full((12, 2), -np.inf)}, "24 infinite values"),
        ({"X": NOISE * 1e200}, "rescale"),
        ({"unit": [1, 2]}, "each of the 30 samples"),
        ({"unit": [None, *range(29)]}, "missing for 1 sample"),
        ({"X": pd.DataFrame(NOISE)[::-1], "unit": pd.Series(range(30))}, "counts the rows"),
        ({"k": {"max": 30}}, "too large"),
        ({"seed": -1}, "seed"),
        ({"level": 5}, "level"),
        ({"datasets": 9}, "at least 19"),
        ({"preprocess": "rnaseq"}, "rnaseq_counts"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(CoassignError, match=message):
        assess(**{"X": NOISE} | arguments)


@pytest.mark.parametrize("features", [3, 5, 20])
def test_copies_are_no_clusters_however_few_the_features(features):
    result = assess(np.repeat(NOISE[:15, :features], 3, axis=0), datasets=39)
    assert (result.status, result.evidence.tested) == ("none", 15)


def test_ties_from_rounding_are_not_copies():
    values = np.round(2 * NOISE.reshape(-1, 1)[:100] + np.repeat([[0], [12]], 50, axis=0))
    result = assess(values, k=[2, 3], datasets=39)
    assert (result.status, result.k, result.evidence.tested) == ("structure", 2, 100)


@pytest.mark.parametrize("seed", range(4))
def test_a_range_of_k_above_the_truth_does_not_hide_the_structure(seed):
    values, _ = blobs((6, 6), features=100, apart=25, seed=seed)
    result = assess(values, k=[4, 5, 6], datasets=39)
    assert (result.status, result.k) == ("structure", result.labels.max())


@pytest.mark.parametrize("seed", [13, 35, 1, 2])
@pytest.mark.parametrize("kind", ["plain", "rounded", "units"])
def test_the_order_of_the_samples_changes_nothing(seed, kind):
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 4, 60)
    values = rng.normal(size=(60, 50)) + (rng.normal(size=(4, 50)) * 0.5)[groups]
    values = (values[:, :12] > 0) * 1.0 if kind == "rounded" else values
    units, order = np.arange(60) // (2 if kind == "units" else 1), rng.permutation(60)
    first = assess(values, unit=units, datasets=19)
    second = assess(values[order], unit=units[order], datasets=19)
    assert (first.p_value, first.k, first.pattern) == (second.p_value, second.k, second.pattern)
    for one, other in zip(
        [first.candidate, *first.levels], [second.candidate, *second.levels], strict=True
    ):
        assert adjusted_rand_score(one[order], other) == 1


def test_k_bounds_the_headline_and_leaves_the_test_alone():
    values, truth = blobs((12,) * 6, features=60, apart=12)
    results = [assess(values, k=k, datasets=39) for k in (None, 2, {"max": 4}, [7, 12])]
    assert [result.k for result in results[:3]] == [6, 2, 4]
    assert len({result.evidence for result in results}) == 1
    assert adjusted_rand_score(truth, results[2].levels[-1]) == 1


def test_raw_counts_are_prepared_as_the_pipeline_would():
    rng, truth = np.random.default_rng(0), np.repeat([0, 1], 8)
    means = rng.lognormal(4, 1, 300) * rng.lognormal(0, 0.4, (2, 300))[truth]
    counts = pd.DataFrame(rng.poisson(means * np.tile([[0.2], [5]], (8, 1))))
    result = assess(counts, preprocess="auto", datasets=39)
    assert adjusted_rand_score(truth, result.labels) == 1
    # Taken as ready, the counts fall apart by their depth.
    assert adjusted_rand_score(truth, assess(counts, k=2, datasets=39).candidate) < 0.1


def test_settings_that_only_the_pipeline_uses_cannot_fail_it():
    """A resample would hold 9 of these samples."""
    assert assess(NOISE[:12], k=[2, 10], datasets=19).status == "none"


def test_a_k_that_the_tree_cannot_reach_gives_its_last_cut_as_the_headline():
    values, truth = blobs((3, 3, 3), apart=60)
    result = assess(values, k=[4], datasets=39)
    assert adjusted_rand_score(truth, result.labels) == 1
    assert result.levels[-1].tolist() == result.labels.tolist()
    assert result.scores[-1].is_level


def test_the_best_of_the_allowed_ks_is_chosen_even_if_all_lie_beyond_the_usual_search():
    values = blobs((60, 60), apart=12)[0]
    result = assess(values, k=range(10, 15), datasets=19)
    scores = {cut.k: cut.score for cut in result.scores if cut.k >= 10}
    assert list(scores) == [10, 11, 12, 13, 14] and result.cut_at == max(scores, key=scores.get)
