"""Rounding, binning, colours and names, on cases that can be worked out on paper."""

import tracemalloc

import matplotlib
import numpy as np
import pandas as pd
import pytest
from synthetic import random_labels

from coassign.registry.algorithms import ALGORITHMS
from coassign.registry.indices import INDICES
from coassign.registry.null_models import NULL_MODELS
from coassign.registry.steps import STEPS
from coassign.report.blocks import blocks_of, row_edges
from coassign.report.colours import cluster_key
from coassign.report.figures.canvas import Canvas, drawable, use_report_style
from coassign.report.findings import Findings
from coassign.report.methods_text import Citations
from coassign.report.nesting import Contacts, contacts, tree
from coassign.report.tracks import level_track
from coassign.report.wording import number, percent, share, span
from coassign.verdict.record import Level


@pytest.mark.parametrize(
    ("shown", "value", "text"),
    [
        (number, None, "undefined"),
        (number, 0, "0"),
        (number, 1e-7, "1e-07"),
        (number, 0.9996, "0.9996"),
        (number, 999.7, "1,000"),
        (share, np.nan, "undefined"),
        (share, 0.996, "0.996"),
        (share, 1 - 1e-15, "1.00"),
        (share, 0.0004, "0.0004"),
        (share, -0.9999, "-0.9999"),
        (span, [2, 3, 5, 6, 7, 12], "2, 3, 5 to 7 and 12"),
        (percent, 0.996, "99.6%"),
        (percent, 0.0004, "0.04%"),
    ],
)
def test_only_zero_reads_as_zero_and_only_one_as_one(shown, value, text):
    assert shown(value) == text


def test_a_value_is_not_rounded_onto_the_limit_that_judges_it():
    assert [share(value, [0.8]) for value in (0.797, 0.8, 0.79)] == ["0.797", "0.80", "0.79"]
    assert number(0.0504, 2, [0.05]) == "0.0504"


def test_a_binned_cell_is_the_mean_over_defined_pairs_of_different_samples():
    rng = np.random.default_rng(0)
    labels, clusters = random_labels(rng, 4, 23, 3), rng.integers(1, 4, 23)
    order = np.argsort(clusters)
    blocks = blocks_of(labels, order, clusters, 9)
    members = np.split(order, blocks.edges[1:-1])
    assert all(len(set(clusters[row])) == 1 < len(row) for row in members)
    for (row, column), value in np.ndenumerate(blocks.consensus):
        pairs = [labels[:, [i, j]] for i in members[row] for j in members[column] if i != j]
        runs = [pair[(pair >= 0).all(axis=1)] for pair in pairs]
        shares = [np.mean(each[:, 0] == each[:, 1]) for each in runs if len(each)]
        assert value == pytest.approx(np.mean(shares) if shares else np.nan, nan_ok=True)
        assert blocks.eligible[row, column] == pytest.approx(np.mean(list(map(len, runs))))


def test_a_tiny_cluster_keeps_a_row():
    assert row_edges(np.repeat([1, 2], [999, 1]), 4).tolist() == [0, 333, 666, 999, 1000]


def test_binning_never_holds_a_square_of_doubles():
    size = 6000
    labels, clusters = random_labels(np.random.default_rng(0), 2, size, 3), np.ones(size, int)
    tracemalloc.start()
    blocks_of(labels, np.arange(size), clusters, 50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * size**2 / 3


def test_64_clusters_differ_in_colour_or_mark():
    keys = [cluster_key(cluster, True) for cluster in range(1, 65)]
    assert len({(key.colour, key.glyph) for key in keys}) == 64


def test_children_follow_their_parents_and_take_the_headlines_colour():
    rows = tree(
        [
            Level(1, 2, False, [9, 6], None),
            Level(2, 3, True, [6, 5, 4], [2, 1, 1]),
            Level(3, 4, False, [5, 4, 3, 3], [2, 3, 1, 1]),
        ],
        lambda cluster: cluster_key(cluster, True),
    )
    assert [node.path for node in rows[2]] == [(1, 2, 1), (1, 3, 2), (2, 1, 3), (2, 1, 4)]
    assert [node.colour for node in rows[2]] == [cluster_key(c, True).colour for c in (2, 3, 1, 1)]


def test_an_untested_pair_is_counted_by_itself():
    pairs = {(1, 2): False, (1, 3): True, (2, 3): True, (1, 4): None, (2, 4): None, (3, 4): None}
    names = dict(enumerate("TBNX", 1))
    rows = [
        {"cluster": a, "other_cluster": b, "label": names[a], "other_label": names[b]}
        | {"apart": apart, "overlap": 0.2, "linked": False}
        for (a, b), apart in pairs.items()
    ]
    assert contacts(rows) == Contacts(2, [], [(["B", "T"], 0.2)], 3, ["X"])
    chained = contacts([row | {"linked": True} for row in rows])
    assert (chained.apart, len(chained.chained)) == (0, 2)
    assert contacts([dict.fromkeys(rows[0])]) is None


def test_of_75_levels_the_commonest_get_colours_and_missing_is_not_other():
    track = level_track("plate", [*(f"p{i}" for i in range(75)), "p70", None])
    named = [f"p{i}" for i in (*range(8), 70)]
    assert [key.label for key in track.keys] == [*named, "66 other levels", "missing"]
    assert len({key.colour for key in track.keys}) == 11


def test_a_drawn_name_keeps_both_ends_and_has_no_empty_boxes():
    assert drawable("TCGA-0123456789-01A", 10) == "TCGA…9-01A"
    assert drawable("é样") == "é[6837]"


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(("name", "code"), [("TGFB", b"<0054>"), ("TGFβ", b"<03b2>")])
def test_a_pdf_has_the_letters_of_usual_and_unusual_names(tmp_path, name, code):
    use_report_style()
    canvas = Canvas("answer", 1, (3, 2))
    canvas.panel("only", name)
    canvas.table = pd.DataFrame()
    with matplotlib.rc_context({"pdf.compression": 0}):
        canvas.save(tmp_path)
    assert code in (tmp_path / "answer.pdf").read_bytes()


def test_every_registered_source_has_a_full_reference():
    cite = Citations()
    for registry in (ALGORITHMS, INDICES, NULL_MODELS, STEPS):
        for entry in registry.values():
            cite(entry.source)
    assert [each for each in cite.references() if not each.endswith(".")] == []
    cite("Novel 2030")
    assert "Novel 2030" in cite.references()


def test_a_colour_given_to_one_cluster_is_taken_from_the_one_that_had_it(tmp_path):
    usual = [Findings(tmp_path, {}).key(cluster).colour for cluster in (1, 2, 3)]
    looks = {"1": {"colour": usual[1]}, "2": {"colour": usual[2].upper()}}
    given = [Findings(tmp_path, looks).key(cluster).colour.lower() for cluster in (1, 2, 3)]
    assert given == [usual[1], usual[2], usual[0]]
