"""The user's own clusterers and indices, named as `module:name` or `file.py:name`.

Only `load` runs their code. A name can be parsed, described and published without it.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache, reduce
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from itertools import permutations
from os.path import expanduser
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any, TypedDict

from coassign.errors import CoassignError
from coassign.registry.entries import AnyEntry, by_name

LOWER = ":lower"
"""Ends the name of an index whose lower values are the better ones."""

_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_REFERENCE = re.compile(rf"(?:(?:.*[/\\])?\w[\w .+-]*\.py|{_DOTTED}):{_DOTTED}")


class Code(TypedDict):
    """Where a job finds the user's function or class, and what it must find there."""

    reference: str
    sha256: str
    version: str | None


class OpenRegistry(dict[str, AnyEntry]):
    """Our entries by name. Asked for a name of the user's, it gives the entry that `own` makes."""

    def __init__(self, own: Callable[[str], AnyEntry], *entries: AnyEntry) -> None:
        super().__init__(by_name(*entries))
        self._own = own

    def __missing__(self, name: str) -> AnyEntry:
        if not is_own(name):
            raise KeyError(name)
        return self._own(without_folders(name))


def is_own(name: Any) -> bool:
    """Say whether this names code of the user's. None of our names has a colon."""
    return isinstance(name, str) and ":" in name


def checked_reference(name: str, ending: str = "") -> str:
    """Refuse a name of the wrong form. `ending` may follow it."""
    if not _REFERENCE.fullmatch(name.removesuffix(ending)):
        more = f" Add {ending} if lower values are better." * bool(ending)
        raise ValueError(
            f"{name!r} cannot name your own code. Write module:name or file.py:name, as in "
            f"mylab.py:cluster.{more}"
        )
    return name


def without_folders(name: str) -> str:
    """Give a name as tables and the report state it."""
    return PureWindowsPath(name).name if re.search(r"[/\\]", name) else name


def short_name(name: str) -> str:
    """Give just the name of the function or class."""
    return re.split(r"[:.]", name.removesuffix(LOWER))[-1]


def located(reference: str) -> Code:
    """Find the code and take its checksum, without running it."""
    source = reference.rpartition(":")[0]
    if source.endswith(".py"):
        if not (file := _path(source)).is_file():
            raise CoassignError(
                f"{reference}: {source} does not exist. Give its path in full, or from the "
                f"working directory, {Path.cwd()}."
            )
        files, version = _with_local_imports(file), None
    else:
        files, version = _installed(source.partition(".")[0], reference)
    each = sorted(sha256(path.read_bytes()).digest() for path in files)
    whole = each[0].hex() if len(each) == 1 else sha256(b"".join(each)).hexdigest()
    return Code(reference=reference, sha256=whole, version=version)


def refuse_namesakes(references: Iterable[str]) -> None:
    """Stop where one file could be given another's module, as Python has only one of each name."""
    sources = (reference.rpartition(":")[0] for reference in references)
    files = {_path(source) for source in sources if source.endswith(".py")}
    for file, other in permutations(sorted(filter(Path.is_file, files)), 2):
        for module in sorted(_with_local_imports(file) - {file}):
            name = module.relative_to(file.parent)
            if (twin := other.parent / name).is_file() and twin.read_bytes() != module.read_bytes():
                raise CoassignError(
                    f"{file.name} imports {module}, and Python could give it {twin} instead, which "
                    f"lies beside {other.name}. Rename one of the two."
                )


def load(code: Any) -> Any:
    """Run the user's module, and give the object named. A Python caller's object is just that."""
    return _loaded(**code) if isinstance(code, dict) else code


@cache
def _loaded(reference: str, sha256: str, version: str | None) -> Any:
    if located(reference) != {"reference": reference, "sha256": sha256, "version": version}:
        raise CoassignError(
            f"{reference} is not the code that the run began with. If you edited it, run again. "
            "On a cluster, every node needs the same copy."
        )
    source, _, name = reference.rpartition(":")
    try:
        module = _run_file(_path(source)) if source.endswith(".py") else import_module(source)
    except (Exception, SystemExit) as error:
        raise CoassignError(
            f"{reference}: {source} cannot be imported ({type(error).__name__}: {error})."
        ) from error
    try:
        found = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise CoassignError(f"{reference}: {source} has nothing called {name!r}.") from None
    if not (callable(found) or hasattr(found, "fit")):
        raise CoassignError(f"{reference} is no function or estimator, but {type(found).__name__}.")
    return found


def _path(source: str) -> Path:
    return Path(expanduser(source)).absolute()  # noqa: PTH111  Path's own refuses an unknown user.


def _run_file(file: Path) -> ModuleType:
    # A name of our own, so that a file called cluster.py or json.py replaces no library.
    name = f"_coassign_own_{sha256(bytes(file)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, file)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    # Python's cached bytecode would miss an edit of the same length within one second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


def _with_local_imports(file: Path) -> set[Path]:
    """Give a file, and those of its folder that it imports at any depth."""
    found, waiting = set(), {file}
    while waiting:
        found.add(path := waiting.pop())
        for name in _imported_by(path):
            near = {file.with_name(f"{name}.py"), *(file.parent / name).rglob("*.py")}
            waiting |= set(filter(Path.is_file, near)) - found
    return found


def _imported_by(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # Loading it says what is wrong.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _installed(top: str, reference: str) -> tuple[set[Path], str | None]:
    """Give the source files of a whole package, and the version of its distribution."""
    if (spec := find_spec(top)) is None:
        raise CoassignError(
            f"{reference}: no module called {top!r} is installed where coassign runs. For a file "
            f"of your own, write {top}.py:{short_name(reference)}."
        )
    folders = spec.submodule_search_locations or ()
    files = {file for folder in folders for file in Path(folder).rglob("*.py")}
    if not folders and spec.has_location and spec.origin:
        files = _with_local_imports(Path(spec.origin))
    return files, _version(top)


@cache
def _version(top: str) -> str | None:
    from importlib.metadata import packages_distributions, version

    names = sorted(set(packages_distributions().get(top, ())))
    return ", ".join(f"{name} {version(name)}" for name in names) or None
