"""The story for the client: its length, its words, its warnings and the user's groups."""

import re
from types import SimpleNamespace

import pytest

from coassign.notes.alerts import Caution, sort_warnings
from coassign.profiling.cox_cautions import cox_cautions
from coassign.report.survival_text import cox_text

PRIVATE = r"\b(?:trimmed|valleys?|gains?|core|touch\w*|eligible|PAC|candidate|headline|Jaccard)\b"


@pytest.mark.parametrize("name", ["nested", "noise", "gradient", "few"])
def test_the_story_is_short_and_has_no_private_words(visit, name):
    page = visit(name)
    story = page.inner_text("#story")
    assert len(story.split()) < 1500
    assert re.findall(PRIVATE, story) == []
    assert not re.search(r"--\w|input\.\w|coassign ", page.inner_text("#next"))
    assert len(page.inner_text("#methods-text > p").split()) < 300


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("odd", "Your groups separate, and the clusters match them."),
        ("noise", "No effect of “group” was shown."),
        ("gradient", "no distinct clusters."),
        ("designed", "as clear as six samples can show"),
    ],
)
def test_the_first_screen_says_whether_the_groups_differ(visit, study, name, claim):
    shown = visit(name).inner_text("#groups-sentence")
    assert claim in shown
    share = 100 * study(name).table("factors").r2[0]
    assert float(re.search(r"([\d.]+)% of the variance", shown)[1]) == pytest.approx(share, abs=0.5)


def test_clustered_features_are_called_so_and_get_their_profiles(visit):
    page = visit("genes")
    assert page.is_visible("#figure-profiles")
    assert "60 features × 8 samples" in page.inner_text("#answer")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for part in ("#figure-answer", "#evidence", "#clusters", "#next", "#firmness", "#solutions"):
        text = page.inner_text(part)
        assert not re.findall(r".{0,30}\bsamples?\b.{0,30}", text, re.I)


def test_the_story_of_a_clinical_study_fits_a_phone_and_its_methods_name_the_survival_tests(visit):
    page = visit("odd")
    page.set_viewport_size({"width": 375, "height": 700})
    for part in ("#factor-table", "#why-k-table", "#cluster-table", "#survival-table"):
        assert page.locator(part).bounding_box()["width"] < 375, part
    for name in ("Kaplan-Meier", "log-rank"):
        assert name in page.inner_text("#methods-text > p")


def test_the_first_screen_gives_an_adjusted_model_with_its_caveats():
    def said(covariates=("age",), **changes):
        row = {"column_p": 0.52, "proportional_p": 0.4, "reason": None, "left_out": 0}
        row |= {"samples": 86, "events": 31} | changes
        rows = [row | {"column": name} for name in ("cluster", *covariates)]
        verdict = SimpleNamespace(test=SimpleNamespace(level=0.05))
        outcome = SimpleNamespace(verdict=verdict, rows=lambda _: rows, noun="sample")
        return cox_text(outcome), list(cox_cautions(rows))

    assert said(()) == ("", [])
    assert said(column_p=0.01) == ("Allowing for “age”, it differs (p\xa0=\xa00.01).", [])
    result, (lost, drift) = said(left_out=64, proportional_p=0.0006)
    assert "no difference was shown" in result and "86 of 150" in result
    assert "43%" in lost and "over time" in drift
    assert "rough" in said(events=12)[1][0]
    assert "no result, since it needs more" in said(reason="it needs more")[1][0]


def test_the_target_verdict_has_the_factors_too(study):
    made = study("noise")
    tables = made.output(made.jobs("collect", "verdict")[0].address, "verdict") / "tables"
    assert (tables / "factors.tsv").read_bytes() == (made.out / "tables/factors.tsv").read_bytes()


def test_by_default_only_the_figures_of_the_story_are_drawn(study):
    drawn = {path.stem for path in study("noise").out.glob("figures/*")}
    assert drawn == {"answer", "consensus", "correlation", "cuts", "variance"}


def test_warnings_of_one_cause_are_one_and_three_at_most_lead_but_none_is_lost():
    kinds = ["touching", "sensitive", "unstable", "technical", "sex", "quality", "novel"]
    alerts = sort_warnings(Caution(kind, kind) for kind in kinds)
    assert [message for _, message in alerts.first] == ["technical", "quality", "sex"]
    assert [cause.heading for cause in alerts.further] == ["The answer is fragile", "Novel"]
    remarks = [message for own in alerts.remarks.values() for message in own]
    assert sorted(remarks) == ["novel", "sensitive", "touching", "unstable"]
    assert list(alerts.lines())[2:] == [
        "Warning: May be the sexes. sex",
        "Warning: See also: the answer is fragile; novel.",
    ]


def test_a_slight_warning_is_a_remark():
    alerts = sort_warnings([Caution("sensitive", "one of four", remark=True)])
    assert (alerts.first, alerts.remarks["evidence"]) == ([], ["one of four"])
