import gzip
import os
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from told import said, texts

from coassign import CoassignError, read_matrix
from coassign.inputs.formats import source_files
from coassign.inputs.reading import read_samples
from coassign.inputs.sparse import dense

GROUP = {"input.classes": ["group"]}
GROUPS = list("ABBABAABABBA")


@pytest.fixture
def identifiers(formats):
    return pd.read_csv(formats / "features.tsv", sep="\t")


@pytest.fixture
def edited(formats, write):
    def edit(name, old, new):
        text = (formats / name).read_text(encoding="utf-8")
        assert old in text
        return write(text.replace(old, new))

    return edit


@pytest.mark.parametrize(
    ("name", "layout", "names", "note"),
    [
        ("featurecounts.txt", "featureCounts", "feature", "'Strand', 'Length'"),
        ("htseq_merged.tsv", "HTSeq", "feature", "'007.bam' to '007'"),
        ("htseq", "HTSeq", "feature", "'__no_feature'"),
        ("star_merged.tsv", "STAR", "feature", "'N_unmapped'"),
        ("star", "STAR", "feature", "reverse counts"),
        ("salmon.merged.gene_counts.tsv", "Salmon", "feature", "'gene_name'"),
        ("geo_series_matrix.txt", "GEO series matrix", "feature", "titles"),
        ("v1_2.gct", "GCT", "feature", "'Description'"),
        ("v1_3.gct", "GCT", "feature", "'entrez'"),
        ("cbioportal_data_mrna.txt", "cBioPortal", "symbol", "'Entrez_Gene_Id'"),
        ("tenx", "10x", "feature", "Dropped 2 features"),
        ("tenx/matrix.mtx.gz", "10x", "feature", "'Antibody Capture'"),
        ("matrix.rds", "RDS", "feature", ""),
    ],
)
def test_each_layout_gives_the_same_study(
    formats, clean_counts, identifiers, name, layout, names, note
):
    study = read_samples(formats / name, formats / "samples.tsv", wanted=GROUP)
    assert_array_equal(dense(study.matrix).values, clean_counts)
    assert study.matrix.samples == list(clean_counts.index)
    assert study.matrix.features == list(identifiers[names])
    assert (study.layout, texts(study, "group")) == (layout, {"group": GROUPS})
    assert study.sheet.names == ["sample", "group", "batch", "geo_accession"]
    assert note in " ".join(said(study))
    assert not any("/" in note for note in said(study))


@pytest.mark.parametrize("name", ["geo_series_matrix.txt", "v1_3.gct", "anndata.h5ad"])
def test_a_files_own_metadata_is_the_sheet(formats, name):
    study = read_samples(formats / name, wanted={"a": ["GROUP", "batch"]}, exclude_samples=["1-A"])
    assert texts(study, "GROUP", "batch") == {
        "GROUP": list("ABABAABABBA"),
        "batch": ["b1"] * 5 + ["b2"] * 6,
    }
    with pytest.raises(CoassignError, match=r"'age'.*has only.*'group', 'batch'"):
        read_samples(formats / name, wanted={"a": ["age"]})


@pytest.mark.parametrize("name", ["anndata.h5ad", "matrix.rds", "excel_mangled.xlsx", "v1_3.gct"])
def test_the_extension_does_not_matter(formats, write, name):
    expected = dense(read_samples(formats / name).matrix).values
    read = read_samples(write((formats / name).read_bytes(), "counts.xls"))
    assert_array_equal(dense(read.matrix).values, expected)


@pytest.mark.parametrize("name", ["anndata.h5ad", "matrix.rds", "excel_mangled.xlsx", "v1_2.gct"])
def test_half_a_file_is_refused(formats, write, name):
    content = (formats / name).read_bytes()
    with pytest.raises(CoassignError, match="cut off"):
        read_samples(write(content[: len(content) // 2]))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("geo_series_matrix_empty.txt", "no values.*supplementary"),
        ("star/007_ReadsPerGene.out.tab", "strands.*folder"),
        ("list.rds", "neither a data frame nor.*saveRDS"),
        ("no_names.rds", "row and column names"),
        ("samples.tsv", "words and no numbers"),
    ],
)
def test_files_that_hold_no_matrix_are_refused(formats, name, message):
    with pytest.raises(CoassignError, match=message):
        read_samples(formats / name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("clean.tsv", "one set of values"),
        ("matrix.rds", "one set of values"),
        ("excel_mangled.xlsx", "worksheets 'counts'"),
        ("anndata.h5ad", "Accepted: X, counts"),
        ("star", "unstranded, forward, reverse"),
        ("maxquant_proteinGroups.txt", "LFQ intensity, Intensity"),
    ],
)
def test_an_unknown_layer_is_refused(formats, name, message):
    with pytest.raises(CoassignError, match=f"^input.layer.*{message}"):
        read_samples(formats / name, layer="other")


@pytest.mark.parametrize(
    ("name", "module", "extra"), [("matrix.rds", "rdata", "rds"), ("anndata.h5ad", "h5py", "hdf5")]
)
def test_a_missing_extra_is_named(formats, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(CoassignError, match=rf"pip install 'coassign\[{extra}\]'"):
        read_samples(formats / name)


def test_anndata_has_layers_and_its_own_orientation(formats, clean_counts, caplog):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        frame = read_matrix(formats / "anndata.h5ad", layer="counts")
    pd.testing.assert_frame_equal(frame, clean_counts, check_dtype=False, check_names=False)
    assert not caplog.text
    with warnings.catch_warnings(action="error", category=UserWarning):
        logged = read_matrix(formats / "anndata.h5ad")
    assert "Read the layer 'X'. For 'counts'" in caplog.text
    assert_allclose(logged, np.log1p(clean_counts), rtol=1e-6)


def test_htseq_without_a_header_keeps_its_first_gene_and_asks_for_names(formats, clean_counts):
    study = read_samples(formats / "htseq_no_header.tsv")
    assert_array_equal(study.matrix.values, clean_counts)
    assert "first line with their names" in said(study)[0]


def test_geo_joins_by_accession_too(formats, write):
    sheet = "gsm,group\n" + "".join(f"GSM999000{i:02},g{i}\n" for i in range(12, 0, -1))
    geo = formats / "geo_series_matrix.txt"
    study = read_samples(geo, write(sheet), wanted=GROUP, exclude_samples=["007"])
    assert texts(study, "group")["group"] == [f"g{i}" for i in range(2, 13)]
    assert read_samples(geo, sample_id="geo_accession").matrix.samples[0] == "GSM99900001"


def test_geo_with_ragged_characteristics_repeated_titles_and_gaps(write):
    text = (
        '!Series_summary\t"A 5" needle"\n!Sample_title\t"t"\t"t"\n'
        '!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"age: 3"\t"group: B: late"\n'
        '!Sample_characteristics_ch1\t"group: A"\t""\n!series_matrix_table_begin\n'
        '"ID_REF"\t"GSM2"\t"GSM1"\n1\t0.5\tnull\n2\t\t7\n'
    )
    whole = gzip.compress(f"{text}!series_matrix_table_end\n".encode())
    study = read_samples(write(whole), wanted={"a": ["group", "age"]})
    assert study.matrix.samples == ["GSM2", "GSM1"]
    assert texts(study, "group", "age") == {"group": ["B: late", "A"], "age": [None, "3"]}
    assert_array_equal(study.matrix.values, [[0.5, np.nan], [np.nan, 7]])
    with pytest.raises(CoassignError, match=r"table_end.*cut off"):
        read_samples(write(text))


def test_gct_sizes_are_checked_and_its_filler_is_missing(edited):
    with pytest.raises(CoassignError, match=r"states 31 features and 12 samples.*30 and 12"):
        read_samples(edited("v1_3.gct", "30\t12", "31\t12"))
    assert np.isnan(read_samples(edited("v1_3.gct", "\t960\t", "\t-666\t")).matrix.values[0, 0])


def test_a_cbioportal_row_without_a_symbol_takes_its_entrez_id(edited):
    study = read_samples(edited("cbioportal_data_mrna.txt", "FAKE02", ""))
    assert study.matrix.features[:2] == ["FAKE01", "900000002"]


@pytest.mark.parametrize("spelling", ["LFQ intensity ", "LFQ.intensity."])
def test_maxquant(edited, clean_counts, identifiers, spelling):
    path = edited("maxquant_proteinGroups.txt", "LFQ intensity ", spelling)
    study = read_samples(path)
    assert_array_equal(study.matrix.values, clean_counts.replace(0, np.nan))
    assert study.matrix.samples == list(clean_counts.index)
    assert [name.split(";")[0] for name in study.matrix.features] == list(identifiers["protein"])
    assert read_samples(path, layer="intensity").matrix.values[0, 0] == 2913


@pytest.mark.parametrize(
    ("columns", "samples"),
    [
        (["Score", "Intensity", "Intensity L", "Intensity H"], ["L", "H"]),
        (["iBAQ peptides", "iBAQ", "iBAQ a", "iBAQ b"], ["a", "b"]),
        (["Intensity L", "Intensity H", "Intensity L a", "Intensity H a"], ["L a", "H a"]),
        ([f"Reporter intensity corrected {c}" for c in ("1", "2", "1 a", "2 a")], ["1 a", "2 a"]),
    ],
)
def test_maxquants_totals_are_not_samples(write, columns, samples):
    study = read_samples(write("\t".join(["Protein IDs", *columns]) + "\nP1\t1\t2\t3\t4\n"))
    assert study.matrix.samples == samples
    assert_array_equal(study.matrix.values, [[3], [4]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("integer_na.rds", pd.DataFrame([[1, np.nan, 3], [4, 5, 6]], ["007", "NA"], list("xxz"))),
        ("data_frame.rds", pd.DataFrame([[1.125, 960], [4, 6]], ["007", "b"], ["x", "z"])),
        ("row_names.rds", pd.DataFrame([[1, 2], [3, 4]], ["a", "b"], ["7157", "4609"])),
    ],
)
def test_r_objects(formats, name, expected):
    frame = read_samples(formats / name).matrix.to_frame()
    pd.testing.assert_frame_equal(frame, expected, check_dtype=False, check_names=False)


@pytest.mark.parametrize("name", ["clean.tsv", "anndata.h5ad", "htseq", "star", "tenx"])
def test_the_files_listed_without_parsing_are_those_that_are_read(formats, name, monkeypatch):
    listed, opened, real = source_files(formats / name), set(), os.open
    monkeypatch.setattr(os, "open", lambda path, *rest: opened.add(path) or real(path, *rest))
    read_samples(formats / name)
    assert {path for path in listed if listed[path]} == opened
