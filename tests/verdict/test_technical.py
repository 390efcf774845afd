import numpy as np
import pytest
from scipy.stats import kruskal

from coassign.inputs.columns import Column, JoinedSheet
from coassign.inputs.rows import typed_rows
from coassign.inputs.tables import Table
from coassign.study.dataset import Sheet
from coassign.verdict.technical import associations

CLUSTERS = np.repeat([1, 2, 3], 12)
RNG = np.random.default_rng(0)


def judged(column, classes=None, clusters=CLUSTERS, units=None):
    rows = typed_rows([i, "" if value is None else value] for i, value in enumerate(column))
    table = Table("sheet", rows, [], header=["id", "batch"], header_line=1)
    batch, _ = JoinedSheet(table, list(range(len(rows)))).typed("batch", {"input.technical": None})
    known = {} if classes is None else {"type": Column.of_groups("type", list(map(str, classes)))}
    return associations(Sheet(known, {"batch": batch}), clusters, units, 1)[0]


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (CLUSTERS * 10, "categorical"),
        (np.where(CLUSTERS == 1, "May", "June"), "categorical"),
        (-CLUSTERS + RNG.random(36) / 2, "numeric"),
        ([f"{c},{i % 7}" for i, c in enumerate(CLUSTERS)], "numeric"),
        (np.arange(36), "numeric"),
    ],
)
def test_clusters_that_are_a_batch(column, kind):
    found = judged(column)
    assert (found.relation, found.type, found.p_value) == ("explains", kind, 0.001)
    assert found.effect == pytest.approx(1)


def test_a_batch_crossed_with_the_clusters():
    found = judged(np.arange(36) % 3, classes=CLUSTERS)
    assert (found.relation, found.effect, found.p_value, found.confounded_with) == (
        "crossed",
        0,
        1,
        None,
    )


def test_a_batch_confounded_with_a_class():
    found = judged(CLUSTERS, classes=CLUSTERS + 5)
    assert (found.relation, found.confounded_with) == ("confounded", "type")
    assert judged(CLUSTERS, classes=np.arange(36) % 2).relation == "explains"


@pytest.mark.parametrize("shift", [0.3, 0.6, 0.9])
def test_a_partial_overlap_has_about_the_p_of_kruskal_and_wallis(shift):
    column = np.random.default_rng(1).normal(size=36) + shift * CLUSTERS
    found, want = judged(column), kruskal(*(column[c == CLUSTERS] for c in (1, 2, 3))).pvalue
    assert found.relation == ("partly" if want < 0.05 else "crossed")
    assert found.p_value == pytest.approx(want, abs=4 * np.sqrt(want * (1 - want) / 999))


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (["a"] * 36, "same value"),
        ([None] * 36, "same value"),
        ([f"s{i}" for i in range(36)], "different value"),
    ],
)
def test_skipped_with_the_reason(column, reason):
    found = judged(column)
    assert (found.relation, found.effect) == ("skipped", None)
    assert reason in found.reason


def test_missing_values_outliers_and_replicates_are_no_evidence():
    clusters = np.where(np.arange(36) == 0, -2, CLUSTERS)
    assert judged([*CLUSTERS[:-1], None], clusters=clusters).samples == 34
    assert judged(CLUSTERS, units=np.arange(36) // 4).samples == 9


def test_many_numbered_plates_are_names_too():
    plates = np.repeat(np.arange(1, 17), 6)
    found = judged(plates, clusters=plates % 2 + 1)
    assert (found.relation, found.type, found.p_value) == ("explains", "categorical", 0.001)


def test_a_small_cluster_that_is_one_batch_is_not_called_crossed():
    clusters = np.repeat([1, 2, 3], [140, 130, 24])
    found = judged(np.where((clusters == 3) | (np.arange(294) % 2), "B", "A"), clusters=clusters)
    assert found.effect < 0.3
    assert found.relation == "partly"
