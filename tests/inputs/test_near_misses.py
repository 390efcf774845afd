"""Files that can be read in a wrong way that looks right."""

import numpy as np
import pytest
from one_step import fit_steps
from told import said, texts

from coassign.arrays import Matrix
from coassign.errors import CoassignError
from coassign.inputs.reading import read_samples

FEATURES = "g1,g2,g3,g4"


def study(tmp_path, matrix, sheet=None, **options):
    (tmp_path / "m").write_text(matrix)
    (tmp_path / "s").write_text(sheet or "")
    wanted = {"input.classes": ["cls"]} if sheet else {}
    return read_samples(tmp_path / "m", sheet and tmp_path / "s", wanted=wanted, **options)


def test_a_sheet_is_not_joined_on_its_row_numbers(tmp_path):
    matrix = "gene,1,2,3\na,1,2,3\nb,4,5,7\n"
    sheet = '"","sample","cls"\n"1","{0}3","z"\n"2","{0}1","x"\n"3","{0}2","y"\n'
    assert texts(study(tmp_path, matrix, sheet.format("")), "cls") == {"cls": ["x", "y", "z"]}
    with pytest.raises(CoassignError, match="'003'"):
        study(tmp_path, matrix, sheet.format("00"))


def test_the_sheets_columns_are_not_clustered_but_a_gene_of_the_same_name_is(tmp_path):
    matrix = f"id,cls,age,TP53,{FEATURES}\n" + "".join(
        f"s{i},{i % 2},{50 + i},{i}.5,1,2,3,{i}\n" for i in range(4)
    )
    sheet = "id,cls,age,TP53\n" + "".join(
        f"s{i},{'ab'[i % 2]},{50 + i},{i % 2}\n" for i in range(4)
    )
    read = study(tmp_path, matrix, sheet)
    assert read.matrix.features == ["TP53", *FEATURES.split(",")]
    assert any("Dropped 'cls', 'age'" in note for note in said(read))


def test_two_stray_quotes_do_not_swallow_rows(tmp_path):
    with pytest.raises(CoassignError, match="line 2 opens a quote"):
        study(tmp_path, 'gene\ta\tb\n"5 end\t1\t2\ng2\t7\t7\nUTR 3"\t3\t4\ng4\t1\t1\n')


@pytest.mark.parametrize("last", ["45", "1030"])
def test_thousands_among_small_counts_are_not_decimals(tmp_path, last):
    with pytest.raises(CoassignError, match="could be 1234"):
        study(tmp_path, f"gene;a;b\ng1;1.234;96\ng2;12.500;3\ng3;0;{last}\n")


def test_one_and_one_point_zero_are_one_class_and_null_is_pointed_out(tmp_path):
    read = study(tmp_path, "gene,a,b,c\ng1,1,2,3\ng2,4,5,7\n", "id,cls\na,1\nb,1.0\nc,null\n")
    assert texts(read, "cls") == {"cls": ["1", "1", None]}
    assert any("those that say null" in note.text for note in read.sheet.texts("cls", "")[1])


def test_features_cannot_be_selected_once_they_are_scaled():
    matrix = Matrix(
        np.random.default_rng(0).normal(size=(5, 4)), list("abcde"), FEATURES.split(",")
    )
    with pytest.raises(CoassignError, match="Put it before scale"):
        fit_steps(matrix, [{"scale": {}}, {"top_features": {"n": 2}}])
