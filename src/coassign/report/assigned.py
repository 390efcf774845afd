"""The report on new samples, beside the old ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from coassign import __version__
from coassign.arrays import Row
from coassign.errors import count
from coassign.notes.record import Note
from coassign.profiling.markers import EACH_WAY
from coassign.report.figures.arrivals import agreement_figures, arrivals_figure
from coassign.report.figures.canvas import save_figures, use_report_style
from coassign.report.figures.forest import forest_figures
from coassign.report.figures.survival import survival_figures
from coassign.report.findings import Findings
from coassign.report.methods_text import Citations
from coassign.report.page_rows import characteristics
from coassign.report.study_text import association_sentences
from coassign.report.survival_text import survival_agreement, who_fares_worse
from coassign.report.templating import environment_for
from coassign.report.workbook import write_tables_as_workbook
from coassign.store.cohort_layout import MEANINGS, OLD_TABLES
from coassign.store.files import write_text
from coassign.store.layout import REPORT, TABLE_FOLDER, WORKBOOK
from coassign.store.table_layout import TABLES
from coassign.transfer.assignment import Assignment
from coassign.transfer.judging import DEVIATIONS
from coassign.transfer.replication import DATASETS
from coassign.units import FOLDS

_MOST_LISTED = 300


@dataclass(frozen=True)
class AssignedReport:
    """`folder` holds the `tables` already, and gets the page, the figures and the workbook."""

    folder: Path
    assignment: Assignment
    tables: Mapping[str, Sequence[Row]]
    settings: Mapping[str, Any]
    inputs: Mapping[str, Mapping[str, str]]

    @cached_property
    def sentences(self) -> tuple[str, str]:
        """On the samples, and on the clusters."""
        found, replication = self.assignment, self.tables["replication"]
        size, doubted = len(found.samples), int(found.doubted.sum())
        placed = (
            f"Of {count(size, 'new sample')}, {size - doubted:,} fit a cluster and "
            f"{doubted:,} {'is' if doubted == 1 else 'are'} doubted."
        )
        placed += f" The cohort was {found.rescaling} on its own." * bool(found.rescaling)
        if not self._is_tested:
            return placed, "Replication was not tested: it needs 3 samples in each of two clusters."
        replicated = sum(row["replicated"] for row in replication)
        return placed, f"{replicated} of the {len(replication)} clusters replicate in this cohort."

    def write(self, notes: Sequence[Note]) -> None:
        write_text(self.folder / REPORT, self._page(notes))
        meanings = {name: each.meaning for name, each in TABLES.items()} | MEANINGS
        about = [
            ("Answer", " ".join(self.sentences)),
            *(("Warning", note.text) for note in notes if note.warning),
            *((key, f"{x['name']}, SHA-256 {x['sha256']}") for key, x in self.inputs.items()),
            *(
                (n, meanings.get(n, "The same, in the old cohort.").replace("`", ""))
                for n in self.tables
            ),
        ]
        title = f"New samples: {self.settings['report']['title']}"
        tables = {
            name: [{key: _cell(value) for key, value in row.items()} for row in rows]
            for name, rows in self.tables.items()
        }
        write_tables_as_workbook(self.folder / WORKBOOK, title, about, tables)

    @property
    def _is_tested(self) -> bool:
        return any(row["p_value"] is not None for row in self.tables["replication"])

    def _page(self, notes: Sequence[Note]) -> str:
        use_report_style()
        looks, cite = self.settings["report"].get("clusters", {}), Citations()
        old, new = (Findings(self.folder / each, looks) for each in (OLD_TABLES, TABLE_FOLDER))
        # A cluster's name that no setting gave it is its label in a partition of the user's.
        labels = {
            n: name for n, name in self.assignment.names.items() if name and str(n) not in looks
        }
        old.own_labels = new.own_labels = labels
        level = self.settings["verdict"]["level"]
        cohorts = {"Old cohort": old} if "old_associations" in self.tables else {}
        cohorts["New cohort"] = new
        canvases = [
            arrivals_figure(self.assignment, new),
            *agreement_figures(self.tables.get("markers", ()), new),
            *survival_figures(cohorts),
            *forest_figures(cohorts),
        ]
        figures = save_figures(self.folder, canvases)
        paragraphs = [" ".join(self._methods()), *self._tests(cite)]
        paragraphs += filter(None, [" ".join(association_sentences(new, cite))])
        return (
            environment_for(new, figures)
            .get_template("assigned.html")
            .render(
                title=self.settings["report"]["title"],
                sentence=self.sentences,
                assignment=self.assignment,
                tables=self.tables,
                cohorts=cohorts,
                table_one=characteristics,
                level=level,
                byline=self.settings["report"].get("byline"),
                survival_agreement=survival_agreement(old, new, level),
                who_fares_worse=who_fares_worse,
                least_certain_first=sorted(
                    self.tables["assigned"], key=lambda row: _cell(row["confidence"]) or 0
                ),
                most=_MOST_LISTED,
                notes=notes,
                inputs=self.inputs,
                methods_text=SimpleNamespace(paragraphs=paragraphs, references=cite.references()),
            )
        )

    def _methods(self) -> Iterator[str]:
        found = self.assignment
        yield f"New samples were assigned with coassign {__version__}; {found.matching}."
        if found.arrivals.by_symbol:
            yield "In each cohort, the most variable feature of a gene stood for it."
        if found.rescaling == "standardised":
            yield "Each cohort was preprocessed by itself, and each feature standardised within it."
        else:
            yield "They went through the preprocessing that was fitted to the old samples."
        if found.rescaling == "centred":
            yield "Each feature was then centred within the new cohort."
        yield (
            "A sample went to the nearest cluster by linear discriminants on "
            f"{count(len(found.features), 'feature')}, which in {FOLDS}-fold cross-validation "
            f"of the old samples recovered {np.nanmean(found.recovered):.0%} of a cluster on "
            f"average. It was doubted if it lay {DEVIATIONS:g} robust standard deviations further "
            "out than those held-out samples, by its distance from the cluster's centre or by its "
            "mismatch with the old samples' main axes, or near the border between two clusters."
        )

    def _tests(self, cite: Citations) -> Iterator[str]:
        if self._is_tested:
            yield (
                f"In the spirit of the in-group proportion{cite('Kapp & Tibshirani 2007')}, each "
                "cluster's separation from the rest along its discriminant was compared with that "
                f"in {DATASETS} data sets from each of two null models without clusters, of the "
                "new cohort's mean and covariance, and it was called replicated at "
                f"p ≤ {self.settings['verdict']['level']:g}. For up to {EACH_WAY} markers each way "
                "of each cluster, the sign of Cohen's d was compared between the cohorts."
            )


def _cell(value: Any) -> Any:
    """A spreadsheet takes neither NumPy's types nor NaN."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value
