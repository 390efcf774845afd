"""Give each wildcard its values for one config, and each value the settings that it stands for."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from coassign.errors import CoassignError
from coassign.registry.algorithms import ALGORITHMS, MOST_FOR_DISTANCES
from coassign.settings.methods import Method
from coassign.settings.models import Settings
from coassign.settings.parse import READ_WITH_THE_FILES
from coassign.settings.procedure import STAND_IN, Clusterer
from coassign.settings.published import file_names
from coassign.settings.resolve import STAND_IN_RUNS, resolve
from coassign.settings.sections import MOST_COMPARED
from coassign.store.files import digest
from coassign.workflow.digests import computing_code, presenting_code, software

NAMED = (
    *("data", "method", "runs", "methods", "scoring", "test", "partitions"),
    *("comparison", "answer", "names", "look", "page"),
)
"""The wildcards whose values end in a digest. workflow/rules/common.smk explains each."""


@dataclass(frozen=True)
class Facts:
    """What the paths need to know of the user's files: sizes, and digests of their content."""

    key: str
    samples: int
    features: int
    units: int
    """The samples, counting replicates as one."""
    matrix: str
    annotation: str
    variants: list[str] = field(default_factory=list)
    partitions: str = ""
    partition_ks: dict[str, int] = field(default_factory=dict)
    imported_labels: int = 0
    """The number of labels in the user's own runs."""
    without_k: list[str] = field(default_factory=list)
    """The user's own methods that find the number of clusters themselves."""


def blocks(total: int, size: int) -> list[str]:
    """Cut so many runs or data sets into blocks, named as in 0-125."""
    return [f"{start}-{min(start + size, total)}" for start in range(0, total, size)]


class Study:
    """One config on one dataset, for one target. Attributes are named after their wildcards."""

    def __init__(self, given: Settings, facts: Facts, target: str) -> None:
        self._facts, self.key, self.target = facts, facts.key, target
        self._analysis = analysis = resolve(given, facts.samples, facts.units, facts.without_k)
        self.settings = settings = analysis.settings
        self._indices = {"indices": analysis.indices, "own": analysis.code_of(analysis.indices)}
        self.has_verdict = target != "coclustering" and settings.input.has_values
        self.values: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in (*NAMED, "block")}
        """For each wildcard, its values and their settings."""
        self.runs_per_shard: dict[str, int] = {}
        self.null_data: dict[str, str] = {}
        """For each `scoring`, the `methods` whose null shards hold its scores."""
        self.datasets_per_shard = analysis.datasets_per_shard
        self._blocks(settings.nulls.datasets, self.datasets_per_shard)
        self.values["model"] = {model: {"model": model} for model in settings.nulls.models}

        is_full = target == "all"
        self.data = self._matrix(f"{facts.samples}x{facts.features}", None)
        self.variants = [self._matrix("variant", each) for each in facts.variants if is_full]
        self._blocks(settings.verdict.datasets, settings.verdict.datasets_per_shard)
        test = {"level": settings.verdict.level, "null_datasets": settings.verdict.datasets}
        self.test = self._name("test", "test", **test, ks=analysis.ks + analysis.further_ks)
        is_judged = facts.partition_ks and (is_full or analysis.used_partition)
        self.partitions = [self._partitions(test)] if is_judged else []

        self.counted = [self._counted(method) for method in analysis.methods(target)]
        """The wildcards of each job of `reduce` and `validate`."""
        has_own = settings.input.partitions or settings.input.runs
        if analysis.used_partition or (has_own and target != "verdict"):
            self.counted.append(self._imported())
        self.on_variants = self._chosen_k_alone() if analysis.uses_consensus else None
        """The `method` whose runs on each variant give its consensus classes there."""
        self.outcome = {"data": self.data, **self._outcome(given)}
        """The wildcards of the jobs from `compare` on."""

    def settings_of(self, wildcards: Any) -> dict[str, Any]:
        """Give all the settings that a job's wildcards stand for."""
        found: dict[str, Any] = {}
        for wildcard in ("block", "model", *NAMED):
            if (value := wildcards.get(wildcard)) is None:
                continue
            if value not in self.values[wildcard]:
                raise CoassignError(
                    f"No job of this config has the {wildcard} {value}. Do the config and the "
                    "installed software differ from those that started the run?"
                )
            found |= self.values[wildcard][value]
        return found

    def _name(self, wildcard: str, word: str, /, **settings: Any) -> str:
        value = re.sub(r"[^\w+]", "_", word, flags=re.ASCII)[:40] + f"-{digest(settings)}"
        self.values[wildcard][value] = settings
        return value

    def _blocks(self, total: int, size: int) -> None:
        for block in blocks(total, size):
            start, stop = map(int, block.split("-"))
            self.values["block"][block] = {"start": start, "stop": stop}

    def _matrix(self, word: str, variant: str | None) -> str:
        facts, fixed = self._facts, {"seed": self.settings.seed, "code": computing_code()}
        size = {"samples": facts.samples, "features": facts.features}
        content = variant or facts.matrix
        return self._name("data", word, **size, content=content, variant=variant, **fixed)

    def _method(self, clusterer: Clusterer, runs: int, per_shard: int, **more: Any) -> str:
        """Give a {method}. It leaves out the method's name, so a new one reclusters nothing."""
        procedure = {"clusterer": asdict(clusterer), "resampler": asdict(self._analysis.resampler)}
        method = self._name("method", clusterer.algorithm, **procedure, **more)
        self.runs_per_shard[method] = per_shard
        self._blocks(runs, per_shard)
        return method

    def _counted(self, method: Method) -> dict[str, str]:
        analysis, total = self._analysis, self.settings.resampling.runs
        clusterer, per_shard = analysis.clusterer(method), analysis.runs_per_shard(method)
        own, further = self._method(clusterer, total, per_shard), None
        if self.has_verdict and method == analysis.verdict_method:
            used = analysis.used_clusterer
            if method == analysis.used_method and used and used.ks[0] not in clusterer.ks:
                further = self._method(used, total, per_shard)
            elif analysis.further_ks:
                further = self._method(clusterer, total, per_shard, test=self.test)
        labels = total * len(clusterer.ks) * self._facts.samples
        as_classes = analysis.uses_consensus and method == analysis.used_method
        exports = analysis.exports(method.name)
        counting = partial(
            self._runs, method.name, own, further, exports, labels=labels, as_classes=as_classes
        )
        # Counting all pairs takes minutes in a large study, so there each k gets a job.
        jobs = len(clusterer.ks) if self._facts.samples > MOST_FOR_DISTANCES else 1
        runs = counting(parts=[counting(part=[job, jobs]) for job in range(jobs) if jobs > 1])
        return {"data": self.data, "method": own, "runs": runs, "scoring": self._scoring(method)}

    def _scoring(self, method: Method) -> str:
        analysis, nulls = self._analysis, self.settings.nulls
        own = {"trial": analysis.trial(method), **self._indices}
        # The verdict has its own test, so a method that is run only for it needs no other.
        if method not in self.settings.methods:
            return self._name("scoring", "indices", **own)
        stop_early, sharing = nulls.stop_early, analysis.sharing_null_data(method)
        trials = {digest(each, stop_early): each for each in map(analysis.trial, sharing)}
        word = "+".join(sorted({each.algorithm for each in sharing}))
        # `scoring` leaves the other methods out, so that removing one of them redoes nothing.
        scores, drawn = digest(own["trial"], stop_early), nulls.model_dump()
        del drawn["datasets_per_shard"]
        scoring = self._name("scoring", "indices", **own, scores=scores, nulls=drawn)
        self.null_data[scoring] = self._name(
            "methods", word, trials=dict(sorted(trials.items())), stop_early=stop_early
        )
        return scoring

    def _runs(
        self, name: str | None, shards: str | None, further: str | None, exports: Any, **more: Any
    ) -> str:
        """Give a {runs}. `name` is that of the method which the shards belong to."""
        total = more.pop("runs", self.settings.resampling.runs)
        sources = {"name": name, "shards": shards, "further": further, "runs": total}
        return self._name("runs", f"{total}runs", **sources, exports=exports, **more)

    def _chosen_k_alone(self) -> str | None:
        method, clusterer = self._analysis.used_method, self._analysis.used_clusterer
        if not (method and clusterer):
            return None
        per_shard = self._analysis.runs_per_shard(method)
        return self._method(clusterer, self.settings.resampling.runs, per_shard)

    def _stand_in(self, names: list[str], runs: int) -> str:
        ks = {self._facts.partition_ks[name] for name in names}
        clusterer = Clusterer(STAND_IN, sorted(k for k in ks if 2 <= k <= MOST_COMPARED))
        return self._method(clusterer, runs, self.settings.resampling.runs_per_shard or 250)

    def _partitions(self, test: Mapping[str, Any]) -> str:
        runs = min(STAND_IN_RUNS, self.settings.resampling.runs)
        shards = self._stand_in(list(self._facts.partition_ks), runs)
        content = self._facts.partitions
        return self._name("partitions", "own", **test, of=content, shards=shards, runs=runs)

    def _imported(self) -> dict[str, str]:
        analysis, used = self._analysis, self._analysis.used_partition
        shards = self._stand_in([used], self.settings.resampling.runs) if used else None
        exports, labels = analysis.export_choice, self._facts.imported_labels
        more: dict[str, Any] = {"labels": labels, "as_classes": False}
        if self.partitions and not self.settings.verdict.use:
            # The advised partition's C and E come from the runs that judged it, so they cost none.
            judging = self.values["partitions"][self.partitions[0]]
            shards, more = (
                judging["shards"],
                more | {"runs": judging["runs"], "judged": self.partitions},
            )
        runs = self._runs(used, shards, None, exports, **more)
        return {
            "data": self.data,
            "method": self._name("method", "imported", imported=self._facts.annotation),
            "runs": runs,
            "scoring": self._name("scoring", "indices", trial=None, **self._indices),
        }

    def _outcome(self, given: Settings) -> dict[str, str]:
        analysis, facts, report = self._analysis, self._facts, self.settings.report
        config, methods = analysis.config(), analysis.methods(self.target)
        # How work is split changes no result.
        del config["resampling"]["runs_per_shard"]
        del config["nulls"]["datasets_per_shard"], config["verdict"]["datasets_per_shard"]
        # What was read counts by its content, in `data` and `annotation`.
        left_out = {*READ_WITH_THE_FILES, "report", "verdict"}
        study = {key: value for key, value in config.items() if key not in left_out}
        study |= {"annotation": facts.annotation, "counted": self.counted}
        verdict_method = analysis.verdict_method and analysis.verdict_method.name
        answer = self._name(
            "answer",
            self.target,
            **study,
            target=self.target,
            verdict=config["verdict"],
            verdict_method=verdict_method,
            used=analysis.used_clusterer and asdict(analysis.used_clusterer),
            seeks={each.name: ALGORITHMS[each.algorithm].seeks for each in methods},
            export=self.target == "all" and analysis.exports_only_the_verdicts,
            labels=sum(self.values["runs"][each["runs"]]["labels"] for each in self.counted),
        )
        names = {str(n): look.name for n, look in report.clusters.items() if look.name}
        shown = report.model_dump(mode="json", include={"clusters", "figures"})
        page = self._name(
            "page",
            "page",
            code=presenting_code(),
            methods=[analysis.published(method.model_dump(mode="json")) for method in methods],
            settings=config,
            files=file_names(given),
            units=facts.units,
            notes=[note.public for note in analysis.notes],
            software=software(),
        )
        return {
            "comparison": self._name("comparison", "sheet", **study),
            "answer": answer,
            "names": self._name("names", "names", names=names),
            "look": self._name("look", "figures", **shown, code=presenting_code()),
            "page": page,
        }
