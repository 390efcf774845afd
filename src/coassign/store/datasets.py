"""A dataset on disk. Its store/ is published as it is."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from coassign.arrays import Ints
from coassign.clustering.labels import Clustering, Fits, Runs, numbered_by_size
from coassign.inputs.sparse import SparseMatrix, sparse_content
from coassign.preprocess.fitted import FittedStep
from coassign.store import archives
from coassign.store.archives import read_archive, write_archive, write_matrix
from coassign.store.clusterings import read_clusterings, write_clusterings
from coassign.store.files import read_json, write_json
from coassign.store.gene_sets import write_gene_sets
from coassign.store.layout import (
    ANNOTATION,
    FEATURE_INFO,
    STORED_MATRIX,
    STORED_STEPS,
    WIDE,
    variant_file,
)
from coassign.store.tables import write_tables
from coassign.study.dataset import Annotation, Dataset, Screen

STORED_SYMBOLS = "store/symbols.json"
_SCREEN, _EXPRESSION = "screen.json", "expression.npz"
_ADAPTERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (Annotation, Screen)}


def write_dataset(folder: Path, annotated: Path, dataset: Dataset) -> None:
    """Store a dataset. `annotated` gets all that reaches no clustering, the user's labels too."""
    write_matrix(folder / STORED_MATRIX, *dataset.clustered)
    write_steps(folder / STORED_STEPS, dataset.fitted)
    write_json(folder / _SCREEN, as_plain(dataset.screen))
    write_json(annotated / ANNOTATION, as_plain(dataset.annotation))
    if details := dataset.details:
        write_matrix(annotated / WIDE, details.wide)
        if details.gene_sets:
            write_gene_sets(annotated, details.gene_sets)
        if details.expression:
            content = sparse_content(details.expression)
            write_archive(annotated / _EXPRESSION, *content, compress=False)
        write_json(annotated / FEATURE_INFO, details.feature_info)
        info = details.feature_info
        if symbols := {name: each["symbol"] for name, each in info.items() if each.get("symbol")}:
            write_json(folder / STORED_SYMBOLS, symbols)
        write_tables(annotated, iter(details.tables.items()))
        for digest, variant in details.variants.items():
            write_matrix(folder / variant_file(digest), *variant)
    imported = []
    partitions = {name: numbered_by_size(labels) for name, labels in dataset.partitions.items()}
    for name, labels in partitions.items():
        imported.append(Clustering(name, Fits({int(labels.max()): labels}, {}), None))
    for method, runs in dataset.runs.items():
        imported.append(Clustering(method, None, Runs(dict(runs), {k: {} for k in runs})))
    write_clusterings(annotated, imported)


def read_dataset(folder: Path, annotated: Path) -> Dataset:
    """Open a dataset without its details, and with each partition's largest cluster as 1."""
    return Dataset(
        archives.read_clustered(folder / STORED_MATRIX),
        read_steps(folder / STORED_STEPS),
        read_annotation(annotated),
        read_partitions(annotated),
        {each.method: each.runs.labels for each in read_clusterings(annotated) if each.runs},
        _ADAPTERS[Screen].validate_python(read_json(folder / _SCREEN)),
    )


def read_imported(folder: Path) -> list[Clustering]:
    """Open the user's runs and partitions, the latter with their labels as they were written."""
    written = {name: each.texts for name, each in read_annotation(folder).sheet.partitions.items()}
    return [replace(each, own_labels=written.get(each.method)) for each in read_clusterings(folder)]


def read_partitions(folder: Path) -> dict[str, Ints]:
    """Open the user's partitions, in the folder that holds the annotation."""
    imported = read_clusterings(folder, with_runs=False)
    return {each.method: next(iter(each.fits.labels.values())) for each in imported if each.fits}


def read_annotation(folder: Path) -> Annotation:
    """Open the annotation, in the folder that holds it and the details."""
    return _ADAPTERS[Annotation].validate_python(read_json(folder / ANNOTATION))


def read_expression(folder: Path) -> SparseMatrix | None:
    """Open the genes of single cells, in the folder that holds the annotation."""
    if not (folder / _EXPRESSION).exists():
        return None
    from scipy.sparse import csc_array

    names, arrays = read_archive(folder / _EXPRESSION)
    shape = len(names["samples"]), len(names["features"])
    values = csc_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
    return SparseMatrix(values, **names)


def as_plain(record: Annotation | Screen) -> Any:
    """Give a record as the lists and dictionaries that JSON holds."""
    return _ADAPTERS[type(record)].dump_python(record, mode="json")


def write_steps(path: Path, fitted: Sequence[FittedStep]) -> None:
    """A step may occur twice, so its arrays are named by its place, from 1."""
    header = {"steps": [{"name": step.name, "options": step.options} for step in fitted]}
    arrays = {
        f"{place}.{name}": array
        for place, step in enumerate(fitted, 1)
        for name, array in step.state.items()
    }
    write_archive(path, header, arrays)


def read_steps(path: Path) -> list[FittedStep]:
    """In the order in which `apply_steps` takes them."""
    header, arrays = read_archive(path)
    fitted = [FittedStep(step["name"], step["options"], {}) for step in header["steps"]]
    for key, array in arrays.items():
        place, _, name = key.partition(".")
        fitted[int(place) - 1].state[name] = array
    return fitted
