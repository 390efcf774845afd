"""List the pairs of samples whose C lies between 0.1 and 0.9, with their E."""

from pathlib import Path

import numpy as np
import pandas as pd

files = snakemake  # noqa: F821  Snakemake defines it.
rows = []
for path in sorted(Path(files.input[0]).glob("coclustering/*/k*.C.tsv")):
    method, k = path.parent.name, path.name[1:].partition(".")[0]
    C, E = (pd.read_csv(path.with_name(f"k{k}.{x}.tsv"), sep="\t", index_col=0) for x in "CE")
    for i, j in np.argwhere(np.triu((C > 0.1) & (C < 0.9))):
        rows.append([method, k, C.columns[i], C.columns[j], C.iat[i, j], E.iat[i, j]])
table = pd.DataFrame(rows, columns=["method", "k", "sample", "other_sample", "C", "E"])
table.to_csv(files.output[0], sep="\t", index=False)
