"""The verdict as custom content for MultiQC, which finds it by its file's name."""

import json
from collections.abc import Mapping
from hashlib import sha256
from html import escape
from typing import Any

_COLUMNS: dict[str, dict[str, Any]] = {
    "matrix": {"title": "Data"},
    "status": {"title": "Verdict", "description": "structure, none, or too_few samples to test"},
    "pattern": {"title": "Pattern", "description": "clusters, gradient or none"},
    "k": {"title": "Clusters", "format": "{:,.0f}", "scale": False},
    "p_value": {"title": "p", "format": "{:.3g}", "scale": False},
    "warnings": {"title": "Warnings", "description": "Explained in coassign's report.html"},
    "sentence": {"title": "In words"},
}


def multiqc_content(verdict: Mapping[str, Any], provenance: Mapping[str, Any]) -> dict[str, Any]:
    """Give the verdict as one row. MultiQC takes text for HTML.

    MultiQC keeps only one row of each name, and titles repeat, as do folders' names. So the name
    has a code of the analysis. It comes first, since MultiQC cuts a name at an ending such as .txt.
    """
    settings, inputs = provenance["settings"], provenance["inputs"]
    code = sha256(json.dumps([verdict, settings, inputs], sort_keys=True).encode()).hexdigest()[:6]
    matrices = [each["path"] for setting, each in inputs.items() if setting.endswith("matrix")]
    kinds = dict.fromkeys(each["kind"] for each in verdict["warnings"] if not each.get("remark"))
    row = {
        "matrix": escape(", ".join(matrices)),
        **{key: verdict[key] for key in ("status", "k", "p_value") if verdict[key] is not None},
        # Without a test, "none" would read as a finding.
        **({} if verdict["status"] == "too_few" else {"pattern": verdict["pattern"]}),
        "warnings": ", ".join(kinds) or "none",
        "sentence": escape(verdict["sentence"]),
    }
    return {
        "id": "coassign",
        "section_name": "coassign",
        "description": "Whether the samples fall into real clusters, and how many.",
        "plot_type": "table",
        "pconfig": {"id": "coassign_verdict", "title": "coassign", "col1_header": "Analysis"},
        "headers": _COLUMNS,
        "data": {f"{code} {escape(settings['report']['title'])}": row},
    }
