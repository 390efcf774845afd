"""What every step and preset must do with its fitted state."""

import io
import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from one_step import fit_steps
from scipy.sparse import csc_array

from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.inputs.columns import Column
from coassign.inputs.reading import Reading
from coassign.inputs.sparse import SparseMatrix
from coassign.preprocess.fitted import FittedStep, Known, apply_steps
from coassign.preprocess.recipe import prepare
from coassign.registry.presets import PRESETS
from coassign.registry.steps import STEPS

NEEDED = {"clip": {"min": 3}, "top_features": {"n": 20}, "log": {"offset": 1}, "pca": {"n": 4}}
NEEDED |= {"combat": {"batch": "day"}}
DAYS = {"day": Column.of_groups("day", list("ab" * 7))}
KNOWN = Known(DAYS, ["day"], keep={"f3", "f40", "f41"}, drop={"f7"})
RECIPES = {
    **{name: [{name: NEEDED.get(name, {})}] for name in STEPS},
    **{name: preset.steps for name, preset in PRESETS.items() if preset.steps},
    "cpm with TMM": [{"cpm": {"tmm": True}}],
    "center on medians": [{"center": {"by": "median"}}],
    "center samples on medians": [{"center": {"each": "sample", "by": "median"}}],
    "center samples": [{"center": {"each": "sample"}}],
    "scale samples": [{"scale": {"each": "sample"}}],
    "chain": [{"log_cpm": {}}, {"impute_neighbors": {"n": 3}}, {"scale": {}}, {"pca": {"n": 3}}],
}
CASES = [(name, gaps) for name in RECIPES for gaps in (0, 0.1) if (name, gaps) != ("pca", 0.1)]
every_case = pytest.mark.parametrize(("name", "gaps"), CASES)


def named(values, prefix="s"):
    values = np.array(values, dtype=float)
    values.flags.writeable = False
    samples, features = values.shape
    names = [f"{prefix}{i}" for i in range(samples)], [f"f{j}" for j in range(features)]
    return Matrix(values, *names)


def draw(name, gaps, seed=1):
    rng = np.random.default_rng(seed)
    values = rng.poisson(np.geomspace(2, 900, 60) * rng.gamma(3, 1 / 3, (14, 60))).astype(float)
    values[rng.random(values.shape) < gaps] = np.nan
    values = np.log2(values + 1) if name == "unlog_counts" else values
    return named(values / (values + 50) if name in ("m_values", "methylation") else values)


@cache
def trained(name, gaps):
    given = draw(name, gaps)
    return given, *fit_steps(given, RECIPES[name], KNOWN)[:2]


def assert_same(found, expected):
    assert (found.samples, found.features) == (expected.samples, expected.features)
    assert found.values.tobytes() == expected.values.tobytes()


def stored(step):
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **step.state)
    file.seek(0)
    return FittedStep(step.name, json.loads(json.dumps(step.options)), dict(np.load(file)))


@every_case
def test_stored_steps_give_the_training_samples_their_prepared_values(name, gaps):
    given, prepared, fitted = trained(name, gaps)
    assert_same(apply_steps(given, [stored(step) for step in fitted]), prepared)


@every_case
def test_copies_under_new_names_are_worked_out_to_the_same_values(name, gaps):
    given, prepared, fitted = trained(name, gaps)
    copies = apply_steps(named(given.values, "new"), fitted, KNOWN)
    assert_allclose(copies.values, prepared.values, rtol=1e-10, atol=1e-10)


@every_case
def test_a_sample_alone_gets_what_it_gets_among_others(name, gaps):
    given, _, fitted = trained(name, gaps)
    # The new samples have the old ones' names, and gaps even where those had none.
    for matrix in (given, draw(name, 0 if name == "pca" else 0.1, seed=2)):
        together = apply_steps(matrix, fitted)
        for row in np.arange(len(matrix.samples))[:, None]:
            assert_same(apply_steps(matrix.keep_samples(row), fitted), together.keep_samples(row))


@every_case
def test_features_in_another_order_and_extra_ones_change_nothing(name, gaps):
    given, prepared, fitted = trained(name, gaps)
    wider = named(np.hstack([given.values, given.values[:, :5]]))
    shuffled = wider.keep_features(np.random.default_rng(3).permutation(len(wider.features)))
    assert_same(apply_steps(shuffled, fitted), prepared)


@pytest.mark.parametrize("name", ["sparse_counts", "rnaseq_counts"])
def test_sparse_samples_go_through_steps_fitted_to_dense_ones(name):
    given, prepared, fitted = trained(name, 0)
    sparse = SparseMatrix(csc_array(given.values), given.samples, given.features)
    assert_same(apply_steps(sparse, fitted), prepared)


@pytest.mark.parametrize(
    ("step", "new", "expected"),
    [
        ("center", [5, 5, 5], [3, -15, -25]),
        ("scale", [5, 5, 5], [5, 0.5, 0.25]),
        ("impute_low", [np.nan, np.nan, 7], [1, 10, 7]),
        ("normalize_median", [0, 1, 2], [19, 20, 21]),
        ("normalize_quantile", [9, 7, 8], [100 / 3, 2, 50 / 3]),
        # With under ten features, all that the sample has are neighbours: z-scores of 1 and 3.
        ("impute_neighbors", [np.nan, 30, 90], [4, 30, 90]),
    ],
)
def test_a_new_sample_is_treated_by_what_was_learnt(step, new, expected):
    training = [[1, 10, 10], [2, 20, 30], [3, 30, 50]]
    if step == "normalize_quantile":
        training = [[1, 10, 10], [2, 20, 30], [3, 20, 60]]
    fitted = fit_steps(named(training), [{step: {}}])[1]
    assert_allclose(apply_steps(named([new]), fitted).values, [expected])


def test_a_gap_with_no_neighbour_present_takes_the_samples_mean_score():
    rng = np.random.default_rng(1)
    training = np.repeat(rng.normal(size=(30, 2)), 6, axis=1) + rng.normal(0, 0.01, (30, 12))
    fitted = fit_steps(named(training), [{"impute_neighbors": {"n": 1}}])[1]
    expected = training.mean(axis=0) + 2 * training.std(axis=0, ddof=1)
    new = np.where(np.arange(12) < 6, np.nan, expected)
    assert_allclose(apply_steps(named([new]), fitted).values, [expected])


def test_neighbours_are_found_in_a_matrix_too_large_to_search_whole(monkeypatch):
    monkeypatch.setattr("coassign.preprocess.impute._SEARCHED", 10)
    monkeypatch.setattr("coassign.preprocess.impute._FEATURES_A_BLOCK", 7)
    training = np.repeat(np.random.default_rng(1).normal(size=(35, 4)), 6, axis=1)
    fitted = fit_steps(named(training), [{"impute_neighbors": {"n": 1}}])[1]
    new = np.where(np.arange(24) % 6 == 1, np.nan, training)
    assert_allclose(apply_steps(named(new), fitted).values, training)


def test_features_that_cannot_be_matched_are_refused():
    given, _, fitted = trained("center", 0)
    with pytest.raises(CoassignError, match=r"lacks 1 feature.*'f59'"):
        apply_steps(given.keep_features(np.arange(59)), fitted)
    with pytest.raises(CoassignError, match="number of times: 'f0'"):
        apply_steps(given.keep_features(np.array([0, *range(60)])), fitted)


def test_features_that_share_a_name_are_matched_in_their_order():
    given = Matrix(np.array([[1.0, 20, 300], [3, 40, 500]]), ["s", "t"], ["a", "b", "a"])
    fitted = fit_steps(given, [{"center": {}}])[1]
    moved = given.keep_features(np.array([1, 0, 2]))
    assert_array_equal(apply_steps(moved, fitted).values, [[-1, -10, -100], [1, 10, 100]])


def test_a_matrix_in_memory_is_prepared_whatever_its_type_and_order():
    given, expected, _ = trained("rnaseq_counts", 0)
    prepared = prepare(
        Reading(replace(given, values=np.asfortranarray(given.values, dtype=int))), "auto"
    )
    assert prepared.preset == "rnaseq_counts"
    assert [{step.name: step.options} for step in prepared.fitted] == prepared.steps
    assert_array_equal(prepared.matrix.values, expected.values)
