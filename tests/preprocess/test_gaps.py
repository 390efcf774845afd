"""Gaps make no clusters of their own, and proteins that are on and off are not lost."""

import numpy as np
import pytest

from coassign.arrays import Matrix
from coassign.inputs.columns import Column
from coassign.inputs.reading import Reading
from coassign.preprocess.fitted import Known
from coassign.preprocess.recipe import prepare
from coassign.profiling.rankings import Rankings
from coassign.settings.methods import parse_recipe

PLEX, BAIT = np.arange(40) // 10, np.arange(12) // 4 + 1
COLUMNS = {"plex": Column.of_groups("plex", list(map(str, PLEX)))}
COMBAT = {"combat": {"batch": "plex"}}


def prepared(values, recipe, adjust=(), features=None):
    features = features or [f"p{j}" for j in range(values.shape[1])]
    read = Matrix(values, [f"s{i}" for i in range(len(values))], features)
    return prepare(Reading(read), parse_recipe(recipe), Known(COLUMNS, adjust))


def noise(samples, features=300):
    rng = np.random.default_rng(0)
    return rng, rng.normal(24, 2, features) + rng.normal(0, 0.3, (samples, features))


def explained(values, groups):
    """The groups' share of the variance, over the share that chance gives them."""
    values = values - np.nanmean(values, axis=0)
    values = np.nan_to_num(values)
    means = np.array([values[groups == group].mean(axis=0) for group in np.unique(groups)])
    return np.sum(means[groups] ** 2) / np.sum(values**2) * (len(groups) - 1) / (len(means) - 1)


@pytest.mark.parametrize("whole_plexes", [True, False])
@pytest.mark.parametrize(
    ("recipe", "adjust"),
    [
        (["proteomics", COMBAT], []),
        (["log", "log_expression", COMBAT], []),
        (["log", COMBAT, "filter_missing", "impute_low"], []),
        (["log", "filter_missing", COMBAT, "impute_neighbors"], []),
        (["log", "filter_missing", "adjust", "impute_low"], ["plex"]),
        (["proteomics"], ["plex"]),
    ],
)
def test_gaps_that_follow_a_batch_do_not_bring_it_back(recipe, adjust, whole_plexes):
    rng, logs = noise(40)
    logs += rng.normal(0, 0.5, (4, 300))[PLEX]
    lost = (rng.random((4, 300)) < 0.1)[PLEX] if whole_plexes else logs < 21 + PLEX[:, None] / 2
    values = prepared(np.where(lost, np.nan, 2**logs), recipe, adjust).matrix.values
    assert explained(values, PLEX) < 1


@pytest.mark.parametrize(
    "step",
    [
        "normalize_median",
        "normalize_quantile",
        *({s: {"each": "sample"}} for s in ("center", "scale")),
    ],
)
def test_samples_that_lack_the_faint_features_are_not_shifted_in_the_others(step):
    logs, shallow = noise(40)[1], PLEX % 2
    faint = logs.mean(axis=0) < 22
    logs[np.ix_(shallow == 1, faint)] = np.nan
    values = prepared(logs, [step]).matrix.values[:, ~faint]
    ratios = values / values.std(axis=0).mean()
    assert abs(ratios[shallow == 1].mean() - ratios[shallow == 0].mean()) < 0.5


def test_values_lost_at_random_are_not_taken_for_proteins_that_are_off():
    rng, logs = noise(40)
    gappy = np.where(rng.random(logs.shape) < 0.1, np.nan, logs)
    filled = prepared(gappy, ["impute_low"]).matrix.values
    np.testing.assert_array_equal(filled.min(axis=0), np.nanmin(gappy, axis=0))


def pull_down(names=None):
    """p0 to p4 are in the second bait alone, p5 to p9 in both baits, and p10 to p39 are raised."""
    logs = noise(12)[1]
    logs[:, :10] += 27 - logs[:, :10].mean(axis=0)
    logs[BAIT == 2, 10:40] += 2
    logs[BAIT != 2, :5] = logs[BAIT == 1, 5:10] = -np.inf
    found = prepared(2**logs, "proteomics", features=names)
    wide = found.wide()[0]
    return found, Rankings(wide, BAIT, {}, found.matrix.features, limits={"": found.limit(wide)})


def test_a_protein_that_is_off_is_kept_and_lies_at_the_detection_limit():
    matrix = pull_down()[0].matrix
    control = dict(zip(matrix.features, matrix.values[0], strict=True))
    # The first percentile of a normal distribution with mean 24 and standard deviation 2.
    assert [control[f"p{j}"] for j in range(10)] == pytest.approx([19.35] * 10, abs=1)


@pytest.mark.parametrize("table", ["markers", "marker_sets"])
def test_proteins_that_are_on_and_off_lead_the_markers_with_measured_counts(table):
    _, ranked = pull_down()
    rows = [row for name, part in ranked.tables() if name == table for row in part]

    def first(cluster, direction):
        return [r for r in rows if (r["cluster"], r["direction"]) == (cluster, direction)][:5]

    assert {row["feature"] for row in first(2, "higher")} == {f"p{j}" for j in range(5)}
    assert {row["feature"] for row in first(1, "lower")} == {f"p{j}" for j in range(5, 10)}
    assert {(row["values_in"], row["values_out"]) for row in first(1, "lower")} == {(0, 8)}
    assert all(np.isnan(row["mean_in"]) and row["limit"] < 21 for row in first(1, "lower"))


@pytest.mark.parametrize("names", ["GENE{}", "ENSG{:011}"])
@pytest.mark.parametrize("is_logged", [True, False])
def test_auto_clusters_on_proteins_that_are_on_in_three_of_six_amid_dropouts(names, is_logged):
    rng = np.random.default_rng(3)
    values = rng.normal(25, 2, 5000) + rng.normal(0, 0.4, (6, 5000))
    values[:, :200] += 3
    values[:, 200:][rng.random((6, 4800)) < 0.1] = np.nan
    values[3:, :200] = np.nan
    features = [names.format(j) for j in range(5000)]
    read = Matrix(values if is_logged else 2**values, list("abcdef"), features)
    assert set(features[:200]) < set(prepare(Reading(read), "auto").matrix.features)
