"""What the settings come to once the number of samples is known."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from coassign.errors import CoassignError, count, some, unknown
from coassign.notes import settings as say
from coassign.notes.cells import fewer_runs, no_further_methods
from coassign.notes.record import Note
from coassign.registry.algorithms import ALGORITHMS, MOST_FITTED, MOST_FOR_DISTANCES, fits_a_part
from coassign.registry.indices import INDICES, USUAL
from coassign.registry.own_code import LOWER, Code, is_own, located, without_folders
from coassign.settings.choice import VERDICT_ALGORITHM
from coassign.settings.fields import as_list
from coassign.settings.methods import Method, parse_method
from coassign.settings.models import DEFAULT_LARGEST_K, KRange, Settings
from coassign.settings.procedure import Clusterer, Resampler
from coassign.settings.published import for_publishing
from coassign.settings.sections import MOST_CLUSTERS, MOST_COMPARED, VerdictSettings

AUTO_EXPORT_SAMPLES = 300
AUTO_EXPORT_VERDICT_SAMPLES = 5_000
MOST_EXPORT_SAMPLES = 10_000
LARGE_STUDY, VERY_LARGE_STUDY, FEWER_RUNS = 1_000, 10_000, 75
STAND_IN_RUNS = 24
"""At most so many resamples give the stability of the user's partitions."""


@dataclass(frozen=True)
class Analysis:
    """The settings, with the k and the exports that this many samples allow."""

    settings: Settings
    ks: list[int]
    largest_k: int
    """The largest that the resamples would allow."""
    export_choice: list[tuple[str, int]] | None
    """The solutions whose C and E are written as text; None for all."""
    notes: list[Note]
    further_ks: list[int]
    """Past `ks`, and open to the verdict's headline alone."""
    samples: int
    largest_cut: int
    """Of the verdict's tree that can be described."""
    without_k: Collection[str] = ()
    """The user's methods that find the number of clusters themselves, by name."""

    def runs_per_shard(self, method: Method) -> int:
        """Starting a job takes about a second, which a few hundred quick runs would not repay."""
        work = ALGORITHMS[method.algorithm].effort * self.samples**2
        usual = 1000 if work <= 300**2 else 500 if work <= 1100**2 else 125
        return self.settings.resampling.runs_per_shard or usual

    @property
    def datasets_per_shard(self) -> int:
        return self.settings.nulls.datasets_per_shard or (100 if self.samples <= 300 else 50)

    @property
    def resampler(self) -> Resampler:
        return _resampler(self.settings)

    @property
    def verdict_method(self) -> Method | None:
        """The method that makes the verdict's solution. It may be among the configured ones."""
        if not self.settings.input.has_values:
            return None
        wanted = parse_method(VERDICT_ALGORITHM)
        for method in self.settings.methods:
            if self.clusterer(method) == self.clusterer(wanted):
                return method
        taken = {method.name.casefold() for method in self.settings.methods}
        while wanted.name in taken:
            wanted = wanted.model_copy(update={"name": f"{wanted.name}_verdict"})
        return wanted

    @property
    def used_partition(self) -> str | None:
        """The one of the user's partitions that `verdict.use` names."""
        use = self.settings.verdict.use
        return use.method if use and use.method in self.settings.input.partitions else None

    @property
    def used_method(self) -> Method | None:
        """The method that `verdict.use` names, which is the verdict's own for a k alone."""
        if not (use := self.settings.verdict.use) or not (tree := self.verdict_method):
            return None
        name = use.method or tree.name
        return next((each for each in [*self.settings.methods, tree] if each.name == name), None)

    @property
    def uses_consensus(self) -> bool:
        """Whether that method's consensus classes take the place of its fits."""
        use = self.settings.verdict.use
        return bool(use and use.partition == "consensus")

    @property
    def used_clusterer(self) -> Clusterer | None:
        """That method at the chosen k alone."""
        use, method = self.settings.verdict.use, self.used_method
        return replace(self.clusterer(method), ks=[use.k]) if use and use.k and method else None

    def methods(self, target: str) -> list[Method]:
        """Those that the target resamples: the configured, and the verdict's for `all` or alone."""
        configured, extra = self.settings.methods, self.verdict_method
        if target == "verdict":
            return [self.used_method] if self.used_method else []
        has_others = configured or self.settings.input.runs or self.settings.input.partitions
        if (target == "all" or not has_others) and extra and extra not in configured:
            return [*configured, extra]
        return configured

    @property
    def null_indices(self) -> list[str]:
        """`usual` and `all` take in the user's own."""
        choice = as_list(self.settings.nulls.indices)
        return self._chosen(
            [*choice, *self.settings.own_indices] if {"usual", "all"} & {*choice} else choice
        )

    @property
    def indices(self) -> list[str]:
        """Also those that only the null comparison or a Pareto front asks for."""
        fronts = [name for front in self.settings.pareto for name in front]
        return self._chosen([*as_list(self.settings.indices), *self.null_indices, *fronts])

    def code_of(self, indices: Collection[str]) -> dict[str, Code]:
        """Give the code of those of these indices that are the user's."""
        own = self.settings.own_indices
        return {name: self._code[own[name]] for name in indices if name in own}

    @cached_property
    def _code(self) -> dict[str, Code]:
        """All the code that the config names, by the names as they were written."""
        written = [each.algorithm for each in self.settings.methods if is_own(each.algorithm)]
        written += self.settings.own_indices.values()
        return {name: located(name.removesuffix(LOWER)) for name in written}

    def clusterer(self, method: Method) -> Clusterer:
        """All that decides the method's labels on one data set."""
        seed, complete = self.settings.seed, method.algorithm == VERDICT_ALGORITHM
        found = Clusterer(
            without_folders(method.algorithm),
            self.ks,
            method.distance,
            method.options,
            seed,
            complete,
            self._code.get(method.algorithm),
            method.name in self.without_k,
        )
        return replace(found, ks=[2]) if found.finds_its_own_k else found

    def trial(self, method: Method) -> dict[str, Any]:
        """Give what the method's data and null data are both put through, as plain values."""
        settings = self.settings
        return {
            "clusterer": asdict(self.clusterer(method)),
            "resampler": asdict(self.resampler),
            "runs": settings.nulls.runs,
            "indices": self.null_indices,
            "own_indices": self.code_of(self.null_indices),
            # The verdict's method is slow to refit, and those indices play no part in the verdict.
            "left_out_features": settings.left_out_features if method in settings.methods else 0,
            "refit_samples": settings.refit_samples,
        }

    def sharing_null_data(self, method: Method) -> list[Method]:
        """Give the methods that share this one's null data. A slow one would gain little by it."""

        def shares(each: Method) -> bool:
            entry = ALGORITHMS[each.algorithm]
            is_alike = entry.any_axes and each.distance == method.distance
            return entry.effort <= 1 and is_alike

        return list(filter(shares, self.settings.methods)) if shares(method) else [method]

    @property
    def exports_only_the_verdicts(self) -> bool:
        """Whether C and E are written as text for the described solution, and for no other."""
        is_auto = self.settings.export_matrices == "auto"
        return is_auto and AUTO_EXPORT_SAMPLES < self.samples <= AUTO_EXPORT_VERDICT_SAMPLES

    def exports(self, method: str) -> list[tuple[str, int]] | None:
        """Give the method's solutions whose C and E are written as text; None for all."""
        if self.export_choice is None:
            return None
        own = [(name, k) for name, k in self.export_choice if name == method]
        return None if len(own) == len(self.ks) else own

    def config(self) -> dict[str, Any]:
        """Give the settings as they are published, with every default spelt out."""
        config = for_publishing(self.settings)
        if self.ks:
            config["k"], config["verdict"]["largest_k"] = self.ks, max(self.ks + self.further_ks)
        if self._code:
            config["own_code"] = list(self._code.values())
        return self.published(config)

    def published(self, settings: Any) -> Any:
        """Give any part of the config with the user's code named without its folders."""
        if isinstance(settings, dict):
            return {key: self.published(value) for key, value in settings.items()}
        if isinstance(settings, list):
            return list(map(self.published, settings))
        is_code = is_own(settings) and {settings, settings + LOWER} & self._code.keys()
        return without_folders(settings) if is_code else settings

    def check_names(
        self, partitions: Mapping[str, int], imported_runs: Mapping[str, Sequence[int]]
    ) -> None:
        """Some methods are named in the user's files, not in the config. Each has its k."""
        imported = [*partitions, *imported_runs]
        own = [method.name for method in self.methods("all")]
        folded = [name.casefold() for name in (*own, *imported)]
        if clashes := [name for name in imported if folded.count(name.casefold()) > 1]:
            raise CoassignError(
                f"{some(clashes)} names both an imported clustering and another method. Give each "
                "its own name, in the file or under methods."
            )
        fixed = [m.name for m in self.methods("all") if not self.clusterer(m).finds_its_own_k]
        resampled = {**dict.fromkeys(fixed, self.ks), **imported_runs}
        for method, k in self.export_choice or ():
            _check_solution("export_matrices", method, k, resampled)
        if use := self.settings.verdict.use:
            known = dict.fromkeys(fixed, self.ks) | {name: [k] for name, k in partitions.items()}
            assert self.verdict_method
            name = use.method or self.verdict_method.name
            if name == self.verdict_method.name and use.k:
                # The tree is resampled at any cut that is described.
                known[name] = [use.k]
                if use.k > self.largest_cut:
                    raise CoassignError(
                        f"Setting verdict.use: {use.k} clusters are too many for these samples. "
                        f"Accepted: 2 to {self.largest_cut}."
                    )
            size = partitions.get(name)
            if self.uses_consensus and size:
                raise CoassignError(
                    f"Setting verdict.use: {name!r} is a column of yours, so it has no consensus "
                    "classes. Name a method, as in pam:4:consensus."
                )
            if self.uses_consensus and self.samples > MOST_FOR_DISTANCES:
                raise CoassignError(
                    f"Setting verdict.use: consensus classes need all of C at once, so they are "
                    f"cut for at most {MOST_FOR_DISTANCES:,} samples, and there are "
                    f"{self.samples:,}. Choose the method's single fit."
                )
            if name not in known and use.k is None:
                raise CoassignError(
                    f"Setting verdict.use: {name!r} is no column of input.classes or "
                    "input.partitions. Name it there too, or give a number of clusters, as in 4 or "
                    "pam:4."
                )
            _check_solution("verdict.use", name, use.k or size, known)
            if size and not 2 <= size <= MOST_COMPARED:
                raise CoassignError(
                    f"Setting verdict.use: {use.method!r} has {count(size, 'cluster')}. "
                    f"Accepted: 2 to {MOST_COMPARED}."
                )

    def _chosen(self, choice: Collection[str]) -> list[str]:
        own, named = self.settings.own_indices, set(map(without_folders, choice))
        ours = named_indices(named, self.settings.resampling.scheme)
        return [*ours, *(name for name in own if name in named)]


def named_indices(choice: Collection[str], scheme: str) -> list[str]:
    """Give our indices that these names and the words `all` and `usual` mean, in their order."""
    defined = [name for name, entry in INDICES.items() if entry.scheme in (None, scheme)]
    meant = [name for name in defined if "all" in choice or ("usual" in choice and name in USUAL)]
    return [name for name in INDICES if name in choice or name in meant]


def resolve(
    settings: Settings, samples: int, units: int | None = None, without_k: Collection[str] = ()
) -> Analysis:
    """`units` is the number of independent samples, where some are replicates."""
    notes: list[Note] = []
    # A known class that is described is a partition too, but choosing it changes no default.
    has_own = set(settings.input.partitions).difference(settings.input.classes)
    large = LARGE_STUDY if has_own else VERY_LARGE_STUDY
    if samples > large:
        settings = _lighter(settings, large, notes)
    resampler = _resampler(settings)
    noun = "feature" if settings.cluster == "features" else "sample"
    noun = noun if units in (None, samples) else "unit"
    ks = _usable_ks(settings, units or samples, noun, notes) if settings.input.has_values else []
    draws_all = resampler.scheme == "subsample" and resampler.sample_fraction == 1
    if draws_all and resampler.keeps_values:
        notes.append(say.nothing_resampled())
    if resampler.count_predicted:
        notes.append(say.predictions_count())
    notes += _about_parts(settings, samples)
    largest_k = resampler.drawn(units or samples) - 1
    further = further_ks(settings.k, settings.verdict, ks, units or samples) if ks else []
    exports = _export_choice(settings, samples, notes)
    further = [k for k in further if k <= largest_k]
    largest_cut = max([*ks, min(largest_k, MOST_CLUSTERS, (units or samples) // 2)])
    return Analysis(
        settings, ks, largest_k, exports, notes, further, samples, largest_cut, without_k
    )


def _lighter(settings: Settings, large: int, notes: list[Note]) -> Settings:
    """Spare a study of over `large` samples the defaults that cost most."""
    use, exports = settings.verdict.use, settings.export_matrices
    names_method = (use and use.method not in (None, *settings.input.partitions)) or isinstance(
        exports, list
    )
    if "methods" not in settings.model_fields_set and not names_method:
        settings = settings.model_copy(update={"methods": []})
        notes.append(no_further_methods(large))
    if "runs" not in settings.resampling.model_fields_set:
        resampling = settings.resampling.model_copy(update={"runs": FEWER_RUNS})
        settings = settings.model_copy(update={"resampling": resampling})
        notes.append(fewer_runs(large, FEWER_RUNS))
    return settings


def further_ks(
    k: KRange | list[int], verdict: VerdictSettings, ks: list[int], units: int
) -> list[int]:
    """The k above `ks` that the headline may have. A cluster needs two units."""
    is_open = isinstance(k, KRange) and k.max is None
    largest = verdict.largest_k or (MOST_CLUSTERS if is_open else 0)
    return list(range(ks[-1] + 1, min(largest, MOST_CLUSTERS, units // 2) + 1))


def _about_parts(settings: Settings, samples: int) -> Iterator[Note]:
    if not (settings.input.has_values and samples > MOST_FITTED):
        return
    others = [each.name for each in settings.methods if fits_a_part(each.algorithm, samples)]
    yield say.fitted_to_a_part(MOST_FITTED, others)
    if samples > MOST_FOR_DISTANCES:
        yield say.indices_of_a_part(MOST_FOR_DISTANCES, MOST_FITTED)


def _check_solution(
    setting: str, method: str, k: int | None, known: Mapping[str, Sequence[int]]
) -> None:
    if method not in known:
        raise CoassignError(f"Setting {setting}: {unknown('method', method, known)}")
    if k not in known[method]:
        fault = "k is required" if k is None else f"k = {k} is not run, so add it to the setting k"
        raise CoassignError(f"Setting {setting}: {fault}. Accepted: {known[method]}.")


def _resampler(settings: Settings) -> Resampler:
    fields = settings.resampling.model_dump(exclude={"runs", "runs_per_shard"})
    return Resampler(**fields, seed=settings.seed)


def _usable_ks(settings: Settings, total: int, noun: str, notes: list[Note]) -> list[int]:
    resampler = _resampler(settings)
    drawn = resampler.drawn(total)
    # With k = drawn every sample is alone, whatever the data.
    largest = drawn - 1
    size = f"a resample holds {drawn} of the {count(total, noun)}"
    setting = "sample_fraction" if resampler.scheme == "subsample" else "scheme"
    why = f"{size} (resampling.{setting} is {getattr(resampler, setting)})"
    given = settings.input
    is_assumed = given.matrix and not (given.samples_in or given.sample_sheet or given.unit)
    hint = " If the samples are a table's rows, set input.samples_in to rows." if is_assumed else ""
    if largest < 2:
        raise CoassignError(f"Too few {noun}s: {why}, and two clusters need at least 3.{hint}")
    k = settings.k
    if isinstance(k, KRange):
        shrunk = max(k.min, min(DEFAULT_LARGEST_K, largest))
        if k.max is None and shrunk < DEFAULT_LARGEST_K:
            notes.append(say.fewer_ks(shrunk, DEFAULT_LARGEST_K, size))
        k = list(range(k.min, (k.max or shrunk) + 1))
    if k[-1] > largest:
        raise CoassignError(
            f"Setting k: {k[-1]} is too large, since {why}. Accepted: 2 to {largest}.{hint}"
        )
    return k


def _export_choice(
    settings: Settings, samples: int, notes: list[Note]
) -> list[tuple[str, int]] | None:
    choice = settings.export_matrices
    if choice == "auto" and samples > AUTO_EXPORT_SAMPLES:
        notes.append(say.fewer_exports(AUTO_EXPORT_SAMPLES, AUTO_EXPORT_VERDICT_SAMPLES))
        return []
    if choice in ("none", []):
        return []
    if samples > MOST_EXPORT_SAMPLES:
        raise CoassignError(
            f"Setting export_matrices: C and E are written as text for at most "
            f"{MOST_EXPORT_SAMPLES:,} samples, and there are {samples:,}. Use auto or none."
        )
    return None if isinstance(choice, str) else sorted({(each.method, each.k) for each in choice})
