import re

import pytest
from told import said

from coassign.errors import CoassignError
from coassign.settings.models import Settings
from coassign.settings.parse import parse_settings
from coassign.settings.resolve import resolve


def settings(**config):
    return parse_settings({"input": {"matrix": "m.tsv"}} | config)


def test_only_the_matrix_is_required():
    assert settings().preprocess == "auto"
    assert resolve(settings(), 38).ks == [2, 3, 4, 5, 6, 7, 8]
    with pytest.raises(CoassignError, match=r"input\.matrix is required"):
        parse_settings({})


def test_the_resolved_config_gives_itself_again():
    given = settings(
        methods=["Ward", {"name": "km1", "algorithm": "kmeans", "starts": 1}],
        preprocess=["center", {"log": {"base": "e"}}],
        export_matrices={"method": "km1", "k": 3},
    )
    config = resolve(given, 38).config()
    assert config["methods"][1]["starts"] == 1
    assert resolve(parse_settings(config), 38).config() == config
    assert parse_settings(given.model_dump(mode="json")) == given


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"resampeling": {}}, "unknown key 'resampeling'. Did you mean 'resampling'?"),
        ({"resampling": {"run": 5}}, "Setting resampling: unknown key 'run'. Did you mean 'runs'?"),
        ({"resampling": {"runs": 0}}, "Setting resampling.runs: found 0, but it should be greater"),
        ({"resampling": {"sample_fraction": 80}}, "resampling.sample_fraction: found 80"),
        ({"resampling": {"runs": 10**6, "runs_per_shard": 1}}, "over 10,000 jobs"),
        ({"methods": ["kmean"]}, "methods[1]: unknown algorithm 'kmean'. Did you mean 'kmeans'?"),
        ({"methods": ["pam", "PAM"]}, "2 methods are called 'pam'"),
        ({"methods": [{"algorithm": "pam", "starts": 2}]}, "unknown key 'starts'"),
        ({"methods": [{"algorithm": "som", "distance": "pearson"}]}, "euclidean distance only"),
        ({"methods": [{"algorithm": "kmeans", "distance": "manhattan"}]}, "cosine distance only"),
        ({"methods": [{"algorithm": "pam", "distance": "euclid"}]}, "Did you mean 'euclidean'?"),
        ({"methods": [{"algorithm": "pam", "name": "../up"}]}, "cannot name a method"),
        ({"methods": [{"algorithm": "pam", "name": "NA"}]}, "cannot name a method"),
        ({"preprocess": [{"logs": {}}]}, "unknown step 'logs'. Did you mean 'log'?"),
        ({"preprocess": ["top_features"]}, "top_features.n is required"),
        ({"k": "2-6"}, "Write a range as {min: 2, max: 8}"),
        ({"k": [1, 2]}, "found 1"),
        ({"k": {"min": 5, "max": 3}}, "min is 5, above max"),
        ({"seed": True}, "takes no yes or no"),
        ({"nulls": {"models": ["gauss"]}}, "unknown null model 'gauss'"),
        ({"preprocess": "rnaseq"}, "unknown preset 'rnaseq'"),
        ({"verdict": {"datasets": 9}}, "p can never reach the level 0.05. Use at least 19"),
        ({"indices": ["silouette"]}, "Did you mean 'silhouette'?"),
        ({"pareto": ["sse"]}, "two or three different indices"),
        ({"resampling": {"scheme": "split", "runs": 5}}, "a split is two runs"),
        (
            {"resampling": {"scheme": "bootstrap", "sample_fraction": 0.5}},
            "for the scheme subsample",
        ),
        ({"input": {"runs": "r"}, "methods": "pam"}, "they need input.matrix"),
        ({"input": {"runs": "r", "classes": "type"}}, "no sample_sheet is given"),
    ],
)
def test_a_fault_names_its_setting(config, message):
    with pytest.raises(CoassignError, match=re.escape(message)):
        settings(**config)


def test_the_default_range_of_k_shrinks_and_says_so():
    analysis = resolve(settings(), 6)
    assert analysis.ks == [2, 3]
    assert "ends at 3, not 8: a resample holds 4 of the 6 samples" in said(analysis)[0]


@pytest.mark.parametrize("k", [[2, 4], {"max": 8}, {"min": 4}])
def test_a_requested_k_does_not(k):
    with pytest.raises(CoassignError, match=r"Setting k: .* too large.* Accepted: 2 to 3"):
        resolve(settings(k=k), 6)


def test_too_few_samples():
    with pytest.raises(CoassignError, match="Too few samples"):
        resolve(settings(), 3)


def test_matrices_are_exported_up_to_300_samples_unless_asked_for():
    assert resolve(settings(k=2, methods="pam"), 300).exports("pam") is None
    assert resolve(settings(k=2, methods="pam"), 301).exports("pam") == []
    asked = settings(methods=["pam", "ward"], export_matrices=[{"method": "ward", "k": 3}])
    assert [resolve(asked, 301).exports(name) for name in ("pam", "ward")] == [[], [("ward", 3)]]


def test_names_are_checked_against_imported_ones():
    analysis = resolve(settings(methods="pam", export_matrices={"method": "x", "k": 2}), 30)
    analysis.check_names({}, {"x": [2]})
    with pytest.raises(CoassignError, match="unknown method 'x'"):
        analysis.check_names({}, {})
    with pytest.raises(CoassignError, match="'PAM' names both"):
        analysis.check_names({"PAM": 2}, {})


def test_k_is_limited_by_units_and_by_the_scheme():
    assert resolve(settings(), 60, 6).ks == [2, 3]
    assert resolve(settings(resampling={"scheme": "split"}), 9).ks == [2, 3]


def test_an_index_that_anything_asks_for_is_computed():
    chosen = settings(indices="dunn", nulls={"indices": ["fom"]}, pareto=["sse", "pac"])
    assert resolve(chosen, 30).indices == ["sse", "dunn", "pac", "fom"]
    assert "prediction_strength" not in resolve(settings(), 30).indices
    assert (
        "prediction_strength" in resolve(settings(resampling={"scheme": "split"}), 30).null_indices
    )


@pytest.mark.parametrize(("samples", "methods", "runs"), [(10_000, 3, 250), (10_001, 0, 75)])
def test_a_large_study_has_lighter_defaults_without_partitions_too(samples, methods, runs):
    found = resolve(Settings.model_validate({"input": {"matrix": "m.tsv"}}), samples)
    assert (len(found.settings.methods), found.settings.resampling.runs) == (methods, runs)
    assert any("Set methods for more" in note.text for note in found.notes) == (not methods)
