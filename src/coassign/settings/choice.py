"""Spell out the analyst's choice of a grouping, with what the rest of the config needs for it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from coassign.registry.algorithms import ALGORITHMS
from coassign.settings.fields import as_list

VERDICT_ALGORITHM = "trimmed"
_SHORT_FORM = re.compile(r"(?:(.+):)?(\d+)(?::([A-Za-z]+))?")


def with_choice(given: Mapping[str, Any], usual_methods: Sequence[str]) -> Mapping[str, Any]:
    """Expand `verdict.use` from 4, "pam:4", "pam:4:consensus" or a column's name, before any check.

    A known class becomes one of the user's partitions, and an algorithm one of the methods.
    """
    section, inputs = given.get("verdict"), given.get("input")
    if not (isinstance(section, Mapping) and isinstance(inputs, Mapping) and section.get("use")):
        return given
    partitions, classes = (_names(inputs.get(key)) for key in ("partitions", "classes"))
    use = _expanded(section["use"], [*partitions, *classes])
    config = {**given, "verdict": {**section, "use": use}}
    if not isinstance(use, Mapping) or (name := str(use.get("method"))) in partitions:
        return config
    if name in classes and use.get("k") is None:
        return config | {"input": {**inputs, "partitions": [*partitions, name]}}
    methods = usual_methods if given.get("methods") is None else as_list(given["methods"])
    if name in ALGORITHMS and name not in [*map(_name_of_method, methods), VERDICT_ALGORITHM]:
        config["methods"] = [*methods, name]
    return config


def _expanded(use: Any, columns: Sequence[str]) -> Any:
    """A column comes first, since one may be called 1 or res:2."""
    if not isinstance(use, str | int | float) or isinstance(use, bool):
        return use
    if str(use) not in columns and (parts := _SHORT_FORM.fullmatch(str(use))):
        return {"method": parts[1], "k": int(parts[2]), "partition": parts[3] or "fit"}
    return {"method": use}


def _names(columns: Any) -> list[str]:
    return [str(name) for name in as_list(columns or [])]


def _name_of_method(method: Any) -> Any:
    return method.get("name") or method.get("algorithm") if isinstance(method, Mapping) else method
