"""Changed code never meets old work, and a change to the report or verdict reclusters nothing."""

import ast
import shutil
import sys
from importlib.metadata import packages_distributions
from unittest.mock import patch

import grimp
import pytest
from pipeline import CLUSTERING, DRAWING
from reference import ROOT

from coassign.registry.algorithms import ALGORITHMS, DISTANCES
from coassign.registry.indices import INDICES
from coassign.registry.null_models import NULL_MODELS
from coassign.settings.parse import parse_settings
from coassign.workflow import code, plan
from coassign.workflow.addresses import Facts
from coassign.workflow.rules import RULES

GIVEN = {"matrix": "m.tsv", "runs": "r.tsv", "partitions": ["mine"]}
SETTINGS = parse_settings({"input": GIVEN, "methods": ["pam"]})
WORKING = [name for name, rule in RULES.items() if rule.output]
METHODS = {"cluster_shard", "null_shard"}
PLUMBING = {"coassign", "joblib", "markupsafe", "pydantic", "pydantic_core", "threadpoolctl"}
"""Their versions reach no result."""


def jobs():
    """The rule at each address, as a new process would find it."""
    code.code_digest.cache_clear()
    code._package_digest.cache_clear()
    planned = plan.Plan(SETTINGS, Facts(38, 100, 38, "a" * 16, "b" * 16, ["c" * 12])).jobs("all")
    return {plan.reading(SETTINGS)["code"]: "prepare"} | {job.address: job.rule for job in planned}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the library to edit."""
    copy, before = tmp_path_factory.mktemp("installed") / "coassign", jobs()
    shutil.copytree(code.PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    with patch.object(code, "PACKAGE", copy):
        assert jobs() == before, "Where it lies, and its bytecode, do not count."
        yield copy
    jobs()


def redone(*files):
    before, texts = jobs(), {file: file.read_bytes() for file in files}
    try:
        for file, text in texts.items():
            file.write_bytes(text + b"\nEDITED = 1\n")
        return {rule for address, rule in jobs().items() if address not in before}
    finally:
        for file, text in texts.items():
            file.write_bytes(text)


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(
        "coassign",
        include_external_packages=True,
        exclude_type_checking_imports=True,
        cache_dir=None,
    )


def reached(rule, imports):
    """Every module that a script can import, at any depth, or load from a registry."""
    named = set()
    for node in ast.walk(ast.parse(RULES[rule].script.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            named |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
    entries = [*ALGORITHMS.values(), *DISTANCES.values(), *INDICES.values(), *NULL_MODELS.values()]
    named |= {f"coassign.{entry.function.partition(':')[0]}" for entry in entries}
    named &= imports.modules
    return named.union(*map(imports.find_upstream_modules, named))


@pytest.mark.parametrize("rule", WORKING)
def test_every_package_that_a_job_can_run_changes_its_address(installed, imports, rule):
    packages = {name.split(".")[1] for name in reached(rule, imports) if "coassign." in name}
    assert "store" in packages
    assert not packages & {"cli", *RULES[rule].never_runs}


def test_each_package_changes_the_address_of_every_job_that_may_run_it(installed):
    for part in installed.glob("[!_.]*"):
        found = redone(sorted(part.rglob("*.py"))[-1] if part.is_dir() else part)
        may_run = {rule for rule in WORKING if part.stem not in {"cli", *RULES[rule].never_runs}}
        assert found >= may_run, part.name


@pytest.mark.parametrize("rule", WORKING)
def test_so_does_every_library_that_can_reach_its_results(imports, rule, providers):
    covered = " ".join(v for k, v in code.LIBRARIES.items() if k not in RULES[rule].never_runs)
    for name in {name.partition(".")[0] for name in reached(rule, imports)}:
        if name not in PLUMBING and name not in sys.stdlib_module_names:
            assert {each.lower().replace("_", "-") for each in providers[name]} & {*covered.split()}


@pytest.fixture(scope="module")
def providers():
    return packages_distributions()


def test_a_script_changes_its_own_address():
    before = code.code_digest.__wrapped__("cluster_shard")
    with patch.object(type(RULES["cluster_shard"]), "script", ROOT / "scripts/reduce.py"):
        assert code.code_digest.__wrapped__("cluster_shard") != before


@pytest.mark.parametrize("pattern", ["report/**/*.py", "report/**/*.html", "report/*.txt"])
def test_the_reports_code_reruns_only_the_reports_jobs(installed, pattern):
    assert redone(*installed.glob(pattern)) == DRAWING


def test_the_verdicts_code_reruns_its_test_and_none_of_the_methods(installed):
    found = redone(*installed.glob("verdict/**/*.py"))
    assert {"verdict_null", "test_structure", "variant", "conclude", "report"} < found
    assert not found & METHODS


def test_the_readers_and_the_descriptions_recluster_nothing(installed):
    packages = ("inputs", "preprocess", "study", "profiling", "transfer")
    found = redone(*(file for name in packages for file in installed.glob(f"{name}/**/*.py")))
    assert {"prepare", "profile"} < found
    assert not found & set(CLUSTERING)


def test_the_version_number_and_the_command_rerun_nothing(installed):
    assert not redone(installed / "__init__.py", *installed.glob("cli/*.py"))


@pytest.mark.parametrize(
    ("library", "wanted", "spared"),
    [
        ("numpy", {*WORKING}, set()),
        ("python", {*WORKING}, set()),
        ("rdata", {"prepare"}, {*CLUSTERING}),
        ("matplotlib", DRAWING, {*WORKING} - DRAWING),
        ("joblib", set(), {*WORKING}),
    ],
)
def test_a_librarys_version_reruns_what_uses_it(library, wanted, spared):
    before, version = jobs(), code.version_of
    with patch.object(code, "version_of", lambda name: "99" if name == library else version(name)):
        found = {rule for address, rule in jobs().items() if address not in before}
    jobs()
    assert wanted <= found
    assert not spared & found
