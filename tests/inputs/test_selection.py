import pytest
from numpy.testing import assert_array_equal
from told import said, texts

from coassign.errors import CoassignError
from coassign.inputs.reading import read_samples


@pytest.mark.parametrize(
    "text",
    [
        "id,locus,a,b\nx,p1,1,2\ny,q2,3,4\n",
        "id,a,b,gene_length,note\nx,1,2,900,first\ny,3,4,800,second\n",
        "id,chr,start,end,a,b\nx,1,10,20,1,2\ny,X,30,40,3,4\n",
        "id,a,call,b,call\nx,1,P,2,A\ny,3,A,4,P\n",
        "id,a,b,baseMean,log2FoldChange,padj\nx,1,2,1.5,1,0.1\ny,3,4,3.5,0.4,NA\n",
        "id,a,b,mean_WT,KO.vs.WT.pvalue\nx,1,2,1.5,0.1\ny,3,4,3.5,0.4\n",
        "id,a,b\ntissue,liver,lung\nx,1,2\ny,3,4\n",
        "id,a_fpkm,b_fpkm,a_count,b_count,size\nx,.1,.2,1,2,9\ny,.3,.4,3,4,9\n",
        "id,a,b,TPM.a,TPM.b\nx,1,2,.1,.2\ny,3,4,.3,.4\n",
    ],
)
def test_annotation_is_not_clustered(write, text):
    study = read_samples(write(text), samples_in="columns")
    assert study.matrix.to_frame().to_dict() == {"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}
    assert said(study)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("id,Start,Mid,End\nx,1,2,3\n", "'Start', 'End'"),
        ("id,symbol,a,RT,b\nx,X,1,2,3\n", "'RT'"),
        ("id,score,symbol,a,b,c\nx,7,X,1,2,3\n", "'score'"),
    ],
)
def test_a_column_that_may_be_either_is_refused(write, text, name):
    with pytest.raises(CoassignError, match=f"may be annotation.*: {name}\\."):
        read_samples(write(text))


def test_a_layer_chooses_the_column_family(write):
    path = write("id,a_FPKM,b_FPKM,a_count,b_count\nx,.1,.2,1,2\n")
    assert_array_equal(read_samples(path, layer="fpkm").matrix.values, [[0.1], [0.2]])


def test_with_samples_in_rows_labels_are_the_sheet_and_never_features(write):
    path = write("id,patient_id,SET,stage,site,y\na,7,1,1,Oslo,2\nb,8,3,2,Rome,4\n")
    study = read_samples(path, samples_in="rows", wanted={"input.classes": ["Stage", "site"]})
    assert study.matrix.features == ["SET", "y"]
    assert texts(study, "Stage", "site") == {"Stage": ["1", "2"], "site": ["Oslo", "Rome"]}


def test_a_total_is_known_by_its_values(write):
    rows = "id,a,b,c\nu,1,2,3\nv,4,6,5\nw,9,7,8\nx,0,1,3\nSumme,14,16,19\n"
    study = read_samples(write(rows))
    assert study.matrix.features == list("uvwx")
    assert "'Summe', the sum" in said(study)[0]
    with pytest.raises(CoassignError, match="'Summe' is the sum of all the other samples"):
        read_samples(write(rows), samples_in="rows")


@pytest.mark.parametrize(
    ("written", "samples"),
    [
        ("/x/a.markdup.sorted.bam,/x/b.markdup.sorted.bam", "a,b"),
        ("aAligned.sortedByCoord.out.bam,b_Aligned.out.bam", "a,b"),
        ("a/Aligned.sortedByCoord.out.bam,b/Aligned.sortedByCoord.out.bam", "a,b"),
        ("a/accepted_hits.bam,b/accepted_hits.bam", "a,b"),
        (r"D:\ms\a.raw,D:\ms\knockout.raw", "a,knockout"),
        ("a.bam,a.sorted.bam", "a,a.sorted"),
        ("CD4/CD8,wt/ko", "CD4/CD8,wt/ko"),
    ],
)
def test_file_names_become_sample_names(write, written, samples):
    assert read_samples(write(f"id,{written}\nx,1,2\n")).matrix.samples == samples.split(",")


@pytest.mark.parametrize("form", ["{}", "{}.sorted", "{}.sorted.bam", "out/{}.sorted.bam"])
def test_the_sheet_may_use_any_form_of_a_file_name(write, form):
    matrix = write("id,out/a.sorted.bam,out/b.sorted.bam\nx,1,2\n")
    sheet = write(f"sample,group\n{form.format('b')},B\n{form.format('a')},A\n", "sheet")
    assert texts(read_samples(matrix, sheet, wanted={"c": ["group"]}), "group") == {
        "group": ["A", "B"]
    }


@pytest.mark.parametrize(
    ("columns", "rows", "doubt"),
    [
        (["ENSG00000000003", "ENSG00000000005"], ["a", "b"], "named as features"),
        (["a", "b"], ["GSM1", "GSM2"], "named as samples"),
        ([f"v{j}" for j in range(200)], ["a", "b"], "more columns than rows"),
    ],
)
def test_an_orientation_in_doubt_stops_the_run_until_it_is_stated(write, columns, rows, doubt):
    lines = [["id", *columns], *([name, *["1"] * len(columns)] for name in rows)]
    path = write("".join(",".join(line) + "\n" for line in lines))
    with pytest.raises(CoassignError, match=rf"{doubt}.*Set input\.samples_in to rows"):
        read_samples(path)
    assert read_samples(path, samples_in="rows").matrix.samples == rows
    against_the_names = read_samples(path, samples_in="columns")
    assert against_the_names.matrix.samples == columns
    assert bool(against_the_names.doubt) == ("named" in doubt)


def test_a_few_genera_in_many_samples_raise_no_doubt(write):
    header = ",".join(["Taxa", *(f"v{j}" for j in range(200))])
    rows = "".join(f"{genus}{',1' * 200}\n" for genus in ("Bifidobacterium", "Lactobacillus"))
    assert not any("looks wrong" in note for note in said(read_samples(write(f"{header}\n{rows}"))))
