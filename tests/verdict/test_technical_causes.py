"""What was not measured makes no clusters, and Python is warned as the command is."""

import json
import warnings
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from chain import afresh
from scipy.spatial.distance import pdist, squareform
from synthetic import blobs, counts

import coassign

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def framed(values):
    rows, columns = values.shape
    return pd.DataFrame(values, [f"s{i}" for i in range(rows)], [f"g{j}" for j in range(columns)])


def two_depths(seed=0):
    """One population, of which every other sample was sequenced ten times as deeply."""
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(2, 2, 4000))
    depth = np.where(np.arange(40) % 2, 10, 1) * np.exp(rng.normal(0, 0.1, 40))
    return framed(rng.poisson(means * depth[:, None] * rng.gamma(10, 0.1, (40, 4000))))


def plexes(seed=0, count=2, shift=0.0):
    """Each plex lacks about as many proteins, but other ones. `shift` is a measured difference."""
    rng = np.random.default_rng(seed)
    plex = np.arange(10 * count) // 10
    values = rng.normal(22, 2, 1000) + rng.normal(0, 0.5, (len(plex), 1000))
    order = rng.permutation(1000)
    values[np.ix_(plex == 0, order[-100:])] += shift * rng.choice([-1, 1], 100)
    for each in range(count):
        values[np.ix_(plex == each, order[80 * each : 80 * (each + 1)])] = np.nan
    values[rng.random(values.shape) < 0.01] = np.nan
    return framed(values.round(2))


def verdict_of(folder, frame, **given):
    frame.T.rename_axis("gene").to_csv(folder / "x.tsv", sep="\t", na_rep="NA")
    config = {"input": {"matrix": "x.tsv", **given}, "verdict": {"datasets": 39}}
    return json.loads((afresh(folder, config, "verdict") / "verdict.json").read_text())


@pytest.mark.parametrize(
    ("make", "cause"), [(two_depths, "library size"), (plexes, "pattern of missing values")]
)
def test_python_and_the_command_give_one_sentence_and_the_same_warnings(tmp_path, make, cause):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = coassign.assess(make(), preprocess="auto", datasets=39)
    verdict = verdict_of(tmp_path, make())
    assert found.sentence == verdict["sentence"]
    assert "2 clusters that may be technical" in found.sentence and cause in found.sentence
    assert list(map(asdict, found.warnings)) == verdict["warnings"]
    grave = [each for each in found.warnings if not each.remark]
    assert "technical" in {each.kind for each in grave}
    assert sorted(str(each.message) for each in caught) == sorted(map(str, grave))
    assert {each.filename for each in caught} == {__file__}


@pytest.mark.parametrize(("seed", "count"), [(1, 2), (2, 3), (3, 4)])
def test_any_number_of_plexes_is_named(seed, count):
    found = coassign.assess(plexes(seed, count), preprocess="proteomics", datasets=39)
    assert (found.k, found.explained_by) == (count, ["the pattern of missing values"])


def test_groups_that_differ_in_what_was_measured_too_are_not_blamed_on_their_gaps():
    found = coassign.assess(plexes(shift=1), preprocess="auto", datasets=39)
    assert found.labels.tolist() == [1] * 10 + [2] * 10
    assert "technical" not in found.sentence


@pytest.mark.parametrize("is_crossed", [False, True])
def test_a_named_batch_is_in_the_sentence_only_if_the_clusters_follow_it(tmp_path, is_crossed):
    values, truth = blobs((12, 12), features=30)
    batch = np.arange(24) % 2 if is_crossed else truth
    sheet = pd.DataFrame({"id": framed(values).index, "plate": np.array(["A", "B"])[batch]})
    sheet.to_csv(tmp_path / "s.csv", index=False)
    given = {"sample_sheet": "s.csv", "technical": ["plate"]}
    sentence = verdict_of(tmp_path, framed(values + 8), **given)["sentence"]
    assert "2 clusters" in sentence
    assert ("They follow 'plate'" in sentence) == ("technical" in sentence) != is_crossed


def test_a_slight_difference_in_depth_is_no_cause_for_the_sentence():
    groups = np.arange(20) // 10
    reads = counts(groups, effect=1.0)
    shares = reads / reads.sum(axis=1, keepdims=True)
    rng = np.random.default_rng(0)
    reads = rng.poisson(shares * 1e6 * (1 + 0.2 * groups[:, None]))
    found = coassign.assess(reads, preprocess="auto", datasets=39)
    assert (found.k, found.explained_by) == (2, [])
    assert [each.kind for each in found.warnings if not each.remark][:1] == ["technical"]


def test_distances_are_not_taken_for_measurements_in_silence():
    distances = squareform(pdist(np.random.default_rng(0).normal(size=(40, 100))))
    halves = np.arange(40) // 20
    for call in (
        lambda: coassign.assess(distances, datasets=19),
        lambda: coassign.separation(distances, halves, datasets=19),
        lambda: coassign.factors(distances, pd.DataFrame({"half": halves.astype(str)})),
    ):
        with pytest.warns(UserWarning, match="distances"):
            call()


@pytest.mark.filterwarnings("error")
def test_sound_data_give_no_warning():
    assert coassign.assess(blobs(features=30)[0], datasets=39).warnings == []


def test_the_share_of_variance_of_standardised_profiles_is_that_of_their_components():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 20))
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    test = coassign.assess(values, datasets=19).evidence
    squares = np.linalg.svd(values - values.mean(axis=0), compute_uv=False) ** 2
    assert test.variance_share == pytest.approx(squares[: test.components].sum() / squares.sum())


def test_a_choice_does_not_hide_what_explains_the_automatic_answer(tmp_path):
    frame = two_depths()
    sheet = pd.DataFrame({"arm": ["ab"[i // 2 % 2] for i in range(40)]}, frame.index)
    sheet.rename_axis("sample").to_csv(tmp_path / "sheet.csv")
    frame.T.rename_axis("gene").to_csv(tmp_path / "x.tsv", sep="\t")
    given = {"matrix": "x.tsv", "sample_sheet": "sheet.csv", "classes": "arm"}
    config = {"input": given, "verdict": {"datasets": 39, "use": "arm"}, "resampling": {"runs": 10}}
    verdict = json.loads((afresh(tmp_path, config, "verdict") / "verdict.json").read_text())
    of_choice, automatic = verdict["sentence"].split("The automatic answer")
    assert "library size" in automatic and "library size" not in of_choice


@pytest.mark.parametrize("by_plex", [True, False])
def test_clusters_of_proteins_that_rest_on_their_gaps_are_named(tmp_path, by_plex):
    rng, half = np.random.default_rng(0), np.arange(20) < 10
    values = rng.normal(22, 2, 200) + rng.normal(0, 0.3, (20, 200))
    values[np.ix_(half, range(60))] += np.nan if by_plex else 3
    values[np.ix_(~half, range(60, 120))] += np.nan if by_plex else 3
    values[rng.random(values.shape) < 0.01] = np.nan
    framed(values).T.rename_axis("gene").to_csv(tmp_path / "x.tsv", sep="\t", na_rep="NA")
    config = {"input": {"matrix": "x.tsv"}, "cluster": "features", "verdict": {"datasets": 39}}
    config["preprocess"] = "proteomics"
    verdict = json.loads((afresh(tmp_path, config, "verdict") / "verdict.json").read_text())
    assert verdict["status"] == "structure"
    assert ("pattern of missing values" in verdict["sentence"]) == by_plex
