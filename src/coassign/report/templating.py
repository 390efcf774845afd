"""What the main page and the page of new samples share."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from coassign.errors import count, some
from coassign.report import colours, page_rows
from coassign.report.catalogue import caption
from coassign.report.findings import Findings
from coassign.report.survival_text import term_label
from coassign.report.wording import listed, number, percent, share, span


def environment_for(findings: Findings, figures: Mapping[str, Any]) -> Environment:
    """`figures` is what each canvas's `save` gave, by its name."""
    environment = Environment(
        loader=PackageLoader("coassign.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    filters = (number, share, percent, listed, span, some)
    environment.filters.update({each.__name__: each for each in filters}, counted=count)
    environment.tests["published"] = lambda name: len(findings.table(name)) > 0
    environment.globals.update(
        colours=colours,
        caption=partial(caption, noun=findings.noun),
        noun=findings.noun,
        nouns=f"{findings.noun}s",
        measured=findings.measured,
        figures=figures,
        downloads={name: figure["files"] for name, figure in figures.items()},
        rows=findings.rows,
        one=findings.row,
        key_of=findings.key,
        label_of=findings.label,
        term_label=partial(term_label, findings),
        described=findings.described,
        characteristics=partial(page_rows.characteristics, findings),
    )
    return environment
