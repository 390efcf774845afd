"""The Python functions take an AnnData, and leave it as it was."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

import coassign

anndata = pytest.importorskip("anndata")
KINDS = np.repeat(["T", "B"], [24, 16])


@pytest.fixture
def adata():
    rng = np.random.default_rng(1)
    rates = np.where(np.arange(30) < 10, np.where(KINDS == "T", 0.2, 25)[:, None], 4)
    counts = rng.poisson(rates).astype(np.float32)
    obs = pd.DataFrame({"kind": pd.Categorical(KINDS)}, [f"cell-{40 - i}" for i in range(40)])
    obs["donor"] = pd.Categorical(np.arange(40) % 10)
    embedding = {"X_pca": rng.normal(size=(40, 3))}
    return anndata.AnnData(csr_matrix(np.log1p(counts)), obs, obsm=embedding, layers={"n": counts})


def test_the_answer_is_that_of_the_values_by_the_cells_names(adata):
    before = adata.copy()
    found = coassign.assess(adata, datasets=19)
    plain = coassign.assess(adata.X.toarray(), datasets=19)
    assert found.labels.to_dict() == dict(zip(adata.obs_names, 1 + (KINDS == "B"), strict=True))
    assert (found.sentence, found.levels[0].tolist()) == (plain.sentence, plain.levels[0].tolist())
    assert (adata.X != before.X).nnz == 0
    assert adata.obs.equals(before.obs)


def test_a_layer_is_chosen_by_name_and_no_clusters_are_named_too(adata):
    found = coassign.assess(adata, layer="X_pca", datasets=19)
    assert found.labels.to_dict() == dict.fromkeys(adata.obs_names, 1)
    with pytest.raises(coassign.CoassignError, match=r"unknown layer 'pca'.*X, n, X_pca"):
        coassign.assess(adata, layer="pca")
    with pytest.raises(coassign.CoassignError, match="only an AnnData has layers"):
        coassign.assess(adata.X, layer="n")


def test_columns_of_obs_may_be_named(adata):
    pairs = coassign.separation(adata, "kind", unit="donor", layer="n", datasets=19)
    given = coassign.separation(adata.layers["n"], KINDS, unit=np.arange(40) % 10, datasets=19)
    assert pairs.equals(given)
    assert pairs[["cluster", "other_cluster", "apart"]].to_numpy().tolist() == [["B", "T", True]]
    by_name = coassign.factors(adata, ["kind"])
    assert by_name.equals(coassign.factors(adata, adata.obs[["kind"]].iloc[::-1]))
    assert by_name.equals(coassign.factors(adata.to_df(), adata.obs[["kind"]]))


def test_labels_in_another_order_are_matched_by_name(adata):
    found = coassign.separation(
        adata, adata.obs["kind"].sample(frac=1, random_state=0), datasets=19
    )
    assert found.equals(coassign.separation(adata, "kind", datasets=19))


def test_a_file_that_is_left_on_disk_gives_the_same(adata, tmp_path):
    adata.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    assert coassign.factors(backed, "kind").equals(coassign.factors(adata, "kind"))
