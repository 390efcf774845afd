"""Remove work that the current settings do not use."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from coassign.errors import CoassignError, count
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS
from coassign.store.files import DRAFT, listed_contents, read_json
from coassign.store.layout import PROVENANCE
from coassign.workflow.addresses import ADDRESS, DIGEST
from coassign.workflow.launch import locked
from coassign.workflow.pins import plan_with
from coassign.workflow.preview import Preview
from coassign.workflow.rules import RULES

_OURS = re.compile(rf"(?P<address>{ADDRESS}|{DIGEST})(\.npz|\.json|\.log|\.benchmark\.tsv)?")


def remove_unused(settings: Settings) -> str:
    """Remove unused work: only what has an address under a rule, and files that a job listed."""
    outdir = Path(settings.outdir)
    if not (outdir / "work").is_dir():
        raise CoassignError(f"{outdir} has no work to clean.")
    with locked(outdir):
        # A run with --use-conda had other libraries than this process, and so other addresses.
        with suppress(OSError, ValueError, KeyError):
            if (last := read_json(outdir / PROVENANCE)["environment"])["pinned"]:
                plan_with(last["versions"])
        preview = Preview(settings, "all")
        used = {job.address for target in TARGETS for job in preview.jobs(target)}
        folders = [outdir / top / rule for top in ("work", "logs") for rule in RULES]
        files = [file for folder in folders for file in _unused_files(folder, used)]
        size = sum(file.stat().st_size for file in files)
        for file in files:
            file.unlink()
        for folder in folders:
            for draft in list(folder.rglob(f"{DRAFT}*")):
                shutil.rmtree(draft, ignore_errors=True)
            for path in sorted(folder.rglob("*"), reverse=True):
                if _OURS.match(path.relative_to(folder).as_posix()):
                    with suppress(OSError):
                        path.rmdir()
    return f"Removed {count(len(files), 'file')}, {size / 1e6:,.1f} MB."


def _unused_files(folder: Path, used: set[str]) -> Iterator[Path]:
    for path in [*folder.glob("*"), *folder.glob("*/*")]:
        ours = _OURS.fullmatch(path.relative_to(folder).as_posix())
        if ours and ours["address"] not in used:
            yield from filter(Path.is_file, listed_contents(path) if path.is_dir() else [path])
