"""Copy the user's partitions to an address that follows from their labels alone."""

import shutil
from pathlib import Path

from coassign.store.datasets import PARTITIONS
from coassign.store.files import atomic
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, dataset: Folder, output: Path) -> None:
    with atomic(output) as draft:
        shutil.copyfile(dataset / PARTITIONS, draft)


if __name__ == "__main__":
    run(main)
