"""Write a file whole or not at all, and read our own text files."""

import csv
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coassign.errors import CoassignError

DRAFT = ".coassign-draft-"
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
"""What a file browser leaves in any folder that it shows."""
DIGEST_DIGITS = 10


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a draft's path, and move the draft into place if all goes well.

    A job can outlive a killed Snakemake and overlap the next run, so each has its own draft.
    """
    with drafts_in(path.parent) as drafts:
        draft = drafts / path.name
        yield draft
        if path.is_dir():
            shutil.move(path, drafts / ".replaced")
        draft.replace(path)


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same file system, so that a move out of it is atomic."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=DRAFT, dir=folder) as drafts:
        yield Path(drafts)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """The system's own message names a hidden file, or none."""
    try:
        yield
    except OSError as error:
        raise CoassignError(
            f"Cannot write in {folder}: {error.strerror or error}. Mend that, or choose another "
            "outdir."
        ) from None


def write_text(path: Path, text: str) -> None:
    """As UTF-8, whole or not at all."""
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def as_json(content: Any) -> Any:
    """What would be read back. JSON has no NaN, so what is undefined becomes null."""
    text = json.dumps(content, default=lambda numpy_value: numpy_value.tolist())
    return json.loads(text, parse_constant=lambda _: None)


def write_json(path: Path, content: Any) -> None:
    """Indented for people, whole or not at all."""
    write_text(path, json.dumps(as_json(content), indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    """A file that does not parse raises CoassignError, with advice."""
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise CoassignError(
            f"{path} is damaged: it is not JSON. Delete it and run again."
        ) from None


def read_rows(path: Path) -> list[dict[str, str]]:
    """Read one of our tables as text, without loading NumPy. One without rows has no file."""
    if not path.exists():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def checksum(path: Path) -> str:
    """SHA-256, as `sha256sum` prints it."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def digest(*content: Any) -> str:
    """Give a short digest of anything that JSON can hold, whatever the order of its keys."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:DIGEST_DIGITS]
