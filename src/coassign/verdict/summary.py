"""The test's findings beside the grouping that is reported."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from coassign.arrays import Bools, Clustered, Ints, Matrix
from coassign.clustering.outliers import outliers
from coassign.clustering.placing import fitted_rows
from coassign.clustering.points import Points
from coassign.coclustering.alignment import Alignment
from coassign.coclustering.firmness import Firmness
from coassign.errors import count
from coassign.notes.grades import graded_sentence
from coassign.notes.verdict import could_explain
from coassign.study.dataset import Annotation
from coassign.verdict.answer import Alternative, Answer, Finding, Pair
from coassign.verdict.grades import Standing, grades_of, standings, without_structure
from coassign.verdict.pairs import PairTests, apart_from_all
from coassign.verdict.record import (
    Level,
    OtherSolution,
    Recommendation,
    ReportedSolution,
    StructureTest,
    Verdict,
)


@dataclass(frozen=True)
class Grouping:
    """The partition that is reported: the tree's best cut, or the analyst's own."""

    method: str
    k: int
    chosen_by: str
    """`verdict`, `user` for `verdict.use`, or `advice` for the advised partition of cells."""
    labels: Ints
    runs: Ints | None
    """None where nothing was resampled."""
    names: Mapping[int, str] = field(default_factory=dict)
    pairs: list[Pair] | None = None
    """Where it is one of the user's partitions: their labels, and the tests already made."""
    partition: str = "fit"
    """`consensus` if the labels were cut from C."""

    def called(self, cluster: int) -> int | str:
        """Give the user's own label for a cluster, or else its number."""
        return self.names.get(cluster, int(cluster))


@dataclass(frozen=True)
class Summary:
    found: Finding
    test: Mapping[str, Any]
    """The settings that it was found under: `method`, `ks`, `seed`, `level`, `null_datasets`."""
    grouping: Grouping
    data: Clustered
    annotation: Annotation

    @property
    def matrix(self) -> Matrix:
        return self.data.matrix

    @property
    def units(self) -> Ints | None:
        return self.data.units

    @property
    def noun(self) -> str:
        return self.annotation.nouns[0]

    @cached_property
    def whole(self) -> Points:
        return Points(self.matrix.values, units=self.units, views=self.data.views)

    @cached_property
    def rows(self) -> Ints:
        """The samples that the test looked at."""
        return fitted_rows(self.whole)

    @cached_property
    def seen(self) -> Points:
        return self.whole.copy_of(self.rows)

    @property
    def answer(self) -> Answer:
        levels = [labels for labels, _ in self.levels]
        headline = next((i for i, labels in enumerate(levels) if labels.max() == self.k), None)
        return Answer(levels, headline, self.found.position)

    @property
    def has_structure(self) -> bool:
        return self.found.status == "structure"

    @property
    def is_chosen(self) -> bool:
        """Whether the grouping is the analyst's, and not the test's."""
        return self.grouping.chosen_by != "verdict"

    @property
    def is_of_the_tree(self) -> bool:
        return self.grouping.method == self.test["method"] and self.grouping.partition == "fit"

    @property
    def is_described(self) -> bool:
        """Whether the grouping is reported. Clusters of features need no gaps to be useful."""
        is_wanted = self.is_chosen or self.annotation.of_samples is not None
        return self.has_structure or (is_wanted and bool(self.grouping.labels.max() > 1))

    @cached_property
    def standings(self) -> list[Standing]:
        """What the grouping's grades rest on: its pairs, and its own resamples if it has any."""
        grouping, k = self.grouping, max(0, int(self.grouping.labels.max()))
        if grouping.runs is None:
            return self.found.standings.get(grouping.k, [])
        apart = without_structure(self.found.status, k)
        if self.has_structure:
            apart = apart_from_all(self.levels[self.answer.headline or 0][1], k)
        return standings(apart, Alignment(grouping.runs, grouping.labels).stability)

    @cached_property
    def outliers(self) -> Bools:
        labels = self.grouping.labels
        found = (labels < 0) & (labels.max() > 0)
        if not self.is_of_the_tree:
            found[self.rows] |= outliers(self.seen.values, labels[self.rows])
        return found

    @cached_property
    def firmness(self) -> Firmness | None:
        runs = self.grouping.runs
        return None if runs is None else Firmness(runs, self.grouping.labels, self.outliers)

    def pairs(self, labels: Ints, features: slice = slice(None)) -> list[Pair]:
        """Test every two clusters, on the samples that have every view."""
        rows, test = self.whole.with_every_view, self.test
        part = self.whole.copy_of(rows)
        settings = test["seed"], test["null_datasets"], test["level"]
        tests = PairTests(part.values[:, features], part.units, *settings)
        return tests.pairs(labels[rows], int(labels.max()))

    @cached_property
    def levels(self) -> list[tuple[Ints, list[Pair]]]:
        """Each with its pairs. A grouping that the test did not choose is the only level."""
        if self.is_described and (self.is_chosen or not self.has_structure):
            labels, tested = self.grouping.labels, self.grouping.pairs
            return [(labels, self.pairs(labels) if tested is None else tested)]
        return list(zip(self.found.levels, self.found.pairs, strict=True))

    @property
    def k(self) -> int:
        """The number of clusters that are described. A fit at too large a k can leave fewer."""
        return max(1, int(self.grouping.labels.max())) if self.is_described else 1

    def assignments(self) -> Iterator[dict[str, Any]]:
        names = self.grouping.names if self.is_described else {}
        for row in self.firmness.samples(self.matrix.samples) if self.firmness else self._bare():
            cluster = row["candidate"] if self.is_described else 1
            yield row | {"cluster": cluster, "name": names.get(cluster)}

    def _bare(self) -> Iterator[dict[str, Any]]:
        unknown = dict.fromkeys(["consensus", "share", "next_cluster"])
        labels = self.grouping.labels.clip(0).tolist()
        for name, cluster, is_far in zip(self.matrix.samples, labels, self.outliers, strict=True):
            grade = "outlier" if is_far else None
            yield {"sample": name, "candidate": cluster or None, "firmness": grade, **unknown}

    def verdict(self, found: Finding, own_partitions: Recommendation | None = None) -> Verdict:
        """Make the record. `found` is what the test found, now with its warnings."""
        grouping, scope = self.grouping, self._scope()
        test = {**self.test, **vars(found.evidence), "scope": scope}
        return Verdict(
            status=found.status,
            pattern=found.pattern,
            sentence=self._sentence(replace(found, noun=self.noun)),
            p_value=found.p_value,
            k=self.k if self.has_structure else 1,
            levels=list(self._levels()),
            solution=ReportedSolution(
                grouping.method,
                grouping.k,
                grouping.chosen_by,
                supported=self.has_structure,
                described=self.is_described,
                grades=grades_of(self.standings),
                partition=grouping.partition,
            ),
            alternatives=self._alternatives(),
            finer=found.finer,
            finer_grades=found.grades.get(found.finer or 0, []),
            outliers=self.named(np.flatnonzero(self.outliers)),
            test=StructureTest(**{each.name: test[each.name] for each in fields(StructureTest)}),
            warnings=found.warnings,
            own_partitions=own_partitions,
        )

    def _sentence(self, found: Finding) -> str:
        """If the test did not choose the grouping, give its grades and then the test's answer."""
        if not self.is_described or (self.has_structure and not self.is_chosen):
            return found.sentence
        doubt = " that may be technical" * bool(found.explained_by)
        graded = graded_sentence(grades_of(self.standings)) + could_explain(found.explained_by)
        tested = replace(found, explained_by=[]).sentence
        if self.has_structure:
            without = "your partitions" if self.grouping.chosen_by == "advice" else "verdict.use"
            tested = (
                f"The automatic answer, without {without}, is {count(found.k, 'cluster')} "
                f"(p = {found.p_value:.2g} against data without clusters)."
            )
        return f"{self._naming()}{doubt}. {graded} {tested}"

    def _naming(self) -> str:
        clusters, method = count(self.k, "cluster"), self.grouping.method
        if not self.is_chosen:
            return f"The {count(len(self.matrix.samples), self.noun)} are summarised as {clusters}"
        if self.grouping.chosen_by == "advice":
            return f"The results describe the {self.k} clusters of {method!r}"
        if self.grouping.pairs is not None:
            return f"You chose the {self.k} groups of {method!r}"
        if self.grouping.partition == "consensus":
            return f"You chose {self.k} consensus classes by {method}"
        return f"You chose {clusters}" + f" by {method}" * (not self.is_of_the_tree)

    def _levels(self) -> Iterator[Level]:
        before = None
        for level, (labels, _) in enumerate(self.levels, start=1):
            members = [labels == cluster for cluster in range(1, labels.max() + 1)]
            sizes = [int(each.sum()) for each in members]
            parents = None if before is None else [int(before[each][0]) for each in members]
            yield Level(level, len(members), len(members) == self.k, sizes, parents)
            before = labels

    def _alternatives(self) -> list[OtherSolution]:
        own = [Alternative(self.found.cut_at, "automatic")] * self.is_chosen
        everyone = own + self.found.alternatives
        return [OtherSolution(self.test["method"], each.k, each.relation) for each in everyone]

    def _scope(self) -> str | None:
        test = self.found.evidence
        if test.status == "too_few":
            return None
        what, share = f"{self.noun}s" if self.units is None else "units' means", test.variance_share
        held = "over 99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"
        axes = f"the first {count(test.components, 'principal component')} ({held} of the variance)"
        if test.behind_factors:
            axes = f"{count(test.components, 'component')}, once larger factors were evened out"
        left_out, measured = self._placed(), self.annotation.nouns[1]
        if test.set_aside:
            left_out += f"It set aside {test.set_aside:,} that lay far from all others. "
        if test.stray_zeros:
            left_out += f"It took zeros that no other {measured} predicts as not measured. "
        if gaps := len(self.matrix.features) - test.features:
            left_out += f"It left out {count(gaps, measured)} with missing values. "
        return (
            f"The test looked for gaps between groups of the {test.tested:,} {what}, by Euclidean "
            f"distance on {axes}. {left_out}It can miss groups that differ little or only under "
            "another distance, that overlap, or that are very small, and it can take a gradient "
            "that was sampled in bursts for clusters."
            + " A batch counts as structure."
            * (self.annotation.of_samples is None)
        )

    def _placed(self) -> str:
        seen, whole, size = len(self.rows), len(self.whole.with_every_view), self.whole.size
        if seen == size:
            return ""
        which = "drawn at random" if seen < whole else "those with every view"
        return (
            f"It looked at {seen:,} of the {count(size, self.noun)}, {which}; the others then went "
            "to the nearest cluster. "
        )

    def named(self, rows: Ints) -> list[str]:
        return [self.matrix.samples[i] for i in rows]
