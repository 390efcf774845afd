"""Turn a config into Settings and check the files that it names, or say what is wrong."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from coassign.errors import CoassignError
from coassign.registry.feature_lists import FEATURE_LISTS
from coassign.settings.fields import AnySection, as_list
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS

READ_WITH_THE_FILES = ("input", "cluster", "preprocess", "adjust", "features", "sensitivity")
"""The settings that reach a result only through the dataset."""
# YAML reads these as text.
_WHOLE = re.compile(r"\d+[eE]\+?\d|\d\.\d[eE][1-9]|\d{1,3}(?:[, ]\d{3})+")
_URL = re.compile(r"([a-z][a-z\d]+):/+([^/]*)/?(.*)")


def parse_settings(config: Mapping[str, Any]) -> Settings:
    """Fill in the defaults, or raise one CoassignError that names every fault."""
    # Snakemake reads `pathvars` for itself.
    ours = {key: value for key, value in config.items() if key != "pathvars"}
    settings = parsed(Settings, {**ours, "input": ours.get("input") or {}})
    _refuse_urls(settings)
    return settings


def _refuse_urls(settings: Settings) -> None:
    for setting, path in {**input_files(settings), "outdir": settings.outdir}.items():
        if url := _URL.fullmatch(path):
            scheme, bucket, key = url.groups()
            advice = (
                f"To work in that bucket, write {key or 'a path'} here, and end the command with: "
                f"-- --default-storage-provider s3 --default-storage-prefix s3://{bucket}"
            )
            raise CoassignError(
                f"Setting {setting}: a URL is not accepted, only a path. "
                + (advice if scheme == "s3" else "Use a copy on this machine.")
            )


def parsed(model: type[AnySection], given: Mapping[str, Any]) -> AnySection:
    """As `parse_settings`, for any part of the config."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise CoassignError(" ".join(_explain(fault) for fault in error.errors())) from None


def _explain(fault: ErrorDetails) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    where = f"Setting {key[1:]}" if key else "Config"
    if fault["type"] == "missing":
        return f"{where} is required."
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}"
    expected = fault["msg"].replace("Input should", "it should").replace(" after validation", "")
    advice = " Put it in quotes." if fault["type"] == "string_type" else ""
    if fault["type"] == "int_parsing" and _WHOLE.fullmatch(written := str(fault["input"])):
        advice = f" Write {float(re.sub('[, ]', '', written)):.0f}."
    return f"{where}: found {fault['input']!r}, but {expected[0].lower()}{expected[1:]}.{advice}"


def input_files(settings: Settings) -> dict[str, str]:
    """Every path that is read, by the setting that gives it."""
    given = settings.input
    paths = {"input.matrix": given.matrix}
    for place, sheet in enumerate(as_list(given.sample_sheet), start=1):
        paths["input.sample_sheet" + f"[{place}]" * (place > 1)] = sheet
    paths["input.runs"] = given.runs
    paths |= {f"input.views.{name}.matrix": view.matrix for name, view in given.views.items()}
    if within := given.within:
        table = "levels" if within.level else "assignments"
        paths["input.within"] = str(Path(within.results, "tables", f"{table}.tsv"))
    paths["features.sheet"] = settings.features.sheet
    for key in ("keep", "drop"):
        for place, name in enumerate(getattr(settings.features, key), start=1):
            is_file = isinstance(name, str) and name not in FEATURE_LISTS
            paths[f"features.{key}[{place}]"] = name if is_file else None
    for place, name in enumerate(settings.features.sets, start=1):
        paths[f"features.sets[{place}]"] = name
    return {setting: path for setting, path in paths.items() if path}


def sheets_among(paths: Mapping[str, Path]) -> list[Path]:
    """Give the sample sheets, of the files that `input_files` names."""
    return [path for setting, path in paths.items() if setting.startswith("input.sample_sheet")]


def check_input_files(settings: Settings) -> None:
    """Refuse a missing file, and the usual slips of the command line, before anything is read."""
    if Path(settings.outdir).is_file():
        raise CoassignError(f"Setting outdir: {settings.outdir} is a file. Name a folder.")
    within = settings.input.within
    if within and Path(within.results).resolve() == Path(settings.outdir).resolve():
        raise CoassignError(
            f"Setting input.within: this run would replace {within.results}. Choose another outdir."
        )
    for file in settings.custom_rules:
        if not Path(file).is_file():
            raise CoassignError(f"Setting custom_rules: {file} is not a file.")
    for setting, path in input_files(settings).items():
        if setting == "input.matrix" and path.endswith((".yaml", ".yml")):
            raise CoassignError(f"{path} is given as the matrix. For a config, use --config.")
        if Path(path).exists():
            continue
        if setting == "input.matrix" and path in TARGETS:
            raise CoassignError(f"{path} is given as the matrix. For the target, write: -- {path}")
        if (
            within
            and setting == "input.within"
            and Path(path).with_name("assignments.tsv").exists()
        ):
            raise CoassignError(f"{setting}: the analysis in {within.results} found no clusters.")
        is_list = setting.startswith(("features.keep", "features.drop"))
        lists = f" The built-in lists: {', '.join(FEATURE_LISTS)}." * is_list
        raise CoassignError(
            f"Setting {setting}: {path} does not exist. Give its path in full, or "
            f"from the working directory, {Path.cwd()}.{lists}"
        )
