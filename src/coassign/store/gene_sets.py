"""The user's gene sets, in the folder that holds a dataset's annotation. They are not published."""

from pathlib import Path

from coassign.store.archives import read_archive, write_archive
from coassign.study.gene_sets import GeneSets

_FILE = "gene_sets.npz"


def write_gene_sets(folder: Path, sets: GeneSets) -> None:
    write_archive(folder / _FILE, *sets.content())


def read_gene_sets(folder: Path) -> GeneSets | None:
    """Open the sets, if the study has any."""
    path = folder / _FILE
    return GeneSets.from_content(*read_archive(path)) if path.exists() else None
