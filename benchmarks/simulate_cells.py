"""Simulate an .h5ad file of single cells, with an embedding, a map and three partitions.

There are six types, of which the rarest is 3%, and four batches. `right` is the types, `coarse`
joins the two most alike, and `fine` cuts the three commonest in two with k-means.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

SHARES = (0.35, 0.25, 0.17, 0.12, 0.08, 0.03)


def simulated(cells: int, genes: int = 20_000, reads: int = 2_000, seed: int = 0) -> Any:
    """Give sparse counts. A tenth of the genes differ in each type, and the last two share most."""
    rng = np.random.default_rng(seed)
    types = rng.choice(len(SHARES), cells, p=SHARES)
    changes = rng.normal(size=(len(SHARES), genes)) * (rng.random((len(SHARES), genes)) < 0.1)
    changes[-1] += changes[-2]
    rates = np.cumsum(rng.lognormal(0, 2, genes) * np.exp(changes), axis=1)
    drawn = [np.searchsorted(rates[t], np.sort(rng.random(reads)) * rates[t, -1]) for t in types]
    parts = np.ones(cells * reads, "f4"), np.concatenate(drawn), np.arange(cells + 1) * reads
    counts = csr_matrix(parts, shape=(cells, genes))
    counts.sum_duplicates()
    logged = counts[:, np.argsort(-counts.getnnz(axis=0), kind="stable")[:1000]].log1p().toarray()
    scores = PCA(30, svd_solver="covariance_eigh").fit_transform(logged)
    fine = types.copy()
    for kind in range(3):
        halves = KMeans(2, n_init=1, random_state=0).fit_predict(scores[types == kind])
        fine[types == kind] += len(SHARES) * halves
    labels = {"coarse": types.clip(max=4), "right": types, "fine": fine}
    labels["batch"] = rng.choice(list("abcd"), cells)
    obs = pd.DataFrame(labels, index=[f"c{i}" for i in range(cells)]).astype(str).astype("category")
    var = pd.DataFrame(index=[f"G{j}" for j in range(genes)])
    return AnnData(counts, obs, var, obsm={"X_pca": scores, "X_umap": scores[:, :2].copy()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", type=int)
    parser.add_argument("file", type=Path)
    given = parser.parse_args()
    simulated(given.cells).write_h5ad(given.file)
