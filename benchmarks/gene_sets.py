"""The processor time to read gene sets and test them in every cluster, beside limma's.

python benchmarks/gene_sets.py [--sets 10000] [--clusters 6]
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import scipy.stats  # noqa: F401  Loaded before the clock starts, as limma is.

from coassign.arrays import Matrix
from coassign.inputs.files import InputFile
from coassign.profiling.enrichment import of_markers
from coassign.profiling.rankings import Rankings
from coassign.study.gene_sets import match_gene_sets

GENES = [f"GENE{j}" for j in range(20_000)]
IN_R = """library(limma)
cat(system.time({
  lines <- strsplit(readLines("sets.gmt"), "\\t")
  sets <- setNames(lapply(lines, `[`, -(1:2)), sapply(lines, `[`, 1))
  rankings <- lapply(Sys.glob("*.rnk"), read.delim, header = FALSE, row.names = 1)
  genes <- rownames(rankings[[1]])
  index <- ids2indices(sets, genes)
  for (ranking in rankings) cameraPR(ranking[genes, 1], index)
})[["user.self"]])"""


def timed(folder: Path, sets: int, clusters: int) -> tuple[float, float]:
    """Give our seconds and limma's, for sets of 15 to 500 genes."""
    rng, labels = np.random.default_rng(1), np.arange(60) % clusters + 1
    values = rng.normal(size=(60, len(GENES)))
    with (folder / "sets.gmt").open("w") as file:
        for i, size in enumerate(np.geomspace(15, 500, sets).astype(int)):
            members = rng.choice(len(GENES), size, replace=False)
            values[np.ix_(labels == i % clusters + 1, members)] += i % 101 == 0
            print(f"SET_{i}", "na", *(GENES[j] for j in members), sep="\t", file=file)
    ranked = Rankings(Matrix(values, list(map(str, range(60))), GENES), labels, {}, ())
    for name, text in ranked.files():
        (folder / name).write_text(text)
    start = process_time()
    matched = match_gene_sets([InputFile(folder / "sets.gmt", "sets")], GENES, {}, ())[0]
    assert matched
    for cluster in ranked.clusters:
        list(of_markers(matched, ranked, cluster))
    ours = process_time() - start
    return ours, float(subprocess.check_output(["Rscript", "-e", IN_R], cwd=folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=10_000)
    parser.add_argument("--clusters", type=int, default=6)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        ours, limma = timed(Path(scratch), given.sets, given.clusters)
    print(f"coassign {ours:.1f} s, limma {limma:.1f} s, ratio {limma / ours:.1f}")
