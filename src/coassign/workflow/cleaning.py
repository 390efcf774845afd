"""Remove work that the current settings do not use."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from coassign.errors import CoassignError, count
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS
from coassign.store.files import DIGEST_DIGITS, DRAFT, read_json
from coassign.store.folders import CONTENTS, listed_contents
from coassign.store.layout import PROVENANCE
from coassign.workflow.checking import foresee
from coassign.workflow.launch import jobs_due, locked
from coassign.workflow.paths import unaliased
from coassign.workflow.pins import plan_with

_DIGEST = f"[0-9a-f]{{{DIGEST_DIGITS}}}"
_OUR_FILE = re.compile(
    rf"work/\w+-{_DIGEST}/(matrix|.+/\d+-\d+|.+-{_DIGEST})\.npz"
    rf"|logs/\w+/[^/]*{_DIGEST}[^/]*\.(log|benchmark\.tsv)"
)


def remove_unused(settings: Settings) -> str:
    """Remove the work and the logs that no target needs. Files that no job wrote stay."""
    outdir = Path(settings.outdir)
    if not (outdir / "work").is_dir():
        raise CoassignError(f"{outdir} has no work to clean.")
    with locked(outdir):
        # A run with --use-conda had other libraries than this process, and so other paths.
        with suppress(OSError, ValueError, KeyError):
            if (last := read_json(outdir / PROVENANCE)["environment"])["pinned"]:
                plan_with(last["versions"])
        facts = vars(foresee(settings, "all").facts)
        jobs = [job for to in TARGETS for job in jobs_due(settings, facts, [to, "--forceall"])]
        named = (path for job in jobs for path in [*job["output"], *job["log"], job["benchmark"]])
        used = {unaliased(path).absolute() for path in named if path}
        for draft in list(outdir.glob(f"work/**/{DRAFT}*")):
            shutil.rmtree(draft, ignore_errors=True)
        files = list(_unused_files(outdir, used))
        size = sum(file.stat().st_size for file in files)
        for file in files:
            file.unlink()
        for path in sorted(outdir.glob("work/*/**"), reverse=True):
            with suppress(OSError):
                path.rmdir()
    return f"Removed {count(len(files), 'file')}, {size / 1e6:,.1f} MB."


def _unused_files(outdir: Path, used: set[Path]) -> Iterator[Path]:
    for path in [*outdir.glob("work/**/*"), *outdir.glob("logs/*/*")]:
        if path.name == CONTENTS and path.parent.absolute() not in used:
            yield from listed_contents(path.parent)
        elif _OUR_FILE.fullmatch(path.relative_to(outdir).as_posix()):
            yield from [path] * (path.absolute() not in used)
