import inspect
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from one_step import as_function

from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.registry.steps import STEPS

NA = np.nan

center = as_function("center")
clip = as_function("clip")
log = as_function("log")
scale = as_function("scale")
top_features = as_function("top_features")


def matrix(**features):
    values = np.ascontiguousarray(np.array(list(features.values()), dtype=float).T)
    return Matrix(values, [f"s{i}" for i in range(len(values))], list(features))


@pytest.fixture
def gappy():
    rng = np.random.default_rng(1)
    values = rng.lognormal(size=(12, 9))
    values[rng.random(values.shape) < 0.15] = NA
    values.flags.writeable = False
    return Matrix(values, list("abcdefghijkl"), list("mnopqrstu"))


@pytest.mark.parametrize(
    ("step", "options", "with_pandas"),
    [
        (clip, {"min": 0.5, "max": 2}, lambda x: x.clip(0.5, 2)),
        (clip, {"max": 2}, lambda x: x.clip(upper=2)),
        (top_features, {"n": 4}, lambda x: x[x.var().nlargest(4).index]),
        (log, {"base": "e"}, lambda x: x.map(math.log)),
        (log, {"offset": 1}, lambda x: x.map(lambda value: math.log(value + 1, 2))),
        (log, {"base": 10}, lambda x: x.map(math.log10)),
        (center, {}, lambda x: x - x.mean()),
        (center, {"by": "median"}, lambda x: x - x.median()),
        (scale, {}, lambda x: x / x.std()),
    ],
)
def test_steps_match_pandas_with_missing_values(gappy, step, options, with_pandas):
    result, _ = step(gappy, **options)
    expected = with_pandas(gappy.to_frame())
    assert_allclose(result.values, expected, rtol=1e-12, atol=1e-14)
    assert result.features == list(expected.columns)
    assert result.values.flags.c_contiguous


def test_samples_are_centred_and_scaled_as_by_pandas(gappy):
    whole = gappy.with_values(np.nan_to_num(gappy.values))
    x = whole.to_frame()
    assert_allclose(center(whole, each="sample")[0].values, x.sub(x.mean(axis=1), axis=0))
    on_medians = center(whole, each="sample", by="median")[0]
    assert_allclose(on_medians.values, x.sub(x.median(axis=1), axis=0))
    assert_allclose(scale(whole, each="sample")[0].values, x.div(x.std(axis=1), axis=0))


@pytest.mark.parametrize("entry", STEPS.values(), ids=STEPS)
def test_options_are_the_registrys(entry):
    parameters = inspect.signature(entry.load_fit() if entry.fit else entry.load()).parameters
    options = [name for name, one in parameters.items() if one.kind is one.KEYWORD_ONLY]
    assert options == [option.name for option in entry.options]


def test_clip_counts_what_it_moved():
    _, sentence = clip(matrix(x=[-1, 0, 5, 6, 7, NA]), min=0, max=5)
    assert sentence == "Clipping raised 1 value to 0 and lowered 2 values to 5, of 5 in all."


@pytest.mark.parametrize(
    ("options", "message"), [({}, "min, max or both"), ({"min": 2, "max": 1}, "min 2 above max 1")]
)
def test_clip_needs_a_range(options, message):
    with pytest.raises(CoassignError, match=message):
        clip(matrix(x=[1, 2]), **options)


def test_tied_variances_keep_their_order_despite_round_off():
    rng = np.random.default_rng(2)
    values = rng.random(7)
    tied = {f"f{j}": rng.permutation(values) + j / 10 for j in range(40)}
    flat = [0] * len(next(iter(tied.values())))
    assert top_features(matrix(**tied, flat=flat), n=25)[0].features == list(tied)[:25]


def test_top_features_says_when_it_has_too_few_and_ranks_undefined_last():
    result, sentence = top_features(matrix(once=[9, NA], flat=[1, 1], x=[1, 2]), n=5)
    assert result.features == ["x", "flat", "once"]
    assert "all 3 features" in sentence
    assert "the limit was 5; 1 feature with under two values" in sentence


@pytest.mark.parametrize(("value", "fix"), [(0, "1 is usual"), (-2, "already logged.*above 2")])
def test_log_names_the_cell_and_the_fix(value, fix):
    with pytest.raises(CoassignError, match=f"sample 's1', feature 'y' is {value} .*{fix}"):
        log(matrix(x=[1, NA], y=[3, value]))


@pytest.mark.parametrize("first", [lambda given: (given, ""), center])
def test_scale_drops_constants_but_not_small_values(first):
    given = matrix(
        tenth=[0.1] * 3, sum=[0.3, 0.1 + 0.2, 0.3], once=[NA, 1, NA], tiny=[-1e-200, 0, 1e-200]
    )
    result, sentence = scale(first(given)[0])
    assert result.features == ["tiny"]
    assert_allclose(result.values.ravel(), [-1, 0, 1])
    assert "2 constant features ('tenth', 'sum')" in sentence
    assert "under two values ('once')" in sentence


def test_center_leaves_an_empty_feature_missing():
    assert_array_equal(center(matrix(x=[NA, NA], y=[1, 3]))[0].values, [[NA, -1], [NA, 1]])


def test_scale_refuses_a_constant_sample():
    with pytest.raises(CoassignError, match=r"'s0'.*input\.exclude_samples"):
        scale(matrix(x=[0.1, 1], y=[0.1, 2], z=[0.1, 3]), each="sample")
