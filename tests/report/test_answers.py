"""Each kind of answer in Chromium: levels, a gradient, an untested grouping, and a small study."""

import numpy as np
import pandas as pd
from openpyxl import load_workbook

from coassign.report.figures import curves, scatter, tree
from coassign.report.outcome import Outcome
from coassign.store.files import read_json

BARS = "all => all.map(each => [each.offsetLeft, each.offsetLeft + each.offsetWidth])"


def outcome_of(made):
    return Outcome.read(made.annotation, *made.made_by("collect"), made.made_by("conclude"))


def multiqc_row(made):
    [row] = read_json(made.out / "coassign_mqc.json")["data"].values()
    return row


def test_nested_levels_are_on_the_first_screen_each_below_its_parent(visit):
    page = visit("nested")
    assert page.locator("#level-bars a").all_inner_texts() == ["2, the answer", "4"]
    coarse, fine = (
        row.locator("span").evaluate_all(BARS) for row in page.locator("#level-bars div").all()
    )
    np.testing.assert_allclose(coarse, np.reshape(fine, (2, 4))[:, [0, 3]], atol=1)
    assert page.locator("#level-bars").bounding_box()["y"] < 700
    assert "All 4 clusters are apart." in page.inner_text("#contacts")


def test_the_tree_names_each_finest_cluster_by_its_class(study):
    [canvas] = tree.tree_figures(outcome_of(study("nested")))
    texts = [each.get_text() for each in canvas.figure.axes[0].texts]
    named = ["type 0 (16)", "type 1 (12)", "type 2 (14)", "type 3 (10)"]
    assert [text for text in texts if text.startswith("type")] == named
    assert {"(28)", "(24)", "headline"} < set(texts)
    assert (study("nested").out / "figures/levels.pdf").exists()


def test_own_clusters_not_shown_apart_or_not_tested_go_by_their_labels(visit):
    text = visit("nested").inner_text("#partition-table")
    assert "2 of 3 tested pairs are apart. Not shown to be apart: <b>even and odd (overlap" in text
    assert "3 pairs could not be tested (those with tiny)." in text


def test_one_level_gets_no_tree(visit):
    page = visit("odd")
    assert page.locator("#level-bars, #figure-levels").count() == 0


def test_the_choice_figure_draws_the_scores(study):
    canvas = next(curves.choice_figures(outcome_of(study("odd"))))
    scores = study("odd").table("k_scores")[["k", "score"]]
    np.testing.assert_allclose(canvas.figure.axes[0].lines[0].get_xydata(), scores)


def test_a_gradient_is_named_and_its_cuts_are_no_finding(visit, study):
    page, made = visit("gradient"), study("gradient")
    assert page.inner_text(".status") == "A gradient, not clusters"
    for advice in ("continuous covariate", "Which end is 0 means nothing"):
        assert advice in page.inner_text("#story")
    assert "one group" not in page.inner_text("#story")
    assert page.locator("#answer .chip").count() == 0
    assert page.is_hidden("#cluster-table")
    assert "minimum spanning tree" in page.text_content("body")
    assert multiqc_row(made)["pattern"] == "gradient"


def test_a_gradient_is_coloured_from_end_to_end(study):
    canvas = next(scatter.sample_figures(outcome_of(study("gradient")), 20, False))
    points = canvas.figure.axes[0].collections[0]
    # The first component follows time, and viridis's green falls from one end to the other.
    assert abs(np.corrcoef(points.get_facecolors()[:, 1], points.get_offsets()[:, 0])[0, 1]) > 0.95


def test_the_workbook_has_the_tables_that_have_rows(study):
    new = {"gradient", "levels", "cluster_pairs"}
    for name, wanted in [("gradient", {"gradient"}), ("nested", new - {"gradient"})]:
        path = study(name).out / "results.xlsx"
        assert new & set(load_workbook(path).sheetnames) == wanted
        for table in wanted:
            sheet = pd.read_excel(path, table).drop(columns=["apart", "linked"], errors="ignore")
            pd.testing.assert_frame_equal(sheet, study(name).table(table)[sheet.columns])


def test_too_few_samples_get_their_grouping_as_untested(visit, study):
    page = visit("few")
    assert "The untested grouping" in page.inner_text("#story")
    assert "s00, s01, s02, s03" in page.locator("#cluster-table .members").last.inner_text()
    assert "one group" not in page.text_content("main")
    assert page.is_visible("#cluster-table")
    assert "pattern" not in multiqc_row(study("few"))


def test_a_small_study_without_evidence_is_not_called_one_group(visit):
    text = visit("small").inner_text("#story")
    assert "No evidence of clusters" in text
    assert "real ones may have been missed" in text
    assert "one group" not in text
    assert "Treat the samples as one group" in visit("noise").inner_text("#next")
