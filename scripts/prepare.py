"""Read and preprocess the user's files, and store the dataset. No other job parses them."""

from pathlib import Path

from coassign.settings.parse import parse_settings
from coassign.store.datasets import write_dataset
from coassign.store.folders import atomic_folder
from coassign.workflow.preparing import Sources
from coassign.workflow.script import Spec, run


def main(spec: Spec, files: list[Path], dataset: Path, annotation: Path) -> None:
    found = Sources(parse_settings(spec["config"]), files).read(spec["key"])
    with atomic_folder(dataset) as folder, atomic_folder(annotation) as annotated:
        write_dataset(folder, annotated, found)


if __name__ == "__main__":
    run(main)
