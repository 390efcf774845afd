"""Say what a run would do, for `coassign check` and `coassign run --dry-run`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from coassign.errors import count, some
from coassign.settings.models import Settings
from coassign.settings.names import TARGETS
from coassign.store.files import read_json
from coassign.store.layout import PROVENANCE
from coassign.store.publishing import refuse_edited_files, refuse_foreign_files
from coassign.verdict.cohort import cohort_of
from coassign.verdict.evidence import too_few
from coassign.workflow.checking import Checked, foresee
from coassign.workflow.digests import software
from coassign.workflow.launch import EVERY_TIME, jobs_due
from coassign.workflow.paths import snakefile


def check_lines(settings: Settings) -> Iterator[str]:
    """Say what was read, and what it allows."""
    checked = foresee(settings, "all")
    analysis, dataset, matrix = checked.analysis, checked.dataset, checked.dataset.matrix
    yield from checked.lines()
    nouns = [noun.capitalize() for noun in dataset.annotation.nouns]
    yield f"{nouns[0]}s: {some(matrix.samples, 12)}."
    if matrix.features:
        yield f"{nouns[1]}s: {some(matrix.features)}."
        yield f"Methods: {', '.join(each.name for each in analysis.methods('all'))}."
        yield f"k: {some(analysis.ks, 20)}. The largest usable k is {analysis.largest_k}."
        if not (cohort := cohort_of(dataset.clustered)).testable:
            yield f"Warning: The verdict will be too_few. {too_few(cohort)}"
        if tried := [each.name for each in dataset.annotation.variants]:
            yield f"The verdict is repeated for: {', '.join(tried)}."


def pending_lines(settings: Settings, arguments: Sequence[str]) -> Iterator[str]:
    """List the jobs that Snakemake would run with these arguments, and what has changed."""
    refuse_foreign_files(outdir := Path(settings.outdir))
    refuse_edited_files(outdir)
    asked_for = [each for each in TARGETS if each in arguments]
    checked = foresee(settings, asked_for[0] if len(asked_for) == 1 else "all")

    def leaving_work(*more: str) -> Counter[str]:
        jobs = jobs_due(settings, vars(checked.facts), [*arguments, *more])
        rules = (job["rule_name"] for job in jobs)
        return Counter(rule for rule in rules if rule not in {*EVERY_TIME, *TARGETS, "published"})

    if not (to_run := leaving_work()):
        yield "All work is done. A run would only check the inputs and publish it."
        return
    total = leaving_work("--forceall")
    yield "Would run:"
    for rule, jobs in to_run.items():
        yield f"  {rule}: {jobs:,} of {count(total[rule], 'job')}"
    yield "Because:"
    ours = {path.stem for path in snakefile().parent.glob("scripts/*.py")}
    unknown = ["coassign's code differs, or work is unfinished or was deleted"]
    reasons = list(_changes(checked, outdir)) or unknown * bool(to_run.keys() & ours)
    reasons += ["the rules in custom_rules run every time"] * bool(to_run.keys() - ours)
    yield from (f"  {reason}" for reason in reasons)


def _changes(checked: Checked, outdir: Path) -> Iterator[str]:
    from coassign.changes.comparison import changed_values

    try:
        before = read_json(outdir / PROVENANCE)
    except (OSError, ValueError):
        yield f"{outdir} holds no finished run"
        return
    now = checked.record()["provenance"] | {"software": software()}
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
