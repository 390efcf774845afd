"""Batch removal, beside limma and sva."""

import numpy as np
import pytest
import reference
from one_step import fit_steps

from coassign import assess
from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.inputs.columns import Column
from coassign.inputs.reading import Reading
from coassign.preprocess.design import design_of
from coassign.preprocess.fitted import Known, apply_steps
from coassign.preprocess.recipe import prepare
from coassign.verdict.cohort import Cohort
from coassign.verdict.evidence import null_statistics
from coassign.verdict.finding import find

R = reference.expected("study", "batches")
COLUMNS = {
    name: (Column.of_amounts if name == "age" else Column.of_groups)(name, R[name])
    for name in ("batch", "site", "age", "lone")
}


def matrix(values, prefix="s"):
    values = np.array(values, float)
    samples, features = ([f"{prefix}{i}" for i in range(len(values))], list("abcdefghijkl"))
    return Matrix(values, samples, features)


@pytest.mark.parametrize(
    ("given", "columns", "wanted"),
    [
        ("values", ["batch"], "one"),
        ("values", ["age", "batch", "site"], "several"),
        ("gaps", ["batch", "age"], "with_gaps"),
    ],
)
def test_adjust_equals_remove_batch_effect(given, columns, wanted):
    found = fit_steps(matrix(R[given]), [{"adjust": {}}], Known(COLUMNS, columns))[0]
    reference.assert_close(found.values, R[wanted], 1e-10)


@pytest.mark.parametrize(
    ("given", "column", "wanted"),
    [
        ("values", "batch", "combat"),
        ("gaps", "batch", "combat_gaps"),
        ("values", "lone", "combat_lone"),
    ],
)
def test_combat_equals_svas(given, column, wanted):
    found = fit_steps(matrix(R[given]), [{"combat": {"batch": column}}], Known(COLUMNS))[0]
    reference.assert_close(found.values, R[wanted], 1e-10)


@pytest.mark.parametrize(
    ("step", "wanted"), [({"adjust": {}}, "one"), ({"combat": {"batch": "batch"}}, "combat")]
)
def test_new_samples_are_adjusted_only_for_a_batch_that_is_known(step, wanted):
    known = Known(COLUMNS, ["batch"])
    fitted, new = fit_steps(matrix(R["values"]), [step], known)[1], matrix(R["values"], "new")
    reference.assert_close(apply_steps(new, fitted, known).values, R[wanted], 1e-10)
    reference.assert_close(apply_steps(new, fitted).values, R["values"])


@pytest.mark.parametrize(
    ("values", "message"),
    [(["a", "b", None, "a"], "missing for 'z'"), (["a", "b", "c", "c"], "2 terms for 4 samples")],
)
def test_a_design_that_cannot_be_fitted_is_refused(values, message):
    with pytest.raises(CoassignError, match=message):
        design_of({"plate": Column.of_groups("plate", values)}, list("xyzw"))


def test_noise_adjusted_in_pairs_is_not_called_clusters():
    """Adjusting mirrors each pair through the centre, which the null data must share."""
    columns = {"pair": Column.of_groups("pair", [str(i // 2) for i in range(12)])}
    claims = 0
    for seed in range(40):
        given = matrix(np.random.default_rng(seed).normal(size=(12, 12)) * np.geomspace(8, 1, 12))
        adjusted = fit_steps(given, [{"adjust": {}}], Known(columns, ["pair"]))[0]
        cohort = Cohort(adjusted.values, None, design_of(columns, given.samples))
        found = find(cohort, null_statistics(cohort, 1, range(19)), [2, 3], 1, 0.05)
        claims += found.pattern == "clusters"
    # At a true level of 5%, more than 5 of 40 has a chance of 1.4%.
    assert claims <= 5


def test_proteins_that_a_whole_plex_lacks_do_not_bring_the_plexes_back():
    rng, plex = np.random.default_rng(0), np.arange(60) // 10
    logs = rng.normal(20, 2, 300) + rng.normal(0, 0.5, (60, 300)) + rng.normal(size=(6, 300))[plex]
    logs[(rng.random((6, 300)) < 0.15)[plex]] = np.nan
    read = Matrix(2**logs, list(map(str, range(60))), list(map(str, range(300))))
    known = Known({"plex": Column.of_groups("plex", list(map(str, plex)))}, ["plex"])
    values = prepare(Reading(read), "proteomics", known).matrix.values
    assert np.ptp(values.reshape(6, 10, -1).mean(axis=1), axis=0).max() < 1e-9


def test_assess_takes_what_was_adjusted_for():
    design, claims = np.eye(20).repeat(2, axis=0), 0
    for seed in range(10):
        values = np.random.default_rng(seed).normal(size=(40, 100))
        adjusted = values - design @ design.T @ values / 2
        claims += assess(adjusted, design=design, datasets=39).status == "structure"
    assert claims <= 1
