"""Summaries of C and E, as the jobs that count one k of a large study hand them on."""

from collections.abc import Mapping
from pathlib import Path

from coassign.coclustering.consensus import ConsensusSummary
from coassign.coclustering.histogram import PairHistogram
from coassign.store.archives import read_archive, write_archive


def write_summaries(folder: Path, summaries: Mapping[int, ConsensusSummary]) -> None:
    """Write an archive for each k."""
    for k, summary in summaries.items():
        arrays = {
            "codes": summary.histogram.codes,
            "pairs": summary.histogram.pairs,
            "samples": summary.sample_consensus,
            "clusters": summary.cluster_consensus,
        }
        header = {"k": k, "consistent": summary.consistent}
        write_archive(folder / f"summary_k{k}.npz", header, arrays)


def read_summaries(*folders: Path) -> dict[int, ConsensusSummary]:
    """Give, by k, all the summaries that these folders hold."""
    paths = (path for folder in folders for path in sorted(folder.glob("summary_k*.npz")))
    return {
        header["k"]: ConsensusSummary(
            PairHistogram(arrays["codes"], arrays["pairs"]),
            arrays["samples"],
            arrays["clusters"],
            header["consistent"],
        )
        for header, arrays in map(read_archive, paths)
    }
