"""The answer with its reasons, from which verdict.json, the screen, the page and `assess` come."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coassign.arrays import Floats, Ints
from coassign.errors import count
from coassign.notes.alerts import Caution
from coassign.notes.verdict import could_explain
from coassign.verdict.evidence import Evidence
from coassign.verdict.grades import Standing, grades_of


@dataclass(frozen=True)
class Answer:
    """What later stages take. Without clusters or a gradient, it has no levels or positions."""

    levels: list[Ints]
    """Coarse to fine. An outlier's label is negative."""
    headline: int | None = None
    """Its place among the levels."""
    position: Floats | None = None

    @property
    def clusters(self) -> Ints | None:
        return None if self.headline is None else self.levels[self.headline]


@dataclass(frozen=True)
class Cut:
    """The tree's partition into k clusters: a row of k_scores.tsv."""

    k: int
    score: float
    separation: float
    connectedness: float
    stability: float
    is_level: bool = False
    reason: str = "No clusters were found."


@dataclass(frozen=True)
class Alternative:
    k: int
    relation: str
    """near_tie if it scores about as well as the headline, and otherwise coarser or finer."""


@dataclass(frozen=True)
class Pair:
    """Two clusters of one partition. Where there was no test, all but the numbers may be None."""

    cluster: int
    other_cluster: int
    p_value: float | None = None
    apart: bool | None = None
    overlap: float | None = None
    linked: bool | None = None
    """Whether they run into each other, directly or through other clusters."""

    @property
    def is_parted(self) -> bool | None:
        """Whether they are apart, and no other clusters lead from one to the other."""
        return self.apart and not self.linked


@dataclass(frozen=True)
class Finding:
    evidence: Evidence
    candidate: Ints
    """The labels of the best cut, whether or not the test supports it."""
    cut_at: int
    """The k of that cut."""
    best_k: int
    """The k that would be chosen if all were allowed; 0 if the samples cannot be divided."""
    scores: list[Cut]
    alternatives: list[Alternative]
    levels: list[Ints]
    """Nested labels, coarse to fine, with `labels` among them. Empty without structure."""
    pairs: list[list[Pair]]
    """For each level."""
    position: Floats | None
    """Each sample's place along a gradient, from 0 to 1; NaN for one that was set aside.

    Clusters that lie along one path, as replicated time points do, have positions too.
    """
    coarse: list[int]
    """Of the complete features, those with coarse values that carry leading components."""
    cuts: dict[int, Ints] = field(default_factory=dict)
    """The labels of every scored cut of the tree by its k, whatever the status."""
    standings: dict[int, list[Standing]] = field(default_factory=dict)
    """What each cluster's grade rests on, at least for the best cut, its levels and `finer`."""
    finer: int | None = None
    """In a large enough study, the k of a finer cut to look at. It is an offer, and no claim."""
    samples: Any = None
    """The samples' names, as a pandas Index, where a caller's matrix has them."""
    explained_by: list[str] = field(default_factory=list)
    """The technical causes, such as the library size, that could explain the answer alone."""
    warnings: list[Caution] = field(default_factory=list)
    """As in verdict.json, each with its `kind`, its `message` and whether it is a `remark`."""
    noun: str = "sample"
    """What was clustered."""

    @property
    def status(self) -> str:
        """structure, none or too_few."""
        return self.evidence.status

    @property
    def p_value(self) -> float | None:
        """None for too_few."""
        return self.evidence.p_value

    @property
    def detectable(self) -> float | None:
        """For a "none", how far apart two equal groups must be to be found four times in five.

        It is the distance between their centres, in standard deviations of a typical feature.
        `evidence` also has it for twice the samples, and in words.
        """
        return self.evidence.detectable

    @property
    def pattern(self) -> str:
        """clusters, gradient or none."""
        if self.status == "structure":
            return "clusters"
        return "none" if self.position is None else "gradient"

    @property
    def labels(self) -> Ints:
        """Clusters from 1, largest first, and negative for outliers. All 1 without structure."""
        return self.candidate if self.status == "structure" else 0 * self.candidate + 1

    @property
    def k(self) -> int:
        """1 unless there is structure."""
        return max(1, int(self.labels.max()))

    @property
    def grades(self) -> dict[int, list[str | None]]:
        """For each graded cut, its clusters' grades: distinct, overlapping or unstable."""
        return {k: grades_of(clusters) for k, clusters in self.standings.items()}

    @property
    def assignments(self) -> Any:
        """A DataFrame by sample: `cluster`, `candidate`, its `grade`, and any `position`.

        `cluster` is 1 for all without structure, and `candidate` is the best cut even then. An
        outlier has neither.
        """
        import pandas as pd

        candidate = np.asarray(self.candidate)
        grades = dict(enumerate(self.grades.get(self.cut_at, ()), start=1))
        frame = pd.DataFrame({"cluster": np.asarray(self.labels), "candidate": candidate})
        frame = frame.astype("Int64").where(frame > 0)
        frame["grade"] = [grades.get(cluster) for cluster in candidate.tolist()]
        if self.position is not None:
            frame["position"] = np.asarray(self.position)
        return frame if self.samples is None else frame.set_axis(self.samples)

    @property
    def sentence(self) -> str:
        """The answer in words."""
        samples = count(len(self.candidate), self.noun)
        if self.status == "too_few":
            return f"There are too few {self.noun}s to test for clusters. {self.evidence.reason}"
        evidence = f"({self.evidence.in_brief})"
        doubt = " that may be technical" * bool(self.explained_by)
        if self.pattern == "gradient":
            found = f"The {samples} lie along a gradient{doubt}, and not in clusters {evidence}."
            return found + could_explain(self.explained_by, "It follows")
        if self.pattern == "none":
            return f"There is no evidence of clusters among the {samples} {evidence}."
        inside = self.candidate > 0
        who = f"The {samples}" if inside.all() else f"Of the {samples}, {inside.sum():,}"
        ks = [int(labels.max()) for labels in self.levels]
        others = {
            "join into {} groups": [k for k in reversed(ks) if k < self.k],
            "split further into {}": [k for k in ks if k > self.k],
        }
        more = [words.format(", then ".join(map(str, ks))) for words, ks in others.items() if ks]
        more += ["lie in order along a gradient"] * (self.position is not None)
        found = f"{who} fall into {count(self.k, 'cluster')}{doubt} {evidence}."
        found += could_explain(self.explained_by)
        return f"{found} These {' and '.join(more)}." if more else found

    @staticmethod
    def of_record(record: Mapping[str, Any]) -> "Finding":
        """Restore one from its fields, as JSON held them."""
        position = record["position"]
        typed = {
            "evidence": Evidence(**record["evidence"]),
            "candidate": np.array(record["candidate"]),
            "scores": [Cut(**each) for each in record["scores"]],
            "alternatives": [Alternative(**each) for each in record["alternatives"]],
            "levels": [np.array(labels) for labels in record["levels"]],
            "pairs": [[Pair(**each) for each in level] for level in record["pairs"]],
            "cuts": {int(k): np.array(labels) for k, labels in record["cuts"].items()},
            "standings": {
                int(k): [Standing(**each) for each in cut] for k, cut in record["standings"].items()
            },
            "warnings": [Caution(**each) for each in record["warnings"]],
            "position": None if position is None else np.array(position, float),
        }
        return Finding(**{**record, **typed})
