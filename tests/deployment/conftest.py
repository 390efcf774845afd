import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from reference import ROOT


@pytest.fixture
def repository(tmp_path):
    """A Git repository of the files as they are now."""
    source = tmp_path / "source"
    for name in ("src", "scripts", "workflow", "profiles", "config"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "Snakefile", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run([*git, *arguments], cwd=source, check=True, capture_output=True)
    return source


@pytest.fixture(scope="session")
def from_conda_forge(tmp_path_factory):
    """Install a program, and give the folder of its commands."""

    def install(package):
        if not shutil.which("micromamba"):
            pytest.skip(f"micromamba, which would install {package}, is not installed.")
        prefix = tmp_path_factory.mktemp("conda-forge") / "prefix"
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", prefix]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *channel, package], check=True)
        return prefix / "bin"

    return install


@pytest.fixture
def plain_python(tmp_path):
    """Snakemake does not quote Python's path when it starts itself, and ours may need it."""
    (tmp_path / "python").symlink_to(sys.prefix)
    return tmp_path / "python" / Path(sys.executable).relative_to(sys.prefix)


@pytest.fixture
def mount():
    """Mount something on a folder of the test's, until the test ends."""
    points = []

    def on(point, *arguments):
        point.mkdir(exist_ok=True)
        if os.geteuid() or subprocess.run(["mount", *arguments, point], check=False).returncode:
            pytest.skip("Mounting a file system needs root's rights.")
        points.append(point)
        return point

    yield on
    for point in reversed(points):
        subprocess.run(["umount", "--lazy", point], check=True)
