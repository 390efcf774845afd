"""The settings as files that are sent on state them."""

import re
from pathlib import PureWindowsPath
from typing import Any

from coassign.errors import count
from coassign.settings.models import Settings
from coassign.settings.parse import input_files

# A slash or a backslash of a path, or the lookahead that lists what is left out.
_NAMES_MORE = re.compile(r"/|\\\\|\(\?<?!")


def for_publishing(settings: Settings) -> dict[str, Any]:
    """Give the config with files by their names alone, and samples and units by their number."""
    config = settings.model_dump(
        mode="json",
        exclude={"outdir": True, "custom_rules": True, "input": {"within": {"results"}}},
    )
    given, features = config["input"], config["features"]
    for section in (given, features, *given["views"].values()):
        for key in section.keys() & {"matrix", "sample_sheet", "runs", "sheet", "sets"}:
            paths = section[key]
            section[key] = (
                list(map(_name, paths)) if type(paths) is list else paths and _name(paths)
            )
        if _NAMES_MORE.search(section.get("sample_columns") or ""):
            section["sample_columns"] = "a pattern that may name folders or samples, not given here"
    for key in ("keep", "drop"):
        features[key] = [_name(item) if type(item) is str else item for item in features[key]]
    if excluded := given["exclude_samples"]:
        given["exclude_samples"] = [f"{count(len(excluded), 'sample')}, not named here"]
    for column in given["keep"]:
        if column.casefold() == (given["unit"] or "").casefold():
            given["keep"][column] = ["the chosen units, not named here"]
    return config


def file_names(settings: Settings) -> dict[str, str]:
    """Give each input's name without its folders, by the keys that its checksum has."""
    return {key.removeprefix("input."): _name(path) for key, path in input_files(settings).items()}


def _name(path: str) -> str:
    """Either kind of slash parts folders, wherever the config was written."""
    return PureWindowsPath(path).name or "."
