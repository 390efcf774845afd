"""From the user's files to the dataset, which is named by the bytes and settings it rests on."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coassign.errors import CoassignError
from coassign.hashing import content_hash
from coassign.inputs.formats import source_files
from coassign.settings.models import Settings
from coassign.settings.parse import READ_WITH_THE_FILES, input_files, parse_settings, sheets_among
from coassign.store.files import checksum, digest
from coassign.workflow.digests import computing_code

if TYPE_CHECKING:
    from coassign.study.dataset import Dataset


class Sources:
    """The user's files, and how to read them. Any `paths` replace those that the settings name."""

    def __init__(self, settings: Settings, paths: Sequence[Path] | None = None) -> None:
        read: dict[str, Any] = dict.fromkeys(READ_WITH_THE_FILES, True)
        self._config = settings.model_dump(
            mode="json", include=read | {"report": {"other_columns"}}
        )
        named = input_files(settings)
        self.paths = dict(zip(named, paths or map(Path, named.values()), strict=True))
        self._sums = self._checksums()

    @property
    def key(self) -> str:
        """Give a digest that changes whenever the dataset could, without parsing any file."""
        # The settings name the files, but not what lies in a folder or beside a matrix.
        found = [
            (setting, os.path.relpath(path, self.paths[setting]), stated)
            for setting, sums in self._sums.items()
            for path, stated in sums.items()
        ]
        return digest(self._config, found, computing_code())

    def read(self, key: str) -> "Dataset":
        """Parse and preprocess the files, which must still be those that had this key."""
        # The key is needed on every run, and this only now and then.
        from coassign.study.build import read_study

        sums = {setting: as_one(own) for setting, own in self._sums.items()}
        dataset = read_study(parse_settings(self._config), self.paths, sums)
        if key != self.key or self._sums != self._checksums():
            raise CoassignError("An input file changed while the pipeline ran. Run it again.")
        return dataset

    def _checksums(self) -> dict[str, dict[Path, str]]:
        sheets = sheets_among(self.paths)
        return {setting: checksums(setting, path, sheets) for setting, path in self.paths.items()}


def checksums(setting: str, path: Path, sheets: Sequence[Path]) -> dict[Path, str]:
    """Give the checksum of each file behind a setting. It is empty where only the name counts."""
    is_matrix = setting.endswith("matrix")
    if path.is_dir() and not is_matrix:
        raise CoassignError(f"Setting {setting}: {path} is a folder. Name a file.")
    files = source_files(path, sheets) if is_matrix else {path: True}
    return {file: checksum(file) if is_read else "" for file, is_read in files.items()}


def as_one(of_files: Mapping[Path, str]) -> str:
    """Give the checksum of the one file that is read, or else that of all their checksums."""
    sums = list(filter(None, of_files.values()))
    return sums[0] if len(sums) == 1 else content_hash(sums, {})
