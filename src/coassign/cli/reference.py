"""Write the reference pages and the schema, which follow from the settings and the registry."""

import ast
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic import BaseModel

from coassign.registry.algorithms import ALGORITHMS, DISTANCES, distances_of
from coassign.registry.entries import REQUIRED, Algorithm, Entry
from coassign.registry.indices import EXTERNAL, INDICES
from coassign.registry.null_models import NULL_MODELS
from coassign.registry.presets import PRESETS
from coassign.registry.steps import STEPS
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS
from coassign.store.cohort_layout import MEANINGS
from coassign.store.table_layout import TOPICS
from coassign.workflow.paths import snakefile

_GENERATED = "<!-- `make reference` writes the rest of this page: change its source. -->"


@cache
def pages(root: Path) -> dict[str, str]:
    """Give the text of each generated file, by its path. A page keeps what is above its mark."""
    generated = {
        "config/README.md": _settings(),
        "docs/architecture.md": _rules(),
        "docs/indices.md": _indices(),
        "docs/tables.md": _tables(),
    }
    texts = {
        "workflow/schemas/config.schema.json": json.dumps(Settings.model_json_schema(), indent=1)
    }
    for name, blocks in generated.items():
        written = (root / name).read_text(encoding="utf-8").partition(_GENERATED)[0]
        texts[name] = "\n\n".join([written.rstrip(), _GENERATED, *blocks])
    return {name: f"{text}\n" for name, text in texts.items()}


def _distances(algorithm: Algorithm) -> str:
    return "any" if algorithm.any_distance else ", ".join(distances_of(algorithm.name))


def _settings() -> Iterable[str]:
    algorithms = (
        (f"`{a.name}`", a.meaning, _distances(a), _options(a), a.source)
        for a in ALGORITHMS.values()
    )
    return (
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
        "With `precomputed`, the matrix itself "
        "[holds the distances](../docs/notebooks.md#start-from-distances).",
        "## Null models",
        _table(
            ["Model", "Meaning", "Caution", "Source"],
            ((f"`{m.name}`", m.meaning, m.caution, m.source) for m in NULL_MODELS.values()),
        ),
    )


def _indices() -> Iterator[str]:
    for kind in dict.fromkeys(index.type for index in INDICES.values()):
        yield f"## {kind.capitalize()}"
        yield _list(
            f"`{i.name}` ({i.range}, {i.better}): {i.meaning} {i.bias} {_cited(i)}"
            for i in INDICES.values()
            if i.type == kind
        )
    yield "## Against known classes"
    yield (
        "These use the samples that have a class. The number in brackets is a perfect match.\n"
        "The value expected by chance comes from a formula, or else from 1,000 shuffles."
    )
    yield _list(f"`{i.name}` ({i.best}): {i.meaning} {_cited(i)}" for i in EXTERNAL.values())


def _tables() -> Iterator[str]:
    marks = {"coclustering": " \\*", "verdict": " †"}
    for topic, tables in TOPICS.items():
        yield f"## {topic}"
        yield _list(
            f"**{name}.tsv**{marks.get(t.target, '')} (`{t.columns}`). {t.meaning}"
            for name, t in tables.items()
        )
    yield "## Tables of a new cohort"
    yield (
        "`coassign assign` writes these. Its folders `tables/` and `old_tables/` also have\n"
        "each cohort's associations, Table 1 and survival."
    )
    yield _list(f"**{name}.tsv**. {meaning}" for name, meaning in MEANINGS.items())


def _rules() -> Iterable[str]:
    needs, scripts = _rule_graph(), snakefile().parent / "scripts"
    ordered = TopologicalSorter({rule: sorted(needs[rule]) for rule in sorted(needs)})
    rules = [rule for rule in ordered.static_order() if rule not in TARGETS]

    @cache
    def further_up(rule: str) -> set[str]:
        return {name for each in needs[rule] for name in (*needs[each], *further_up(each))}

    arrows = (
        f"  {' & '.join(sorted(needs[rule] - further_up(rule)))} --> {rule}"
        for rule in rules
        if needs[rule]
    )
    return (
        "\n".join(["```mermaid", "flowchart TB", *arrows, "```"]),
        _list(
            f"`{rule}`: {ast.get_docstring(ast.parse((scripts / f'{rule}.py').read_bytes()))}"
            for rule in rules
        ),
    )


def _rule_graph() -> dict[str, set[str]]:
    """For each rule, those that it needs, in a study that uses them all."""
    values = np.random.default_rng(0).normal(size=(20, 12))
    matrix = pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)
    config = "input={matrix: matrix.csv, sample_sheet: sheet.csv, partitions: [own]}"
    options = ["--snakefile", str(snakefile()), "--rulegraph", "--config", config]
    with TemporaryDirectory() as folder:
        matrix.to_csv(Path(folder, "matrix.csv"), index_label="gene")
        own = pd.Series(["a", "b"] * 6, matrix.columns, name="own")
        own.to_csv(Path(folder, "sheet.csv"), index_label="sample")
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


def _cited(entry: Entry) -> str:
    return f"({entry.source})" if entry.source else ""


def _list(items: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(f"- {item}", 120, subsequent_indent="  ", break_on_hyphens=False)
        for item in items
    )


if __name__ == "__main__":
    for name, text in pages(Path(sys.argv[1])).items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
