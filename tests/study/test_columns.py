"""A column has one type, whichever settings name it."""

import numpy as np
import pytest
from told import said

from coassign.errors import CoassignError

SIZES = (20, 20, 20)
PLATES = np.repeat(np.arange(1, 16), 4)
AGES = np.random.default_rng(0).normal(60, 12, 60).round().astype(int)


@pytest.mark.parametrize(
    "plates", [PLATES, PLATES + 100, 20240000 + PLATES**2, np.r_[PLATES[:-1] * 3, 77]]
)
def test_numbered_plates_are_treated_as_named_ones(read, plates):
    # Shuffled, so that the numbers as amounts say nothing of the groups.
    order = dict(
        zip(np.unique(plates), np.random.default_rng(1).permutation(np.unique(plates)), strict=True)
    )
    plates = [order[plate] for plate in plates]

    def warned(column):
        found = read({"plate": column}, {"technical": ["plate"]}, SIZES)
        assert found.annotation.sheet.technical["plate"].kind == "categorical"
        assert "confounded" in {note.warning for note in found.annotation.warnings}
        return [note.text for note in found.annotation.notes if "principal component" in note.text]

    assert warned(plates) == warned([f"P{plate}" for plate in plates]) != []


@pytest.mark.parametrize("role", ["classes", "technical", "covariates"])
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (AGES, "numeric"),
        (np.arange(60), "numeric"),
        (np.r_[np.arange(1, 51), np.arange(1, 11)], "numeric"),
        (PLATES, "categorical"),
        (PLATES % 3 * 10, "categorical"),
    ],
)
def test_numbers_are_typed_alike_in_every_role(read, role, cells, kind):
    sheet = read({"x": cells}, {role: ["x"]}, SIZES).annotation.sheet
    assert getattr(sheet, role)["x"].kind == kind


def test_a_type_that_is_stated_once_holds_in_every_role(read):
    given = {"technical": ["Plate"], "classes": ["plate"], "covariates": [{"plate": "numeric"}]}
    sheet = read({"plate": PLATES}, given, SIZES).annotation.sheet
    assert {sheet.technical["Plate"].kind, sheet.classes["plate"].kind} == {"numeric"}
    with pytest.raises(CoassignError, match=r"groups in adjust, but amounts in input\.covariates"):
        read({"plate": PLATES}, given, SIZES, adjust=[{"plate": "categorical"}])


def test_a_subset_does_not_change_a_columns_type(read):
    sheet = {"plate": np.tile(np.arange(1, 16), 4)}
    found = read(sheet, {"covariates": ["plate"], "keep": {"group": ["B"]}}, SIZES)
    assert found.annotation.sheet.covariates["plate"].kind == "categorical"


@pytest.mark.parametrize("role", ["classes", "technical", "covariates"])
def test_only_words_for_a_gap_are_missing(read, role):
    cells = ["[18,40]", "(40,60]", "[A]", "[Not Available]", "?", "unknown", "'--", "[18,40]"]
    found = getattr(read({"x": np.resize(cells, 20)}, {role: ["x"]}).annotation.sheet, role)["x"]
    assert found.cells[:8] == [*cells[:3], None, None, None, None, cells[0]]


def test_unknown_is_no_donor_but_may_be_a_cluster(read):
    cells = {"x": ["a", "b", "Unknown", "a"] * 5}
    assert read(cells, {"partitions": ["x"]}).partitions["x"].max() == 3
    with pytest.raises(CoassignError, match="'x' is missing for 's02'"):
        read(cells, {"unit": "x"})


def test_a_code_for_missing_is_never_taken_for_an_amount(read):
    sheet = {"age": np.r_[-999, AGES[:19]]}
    with pytest.raises(CoassignError, match=r"Set input\.missing to -999"):
        read(sheet, {"covariates": ["age"]})
    found = read(sheet, {"covariates": ["age"], "missing": [-999]})
    assert found.annotation.sheet.covariates["age"].cells == [None, *AGES[:19]]


def test_numbers_that_may_be_plates_or_amounts_are_a_question(read):
    sheet = {"plate": PLATES + 100, "age": AGES}
    with pytest.raises(CoassignError, match=r"\{plate: categorical\} or \{plate: numeric\}"):
        read(sheet, {}, SIZES, adjust=["plate"])
    found = read(sheet, {}, SIZES, adjust=[{"plate": "categorical"}, "age"])
    assert found.clustered.design.shape == (60, 14 + 1)


@pytest.mark.parametrize("how", [{"adjust": ["x"]}, {"preprocess": [{"combat": {"batch": "x"}}]}])
def test_a_batch_of_one_is_refused_before_anything_is_fitted(read, how, monkeypatch):
    monkeypatch.setattr("coassign.study.views.prepare", None)
    with pytest.raises(CoassignError, match=r"with 's19'.*own biology.*exclude_samples"):
        read({"x": [*"ab" * 9, "a", "c"]}, **how)
    with pytest.raises(CoassignError, match="20 levels for 20 samples"):
        read({"x": [f"tube{i}" for i in range(20)]}, **how)


def test_other_columns_are_read_only_on_request(read):
    sheet = {"sex": ["F", "M"] * 10, "name": [f"P{i // 2}" for i in range(20)], "site": "Oslo"}

    def others(asked):
        return list(read(sheet, report={"other_columns": asked}).annotation.sheet.others)

    assert not read(sheet).annotation.sheet.others
    assert (others(False), others("Sex"), others(["name"])) == ([], ["Sex"], ["name"])
    assert others(True) == ["sex", "name"]
    assert "identifies a person" in " ".join(said(read(sheet, {"covariates": "all"}).screen))
    with pytest.raises(CoassignError, match=r"report\.other_columns: .* no column 'sx'"):
        others(["sx"])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [(["AA", "Aa", "aa", "AA"], ["AA", "Aa", "aa"]), (["WT", "wt", "KO", "WT"], ["KO", "WT"])],
)
def test_letter_case_parts_genotypes_and_nothing_else(read, cells, levels):
    assert read({"x": cells * 5}, {"classes": ["x"]}).annotation.sheet.classes["x"].levels == levels


def test_runs_numbered_with_a_point_are_batches(read):
    sheet = {"run": [1.1, 1.2, 2.1, 2.2] * 5}
    assert read(sheet, {"technical": ["run"]}).annotation.sheet.technical["run"].levels
    with pytest.raises(CoassignError, match="groups or amounts"):
        read(sheet, adjust=["run"])


def test_keep_takes_a_word_for_a_gap_by_itself_or_as_missing(read):
    sheet = {"er": ["Positive", "Unknown", "", "Negative"] * 5}
    for wanted, kept in ((["Positive", "Unknown"], 10), (["Positive", "NA"], 15)):
        assert len(read(sheet, {"keep": {"er": wanted}}).matrix.samples) == kept


def test_points_may_part_thousands_where_another_column_has_decimal_commas(read):
    days, given = [f"1.{200 + 7 * i}" for i in range(20)], {"covariates": ["days"]}
    with pytest.raises(CoassignError, match=r"'1\.200' in the column 'days' could be 1200"):
        read({"days": days, "age": ["41,5"] * 20}, given)
    found = read({"days": days, "age": ["41.5"] * 20, "site": ["Oslo, Norway"] * 20}, given)
    assert found.annotation.sheet.covariates["days"].cells[0] == 1.2
