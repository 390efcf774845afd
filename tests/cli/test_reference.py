import json

import jsonschema
import pytest
import yaml
from reference import ROOT

from coassign.cli.reference import pages
from coassign.settings.parse import parse_settings

SCHEMA = json.loads(pages(ROOT)["workflow/schemas/config.schema.json"])


@pytest.mark.parametrize("name", pages(ROOT))
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text(encoding="utf-8") == pages(ROOT)[name], "Run `make reference`."


@pytest.mark.parametrize("path", sorted((ROOT / "config").rglob("*.yaml")), ids=lambda p: p.name)
def test_the_schema_takes_our_configs_as_written_and_as_resolved(path):
    config = yaml.safe_load(path.read_text())
    jsonschema.validate(config, SCHEMA)
    jsonschema.validate(parse_settings(config).model_dump(mode="json"), SCHEMA)


@pytest.mark.parametrize(
    "fault", [{"sed": 1}, {"methods": ["kmean"]}, {"preprocess": [{"log": {"bas": 2}}]}, {"k": [1]}]
)
def test_the_schema_refuses_faults(fault):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"input": {"matrix": "m"}} | fault, SCHEMA)
