"""The parts of a page agree with each other, and with the tables."""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from coassign.inputs.columns import Column
from coassign.notes.alerts import Caution, sort_warnings
from coassign.profiling.cox import cox_rows
from coassign.registry.steps import STEPS
from coassign.report import data_text, judgement
from coassign.report.colours import map_colours
from coassign.report.findings import Findings
from coassign.report.survival_text import survival_agreement, who_fares_worse
from coassign.store.tables import add_rows

SIZE = "each => parseFloat(getComputedStyle(each).fontSize)"
SHOWN = "#sample-table tbody tr:not([hidden]) td:first-child"


@pytest.mark.parametrize(
    ("name", "largest", "smaller"),
    [("noise", "#groups-sentence", "#sentence"), ("odd", "#sentence", "#groups-sentence")],
)
def test_without_clusters_the_largest_words_are_about_the_classes(visit, name, largest, smaller):
    page = visit(name)
    assert page.locator(largest).evaluate(SIZE) > page.locator(smaller).evaluate(SIZE)


def test_the_first_screen_has_the_byline_and_what_was_allowed_for(visit):
    page = visit("odd")
    assert page.inner_text("#byline") == "<b>Core</b>, project 7"
    assert "after allowing for “<i>batch”" in page.inner_text("#groups-sentence")


def test_a_confounded_batch_gets_one_piece_of_advice(visit):
    page = visit("confounded")
    [warning] = page.locator("#warnings li").all_inner_texts()
    assert warning.startswith("Confounded design") and "allow for it in each test" in warning
    assert "setting adjust" not in page.text_content("main")


@pytest.mark.parametrize(
    ("agreements", "words"),
    [
        ([1, 1], "Preparing the data in 2 other ways gave the same clusters."),
        ([0.85], "gave similar clusters (agreement 0.85 of 1)."),
        ([1, 1, 0.4], "2 gave the same clusters and 1 gave another answer."),
    ],
)
def test_the_same_means_the_same(agreements, words):
    rows = [{"variant": "", "status": "structure", "ari": x, "holds": x > 0.8} for x in agreements]
    outcome = SimpleNamespace(warns_of=lambda _: False, is_chosen=False)
    outcome.rows = lambda table, **_: rows if table == "sensitivity" else []
    assert judgement._robustness(outcome).endswith(words)


def test_c_is_in_the_story_and_e_beside_it_only_where_it_has_gaps(visit, study):
    page, pictures = visit("even"), "#clusters #figure-consensus img"
    assert page.locator(pictures).count() == 1
    eligible = pd.read_csv(
        study("even").out / "coclustering/trimmed/k3.E.tsv", sep="\t", index_col=0
    )
    assert f"E is at least {eligible.min(axis=None)} for every" in page.inner_text("#clusters")
    assert visit("bare").locator(pictures).count() == 2


def test_the_appendix_says_why_its_p_values_are_not_the_verdict(visit):
    text = visit("noise").inner_text("#solutions")
    assert "no test for clusters" in text and "The uniform null asks whether" in text


def test_the_page_and_both_tables_have_one_list_of_markers(visit, study):
    page, made = visit("even"), study("even")
    markers, sets = (
        made.table(name).query("cluster == 1 and direction == 'higher'")
        for name in ("markers", "marker_sets")
    )
    assert not markers.clustered.all()
    assert markers.feature[: len(sets)].tolist() == sets.feature[: len(markers)].tolist()
    shown = page.locator("#leading-features td.prose").first.locator("span").all_text_contents()
    assert shown == markers.feature[:10].tolist()


def test_the_methods_count_what_was_read_and_word_each_step(visit):
    assert (
        "Of the 42 features read, coassign dropped 2 as control probes or spike-ins. The other 40 "
        "were prepared by keeping the 6 features with the highest variance, then centring each "
        "feature on its median."
    ) in visit("even").inner_text("#methods-text")
    assert data_text._DONE.keys() == STEPS.keys()


def test_a_name_is_found_in_the_story_whatever_filter_a_link_has_set(visit):
    page = visit("odd")
    page.goto(page.url + "#samples?cluster=1&firmness=other")
    page.fill("#story #search", "s15")
    assert page.locator(SHOWN).all_text_contents() == ["s15"]


def test_a_wide_table_keeps_its_names_in_view_on_a_phone(visit):
    page = visit("odd")
    page.set_viewport_size({"width": 390, "height": 700})
    page.wait_for_selector(".overflows #sample-table")
    assert page.locator(".scroll:has(#sample-table)").evaluate(
        "box => box.scrollBy(999, 0) ?? box.scrollLeft"
    )
    assert page.locator(SHOWN).first.bounding_box()["x"] >= 0


def test_neighbours_on_a_map_never_share_a_colour():
    grid = np.indices((7, 7)).reshape(2, -1).T
    places = grid.repeat(30, axis=0) + np.random.default_rng(0).uniform(-0.5, 0.5, (49 * 30, 2))
    colours = map_colours(places, np.arange(1, 50).repeat(30))
    touching = np.argwhere(np.triu(np.abs(grid[:, None] - grid).max(axis=2) == 1)) + 1
    assert all(colours[one] != colours[other] for one, other in touching)


def test_the_terminal_prints_a_remark_or_says_nothing_of_it():
    remarks = [Caution("survival", "Few events.", True), Caution("touching", "Close.", True)]
    assert list(sort_warnings(remarks).lines()) == ["Remark: Few events."]


def cohort(folder, ratio, p):
    row = {"term": "cluster 2", "column": "cluster", "level": "2", "reference": "1"}
    row |= {"hazard_ratio": ratio, "low": ratio / 2, "high": ratio * 2, "p_value": p, "column_p": p}
    add_rows(folder, "cox", [defaultdict(lambda: None, row)])
    add_rows(folder, "survival", [defaultdict(lambda: None, group="all")])
    return Findings(folder, {})


def test_a_hazard_ratio_says_who_fares_worse_and_has_its_limits(tmp_path):
    assert who_fares_worse(cohort(tmp_path, 0.25, 0.01), 0.05) == (
        "Cluster 1 fared worse than cluster 2, with a hazard ratio of 4 (95% limits 2 to 8)."
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ((3, 0.01), (2.5, 0.02), "agrees: cluster 2 fared worse than cluster 1 in both"),
        ((3, 0.01), (1.2, 0.5), "leans the same way"),
        ((3, 0.01), (0.3, 0.01), "does not agree: in the old cohort cluster 2 fared worse"),
        ((1.1, 0.8), (3, 0.01), "does not agree: only the new"),
        ((1.1, 0.8), (0.9, 0.7), "neither cohort shows"),
    ],
)
def test_two_cohorts_survival_is_compared_in_a_sentence(tmp_path, old, new, words):
    cohorts = cohort(tmp_path / "old", *old), cohort(tmp_path / "new", *new)
    assert words in survival_agreement(*cohorts, 0.05)


def test_another_cohorts_reference_level_inverts_the_ratio():
    time, event = np.random.default_rng(0).exponential(size=40), np.ones(40, bool)
    column = [Column.of_groups("sex", ["F", "M"] * 20)]
    [usual], [turned] = cox_rows(time, event, column), cox_rows(time, event, column, {"sex": "M"})
    assert (usual["reference"], turned["reference"]) == ("F", "M")
    assert usual["hazard_ratio"] * turned["hazard_ratio"] == pytest.approx(1)
