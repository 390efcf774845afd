"""Compute registered indices for one method on one data set."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from coassign.arrays import Ints
from coassign.clustering.fitting import fit_all_samples
from coassign.clustering.labels import Fits, Runs
from coassign.clustering.points import Points
from coassign.clustering.resampling import cluster_runs
from coassign.coclustering.alignment import Alignment
from coassign.coclustering.histogram import PairHistogram
from coassign.errors import Undefined
from coassign.registry.algorithms import ALGORITHMS, MOST_FITTED, MOST_FOR_DISTANCES
from coassign.registry.indices import INDICES
from coassign.settings.procedure import Clusterer, Resampler
from coassign.validation.indices.compliance import Dendrogram, ranked_part
from coassign.validation.indices.features import Refits, refit_without_features
from coassign.validation.indices.stability import Resampled
from coassign.validation.partition import Part, Partition

_MADE_ELSEWHERE = "it needs the algorithm, and this clustering was made elsewhere"


@dataclass(frozen=True)
class Score:
    """One index at one k."""

    k: int
    index: str
    value: float = np.nan
    reason: str | None = None
    """Why there is no value."""
    note: str | None = None
    """What the value left out."""


@dataclass(frozen=True)
class Trial:
    """What observed data and null data are both put through."""

    clusterer: Clusterer
    resampler: Resampler
    runs: int
    indices: Sequence[str]
    left_out_features: int = 100
    refit_samples: int = 1000
    own_indices: Mapping[str, Any] = field(default_factory=dict)
    """The code of those indices that are the user's."""

    @staticmethod
    def from_spec(spec: Any) -> "Trial":
        """From its fields as JSON holds them."""
        clusterer, resampler = Clusterer(**spec["clusterer"]), Resampler(**spec["resampler"])
        return Trial(**spec | {"clusterer": clusterer, "resampler": resampler})

    @property
    def any_axes(self) -> bool:
        """Whether rotating the data would change no result."""
        return (
            ALGORITHMS[self.clusterer.algorithm].any_axes
            and all(INDICES[name].any_axes for name in self.indices)
            and self.clusterer.distance == "euclidean"
            and self.resampler.keeps_values
        )

    def part(self, points: Points) -> Part:
        """The samples for what is fitted many times over: null data, and features left out."""
        return Part(points, self.refit_samples, self.clusterer.seed)

    @property
    def resamples(self) -> bool:
        return any(INDICES[name].type == "stability" for name in self.indices)

    def scores(self, points: Points, settled: Collection[int] = ()) -> list[Score]:
        """Cluster this data set afresh, and score it at every k.

        At a `settled` k it is not resampled, and the stability indices have no value and no reason.
        """
        runs, ks = None, [k for k in self.clusterer.ks if k not in settled]
        if self.resamples and ks:
            clusterer = replace(self.clusterer, ks=ks)
            runs = cluster_runs(points, clusterer, self.resampler, range(self.runs))
        solutions = Solutions(points, fit_all_samples(points, self.clusterer), runs, self)
        return [
            Score(each.k, name)
            if each.k in settled and INDICES[name].type == "stability"
            else each.score(name, self.own_indices.get(name))
            for each in solutions.at_each_k()
            for name in self.indices
        ]


@dataclass(frozen=True)
class Solutions:
    """One method's clusterings at every k. Those made elsewhere lack some of the parts."""

    points: Points
    fits: Fits | None
    runs: Runs | None
    trial: Trial | None = None
    own_indices: Mapping[str, Any] = field(default_factory=dict)
    """The code of the user's indices, by name."""
    counted: Mapping[int, PairHistogram] = field(default_factory=dict)
    """By k, the pairs of the runs, where they have been counted already."""

    @property
    def ks(self) -> list[int]:
        labelled = self.fits or self.runs
        return list(labelled.labels) if labelled else []

    def scores(self, indices: Sequence[str]) -> list[Score]:
        """In order of k, then of index."""
        return [score for each in self.at_each_k() for score in each.scores(indices)]

    def at_each_k(self) -> Iterator["ScoredSolution"]:
        """Give them one at a time, since each keeps what was worked out for it."""
        return (ScoredSolution(self, k) for k in self.ks)

    @cached_property
    def scored_part(self) -> Part:
        size = self.points.size
        return Part(self.points, MOST_FITTED if size > MOST_FOR_DISTANCES else size, 0)

    @cached_property
    def ranked_part(self) -> Part:
        return ranked_part(self.points)

    @cached_property
    def tree(self) -> Dendrogram:
        return Dendrogram(self.ranked_part, self._own_trial().clusterer.algorithm)

    @cached_property
    def refits(self) -> tuple[Part, Fits, dict[int, Fits]]:
        """The samples that are refitted, their fit with all features, and those without each."""
        trial = self._own_trial()
        if not trial.left_out_features:
            raise Undefined("it is computed only for the methods that the config lists")
        part = trial.part(self.points)
        without = refit_without_features(part.points, trial.clusterer, trial.left_out_features)
        return part, fit_all_samples(part.points, trial.clusterer), without

    @cached_property
    def finest(self) -> Partition:
        try:
            return ScoredSolution(self, max(self.ks)).partition
        except Undefined:
            raise Undefined("it needs the fit at the largest k, which failed") from None

    def _own_trial(self) -> Trial:
        if self.trial is None:
            raise Undefined(_MADE_ELSEWHERE)
        return self.trial


@dataclass(frozen=True)
class ScoredSolution:
    """Has an attribute for everything that an index's entry may say that it `needs`."""

    method: Solutions
    k: int

    def scores(self, indices: Sequence[str]) -> list[Score]:
        return [self.score(name, self.method.own_indices.get(name)) for name in indices]

    def score(self, index: str, code: Any = None) -> Score:
        entry = INDICES[index]
        function = entry.load() if code is None else partial(entry.load(), index, code)
        try:
            needed = getattr(self, entry.needs)
            noted = needed[0] if entry.needs == "with_finest" else needed
            return Score(self.k, index, function(needed), note=getattr(noted, "note", None))
        except Undefined as reason:
            return Score(self.k, index, reason=str(reason))

    @property
    def labels(self) -> Ints:
        fits = self.method.fits
        if fits is None:
            raise Undefined("it needs a fit to all samples, and imported runs have none")
        if self.k in fits.failures:
            raise Undefined(f"the fit failed: {fits.failures[self.k]}")
        return fits.labels[self.k]

    @cached_property
    def partition(self) -> Partition:
        part = self.method.scored_part
        return Partition(part.points, self.labels[part.rows], part.note)

    @property
    def ranked(self) -> Partition:
        part = self.method.ranked_part
        return Partition(part.points, self.labels[part.rows], part.note)

    @property
    def with_finest(self) -> tuple[Partition, Partition]:
        if self.method.trial is None:
            raise Undefined("it needs a range of k from one algorithm")
        return self.partition, self.method.finest

    @property
    def tree(self) -> Dendrogram:
        return self.method.tree

    @cached_property
    def runs(self) -> Resampled:
        trial = self.method.trial
        if self.method.runs is None:
            raise Undefined(_MADE_ELSEWHERE)
        is_split = bool(trial and trial.resampler.scheme == "split")
        return Resampled(self.method.runs, self.k, is_split, self.method.counted.get(self.k))

    @cached_property
    def alignment(self) -> Alignment:
        labels = self.runs.runs.counted(self.k)
        self.partition.need_two_clusters()
        return Alignment(labels, self.labels)

    @cached_property
    def refits(self) -> Refits:
        self.partition.need_two_clusters()
        part, original, without = self.method.refits
        labels = {feature: fits.labels[self.k] for feature, fits in without.items()}
        return Refits(part, original.labels[self.k], labels)
