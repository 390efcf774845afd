"""Long tables, Olink's and NanoString's exports, and sheets that are not one row a sample."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_array_equal
from told import said, texts

from coassign import CoassignError
from coassign.inputs.imported import read_runs
from coassign.inputs.reading import read_samples
from coassign.settings.parse import input_files, parse_settings
from coassign.settings.published import for_publishing
from coassign.settings.study import Long
from coassign.study.cohort import Inherited, new_cohort, read_alike

WIDE = pd.DataFrame(
    np.arange(1, 49).reshape(8, 6) ** 2 / 4, [f"d{i}" for i in range(8)], list("ABCDEF")
)
MATRIX = "id,a,b,c\nx,1,2,3\ny,4,5,7\n"


def long_table(sample, feature, value):
    return WIDE.stack().rename_axis([sample, feature]).reset_index(name=value)


def following_the_advice(path, setting, *others):
    with pytest.raises(CoassignError) as refusal:
        read_samples(path, *others)
    return yaml.safe_load(re.search(rf"set input\.{setting}: (.*?[\]}}])", str(refusal.value))[1])


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [2, 1, 0]])
@pytest.mark.parametrize(
    "names",
    [
        ("Sample Name", "Target Name", "CT"),
        ("R.FileName", "PG.ProteinGroups", "PG.Quantity"),
        ("mouse", "variable", "y: log"),
    ],
)
def test_the_refusal_of_a_long_table_gives_a_setting_that_reads_it(write, names, order, numbered):
    table = long_table(*names).iloc[:, order]
    table.insert(1, "limit", [1.5, 2, 3, 4, 5, 6] * 8)
    table["arm"] = np.repeat(["u", "v"], 24)
    path = write(table.to_csv(index=numbered))
    found = read_samples(path, long=Long(**following_the_advice(path, "long")))
    pd.testing.assert_frame_equal(found.matrix.to_frame(), WIDE, check_names=False)
    assert texts(found, "arm") == {"arm": list("uuuuvvvv")}


def test_a_wide_table_of_subjects_at_several_times_is_not_long(write):
    table = long_table("subject", "visit", "v0").assign(
        **{f"v{j}": range(j, 48 + j) for j in (1, 2, 3)}
    )
    with pytest.raises(CoassignError, match="is used 6 times"):
        read_samples(write(table.to_csv(index=False)), samples_in="rows")


def test_an_absent_row_is_missing_and_a_second_value_is_refused(write):
    table, long = (
        long_table("s", "f", "v").assign(panel="one"),
        Long(sample="s", feature="f", value="v"),
    )
    found = read_samples(write(table[1:].to_csv(index=False)), long=long)
    assert np.isnan(found.matrix.to_frame().loc["d0", "A"])
    assert "missing, not 0" in " ".join(said(found))
    path = write(pd.concat([table, table[:1].assign(v=7, panel="two")]).to_csv(index=False))
    with pytest.raises(CoassignError, match=r"'A' for 'd0', on lines 2 and 50.*\[f, panel\]"):
        read_samples(path, long=long)
    assert len(read_samples(path, long=long, exclude_samples=["d0"]).matrix.samples) == 7
    both = read_samples(path, long=Long(sample="s", feature=["f", "panel"], value="v"))
    assert both.matrix.to_frame().loc["d0", ["A_one", "A_two"]].tolist() == [0.25, 7]


def test_olinks_long_table_loses_its_control_wells_and_assays(write):
    table = long_table("SampleID", "Assay", "NPX").assign(SampleType="SAMPLE")
    wells = [table[:6].assign(SampleID="SC", SampleType="SAMPLE_CONTROL", NPX=x) for x in (1, 2)]
    table = pd.concat([table, *wells])
    table["AssayType"] = np.where(table["Assay"] == "F", "ext_ctrl", "assay")
    path = write(table.to_csv(index=False))
    found = read_samples(path, long=Long(**following_the_advice(path, "long")))
    assert_array_equal(found.matrix.values, WIDE.iloc[:, :5])


def cohort(matrix, sheets, stored):
    old = Inherited(stored, {}, [])
    reading = read_alike(matrix, sheets, old, {"missing": [], "layer": None})
    return new_cohort(reading, old, [], None, None)


def test_a_new_cohort_is_read_as_the_old_one_if_it_can_be(write):
    old = {"long": {"sample": "s", "feature": "f", "value": "v"}}
    for text in (long_table("s", "f", "v").to_csv(index=False), WIDE.T.to_csv()):
        new = cohort(write(text), [], old)
        assert_array_equal(new.reading.matrix.values, WIDE)


@pytest.mark.parametrize(
    ("pattern", "expected"), [("(.*)_b", ["x", "y"]), ("x.*", ["x_a", "x_b", "y_a", "y_b"])]
)
def test_a_new_cohort_inherits_a_pattern_that_renames_and_none_that_lists(write, pattern, expected):
    new = cohort(write("id,x_a,x_b,y_a,y_b\ng,1,2,3,4\n"), [], {"sample_columns": pattern})
    assert new.reading.matrix.samples == expected


@pytest.mark.parametrize(
    "pattern", [r"/SECRET/(.*)\.bam", r"C:\\SECRET\\(.*)", "(?!SECRET$).*", r"(.*)\.x"]
)
def test_a_pattern_is_published_unless_it_names_a_folder_or_who_is_left_out(pattern):
    settings = parse_settings({"input": {"matrix": "m", "sample_columns": pattern}})
    published = for_publishing(settings)["input"]["sample_columns"]
    assert "SECRET" not in published
    assert (published == pattern) == ("SECRET" not in pattern)


def test_olinks_wide_export(write):
    wells = [*WIDE.index, "CONTROL_SAMPLE 1", "Neg Ctrl"]
    lines = [
        "Project;NPX Signature 1.5\nNPX data",
        "Panel;I;I;I;II;II;II;I;I;II;I",
        "Assay;A;B;C;D;E;F;Inc Ctrl 1;Plate ID;Plate ID;QC Deviation from median",
        "Uniprot ID;P1;P2;P3;P4;P5;P6;;;;Inc Ctrl",
        "OlinkID;OID1;OID2;OID3;OID4;OID5;OID6;;;;\n",
        *(
            ";".join([name, *map(str, WIDE.iloc[i % 8]), "3", f"p{i % 2}", "q", "0.1"])
            for i, name in enumerate(wells)
        ),
        *(f"{name};{'1;' * 6};;;" for name in ("LOD", "Missing Data freq.", "Normalization")),
    ]
    path = write("\n".join(lines) + "\n")
    found = read_samples(path)
    pd.testing.assert_frame_equal(found.matrix.to_frame(), WIDE, check_names=False)
    assert texts(found, "Plate ID (I)") == {"Plate ID (I)": ["p0", "p1"] * 4}
    assert "'CONTROL_SAMPLE 1', 'Neg Ctrl'" in " ".join(said(found))
    assert read_samples(path, feature_id="OlinkID").matrix.features[0] == "OID1"
    sheet = write("\n".join(["id", *wells[:-1], ""]), "sheet.txt")
    assert read_samples(path, sheet).matrix.samples == wells[:-1]


def test_a_folder_of_rcc_files(write, tmp_path):
    (tmp_path / "rcc").mkdir()
    write("[Header]\n", "rcc/panel.rlf")
    for i, (name, row) in enumerate((4 * WIDE).astype(int).iterrows()):
        probes = "".join(f"Endogenous,{gene},NM_{gene},{n}\n" for gene, n in row.items())
        text = (
            f"<Header>\nFileVersion,1.7\n</Header>\n\n<Lane_Attributes>\nID,{i}\n"
            f"CartridgeID,c{i // 4}\n</Lane_Attributes>\n\n<Code_Summary>\n"
            "CodeClass,Name,Accession,Count\n"
            f"SpikeIn,osa-miR414,M1,9\n{probes}</Code_Summary>\n\n<Messages>\n</Messages>\n"
        )
        path = write(text.replace("\n", "\r\n"), f"rcc/{name}.RCC")
    found = read_samples(tmp_path / "rcc")
    pd.testing.assert_frame_equal(found.matrix.to_frame(), 4 * WIDE, check_names=False)
    assert texts(found, "CartridgeID") == {"CartridgeID": ["c0"] * 4 + ["c1"] * 4}
    with pytest.raises(CoassignError, match="one sample's RCC file"):
        read_samples(path)
    path.write_text(text[: text.index("</Code")])
    with pytest.raises(CoassignError, match="cut off"):
        read_samples(tmp_path / "rcc")


def test_a_samples_lanes_are_one_row_where_they_agree(write):
    lanes = "sample,fastq,arm,age\na,1,u,31\na,2,,31\nb,3,v,47\nb,4,V ,47\nc,5,v,52\nc,6,v,52\n"
    found = read_samples(write(MATRIX), write(lanes + "z,7,u,1\nz,8,v,1\n", "sheet.txt"))
    assert texts(found, "arm") == {"arm": ["u", "v", "v"]}
    assert found.sheet.typed("age", {"input.covariates": None})[0].kind == "numeric"
    with pytest.raises(CoassignError, match="'a' on both line 2 and line 3, with '1' and '2'"):
        found.sheet.typed("fastq", {"input.classes": None})


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 1, 0], [1, 2, 0]])
def test_sheets_are_joined_on_the_column_that_they_share(write, order):
    sheets = [
        "PATIENT_ID,SAMPLE_ID,sex,age\np1,a,f,30\np2,b,m,40\np2,c,m,40\n",
        "sex,patient_id,centre_id,age\nm,p2,k2,40.0\nf,p1,k1,30\nf,p3,k1,50\n",
        "centre_id,land\nk1,north\n",
    ]
    found = read_samples(write(MATRIX), [write(sheets[i], f"{i}.txt") for i in order])
    assert texts(found, "centre_id", "land") == {
        "centre_id": ["k1", "k2", "k2"],
        "land": ["north", None, None],
    }
    sheets[1] = sheets[1].replace("40.0", "41")
    with pytest.raises(CoassignError, match="'41' in the column 'age' for 'p2'"):
        read_samples(write(MATRIX), [write(sheets[i], f"{i}.txt") for i in order])


def test_sheets_are_not_joined_on_a_column_of_groups(write):
    sheets = [write("sample,sex\na,F\nb,M\nc,M\n", "1"), write("name,sex,g\na,F,u\nb,M,v\n", "2")]
    with pytest.raises(CoassignError, match="shares no column"):
        read_samples(write(MATRIX), sheets)


@pytest.mark.parametrize(
    ("title", "unit", "absent"),
    [
        ("count", 500, 0),
        ("n", 1, 0),
        ("share", 0.1, 0),
        ("Intensity", 1, np.nan),
        ("v", 900, np.nan),
    ],
)
def test_a_long_table_of_counts_may_omit_its_zeros(write, title, unit, absent):
    rows = f"s,f,{title}\na,x,{3 * unit}\na,y,{7 * unit}\nb,x,{10 * unit}\n"
    found = read_samples(write(rows), long=Long(sample="s", feature="f", value=title))
    assert_array_equal(found.matrix.values[:, 1], [7 * unit, absent])
    assert ("0 was filled in for 1 value" in " ".join(said(found))) == (absent == 0)


def test_sheets_without_a_link_are_refused_and_a_shared_beginning_gets_a_pattern(write):
    matrix, patients = write("id,p1-01,p2-11\nx,1,2\n"), write("patient,age\np1,3\np2,4\n", "p")
    with pytest.raises(CoassignError, match=r"one to one(.|\n)*sample_columns"):
        read_samples(matrix, patients)
    with pytest.raises(CoassignError, match="shares no column"):
        read_samples(matrix, [patients, write("sample,case\np1-01,p1\np2-11,p2\n", "s")])


def test_illuminas_sheet_is_keyed_by_two_columns(write):
    matrix = write("ID_REF,2001_R01C01,2001_R02C01,2002_R01C01\ncg1,.1,.2,.3\n")
    sheet = write(
        "[Header],,,\nDate,1/2/20,,\n,,,\n[Data],,,\nSample_Name,Sample_Group,Sentrix_ID,"
        "Sentrix_Position\nn3,w,2002,R01C01\nn1,u,2001,R01C01\nn2,v,2001,R02C01\n",
        "sheet.csv",
    )
    found = read_samples(matrix, sheet, sample_id=following_the_advice(matrix, "sample_id", sheet))
    assert texts(found, "Sample_Group") == {"Sample_Group": ["u", "v", "w"]}


def test_several_sheets_are_published_without_their_folders_and_one_as_text():
    def settings(sheets):
        return parse_settings({"input": {"matrix": "m", "sample_sheet": sheets}})

    both = settings(["/secret/a.tsv", "b/b.tsv"])
    assert for_publishing(both)["input"]["sample_sheet"] == ["a.tsv", "b.tsv"]
    assert list(input_files(both).values()) == ["m", "/secret/a.tsv", "b/b.tsv"]
    assert for_publishing(settings(["/secret/a.tsv"]))["input"]["sample_sheet"] == "a.tsv"


@pytest.mark.parametrize(
    ("form", "first"),
    [
        ("/data/SECRET/S{i}.fastq.gz", "S0.fastq.gz"),
        ("C:\\SECRET\\S{i}", "S0"),
        ("SECRET/S{i}_Grn.idat", "S0_Grn.idat"),
        ("/data/SECRET/run{i}/S.bam", "run0"),
        ("/data/SECRET/run{odd}/S{half}.bam", "run0/S0.bam"),
        ("X.data.SECRET.S{i}.bam", "S0"),
        ("WT/KO {i}", "WT/KO 0"),
    ],
)
def test_no_folder_stays_in_a_samples_name(write, form, first):
    names = [form.format(i=i, odd=i % 2, half=i // 2) for i in range(4)]
    matrix, sheet = write(f"id,{','.join(names)}\nx,1,2,3,4\n"), "\n".join(["id", *names, ""])
    assert read_samples(matrix).matrix.samples[0] == first
    listed = read_samples(matrix, write(sheet, "sheet.txt"), exclude_samples=names[3:])
    assert "SECRET" not in " ".join([*listed.matrix.samples, *(n.public for n in listed.notes)])
    assert len(listed.matrix.samples) == 3
    assert first not in read_samples(matrix, exclude_samples=[first]).matrix.samples
    runs = write(f"run,k,{','.join(names)}\n1,2,1,1,2,2\n", "runs.csv")
    samples = read_samples(matrix, write(sheet, "sheet.txt")).matrix.samples
    assert read_runs(runs, samples).labels["imported"][2].tolist() == [[1, 1, 2, 2]]


def test_a_new_cohort_is_held_to_the_old_keep(write):
    sheet = write("id,consent\na,yes\nb,no\nc,yes\n", "sheet.txt")
    old = {"keep": {"consent": ["true"], "lineage": ["B"]}}
    new = cohort(write(MATRIX), [sheet], old)
    assert new.reading.matrix.samples == ["a", "c"]
    assert "'b'" not in " ".join(note.public for note in new.notes if note.name == "subset")


def test_a_long_table_is_read_from_the_worksheet_that_is_named(tmp_path):
    rows = pd.DataFrame({"s": list("aabb"), "f": list("xyxy"), "v": [1.5, 2.5, 3.5, 4.5]})
    with pd.ExcelWriter(path := tmp_path / "long.xlsx") as book:
        rows.to_excel(book, sheet_name="raw", index=False)
        rows.assign(v=2 * rows["v"]).to_excel(book, sheet_name="doubled", index=False)
    found = read_samples(path, long=Long(sample=["s"], feature=["f"], value="v"), layer="doubled")
    assert found.matrix.values.tolist() == [[3, 5], [7, 9]]
