"""Every job of an analysis: what it is told, what it needs, and so where its output lives."""

from collections.abc import Container
from dataclasses import asdict
from typing import Any

from coassign.errors import CoassignError
from coassign.registry.algorithms import ALGORITHMS
from coassign.registry.null_models import FIRST_LOOK
from coassign.settings.methods import Method
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS
from coassign.settings.parse import input_files
from coassign.settings.published import file_names
from coassign.settings.resolve import (
    AUTO_EXPORT_SAMPLES,
    AUTO_EXPORT_VERDICT_SAMPLES,
    STAND_IN_RUNS,
    resolve,
)
from coassign.workflow.addresses import Facts, Job, digest
from coassign.workflow.code import code_digest, software

_READ_BY: dict[str, Any] = {
    **dict.fromkeys(("input", "cluster", "preprocess", "adjust", "features", "sensitivity"), True),
    "report": {"other_columns"},
}


def reading(settings: Settings) -> dict[str, Any]:
    """Give all that the dataset depends on, besides the bytes of the user's files."""
    config = settings.model_dump(mode="json", include=_READ_BY)
    return {"config": config, "files": input_files(settings), "code": code_digest("prepare")}


class Plan:
    """The jobs that follow `check_settings`. A target publishes what its `finals` make."""

    def __init__(self, settings: Settings, facts: Facts) -> None:
        self._analysis = resolve(settings, facts.samples, facts.units)
        self._settings, self._facts = self._analysis.settings, facts
        self._jobs: dict[str, Job] = {}
        # These two are named by what the dataset holds, not by how it was read.
        self._matrix = self._job("extract_matrix", [])
        self._annotation = self._job("extract_annotation", [], annotated=True)
        self._names = {str(n): c.name for n, c in settings.report.clusters.items() if c.name}
        self._testing: dict[str, Any] = {
            "ks": self._analysis.ks + self._analysis.further_ks,
            "seed": settings.seed,
            "level": settings.verdict.level,
            "null_datasets": settings.verdict.datasets,
        }
        self.finals = {target: self._finals(target) for target in TARGETS}

    def jobs(self, target: str) -> list[Job]:
        """All that a target rests on, each after what it needs."""
        needed = {job.address for job in self.finals[target]}
        for job in reversed(self._jobs.values()):
            if job.address in needed:
                needed.update(each.address for each in job.needs)
        return [job for job in self._jobs.values() if job.address in needed]

    def job(self, address: str) -> Job:
        """The job with this address. There is none on a machine that has other software."""
        if address not in self._jobs:
            raise CoassignError(
                f"No job of this config makes {address}. Do the config and the installed software "
                "differ from those that started the run?"
            )
        return self._jobs[address]

    def _finals(self, target: str) -> list[Job]:
        if target == "verdict":
            verdict = self._verdict([])
            parts = [self._annotation, *verdict]
            return [*verdict, self._job("collect", parts, target=target, names=self._names)]
        judged = [self._method(method, target) for method in self._analysis.methods(target)]
        if self._settings.input.partitions or self._settings.input.runs:
            judged.append(self._imported())
        reduced, validated = [job for job, _ in judged], [job for _, job in judged]
        if target == "coclustering":
            return [*reduced, self._job("collect", reduced, target=target, names={})]
        return [*reduced, *self._findings(reduced, validated)]

    def _test(self) -> Job:
        settings, matrix = self._settings, self._matrix
        shards = [
            self._job("verdict_null", [matrix], block, seed=settings.seed)
            for block in _blocks(settings.verdict.datasets, settings.verdict.datasets_per_shard)
        ]
        noun = settings.cluster.removesuffix("s")
        return self._job("test_structure", [matrix, *shards], **self._testing, noun=noun)

    def _verdict(self, reduced: list[Job]) -> list[Job]:
        settings, analysis, wanted = self._settings, self._analysis, self._settings.verdict
        if analysis.verdict_method is None:
            return []
        methods = analysis.methods("all") if reduced else []
        variants = [self._variant(each) for each in self._facts.variants if reduced]
        judged = [self._judged()] if reduced and settings.input.partitions else []
        verdict = self._job(
            "conclude",
            [self._matrix, self._annotation, self._test(), *reduced, *variants, *judged],
            method=analysis.verdict_method.name,
            use=wanted.use and wanted.use.model_dump(),
            seeks={each.name: ALGORITHMS[each.algorithm].seeks for each in methods},
            export=bool(reduced)
            and settings.export_matrices == "auto"
            and AUTO_EXPORT_SAMPLES < self._facts.samples <= AUTO_EXPORT_VERDICT_SAMPLES,
        )
        return [verdict]

    def _variant(self, variant: str) -> Job:
        """Addressed by its own matrix, so that another variant leaves it be."""
        matrix = self._job("extract_variant", [], variant=variant)
        return self._job("variant", [matrix], variant=variant, **self._testing)

    def _method(self, method: Method, target: str) -> tuple[Job, Job]:
        """Clustering jobs are not told the method's name, so a new name reclusters nothing."""
        settings, analysis, matrix = self._settings, self._analysis, self._matrix
        procedure, trial = self._procedure(method), self._trial(method)
        clusterer, resampler = procedure["clusterer"], procedure["resampler"]
        blocks = _blocks(settings.resampling.runs, analysis.runs_per_shard(method))
        any_k: dict[str, Any] = procedure | {"clusterer": clusterer | {"ks": []}}
        kin = digest(code_digest("cluster_shard"), any_k, matrix.address)
        shards = [self._job("cluster_shard", [matrix], b, kin=kin, **procedure) for b in blocks]
        if target == "all" and method == analysis.verdict_method and analysis.further_ks:
            test = self._test()
            further = [self._job("headline_shard", [matrix, test], b, **procedure) for b in blocks]
            shards += [test, *further]
        name, exports = method.name, analysis.exports(method.name)
        reduced = self._job(
            "reduce",
            [matrix, *shards],
            method=name,
            exports=exports,
            resampler=resampler,
            own_k=analysis.clusterer(method).finds_its_own_k,
        )
        # The verdict has its own test, so a method that is run only for it needs no other.
        models = settings.nulls.models if method in settings.methods else []
        company = self._company(method)
        nulls = [job for model in models for job in self._null_shards(company, model)]
        # Its scores are those of shards for this method alone, so removing another leaves it be.
        alone = [job for model in models for job in self._null_shards([method], model)]
        return reduced, self._job(
            "validate",
            [matrix, reduced, *nulls],
            as_if=[matrix, reduced, *alone],
            trial=trial,
            indices=analysis.indices,
        )

    def _procedure(self, method: Method) -> dict[str, Any]:
        clusterer, resampler = self._analysis.clusterer(method), self._analysis.resampler
        return {"clusterer": asdict(clusterer), "resampler": asdict(resampler)}

    def _trial(self, method: Method) -> dict[str, Any]:
        # The verdict's method is slow to refit, and those indices play no part in the verdict.
        refits = self._settings.left_out_features if method in self._settings.methods else 0
        return self._procedure(method) | {
            "runs": self._settings.nulls.runs,
            "indices": self._analysis.null_indices,
            "left_out_features": refits,
            "refit_samples": self._settings.refit_samples,
        }

    def _company(self, method: Method) -> list[Method]:
        """The methods that share this one's null data. A slow one would gain little by it."""

        def shares(each: Method) -> bool:
            entry = ALGORITHMS[each.algorithm]
            return entry.effort <= 1 and entry.any_axes and each.distance == method.distance

        return list(filter(shares, self._settings.methods)) if shares(method) else [method]

    def _null_shards(self, methods: list[Method], model: str) -> list[Job]:
        """A block past the first look needs the blocks that hold it."""
        nulls, shards = self._settings.nulls, list[Job]()
        spec: dict[str, Any] = {"model": model, "stop_early": nulls.stop_early}
        spec["kin"] = digest(code_digest("null_shard"), spec, self._matrix.address)
        trials = {digest(trial): trial for trial in map(self._trial, methods)}
        spec["trials"] = dict(sorted(trials.items()))
        for block in _blocks(nulls.datasets, self._analysis.datasets_per_shard):
            looks_back = nulls.stop_early and block.stop > FIRST_LOOK
            first = [
                job for job in shards[:FIRST_LOOK] if looks_back and job.spec["start"] < FIRST_LOOK
            ]
            shards.append(self._job("null_shard", [self._matrix, *first], block, **spec))
        return shards

    def _of_partitions(
        self, rule: str, needs: list[Job], block: range | None = None, **spec: Any
    ) -> Job:
        """Plan a job that rests on the matrix and the user's partitions, but not on the sheet."""
        own = self._facts.partitions
        labels = self._job("extract_partitions", [], partitions=own)
        return self._job(rule, [self._matrix, labels, *needs], block, partitions=own, **spec)

    def _stand_in(self, names: list[str], block: range) -> Job:
        resampler = asdict(self._analysis.resampler)
        return self._of_partitions("stand_in_shard", [], block, names=names, resampler=resampler)

    def _judged(self) -> Job:
        block = range(min(STAND_IN_RUNS, self._settings.resampling.runs))
        test = {key: self._testing[key] for key in ("seed", "level", "null_datasets")}
        runs = self._stand_in(self._settings.input.partitions, block)
        return self._of_partitions("judge_partitions", [runs], **test)

    def _imported(self) -> tuple[Job, Job]:
        used, resampling = self._analysis.used_partition, self._settings.resampling
        blocks = _blocks(resampling.runs, resampling.runs_per_shard or 250)
        shards = [self._stand_in([used], block) for block in blocks] if used else []
        imported = self._job(
            "import_clusterings",
            [self._matrix, self._annotation, *shards],
            used=used,
            exports=self._analysis.export_choice,
            has_runs=bool(self._settings.input.runs),
        )
        needs = [self._matrix, imported]
        return imported, self._job("validate", needs, trial=None, indices=self._analysis.indices)

    def _findings(self, reduced: list[Job], validated: list[Job]) -> list[Job]:
        settings, matrix, annotation = self._settings, self._matrix, self._annotation
        seed, nulls = settings.seed, settings.nulls
        pca = self._job("principal_components", [matrix], seed=seed, datasets=nulls.datasets)
        methods = [[each.name, each.algorithm, each.distance] for each in settings.methods]
        verdict = self._verdict(reduced)
        profile = [self._job("profile", [matrix, annotation, each], seed=seed) for each in verdict]
        others = [
            annotation,
            *profile,
            self._job(
                "compare", [annotation, *reduced, *validated], seed=seed, pareto=settings.pareto
            ),
            self._job("compare_distances", [matrix], methods=methods),
            pca,
            *verdict,
        ]
        tables = self._job(
            "collect", [*reduced, *validated, *others], target="all", names=self._names
        )
        # All wait for the tables, so that a fault in drawing leaves those finished.
        outcome = [annotation, tables, *verdict]
        shown = settings.report.model_dump(mode="json", include={"clusters", "figures"})
        figures = self._job("figures", [*outcome, matrix, *reduced], **shown)
        return [*verdict, *profile, tables, figures, self._report([*outcome, figures])]

    def _report(self, needs: list[Job]) -> Job:
        analysis, config = self._analysis, self._analysis.config()
        # How work is split does not show in the report.
        del config["resampling"]["runs_per_shard"]
        del config["nulls"]["datasets_per_shard"], config["verdict"]["datasets_per_shard"]
        return self._job(
            "report",
            needs,
            methods=[method.model_dump(mode="json") for method in analysis.methods("all")],
            verdict_method=analysis.verdict_method and analysis.verdict_method.name,
            settings=config,
            files=file_names(self._settings),
            features=self._facts.features,
            units=self._facts.units,
            notes=[note.public for note in analysis.notes],
            software=software(),
        )

    def _job(
        self,
        rule: str,
        needs: list[Job],
        block: range | None = None,
        *,
        annotated: bool = False,
        as_if: list[Job] | None = None,
        **spec: Any,
    ) -> Job:
        """Plan a job. It is addressed `as_if` it needed other jobs, where those give the same."""
        annotated = annotated or any(job.annotated for job in needs)
        upstream = [job.address for job in as_if or needs]
        prefix = self._facts.prefix(annotated, spec.get("variant"), "partitions" in spec)
        address = f"{prefix}-{digest(rule, code_digest(rule), spec, upstream)}"
        if block is not None:
            address += f"/{block.start}-{block.stop}"
            spec |= {"start": block.start, "stop": block.stop}
        return self._jobs.setdefault(address, Job(rule, address, spec, needs, annotated))


def pending(jobs: list[Job], finals: list[Job], done: Container[str]) -> list[Job]:
    """Give the jobs that Snakemake would run.

    A missing output is made only if a job that runs needs it. Then all that need it run.
    """
    running = {job.address for job in finals if job.address not in done}
    while True:
        before = len(running)
        for job in reversed(jobs):
            missing = {each.address for each in job.needs if each.address not in done}
            if job.address in running or missing & running:
                running |= {job.address, *missing}
        if len(running) == before:
            return [job for job in jobs if job.address in running]


def _blocks(total: int, size: int) -> list[range]:
    return [range(start, min(start + size, total)) for start in range(0, total, size)]
