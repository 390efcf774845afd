"""The pinned environment: under --use-conda, and as the container's recipe builds on it."""

import json
import os
import shlex
import shutil
import site
import ssl
import subprocess
import venv
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from string import Template

import pandas as pd
import yaml
from manual import written
from pipeline import DRAWING, TINY, published, python, rules_run, tables
from reference import ROOT
from synthetic import write_study

from coassign.workflow.digests import COMPUTING_LIBRARIES
from coassign.workflow.pins import pins


def with_another_scipy(folder):
    """Give a Python that has our libraries, but a SciPy of another version that cannot be used."""
    venv.create(folder, symlinks=True)
    [own] = folder.glob("lib/*/site-packages")
    (own / "ours.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    (own / "scipy-0.1.dist-info").mkdir()
    (own / "scipy-0.1.dist-info/METADATA").write_text("Name: scipy\nVersion: 0.1\n")
    (own / "scipy.py").write_text("raise ImportError('This is not the pinned SciPy.')")
    return folder / "bin/python"


def as_in_the_container(prefix, folder):
    """Take the Dockerfile's steps with `prefix` as the image's. Give its command and variables."""
    checkout = folder / "checkout"
    checkout.mkdir()
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            path = ROOT / line[1:]
            (shutil.copytree if path.is_dir() else shutil.copy)(path, checkout / path.name)
    # The image has only micromamba, a shell and the usual tools.
    path = f"{Path(shutil.which('micromamba')).parent}:{os.defpath}"
    env, steps = {"MAMBA_ROOT_PREFIX": str(prefix), "PATH": path}, {}
    # It leaves this machine's packages alone, and trusts its certificates, not the prefix's.
    env["CONDA_PKGS_DIRS"] = str(folder / "packages")
    env["MAMBA_SSL_VERIFY"] = ssl.get_default_verify_paths().cafile or "true"
    for line in (ROOT / "Dockerfile").read_text().splitlines():
        step, _, rest = line.partition(" ")
        assert step in ("", "#", "FROM", "ENV", "COPY", "WORKDIR", "RUN", "ENTRYPOINT")
        steps[step] = rest
        if step == "ENV":
            name, value = rest.split("=")
            env[name] = Template(value).substitute(env)
        elif step == "RUN":
            subprocess.run(["bash", "-c", rest], cwd=checkout, env=os.environ | env, check=True)
    return json.loads(steps["ENTRYPOINT"]), env | {"HOME": str(folder / "home")}, checkout


def assert_same_tables(ours, theirs):
    """Libraries that are newer than the pins may round differently, but change no label."""
    ours, theirs = tables(ours), tables(theirs)
    if all(version(name) == pins()[name] for name in COMPUTING_LIBRARIES):
        assert ours == theirs
    assert ours.keys() == theirs.keys()
    for name in [name for name in ours if name.endswith(".tsv")]:
        frames = (pd.read_csv(BytesIO(each[name]), sep="\t") for each in (ours, theirs))
        pd.testing.assert_frame_equal(*frames, rtol=1e-9, atol=1e-12, obj=name)


def test_conda_and_the_container_run_with_the_pins(base, tmp_path, from_conda_forge):
    """One test, since all its parts share an environment that takes a while to build."""
    study = tmp_path / "study"
    results = study / "results"
    write_study(study)
    (study / "study.yaml").write_text(yaml.safe_dump(TINY))
    env = os.environ | {
        "PATH": f"{from_conda_forge('conda').parent}/condabin:{os.environ['PATH']}",
        "CONDA_CHANNELS": "conda-forge",
        "CONDA_REGISTER_ENVS": "false",
        "PIP_COMPILE": "false",
    }
    command = shlex.split(written("facility.md", "-- --use-conda"))
    launcher = [with_another_scipy(tmp_path / "installation")]
    done = python(study, *command, launcher=launcher, env=env)
    assert done.returncode == 0, done.stderr
    assert done.stderr.startswith("Building the pinned environment ...")
    assert_same_tables(results, base / "results")
    provenance = json.loads((results / "provenance.json").read_text())
    assert provenance["environment"]["pinned"]
    assert provenance["environment"]["versions"] == pins()
    assert provenance["software"]["python"] == pins()["python"]
    assert f"scipy&nbsp;{pins()['scipy']}" in (results / "report.html").read_text()

    # The installed wheel has the same code and versions, so it finds the same work done.
    [prefix] = [each for each in (study / ".snakemake/conda").iterdir() if each.is_dir()]
    entrypoint, inside, checkout = as_in_the_container(prefix, tmp_path)
    before = published(results)
    for folder in [
        *results.glob("work/*/answers/*/report"),
        *results.glob("work/*/answers/*/page"),
    ]:
        shutil.rmtree(folder)
    arguments = shlex.split(written("facility.md", "docker run").rpartition(" coassign ")[2])
    subprocess.run([*entrypoint, *arguments], cwd=study, env=inside, check=True)
    assert set(rules_run(results)) == DRAWING
    for name in ("report.html", "software.txt", *tables(results)):
        assert published(results)[name] == before[name], name

    # With a library gone, jobs refuse the environment, and the result's record restores it.
    pip = {"cwd": checkout, "env": os.environ | inside, "check": True}
    subprocess.run(["pip", "uninstall", "--yes", "fastcluster"], **pip)
    assert "fastcluster is missing" in python(study, *command, env=env).stderr
    again = written("facility.md", "software.txt").replace("/path/to", str(study))
    subprocess.run(shlex.split(again), **pip)
    assert list(prefix.glob(f"lib/*/site-packages/fastcluster-{pins()['fastcluster']}.dist-info"))
