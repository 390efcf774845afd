"""The pinned environment, the versions that jobs run with, and a result's record of them."""

import json
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, distributions, version
from pathlib import Path
from typing import Any

import coassign
from coassign.errors import CoassignError
from coassign.store.files import digest
from coassign.workflow.paths import ALIASES, snakefile

_PACKAGE = Path(coassign.__file__).parent
_of_jobs: dict[str, str] = {}


@cache
def pins() -> dict[str, str]:
    """Give the exact version of Python, and of each library, in the rules' conda environment."""
    text = (snakefile().parent / "workflow/envs/coassign.yaml").read_text("utf-8")
    return dict(re.findall(r"^ +- (\S+)==(\S+)$", text, re.MULTILINE))


def version_of(name: str) -> str | None:
    """Give the version of a library, or of `python`, that the jobs run with."""
    return _of_jobs.get(name) if _of_jobs else _installed(name)


def plan_with(versions: Mapping[str, str]) -> None:
    """Have this process name work by these versions."""
    _of_jobs.update(versions)


def use_pins() -> list[str]:
    """Have this process plan jobs for the conda environment. Give the words that start one there.

    The environment holds the libraries alone. Jobs reach this very copy of coassign through a
    link, since its own folder would bring along the libraries that are installed beside it.
    """
    plan_with(pins())
    folder = ALIASES / f"library-{digest(str(_PACKAGE))}"
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / "coassign").symlink_to(_PACKAGE)
    return [f"PYTHONPATH={folder}", "python"]


def refuse_other_versions() -> None:
    """Stop a job whose path stands for the pins, unless it has exactly those."""
    if other := next((name for name in pins() if not _is_pinned(name)), None):
        raise CoassignError(
            f"In the conda environment, {other} is {_installed(other) or 'missing'}, and "
            f"{pins()[other]} is pinned. Delete that environment from .snakemake/conda or your "
            "--conda-prefix, and run again. If ~/.local holds Python libraries, first set "
            "PYTHONNOUSERSITE=1."
        )


def environment() -> dict[str, Any]:
    """Give what provenance.json says of this process's software, beyond the main versions."""
    found = {name: each for name in pins() if (each := _installed(name))}
    return {
        "commit": _commit(),
        "platform": f"{platform.system()} {platform.machine()}",
        "pinned": all(map(_is_pinned, found)),
        "versions": found,
    }


def as_requirements(record: Mapping[str, Any]) -> str:
    """Write that record as a file from which pip installs the same versions."""
    libraries = dict(record["versions"])
    python = libraries.pop("python")
    commit = f", commit {record['commit']}" if record["commit"] else ""
    lines = [
        f"# Made by coassign {coassign.__version__}{commit}.",
        f"# Python {python}, on {record['platform']}.",
        f"# These {'are' if record['pinned'] else 'differ from'} the versions that it pins.",
        "# To get them again, with that Python and in a checkout of that coassign:",
        "#     pip install --requirement /path/to/software.txt .",
        *(f"{name}=={each}" for name, each in libraries.items()),
    ]
    return "\n".join(lines) + "\n"


def _is_pinned(name: str) -> bool:
    return _installed(name) == pins()[name]


@cache
def _installed(name: str) -> str | None:
    with suppress(PackageNotFoundError):
        return platform.python_version() if name == "python" else version(name)
    return None


def _commit() -> str | None:
    """Give the commit, if coassign was installed from a Git URL. That URL could hold a password."""
    for ours in distributions(name="coassign", path=[str(_PACKAGE.resolve().parent)]):
        origin = json.loads(ours.read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    return None
