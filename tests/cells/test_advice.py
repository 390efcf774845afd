"""Which partition is recommended, what is merged, and how that is said."""

from dataclasses import asdict

import numpy as np
import pytest

from coassign.arrays import Clustered, Matrix
from coassign.clustering.labels import Clustering, Fits, numbered_by_size
from coassign.clustering.matching import matched_runs
from coassign.clustering.points import Points
from coassign.inputs.columns import Column
from coassign.inputs.imported import code_labels
from coassign.partitions.advice import Advice
from coassign.partitions.judging import judge, merged_groups
from coassign.settings.procedure import Resampler
from coassign.study.dataset import Sheet
from coassign.verdict.answer import Pair
from coassign.verdict.origins import origins

KINDS = np.repeat(["T", "B", "NK"], [80, 50, 30])
VALUES = np.random.default_rng(3).normal(size=(160, 5))
VALUES[:, :2] += np.repeat([[0, 0], [40, 0], [40, 15]], [80, 50, 30], axis=0)
HALVED = np.where((KINDS == "T") & (VALUES[:, 2] > 0), "T2", KINDS)


def advise(values=VALUES, **partitions):
    texts = {name: list(map(str, each)) for name, each in partitions.items()}
    labels = {n: numbered_by_size(code_labels(each, [], "")[0]) for n, each in texts.items()}
    names = list(map(str, range(len(values))))
    ks = {int(each.max()) for each in labels.values()} - {1}
    runs = matched_runs(Points(values), ks, Resampler(), range(4))
    judged = judge(Clustered(Matrix(values, names, [])), labels, runs, 1, 19, 0.05)
    advice = Advice(
        {name: asdict(each) for name, each in judged.items()},
        {n: Clustering(n, Fits({int(each.max()): each}, {}), None) for n, each in labels.items()},
        Sheet(partitions={name: Column.of_groups(name, each) for name, each in texts.items()}),
    )
    tables = {}
    for name, rows in advice.tables(names):
        tables.setdefault(name, []).extend(rows)
    return vars(advice.recommendation()), tables


def test_the_finest_with_all_pairs_apart_is_recommended_in_whatever_order():
    said, tables = advise(fine=HALVED, right=KINDS, one=["x"] * 160, coarse=KINDS == "T")
    rows = [(r["method"], r["pairs_apart"], r["recommended"]) for r in tables["own_partitions"]]
    assert rows == [
        ("one", None, False),
        ("coarse", 1, False),
        ("right", 1, True),
        ("fine", 5 / 6, False),
    ]
    assert said["reason"] == (
        "The next finer is 'fine', with 4, but 'T' and 'T2' are not shown to be apart. Merging its "
        "'T + T2' leaves 3 clusters."
    )
    splits = {(r["method"], r["label"]): r["split_apart"] for r in tables["own_clusters"]}
    assert [splits["right", each] for each in ("T", "B", "NK")] == [None, True, True]
    assert [splits["fine", each] for each in ("T", "T2", "B")] == [False, False, None]


def test_far_clusters_are_stable_at_a_k_below_the_parts_of_their_graph():
    _, tables = advise(coarse=KINDS == "T", fine=HALVED)
    coarse, fine = (row["stability"] for row in tables["own_partitions"])
    assert coarse == 1 > fine


def test_where_none_is_supported_the_nearest_is_given_with_what_to_merge():
    said, tables = advise(fine=np.where(np.arange(160) == 0, "-1", HALVED))
    assert (said["recommended"], said["nearest"]) == (None, "fine")
    assert said["sentence"] == "Of your partitions, keep 'fine', and merge some of its clusters."
    merged = [row["merged"] for row in tables["merged_partitions"]]
    assert merged == [None, *np.where(KINDS == "T", "T + T2", KINDS)[1:]]


def test_the_halves_of_one_cloud_get_no_advice():
    said, _ = advise(VALUES[:80], halves=HALVED[:80])
    assert (said["recommended"], said["nearest"]) == (None, None)
    assert said["reason"].endswith("leaves 1 cluster.")


def test_a_cluster_too_small_to_test_is_neither_supported_nor_merged():
    said, tables = advise(lone=np.where(np.arange(160) < 2, "two", KINDS))
    assert said["recommended"] is None
    assert "3 pairs could not be tested" in said["reason"]
    assert tables["own_partitions"][0]["merged_k"] == 4
    apart = {row["label"]: row["apart"] for row in tables["own_clusters"]}
    assert apart == {"T": True, "B": True, "NK": True, "two": None}


def test_the_advice_counts_the_samples_that_its_partition_leaves_out():
    said, _ = advise(cores=np.where(np.arange(160) % 4, KINDS, "-1"))
    assert "leave out 40 samples without a cluster" in said["reason"]


def test_a_small_cluster_does_not_chain_two_that_are_apart():
    class Tests:
        def pairs(self, labels, k):
            if 3 not in labels:
                return [Pair(1, 2, 0.01, True, 0)]
            return [Pair(1, 2, 0.01, True, 0), Pair(1, 3, 1, False, 0.1), Pair(2, 3, 1, False, 0.3)]

    assert merged_groups(Tests(), np.repeat([1, 2, 3], [90, 90, 9]), 3) == [1, 2, 2]


@pytest.mark.parametrize(("sizes", "groups"), [([30, 12], [1, 2]), ([300, 120], [1, 1])])
def test_clusters_that_exchange_under_one_cells_neighbours_are_not_merged(sizes, groups):
    class Tests:
        def pairs(self, labels, k):
            return [Pair(1, 2, 0.5, False, 0.01)] * (2 in labels)

    assert merged_groups(Tests(), np.repeat([1, 2], sizes), 2) == groups


@pytest.mark.parametrize(
    ("donors", "found"),
    [
        ("ab" * 40 + "c" * 19 + "a", {2: ("donor", "c", 0.95)}),
        ("ab" * 40 + "c" * 17 + "aaa", {}),
        ("a" * 75 + "b" * 5 + "a" * 20, {}),
    ],
)
def test_a_cluster_of_one_donor_is_named_unless_nearly_all_cells_are_theirs(donors, found):
    sheet = Sheet(technical={"donor": Column.of_groups("donor", list(donors))})
    assert origins(np.repeat([1, 2], [80, 20]), sheet) == found


def test_a_few_cells_of_one_donor_can_be_chance():
    sheet = Sheet(technical={"donor": Column.of_groups("donor", list("ab" * 40 + "aaa"))})
    assert origins(np.repeat([1, 2], [80, 3]), sheet) == {}
