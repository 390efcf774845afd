"""Turn a file into bytes or lines, whatever it is compressed with and whatever it is called."""

import math
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes
from xopen import xopen

from coassign.errors import CoassignError, called, lacked_memory, some
from coassign.notes import files as say
from coassign.notes.record import Note

MOST_BYTES = 8 * 10**9
MOST_NAMES = 10**7
MOST_VALUES = 10**9
ZIP = b"PK\x03\x04"
ACCEPTED = "Give a TSV, CSV or Excel file."
BIOM = "a BIOM table. Convert it with: biom convert --to-tsv -i feature-table.biom -o table.tsv"

# Each goes by how its content starts.
_OTHER_FORMATS = {
    rb"\x89HDF": 'an HDF5 file. Export the table, as in adata.obs.to_csv("table.csv").',
    rb"RDX[23]\n": 'an RData file. In R, save the one table with saveRDS(x, "table.rds").',
    rb"PAR1\x15": 'a Parquet file. Export it with pandas.read_parquet(path).to_csv("table.csv").',
    rb"%PDF-": "a PDF document. Export the table from the program that made it.",
    rb"\x1f\x8b": "compressed twice. Unpack it first.",
    rb"(?=.{0,256}\0).{257}ustar": "a tar archive. Unpack it, and name its file or folder.",
    rb"\{.*Biological Observation Matrix": BIOM,
}
_CHUNK = 2**27
# No table that has names and values shrinks so far, but bzip2 packs gigabytes into kilobytes.
_MOST_SHRINKAGE = 2_000
# GEO's metadata may hold carriage returns, and `paste` leaves one at the end of each cell.
_RETURNS_IN_CELLS = re.compile(r'^!.*|\r(?="?[\t,;]|"$)', re.MULTILINE)
# What libraries raise for a sound file that they cannot read.
_NOT_DAMAGE = ("NotImplementedError", "IORegistryError", "PasswordError")


@dataclass(frozen=True)
class InputFile:
    """A path with the setting that named it. As text, it is the start of an error."""

    path: Path
    setting: str
    encoding: str | None = None

    def __str__(self) -> str:
        return f"{called(self.setting)}: {self.path}"

    @cached_property
    def start(self) -> bytes:
        """The first bytes, uncompressed."""
        with opened(self) as stream:
            return stream.read(64)


def read_bytes(file: InputFile) -> bytes:
    """Give the whole content, uncompressed."""
    with opened(file) as stream:
        _check_bytes(packed := file.path.stat().st_size, file)
        content = stream.read(_CHUNK)
        if (size := len(content)) < _CHUNK:
            return content
        # A large file is measured first, so that one past the limit is never held in memory.
        while content := stream.read(2**20):
            _check_bytes(size := size + len(content), file)
            if size > _MOST_SHRINKAGE * packed:
                raise CoassignError(
                    f"{file} unpacks to more than the limit of {_MOST_SHRINKAGE:,} times its size. "
                    "Check that it is the right file, and if so, unpack it first."
                )
    with opened(file) as stream:
        return stream.read(size)


@contextmanager
def opened(file: InputFile) -> Iterator[IO[bytes]]:
    """Give an uncompressed stream, and say what is wrong if it cannot be opened or read."""
    if file.path.exists() and not file.path.is_file():
        kind = "a folder" if file.path.is_dir() else "a pipe or a device"
        raise CoassignError(f"{file} is {kind}, not one table. Name a file that holds the table.")
    try:
        # Opened without its name, so that xopen goes by the content: browsers unpack a .gz file.
        packed = os.fdopen(os.open(file.path, os.O_RDONLY), "rb")
    except OSError as error:
        fault = f"cannot be read: {error.strerror}"
        if isinstance(error, FileNotFoundError):
            fault = "does not exist. A relative path starts from the working directory"
        raise CoassignError(f"{file} {fault}.") from None
    with packed, reading_as("a table or an archive", str(file), "Copy or download it again."):
        is_zip = packed.peek().startswith(ZIP)
        with _only_member(packed, file) if is_zip else xopen(packed, "rb", threads=0) as stream:
            yield stream


def read_lines(file: InputFile) -> tuple[list[str], list[Note]]:
    """Give the lines without their ends, and notes. A final line end leaves an empty last line."""
    text, notes = _decode(read_bytes(file), file)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
        if "\r" in text and text.count("\n") > 1:
            text = _RETURNS_IN_CELLS.sub(lambda found: found[0].replace("\r", " "), text)
        text = text.replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise CoassignError(
            f"{file}, line {line} holds a NUL byte, so the file is binary or damaged. {ACCEPTED} "
            f"For UTF-16 without a byte-order mark, set {called('input.encoding')} to utf-16-le."
        )
    check_shape(text.count("\n") or 1, 1, str(file))
    return text.split("\n"), notes


def check_shape(rows: int, columns: int, source: str, stored: int | None = None) -> None:
    """Refuse a table past the limits. `stored` counts a sparse matrix's entries."""
    values = rows * columns if stored is None else stored
    if max(rows, columns) > MOST_NAMES or values > MOST_VALUES:
        raise CoassignError(
            f"{source} is too large: {rows:,} x {columns:,}, with {values:,} values. The limits "
            f"are {MOST_NAMES:,} rows or columns and {MOST_VALUES:,} values. Keep fewer features "
            "or samples."
        )


def require(module: str, extra: str, source: str) -> Any:
    """Import a library that only an extra installs."""
    try:
        return import_module(module)
    except ImportError as error:
        if lacked_memory(error):
            raise
        raise CoassignError(
            f"{source} is in a format that needs the extra {extra!r}. Install it with: "
            f"pip install 'coassign[{extra}]'"
        ) from None


@contextmanager
def reading_as(kind: str, source: str, remedy: str) -> Iterator[None]:
    """Turn whatever a library raises for a damaged file into a message."""
    try:
        yield
    except Exception as error:
        if isinstance(error, CoassignError) or lacked_memory(error):
            raise
        cause = "" if type(error).__name__ in _NOT_DAMAGE else "It may be cut off or damaged. "
        raise CoassignError(
            f"{source} cannot be read as {kind} ({str(error)[:200] or type(error).__name__}). "
            f"{cause}{remedy}"
        ) from None


def _check_bytes(size: int, file: InputFile) -> None:
    if size > MOST_BYTES:
        raise CoassignError(
            f"{file} holds more than the limit of {MOST_BYTES:,} bytes, uncompressed. "
            "Check that it is the right file, or filter its features first."
        )


def _only_member(stream: IO[bytes], file: InputFile) -> IO[bytes]:
    """Open the one file in an archive. A workbook is an archive too, and stays whole."""
    archive = zipfile.ZipFile(stream)
    names = [n for n in archive.namelist() if not (n.endswith("/") or n.startswith("__MACOSX"))]
    _check_bytes(sum(archive.getinfo(name).file_size for name in names), file)
    if any(name.startswith(("xl/workbook.", "content.xml")) for name in names):
        stream.seek(0)
        return stream
    if any(name.endswith("/data/feature-table.biom") for name in names):
        raise CoassignError(f"{file} is a QIIME 2 artifact. `qiime tools export` gives {BIOM}")
    # A password, or a compression other than the usual one, needs another program.
    with suppress(RuntimeError):
        if len(names) == 1:
            return archive.open(names[0])
    raise CoassignError(f"{file} is a zip archive of {some(names)}. Unpack it first.")


def _decode(content: bytes, file: InputFile) -> tuple[str, list[Note]]:
    for start, advice in _OTHER_FORMATS.items():
        if re.match(start, content, re.DOTALL):
            raise CoassignError(f"{file} is {advice}")
    cure = f"Save it as UTF-8, or name its encoding, such as cp1251, in {called('input.encoding')}."
    if file.encoding:
        try:
            return content.decode(file.encoding).removeprefix("\ufeff"), []
        except (LookupError, UnicodeError):
            raise CoassignError(f"{file} is not text in {file.encoding}. {cure}") from None
    # A table is no prose, so how its text looks must not count. UTF-16 needs its byte-order mark.
    text = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if text is None:
        raise CoassignError(f"{file} is not text in UTF-8, UTF-16 or Windows-1252. {cure}")
    return str(text), [say.windows_encoding(called(file.setting))] * (text.encoding == "cp1252")
