"""Stack the parts of each table."""

from pathlib import Path

from coassign.store.folders import atomic_folder
from coassign.store.layout import table_names
from coassign.store.tables import join_tables, name_clusters
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, parts: list[Folder], output: Path) -> None:
    with atomic_folder(output) as folder:
        for name in table_names(spec["target"]):
            join_tables(folder / "tables", name, parts)
        if spec["names"]:
            name_clusters(folder / "tables", spec["names"])


if __name__ == "__main__":
    run(main)
