"""The pins, and a result's record of its software. tests/deployment runs with them."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from reference import ROOT

from coassign.errors import CoassignError
from coassign.workflow import pins as module
from coassign.workflow.code import LIBRARIES
from coassign.workflow.pins import as_requirements, environment, pins, refuse_other_versions


def test_all_that_the_environment_lists_is_pinned():
    python, pip, libraries = yaml.safe_load((ROOT / "workflow/envs/coassign.yaml").read_text())[
        "dependencies"
    ]
    assert pip == "pip"
    assert [python, *libraries["pip"]] == [f"{name}=={each}" for name, each in pins().items()]
    assert set(" ".join(LIBRARIES.values()).split()) < pins().keys()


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
