"""Tiles change no value, and a value from part of the samples says so."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from synthetic import blobs

from coassign.clustering import placing, points
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.points import Points
from coassign.registry import algorithms
from coassign.registry.algorithms import DISTANCES
from coassign.registry.indices import INDICES
from coassign.settings.procedure import Clusterer, Resampler
from coassign.store.tables import read_table, write_tables
from coassign.validation.indices import compliance
from coassign.validation.nulls import score_block
from coassign.validation.resemblance import resemblances
from coassign.validation.scores import Solutions, Trial
from coassign.validation.tables import null_tables

VALUES = blobs((30, 25, 15), apart=3)[0]
PART = "from 40 of 70 points, drawn at random"


def trial(indices, distance="euclidean", **more):
    return Trial(Clusterer("average", [3], distance), Resampler(), 5, indices, **more)


@pytest.mark.parametrize("distance", DISTANCES)
def test_indices_in_tiles_equal_those_from_all_distances(distance, monkeypatch):
    scored = trial([name for name, each in INDICES.items() if each.needs == "partition"], distance)
    whole = [score.value for score in scored.scores(Points(VALUES, distance))]
    monkeypatch.setattr(points, "MOST_IN_ONE_TILE", 64)
    monkeypatch.setattr(points, "MOST_LOOKED_UP", 64)
    assert len(list(Points(VALUES).tiles())) == 25
    tiled = [score.value for score in scored.scores(Points(VALUES, distance))]
    assert tiled == pytest.approx(whole, rel=1e-9, nan_ok=True)


def test_ranked_indices_judge_the_whole_fit_on_part_of_the_pairs(monkeypatch):
    monkeypatch.setattr(compliance, "MOST_RANKED", 40)
    scored = trial(["spearman_gamma", "cophenetic_spearman"])
    rows = compliance.ranked_part(Points(VALUES)).rows
    labels = fit_all_samples(Points(VALUES), scored.clusterer).labels[3]
    split = pdist(labels[rows, None], "hamming")
    heights = squareform(squareform(cophenet(linkage(VALUES, "average")))[np.ix_(rows, rows)])
    want = [spearmanr(pdist(VALUES[rows]), other).statistic for other in (split, heights)]
    scores = scored.scores(Points(VALUES))
    assert [score.value for score in scores] == pytest.approx(want)
    methods = {"a": ("average", "euclidean"), "b": ("single", "pearson")}
    notes = [score.note for score in scores] + [r["note"] for r in resemblances(VALUES, methods)]
    assert notes == [PART] * 4


def test_features_are_left_out_of_a_part_as_if_it_were_the_study():
    scored = trial(["apn", "ad", "adm", "fom"], refit_samples=40)
    alone = scored.scores(Points(VALUES[scored.part(Points(VALUES)).rows]))
    scores = scored.scores(Points(VALUES))
    assert [score.value for score in scores] == [score.value for score in alone]
    assert {score.note for score in scores} == {PART}


def test_a_part_is_compared_with_null_data_of_its_own_size(tmp_path):
    scored, whole = trial(["sse"], refit_samples=40), Points(VALUES)
    part = VALUES[scored.part(whole).rows]
    nulls = score_block(whole, [scored], "ellipsoidal", range(3))[0]
    assert nulls.totals == pytest.approx([40 * part.var(axis=0).sum()] * 3)
    write_tables(
        tmp_path, null_tables("m", Solutions(whole, None, None), scored, {"ellipsoidal": nulls})
    )
    [row] = read_table(tmp_path, "nulls").itertuples()
    assert row.observed == pytest.approx(scored.scores(Points(part))[0].value)
    assert {row.note, *read_table(tmp_path, "gap").note} == {PART}


def test_past_the_limit_of_distances_no_fit_and_no_tree_takes_all_samples(monkeypatch):
    for module in (algorithms, compliance):
        monkeypatch.setattr(module, "MOST_FOR_DISTANCES", 60)
    monkeypatch.setattr(placing, "MOST_FITTED", 40)
    monkeypatch.setattr(compliance, "MOST_RANKED", 40)
    sizes, condensed = [], Points.condensed
    monkeypatch.setattr(
        Points, "condensed", lambda self: sizes.append(self.size) or condensed(self)
    )
    scored, (values, truth) = trial(["cophenetic_pearson", "pac"]), blobs((30, 25, 15))
    cophenetic, pac = scored.scores(Points(values))
    part = values[compliance.ranked_part(Points(values)).rows]
    assert cophenetic.value == pytest.approx(cophenet(linkage(part, "average"), pdist(part))[0])
    assert (cophenetic.note, pac.value) == (PART, 0)
    # Five resamples of 56, which alone would be under the limit, the fit, and the tree.
    assert sizes[:7] == [40] * 7
    assert (fit_all_samples(Points(values), scored.clusterer).labels[3] == truth + 1).all()
