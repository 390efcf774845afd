"""Call a workflow script's `main` from its command line."""

import atexit
import gc
import json
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from coassign.errors import OUT_OF_MEMORY, CoassignError, lacked_memory
from coassign.workflow.paths import unaliased

Spec: TypeAlias = dict[str, Any]
Folder: TypeAlias = Annotated[Path, "written by an earlier job, and checked before use"]

ERROR_MARK = "coassign error: "
"""Begins a line that says all that a user needs. `coassign run` finds it in a job's log."""


def marked(error: object) -> str:
    """Give the error as one line of a log."""
    return ERROR_MARK + " ".join(str(error).splitlines())


def exit_quickly() -> None:
    """Spare Python's last search for garbage, which can take as long as a small job."""
    atexit.register(gc.freeze)


def run(main: Callable[..., None], argv: Sequence[str] | None = None) -> None:
    """Call `main` with its spec, as JSON from standard input, and the paths after each flag."""
    exit_quickly()
    gc.freeze()  # What has been imported need never be searched for garbage.
    parser = ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--pinned", action="store_true")
    kinds = {name: each.annotation for name, each in signature(main).parameters.items()}
    for name in (files := [name for name in kinds if name not in ("spec", "threads")]):
        parser.add_argument(f"--{name}", required=True, type=unaliased, nargs="*")
    flags = vars(parser.parse_args(argv))
    try:
        if "refusal" in (spec := json.load(sys.stdin)):
            raise CoassignError(spec["refusal"])
        if flags["pinned"]:
            from coassign.workflow.pins import refuse_other_versions

            refuse_other_versions()
        with ExitStack() as stack:
            flags |= {name: _argument(flags[name], kinds[name], stack) for name in files}
            main(spec, **{name: flags[name] for name in kinds if name != "spec"})
    except Exception as error:
        if lacked_memory(error):
            sys.exit(marked(f"{OUT_OF_MEMORY} The step was {Path(parser.prog).stem}."))
        if isinstance(error, CoassignError | OSError):
            sys.exit(marked(error))
        raise


def _argument(paths: list[Path], kind: Any, stack: ExitStack) -> list[Path] | Path | None:
    # The command imports this module too, and needs no NumPy.
    from coassign.store.folders import checked_folder

    if Folder in (kind, *get_args(kind)):
        paths = [stack.enter_context(checked_folder(path)) for path in paths]
    if get_origin(kind) is list:
        return paths
    assert len(paths) <= 1, f"One path is taken, and the rule gives {paths}."
    return next(iter(paths), None)
