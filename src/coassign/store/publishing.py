"""Replace the published results, and nothing that someone else wrote."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from coassign.errors import CoassignError, for_config, some
from coassign.store.files import DRAFT, LITTER, checksum, drafts_in, read_json, write_json
from coassign.store.layout import PROVENANCE, published_files, published_folders

# An interrupted `publish` leaves no provenance.json, and a user may delete it, so a second list
# of the files and their checksums must outlive it.
_MANIFEST = ".published.json"
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)


def refuse_foreign_files(outdir: Path) -> None:
    """Stop if files that no run of ours listed lie under the names that we publish."""
    refuse_to_replace(str(outdir), set(_under_published_names(outdir)) - set(_stated(outdir)))


def refuse_edited_files(outdir: Path) -> None:
    """Stop if a published file no longer has the checksum with which it was published."""
    # The store is large, and nobody edits it; publishing checks it in any case.
    names = [name for name in _under_published_names(outdir) if not name.startswith("store/")]
    stated = _stated(outdir)
    _refuse_to_lose_edits(outdir, {name: stated[name] for name in names if name in stated})


def refuse_to_replace(outdir: str, foreign: Collection[str]) -> None:
    """Stop, naming these files, if there are any."""
    if foreign:
        raise CoassignError(
            f"{for_config('Setting outdir', '--outdir')}: {outdir} holds {some(sorted(foreign))}, "
            "which coassign did not write and would replace. Move these files, or choose another "
            "folder."
        )


def finals_in(sources: Iterable[Path], target: str) -> dict[str, Path]:
    """The files to publish, by their names, from folders laid out as the output folder is."""
    return {
        name: source / name
        for source in sources
        for name in _under_published_names(source)
        if name in published_files(target) or name.partition("/")[0] in published_folders(target)
    }


def publish(outdir: Path, finals: dict[str, Path], target: str, provenance: dict[str, Any]) -> None:
    """All is written aside first, so that a full disk leaves the last results whole.

    Then provenance.json goes first and comes last, so a folder without it is incomplete.
    """
    stated, present = _stated(outdir), set(_under_published_names(outdir))
    earlier = set(stated)
    refuse_to_replace(str(outdir), present.intersection(finals) - earlier)
    for abandoned in outdir.glob(f"{DRAFT}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    files = {name: checksum(finals[name]) for name in sorted(finals)}
    new = [name for name in files if name not in present or checksum(outdir / name) != files[name]]
    leaving = (earlier & present) - set(files).difference(new)
    _refuse_to_lose_edits(outdir, {name: stated[name] for name in leaving})
    with drafts_in(outdir) as drafts:
        for name in new:
            (drafts / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(finals[name], drafts / name)
        write_json(drafts / PROVENANCE, {**provenance, "files": files})
        coming = {name: {each} for name, each in files.items()}
        coming[PROVENANCE] = {checksum(drafts / PROVENANCE)}
        _write_manifest(drafts, coming)
        # Until all have moved, a file may be the old one or the new.
        _write_manifest(outdir, stated | {n: coming[n] | stated.get(n, set()) for n in coming})

        (outdir / PROVENANCE).unlink(missing_ok=True)
        for name in (earlier & present).difference(finals):
            (outdir / name).unlink(missing_ok=True)
        for folder in published_folders("all"):
            _remove_if_empty(outdir / folder)
        for folder in published_folders(target):
            (outdir / folder).mkdir(exist_ok=True)
        for name in [*new, _MANIFEST, PROVENANCE]:
            (outdir / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(drafts / name, outdir / name)


def replace_listed(outdir: Path, drafts: Path) -> None:
    """Move in the files of `drafts`, in place of those that an earlier call moved in."""
    names = sorted(p.relative_to(drafts).as_posix() for p in drafts.rglob("*") if p.is_file())
    stated = {name: sums for name, sums in _stated(outdir).items() if (outdir / name).is_file()}
    refuse_to_replace(str(outdir), [n for n in names if (outdir / n).exists() and n not in stated])
    _refuse_to_lose_edits(outdir, stated)
    coming = {name: {checksum(drafts / name)} for name in names}
    _write_manifest(outdir, stated | {n: coming[n] | stated.get(n, set()) for n in coming})
    for name in stated.keys() - coming.keys():
        (outdir / name).unlink()
    for name in names:
        (outdir / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(drafts / name, outdir / name)
    _write_manifest(outdir, coming)


def _refuse_to_lose_edits(outdir: Path, stated: Mapping[str, set[str]]) -> None:
    edited = sorted(name for name, sums in stated.items() if checksum(outdir / name) not in sums)
    if edited:
        raise CoassignError(
            f"In {outdir}, {some(edited)} changed after the last run, and would be lost. Move or "
            "delete what changed, and run again."
        )


def _under_published_names(root: Path) -> Iterator[str]:
    for name in [*published_files("all"), *published_folders("all")]:
        top = root / name
        for path in top.rglob("*") if top.is_dir() else [top]:
            relative = path.relative_to(root)
            scratch = any(part.startswith((DRAFT, ".snakemake_")) for part in relative.parts)
            if path.is_file() and path.name not in LITTER and not scratch:
                yield relative.as_posix()


def _stated(outdir: Path) -> dict[str, set[str]]:
    """The files that we published, each with the checksums that it may have."""
    stated: dict[str, set[str]] = {}
    with suppress(*_UNREADABLE):
        stated = {name: set(sums) for name, sums in read_json(outdir / _MANIFEST)["sha256"].items()}
    # A copy of the results may lack the hidden file.
    with suppress(*_UNREADABLE):
        provenance = read_json(outdir / PROVENANCE)
        if "coassign" in provenance["software"]:
            stated |= {n: {*stated.get(n, ()), each} for n, each in provenance["files"].items()}
            stated[PROVENANCE] = stated.get(PROVENANCE) or {checksum(outdir / PROVENANCE)}
    return stated


def _write_manifest(folder: Path, stated: Mapping[str, set[str]]) -> None:
    sums = {name: sorted(stated[name]) for name in sorted(stated)}
    write_json(folder / _MANIFEST, {"sha256": sums})


def _remove_if_empty(folder: Path) -> None:
    (folder / ".snakemake_timestamp").unlink(missing_ok=True)
    for path in [*sorted(folder.rglob("*"), reverse=True), folder]:
        with suppress(OSError):
            path.rmdir()
