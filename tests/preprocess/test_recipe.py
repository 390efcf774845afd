from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from one_step import fit_steps
from told import said

from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.inputs.reading import Reading, read_samples
from coassign.preprocess.recipe import prepare

ROOT = Path(__file__).parents[2]


def matrix(rows):
    values = np.array(rows, dtype=float)
    samples, features = values.shape
    return Matrix(values, [f"s{i}" for i in range(samples)], [f"f{j}" for j in range(features)])


def test_the_golub_recipe_matches_the_reference():
    golub = read_samples(ROOT / "resources/golub/expression.tsv.gz").matrix
    steps = [{"clip": {"min": 100, "max": 16000}}, {"top_features": {"n": 100}}]
    result, _, sentences = fit_steps(golub, [*steps, {"log": {"base": "e"}}])
    reference = ROOT / "tests/data/reference/inputs/golub_nmf.tsv"
    expected = pd.read_csv(reference, sep="\t", index_col=0)
    assert result.samples == list(expected.index)
    assert result.features == list(expected.columns)
    assert_allclose(result.values, expected, rtol=1e-14)
    assert len(sentences) == 3


def test_no_steps_leave_the_values_alone():
    rows = [[1, np.nan], [-3, 4]]
    result, _, sentences = fit_steps(matrix(rows), [])
    assert_array_equal(result.values, rows)
    assert sentences == []


@pytest.mark.parametrize(
    ("rows", "steps", "message"),
    [
        ([[], []], [], "no features"),
        ([[1, 2], [1, 2]], [], "no feature varies.*as read"),
        ([[1, 2], [3, 4]], [{"clip": {"min": 100}}], "no feature varies.*after clip"),
        ([[1, 2], [1, 2]], [{"scale": {}}], "drop every feature"),
        ([[1, 2], [3, 1e200]], [], "'s1', feature 'f1' is 1e.200.*overflow"),
        ([[1e308], [-1e308]], [{"center": {}}], "center overflows"),
        ([[0, 1], [9, 2], [np.nan, 3]], [{"top_features": {"n": 1}}], "no value is left.*'s2'"),
        ([[1], [2]], [{"centre": {}}], "Did you mean 'center'"),
    ],
)
def test_a_result_that_cannot_be_clustered_is_refused(rows, steps, message):
    with pytest.raises(CoassignError, match=message):
        fit_steps(matrix(rows), steps)


@pytest.mark.parametrize("step", ["impute_low", "impute_neighbors"])
def test_an_imputation_with_no_gap_to_fill_is_idle(step):
    steps = [{"filter_missing": {}}, {step: {}}, {step: {}}]
    _, fitted, _ = fit_steps(matrix([[1, 2], [np.nan, 3], [4, 7]]), steps)
    assert [each.is_idle for each in fitted] == [False, False, True]


def test_a_filter_that_removes_a_whole_kind_of_feature_says_so():
    rng = np.random.default_rng(0)
    rna, betas = rng.normal(8, rng.uniform(0.3, 2, 600), (30, 600)), rng.beta(2, 2, (30, 300))

    def notes(values):
        return said(prepare(Reading(matrix(values)), [{"top_features": {"n": 200}}]))

    [note] = notes(np.hstack([rna, betas]))
    assert "to 'f899'" in note
    assert "input.views" in note
    assert notes(rna) == notes(rna[:, np.argsort(rna.std(axis=0))]) == []


@pytest.mark.parametrize("kept", [10, 25, 100])
def test_a_strict_filter_on_one_kind_of_feature_loses_no_kind(kept):
    golub = read_samples(ROOT / "resources/golub/expression.tsv.gz").matrix
    notes = said(prepare(Reading(golub), [{"top_features": {"n": kept}}]))
    assert [note for note in notes if "input.views" in note] == []
