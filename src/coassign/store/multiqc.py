"""The verdict as custom content for MultiQC, which finds it by its file's name."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from html import escape
from typing import Any

from coassign.verdict.record import Verdict

_COLUMNS: dict[str, dict[str, Any]] = {
    "matrix": {"title": "Data"},
    "status": {"title": "Verdict", "description": "structure, none, or too_few samples to test"},
    "pattern": {"title": "Pattern", "description": "clusters, gradient or none"},
    "k": {"title": "Clusters", "format": "{:,.0f}", "scale": False},
    "p_value": {"title": "p", "format": "{:.3g}", "scale": False},
    "warnings": {"title": "Warnings", "description": "Explained in coassign's report.html"},
    "sentence": {"title": "In words"},
}


def multiqc_content(verdict: Verdict, provenance: Mapping[str, Any]) -> dict[str, Any]:
    """Give the verdict as one row. MultiQC takes text for HTML.

    MultiQC keeps only one row of each name, and titles repeat, as do folders' names. So the name
    has a code of the analysis. It comes first, since MultiQC cuts a name at an ending such as .txt.
    """
    settings, inputs = provenance["settings"], provenance["inputs"]
    analysis = json.dumps([asdict(verdict), settings, inputs], sort_keys=True)
    code = sha256(analysis.encode()).hexdigest()[:6]
    matrices = [each["path"] for setting, each in inputs.items() if setting.endswith("matrix")]
    kinds = dict.fromkeys(each.kind for each in verdict.warnings if not each.remark)
    row = {
        "matrix": escape(", ".join(matrices)),
        "status": verdict.status,
        "k": verdict.k,
        # Without a test, "none" would read as a finding.
        **(
            {}
            if verdict.status == "too_few"
            else {"p_value": verdict.p_value, "pattern": verdict.pattern}
        ),
        "warnings": ", ".join(kinds) or "none",
        "sentence": escape(verdict.sentence),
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
