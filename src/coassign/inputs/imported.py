"""Read clusterings made elsewhere: a table of runs, and labels as users write them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coassign.arrays import Ints
from coassign.errors import CoassignError, some
from coassign.inputs.cells import MISSING
from coassign.inputs.files import InputFile
from coassign.inputs.sample_names import explain, without_folders
from coassign.inputs.tables import Table, read_table
from coassign.notes import files as say
from coassign.notes.record import Note

DEFAULT_METHOD = "imported"
_KEYS = ("method", "run", "k")
_ABSENT, _UNASSIGNED = -1, -2
_NUMBER = re.compile(r"([+-]?\d+)(?:[.,](\d*))?")


@dataclass(frozen=True)
class ImportedRuns:
    """Labels coded as `code_labels` does."""

    samples: list[str]
    labels: dict[str, dict[int, Ints]]
    """For each method and k, runs x samples."""
    notes: list[Note]


def read_runs(
    path: Path,
    samples: Sequence[str] | None = None,
    *,
    encoding: str | None = None,
    exclude_samples: Collection[str] = (),
    unassigned: Collection[str] = (),
) -> ImportedRuns:
    """Read a row for each run and k. Its columns are arranged as `samples`, by name, if given."""
    table = read_table(InputFile(path, "input.runs", encoding))
    keys, columns = _columns(table)
    notes = list(table.notes)
    # The matrix's samples have lost their folders too.
    short = dict(zip(columns, without_folders(dict(enumerate(columns))).values(), strict=True))
    if samples is None or columns.keys().isdisjoint(samples):
        columns = {short[name]: place for name, place in columns.items()}
        exclude_samples = [short.get(name, name) for name in exclude_samples]
    if samples is None:
        if unknown := [name for name in exclude_samples if name not in columns]:
            raise CoassignError(f"input.exclude_samples: input.runs has no {some(unknown)}.")
        samples = [name for name in columns if name not in exclude_samples]
    if len(samples) < 2:
        raise CoassignError(f"{table.source} needs columns for at least two samples.")
    absent = [name for name in samples if name not in columns]
    if spare := sorted(columns.keys() - {*samples, *exclude_samples}):
        raise CoassignError(
            f"{table.source} has columns for {some(spare)}, which the matrix lacks. "
            f"{explain(absent, spare)}Besides method, run and k, every column must be a sample."
        )
    if absent:
        notes.append(say.runs_lack_samples(absent))

    found: dict[str, dict[int, dict[str, Ints]]] = {}
    for row in table.rows:
        cells, where = row.cells(), f"{table.source}, line {row.line}"
        method = cells[keys["method"]] if "method" in keys else DEFAULT_METHOD
        run, k = cells[keys["run"]], cells[keys["k"]].removesuffix(".0")
        if not (method and k.isdecimal() and int(k) > 0):
            fault = f"k is {k!r}, not a whole number from 1" if method else "the method is empty"
            raise CoassignError(f"{where}: {fault}.")
        runs = found.setdefault(method, {}).setdefault(int(k), {})
        if run in runs:
            raise CoassignError(
                f"{where} repeats run {run!r} at k = {k}. Keep one row for each run and k, or add "
                "a column `method` that tells them apart."
            )
        written = [cells[columns[name]] if name in columns else None for name in samples]
        runs[run] = code_labels(written, unassigned, where)[0]
    labels = {
        method: {k: np.array(list(runs.values())) for k, runs in sorted(by_k.items())}
        for method, by_k in found.items()
    }
    counted = ((runs.max(axis=1), k) for by_k in labels.values() for k, runs in by_k.items())
    if over := sum(int(np.sum(clusters > k)) for clusters, k in counted):
        notes.append(say.runs_exceed_k(over))
    return ImportedRuns(list(samples), labels, notes)


def code_labels(
    written: Sequence[str | None], unassigned: Collection[str], where: str
) -> tuple[Ints, list[str]]:
    """Number the clusters from 1 as they appear, and give their names in that order.

    A missing label is -1; a negative one, or one listed as unassigned, is -2.
    """
    distinct = set(filter(None, written))
    # scanpy calls the parts of its cluster 3 "3,0" and "3,1".
    is_divided = any(f"{label[:-1]}1" in distinct for label in distinct if label.endswith(",0"))
    parts = _subclusters(distinct)

    def meant(label: str | None) -> int | float | str | None:
        is_part = label in parts or (is_divided and label and "," in label)
        return label if is_part else _meaning(label)

    noise, codes = set(map(meant, unassigned)), {}
    clusters: dict[int | str, tuple[int, str]] = {}
    for label in dict.fromkeys(written):
        if isinstance(meaning := meant(label), float):
            raise CoassignError(f"{where}: the label {label!r} is a fraction, not a cluster.")
        if label is None or meaning is None:
            codes[label] = _ABSENT
        elif meaning in noise or (isinstance(meaning, int) and meaning < 0):
            codes[label] = _UNASSIGNED
        else:
            codes[label] = clusters.setdefault(meaning, (len(clusters) + 1, label))[0]
    kind = np.int8 if len(clusters) < 128 else np.int32
    return np.array([codes[label] for label in written], kind), [n for _, n in clusters.values()]


def _subclusters(labels: set[str]) -> set[str]:
    """Give the fractions, if all count up within their cluster as "3.1" and "3.2" do."""
    fractions = {label for label in labels if isinstance(_meaning(label), float)}
    count_up = all(
        whole.isdecimal() and (part == "1" or f"{whole}.{int(part) - 1}" in fractions)
        for whole, _, part in (label.partition(".") for label in fractions)
    )
    return fractions if count_up else set()


def _meaning(label: str | None) -> int | float | str | None:
    """pandas writes 1 as 1.0 in a column that has a missing value."""
    if label is None or label.casefold() in MISSING:
        return None
    if number := _NUMBER.fullmatch(label):
        return float(label.replace(",", ".")) if int(number[2] or 0) else int(number[1])
    return label.casefold()


def _columns(table: Table) -> tuple[dict[str, int], dict[str, int]]:
    """The places of the key columns, and of the samples."""
    keys: dict[str, int] = {}
    samples: dict[str, int] = {}
    empty = table.empty_columns()
    for place, name in enumerate(table.header):
        # R and pandas write row numbers first, under no name.
        if place in empty or (place == 0 and not name):
            continue
        if name.casefold() in _KEYS and name.casefold() not in keys:
            keys[name.casefold()] = place
        elif not name or samples.setdefault(name, place) != place:
            fault = f"repeats the name {name!r}" if name else "has no name"
            raise CoassignError(f"{table.source}: column {place + 1} {fault}.")
    if not {"run", "k"} <= keys.keys():
        raise CoassignError(
            f"{table.source} begins with the columns {some(table.header)}. It needs `run`, `k`, "
            "optionally `method`, and a column of labels for each sample."
        )
    return keys, samples
