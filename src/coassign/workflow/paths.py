"""Where the workflow's own files are, and links for the paths that Snakemake cannot be given."""

import re
import time
from contextlib import suppress
from pathlib import Path

from coassign.errors import CoassignError
from coassign.store.files import digest

ALIASES = Path(".snakemake/coassign")

# Snakemake has no way to escape a wildcard or a path variable.
_READ_BY_SNAKEMAKE = re.compile(r"\{.*\}|<\w+>", re.DOTALL)
# Storage plugins parse a path as part of a URL, and do not decode escapes.
_LOST_IN_A_URL = re.compile(r"[#?\t\r\n]")


def snakefile() -> Path:
    """Give the workflow's Snakefile, for `snakemake --snakefile` or a `module` statement."""
    package = Path(__file__).parents[1]
    # A wheel carries the workflow inside the package; a checkout has it at the top.
    installed = package / "pipeline" / "Snakefile"
    return installed if installed.is_file() else package.resolve().parents[1] / "Snakefile"


def for_snakemake(given: str, setting: str, on_storage: bool = False) -> Path:
    """Give the path, or a link to it if Snakemake would take it for a pattern or a future file."""
    path = Path(given).absolute() if given.lstrip("./").startswith("-") else Path(given)
    pattern = _READ_BY_SNAKEMAKE.search(str(path))
    if on_storage:
        if pattern:
            raise CoassignError(
                f"Setting {setting}: Snakemake would take {pattern[0]} in {given} for a wildcard, "
                "which on remote storage cannot be avoided. Rename it."
            )
        refuse_lost_characters(given, f"Setting {setting}")
        return Path(given)
    if setting == "outdir":
        if not pattern:
            return path
        path.mkdir(parents=True, exist_ok=True)
    # Snakemake fails a job whose input is dated after its output, but it goes by a link's own date.
    elif not pattern and not (path.exists() and path.stat().st_mtime > time.time()):
        return path
    alias = ALIASES / digest(str(path.absolute()))
    ALIASES.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        alias.symlink_to(path.absolute())
    return alias


def refuse_lost_characters(path: str, called: str) -> None:
    """Stop where remote storage would read or write another object than the one that is named."""
    if found := _LOST_IN_A_URL.search(path):
        raise CoassignError(
            f"{called}: on remote storage, Snakemake cannot reach a path with {found[0]!r} in it, "
            f"such as {path}. Rename it."
        )


def unaliased(given: str | Path) -> Path:
    """Give the path behind such a link, for the readers and for messages."""
    path, depth = Path(given), len(ALIASES.parts) + 1
    alias = Path(*path.parts[:depth])
    return alias.readlink().joinpath(*path.parts[depth:]) if alias.parent == ALIASES else path
