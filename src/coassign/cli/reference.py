"""Write the reference pages and the schema, which follow from the settings and the registry."""

import ast
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from pydantic import BaseModel

from coassign.registry.algorithms import ALGORITHMS, DISTANCES
from coassign.registry.entries import REQUIRED, Entry
from coassign.registry.indices import EXTERNAL, INDICES
from coassign.registry.null_models import NULL_MODELS
from coassign.registry.presets import PRESETS
from coassign.registry.steps import STEPS
from coassign.settings.models import Settings
from coassign.store.table_layout import TABLES
from coassign.workflow.paths import snakefile
from coassign.workflow.rules import RULES

_GENERATED = "<!-- Written by `make reference`: change the source, not this page. -->"


@cache
def pages() -> dict[str, str]:
    """The text of each generated file, by its path in the repository."""
    return {
        "config/README.md": _settings_page(),
        "docs/indices.md": _indices_page(),
        "docs/rules.md": _rules_page(),
        "docs/tables.md": _tables_page(),
        "workflow/schemas/config.schema.json": json.dumps(Settings.model_json_schema(), indent=1)
        + "\n",
    }


def _settings_page() -> str:
    algorithms = (
        (f"`{a.name}`", a.meaning, "any" if a.any_distance else "euclidean", _options(a), a.source)
        for a in ALGORITHMS.values()
    )
    return _page(
        "Settings",
        "Only `input.matrix` is required, and an unknown key is an error. Paths are relative to "
        "the working directory. [config.yaml](config.yaml) is an example; none of its values is "
        "a default.",
        _table(["Key", "Default", "Meaning"], _keys(Settings)),
        "## Presets",
        _table(
            ["Preset", "For", "Steps"],
            (
                (
                    f"`{p.name}`",
                    p.meaning,
                    ", ".join(f"`{name}`" for step in p.steps for name in step),
                )
                for p in PRESETS.values()
            ),
        ),
        "## Preprocessing steps",
        "Write a step as `center`, or with options as `log: {base: 2, offset: 1}`.",
        _table(
            ["Step", "Meaning", "Options"],
            ((f"`{s.name}`", s.meaning, _options(s)) for s in STEPS.values()),
        ),
        "## Algorithms",
        "Write a method as `pam`, or as `{name: avg_cor, algorithm: average, distance: pearson}`.",
        _table(["Algorithm", "Meaning", "Distance", "Options", "Source"], algorithms),
        "## Distances",
        _table(["Distance", "Meaning"], ((f"`{d.name}`", d.meaning) for d in DISTANCES.values())),
        "## Null models",
        _table(
            ["Model", "Meaning", "Caution", "Source"],
            ((f"`{m.name}`", m.meaning, m.caution, m.source) for m in NULL_MODELS.values()),
        ),
    )


def _indices_page() -> str:
    rows = (
        (f"`{i.name}`", i.type, i.meaning, i.better, i.range, i.bias, i.source)
        for i in INDICES.values()
    )
    return _page(
        "Indices",
        "[Methods](methods.md) says how they are compared with null data.",
        _table(["Index", "Type", "Meaning", "Better", "Range", "Bias", "Source"], rows),
        "## Against known classes",
        _table(
            ["Index", "Meaning", "Best", "Expectation by", "Source"],
            (
                (
                    f"`{i.name}`",
                    i.meaning,
                    f"{i.best}",
                    "formula" if i.linear_in_pairs else "shuffling",
                    i.source,
                )
                for i in EXTERNAL.values()
            ),
        ),
    )


def _tables_page() -> str:
    marks = {"coclustering": " *", "verdict": " †"}
    rows = (
        (f"`{name}.tsv`{marks.get(t.target, '')}", f"`{t.columns}`", t.meaning)
        for name, t in TABLES.items()
    )
    return _page(
        "Tables",
        "These are in `tables/`; the target `coclustering` makes those marked *, and `verdict` "
        "those marked †. A table without rows is not written. [Outputs](outputs.md) "
        "gives their conventions.",
        _table(["Table", "Columns", "Holds"], rows),
    )


def _rules_page() -> str:
    rows = (
        (f"`{rule.name}`", ast.get_docstring(ast.parse(rule.script.read_bytes())) or "")
        for rule in RULES.values()
    )
    needs = _rule_graph()

    @cache
    def further_up(rule: str) -> set[str]:
        return {name for each in needs[rule] for name in (*needs[each], *further_up(each))}

    arrows = (
        f"  {' & '.join(sorted(needs[rule] - further_up(rule)))} --> {rule}"
        for rule in RULES
        if needs[rule]
    )
    return _page(
        "Rules",
        "This is what `snakemake --rulegraph` gives, without the arrows that a longer path "
        "implies. `fingerprint` comes first, and names the output of `prepare`. The target "
        "`coclustering` goes from `reduce` straight to `collect`.",
        "\n".join(["```mermaid", "flowchart TB", *arrows, "```"]),
        _table(["Rule", "Does"], rows),
    )


def _rule_graph() -> dict[str, set[str]]:
    """For each rule, those that it needs, in a study that uses them all."""
    config = f"input={{matrix: {os.devnull}, runs: {os.devnull}, partitions: [own]}}"
    options = ["--snakefile", str(snakefile()), "--rulegraph", "--config", config, "methods=[pam]"]
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "snakemake", *options]
        dot = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    arrows = re.findall(r"(\d+) -> (\d+)", dot)
    return {name: {names[a] for a, b in arrows if b == node != a} for node, name in names.items()}


def _keys(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from _keys(field.annotation, f"{prefix}{name}.")
        else:
            default = _value(REQUIRED if field.is_required() else field.default)
            yield f"`{prefix}{name}`", default, field.description or ""


def _options(entry: Entry) -> str:
    return "<br>".join(f"`{o.name}` ({_value(o.default)}): {o.meaning}" for o in entry.options)


def _value(default: Any) -> str:
    if default is REQUIRED or default is None:
        return "unset" if default is None else "required"
    if isinstance(default, Mapping | list):
        return f"`{yaml.safe_dump(default, default_flow_style=True, width=999).strip()}`"
    return f"`{str(default).lower() if isinstance(default, bool) else default}`"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |" for line in lines
    )


def _page(title: str, *blocks: str) -> str:
    return "\n\n".join([f"# {title}", _GENERATED, *blocks]) + "\n"


if __name__ == "__main__":
    for name, text in pages().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
