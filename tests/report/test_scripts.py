"""The two scripts, by the files that they write."""

import re
import shutil
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from chain import call
from openpyxl import load_workbook
from PIL import Image
from synthetic import ODD_NAMES

from coassign.registry.indices import INDICES
from coassign.report.figures import curves, scatter
from coassign.report.outcome import Outcome
from coassign.store.files import read_json


def made_by(scripts, rule):
    [job] = scripts.jobs(rule)
    return scripts.output(job.address)


def again(scripts, rule, output):
    [job] = scripts.jobs(rule)
    call(rule, job.spec, **scripts.inputs(job), output=output)
    return output


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def panel(scripts, rule, figure, name):
    address = read_json(made_by(scripts, rule) / "panels.json")[figure]["panels"][name]
    return np.array(Image.open(BytesIO(b64decode(address.partition(",")[2]))).convert("RGB"))


def has(picture, colour):
    return (picture == tuple(bytes.fromhex(colour))).all(axis=-1).any()


def test_figures(study):
    names = {path.stem for path in made_by(study("odd"), "figures").glob("figures/*")}
    assert names == {
        *("answer", "consensus", "pca", "annotation", "technical", "markers", "flow"),
        *("agreement", "cdf", "pareto", "tendency", "quality", "survival", "sensitivity"),
        *("variance", "correlation", "choice", "indices", "nulls.ward", "gap", "pac"),
        *("cuts", "class_survival", "consensus_by_k", "delta_area", "silhouettes"),
    }
    # Okabe and Ito's blue, orange and green.
    for figure, name in [("answer", "answer"), ("consensus", "C"), ("markers", "markers")]:
        picture = panel(study("odd"), "figures", figure, name)
        assert all(has(picture, colour) for colour in ("0072b2", "e69f00", "009e73"))
        assert not has(picture, "ffe135")
    for name in "CE":
        sparse = panel(study("imported"), "figures", "consensus", name)
        assert has(sparse, "ffe135")
        assert has(sparse, "ff7043")
    assert not has(panel(study("noise"), "figures", "answer", "answer"), "0072b2")


def test_runs_without_a_matrix_get_their_curves(study):
    drawn = read_json(made_by(study("imported"), "figures") / "panels.json")
    assert set(drawn) == {"consensus", "indices", "pac"}


def test_report(study):
    made = study("odd")
    book = load_workbook(made.out / "results.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "b"}
    assert [cell.value for cell in book["assignments"]["A"][1:5]] == ODD_NAMES
    assert made.table("assignments")["sample"][:4].tolist() == ODD_NAMES
    for name in ("assignments", "clusters", "markers", "consensus", "indices", "nulls"):
        sheet = pd.read_excel(made.out / "results.xlsx", name)
        pd.testing.assert_frame_equal(sheet, made.table(name), check_dtype=False)


def test_each_figure_is_fit_for_a_journal(study):
    pictures = list(study("odd").out.glob("figures/*.png"))
    assert len(pictures) > 12
    for picture in pictures:
        pdf = picture.with_suffix(".pdf").read_bytes()
        assert b"/CIDFontType2" in pdf
        assert b"/Type3" not in pdf
        with Image.open(picture) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
            assert image.width / 300 <= 183 / 25.4
        drawing = picture.with_suffix(".svg").read_text()
        points = float(re.search(r'<svg[^>]* width="([\d.]+)pt"', drawing)[1])
        scale = points / float(re.search(r'viewBox="0 0 ([\d.]+)', drawing)[1])
        sizes = re.findall(r"font(?:-size)?: (?:\w+ )*?([\d.]+)px", drawing)
        assert scale * min(map(float, sizes)) >= 6 - 1e-6, picture.name


@pytest.mark.parametrize("rule", ["figures", "report"])
def test_the_same_results_give_the_same_bytes(study, rule, tmp_path):
    first = contents(made_by(study("imported"), rule))
    assert len(first) >= 2
    assert contents(again(study("imported"), rule, tmp_path / "again")) == first


def test_a_fault_in_drawing_names_the_finished_tables(study, tmp_path, monkeypatch):
    made = study("few")
    monkeypatch.setattr(scatter, "Canvas", None)
    with pytest.raises(SystemExit, match="No result is lost") as stopped:
        again(made, "figures", tmp_path / "again")
    assert str(made_by(made, "collect") / "tables") in str(stopped.value)
    assert not (tmp_path / "again").exists()


@pytest.fixture
def outcome(study, tmp_path):
    made = study("odd")
    shutil.copytree(made_by(made, "collect") / "tables", tmp_path / "tables")
    return Outcome.read(
        made.annotation,
        tmp_path,
        [made_by(made, "conclude")],
    )


def test_a_null_panel_draws_the_tables_values(study, outcome):
    [sheet] = [each for each in curves.curve_figures(outcome) if each.name == "nulls.ward"]
    # PAC here is that of `nulls.runs` runs, and not that of consensus.tsv.
    for axes, index in zip(sheet.figure.axes, ("sse", "pac"), strict=True):
        rows = study("odd").table("nulls").query(f"index == '{index}'")
        np.testing.assert_allclose(axes.lines[0].get_xydata(), rows[["k", "observed"]])
        band = set(map(tuple, axes.collections[0].get_paths()[0].vertices))
        assert band == {
            *zip(rows.k, rows.null_low, strict=True),
            *zip(rows.k, rows.null_high, strict=True),
        }


def test_a_newly_registered_index_is_drawn(outcome, tmp_path, monkeypatch):
    entry = replace(INDICES["silhouette"], name="novel", title="Novel", type="new type")
    monkeypatch.setitem(INDICES, "novel", entry)
    table = tmp_path / "tables/indices.tsv"
    table.write_text(table.read_text().replace("silhouette", "novel"))
    [sheet] = [each for each in curves.curve_figures(outcome) if each.name == "indices"]
    assert {"Novel", "new type; higher is better"} < {t.get_text() for t in sheet.figure.texts}
