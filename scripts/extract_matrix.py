"""Copy the matrix, or a variant of it, to a path that follows from its values alone."""

import shutil
from pathlib import Path

from coassign.store.files import atomic
from coassign.store.layout import STORED_MATRIX, variant_file
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, dataset: Folder, output: Path) -> None:
    name = variant_file(spec["variant"]) if spec["variant"] else STORED_MATRIX
    with atomic(output) as draft:
        shutil.copyfile(dataset / name, draft)


if __name__ == "__main__":
    run(main)
