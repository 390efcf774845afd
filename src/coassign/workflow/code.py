"""The code behind each job, so that changed code never meets old work."""

from functools import cache
from pathlib import Path

import coassign
from coassign.store.files import checksum
from coassign.workflow.addresses import digest
from coassign.workflow.pins import version_of
from coassign.workflow.rules import RULES

PACKAGE = Path(coassign.__file__).parent
LIBRARIES = {
    "clustering": "numpy scipy numba scikit-learn fastcluster graspologic-native",
    "store": "pandas",
    "inputs": "anndata h5py rdata xopen beautifulsoup4 python-calamine pyyaml",
    "profiling": "statsmodels",
    "report": "matplotlib fonttools pillow jinja2 openpyxl",
}
"""The distributions whose versions could reach a result, by the package that they count with."""
_STATED = "snakemake numpy scipy numba scikit-learn fastcluster pandas matplotlib pillow jinja2"


@cache
def code_digest(rule: str) -> str:
    """Digest a rule's script, and every package of the library but those that it never runs."""
    # The top module holds only the version and the public names, which change no result.
    left_out = {"__init__", "__main__", "__pycache__", "cli", *RULES[rule].never_runs}
    parts = sorted(path for path in PACKAGE.glob("[!.]*") if path.stem not in left_out)
    # A wheel has the scripts, the rules and the profiles in `pipeline`, and a checkout has not.
    sums = {path.name: _package_digest(path) for path in parts if path.name != "pipeline"}
    return digest(checksum(RULES[rule].script), sums, str(version_of("python")).split(".")[:2])


def software() -> dict[str, str | None]:
    """Give the versions that provenance.json and the report state."""
    versions = {name: version_of(name) for name in (*_STATED.split(), "openpyxl")}
    return {"coassign": coassign.__version__, "python": version_of("python"), **versions}


@cache
def _package_digest(package: Path) -> str:
    files = {f.relative_to(PACKAGE): f for f in [package, *package.rglob("[!.]*")] if f.is_file()}
    sums = {str(name): checksum(f) for name, f in files.items() if "__pycache__" not in name.parts}
    return digest(sums, [version_of(name) for name in LIBRARIES.get(package.name, "").split()])
