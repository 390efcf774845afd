"""Hold the settings against the dataset, say what was read, and give the plan its facts."""

from pathlib import Path

from coassign.notes.design import LEAD
from coassign.settings.parse import parse_settings
from coassign.store.datasets import read_dataset
from coassign.store.files import read_sealed, write_latest
from coassign.workflow.checking import Checked
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, fingerprint: Path, dataset: Folder, output: Path) -> None:
    checked = Checked(read_dataset(dataset), parse_settings(spec["config"]), spec["target"])
    groups = [note.text for note in checked.dataset.screen.notes if note.name == LEAD]
    write_latest(output, read_sealed(fingerprint) | checked.record() | {"groups": groups})
    for line in checked.lines():
        print(f"  {line}")


if __name__ == "__main__":
    run(main)
