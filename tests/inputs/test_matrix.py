import logging
import warnings
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from coassign import read_matrix
from coassign.errors import CoassignError


def read(path, *arguments):
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        patch.object(logging.getLogger("coassign"), "warning", warnings.warn),
    ):
        frame = read_matrix(path, *arguments)
    return frame, " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("name", "samples_in", "note"),
    [
        ("clean.tsv", "columns", ""),
        ("transposed.csv", "rows", ""),
        ("r_write_table.tsv", "columns", ""),
        ("r_write_table_default.txt", "columns", ""),
        ("r_write_csv.csv", "columns", ""),
        ("excel_semicolon_cp1252.csv", "columns", "decimal commas"),
        ("star_merged.tsv", "columns", "'N_unmapped'"),
    ],
)
def test_plain_layouts_give_the_same_matrix(formats, clean_counts, name, samples_in, note):
    frame, notes = read(str(formats / name), samples_in)
    assert_array_equal(frame, clean_counts)
    assert list(frame.index) == list(clean_counts.index)
    assert list(frame.columns) == list(clean_counts.columns)
    assert note in notes if note else not notes


def test_htseq_summary_rows_are_not_features(formats, clean_counts):
    frame, notes = read(formats / "htseq_merged.tsv")
    assert_array_equal(frame, clean_counts)
    assert "'__no_feature'" in notes


def test_symbols_that_excel_made_dates_are_kept_apart(formats, clean_counts):
    frame, notes = read(formats / "excel_mangled_utf8_bom.csv")
    assert_array_equal(frame, clean_counts)
    assert list(frame.columns).count("1-Mar") == 2
    assert "not merged" in notes
    assert "dates" in notes


@pytest.mark.parametrize("corner", ["Entrez_Gene_Id,", ",", ""])
def test_names_are_text(write, corner):
    frame, _ = read(write(f"{corner}007,1e5,NA,1.50\n0042,1,2,3,4\n7157,5,6,7,8\n"))
    assert list(frame.index) == ["007", "1e5", "NA", "1.50"]
    assert list(frame.columns) == ["0042", "7157"]


@pytest.mark.parametrize(
    "missing", ["", " ", "NA", " na ", "NaN", "#N/A", "NULL", ".", "-", "<NA>"]
)
def test_spellings_of_missing(write, missing):
    frame, _ = read(write(f"id,a,b\nx,{missing},-2\ny,3,{missing}\n"))
    assert_array_equal(frame, [[np.nan, 3], [-2, np.nan]])


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("1,234;0,5", [1.234, 0.5]),
        ("0,123;1,5E2", [0.123, 150]),
        (".;1,5", [np.nan, 1.5]),
        ("1.234;960.000", [1.234, 960]),
        ("1.2345;1960", [1.2345, 1960]),
        ("\xa01e-3;−2", [0.001, -2]),
    ],
)
def test_spellings_of_numbers(write, row, expected):
    frame, _ = read(write(f"id;a;b\nx;{row}\ny;1;2\n"))
    assert_array_equal(frame["x"], expected)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("high", "is not a number"),
        ("#DIV/0!", "is not a number"),
        ("0x1A", "is not a number"),
        ("１２", "is not a number"),
        ("1#2", "is not a number"),
        ("-Inf", "is infinite"),
        ("1e999", "is infinite"),
        ("1_000", "thousands separators"),
        ("1 000", "thousands separators"),
        ("1,234,567", "thousands separators"),
        ("1,234", "could be 1234"),
        ("1.234", "could be 1234"),
    ],
)
def test_a_bad_cell_is_named(write, cell, message):
    with pytest.raises(CoassignError, match=message) as error:
        read_matrix(write(f"# comment\nid\ta\tb\n\nx\t960\tNA\ny\t3\t{cell}\n"))
    assert f"line 5 ('y'), column 'b': {cell!r}" in str(error.value)


def test_a_large_file_is_read_exactly_and_a_late_fault_is_placed(write):
    values = np.random.default_rng(1).normal(size=(700, 160))
    values[3, 4] = values[690, 159] = np.nan
    lines = ["id," + ",".join(f"s{j}" for j in range(160))]
    lines += [f"g{i}," + ",".join(map(repr, row)) for i, row in enumerate(values.tolist())]
    text = "\n".join(lines).replace("nan", "NA") + "\n"
    assert_array_equal(read(write(text))[0], values.T)
    with pytest.raises(CoassignError, match=r"line 692 \('g690'\), column 's159'"):
        read_matrix(write(text.replace("NA\n", "low\n")))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (",id,a,,b,\n,x,1,,2,\n,y,3,,4,\n", "3 empty columns"),
        ("id,a,b\nx,1,2,\ny,3,4,\n", "1 empty column"),
        ("id,a,b\n,-,-\nx,1,2\ny,3,4\n", "no name and no value"),
        ("id,a,b\nx,1,2\nz,NA,\ny,3,4\n", "no value at all: 'z'"),
        ("id,a,b\nx,1,2\ny,3,4\nGrand Total,4,6\n", "'Grand Total'"),
        ("id,a,b\nclass,AML,ALL\nx,1,2\ny,3,4\n", "'class'"),
        ('"","gene","a","b"\n"1","x",1,2\n"2","y",3,4\n', "numbers the rows"),
        ("id,a,b,Total\nx,1,2,3\ny,3,4,7\n", "columns 'Total', as annotation"),
        ("Counts\nid,a,b\nx,1,2\ny,3,4\n", "Skipped 1 title"),
        ("id,a,b\nx,1,2\ny,3,4", "no final line end"),
    ],
)
def test_whatever_is_dropped_or_assumed_gives_a_warning(write, text, note):
    frame, notes = read(write(text))
    assert frame.to_dict() == {"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}
    assert note in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,a,b,a\nx,1,2,3\n", "'a' is used 2 times, first in column 2 and column 4"),
        ("id,a,b\nx,1,\ny,2,NA\n", "no value at all for 1 sample: 'b'.*exclude_samples"),
        ("a,b,c\n1,2,3\n4,5,6\n", "no column of names"),
        ("1,2,3\n4,5,6\n", "no header"),
        ("x,NA,2\ny,5,6\n", "no header"),
        ("x,TP53,1,2\ny,MYC,5,6\n", "no header"),
        ("a,b,\nx,1,2\ny,3,4\n", "column 3 has values but no name"),
        ("id,a,b\nx,1,2\n,3,4\n", "line 3 has values but no name"),
        ("id:a:b\nx:1:2\n", "only one column"),
        ("id;a;b\nx;1,5;2\ny;3;4.5\n", "'1,5' has a comma, but '4.5' on line 3 has a point"),
        ("id,a,b\nx,960,885\ny,3.828,2807\n", "'3.828' could be 3828"),
        ("id,a,b\nTotal,1,2\n", "no features"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(write, text, message):
    with pytest.raises(CoassignError, match=message):
        read_matrix(write(text))


def test_an_unknown_orientation_is_refused(formats):
    with pytest.raises(CoassignError, match="Did you mean 'rows'"):
        read_matrix(formats / "clean.tsv", "row")
