import fcntl
import os
import shutil

import pytest
from pipeline import TINY, WATCHED, run
from synthetic import write_study


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `--dist loadgroup`, tests that share their fixtures stay in one process.

    All processes share `base`, so its slow tests are dealt out singly, and even out the end.
    """
    for item in (each for each in items if "base" not in each.fixturenames):
        shared = item.path.parent if item.path.parent.name == "report" else item.path
        item.add_marker(pytest.mark.xdist_group(shared.name))


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A working directory with a finished run, which all processes share. No test changes it."""
    top = tmp_path_factory.getbasetemp()
    folder = (top.parent if "PYTEST_XDIST_WORKER" in os.environ else top) / "a user's {base} ä"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "results/provenance.json").exists():
            write_study(folder)
            run(folder, TINY, env=WATCHED)
    return folder


@pytest.fixture
def copy(base, tmp_path):
    return shutil.copytree(base, tmp_path / "copy")
