"""Count one method's shards, or the user's own runs, into C and E, and summarise them."""

from pathlib import Path

from coassign.clustering.labels import Clustering
from coassign.clustering.schemes import expected_eligibility
from coassign.coclustering.solutions import clustering_of, with_stand_in
from coassign.coclustering.tables import consensus_tables, summaries_of_part
from coassign.settings.procedure import Clusterer, Resampler
from coassign.store.archives import read_points, read_record, read_runs, read_shards
from coassign.store.clusterings import write_clusterings
from coassign.store.folders import atomic_folder
from coassign.store.summaries import read_summaries, write_summaries
from coassign.store.tables import write_matrices, write_tables
from coassign.workflow.script import Folder, Spec, run


def main(
    spec: Spec,
    matrix: Path,
    shards: list[Path],
    further: list[Path],
    parts: list[Folder],
    imported: Folder | None,
    judged: Path | None,
    output: Path,
) -> None:
    (samples, points), exports = read_points(matrix), spec["exports"]
    if imported:
        name = _advised(imported, judged) if judged else spec["name"]
        clusterings, chances = _of_the_user(imported, name, shards), None
    else:
        labels = read_shards(shards), read_shards(further) if further else None
        clusterer = Clusterer(**spec["clusterer"])
        clusterings = [clustering_of(spec["name"], clusterer, *labels, spec["as_classes"])]
        chances = expected_eligibility(Resampler(**spec["resampler"]), points)
    with atomic_folder(output) as folder:
        if "part" in spec:
            write_summaries(folder, summaries_of_part(clusterings[0], *spec["part"]))
            return
        write_summaries(folder, counted := read_summaries(*parts))
        write_clusterings(folder, clusterings)
        for each in clusterings:
            tables = consensus_tables(each, samples, chances, spec["as_classes"], counted)
            write_tables(folder, tables)
            for k in each.runs.labels if each.runs else ():
                if each.runs and (exports is None or [each.method, k] in exports):
                    write_matrices(folder, each.method, k, each.runs.counted(k), samples)


def _of_the_user(annotation: Path, resampled: str | None, shards: list[Path]) -> list[Clustering]:
    # It loads pydantic and the readers, which the methods' own jobs do without.
    from coassign.store.datasets import read_imported

    own = read_imported(annotation)
    return with_stand_in(own, resampled, read_runs(shards)) if resampled else own


def _advised(annotation: Path, judged: Path) -> str | None:
    """Name the partition that is described without being asked for. Only cells have one."""
    from coassign.partitions.judging import Judged, advised
    from coassign.store.datasets import read_annotation

    if not read_annotation(annotation).of_cells:
        return None
    return advised({name: Judged.of_record(each) for name, each in read_record(judged).items()})


if __name__ == "__main__":
    run(main)
