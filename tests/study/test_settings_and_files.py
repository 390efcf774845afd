"""What the settings for subsets, features and clinical columns make of the user's files."""

import numpy as np
import pandas as pd
import pytest
from synthetic import blobs
from told import said

from coassign.errors import CoassignError
from coassign.inputs.features import FeatureIndex
from coassign.profiling.rankings import Rankings
from coassign.verdict.sex import sex_genes

VALUES, TRUTH = blobs()
SAMPLES = [f"s{i:02}" for i in range(20)]


def test_features_are_chosen_afresh_within_a_subset(read):
    top = [{"top_features": {"n": 1}}]
    found = read(given={"keep": {"group": ["T", "N"]}}, preprocess=top)
    assert found.matrix.samples == SAMPLES[8:]
    assert found.matrix.features == [f"g{VALUES[8:].var(axis=0).argmax()}"]
    assert found.matrix.features != read(preprocess=top).matrix.features
    assert any("Left out: 's00'" in note for note in said(found.screen))


def test_a_value_that_matches_nothing_lists_those_there_are(read):
    with pytest.raises(CoassignError, match=r"'NK'.*'B', 'N', 'T'"):
        read(given={"keep": {"group": ["B", "NK"]}})


def test_a_list_finds_features_by_the_symbols_of_their_sheet(read, tmp_path):
    (tmp_path / "genes.csv").write_text("id,symbol\ng0,Xist\ng1,MT-CO1\ng2,ESR1\ng3,RPL3\n")
    (tmp_path / "mine.txt").write_text("esr1\r\nG4\r\nRPL3\r\nABSENT\r\n")
    sheet, mine = {"sheet": str(tmp_path / "genes.csv")}, str(tmp_path / "mine.txt")
    dropped = read(features=sheet | {"drop": ["sex", "mitochondrial"]})
    assert dropped.matrix.features == ["g2", "g3", "g4", "g5"]
    kept = read(features=sheet | {"keep": [mine], "drop": ["ribosomal"]})
    assert kept.matrix.features == ["g2", "g4"]
    assert any("3 features. Of its 4 names, 'ABSENT'" in n for n in said(kept.annotation))
    with pytest.raises(CoassignError, match="the list sex matches none"):
        read(features={"drop": ["sex"]})


def test_all_covariates_are_those_that_can_describe(read):
    sheet = {"age": 30 + np.arange(20) ** 2 % 37, "patient_id": np.arange(20) * 7, "site": "Oslo"}
    found = read(sheet, {"covariates": "all"}).annotation.sheet.covariates
    assert {name: column.kind for name, column in found.items()} == {
        "group": "categorical",
        "age": "numeric",
    }


def test_what_describes_the_clusters_does_not_reach_the_clustering(read, tmp_path):
    (tmp_path / "genes.csv").write_text("id,symbol\ng0,ESR1\n")
    sheet = {"age": np.arange(20) * 2.5, "dead": [0, 1] * 10}
    read(sheet)
    plain = read.facts
    for given, config in (
        ({"covariates": ["age"]}, {}),
        ({"survival": {"time": "age", "event": "dead"}}, {}),
        ({}, {"features": {"sheet": str(tmp_path / "genes.csv")}}),
    ):
        read(sheet, given, **config)
        facts = read.facts
        assert (facts.matrix, facts.variants) == (plain.matrix, plain.variants)
        assert facts.annotation != plain.annotation


def test_a_feature_sheet_never_makes_symbols_of_other_annotation(read, tmp_path):
    path, features = tmp_path / "genes.csv", {"sheet": str(tmp_path / "genes.csv")}
    rows = "".join(f"g{j},chr1\n" for j in range(6))
    path.write_text(f"symbol,chromosome\n{rows}")
    assert read(features=features).details.feature_info["g0"]["symbol"] == "g0"
    path.write_text(f"id,chromosome\n{rows}")
    with pytest.raises(CoassignError, match="no column called symbol"):
        read(features=features)


def test_a_list_matches_names_and_not_their_words():
    names = ["glucose", "glucose 6-phosphate", "TP53 (7157)", "A /// B", "X ENSG00000000001"]
    assert FeatureIndex(names, {}).find(["Glucose", "TP53", "B", "X"]) == set(names) - {names[1]}


def test_views_share_the_codes_for_missing_and_have_their_own_steps(read, tmp_path):
    values = pd.DataFrame(VALUES.T + 9, ["XIST", *"bcdef"], SAMPLES).rename_axis("gene")
    values.iloc[1, 0] = -999
    values.to_csv(tmp_path / "view.tsv", sep="\t")
    steps = {"a": ["impute_low"], "b": ["impute_low", {"combat": {"batch": "batch"}}]}
    views = {n: {"matrix": str(tmp_path / "view.tsv"), "preprocess": s} for n, s in steps.items()}
    found = read({"batch": ["x", "y"] * 10}, {"views": views, "missing": [-999]})
    assert np.isnan(found.details.wide.values).sum() == 2
    assert np.nanmin(found.details.wide.values) > 0
    assert list(sex_genes(found.matrix.features, {}, found.annotation.views)) == [
        "a:XIST",
        "b:XIST",
    ]
    files = dict(Rankings(found.details.wide, TRUTH + 1, {}, [], ["a", "b"]).files())
    assert files["a.cluster_1.rnk"].split()[0] == "XIST"
    assert len(files["b.cluster_1.rnk"].splitlines()) == 6
