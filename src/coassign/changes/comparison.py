"""All that differs between two published results, as `coassign compare` prints it."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from coassign.changes.answers import AnswerChange, PublishedAnswer, regrouping
from coassign.changes.matching import UNCLUSTERED, Clusters, Matching, in_order
from coassign.errors import CoassignError
from coassign.store import archives
from coassign.store.files import checksum
from coassign.store.layout import PROVENANCE, STORED_MATRIX, VERDICT, stored_fits, stored_runs
from coassign.store.results import StoredResults

_STATED = {"target", "settings", "inputs", "preprocessing", "software", "files"}
Solution = tuple[Clusters, Any]
"""One method's fit at one k, and the labels of its runs."""


class _Compared:
    def __init__(self, folder: Path) -> None:
        self.folder, self.provenance = folder.expanduser(), StoredResults(folder).provenance
        if lacking := sorted(_STATED - self.provenance.keys()):
            raise CoassignError(f"{folder / PROVENANCE} is damaged: it lacks {lacking[0]!r}.")
        self.answer = None
        if VERDICT in self.provenance["files"]:
            self.answer = PublishedAnswer.read(self._file, self.provenance["settings"])

    def solutions(self) -> dict[str, Solution]:
        """Give each method's labels at each k. Imported runs have no fit."""
        samples, found = archives.read_matrix(self._file(STORED_MATRIX)).samples, {}
        by_name = np.argsort(samples)
        for method in self.provenance["resampled_methods"]:
            runs, name = archives.read_runs([self._file(stored_runs(method))]), stored_fits(method)
            has_fits = name in self.provenance["files"]
            fits = archives.read_fits(self._file(name)).labels if has_fits else {}
            for k in runs.labels:
                fit = fits.get(k, np.zeros(len(samples), int)).tolist()
                numbers = [str(number) if number > 0 else UNCLUSTERED for number in fit]
                clusters = Clusters(dict(zip(samples, numbers, strict=True)))
                found[f"{method}, k = {k}"] = clusters, runs.counted(k)[:, by_name]
        return found

    def _file(self, name: str) -> Path:
        path = self.folder / name
        if not path.is_file() or checksum(path) != self.provenance["files"].get(name):
            raise CoassignError(
                f"{path} is missing, or is not the file that {PROVENANCE} lists. Compare the "
                "results as they were written."
            )
        return path


def compare_results(old_folder: Path, new_folder: Path) -> tuple[list[str], bool]:
    """Give the lines that say what differs, and whether the answer is the same.

    Where neither result has a verdict, the answer is every method's clusters and resamples.
    """
    old, new = _Compared(old_folder), _Compared(new_folder)
    before, after = old.provenance, new.provenance
    parts = {
        "Settings": [
            *_differences(_settings(before), _settings(after)),
            *_of_both(_methods(before), _methods(after)),
        ],
        "Inputs": list(_differences(_inputs(before), _inputs(after))),
        # Early formats state fewer libraries.
        "Versions": list(_of_both(_versions(before), _versions(after))),
    }
    if old.answer or new.answer:
        parts["Verdicts"] = [*_verdict("Old", old.answer), *_verdict("New", new.answer)]
    if old.answer and new.answer:
        change = AnswerChange(old.answer, new.answer)
        is_same, sentences = change.is_same, change.sentences()
        parts |= _memberships(change.matching, f"{new.answer.noun}s")
    elif old.answer or new.answer:
        is_same, sentences = False, ["Only one of the results has a verdict."]
    else:
        parts["Methods"] = list(_solution_differences(old.solutions(), new.solutions()))
        is_same = not parts["Methods"]
        sentences = ["Neither result has a verdict, so their methods' labels were compared."]
    lines = [
        " ".join(["The answer is the same." if is_same else "The answer differs.", *sentences])
    ]
    for title, part in parts.items():
        lines += ["", title, *(f"  {line}" for line in part)] if part else []
    return lines, is_same


def _settings(provenance: Mapping[str, Any]) -> dict[str, Any]:
    settings = {key: value for key, value in provenance["settings"].items() if key != "outdir"}
    settings["methods"] = [method["name"] for method in settings["methods"]]
    settings["preprocessing as applied"] = provenance["preprocessing"]["steps"]
    return {"target": provenance["target"], **settings}


def _methods(provenance: Mapping[str, Any]) -> dict[str, Any]:
    return {f"methods.{method['name']}": method for method in provenance["settings"]["methods"]}


def _inputs(provenance: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: f"{Path(file['path']).name} (SHA-256 {file['sha256'][:12]})"
        for key, file in provenance["inputs"].items()
    }


def _versions(provenance: Mapping[str, Any]) -> dict[str, Any]:
    environment = provenance.get("environment", {})
    build = {key: environment[key] for key in ("commit", "platform") if environment.get(key)}
    software = provenance["software"] | environment.get("versions", {})
    return {"stored format": provenance["format_version"], **software, **build}


def _of_both(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    shared = [key for key in old if key in new]
    return _differences({key: old[key] for key in shared}, {key: new[key] for key in shared})


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    return (f"{key}: {before} -> {after}" for key, before, after in changed_values(old, new))


def changed_values(
    old: Mapping[str, Any], new: Mapping[str, Any], within: str = ""
) -> Iterator[tuple[str, str, str]]:
    """Give each dotted key whose value differs, with its old and new values as text.

    An empty value counts as an absent one, since most settings of a new version are empty.
    """
    for key in {**old, **new}:
        before, after = (None if side.get(key) in (None, []) else side[key] for side in (old, new))
        if isinstance(before, dict | None) and isinstance(after, dict | None):
            yield from changed_values(before or {}, after or {}, f"{within}{key}.")
        elif before != after:
            yield f"{within}{key}", _shown(before), _shown(after)


def _shown(value: Any) -> str:
    if value is None:
        return "(none)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _verdict(side: str, answer: PublishedAnswer | None) -> Iterator[str]:
    yield f"{side}: {answer.verdict['sentence'] if answer else 'none'}"
    for warning in answer.verdict["warnings"] if answer else ():
        if not warning.get("remark"):
            yield f"     Warning: {warning['message']}"


def _memberships(matching: Matching, plural: str) -> dict[str, list[str]]:
    by_move: dict[tuple[str, str], list[str]] = {}
    for sample, move in matching.moved.items():
        by_move.setdefault(move, []).append(sample)
    moves = [
        f"from old {before} to new {after}: {_quoted(by_move[before, after])}"
        for before in in_order({before for before, _ in by_move})
        for after in in_order(after for each, after in by_move if each == before)
    ]
    return {
        f"Old clusters in rows against new ones, by their shared {plural}": _table(matching),
        f"The {plural} that moved": moves,
        "Only in the old result": [_quoted(matching.removed)] * bool(matching.removed),
        "Only in the new result": [_quoted(matching.added)] * bool(matching.added),
    }


def _quoted(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _table(matching: Matching) -> list[str]:
    """Matched clusters are starred, and the columns follow the rows that they are matched to."""
    if not (matching.shared and (matching.old.numbers or matching.new.numbers)):
        return []
    rows, columns = (in_order(set(side)) for side in zip(*matching.counts, strict=True))
    columns = list(dict.fromkeys([*(after for _, after in matching.matches), *columns]))

    def heading(number: str, of: Clusters) -> str:
        return number if of.numbers else "all"

    def cell(pair: tuple[str, str]) -> str:
        return f"{matching.counts[pair]}{'*' if pair in matching.matches else ' '}"

    cells = [["", *(f"{heading(after, matching.new)} " for after in columns)]]
    cells += [[heading(row, matching.old), *(cell((row, c)) for c in columns)] for row in rows]
    width = 2 + max(len(text) for row in cells for text in row)
    lines = ["".join(text.rjust(width) for text in row).rstrip() for row in cells]
    return lines + ["* One of the two holds most of the other."] * bool(matching.matches)


def _solution_differences(
    old: Mapping[str, Solution], new: Mapping[str, Solution]
) -> Iterator[str]:
    for name in {**old, **new}:
        if name not in old or name not in new:
            yield f"{name}: only in the {'old' if name in old else 'new'} result."
            continue
        (old_fit, old_runs), (new_fit, new_runs) = old[name], new[name]
        said = []
        if not (matching := Matching(old_fit, new_fit)).is_same:
            said = list(regrouping(matching, "sample")) or ["Only one of the fits has clusters."]
        if not np.array_equal(old_runs, new_runs):
            said.append("The resamples' labels, from which C and E are counted, differ.")
        if said:
            yield " ".join([f"{name}:", *said])
