"""Digest the code that computes and the code that presents, so that new code meets no old work."""

from functools import cache
from pathlib import Path

import coassign
from coassign.store.files import checksum, digest
from coassign.workflow.paths import snakefile
from coassign.workflow.pins import version_of

PACKAGE = Path(coassign.__file__).parent
COMPUTING_LIBRARIES = (
    *("numpy", "scipy", "numba", "scikit-learn", "fastcluster", "graspologic-native"),
    *("pandas", "statsmodels", "anndata", "h5py", "rdata", "xopen", "python-calamine", "pyyaml"),
    "charset-normalizer",
)
PRESENTING_LIBRARIES = ("matplotlib", "fonttools", "pillow", "jinja2", "openpyxl")
PRESENTING_SCRIPTS = ("figures.py", "report.py")
# These reach no job's output. A wheel has the rules and the scripts in `pipeline`.
_NEVER_COMPUTE = {"__init__.py", "__main__.py", "pipeline"}
_NEVER_COMPUTE |= {"api", "changes", "cli", "report", "workflow"}
_OF_WORKFLOW = ("preparing.py", "script.py")
_STATED = "snakemake numpy scipy numba scikit-learn fastcluster pandas matplotlib pillow jinja2"


def computing_code() -> str:
    """Digest the rules, the scripts and the library as far as they can change a number."""
    library = [path for path in PACKAGE.iterdir() if path.name not in _NEVER_COMPUTE]
    library += [PACKAGE / "workflow" / name for name in _OF_WORKFLOW]
    top = snakefile().parent
    scripts = [path for path in top.glob("scripts/*.py") if path.name not in PRESENTING_SCRIPTS]
    files = _of_files(PACKAGE, *library), _of_files(top, *scripts, top / "workflow/rules")
    python = str(version_of("python")).split(".")[:2]
    return digest(files, python, [version_of(name) for name in COMPUTING_LIBRARIES])


def presenting_code() -> str:
    """Digest what only draws the figures and writes the page."""
    top = snakefile().parent
    scripts = [top / "scripts" / name for name in PRESENTING_SCRIPTS]
    files = _of_files(PACKAGE, PACKAGE / "report"), _of_files(top, *scripts)
    return digest(files, [version_of(name) for name in PRESENTING_LIBRARIES])


def software() -> dict[str, str | None]:
    """Give the versions that provenance.json and the report state."""
    versions = {name: version_of(name) for name in (*_STATED.split(), "openpyxl")}
    return {"coassign": coassign.__version__, "python": version_of("python"), **versions}


@cache
def _of_files(top: Path, *parts: Path) -> str:
    """Digest all that lies in these files and folders, but for bytecode and hidden files."""
    found = (file for part in parts for file in [part, *part.rglob("*")])
    files = (
        f for f in found if f.parent.name != "__pycache__" and f.name[0] != "." and f.is_file()
    )
    return digest({file.relative_to(top).as_posix(): checksum(file) for file in files})
