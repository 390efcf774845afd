"""Into a clean environment, outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from pipeline import TINY, published, tables
from reference import ROOT
from synthetic import write_study

import coassign

pytest.importorskip("uv")


def uv(folder, *arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=folder, check=True)


@pytest.fixture
def source(repository, tmp_path):
    """The repository, and beside it an empty environment."""
    uv(tmp_path, "venv", "--python", sys.executable, "environment")
    return repository


def use(tmp_path):
    """Run the installed command with nothing of ours in reach, and give its results."""
    shutil.rmtree(tmp_path / "source")
    folder = tmp_path / "study"
    write_study(folder)
    (folder / "config.yaml").write_text(yaml.safe_dump(TINY))
    env = {
        "PATH": os.defpath,
        "HOME": str(tmp_path / "home"),
        "PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode"),
    }
    command = tmp_path / "environment/bin/coassign"
    version = subprocess.check_output([command, "--version"], env=env, text=True)
    assert version == f"coassign, version {coassign.__version__}\n"
    subprocess.run([command, "run", "--config", "config.yaml"], cwd=folder, env=env, check=True)
    assert "report.html" in published(folder / "results")
    return folder / "results"


def test_from_a_git_url_read_only_and_on_the_oldest_dependencies(source, tmp_path, base, mount):
    """uv builds the wheel. The oldest Snakemake runs it."""
    environment = tmp_path / "environment"
    oldest = ["--resolution", "lowest-direct", "--requirements", "pyproject.toml"]
    where = ["--link-mode=copy", "--python", environment]
    uv(source, "pip", "install", *where, *oldest, f"git+{source.as_uri()}")
    if os.geteuid():
        subprocess.run(["chmod", "-R", "a-w", environment], check=True)
    else:  # Permissions do not bind root.
        mount(environment, "--bind", "-o", "ro", environment)
    with pytest.raises(OSError, match=r"Read-only|Permission"):
        (environment / "file").touch()
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=source, text=True).strip()
    results = use(tmp_path)
    software = json.loads((results / "provenance.json").read_text())["software"]
    record = (results / "software.txt").read_text()
    assert f", commit {commit}." in record
    assert "differ from the versions that it pins" in record
    assert str(tmp_path) not in record
    freeze = [sys.executable, "-m", "uv", "pip", "freeze", "--python", environment]
    installed = subprocess.check_output(freeze, text=True).splitlines()
    assert (
        {f"numpy=={software['numpy']}"} < set(re.findall(r"^\w.*", record, re.M)) < set(installed)
    )
    for name in ("numpy", "snakemake"):
        bound = f'"{name}>={software[name].removesuffix(".0")}'
        assert re.search(rf'{bound}[",]', (ROOT / "pyproject.toml").read_text())
    # Other versions may round differently, but must find the same clusters.
    name = "tables/partitions.tsv"
    assert tables(results)[name] == tables(base / "results")[name]
