"""The page in Chromium, against the published tables."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import reference
from synthetic import ODD_NAMES

CELLS = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
PIXELS = """canvas => [...canvas.getContext('2d')
    .getImageData(0, 0, canvas.width, 1).data]"""
SCALES = "all => all.map(each => each.clientWidth / each.getAttribute('width'))"
CUT_WITHOUT_A_SIGN = """[...document.querySelectorAll('.scroll:not(.overflows)')]
    .filter(each => each.scrollWidth > each.clientWidth + 1)"""
READOUT = re.compile(r"(.+) and (.+): C (?:= ([\d.]+)|is undefined), E = (\d+)")


def rows(page, table):
    return page.locator(f"#{table} tbody tr:not([hidden])").evaluate_all(CELLS)


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    return page


def choose(page, method, k):
    page.evaluate("document.getElementById('each-solution').open = true")
    page.select_option("#method", label=method)
    page.select_option("#k", label=str(k))
    page.wait_for_selector("#explorer[aria-busy=false]")


def top_pixels(page):
    """The top row misses the dots that mark thin support."""
    return np.reshape(page.locator("#map-C").evaluate(PIXELS), (-1, 4))[:, :3]


def read_every_cell(page, size):
    """Point at the middle of each cell in turn."""
    script = """(canvas, size) => {
        const box = canvas.getBoundingClientRect();
        return Array.from({length: size * size}, (_, i) => {
            canvas.dispatchEvent(new PointerEvent('pointermove', {
                clientX: box.left + (i % size + 0.5) / size * box.width,
                clientY: box.top + (Math.floor(i / size) + 0.5) / size * box.height}));
            return document.getElementById('readout').textContent;
        });
    }"""
    texts = page.locator("#map-E").evaluate(script, size)
    cells = pd.DataFrame([READOUT.match(text).groups() for text in texts], columns=list("ijCE"))
    return cells.astype({"C": float, "E": int}).set_index(["i", "j"])


@pytest.mark.parametrize(
    "name", ["odd", "bare", "noise", "few", "nested", "gradient", "views", "imported"]
)
def test_a_report_is_whole_and_fits_a_phone(visit, name):
    page = visit(name)
    page.set_viewport_size({"width": 375, "height": 700})
    unfold(page)
    sections = page.locator("section").evaluate_all("all => all.map(each => each.id)")
    story = "answer( partitions)?( groups)?( evidence)?( clusters)?( columns)? next"
    story += "( checks)? firmness solutions data methods"
    assert re.fullmatch(story, " ".join(sections))
    assert page.evaluate("[...document.images].every(each => each.naturalWidth && each.alt)")
    assert page.locator("figure").count() == page.locator("figure > figcaption").count() >= 3
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.wait_for_function(CUT_WITHOUT_A_SIGN + ".length === 0")
    # A figure's smallest text is 6 pt, and its width is given as 125 pixels to the inch.
    assert min(page.locator("figure img").evaluate_all(SCALES)) * 6 / 72 * 125 >= 8.5
    text = page.inner_text("main")
    assert not re.findall(r".{0,30}(?:\bnan\b|\bNaN\b|\bNone\b|[a-z]\.[A-Z][a-z]).{0,30}", text)
    links = page.locator("a").evaluate_all("all => all.map(each => each.getAttribute('href'))")
    assert [link for link in links if page.locator(link).count() != 1] == []


def test_the_first_screen_has_the_answer_the_warnings_and_a_picture(visit, study):
    page, verdict = visit("odd"), json.loads((study("odd").out / "verdict.json").read_text())
    assert page.text_content("#sentence") == verdict["sentence"]
    assert "3 clusters" in verdict["sentence"]
    warnings, text = page.locator("#warnings li").all_text_contents(), page.text_content("main")
    assert len(warnings) <= 3
    assert {text.count(warning["message"]) for warning in verdict["warnings"]} == {1}
    assert warnings[0].startswith("May be technical")
    for part in ("#sentence", "#groups-sentence", "#warnings", "#figure-answer img"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < 800


def test_the_selector_and_read_out_give_the_values_in_the_tables(visit, study):
    page, made = visit("odd"), study("odd")
    summaries = made.table("consensus").set_index(["method", "k"])
    for method, k in [("ward", 2), ("trimmed", 4)]:
        choose(page, method, k)
        cells = read_every_cell(page, 20)
        for name in "CE":
            path = made.out / f"coclustering/{method}/k{k}.{name}.tsv"
            square = pd.read_csv(path, sep="\t", index_col=0).stack()
            np.testing.assert_allclose(cells[name][square.index], square, atol=5.1e-4)
        pac = float(page.inner_text("#about-solution [data-shows=pac]"))
        assert pac == pytest.approx(summaries.pac[method, k], abs=0.0051)
    page.locator("#map-C").hover(position={"x": 2, "y": 2})
    first = cells.index[0][0]
    assert page.inner_text("#readout").startswith(f"{first} and {first}: C = 1,")
    page.locator("#map-C").press("ArrowRight")
    assert page.inner_text("#readout").startswith(f"{first} and {cells.index[1][1]}:")


def test_an_imported_partition_has_no_heat_map_and_no_null(visit):
    page = visit("odd")
    choose(page, "</script>mine", 2)
    assert page.is_hidden("#maps")
    assert "12 · 8" in page.inner_text("#about-solution")
    assert page.locator(".method:has-text('mine beside null data')").count() == 0


def test_samples_come_least_firm_first_and_can_be_searched_and_sorted(visit, study):
    page, table = visit("noise"), study("noise").table("assignments").set_index("sample")
    page.click("#more")
    shown = pd.DataFrame(rows(page, "sample-table")).set_index(0)
    assert sorted(shown.index) == sorted(table.index)
    shares = table.share[shown.index].dropna()
    assert shares.is_monotonic_increasing
    assert shares.nunique() > 2
    np.testing.assert_allclose(shown[3][shares.index].astype(float), shares, atol=0.0051)
    page.click("#sample-table th:has-text('Stays')")
    page.click("#sample-table th:has-text('Stays')")
    names = [row[0] for row in rows(page, "sample-table")]
    assert table.share[names].dropna().is_monotonic_decreasing
    page.fill("#search", "S1")
    assert sorted(row[0] for row in rows(page, "sample-table")) == [f"s1{i}" for i in range(10)]
    page.fill("#search", "nobody")
    assert page.inner_text("#shown") == "No sample matches."


def test_users_text_stays_text(visit):
    page = visit("odd")
    assert page.title() == page.inner_text("h1") == " ".join(ODD_NAMES)
    assert page.locator("b:text-is('x'), i:text-matches('^batch'), u").count() == 0
    for name in ODD_NAMES:
        page.fill("#search", name)
        assert name in [row[0] for row in rows(page, "sample-table")]
    classes = page.locator("#columns table.counts").first.locator("tbody tr").evaluate_all(CELLS)
    counts = [["8", "0", "0"], ["0", "7", "0"], ["0", "0", "5"]]
    assert {row[0]: row[1:] for row in classes} == dict(zip(ODD_NAMES, counts, strict=False))


def test_without_structure_every_section_says_so_and_heat_maps_are_grey(visit):
    page = visit("noise")
    for section in ("answer", "evidence", "firmness", "solutions", "methods"):
        assert "no evidence of clusters" in page.inner_text(f"#{section}")
    assert page.locator("#story .chip").count() == 0
    assert page.locator("#figure-markers").count() == 0
    choose(page, "ward", 2)
    top = top_pixels(page)
    assert (top == top[:, :1]).all()
    assert top.min() < top.max()


def test_a_method_that_always_fails_is_undefined_with_its_reason(visit):
    page = unfold(visit("noise"))
    failures = rows(page, "failure-table")
    assert ["nmf", "2", "10 runs"] in [row[:3] for row in failures]
    choose(page, "nmf", 2)
    assert page.inner_text("#about-solution [data-shows=pac]") == "undefined"
    assert "negative values" in page.inner_text("#about-solution")
    assert (top_pixels(page) == (255, 225, 53)).all()
    assert "No null data gave a value" in page.inner_text(".method:has-text('nmf beside')")


def test_one_cluster_is_not_shown_as_stable(visit, study):
    page = visit("noise")
    assert study("noise").table("consensus").query("method == 'density'").pac.tolist() == [0, 0]
    choose(page, "density", 2)
    assert "no sign of stability" in page.inner_text("#about-solution")
    assert "(one cluster)" in page.text_content("#solution-table")


def test_too_few_samples_give_no_test(visit):
    page = visit("few")
    assert "too few samples" in page.inner_text("#sentence")
    assert "was not tested" in page.inner_text("#methods-text")
    assert "Monte Carlo" not in page.inner_text("main")


def test_runs_without_a_matrix_give_the_peers_counts_and_claim_no_test(visit):
    page, want = visit("imported"), reference.expected("consensus/sparse")
    names = pd.read_csv(reference.path("consensus/sparse.runs.tsv"), sep="\t").columns
    names = names[-len(want["eligible"]) :]
    choose(page, "imported", 3)
    cells = read_every_cell(page, len(names)).loc[pd.MultiIndex.from_product([names, names])]
    np.testing.assert_array_equal(cells.E, np.ravel(want["eligible"]))
    np.testing.assert_array_equal(cells.C.isna(), cells.E == 0)
    consensus = np.ravel(want["k3"]["consensus_matrix"])
    np.testing.assert_allclose(cells.C.fillna(0), consensus, atol=5.1e-4)
    assert "null" not in page.inner_text("#methods-text") + page.inner_text("#answer")
    assert "No index was compared with null data" in page.inner_text("#solutions")


def test_binned_maps_and_random_subsets_are_declared(visit):
    page = unfold(visit("bare"))
    for figure in ("#figure-consensus", "#maps", "#figure-markers"):
        assert "450 samples are averaged in" in page.inner_text(figure)
    for place in ("#solutions", "#steps"):
        assert "100 of 450 points, drawn at random" in page.inner_text(place)
    assert "Figure of merit" in page.inner_text("#steps")


def test_the_methods_follow_the_settings_and_list_what_they_cite(visit):
    page = unfold(visit("odd"))
    text = " ".join(page.locator("#methods-text > p").all_inner_texts())
    for fact in (
        "40 runs, each holding 16 of the 20 samples",
        "19 data sets from each of two null models",
        "ward clustering at k = 2 to 4 was scored",
    ):
        assert fact in text
    assert "at random" not in text
    references = page.locator("#methods-text li").all_inner_texts()
    years = [re.search(r"\((\d{4})\)\. ", each)[1] for each in references]
    assert set(years) == set(re.findall(r" (\d{4})[;)]", text))


def test_printing_shows_every_sample_and_method_and_no_control(visit):
    page = visit("odd", "#samples?cluster=3&q=s1&sort=-1")
    assert len(rows(page, "sample-table")) == 1
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(rows(page, "sample-table")) == 20
    assert page.locator("#appendix #samples").count() == 1
    page.emulate_media(media="print")
    assert page.is_visible("#figure-markers")
    assert page.is_visible("#leading-features table")
    assert page.locator("table.by-k:visible").count() == page.locator("table.by-k").count() > 2
    assert page.locator("select:visible, input:visible").count() == 0


def test_what_was_not_compared_or_was_left_out_is_said(visit):
    assert "run could not be compared" in visit("odd").inner_text("#answer")
    page = visit("few")
    assert "The analyst excluded 1 sample beforehand." in page.text_content("#methods")
    assert re.search(r"% by ward \(chance gives \d+%\)\.", page.text_content("#solutions"))
