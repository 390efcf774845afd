"""Hold the settings against the dataset, and give the facts that name the work."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from coassign.changes.within import members_code
from coassign.clustering.labels import numbered_by_size
from coassign.clustering.own_checks import check_own_code
from coassign.clustering.requirements import check_amounts, check_data
from coassign.errors import CoassignError
from coassign.hashing import content_hash, matrix_hash
from coassign.settings.models import Settings
from coassign.settings.published import file_names
from coassign.settings.resolve import resolve
from coassign.store.datasets import as_plain, read_dataset
from coassign.store.files import digest
from coassign.store.folders import checked_folder
from coassign.study.dataset import Dataset
from coassign.study.summary import summary
from coassign.workflow.preparing import Sources
from coassign.workflow.wildcards import Facts


class Checked:
    """A dataset with settings that suit it. Making one raises CoassignError where they do not."""

    def __init__(self, dataset: Dataset, key: str, settings: Settings, target: str) -> None:
        self._key, self._without_k = key, check_own_code(settings)
        dataset = dataset.without_notes("like_distances") if settings.has_distances else dataset
        self.dataset, self.target, self._names = dataset, target, file_names(settings)
        facts = self.facts
        self.analysis = analysis = resolve(settings, facts.samples, facts.units, facts.without_k)
        settings = analysis.settings
        imported_runs = {method: list(runs) for method, runs in dataset.runs.items()}
        analysis.check_names(self.facts.partition_ks, imported_runs)
        if target == "verdict" and not settings.input.has_values:
            raise CoassignError("The target verdict needs a matrix.")
        if target != "verdict":
            check_amounts(dataset.matrix, settings.methods, dataset.annotation.preprocessing.steps)
        self._failing = check_data(dataset.clustered, settings, target, min(analysis.ks, default=0))

    @cached_property
    def facts(self) -> Facts:
        """Give its sizes and digests. Other files that give the same matrix have the same ones."""
        dataset, matrix, units = self.dataset, self.dataset.matrix, self.dataset.clustered.units
        partitions = {name: numbered_by_size(each) for name, each in dataset.partitions.items()}
        imported = [
            content_hash([method, list(runs)], {str(k): runs[k] for k in runs})
            for method, runs in dataset.runs.items()
        ]
        return Facts(
            self._key,
            len(matrix.samples),
            len(matrix.features),
            len(matrix.samples) if units is None else int(units.max()) + 1,
            digest(matrix_hash(dataset.clustered)),
            digest(content_hash(as_plain(dataset.annotation), partitions), imported),
            sorted({each.digest for each in dataset.annotation.variants if each.digest}),
            digest(content_hash(list(partitions), partitions)) if partitions else "",
            {name: int(labels.max()) for name, labels in partitions.items()},
            sum(labels.size for runs in dataset.runs.values() for labels in runs.values()),
            self._without_k,
        )

    def lines(self) -> Iterator[str]:
        """Say what was read, assumed and done."""
        return summary(self.dataset, [*self.analysis.notes, *self._failing])

    def record(self) -> dict[str, Any]:
        """Give the facts, and what provenance.json says of the inputs."""
        annotation = self.dataset.annotation
        own = [method.name for method in self.analysis.methods(self.target)]
        used = list(filter(None, [self.analysis.used_partition]))
        imported = [*self.dataset.runs, *used] if used or self.target != "verdict" else []
        provenance = {
            "target": self.target,
            "settings": self.analysis.config(),
            "inputs": {
                key: {"path": name, "sha256": annotation.checksums[key]}
                for key, name in self._names.items()
            },
            "layout": annotation.layout,
            "preprocessing": asdict(annotation.preprocessing),
            "notes": [note.public for note in [*annotation.notes, *self.analysis.notes]],
            "resampled_methods": own + imported,
        }
        return {"facts": asdict(self.facts), "target": self.target, "provenance": provenance}


def foresee(settings: Settings, target: str) -> Checked:
    """Find what the first three jobs of a run would, and write nothing."""
    sources, outdir = Sources(settings), Path(settings.outdir)
    members_code(settings.input.within, sources.paths, outdir)
    parts = [outdir / "work/inputs" / sources.key / name for name in ("dataset", "annotation")]
    if not all(part.exists() for part in parts):
        return Checked(sources.read(sources.key), sources.key, settings, target)
    with checked_folder(parts[0]) as folder, checked_folder(parts[1]) as annotated:
        return Checked(read_dataset(folder, annotated), sources.key, settings, target)
