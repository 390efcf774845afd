"""A first config for a user's matrix."""

import json
from textwrap import wrap
from typing import Any

import yaml

from coassign.errors import some
from coassign.settings.models import Settings
from coassign.workflow.checking import foresee

_COLUMNS = {
    "classes": ("[subtype]", "known groups, to compare the clusters with"),
    "technical": ("[batch]", "what should not explain the clusters"),
    "covariates": ("[age, stage]", "what to describe the clusters by"),
    "survival": ("{time: months, event: status}", "follow-up, to compare between the clusters"),
    "unit": ("donor", "samples that share a value are replicates"),
}


def starter_config(settings: Settings) -> str:
    """YAML that means the same as the settings, with hints on what to add."""
    checked = foresee(settings, "all")
    dataset, analysis = checked.dataset, checked.analysis
    given = settings.input.model_dump(exclude_defaults=True)
    preprocessing = dataset.annotation.preprocessing
    lines = [
        *_comment(f"{next(checked.lines())} Paths are relative to the working directory."),
        "input:",
        *(f"  {key}: {_value(value)}" for key, value in given.items()),
    ]
    if dataset.screen.columns:
        lines += _comment(f"Columns on offer: {some(dataset.screen.columns, 30)}", "  ")
    else:
        lines.append("  # sample_sheet: samples.csv")
    lines += [
        f"  # {key}: {like}  # {why}" for key, (like, why) in _COLUMNS.items() if key not in given
    ]
    recipe = "auto" if settings.input.views else preprocessing.preset or preprocessing.steps
    steps = [name for step in preprocessing.steps for name in step]
    lines += [
        "",
        *_comment(f"{preprocessing.why or ''} Steps: {', '.join(steps) or 'none'}."),
        f"preprocess: {_value(recipe)}",
        "",
    ]
    changed = settings.model_dump(mode="json", exclude_unset=True, exclude={"input", "preprocess"})
    if "features" not in changed:
        lines.append("# features: {sheet: genes.tsv}  # symbols for probes or identifiers")
    if "adjust" not in changed:
        lines.append("# adjust: [batch]  # remove its effect")
    if "methods" not in changed:
        lines.append(f"methods: [{', '.join(method.name for method in analysis.settings.methods)}]")
    if "k" not in changed and analysis.ks:
        limit = f"bounds the verdict too; at most {analysis.largest_k} here"
        lines.append(f"# k: {{min: 2, max: {analysis.ks[-1]}}}  # {limit}")
    lines += [yaml.safe_dump(changed, sort_keys=False).strip()] * bool(changed)
    lines += ["# report: {title: My study}"] * ("report" not in changed)
    return "\n".join(lines) + "\n"


def _value(value: Any) -> str:
    """JSON is YAML, and its quotes keep any name text."""
    return json.dumps(value, ensure_ascii=False)


def _comment(text: str, indent: str = "") -> list[str]:
    return [f"{indent}# {line}" for line in wrap(text.strip(), 96)]
