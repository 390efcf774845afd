"""As the workflow catalog has it installed: a small Snakefile that reaches ours by a URL."""

import os
import re
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
import yaml
from pipeline import CLUSTERING, TINY, python, tables
from synthetic import write_study

deploy = pytest.importorskip("snakedeploy.deploy").deploy


@pytest.fixture
def served(repository):
    handler = partial(SimpleHTTPRequestHandler, directory=repository)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/workflow/Snakefile"
        server.shutdown()


def deployed(repository, folder):
    """Give a function that runs the deployment, with the source in place of a Git host's."""
    deploy(str(repository), name="coassign", tag=None, branch=None, dest_path=folder)
    write_study(folder)
    (folder / "config/config.yaml").write_text(yaml.safe_dump(TINY))
    snakefile = folder / "workflow/Snakefile"
    written = snakefile.read_text()
    env = os.environ | {"no_proxy": "*", "XDG_CACHE_HOME": str(folder / "cache")}

    def run(source):
        snakefile.write_text(written.replace('"workflow/Snakefile"', repr(source)))
        return python(folder, "snakemake", "--cores", "2", env=env)

    return run


def test_a_deployment_runs_from_a_url_and_from_git(repository, served, base, tmp_path):
    run = deployed(repository, tmp_path / "study")
    others = shutil.ignore_patterns("inputs", "collected", "page")
    shutil.copytree(base / "results/work", tmp_path / "study/results/work", ignore=others)
    done = run(served)
    assert done.returncode == 0, done.stderr
    assert tables(tmp_path / "study/results") == tables(base / "results")

    subprocess.run(["git", "tag", "v1"], cwd=repository, check=True)
    done = run(f"git+file://{repository}/workflow/Snakefile@v1")
    assert done.returncode == 0, done.stderr
    started = re.findall(r"^localrule (\w+):", done.stderr, re.MULTILINE)
    assert "publish" in started
    assert not set(started) & {"prepare", *CLUSTERING}


def test_a_library_of_another_version_is_refused(repository, served, tmp_path):
    snakefile = repository / "workflow/Snakefile"
    snakefile.write_text(re.sub(r'VERSION = ".*"', 'VERSION = "9.9"', snakefile.read_text()))
    done = deployed(repository, tmp_path / "study")(served)
    assert done.returncode
    assert "This workflow needs coassign 9.9" in done.stderr
