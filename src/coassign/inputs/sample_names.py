"""The ways in which one sample's name is written: as a file, by R, or by Excel."""

import re
from collections.abc import Iterable
from itertools import takewhile

from coassign.inputs.cells import squash

_STAGES = (
    "sorted|sort|aligned|sortedbycoord|totranscriptome|out|markdup|dedup|rmdup|umi_dedup"
    "|readspergene|htseq|featurecounts?|counts?|genes|isoforms|quant|abundance"
)
_EXTENSION = re.compile(
    r"\.(?:bam|sam|cram|cel|mzml|mzxml|raw|wiff|dia|d|txt|tsv|csv|tab|counts?|htseq|sf|results"
    r"|rcc|cdf|mzdata)"
    r"(?:\.(?:gz|bz2|xz))?$",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"([^\W\d_]*+)\D*\d")
# A slash alone is not enough: samples are called WT/KO too.
_PATH = re.compile(r"(?:\.{0,2}|~|[A-Za-z]:|\w+:/)[/\\].|.+[/\\].*\.[A-Za-z]\w{1,5}$")
# STAR appends its own words to the user's prefix with nothing between.
_ADDED_BY_TOOLS = re.compile(
    f"(?:(?:^|[._-])(?:{_STAGES})|[._-]?(?-i:Aligned|ReadsPerGene))+$", re.IGNORECASE
)


def is_file_name(name: str) -> bool:
    """Judge by the extensions of reads, spectra and tables of counts."""
    # Without a folder, Bruker's `.d` may be a fourth replicate.
    return bool(_EXTENSION.search(name)) and (name[-2:].lower() != ".d" or len(_parts(name)) > 1)


def without_file_parts(name: str) -> str:
    """Drop the folders, the extension and what tools add before it."""
    if not is_file_name(name):
        return name
    *folders, file = _parts(name)
    return _ADDED_BY_TOOLS.sub("", _EXTENSION.sub("", file)) or (folders or [file])[-1]


def namings(written: dict[int, str]) -> list[dict[int, str]]:
    """Give the ways to call the samples, the plainest first. Each keeps different names apart."""
    paths = {i: _parts(name) for i, name in written.items() if is_file_name(name)}
    stems = {i: _EXTENSION.sub("", parts[-1]) for i, parts in paths.items()}
    ways = [
        {i: without_file_parts(written[i]) for i in paths},
        stems,
        {i: parts[-1] for i, parts in paths.items()},
        {i: parts[-2] for i, parts in paths.items() if len(parts) > 1},
        without_common_ending(stems),
        without_folders(written),
        written,
    ]
    named = (written | way for way in ways if way)
    return [way for way in named if len(set(way.values())) == len(set(written.values()))]


def without_common_ending(names: dict[int, str]) -> dict[int, str]:
    """Drop the longest ending that all share and that starts at a dot, dash or underscore."""
    first = next(iter(names.values()), "")
    endings = (first[i:] for i in range(1, len(first)) if first[i] in "._-")
    common = next((end for end in endings if all(one.endswith(end) for one in names.values())), "")
    return {i: name.removesuffix(common) for i, name in names.items() if common}


def series_of(name: str) -> str:
    """Give what the names of a numbered series share, such as `wt#`; empty without a number."""
    return f"{match[1]}#" if (match := _NUMBERED.match(name.casefold())) else ""


def unnumbered(name: str) -> str:
    """Write each number as 0, so that the names of replicates become the same."""
    return re.sub(r"\d+", "0", name)


def loose(name: str) -> str:
    """Give what is left of a name after any rewriting. For hints only, never for a join."""
    return re.sub(r"^x?0*(?=\d)", "", squash(without_file_parts(name)))


def explain(samples: Iterable[str], keys: Iterable[str]) -> str:
    """Point out a name that nearly matches; empty if none does."""
    by_loose = {loose(key): key for key in keys}
    for sample in samples:
        if key := by_loose.get(loose(sample)):
            return (
                f"{sample!r} may be the sheet's {key!r}: R rewrites names unless check.names = "
                "FALSE, Excel drops leading zeros, and letter case and punctuation count. "
            )
    return ""


def without_folders(names: dict[int, str]) -> dict[int, str]:
    """Cut each path down to as little as keeps the names apart, since folders may name a client."""
    paths = {i: _parts(name) for i, name in names.items() if _PATH.match(name)}
    if not paths and len(names) > 1 and all(name.startswith("X.") for name in names.values()):
        # R has written a dot for each slash.
        parts = zip(*(name.split(".")[:-1] for name in names.values()), strict=False)
        shared = [each[0] for each in takewhile(lambda each: len(set(each)) == 1, parts)]
        start = len(".".join(shared)) + 1 if len(shared) > 2 else 0
        return {i: name[start:] for i, name in names.items()}
    for depth in range(1, max(map(len, paths.values()), default=0)):
        short = names | {i: "/".join(parts[-depth:]) for i, parts in paths.items()}
        if all(short.values()) and len(set(short.values())) == len(set(names.values())):
            return short
    return names


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").split("/")
