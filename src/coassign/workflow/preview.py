"""Say what a run would do, without doing it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from coassign.errors import count, some
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS
from coassign.store.datasets import read_dataset
from coassign.store.files import read_json
from coassign.store.folders import checked_folder
from coassign.store.layout import PROVENANCE
from coassign.verdict.cohort import cohort_of
from coassign.verdict.evidence import too_few
from coassign.workflow.checking import Checked
from coassign.workflow.digests import software
from coassign.workflow.launch import EVERY_TIME, jobs_due
from coassign.workflow.preparing import Sources
from coassign.workflow.within import members_code


class Preview:
    """It loads the dataset that a run stored, or else reads the inputs, and writes nothing."""

    def __init__(self, settings: Settings, target: str) -> None:
        self._settings, self._target, self.outdir = settings, target, Path(settings.outdir)
        sources = Sources(settings)
        members_code(settings.input.within, sources.paths, self.outdir)
        key = sources.key
        parts = [self.outdir / "work/inputs" / key / name for name in ("dataset", "annotation")]
        if all(part.exists() for part in parts):
            with checked_folder(parts[0]) as folder, checked_folder(parts[1]) as annotated:
                dataset = read_dataset(folder, annotated)
        else:
            dataset = sources.read(key)
        self.checked = Checked(dataset, key, settings, target)

    def check_lines(self) -> Iterator[str]:
        """What was read, and what it allows."""
        analysis, matrix = self.checked.analysis, self.checked.dataset.matrix
        yield from self.checked.lines()
        nouns = [noun.capitalize() for noun in self.checked.dataset.annotation.nouns]
        yield f"{nouns[0]}s: {some(matrix.samples, 12)}."
        if matrix.features:
            yield f"{nouns[1]}s: {some(matrix.features)}."
            yield f"Methods: {', '.join(each.name for each in analysis.methods(self._target))}."
            yield f"k: {some(analysis.ks, 20)}. The largest usable k is {analysis.largest_k}."
            cohort = cohort_of(self.checked.dataset.clustered)
            if not cohort.testable:
                yield f"Warning: The verdict will be too_few. {too_few(cohort)}"
            if tried := [each.name for each in self.checked.dataset.annotation.variants]:
                yield f"The verdict is repeated for: {', '.join(tried)}."

    def pending_lines(self, arguments: Sequence[str]) -> Iterator[str]:
        """List the jobs that Snakemake would run, and what changed since the last run."""
        to_run = self._jobs_by_rule(arguments)
        if not to_run:
            yield "All work is done. A run would only check the inputs and publish it."
            return
        total = self._jobs_by_rule([*arguments, "--forceall"])
        yield "Would run:"
        yield from (
            f"  {rule}: {jobs:,} of {count(total[rule], 'job')}" for rule, jobs in to_run.items()
        )
        yield "Because:"
        reasons = list(self._reasons()) or [
            "coassign's code differs, or work is unfinished or was deleted"
        ]
        yield from (f"  {reason}" for reason in reasons)

    def _jobs_by_rule(self, arguments: Sequence[str]) -> Counter[str]:
        """Count the jobs that leave work, and so not those that run every time."""
        jobs = jobs_due(self._settings, vars(self.checked.facts), arguments)
        rules = (job["rule_name"] for job in jobs)
        return Counter(rule for rule in rules if rule not in {*EVERY_TIME, *TARGETS, "published"})

    def _reasons(self) -> Iterator[str]:
        from coassign.changes.comparison import changed_values

        try:
            before = read_json(self.outdir / PROVENANCE)
        except (OSError, ValueError):
            yield f"{self.outdir} holds no finished run"
            return
        now = self.checked.record()["provenance"] | {"software": software()}
        for name, file in now["inputs"].items():
            if file["sha256"] != before["inputs"].get(name, {}).get("sha256"):
                yield f"the content of {'input.' * (not name.startswith('features'))}{name} changed"
        old, new = (
            each["settings"]
            | {"methods": {method["name"]: method for method in each["settings"]["methods"]}}
            | {"target": each["target"], "version": each["software"]}
            for each in (before, now)
        )
        for key, was, value in changed_values(old, new):
            yield f"{key} changed from {was} to {value}"
