"""Folders, workbooks, archives and sparse files."""

import bz2
import gzip
import lzma
import shutil
import zipfile

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csc_array
from told import said, texts
from xopen import xopen

from coassign.errors import CoassignError
from coassign.inputs import files
from coassign.inputs.formats import source_files
from coassign.inputs.reading import read_samples
from coassign.inputs.sparse import SparseMatrix, dense

TABLE = b"id,a,b\nx,1,2\ny,3,4\n"
VALUES = [[1, 3], [2, 4]]


@pytest.fixture
def folder(tmp_path):
    def make(files):
        for name, text in files.items():
            path = tmp_path / "folder" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path / "folder"

    return make


@pytest.fixture
def workbook(tmp_path):
    def make(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return make


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_text(write, compress):
    assert_array_equal(read_samples(write(compress(TABLE))).matrix.values, VALUES)
    with pytest.raises(CoassignError, match="cut off or damaged"):
        read_samples(write(compress(TABLE)[:-6]))


def test_compression_goes_by_the_content_and_not_the_name(tmp_path):
    with xopen(tmp_path / "table.zst", "wb", threads=0) as file:
        file.write(TABLE)
    (tmp_path / "table.zst").rename(tmp_path / "packed.csv")
    (tmp_path / "plain.csv.gz").write_bytes(TABLE)
    for name in ("packed.csv", "plain.csv.gz"):
        assert_array_equal(read_samples(tmp_path / name).matrix.values, VALUES)


def test_a_zip_archive_must_hold_one_file(tmp_path):
    path = tmp_path / "counts.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("counts.csv", TABLE)
    assert_array_equal(read_samples(path).matrix.values, VALUES)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", TABLE)
    with pytest.raises(CoassignError, match=r"'more\.csv'\. Unpack"):
        read_samples(path)


def test_a_file_larger_than_a_chunk_is_read_whole_up_to_the_limit(write, monkeypatch):
    monkeypatch.setattr("coassign.inputs.files._CHUNK", 8)
    path = write(gzip.compress(TABLE + b"\n" * 1000))
    assert_array_equal(read_samples(path).matrix.values, VALUES)
    monkeypatch.setattr(files, "MOST_BYTES", 500)
    with pytest.raises(CoassignError, match="limit of 500 bytes"):
        read_samples(path)


def test_a_stated_size_past_the_limit_is_refused(write, folder, tmp_path):
    with h5py.File(tmp_path / "huge.h5ad", "w") as file:
        file.create_group("obs"), file.create_group("var")
        file.create_dataset("X", (10**6, 10**6), chunks=True, dtype="f")
    header = "%%MatrixMarket matrix coordinate integer general\n9 9 5000000000\n"
    for path in (
        tmp_path / "huge.h5ad",
        write("#1.2\n900000\t900000\nName\tDescription\ta\nx\tX\t1\n"),
        folder({"matrix.mtx": header, "genes.tsv": "x\n", "barcodes.tsv": "a\n"}),
    ):
        with pytest.raises(CoassignError, match=r"too large.*limits"):
            read_samples(path)


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("{}.txt", "x\t{}\ny\t{}\n"),
        ("{}_htseq.counts", "x\tX\t{}\ny\tY\t{}\n__no_feature\t\t9\n"),
        ("{}.genes.v2", "gene\t007\nx\t{}\ny\t{}\n"),
        ("{}/quant.sf", "Name\tLength\tTPM\tNumReads\nx\t9\t.5\t{}\ny\t9\t.5\t{}\n"),
        ("{}.featureCounts.txt", "# Program\nGeneid\tLength\ts.bam\nx\t9\t{}\ny\t9\t{}\n"),
    ],
)
def test_one_file_for_each_sample(folder, name, template):
    files = {name.format("a"): template.format(1, 3), name.format("b"): template.format(2, 4)}
    path = folder({**files, "README": "Hello", "sheet.csv": "sample\nb\na\n"})
    study = read_samples(path, path / "sheet.csv")
    assert study.matrix.to_frame().to_dict() == {"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}
    assert study.matrix.samples == ["b", "a"]
    listed = source_files(path, [path / "sheet.csv"])
    assert [one for one in listed if listed[one]] == [path / one for one in files]
    assert any("'README'" in note for note in said(study))


@pytest.mark.parametrize("cell", ["inf", "many", "1_000", "4\t5"])
def test_a_fault_in_a_later_file_is_named(folder, cell):
    with pytest.raises(CoassignError, match=r"b\.txt"):
        read_samples(folder({"a.txt": "x\t1\ny\t3\n", "b.txt": f"x\t2\ny\t{cell}\n"}))


def test_files_are_joined_by_feature_and_must_have_the_same(folder):
    path = folder({"a.txt": "x\t1\ny\t3\n", "b.txt": "y\t4\nx\t2\n"})
    assert_array_equal(read_samples(path).matrix.values, VALUES)
    with pytest.raises(CoassignError, match=r"c\.txt and a\.txt.*only one of them has 'y'"):
        read_samples(folder({"c.txt": "x\t1\n"}))


@pytest.mark.parametrize(
    ("first", "second", "layer", "expected"),
    [
        ("100\t95\t6", "200\t190\t11", None, [95, 190]),
        ("100\t51\t50", "200\t99\t102", None, [100, 200]),
        ("100\t95\t6", "200\t11\t190", None, [100, 200]),
        ("100\t95\t6", "200\t190\t11", "Reverse", [6, 11]),
    ],
)
def test_stars_strand(folder, first, second, layer, expected):
    summary = "N_unmapped\t9000\t9000\t9000\nN_noFeature\t1\t1\t9000\n"
    files = {"aReadsPerGene.out.tab": first, "bReadsPerGene.out.tab": second}
    path = folder({name: f"{summary}x\t{counts}\n" for name, counts in files.items()})
    assert read_samples(path, layer=layer).matrix.values.ravel().tolist() == expected


def test_a_workbook_with_notes_matrices_and_its_sample_sheet(workbook):
    path = workbook(
        About=[["Made by the core facility"]],
        Counts=[["Title"], [], [None, "id", 7, "b"], [None, "x", 1.25, 960], [None, "y", 3, 4]],
        TPM=[["id", 7, "b"], ["x", 5, "#DIV/0!"], ["y", 7, 8]],
        Samples=[["name", "group"], ["b", 2], [7, 1]],
    )
    study = read_samples(path, path, wanted={"c": ["group"]})
    assert_array_equal(study.matrix.values, [[1.25, 3], [960, 4]])
    assert (study.matrix.samples, texts(study, "group")) == (["7", "b"], {"group": ["1", "2"]})
    assert any("worksheet 'Counts'. For 'About', 'TPM'" in note for note in said(study))
    other = read_samples(path, layer="tpm")
    assert_array_equal(other.matrix.values, [[5, 7], [np.nan, 8]])
    assert "#DIV/0! in 1 cell" in said(other)[0]


def test_thousands_that_a_spreadsheet_took_for_decimals_are_refused(workbook):
    with pytest.raises(CoassignError, match="could be 3828"):
        read_samples(workbook(Counts=[["id", "a", "b"], ["x", 960, 1.65], ["y", 3.828, 2.401]]))


def test_dates_in_a_workbook_are_kept_apart(formats, clean_counts):
    study = read_samples(formats / "excel_mangled.xlsx")
    assert_array_equal(study.matrix.values, clean_counts)
    assert any("look like dates" in note for note in said(study))


def test_tenx_stays_sparse_and_its_files_must_agree(formats, tmp_path):
    for path in (formats / "tenx").iterdir():
        shutil.copyfile(path, tmp_path / f"GSM1_{path.name}")
    study = read_samples(tmp_path, layer="antibody capture")
    assert isinstance(study.matrix, SparseMatrix)
    assert study.matrix.features == ["AB1", "AB2"]
    (tmp_path / "GSM1_barcodes.tsv.gz").write_text("a\nb\n")
    with pytest.raises(CoassignError, match=r"12 columns.*2 barcodes"):
        read_samples(tmp_path)


def test_a_cut_off_matrix_market_file_is_refused(folder):
    text = "%%MatrixMarket matrix coordinate integer general\n2 2 3\n1 1 5\n2 2 7\n"
    with pytest.raises(CoassignError, match="cut off"):
        read_samples(folder({"matrix.mtx": text, "genes.tsv": "x\ny\n", "barcodes.tsv": "a\nb\n"}))


def test_cell_rangers_hdf5(tmp_path):
    values = csc_array(np.array([[1, 2], [3, 4], [0, 9]]))
    with h5py.File(tmp_path / "filtered.h5", "w") as file:
        for part in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{part}"] = getattr(values, part)
        file["matrix/barcodes"] = np.array([b"a", b"b"])
        file["matrix/features/id"] = np.array([b"x", b"y", b"z"])
        file["matrix/features/feature_type"] = np.array([b"Gene Expression"] * 2 + [b"Peaks"])
    frame = dense(read_samples(tmp_path / "filtered.h5").matrix).to_frame()
    assert frame.to_dict() == {"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}


def test_dense_anndata_with_an_embedding_and_gaps(tmp_path):
    described = pd.DataFrame({"group": pd.Categorical(["A", None]), "n": [1.0, 2.0]}, ["a", "b"])
    data = anndata.AnnData(np.array([[1, np.nan], [2, 4]]), described)
    data.obsm["X_pca"] = np.array([[-1.0], [1.0]])
    data.layers["bad"] = csc_array(np.array([[1, 0], [0, np.inf]]))
    data.write_h5ad(path := tmp_path / "data.h5ad")
    study = read_samples(path, wanted={"c": ["group", "n"]})
    assert_array_equal(study.matrix.values, [[1, np.nan], [2, 4]])
    assert texts(study, "group", "n") == {"group": ["A", None], "n": ["1", "2"]}
    assert_array_equal(read_samples(path, layer="X_pca").matrix.values, [[-1], [1]])
    with pytest.raises(CoassignError, match=r"\('b'\), column '1': inf is infinite"):
        read_samples(path, layer="bad")
