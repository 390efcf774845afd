"""What can be said of a study before any clustering: poor samples, its design, its factors."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from coassign.arrays import Clustered, Matrix, Row, with_columns
from coassign.errors import Undefined
from coassign.notes import design as say
from coassign.notes.record import Note
from coassign.pca import leading_scores
from coassign.study.batches import (
    COMPONENTS,
    about_confounding,
    about_depth,
    about_lacking,
    component_links,
    confounding,
)
from coassign.study.dataset import Sheet
from coassign.study.factors import Factors
from coassign.study.quality import check_samples
from coassign.study.variants import unadjusted
from coassign.study.views import PreparedView
from coassign.units import units_among


class Inspection:
    """The tables and notes of the checks."""

    def __init__(self, sheet: Sheet, data: Clustered, views: Sequence[PreparedView]) -> None:
        self._sheet, self._units = sheet, data.units
        self.tables: dict[str, list[Row]] = defaultdict(list)
        self.notes: list[Note] = []
        if not data.matrix.features:
            return
        checked = [view for view in views if not view.is_reduced]
        for rows, notes in (check_samples(view, sheet, data.units) for view in checked):
            self.tables["quality"] += rows
            self.notes += notes
        if sheet.classes or sheet.technical:
            self._of_factors(data)
        for view in views:
            self._of_view(view, len(data.matrix.samples))
        if sheet.batches:
            self.tables["confounding"] = list(confounding(sheet, data.units))
            self.notes += about_confounding(self.tables["confounding"], sheet.adjusted)
            if sheet.adjusted and len(views) == 1:
                self._of_components(unadjusted(views[0], data.units).matrix, "unadjusted")
            self._of_components(data.matrix, "clustered")

    @property
    def flagged(self) -> set[str]:
        """The samples that have a flag in any view."""
        return {row["sample"] for row in self.tables.get("quality", ()) if row["flag"]}

    def unexplained(self, view: PreparedView) -> list[Note]:
        """Give the view's notes, without those that the warning of its poor samples covers."""
        poor = {
            row["sample"]
            for row in self.tables.get("quality", ())
            if row["flag"] in ("failed", "dissimilar") and row["view"] == (view.name or None)
        }
        return [note for note in view.notes if not (note.doubted and poor.issuperset(note.doubted))]

    def _of_factors(self, data: Clustered) -> None:
        sheet, named = self._sheet, {**self._sheet.classes, **self._sheet.technical}
        tests = Factors(data, list(named.values()), list(sheet.adjusted.values()))
        rows = tests.rows(
            {name: "class" if name in sheet.classes else "technical" for name in named}
        )
        self.tables |= {"factors": rows, "factor_pairs": list(tests.pairs(rows))}
        classes = [row for row in rows if row["role"] == "class"]
        lead = min(classes, key=lambda row: not row["p_value"], default=None)
        for row in rows:
            said = say.factor_tested(row)
            self.notes.append(replace(said, name=say.LEAD) if row is lead else said)
            own = [pair for pair in self.tables["factor_pairs"] if pair["column"] == row["column"]]
            if own and row["role"] == "class" and row["finding"] in ("separate", "differ"):
                self.notes.append(say.pairs_tested(row["column"], own))

    def _of_view(self, view: PreparedView, samples: int) -> None:
        """Hold the sheet's columns against who has this view, and against its library sizes."""
        sheet, has_it = self._sheet, np.isin(np.arange(samples), view.rows)
        if not has_it.all():
            named = {each.name: each for each in (*sheet.batches, *sheet.classes.values())}
            self.notes += about_lacking(view.name, has_it, named.values(), self._units)
        classes = (each.of_rows(view.rows) for each in sheet.classes.values())
        said = about_depth(
            classes, view.prepared.sample_measures, units_among(self._units, view.rows)
        )
        self.notes += (note.in_view(view.name) for note in said)

    def _of_components(self, matrix: Matrix, stage: str) -> None:
        complete = matrix.values[:, ~np.isnan(matrix.values).any(axis=0)]
        with suppress(Undefined):
            scores = leading_scores(complete, COMPONENTS)
            shares = (scores.var(axis=0) / complete.var(axis=0).sum()).tolist()
            links = list(component_links(self._sheet.batches, scores, shares, self._units))
            self.tables["batch_components"] += with_columns(links, stage=stage)
            if stage == "unadjusted":
                self.tables["pca_unadjusted"] = [
                    {"sample": sample, "component": j + 1, "score": score, "variance_share": share}
                    for j, share in enumerate(shares)
                    for sample, score in zip(matrix.samples, scores[:, j].tolist(), strict=True)
                ]
                return
            design = self.tables["confounding"]
            confounded = {row["column"] for row in design if row["relation"] != "crossed"}
            for name in dict.fromkeys(row["column"] for row in links if row["drives"]):
                first = next(row for row in links if row["drives"] and row["column"] == name)
                is_adjusted = name in self._sheet.adjusted
                self.notes.append(say.drives_component(first, is_adjusted, name in confounded))
