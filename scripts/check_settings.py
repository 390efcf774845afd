"""Hold the settings against the dataset, say what was read, and give its size and digests."""

from pathlib import Path

from coassign.notes.design import LEAD
from coassign.settings.parse import parse_settings
from coassign.store.datasets import read_dataset
from coassign.store.files import read_json, write_json
from coassign.workflow.checking import Checked
from coassign.workflow.script import Folder, Spec, run


def main(spec: Spec, fingerprint: Path, dataset: Folder, annotation: Folder, output: Path) -> None:
    files, settings = read_json(fingerprint), parse_settings(spec["config"])
    checked = Checked(read_dataset(dataset, annotation), files["key"], settings, spec["target"])
    record = checked.record()
    if settings.input.within:
        record["provenance"]["within_members"] = files["within_members"]
    groups = [note.text for note in checked.dataset.screen.notes if note.name == LEAD]
    write_json(output, record | {"groups": groups})
    for line in checked.lines():
        print(f"  {line}")


if __name__ == "__main__":
    run(main)
