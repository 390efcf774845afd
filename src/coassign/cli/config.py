"""Make a config from files and the command line's flags."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from coassign.errors import CoassignError
from coassign.settings.parse import check_input_files, parse_settings

_SECTIONS = ("input", "features", "resampling", "nulls", "verdict", "report")
_ONE_VALUE = (
    *("methods", "preprocess", "adjust", "export_matrices", "covariates", "adjust_for"),
    *("features.keep", "features.drop", "verdict.use", "input.within"),
)
"""The settings in which a mapping is one item of a list, or one choice, and so is never merged."""


class _Loader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and drop the first without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: Counter[str] = Counter()
        for key, _ in node.value:
            seen[str(key.value)] += 1
            if seen[str(key.value)] > 1:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
        return super().construct_mapping(node, deep)


def _number_or_text(loader: _Loader, node: yaml.ScalarNode) -> int | float | str:
    """YAML 1.1 reads 0100 as 64 and 2024_01 as 202401. A setting that wants a number reads text."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(kind(node.value)) == node.value:
                return kind(node.value)
    return node.value


_Loader.add_constructor("tag:yaml.org,2002:int", _number_or_text)
_Loader.add_constructor("tag:yaml.org,2002:float", _number_or_text)
# A title such as 2026-01-31 is text.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def read_config(path: Path) -> dict[str, Any]:
    """YAML as typed: a key that is set twice is refused, and 007 stays text."""
    try:
        config = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise CoassignError(f"The config {path} cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CoassignError(
            f"The config {path}{line}: {error.problem}. It must be YAML, indented with spaces, "
            "with quotes round any text that holds a colon."
        ) from None
    except yaml.YAMLError:
        raise CoassignError(f"The config {path} is not text. Save it as UTF-8.") from None
    if not isinstance(config, dict | None):
        raise CoassignError(f"The config {path} must hold settings such as `seed: 1`, one a line.")
    return config or {}


def read_configs(paths: Sequence[Path]) -> dict[str, Any]:
    """Merge config files key by key. A later value replaces an earlier one, and so does a list."""
    merged: dict[str, Any] = {}
    for path in paths:
        merged = _merged(merged, read_config(path), "")
    return merged


def checked_config(*layers: str | PathLike[str] | Mapping[str, Any]) -> dict[str, Any]:
    """Merge YAML files and dicts as `--config` does, and give the config for a Snakemake module.

    A wrong setting or a missing file raises CoassignError. The caller can then leave out that one
    study, where the module would stop the whole workflow.
    """
    merged: dict[str, Any] = {}
    for layer in layers:
        given = dict(layer) if isinstance(layer, Mapping) else read_config(Path(layer))
        merged = _merged(merged, given, "")
    check_input_files(parse_settings(merged))
    return merged


def _merged(earlier: Any, later: Any, setting: str) -> Any:
    # A section whose lines are all commented out says nothing.
    if later is None and setting[1:] in _SECTIONS:
        return earlier
    is_one_value = setting.endswith(tuple(f".{name}" for name in _ONE_VALUE))
    if is_one_value or not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {
        key: _merged(earlier.get(key), value, f"{setting}.{key}") for key, value in later.items()
    }


def with_flags(
    config: dict[str, Any], top: dict[str, Any], sections: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    """Merge the flags that were given as if they were one more file."""
    merged = config | _given(top)
    for name, flags in sections.items():
        if (given := _given(flags)) and isinstance(in_file := config.get(name) or {}, dict):
            merged[name] = _merged(in_file, given, f".{name}")
    return merged


def split(flags: Sequence[str]) -> tuple[str, ...]:
    """`--covariates age,stage` is the flag given twice."""
    return tuple(name.strip() for flag in flags for name in flag.split(",") if name.strip())


def kept_values(flags: Sequence[str]) -> dict[str, Any] | None:
    """`input.keep`, from flags such as `lineage=B`, `stage=I,II` or `purity>=0.4`."""
    values: dict[str, list[str]] = {}
    ranges: dict[str, dict[str, str]] = {}
    for flag in flags:
        column, found, given = flag.partition("=")
        if not found:
            raise CoassignError(
                f"--keep: found {flag!r}. Write a column and a value, as in lineage=B, or a limit, "
                "as in 'purity>=0.4'."
            )
        if limit := {">": "min", "<": "max"}.get(column[-1:]):
            ranges.setdefault(column[:-1].strip(), {})[limit] = given.strip()
        else:
            values.setdefault(column.strip(), []).extend(split([given]))
    if both := sorted(values.keys() & ranges):
        raise CoassignError(
            f"--keep: {both[0]} has both values and a limit. Give one or the other."
        )
    return {**values, **ranges} or None


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value not in (None, ())}
