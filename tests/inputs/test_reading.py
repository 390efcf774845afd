import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from told import said, texts

from coassign.errors import CoassignError
from coassign.inputs.reading import read_samples

MATRIX = "id,a,b,c\nx,1,2,3\ny,4,5,6\n"
GROUP = {"input.classes": ["group"]}
GROUPS = list("ABBABAABABBA")


@pytest.fixture
def study(write):
    def read(sheet=None, matrix=MATRIX, **options):
        return read_samples(write(matrix), sheet and write(sheet, "sheet.txt"), **options)

    return read


@pytest.mark.parametrize("matrix", ["clean.tsv", "transposed.csv"])
@pytest.mark.parametrize("sheet", ["samples.tsv", "cbioportal_data_clinical_sample.txt"])
def test_the_sheet_gives_the_orientation_and_is_joined_by_name(
    formats, clean_counts, matrix, sheet
):
    read = read_samples(formats / matrix, formats / sheet, wanted=GROUP)
    assert_array_equal(read.matrix.values, clean_counts)
    assert read.matrix.values.flags.c_contiguous
    assert read.matrix.values.dtype == np.float64
    assert read.matrix.samples == list(clean_counts.index)
    assert texts(read, "group") == {"group": GROUPS}
    assert not any(str(formats) in note for note in said(read))


def test_only_an_assumed_orientation_is_noted(study):
    [note] = said(study())
    assert "columns, which gives 3 samples ('a', 'b', 'c') and 2 features" in note
    stated = study(samples_in="rows")
    assert (stated.matrix.samples, said(stated)) == (["x", "y"], [])


def test_names_on_both_axes_need_a_stated_orientation(study):
    square = "id,a,b\na,1,2\nb,3,4\n"
    with pytest.raises(CoassignError, match=r"Set input\.samples_in"):
        study("sample\na\nb\n", square)
    assert_array_equal(study("sample\na\nb\n", square, samples_in="rows").matrix.values[0], [1, 2])


def test_annotation_columns_can_be_excluded(formats, clean_counts):
    annotation = ["Chr", "Start", "End", "Strand", "Length"]
    read = read_samples(formats / "featurecounts.txt", exclude_samples=annotation)
    assert_array_equal(read.matrix.values, clean_counts)
    assert any("'Length'" in note for note in said(read))


def test_an_excluded_sample_may_be_empty_and_absent_from_the_sheet(study):
    read = study("sample\na\nc\n", "id,a,b,c\nx,1,,3\ny,4,,NA\n", exclude_samples=["b"])
    assert_array_equal(read.matrix.values, [[1, 4], [3, np.nan]])
    assert "The matrix lacks 1 of its 4 values." in said(read)


def test_with_samples_in_rows_a_row_and_a_column_can_be_excluded(study):
    matrix = "id,x,site,y\na,1,Oslo,2\nb,failed,Rome,4\nc,5,Bern,6\n"
    read = study(None, matrix, samples_in="rows", exclude_samples=["b", "site"])
    assert read.matrix.to_frame().to_dict() == {"x": {"a": 1, "c": 5}, "y": {"a": 2, "c": 6}}


def test_the_sheet_vouches_for_a_sample_named_like_annotation(study):
    assert study("sample\nStart\nEnd\n", "id,Start,End\nx,1,2\n").matrix.samples == ["Start", "End"]


def test_spellings_of_one_class_are_merged_and_extra_rows_noted(study):
    sheet = "sample,GROUP\nNA,None\ne,NA\nd,b  cell \nc,B cell\nb,B cell\nz,T\n"
    read = study(sheet, "id,b,c,d,e,NA\nx,1,2,3,4,5\n", wanted=GROUP)
    assert texts(read, "group") == {"group": ["B cell", "B cell", "B cell", None, "None"]}
    notes = " ".join([*said(read), *map(str, read.sheet.texts("group", "")[1])])
    assert "'b  cell '" in notes
    assert "Ignored 1 row of the sample sheet with no sample in the matrix: 'z'" in notes


def test_a_full_stop_or_full_width_letters_make_no_new_class(study):
    sheet = "sample,group\na,tumour\nb,tumour\nc,tumour.\nd,ｔｕｍｏｕｒ\ne,normal\n"
    read = study(sheet, "id,a,b,c,d,e\nx,1,2,3,4,5\n", wanted=GROUP)
    assert texts(read, "group") == {"group": ["tumour"] * 4 + ["normal"]}


def test_two_possible_keys_need_sample_id(study):
    sheet = "sample,partner,group\na,b,A\nb,c,B\nc,a,C\n"
    with pytest.raises(CoassignError, match=r"'sample' and column 'partner'.*input\.sample_id"):
        study(sheet)
    assert texts(study(sheet, sample_id="Partner", wanted=GROUP), "group")["group"] == [
        "C",
        "A",
        "B",
    ]


def test_two_keys_that_agree_are_one(study):
    sheet = "sample,alias,group\nc,c,C\nb,b,B\na,a,A\n"
    assert texts(study(sheet, wanted=GROUP), "group")["group"] == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("sample,group\na,A\nb,B\nq,C\n", {}, "1 of the 3 samples.*'c'.*'q'"),
        ("sample,group\np,T\nq,T\nr,U\n", {}, "'a', 'b', 'c'.*'p', 'q', 'r'"),
        ("sample,group\nA,A\nb,B\nc,C\n", {}, "'a' may be the sheet's 'A'.*letter case"),
        ("sample,group\na,A\nb,B\nc,C\na,D\n", {"wanted": GROUP}, "'a' on both line 2 and line 5"),
        ("a,A\nb,B\nc,C\n", {}, "no header"),
        ("sample,kind\na,A\nb,B\nc,C\n", {"wanted": GROUP}, "input.classes.*'sample', 'kind'"),
        ("sample,Group,GROUP\na,A,A\nb,B,A\nc,C,A\n", {"wanted": GROUP}, "2 columns called"),
        ("sample\na\nb\nc\n", {"sample_id": "name"}, "input.sample_id.*no column 'name'"),
        ("sample\na\nb\nc\n", {"samples_in": "rows"}, "matrix's rows: 'x', 'y'"),
        (None, {"wanted": GROUP}, "input.classes.*sample_sheet is not set"),
        (None, {"exclude_samples": ["x"]}, "exclude_samples: 'x' not found.*'a', 'b', 'c'"),
        (None, {"exclude_samples": ["a", "b", "c"]}, "no samples left"),
    ],
)
def test_settings_and_sheets_that_do_not_fit_are_refused(study, sheet, options, message):
    with pytest.raises(CoassignError, match=message):
        study(sheet, **options)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ("r_check_names.tsv", "'X007' may be the sheet's '007': R rewrites"),
        ("excel_mangled_utf8_bom.csv", "'7' may be the sheet's '007'.*Excel"),
        ("excel_mangled.xlsx", "'7' may be the sheet's '007'.*Excel"),
        ("htseq_no_header.tsv", "no header.*never joined by position"),
    ],
)
def test_rewritten_names_are_explained_and_not_joined(formats, matrix, message):
    with pytest.raises(CoassignError, match=message):
        read_samples(formats / matrix, formats / "samples.tsv")


def test_a_missing_sheet_names_its_setting(formats, tmp_path):
    with pytest.raises(CoassignError, match=r"^input\.sample_sheet: .*does not exist"):
        read_samples(formats / "clean.tsv", tmp_path / "absent.tsv")


def test_reading_imports_nothing_heavy(formats):
    code = (
        "import sys, pathlib, coassign.preprocess.recipe as recipe;"
        "import coassign.inputs.reading as study;"
        "recipe.prepare(study.read_samples(*map(pathlib.Path, sys.argv[1:])), 'auto');"
        "print({'pandas', 'pydantic', 'scipy', 'h5py', 'python_calamine'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, formats / "clean.tsv", formats / "samples.tsv"]
    assert subprocess.check_output(command, text=True).strip() == "set()"
