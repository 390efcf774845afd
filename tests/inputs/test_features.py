"""Lists of genes, the column of symbols, and the names that gene sets know."""

import pytest

from coassign.errors import CoassignError
from coassign.inputs.features import FeatureIndex, feature_info
from coassign.inputs.files import InputFile
from coassign.inputs.gene_names import gene_names
from coassign.inputs.tables import read_table

GENES = ["TP53", "CD4", "IL2", "HBB", "MYC", "1", "2", "7157"]


def file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return InputFile(tmp_path / name, "features.keep")


@pytest.mark.parametrize(
    ("name", "text", "wanted"),
    [
        ("a.gmt", "MYC\tdesc\tTP53\tCD4\nB\tdesc\tIL2\tHBB\n", "TP53 CD4 IL2 HBB"),
        ("a.gmt", "MYC\t\tTP53\nB\ta, b, c\tIL2\tHBB\n", "TP53 IL2 HBB"),
        ("a.gmx", "MYC\tB\nna\tna\nTP53\tCD4\nIL2\t\n", "TP53 CD4 IL2"),
        ("a.txt", "up\tdown\nTP53\tCD4\nIL2\tHBB\n", "TP53 CD4 IL2 HBB"),
        ("a.csv", "up,down\nTP53,CD4\nIL2,\nHBB\n", "TP53 CD4 IL2 HBB"),
        ("a.csv", "TP53,CD4\nIL2,HBB\n", "TP53 CD4 IL2 HBB"),
        ("a.csv", "rank,gene\n1,TP53\n2,IL2\n", "TP53 IL2"),
        ("a.csv", "rank,entrez\n1,7157\n2,999\n", "7157"),
        ("a.csv", "gene,type\nTP53,CD4\nIL2,CD4\nHBB,CD4\n", "TP53 IL2 HBB"),
        ("a.csv", "TP53,CD4,IL2\n", "TP53 CD4 IL2"),
    ],
)
def test_a_list_gives_all_its_genes_and_nothing_else(tmp_path, name, text, wanted):
    found, _ = FeatureIndex(GENES, {}).listed(file(tmp_path, name, text), "features.keep")
    assert found == set(wanted.split())


@pytest.mark.parametrize(
    "header", ["HUGO.gene.symbol", "NCBI.gene.symbol", "Hugo_Symbol", "PG.Genes", "gene_short_name"]
)
def test_the_symbols_are_found_beside_aliases_and_descriptions(tmp_path, header):
    sheet = file(
        tmp_path, "g.csv", f"probe,Alternative.symbols,Description,{header}\np,ER,x,ESR1\n"
    )
    assert feature_info(read_table(sheet), ["p"])[0] == {
        "p": {"symbol": "ESR1", "description": "x"}
    }


def test_a_setting_names_the_column_of_symbols(tmp_path):
    sheet = file(tmp_path, "g.csv", "probe,symbol,human\np,Trp53,TP53\n")
    assert feature_info(read_table(sheet), ["p"], "Human")[0]["p"]["symbol"] == "TP53"
    with pytest.raises(CoassignError, match=r"features\.symbol.*'human'"):
        feature_info(read_table(sheet), ["p"], "humna")


@pytest.mark.parametrize(
    ("name", "members", "others"),
    [
        ("mitochondrial", "ND1 COX1 COX2 COX3", "PTGS1 PTGS2"),
        ("mitochondrial", "MT-CO1", "COX1 COX2"),
        ("ribosomal", "ENSMUSG00000093674 RPL41", "RPS6KB1"),
        ("sex", "ENSG00000233864 ENSMUSG00000069053 Sly JARID1D", "CD99 Erdr1 Y_RNA KDM5C"),
    ],
)
def test_the_built_in_lists(name, members, others):
    assert FeatureIndex(f"{members} {others}".split(), {}).built_in(name) == set(members.split())


@pytest.mark.parametrize(
    ("identifier", "symbol", "name"),
    [
        ("1007_s_at", "DDR1 /// MIR4640", "DDR1"),
        ("P69905", "HBA1;HBA2", "HBA1"),
        ("p", "HBA1, HBA2", "HBA1"),
        ("ENSG00000229807.13", None, "ENSG00000229807"),
        ("ENSG00000229807.13|XIST", None, "XIST"),
        ("XIST_ENSG00000229807", None, "XIST"),
        ("TP53|7157", None, "TP53"),
        ("TP53 (7157)", None, "TP53"),
        ("sp|P69905|HBA_HUMAN", None, "P69905"),
        ("Cer 18:1;O2/16:0", None, "Cer 18:1;O2/16:0"),
        ("m1", "N,N-dimethylglycine", "N,N-dimethylglycine"),
    ],
)
def test_a_feature_goes_by_one_name(identifier, symbol, name):
    assert gene_names([identifier], [symbol]) == [name]


def test_a_probe_without_a_gene_has_no_name_among_symbols():
    assert gene_names(["1_at", "2_at", "3_at"], ["A", "B", None]) == ["A", "B", None]


def test_a_gene_set_without_a_description_keeps_its_first_gene(write):
    index = FeatureIndex(["TP53", "EGFR", "MYC", "ALB"], {})
    file = InputFile(write("A\tTP53\tEGFR\nMYC\tMYC\tALB\n", "sets.gmt"), "features.keep")
    assert index.listed(file, "features.keep")[0] == {"TP53", "EGFR", "ALB"}
