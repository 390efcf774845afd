"""The short HTML form that a notebook shows of a result."""

from collections.abc import Sequence
from html import escape
from typing import Any

_HEADINGS = {
    "pac": "PAC",
    "delta_area": "change in area",
    "min_eligible": "least E",
    "failed_runs": "failed runs",
}


def as_html(title: str, sentences: Sequence[str], warnings: Sequence[str], table: Any) -> str:
    """Give a heading, paragraphs and a DataFrame. Colours are left to the notebook's theme."""
    parts = [f"<p><b>{escape(title)}</b></p>", *(f"<p>{escape(each)}</p>" for each in sentences)]
    parts += [f"<p><b>Warning:</b> {escape(each)}</p>" for each in warnings]
    if len(table):
        shown = table.rename(columns=_HEADINGS)
        parts.append(shown.to_html(index=False, border=0, na_rep="", float_format="{:.2f}".format))
    return f'<div style="max-width: 48em">{"".join(parts)}</div>'
