"""The report: one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from coassign.coclustering.consensus import FEW_RUNS
from coassign.coclustering.firmness import FAIR_CLUSTER, FIRM_CLUSTER, FIRM_SAMPLE, HOLDS
from coassign.notes.grades import UNGRADED
from coassign.registry.algorithms import ALGORITHMS
from coassign.registry.indices import EXTERNAL, INDICES
from coassign.registry.null_models import NULL_MODELS
from coassign.report import nesting, page_rows
from coassign.report.cut_rows import shown_cuts
from coassign.report.gene_sets_text import leading_sets, set_label
from coassign.report.groups_text import finding_words
from coassign.report.judgement import judgement_of
from coassign.report.methods_text import MethodsText
from coassign.report.outcome import Outcome, Solution
from coassign.report.page_data import page_data
from coassign.report.survival_text import cox_text, who_fares_worse
from coassign.report.templating import environment_for
from coassign.report.tracks import MOST_COLUMNS, cluster_track, column_tracks, first_screen_track
from coassign.report.why_k import neighbours
from coassign.settings.sections import MOST_COMPARED
from coassign.store.files import read_json
from coassign.store.layout import PAGE_BLOCKS, PAGE_FIGURES, folder_name
from coassign.study.factors import LEVEL
from coassign.study.links import NOTABLE
from coassign.verdict.evidence import LARGEST_K
from coassign.verdict.grades import COMES_BACK
from coassign.verdict.pairs import SMALLEST
from coassign.verdict.sensitivity import HOLDS_FROM

SMALL_STUDY = 20
"""With fewer independent samples, the page does not advise treating them as one group."""


def render(outcome: Outcome, spec: Mapping[str, Any], drawn: Path) -> str:
    """Give the page. `drawn` is the folder of the job that drew the figures."""
    environment = environment_for(outcome, read_json(drawn / PAGE_FIGURES))
    on_outcome = (
        *(page_rows.sample_rows, page_rows.crosstab, page_rows.cluster_sizes),
        *(page_rows.evidence_by_k, nesting.contacts_of, neighbours),
        *(leading_sets, set_label, shown_cuts),
        *(finding_words, cluster_track, column_tracks, first_screen_track),
    )
    environment.globals.update(
        {each.__name__: partial(each, outcome) for each in on_outcome},
        **_definitions(),
        **_findings(outcome),
        spec=spec,
        settings=spec["settings"],
        own_methods={method["name"]: method for method in spec["methods"]},
        methods_text=MethodsText(outcome, spec),
        config=yaml.safe_dump(
            spec["settings"], sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        explorer=page_data(outcome, read_json(drawn / PAGE_BLOCKS)),
    )
    return environment.get_template("page.html").render()


def _definitions() -> dict[str, Any]:
    return {
        "ALGORITHMS": ALGORITHMS,
        "EXTERNAL": EXTERNAL,
        "INDICES": INDICES,
        "NULL_MODELS": NULL_MODELS,
        "FEW_RUNS": FEW_RUNS,
        "FIRM_CLUSTER": FIRM_CLUSTER,
        "FAIR_CLUSTER": FAIR_CLUSTER,
        "FIRM_SAMPLE": FIRM_SAMPLE,
        "MOST_COLUMNS": MOST_COLUMNS,
        "HOLDS": HOLDS,
        "LARGEST_K": LARGEST_K,
        "MOST_COMPARED": MOST_COMPARED,
        "SMALLEST": SMALLEST,
        "SMALL_STUDY": SMALL_STUDY,
        "Solution": Solution,
        "tree": nesting.tree,
        "HOLDS_FROM": HOLDS_FROM,
        "folder_name": folder_name,
        "remarks": page_rows.remarks,
        "LEVEL": LEVEL,
        "UNGRADED": UNGRADED,
        "COMES_BACK": COMES_BACK,
        "NOTABLE": NOTABLE,
        "who_fares_worse": who_fares_worse,
    }


def _findings(outcome: Outcome) -> dict[str, Any]:
    judgement = judgement_of(outcome)
    return {
        "judgement": judgement,
        "alerts": judgement.alerts,
        "cox": cox_text(outcome),
        "outcome": outcome,
        "annotation": outcome.annotation,
        "sheet": outcome.sheet,
        "has_sheet": outcome.annotation.of_samples is None,
        "verdict": outcome.verdict,
        "status": outcome.status,
        "supported": outcome.supported,
        "gradient": outcome.pattern == "gradient" and not outcome.described,
        "unproven": "untested" if outcome.status == "too_few" else "unsupported",
        "focus": outcome.focus,
        "n": len(outcome.samples),
        "firmness": Counter(outcome.table("assignments")["firmness"]),
        "agreement": page_rows.agreement_with_focus(outcome),
        "random_subsets": page_rows.random_subsets(outcome),
        "null_models": page_rows.null_models(outcome),
    }
