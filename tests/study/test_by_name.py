"""A Series or DataFrame is matched to the samples by name, or refused."""

import numpy as np
import pandas as pd
import pytest

import coassign
from coassign.study.given import given_study

RNG = np.random.default_rng(0)
DONOR, NAMES = np.arange(40) // 4, [str(101 + i) for i in range(40)]
X = pd.DataFrame(0.5 * RNG.normal(size=(40, 30)) + RNG.normal(size=(10, 30))[DONOR], NAMES)
SHEET = pd.DataFrame({"donor": DONOR, "arm": np.where(DONOR % 2, "a", "b")}, NAMES)
SHUFFLED = SHEET.sample(frac=1, random_state=2)


def test_a_unit_goes_with_its_sheet_or_with_its_names():
    expected = coassign.factors(X, SHEET[["arm"]], unit=DONOR)
    numbered = SHUFFLED.reset_index(names="sample")
    for data, sheet, unit in [
        (X, numbered[["sample", "arm"]], numbered["donor"]),
        (X, numbered[["sample", "arm"]], SHEET["donor"]),
        (X, SHEET[["arm"]], SHUFFLED["donor"]),
        (X, SHUFFLED[["arm"]], DONOR),
        (X.to_numpy(), SHEET[["arm"]], SHUFFLED["donor"]),
    ]:
        found = coassign.factors(data, sheet, unit=unit)
        assert found.r2[0] == pytest.approx(expected.r2[0])
        assert (found.p_value[0], found.permutations[0]) == (expected.p_value[0], 252)


@pytest.mark.parametrize("kind", [str, int, float])
def test_units_labels_and_designs_are_put_in_order(kind):
    sheet = SHUFFLED.set_axis(SHUFFLED.index.astype(kind))
    data = given_study(X, sheet["donor"], sheet[["donor"]], None)
    assert data.units.tolist() == data.design[:, 0].tolist() == DONOR.tolist()
    found, expected = (
        coassign.separation(X, labels, datasets=19) for labels in (sheet["arm"], list(SHEET["arm"]))
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("sheet", "fault"),
    [
        (SHUFFLED.rename({"101": "101 "}), "lacks '101'"),
        (SHUFFLED.reset_index(drop=True), "only counts the rows"),
        (pd.concat([SHEET, SHEET[:1]]), "names a sample twice"),
    ],
)
def test_what_cannot_be_matched_is_refused(sheet, fault):
    for call in (
        lambda: coassign.assess(X, unit=sheet["donor"]),
        lambda: coassign.assess(X, design=sheet[["donor"]]),
        lambda: coassign.separation(X, sheet["arm"]),
        lambda: coassign.factors(X, SHEET[["arm"]], unit=sheet["donor"]),
    ):
        with pytest.raises(coassign.CoassignError, match=fault):
            call()


def test_row_numbers_do_not_pass_for_the_names_of_numbered_samples():
    numbered = X.set_axis(sorted(map(str, range(40))))
    with pytest.raises(coassign.CoassignError, match="only counts the rows"):
        given_study(numbered, pd.Series(DONOR), None, None)


def test_runs_are_matched_by_name():
    together = coassign.cocluster([SHEET["donor"], SHUFFLED["donor"]]).C
    np.testing.assert_array_equal(together, DONOR[:, None] == DONOR)
    with pytest.raises(coassign.CoassignError, match="lacks '101'"):
        coassign.cocluster([SHEET["donor"], SHUFFLED["donor"].rename({"101": "x"})])
