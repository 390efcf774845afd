"""A job's folder: written whole or not at all, with the checksum of each of its files."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from coassign.errors import CoassignError
from coassign.store.archives import read_record, write_record
from coassign.store.files import LITTER, atomic, checksum, drafts_in

CONTENTS = "contents.npz"


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """The folder lists its own content, so that `checked_folder` can tell if some of it is lost.

    A path that ends in .zip gets the folder as one file.
    """
    with atomic(path) as draft:
        folder = draft.with_suffix("") if path.suffix == ".zip" else draft
        folder.mkdir()
        yield folder
        files = {
            f.relative_to(folder).as_posix(): f for f in sorted(folder.rglob("*")) if f.is_file()
        }
        write_record(folder / CONTENTS, {name: checksum(file) for name, file in files.items()})
        if folder != draft:
            with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                for name in [*files, CONTENTS]:
                    archive.write(folder / name, name)


@contextmanager
def checked_folder(path: Path) -> Iterator[Path]:
    """Give what `atomic_folder` wrote, unzipped if need be, once it has passed its checksums."""
    with ExitStack() as stack:
        folder, is_whole = path, False
        with suppress(FileNotFoundError, ValueError, BadZipFile, EOFError, zlib.error):
            if path.suffix == ".zip":
                folder = stack.enter_context(drafts_in(path.parent))
                stack.enter_context(ZipFile(path)).extractall(folder)
            listed = read_record(folder / CONTENTS)
            is_whole = all(checksum(folder / name) == stated for name, stated in listed.items())
        if not is_whole:
            raise CoassignError(
                f"{path} is damaged: files are lost or changed. Delete it and run again."
            )
        yield folder


def listed_contents(folder: Path) -> list[Path]:
    """The files in a job's folder. None if any is someone else's, since half a job is damage."""
    with suppress(FileNotFoundError, ValueError):
        names = [*read_record(folder / CONTENTS), CONTENTS, ".snakemake_timestamp"]
        files = list(filter(Path.is_file, folder.rglob("*")))
        if all(f.relative_to(folder).as_posix() in names or f.name in LITTER for f in files):
            return files
    return []
