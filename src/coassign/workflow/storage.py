"""The output folder, and its guard on remote storage, where a script sees only its own inputs."""

import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coassign.changes.answers import ANSWER_FILES
from coassign.errors import CoassignError
from coassign.store.files import read_json
from coassign.store.layout import PROVENANCE, TABLE_FOLDER, published_files, published_folders
from coassign.store.publishing import refuse_to_replace


def top_names(target: str, has_matrix: bool) -> list[str]:
    """Give the files and folders that a target publishes directly in the output folder."""
    files = published_files(target, has_matrix)
    return sorted({*published_folders(target), *(name.partition("/")[0] for name in files)})


@dataclass(frozen=True)
class OutputFolder:
    """The folder at `url`. Where a storage plugin's `provider` reaches it, `local` is a copy."""

    local: Path
    url: str
    provider: Any = None

    def exists(self, name: str) -> bool:
        return (self._object(name) if self.provider else self.local / name).exists()

    def holds(self, outputs: Sequence[str], *folders: str) -> bool:
        """Say whether any of a rule's outputs lies in one of these subfolders."""
        starts = tuple(os.path.normpath(f"{self.local}/{name}") + "/" for name in folders)
        return any(os.path.normpath(each).startswith(starts) for each in outputs)

    def fetched(self, name: str) -> Path:
        """Give the path of a file's local copy, which on remote storage is first retrieved."""
        if self.provider:
            (self.local / name).parent.mkdir(parents=True, exist_ok=True)
            self._object(name).retrieve_object()
        return self.local / name

    def copy_of_last_answer(self) -> Path:
        """Fetch what a run compares its answer with, which Snakemake removes before `publish`."""
        shutil.rmtree(copy := self.local / "logs/last_results", ignore_errors=True)
        for name in filter(self.exists, (PROVENANCE, *ANSWER_FILES)):
            os.renames(self.fetched(name), copy / name)
        return copy

    def refuse_to_spoil(self, replaced: Collection[str]) -> None:
        """Stop a run that would replace a user's files, or leave older results beside its own."""
        present = set(filter(self.exists, top_names("all", has_matrix=True)))
        if not self.exists("logs/fingerprint/last.log"):
            refuse_to_replace(self.url, present)
        refuse_to_replace(self.url, self._added())
        if left := sorted(present.difference(replaced)):
            raise CoassignError(
                f"Setting outdir: {self.url} holds {left[0]} of an earlier run, which this one "
                "would leave there, out of date. Remove the earlier results, or choose another "
                "folder."
            )

    def _object(self, name: str) -> Any:
        return self.provider.object(f"{self.url}/{name}")

    def _added(self) -> set[str]:
        """List what lies in the published folders, and was not put there by the last run."""
        record = self._object(PROVENANCE)
        # Only the S3 plugin has this, and its own listing by a pattern always fails.
        if not (hasattr(record, "get_subkeys") and record.exists()):
            return set()
        ours = read_json(self.fetched(PROVENANCE))["files"]
        root, folders = record.key.removesuffix(PROVENANCE), published_folders("all")
        objects = (each for f in (TABLE_FOLDER, *folders) for each in self._object(f).get_subkeys())
        names = {each.key.removeprefix(root) for each in objects}
        return {name for name in names - ours.keys() if not name.endswith("_timestamp")}
