"""Set the verdicts of the variants, or of the single views, beside the main one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from coassign.arrays import Bools, Floats, Ints, Row, Tables, with_columns
from coassign.errors import count
from coassign.notes.alerts import Caution
from coassign.study.dataset import Variant
from coassign.validation.indices.external import ari_between
from coassign.verdict.summary import Summary

HOLDS_FROM = 0.8
"""The adjusted Rand index from which two solutions tell one story."""
_NAMED = 3


@dataclass(frozen=True)
class Repeat:
    """One variant's verdict, beside the main clusters."""

    name: str
    found: Mapping[str, Any]
    """As the job `test_structure` gives it."""
    summary: Summary
    refit: Ints | None = None
    """The labels that the analyst's method and k give on the variant."""

    @cached_property
    def automatic(self) -> Ints:
        """The variant's own answer, which is 1 for all without clusters."""
        own = self.found["labels"] if self.found["pattern"] == "clusters" else None
        return self._by_name(own or [1] * len(self.found["samples"]))

    @cached_property
    def labels(self) -> Ints:
        """What the described grouping is compared with."""
        return self.automatic if self.refit is None else self._by_name(self.refit.tolist())

    @property
    def compares(self) -> bool:
        has_clusters = self.refit is not None or self.found["pattern"] == "clusters"
        return self.summary.is_described and has_clusters

    @cached_property
    def agreement(self) -> float | None:
        """Between the two automatic answers, each at its own k."""
        if self.found["pattern"] == self.summary.found.pattern == "clusters":
            return _agreement(self.summary.found.candidate, self.automatic)
        return None

    @property
    def verdict_holds(self) -> bool | None:
        """Whether the automatic answer is the same, or None if that cannot be told."""
        found, test = self.found, self.summary.found
        # Another seed could turn a borderline call, so it counts neither way.
        is_borderline = found["borderline"] and found["status"] != test.status
        if is_borderline or "too_few" in (found["status"], test.status):
            return None
        if found["pattern"] == test.pattern == "clusters":
            return (self.agreement or 0) >= HOLDS_FROM
        return bool(found["pattern"] == test.pattern)

    def row(self) -> dict[str, Any]:
        """`holds` is about the grouping that is described. No preprocessing alters given labels."""
        found, summary, holds, chosen = self.found, self.summary, self.verdict_holds, None
        if summary.is_chosen:
            chosen = _agreement(summary.grouping.labels, self.labels) if self.compares else None
            holds = None if self.refit is None else (chosen or 0) >= HOLDS_FROM
        return {key: found[key] for key in ("status", "pattern", "p_value", "features")} | {
            "k": int(self.automatic.max()),
            "ari": self.agreement,
            "ari_chosen": chosen,
            "holds": holds,
            "samples": len(found["samples"]),
            "reason": None,
        }

    def _by_name(self, labels: Sequence[int]) -> Ints:
        """Give labels for the main analysis's samples, with 0 for one that the variant lacks."""
        by_name = dict(zip(self.found["samples"], labels, strict=True))
        return np.array([by_name.get(name, 0) for name in self.summary.matrix.samples])

    def clusters(self) -> Iterator[Row]:
        for cluster, overlaps in enumerate(self._jaccards, start=1):
            best = overlaps.max() if self.compares or np.isnan(overlaps[0]) else 0
            yield {"variant": self.name, "cluster": cluster, "jaccard": best}

    def samples(self) -> Iterator[Row]:
        main = self.summary.grouping.labels
        for i in np.flatnonzero(self.labels).tolist():
            cluster = int(self.labels[i]) if self.labels[i] > 0 else None
            stays = bool(self._stays[i]) if self.summary.is_described and main[i] > 0 else None
            row = {"sample": self.summary.matrix.samples[i], "cluster": cluster, "stays": stays}
            yield row | {"variant": self.name}

    @cached_property
    def _jaccards(self) -> Floats:
        """Main clusters x the variant's, over the samples of both; NaN for one that it lacks."""
        main, there = self.summary.grouping.labels.clip(0), self.labels != 0
        table = np.zeros((main.max() + 1, max(1, self.labels.max()) + 1))
        np.add.at(table, (main[there], self.labels[there].clip(0)), 1)
        sizes = table.sum(axis=1, keepdims=True)
        union = np.maximum(sizes + table.sum(axis=0) - table, 1)
        return np.where(sizes > 0, table / union, np.nan)[1:, 1:]

    @cached_property
    def _stays(self) -> Bools:
        matches = np.append(0, np.nan_to_num(self._jaccards).argmax(axis=1) + 1)
        return self.compares & (matches[self.summary.grouping.labels.clip(0)] == self.labels)


class Repeats:
    """`found` has each variant's verdict, by the digest that the annotation lists."""

    def __init__(
        self, summary: Summary, found: Mapping[str, Mapping[str, Any]], refits: Mapping[str, Ints]
    ) -> None:
        self._summary, listed = summary, summary.annotation.variants if found else []
        listed = [_if_comparable(each, found, summary) for each in listed]
        self._repeats = [
            Repeat(v.name, found[v.digest], summary, refits.get(v.digest))
            for v in listed
            if v.digest
        ]
        rows = {each.name: each.row() for each in self._repeats}
        nothing = dict.fromkeys(
            [
                "status",
                "pattern",
                "k",
                "p_value",
                "ari",
                "ari_chosen",
                "holds",
                "samples",
                "features",
            ]
        )
        self._rows = [
            {"variant": v.name, "view": v.name} | rows.get(v.name, nothing | {"reason": v.reason})
            for v in listed
        ]

    def tables(self) -> Tables:
        summary = self._summary
        yield "views" if summary.data.views else "sensitivity", self._rows
        for each in self._repeats:
            yield "variant_samples", each.samples()
            if summary.is_described:
                yield "variant_clusters", each.clusters()
        if summary.data.views and summary.is_described and self._rows:
            spans = pairwise([0, *summary.data.views])
            for row, span in zip(self._rows, spans, strict=True):
                pairs = map(asdict, summary.pairs(summary.grouping.labels, slice(*span)))
                yield "view_support", with_columns(pairs, view=row["view"])

    def cautions(self) -> Iterator[Caution]:
        """Views are expected to differ, and so is what the user chose to adjust away."""
        judged = [row for row in self._rows if row["variant"] != "unadjusted" and row["status"]]
        if self._summary.data.views or not (lost := [r for r in judged if r["holds"] is False]):
            return
        is_rare = sum(bool(row["holds"]) for row in judged) > len(lost)
        if self._summary.is_chosen:
            yield Caution("sensitive", self._about_choice(lost, len(judged)), remark=is_rare)
            return
        told = [f"{row['variant']}: {_outcome(row)}" for row in lost[:_NAMED]]
        advice = "Trying several ways makes chance findings likelier, so that is a lead only."
        if self._summary.has_structure:
            advice = (
                "Most ways agree with it, so it stands."
                if is_rare
                else "Rely only on the clusters that tables/variant_clusters.tsv shows to survive."
            )
        yield Caution(
            "sensitive",
            f"The answer changes under {len(lost)} of {count(len(judged), 'other way')} to "
            f"preprocess ({'; '.join(told)}). {advice}",
            remark=is_rare or not self._summary.has_structure,
        )

    def _about_choice(self, lost: Sequence[Row], tried: int) -> str:
        told = [
            f"{row['variant']}: no clusters to compare"
            if row["ari_chosen"] is None
            else f"{row['variant']}: agreement {row['ari_chosen']:.2f}"
            for row in lost[:_NAMED]
        ]
        held = sum(bool(each.verdict_holds) for each in self._repeats if each.name != "unadjusted")
        return (
            f"The {self._summary.k} chosen clusters were not found again under {len(lost)} of "
            f"{count(tried, 'other way')} to preprocess ({'; '.join(told)}). The automatic answer "
            f"holds under {held} of them."
        )


def _if_comparable(
    variant: Variant, found: Mapping[str, Mapping[str, Any]], summary: Summary
) -> Variant:
    """Scaling hides which values were 0, and stray zeros would then make the variant's answer."""
    if not (variant.digest and summary.found.evidence.stray_zeros):
        return variant
    if found[variant.digest]["stray_zeros"]:
        return variant
    return Variant(variant.name, reason="stray zeros could not be allowed for in these values.")


def _agreement(one: Ints, other: Ints) -> float | None:
    return ari_between(*(np.where(labels > 0, labels, -1) for labels in (one, other)))


def _outcome(row: Row) -> str:
    if row["pattern"] != "clusters":
        return "a gradient" if row["pattern"] == "gradient" else "no clusters"
    agreement = "" if row["ari"] is None else f", agreement {row['ari']:.2f}"
    return f"{row['k']} clusters{agreement}"
