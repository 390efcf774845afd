"""Files of gene sets as users save them, and how their genes are matched."""

import gzip

import pandas as pd
import pytest

from coassign.errors import CoassignError
from coassign.inputs.files import InputFile
from coassign.study.gene_sets import SetCounts, match_gene_sets

GENES = [f"GENE{letter}" for letter in "ABCDEFGH"]
CLEAN = "T cells\thttp://x/1\tGENEA\tGENEB\tOTHER\nB cells\tna\tGENEC\tGENED\n"
SETS = {"T cells": {0, 1}, "B cells": {2, 3}}


@pytest.fixture
def match(tmp_path):
    def matched(*contents, name="sets.gmt", features=GENES, info=None, views=()):
        files = []
        for place, content in enumerate(contents):
            path = tmp_path / f"{place}{name}"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            files.append(InputFile(path, "features.sets"))
        sets, matched.counts, matched.notes = match_gene_sets(files, features, info or {}, views)
        marks = sets.members.toarray()
        return {name: set(row.nonzero()[0]) for name, row in zip(sets.names, marks, strict=True)}

    return matched


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\t\t\r\n\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
        "# From a colleague\n" + CLEAN.rstrip() + "\tGENEC \n" + CLEAN,
        '"T cells"\t"T, of all kinds"\t"GENEA"\t"GENEB"\t"OTHER"\nB cells\t\tGENEC\t\tGENED\n',
        "T cells,about,GENEA,GENEB,OTHER\nB cells,about,GENEC,GENED,\n",
        "T cells;about;GENEA;GENEB;OTHER\nB cells;about;GENEC;GENED;\n",
        "T cells\t\tGENEA,1.0\tGENEB,0.5\tOTHER,1.0\t\nB cells\t\tGENEC,1.0\tGENED,1.0\t\n",
        "T cells\tGENEA\tGENEB\tOTHER\nB cells\tGENEC\tGENED\n",
        "T cells,GENEA\nT cells,GENEB\nB cells,GENEC\nT cells,OTHER\nB cells,GENED\n",
    ],
)
def test_files_as_they_are_saved(match, content):
    assert match(content) == SETS
    assert match.counts == SetCounts(sets=2, sets_matched=2, genes=5, genes_matched=4)


def test_columns_and_workbooks(match, tmp_path):
    assert (
        match("T cells\tB cells\nna\tna\nGENEA\tGENEC\nGENEB\tGENED\nOTHER\t\n", name=".gmx")
        == SETS
    )
    cells = pd.DataFrame([line.split("\t") for line in CLEAN.splitlines()])
    cells.to_excel(book := tmp_path / "book.xlsx", header=False, index=False)
    assert match(book.read_bytes(), name=".xlsx") == SETS


def test_a_description_is_no_member(match):
    assert match("GENEA targets\tGENEA\tGENEB\tGENEC\n") == {"GENEA targets": {1, 2}}
    assert match("a\t2\t7157\t672\n", features=["2", "7157", "672"]) == {"a": {1, 2}}


def test_sets_of_one_name_stay_apart_and_those_without_a_gene_are_counted(match):
    found = match(CLEAN, "T cells\t\tGENEE\nB cells\t\tGENED\tGENEC\nempty\t\nfar\t\tOTHER\n")
    assert found == SETS | {"T cells (2)": {4}}
    assert (match.counts.sets, match.counts.sets_matched) == (5, 3)
    assert "'T cells (2)'" in match.notes[-1].text


@pytest.mark.parametrize(
    ("features", "symbols", "listed"),
    [
        (["1_at", "2_at", "3_at"], ["TP53", "TP53 /// WRAP53", "CD3D"], "TP53"),
        (["1_at", "2_at", "3_at"], ["TP53", "TP53", "CD3D"], "2_at"),
        (["ENSG00000141510.17", "x", "y"], ["TP53", "TP53", "CD3D"], "ENSG00000141510.9"),
        (["ENSG00000141510_TP53", "TP53", "y"], [None] * 3, "ENSG00000141510"),
        (["TP53|7157", "TP53", "CD3D|915"], [None] * 3, "7157"),
    ],
)
def test_genes_are_found_by_symbol_or_identifier(match, features, symbols, listed):
    info = {feature: {"symbol": symbol} for feature, symbol in zip(features, symbols, strict=True)}
    assert match(f"a\t\t{listed}\n", features=features, info=info) == {"a": {0, 1}}


def test_a_small_panel_and_one_view_of_two_are_enough(match):
    large = "all\t\tGENEA\t" + "\t".join(f"X{j}" for j in range(1000))
    assert match(large) == {"all": {0}}
    features = [*(f"rna:{gene}" for gene in GENES), *(f"cpg:cg{j}" for j in range(5000))]
    assert match(large, features=features, views=["rna", "cpg"]) == {"all": {0}}


@pytest.mark.parametrize(
    ("content", "features", "message"),
    [
        (CLEAN, [gene.title() for gene in GENES], "4 differ only in letter case"),
        (CLEAN, ["1000_at", "1001_at"], "only 0 of its 5 genes .* '1000_at'.* features.sheet"),
        (
            "a\t\tC3\t" + "\t".join(f"HS{j}" for j in range(50)),
            ["C3", *(f"Mm{j}" for j in range(50))],
            "only 1 of its 51 genes",
        ),
        ("a\t\t1\t2\t9\n", list(map(str, range(1, 11))), "only 0 of its 3 genes"),
        ("", GENES, "holds no gene sets"),
        ("GENEA\nGENEB\n", GENES, "holds no gene sets"),
        ("a\t\tGENEA\n\t\tGENEB\n", GENES, "'GENEB' has no name"),
        ("".join(f"H\tT cells\t{gene}\n" for gene in GENES), GENES, "it is a table"),
    ],
)
def test_sets_that_do_not_fit_stop_the_run(match, content, features, message):
    with pytest.raises(CoassignError, match=f"features.sets: .*sets.gmt.*{message}"):
        match(content, features=features)
