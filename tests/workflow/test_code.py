"""Changed code never meets old work, and a change to the report reclusters nothing."""

import ast
import shutil
import sys
from importlib.metadata import packages_distributions
from unittest.mock import patch

import grimp
import pytest
from reference import ROOT

from coassign.registry.algorithms import ALGORITHMS, DISTANCES
from coassign.registry.indices import INDICES
from coassign.registry.null_models import NULL_MODELS
from coassign.workflow import digests
from coassign.workflow.launch import EVERY_TIME

SCRIPTS = [path for path in sorted(ROOT.glob("scripts/*.py")) if path.stem not in EVERY_TIME]
PLUMBING = {"coassign", "joblib", "llvmlite", "markupsafe", "pydantic", "pydantic_core"}
PLUMBING |= {"threadpoolctl"}
"""Their versions reach no result."""
NAMING = {"coassign", *(f"coassign.workflow.{name}" for name in ("digests", "paths", "pins"))}
"""These modules name work, and change none of it."""


def both():
    digests._of_files.cache_clear()
    return digests.computing_code(), digests.presenting_code()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the project to edit."""
    top, before = tmp_path_factory.mktemp("installed"), both()
    for name in ("src", "scripts", "workflow"):
        shutil.copytree(ROOT / name, top / name, ignore=shutil.ignore_patterns("__pycache__"))
    with (
        patch.object(digests, "PACKAGE", top / "src/coassign"),
        patch.object(digests, "snakefile", lambda: top / "Snakefile"),
    ):
        assert both() == before, "Where it lies, and its bytecode, do not count."
        yield top


def changed_by(file):
    """Whether editing this file changes the computing digest, and the presenting one."""
    before, text = both(), file.read_bytes()
    try:
        file.write_bytes(text + b"\nEDITED = 1\n")
        return tuple(old != new for old, new in zip(before, both(), strict=True))
    finally:
        file.write_bytes(text)


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(
        "coassign",
        include_external_packages=True,
        exclude_type_checking_imports=True,
        cache_dir=None,
    )


def reached(script, imports):
    """Every module that a script can import, at any depth, or load from a registry."""
    named = set()
    for node in ast.walk(ast.parse(script.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            named |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
    entries = [*ALGORITHMS.values(), *DISTANCES.values(), *INDICES.values(), *NULL_MODELS.values()]
    named |= {f"coassign.{entry.function.partition(':')[0]}" for entry in entries}
    named &= imports.modules
    return named.union(*map(imports.find_upstream_modules, named))


def test_all_that_a_job_can_run_changes_its_path(installed, imports):
    computing = [path for path in SCRIPTS if path.name not in digests.PRESENTING_SCRIPTS]
    modules = set().union(*(reached(script, imports) for script in computing)) - NAMING
    files = {installed / "src" / f"{name.replace('.', '/')}.py" for name in modules}
    # One module stands for its package, but for the one package that counts only in part.
    tried = {f if f.parent.name in ("workflow", "coassign") else f.parent: f for f in files}
    assert len(tried) > 20
    for file in filter(lambda file: file.exists(), tried.values()):
        assert changed_by(file)[0], file


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_so_does_every_library_that_can_reach_its_results(imports, script, providers):
    presents = script.name in digests.PRESENTING_SCRIPTS
    covered = {*digests.COMPUTING_LIBRARIES, *digests.PRESENTING_LIBRARIES * presents}
    for name in {name.partition(".")[0] for name in reached(script, imports)}:
        if name not in PLUMBING and name not in sys.stdlib_module_names:
            assert {each.lower().replace("_", "-") for each in providers[name]} & covered


@pytest.fixture(scope="module")
def providers():
    return packages_distributions()


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        ("scripts/reduce.py", (True, False)),
        ("workflow/rules/common.smk", (True, False)),
        ("scripts/figures.py", (False, True)),
        ("src/coassign/report/figures/canvas.py", (False, True)),
        ("src/coassign/report/templates/page.html", (False, True)),
        ("src/coassign/report/references.txt", (False, True)),
        ("src/coassign/__init__.py", (False, False)),
        ("src/coassign/cli/main.py", (False, False)),
        ("src/coassign/workflow/progress.py", (False, False)),
    ],
)
def test_an_edit_changes_the_digest_of_its_own_kind(installed, file, changes):
    assert changed_by(installed / file) == changes


@pytest.mark.parametrize(
    ("library", "changes"),
    [
        ("numpy", [True, False]),
        ("python", [True, False]),
        ("matplotlib", [False, True]),
        ("joblib", [False, False]),
    ],
)
def test_so_does_a_librarys_version(library, changes):
    before, version = both(), digests.version_of
    with patch.object(digests, "version_of", lambda n: "99" if n == library else version(n)):
        assert [old != new for old, new in zip(before, both(), strict=True)] == changes
