"""The pins, and a result's record of its software. tests/deployment runs with them."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from reference import ROOT

from coassign.errors import CoassignError
from coassign.settings.parse import parse_settings
from coassign.workflow import digests
from coassign.workflow import pins as module
from coassign.workflow.checking import foresee
from coassign.workflow.cleaning import remove_unused
from coassign.workflow.pins import as_requirements, environment, pins, refuse_other_versions
from coassign.workflow.wildcards import Study


def test_all_that_the_environment_lists_is_pinned():
    python, pip, libraries = yaml.safe_load((ROOT / "workflow/envs/coassign.yaml").read_text())[
        "dependencies"
    ]
    assert pip == "pip"
    assert [python, *libraries["pip"]] == [f"{name}=={each}" for name, each in pins().items()]
    assert {*digests.COMPUTING_LIBRARIES, *digests.PRESENTING_LIBRARIES} < pins().keys()


def test_the_pins_meet_the_projects_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [project["optional-dependencies"][e] for e in ("hdf5", "rds", "all", "slurm", "s3")]
    for each in (Requirement(line) for part in [project["dependencies"], *extras] for line in part):
        if each.name != "coassign" and not each.marker:
            pinned = pins().get(canonicalize_name(each.name))
            assert pinned and pinned in each.specifier, f"Run `make pins` for {each}."


def test_the_record_gives_what_is_installed_and_a_pinned_job_accepts_nothing_else(monkeypatch):
    installed = dict(pins())
    monkeypatch.setattr(module, "_installed", installed.get)
    refuse_other_versions()
    assert environment()["pinned"]

    installed["numpy"] = "2.0.0"
    del installed["rdata"]
    with pytest.raises(CoassignError, match=r"numpy is 2\.0\.0, and .* is pinned"):
        refuse_other_versions()
    assert not environment()["pinned"]
    text = as_requirements(environment())
    assert f"# Python {installed.pop('python')}, on " in text
    listed = [line for line in text.splitlines() if not line.startswith("#")]
    assert dict(line.split("==") for line in listed) == installed


def test_clean_keeps_the_work_of_a_pinned_run_under_other_libraries(tmp_path, request, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def as_a_new_process():
        module._of_jobs.clear()

    def work_of(versions):
        as_a_new_process()
        module.plan_with(versions)
        data = Study(settings, foresee(settings, "all").facts, "all").data
        path = tmp_path / "work" / data / "matrix.npz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path

    request.addfinalizer(as_a_new_process)
    values = np.random.default_rng(0).normal(size=(30, 12))
    pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0).to_csv(tmp_path / "m.csv")
    settings = parse_settings(
        {"input": {"matrix": str(tmp_path / "m.csv")}, "outdir": str(tmp_path)}
    )
    record = {"pinned": True, "versions": pins() | {"numpy": "0.1"}}
    (tmp_path / "provenance.json").write_text(json.dumps({"environment": record}))
    pinned, of_host = work_of(record["versions"]), work_of({})
    as_a_new_process()
    remove_unused(settings)
    assert (pinned.exists(), of_host.exists()) == (True, False)
