"""The sizes from which a rule states its memory and time. benchmarks/scale.py checks them."""

from collections.abc import Callable, Iterable, Mapping
from math import ceil
from pathlib import Path
from typing import Any

from coassign.registry.algorithms import (
    ALGORITHMS,
    MOST_FITTED,
    MOST_FOR_DISTANCES,
    fits_a_part,
    needs_all_distances,
)
from coassign.registry.indices import INDICES
from coassign.settings.procedure import STAND_IN

_LIBRARIES_MB, _LEAST_MINUTES, _SLOWER_MACHINE = 600, 10, 4
_GRAPH_MB = 0.0096
"""For each sample in a graph of neighbours, whose links Leiden takes as Python objects."""


class JobSize:
    """The megabytes of what a job may hold, and the seconds of what it may do, from its spec."""

    def __init__(self, spec: Mapping[str, Any], inputs: Iterable[str] = ()) -> None:
        self.spec, self._inputs = spec, inputs
        self._samples, self._features = samples, features = spec["samples"], spec["features"]
        self._trials = list(filter(None, [spec.get("trial"), *spec.get("trials", {}).values()]))
        self._clusterer = spec.get("clusterer", {"ks": []})
        self.block = spec.get("stop", 0) - spec.get("start", 0)
        """The number of runs or null data sets."""
        self.matrix = 8e-6 * samples * features
        self.distances = _square(samples if samples <= MOST_FOR_DISTANCES else MOST_FITTED)
        self.distances_of_verdict = _square(min(samples, MOST_FITTED))
        refitted = max((trial["refit_samples"] for trial in self._trials), default=0)
        self.distances_of_null_data = _square(min(samples, refitted))
        self.exported = self.distances if spec.get("exports") != [] else 0
        """One whole C or E, if any is written as text."""
        self.labels = 4e-6 * spec.get("labels", self.block * len(self._clusterer["ks"]) * samples)
        self.to_rank = 600 * min(1, samples / 3000) ** 2
        """What ranking the distances takes."""
        self.seconds_to_search = 1.4e-4 * min(samples, MOST_FITTED)
        """For one null data set of the verdict."""
        self.seconds_to_test_pairs = 0.1 * min(samples, MOST_FITTED) * max(1, features / 200)
        """For about a thousand pairs of clusters."""

    def megabytes(self, arrays: float) -> int:
        """Give the request of a job that holds so much besides its libraries."""
        return ceil(_LIBRARIES_MB + arrays)

    def minutes(self, seconds: float) -> int:
        """Add the distances and the counting of pairs, and allow for a slower machine."""
        seconds += 1e-9 * self._samples * self._features * min(self._samples, 10_000)
        seconds += (2e-7 + 7.5e-6 * self.labels / self._samples) * self._samples**2
        return _LEAST_MINUTES + ceil(_SLOWER_MACHINE * seconds / 60)

    @property
    def inputs(self) -> float:
        """The size of the input files."""
        return size_on_disk(self._inputs)

    @property
    def to_fit(self) -> float:
        """The tables of distances, or the graph, that the job's algorithm holds."""
        if (algorithm := self._clusterer["algorithm"]) == STAND_IN:
            return _GRAPH_MB * self._samples + self._tables("leiden")
        return self._tables(algorithm)

    @property
    def seconds_to_fit(self) -> float:
        """For one run, at every k."""
        if (algorithm := self._clusterer["algorithm"]) == STAND_IN:
            return 2e-4 * self._samples * len(self._clusterer["ks"])
        return _seconds_to_fit(self.spec, self._fitted(algorithm), self._features)

    @property
    def seconds_to_score(self) -> float:
        """For one data set, with its resamples and its refits, through all the job's methods."""
        seconds = 0.0
        for trial in self._trials:
            indices = self.spec.get("indices", trial["indices"])
            refits = any(INDICES[name].needs == "refits" for name in indices)
            fits = 1 + trial["runs"] + refits * trial["left_out_features"]
            part = min(self._samples, trial["refit_samples"])
            seconds += fits * _seconds_to_fit(trial, part, self._features)
        return seconds

    def _fitted(self, algorithm: str) -> int:
        return MOST_FITTED if fits_a_part(algorithm, self._samples) else self._samples

    def _tables(self, algorithm: str) -> float:
        fitted = self._fitted(algorithm)
        return 3 * _square(fitted) * needs_all_distances(algorithm, fitted, self._features)


def memory_to_read(copies: int) -> Callable[..., int]:
    """Give the request of a job that holds so many times the size of its input files."""
    return lambda wildcards, input, attempt: attempt * (1000 + int(copies * size_on_disk(input)))


def minutes_to_read(wildcards: Any, input: Iterable[str], attempt: int) -> int:
    """Give a request for time by the size of a job's input files."""
    return attempt**2 * (15 + int(size_on_disk(input) / 50))


def size_on_disk(paths: Iterable[str]) -> float:
    """Give megabytes. Snakemake's own size leaves out what a folder holds."""
    files = (file for path in map(Path, paths) for file in [path, *path.rglob("*")])
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def _square(samples: int) -> float:
    return 8e-6 * samples**2


def _seconds_to_fit(procedure: Mapping[str, Any], samples: int, features: int) -> float:
    clusterer, resampler = procedure["clusterer"], procedure["resampler"]
    algorithm = ALGORITHMS[clusterer["algorithm"]]
    # More starts or steps than by default take so many times longer.
    repeats = [each for each in algorithm.options if each.name in ("starts", "epochs", "steps")]
    more = max([1.0, *(clusterer["options"][each.name] / each.default for each in repeats)])
    each_k = 0.005 + 1.5e-8 * samples * (min(samples, 10_000) + features)
    seconds = algorithm.effort * more * each_k * len(clusterer["ks"])
    if resampler["feature_fraction"] < 1 or resampler["scheme"] in ("noise", "residuals"):
        seconds += 3e-10 * samples * min(samples, 10_000) * features
    return seconds
