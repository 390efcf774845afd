"""Draw the figures, and pack every solution's C and E for the page."""

from functools import partial
from pathlib import Path

from coassign.report.figures.canvas import use_report_style
from coassign.report.figures.samples import draw_samples
from coassign.report.outcome import presenting
from coassign.store.archives import read_matrix
from coassign.store.clusterings import read_clusterings
from coassign.store.folders import atomic_folder
from coassign.store.layout import WIDE
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec,
    annotation: Folder,
    tables: Folder,
    verdict: list[Folder],
    matrix: Path,
    reduced: list[Folder],
    output: Path,
    threads: int,
) -> None:
    use_report_style()
    with (
        presenting(annotation, tables, verdict, spec["clusters"]) as outcome,
        atomic_folder(output) as folder,
    ):
        matrices = read_matrix(matrix), read_matrix(annotation / WIDE)
        readers = [partial(read_clusterings, each) for each in reduced]
        draw_samples(folder, outcome, matrices, readers, spec["figures"] == "all", threads)


if __name__ == "__main__":
    run(main)
