import gzip

import pytest
from told import said

from coassign.errors import CoassignError
from coassign.inputs.files import InputFile
from coassign.inputs.tables import read_table


def read_rows(*where):
    return read_table(InputFile(*where))


def cells(table):
    return [table.header, *(row.cells() for row in table.rows)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["ä", "Probe ä", "µ±°", "É", "5 €", "×÷", "“a” – b"])
@pytest.mark.parametrize("rows", [1, 2000])
def test_one_accent_survives_in_any_usual_encoding(write, encoding, name, rows):
    first = write(f"{name},a\nx,1\n".encode(encoding), "first")
    last = write(("id,a\n" + "x,1\n" * rows + f"{name},2\n").encode(encoding), "last")
    assert read_rows(first, "s").header == [name, "a"]
    table = read_rows(last, "s")
    assert table.rows[-1].cells() == [name, "2"]
    assert any("Windows-1252" in note for note in said(table)) == (encoding == "cp1252")


@pytest.mark.parametrize(
    "encoding", ["cp1251", "koi8-r", "shift_jis", "utf-16-le", "utf-16", "utf-8-sig", "gb18030"]
)
def test_a_stated_encoding_is_used(write, encoding):
    path = write("Проба,a\nx,1\n".encode(encoding))
    assert read_rows(path, "s", encoding).header == ["Проба", "a"]


def test_utf_8_is_taken_however_odd_its_text_looks(write):
    names = [f"IFN-γ{i}" for i in range(50)]
    assert read_rows(write(";".join(names) + "\n" + "1;" * 49 + "1\n"), "s").header == names


def test_a_stated_encoding_that_does_not_fit_is_refused(write):
    with pytest.raises(CoassignError, match="not text in utf-8"):
        read_rows(write("id,ä\nx,1\n".encode("cp1252")), "s", "utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "id\ta\tb\nx\t1\t2\ny\t3\t4\n",
        "id;a;b\r\nx;1;2\r\ny;3;4",
        "id,a,b\rx,1,2\ry,3,4\r",
        '"id", "a" ,"b"\n x ,1, 2\n\n  \n,,\n"y","3","4"\n',
        '"id" "a" "b"\n"x" 1 2\n"y" 3 4\n',
        "Title, by me\nid\ta\tb\nx\t1\t2\ny\t3\t4\n",
        "Title,,\n,,\nExported,2024,\nid,a,b\nx,1,2\ny,3,4\n",
        '# one; "two", three\n#1,1,1\nid,a,b\nx,1,2\ny,3,4\n',
        "# made by biom\n#id\ta\tb\nx\t1\t2\ny\t3\t4\n",
        "id,a,b,\nx,1,2\ny,3,4\n",
        "id|a|b\nx|1|2\ny|3|4\n",
        "id  a b\nx   1 2\ny   3 4\n",
        '# a 5" gel\nid\ta\tb\nx\t1\t2\ny\t3\t4\n',
    ],
)
def test_dialects_give_the_same_cells(write, text):
    expected = [["id", "a", "b"], ["x", "1", "2"], ["y", "3", "4"]]
    assert cells(read_rows(write(text), "s")) == expected
    assert cells(read_rows(write(gzip.compress(text.encode())), "s")) == expected


def test_separators_inside_cells_stay_there(write):
    table = read_rows(write('id,a\nP1;P2,"x, ""y""\nz"\n5"UTR;P3,"p\tq"\n'), "s")
    assert cells(table) == [["id", "a"], ["P1;P2", 'x, "y" z'], ['5"UTR;P3', "p q"]]
    assert [row.line for row in table.rows] == [2, 4]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("group\ns1\tA\ns2\tB\n", ["", "group"]),
        (",group\ns1,A\ns2,B\n", ["", "group"]),
        ("My study\n\nrun,group\ns1,A\n", ["run", "group"]),
        ("My study\nsample,group\ns1,A\n", ["sample", "group"]),
    ],
)
def test_a_title_is_told_from_a_header_with_one_name(write, text, header):
    assert read_rows(write(text), "s").header == header


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n,,\n", "is empty"),
        ("id,a,b\n", "no rows below"),
        ("id,a,b\nx,1,2\ny,3", r"line 3 \('y'\) has 2 cells.*cut off"),
        ("id,a,b\nx,1,2,9\ny,3,4\nz,5,6\n", r"line 2 \('x'\) has 4 cells"),
        ("id,a,b\nx,1\ny,3\n", "header on line 1 has 3 cells"),
        ("id,a,b\nx,1,2,3\ny,4,5,6\n", "header on line 1 has 3 cells"),
        ("a,b,c\nx,1,2,\ny,4,5,\n", "header on line 1 has 3 cells"),
        ('id,a\n"x,1\ny,2\n', "line 2 opens a quote"),
        ('id,a\n"x,1\ny,2\n"z,3\n', "line 2 opens a quote"),
        ("id,a\nx,1\0\n", "line 2 holds a NUL"),
        (gzip.compress(b"id,a\nx,1\n", mtime=0)[:-5], "cut off or damaged"),
        (b"PK\x03\x04rest", "cut off or damaged"),
        (b"\x89HDF\r\n", "HDF5.*to_csv"),
        (b"\x81\x8d\x8f", "is not text"),
    ],
)
def test_broken_files_are_refused(write, content, message):
    with pytest.raises(CoassignError, match=f"^input.runs: .*{message}"):
        read_rows(write(content), "input.runs")


def test_a_folder_and_a_missing_file_name_the_setting(tmp_path):
    with pytest.raises(CoassignError, match=r"input\.runs: .* is a folder"):
        read_rows(tmp_path, "input.runs")
    with pytest.raises(CoassignError, match=r"input\.runs: .*absent does not exist"):
        read_rows(tmp_path / "absent", "input.runs")
