"""Failed libraries, swapped labels and confounded batches, on simulated counts."""

import numpy as np
import pandas as pd
import pytest
from synthetic import counts

from coassign.arrays import Clustered, Matrix
from coassign.inputs.columns import Column
from coassign.inputs.reading import Reading
from coassign.preprocess.fitted import NOTHING
from coassign.study.batches import about_confounding, component_links, confounding
from coassign.study.correlation import correlations
from coassign.study.dataset import Sheet
from coassign.study.inspection import Inspection
from coassign.study.mislabelled import among_another_class
from coassign.study.views import PreparedView

GROUPS = np.arange(24) % 2


def inspected(values, classes=GROUPS, units=None):
    names = [f"s{i}" for i in range(len(values))], [f"g{j}" for j in range(values.shape[1])]
    view = PreparedView.of(
        "", Reading(Matrix(values, *names)), np.arange(len(values)), "rnaseq_counts", NOTHING
    )
    sheet = Sheet(classes={"type": Column.of_groups("type", [f"t{c}" for c in classes])})
    found = Inspection(sheet, Clustered(view.prepared.matrix, units), [view])
    return {row["sample"]: row["flag"] for row in found.tables["quality"] if row["flag"]}, found


def test_a_failed_library_is_named_with_its_evidence_and_the_line_that_excludes_it():
    values = counts(GROUPS)
    values[5] = np.random.default_rng(0).binomial(values[5].astype(int), 0.002)
    flags, found = inspected(values)
    [(kind, message)] = [(note.warning, note.text) for note in found.notes if note.warning]
    assert (flags, kind) == ({"s5": "failed"}, "quality")
    assert f"library size {values[5].sum():,.0f}" in message
    assert 'add ["s5"] to input.exclude_samples' in message


def test_a_whole_class_of_small_libraries_has_not_failed():
    classes, values = 1 * (np.arange(24) < 4), counts(np.zeros(24, int))
    values[:4] = np.random.default_rng(0).binomial(values[:4].astype(int), 0.01)
    assert inspected(values, classes)[0] == {}


def test_a_swapped_pair_is_flagged_by_class_or_by_replicates():
    swap, both = [1, 0, *range(2, 24)], {"s0": "mislabelled", "s1": "mislabelled"}
    assert inspected(counts(GROUPS)[swap])[0] == both
    donors = np.arange(24) % 8
    assert inspected(counts(donors)[swap], np.zeros(24, int), donors)[0] == both


@pytest.mark.parametrize(("between", "accused"), [(0, [0]), (10, [])])
def test_a_swap_is_suspected_only_where_the_classes_do_not_run_into_each_other(between, accused):
    classes, places = np.repeat([0, 1], 50), np.repeat([0.0, 10], 50)
    places += np.random.default_rng(0).normal(0, 0.5, 100)
    places[0], places[45 : 45 + between] = 10, np.linspace(4, 6, between)
    found = among_another_class(np.subtract.outer(places, places) ** 2, classes, None)
    assert [row for row, _ in found] == accused


@pytest.mark.parametrize("effect", [0, 0.15, 1.5])
def test_at_most_one_sound_sample_in_a_hundred_is_flagged(effect):
    assert sum(len(inspected(counts(GROUPS, effect, seed))[0]) for seed in range(10)) <= 2


def test_correlations_use_the_features_that_both_samples_have():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((7, 40)) < 0.2, np.nan, rng.normal(size=(7, 40)))
    want = pd.DataFrame(values.T).corr().mask(np.eye(7, dtype=bool))
    np.testing.assert_allclose(correlations(values), [want.median(), want.max()])


@pytest.mark.parametrize(
    ("shared", "relation"), [(40, "confounded"), (32, "partly"), (20, "crossed")]
)
def test_a_batch_is_set_beside_each_class(shared, relation):
    known = Column.of_groups("disease", ["a"] * 40 + ["b"] * 40)
    batch = Column.of_groups("day", np.repeat(list("xyyx"), [shared, 40 - shared] * 2).tolist())
    rows = list(confounding(Sheet({"disease": known}, adjusted={"day": batch}), None))
    assert [row["relation"] for row in rows] == [relation]
    said = [note.text for note in about_confounding(rows, ["day"])]
    assert len(said) == (relation != "crossed")
    assert all("Adjusting for day therefore also removed" in message for message in said)


def test_a_batch_drives_only_the_component_that_follows_it():
    scores = np.random.default_rng(0).normal(size=(24, 2)) + np.outer(GROUPS, [0, 4])
    batch = Column.of_groups("day", list(map(str, GROUPS)))
    rows = component_links([batch], scores, [0.5, 0.3], None)
    assert [row["drives"] for row in rows] == [False, True]
