import json
import runpy
import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from reference import COPIED, ROOT
from scipy.stats import false_discovery_control

import coassign
from coassign.study import strata
from coassign.study.summary import summary

SIMULATED = runpy.run_path(str(ROOT / "benchmarks/factors.py"))


def shifted(groups, by=3.0, features=30, seed=0):
    rng, codes = np.random.default_rng(seed), pd.factorize(pd.Series(list(groups)))[0]
    centres = by * rng.normal(size=(codes.max() + 1, features))
    return centres[codes] + rng.normal(size=(len(codes), features))


def tested(values, unit=None, **columns):
    sheet = {name: list(cells) for name, cells in columns.items()}
    return coassign.factors(values, sheet, unit=unit).set_index("column")


tested.__test__ = False


@pytest.mark.parametrize("study", json.loads((COPIED / "factors.json").read_text())["studies"])
def test_shares_are_vegans(study):
    found = tested(np.array(study["values"]), **study["sheet"])
    assert found["r2"].tolist() == pytest.approx(study["r2"], abs=1e-9)
    assert found["type"].tolist() == ["categorical", "categorical", "numeric", "categorical"]


@pytest.mark.parametrize("noisier", [0.7, 1.1, 2])
@pytest.mark.parametrize(
    "name",
    [
        "6 against 24",
        "6 against 24, beside a partly confounded one",
        "4 units against 16, of 3 samples each",
    ],
)
def test_a_small_group_does_not_differ_for_being_noisier(name, noisier):
    rng, design = np.random.default_rng(6), SIMULATED["WITH_A_FIFTH"][name]
    p = np.array([SIMULATED["p_value"](rng, design, False, noisier, 0, 1000) for _ in range(40)])
    assert np.mean(p <= 0.05) <= 0.15 and np.mean(p <= 0.5) >= 0.25
    assert SIMULATED["p_value"](rng, design, False, noisier, 2, 1000) <= 0.01


def test_nor_does_it_differ_in_the_pairs():
    sheet = pd.DataFrame({"group": list("a" * 6 + "b" * 12 + "c" * 12)})
    noise = np.random.default_rng(0).normal(size=(20, 30, 1000))
    noise[:, :6] *= 1.5
    found = [coassign.factors(each, sheet, pairs=True).finding for each in noise]
    assert sum("differ" in each.values for each in found) <= 3


def test_a_single_sample_is_no_group():
    row = tested(shifted("a" * 29 + "b"), group="a" * 29 + "b").iloc[0]
    assert "single samples" in row.reason and row.r2 > 0 and np.isnan(row.p_value)


@pytest.mark.parametrize(
    "name", ["unbalanced, 12 samples", "between 15 units of 1 to 4 samples", "within 10 pairs"]
)
def test_an_idle_factor_beside_a_strong_one_has_uniform_p_values(name):
    rng = np.random.default_rng(5)
    p = np.array([SIMULATED["p_value"](rng, SIMULATED["DESIGNS"][name], False) for _ in range(100)])
    assert np.mean(p <= 0.05) <= 0.12
    assert 0.12 <= np.mean(p <= 0.25) <= 0.38


def test_few_arrangements_are_all_tried_by_welchs_statistic():
    values = shifted("aaaabbb", by=0.2)

    def welch(rows):
        one, other = values[list(rows)], np.delete(values, rows, 0)
        error = sum(each.var(axis=0, ddof=1).sum() / len(each) for each in (one, other))
        return np.square(one.mean(axis=0) - other.mean(axis=0)).sum() / error

    exact = np.mean([welch(r) >= welch(range(4)) - 1e-12 for r in combinations(range(7), 4)])
    row = tested(values, group="aaaabbb").iloc[0]
    assert (row.p_value, row.smallest_p) == pytest.approx((exact, 1 / 35))
    assert (row.permutations, row.enumerated) == (35, True)


def test_three_against_three_is_as_clear_as_it_can_be():
    row = tested(shifted("aaabbb"), group="aaabbb").iloc[0]
    assert (row.p_value, row.smallest_p, row.finding) == (0.1, 0.1, "clearest")
    assert tested(shifted("aaabbb"), group="ababab").iloc[0].finding == "too_few"
    assert tested(shifted("aaabbb"), group="aaabbb", day="xyxyxy").smallest_p["group"] >= 0.1


def test_replicates_of_a_unit_are_no_further_evidence():
    units, group = np.repeat(np.arange(6), 5), "a" * 15 + "b" * 15
    row = tested(shifted(group) + shifted(units, seed=1) / 3, units, group=group).iloc[0]
    assert (row.p_value, row.smallest_p, row.permuted) == (0.1, 0.1, "units")


def test_a_factor_within_units_shows_through_their_differences():
    units, time = np.repeat(np.arange(8), 2), "ab" * 8
    values = shifted(units, by=10) + shifted(time, by=1.5, seed=1)
    assert tested(values, time=time).p_value["time"] > 0.5
    found = tested(values, units, time=time, donor=[f"d{i}" for i in units], arm="x" * 8 + "y" * 8)
    assert found.p_value["time"] == found.smallest_p["time"] == 2 / 2**8
    assert found.permuted.tolist() == ["within units", "samples", "units"]
    assert found.finding["time"] == "separate"


def test_columns_that_cannot_be_told_apart_get_no_share():
    group = "aaaaaabbbbbb"
    found = tested(shifted(group), group=group, day=group.upper(), sex="fm" * 6)
    assert found.loc[["group", "day"], ["r2", "p_value"]].isna().all(axis=None)
    assert found.reason["group"] == "it cannot be told apart from day"
    assert found.p_value["sex"] > 0.05
    nested = tested(shifted(group), group=group, cage="pppqqqrrrsss")
    assert nested.reason["group"] == "it cannot be told apart from cage"
    assert nested.terms["cage"] == 2


def test_a_sample_with_a_gap_is_left_out_and_the_note_says_so():
    group, values = list("aaaaaabbbbbb"), shifted("aaaaaabbbbbb")
    found = tested(values, group=group, sex=[None, *"mfmfmfmfmfm"])
    assert found.samples.tolist() == [11, 11]
    assert found.note["group"] == "without 1 sample that had no sex"
    complete = tested(values[1:], group=group[1:], sex="mfmfmfmfmfm")
    assert found.r2.tolist() == pytest.approx(complete.r2.tolist())


def test_gaps_in_a_strong_column_do_not_leak_its_effect():
    strong, idle = np.repeat(["x", "y"], 15), "a" * 12 + "b" * 3 + "a" * 3 + "b" * 12
    gappy = [None if i < 4 or i >= 26 else each for i, each in enumerate(strong)]
    rows = [tested(shifted(strong, seed=i), idle=idle, strong=gappy).iloc[0] for i in range(40)]
    assert sum(row.p_value <= 0.05 for row in rows) <= 5


@pytest.mark.parametrize(
    ("group", "nested"),
    [
        ("n" * 8 + "t" * 8, [None] * 8 + ["I", "II"] * 4),
        ("c" * 6 + "d" * 6 + "e" * 6, [None] * 6 + [0.5 + i for i in range(12)]),
        ("ab" * 10, ["x", "x", "y", "y"] + [None] * 16),
    ],
)
def test_a_column_that_a_group_or_most_samples_lack_is_not_allowed_for(group, nested):
    row = tested(shifted(group), group=group, nested=nested).iloc[0]
    assert row.r2 == pytest.approx(tested(shifted(group), group=group).r2["group"])
    assert (row.samples, row.finding) == (len(group), "separate")
    assert row.note == f"not allowing for nested, missing in {nested.count(None)} samples"


def test_units_of_unequal_size_show_neither_a_shift_nor_a_spread():
    units, group = np.repeat(np.arange(12), [3] * 8 + [1] * 4), "a" * 24 + "b" * 4
    rows = [tested(shifted(units, 0.3, 200, i), units, group=group).iloc[0] for i in range(40)]
    assert sum(row.p_value <= 0.05 for row in rows) <= 5
    assert sum(row.finding == "spread" for row in rows) <= 4
    assert "from 12 of 28 samples" in rows[0].note
    assert tested(shifted(group), units, group=group).finding["group"] == "separate"


@pytest.mark.parametrize("sizes", [[3, 3], [4, 1]])
def test_replicates_of_a_biopsy_count_once_though_their_lanes_differ(sizes):
    biopsy = np.repeat(np.arange(12), sizes * 6)
    sheet = {"time": np.array(["a", "b"])[biopsy % 2], "lane": ("pqr" * 12)[: len(biopsy)]}
    rows = [tested(shifted(biopsy, 1, seed=i), biopsy // 2, **sheet).iloc[0] for i in range(40)]
    assert sum(row.p_value <= 0.05 for row in rows) <= 5
    row = tested(shifted(sheet["time"]), biopsy // 2, time=sheet["time"]).iloc[0]
    assert row.p_value == row.smallest_p == 2 / 2**6


def test_useless_columns_have_a_reason_and_spoil_no_other():
    group, values = "aaaabbbb", shifted("aaaabbbb")
    found = tested(values, group=group, name="stuvwxyz", site="k" * 8, empty=[None] * 8)
    assert found.reason.notna().tolist() == [False, True, True, True]
    assert found.r2["group"] == pytest.approx(tested(values, group=group).r2["group"])


def test_spread_is_told_from_position():
    group, values = "a" * 40 + "b" * 10, shifted("a" * 50)
    values[40:] = 3 * values[40:] - 2 * values.mean(axis=0)
    row = tested(values, group=group).iloc[0]
    assert row.p_value > 0.05
    assert (row.finding, row.spread_ratio) == ("spread", pytest.approx(3, rel=0.15))
    values[40:] += 5
    assert tested(values, group=group).iloc[0].finding == "separate"


def test_samples_are_recognised_by_fits_that_leave_them_out():
    group, sex = np.repeat([0, 1, 2], [9, 6, 5]), np.arange(20) % 2
    values = shifted(group, by=0.3) + shifted(sex, seed=1)
    design, right = np.c_[np.eye(3)[group], sex], []
    for i in range(20):
        rest, its = np.delete(design, i, 0), np.c_[np.eye(3), [sex[i]] * 3]
        fit, squares = np.linalg.lstsq(rest, np.delete(values, i, 0))[:2]
        variance = squares.sum() / 15 * np.diag(its @ np.linalg.inv(rest.T @ rest) @ its.T)
        misfit = np.square(values[i] - its @ fit).sum(axis=1) - variance
        right.append(misfit.argmin() == group[i])
    expected = pd.Series(right).groupby(group).mean().mean()
    assert 0.4 < expected < 0.9
    assert tested(values, group=group, sex=sex).recognised["group"] == pytest.approx(expected)


def test_pairs_say_which_groups_differ():
    sheet = pd.DataFrame({"group": list("abc" * 8)})
    values = shifted("aac" * 8)
    # The second group has exactly the mean of the first.
    values[1::3] += values[::3].mean(axis=0) - values[1::3].mean(axis=0)
    pairs = coassign.factors(values, sheet, pairs=True)
    assert pairs.finding.tolist() == ["none", "differ", "differ"]
    assert pairs.q_value.tolist() == pytest.approx(false_discovery_control(pairs.p_value))


def test_a_large_study_is_tested_on_a_stated_part_that_keeps_a_rare_group(monkeypatch):
    group = "a" * 196 + "b" * 4
    whole = tested(shifted(group), group=group).iloc[0]
    monkeypatch.setattr(strata, "MOST_OBSERVATIONS", 40)
    part = tested(shifted(group), group=group).iloc[0]
    assert part.note == "tests are from 40 of 200 samples, drawn at random"
    assert (part.r2, part.finding) == (whole.r2, "separate")


def test_a_sheet_is_matched_by_name_whatever_the_order():
    names = [f"s{i}" for i in range(20)]
    values = pd.DataFrame(shifted("ab" * 10, by=0.1), names)
    sheet = pd.DataFrame({"group": list("ab" * 10)}, names)
    expected = coassign.factors(values, sheet)
    pd.testing.assert_frame_equal(coassign.factors(values[::-1], sheet), expected)
    pd.testing.assert_frame_equal(coassign.factors(values, sheet[::-1].reset_index()), expected)
    with pytest.raises(coassign.CoassignError, match="lacks 's0'"):
        coassign.factors(values, sheet[1:])


@pytest.mark.parametrize(("in_x", "in_sheet"), [(int, int), (str, int), (int, str), (str, float)])
def test_numbers_are_matched_as_names(in_x, in_sheet):
    ids, group = range(101, 113), list("aaaaaabbbbbb")
    values = pd.DataFrame(shifted(group), map(in_x, ids))
    sheet = pd.DataFrame({"id": map(in_sheet, ids), "group": group}).sample(frac=1, random_state=1)
    expected = tested(shifted(group), group=group).r2.tolist()
    for each in (sheet, sheet.reset_index(drop=True), sheet.set_index("id")):
        assert coassign.factors(values, each).r2.tolist() == pytest.approx(expected)


def test_named_samples_are_never_matched_by_position_or_by_a_guess():
    values = pd.DataFrame(shifted("aabb"), ["s1", "s2", "s3", "s4"])
    sheet = pd.DataFrame({"id": ["S3", "S1", "S2", "S4"], "group": list("baab")})
    with pytest.raises(coassign.CoassignError, match="lacks 's1'"):
        coassign.factors(values, sheet)
    with pytest.raises(coassign.CoassignError, match="more than one way"):
        coassign.factors(
            values.set_axis([1, 2, 3, 4]), sheet.assign(id=[3, 1, 2, 4], run=[1, 2, 3, 4])
        )


def test_the_screen_has_a_line_for_each_factor(read):
    dataset = read({"plate": list("pq" * 10)}, {"technical": ["plate"]})
    lines = [line for line in summary(dataset) if "after allowing for" in line]
    assert [line.split()[0] for line in lines] == ["group", "plate"]
    assert lines[0].endswith("for 'plate', with p = 0.001. Its groups separate.")
    assert any("3 of the 3 pairs of groups of group: B and N" in line for line in summary(dataset))


def test_a_batch_that_only_the_samples_without_a_view_have_is_not_allowed_for(read, tmp_path):
    names = [f"s{i:02}" for i in range(30)]
    for name, size in {"rna": 30, "protein": 20}.items():
        values = pd.DataFrame(shifted("a" * size, seed=size), names[:size]).add_prefix("g")
        values.T.to_csv(tmp_path / f"{name}.csv")
    views = {name: {"matrix": str(tmp_path / f"{name}.csv")} for name in ("rna", "protein")}
    sheet = {"group": list("ab" * 15), "cohort": ["train"] * 20 + ["test"] * 10}
    dataset = read(sheet, {"views": views, "technical": ["cohort"]}, sizes=(15, 15))
    said = " ".join(summary(dataset))
    assert "after allowing for" not in said and "not allowing for cohort" in said
    assert "for every sample with every view" in said
    assert "Warning: Which samples lack the view protein goes with cohort" in said


@pytest.mark.parametrize(("depth", "warns"), [(0.7, True), (1, False)])
def test_a_class_that_follows_the_library_size_is_said_to(read, tmp_path, depth, warns):
    rng, group = np.random.default_rng(4), np.repeat(["control", "patient"], [6, 24])
    sizes = np.where(group == "control", depth, 1) * np.exp(rng.normal(0, 0.1, 30))
    counts = rng.poisson(np.outer(sizes, np.exp(rng.normal(3, 1.8, 3000))))
    frame = pd.DataFrame(counts, [f"s{i:02}" for i in range(30)]).add_prefix("g")
    frame.T.to_csv(path := tmp_path / "counts.csv")
    dataset = read({"group": group}, {"matrix": str(path)}, (6, 24), preprocess="auto")
    assert dataset.details.tables["factors"][0]["finding"] in ("none", "spread")
    found = [note.text for note in dataset.annotation.warnings]
    assert any("group follows the library size" in text for text in found) == warns
    with warnings.catch_warnings(record=True, action="always") as raised:
        coassign.factors(counts, {"group": group}, preprocess="auto")
    assert any("group follows the library size" in str(each.message) for each in raised) == warns
