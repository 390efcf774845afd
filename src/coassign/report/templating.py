"""What the main page and the page of new samples share."""

from collections.abc import Mapping
from functools import partial
from types import CodeType
from typing import Any

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from coassign.errors import count, some
from coassign.report import colours, page_rows
from coassign.report.catalogue import caption
from coassign.report.findings import Findings
from coassign.report.survival_text import term_label
from coassign.report.wording import listed, number, percent, share, span


class _Compiled(BytecodeCache):
    """Keeps the templates' code in memory: compiling them takes longer than filling them in."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def warm_up() -> None:
    """Compile every template, for the pages that this process and its forks will write."""
    environment = _environment()
    for name in environment.list_templates():
        environment.get_template(name)


def environment_for(findings: Findings, figures: Mapping[str, Any]) -> Environment:
    """`figures` is what each canvas's `save` gave, by its name."""
    environment = _environment()
    environment.globals.update(
        colours=colours,
        caption=partial(caption, noun=findings.noun),
        noun=findings.noun,
        nouns=f"{findings.noun}s",
        measured=findings.measured,
        figures=figures,
        downloads={name: figure["files"] for name, figure in figures.items()},
        published=lambda names: [name for name in names if name and findings.has(name)],
        rows=findings.rows,
        one=findings.row,
        key_of=findings.key,
        label_of=findings.label,
        term_label=partial(term_label, findings),
        described=findings.described,
        characteristics=partial(page_rows.characteristics, findings),
    )
    return environment


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("coassign.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        bytecode_cache=_COMPILED,
    )
    filters = (number, share, percent, listed, span, some)
    environment.filters.update({each.__name__: each for each in filters}, counted=count)
    return environment
