"""Arrays on disk: NumPy's .npz, with a JSON header and a checksum. Nothing is pickled."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from coassign.arrays import Clustered, Floats, Ints, Matrix
from coassign.clustering.given_distances import points_for
from coassign.clustering.labels import Fits, Runs
from coassign.clustering.points import Points
from coassign.errors import CoassignError
from coassign.hashing import content_hash, matrix_content
from coassign.settings.procedure import Clusterer
from coassign.store.files import as_json, atomic
from coassign.validation.null_scores import NullScores

_Shard = tuple[Any, dict[str, Any], Path]


def write_matrix(
    path: Path,
    matrix: Matrix,
    units: Ints | None = None,
    design: Floats | None = None,
    views: Sequence[int] = (),
) -> None:
    """Uncompressed: measured values hardly compress, and every job reads this file."""
    write_archive(path, *matrix_content(matrix, units, design, views), compress=False)


def read_matrix(path: Path) -> Matrix:
    """Without the units, which `read_points` gives."""
    header, arrays = read_archive(path)
    return Matrix(arrays["values"], header["samples"], header["features"])


def read_points(path: Path, clusterer: Clusterer | None = None) -> tuple[list[str], Points]:
    """The samples' names, and the samples as a clusterer sees them."""
    data = read_clustered(path)
    return data.matrix.samples, points_for(data, clusterer)


def read_clustered(path: Path) -> Clustered:
    header, arrays = read_archive(path)
    units = np.array(header["units"]) if "units" in header else None
    matrix = Matrix(arrays["values"], header["samples"], header["features"])
    return Clustered(matrix, units, arrays.get("design"), header.get("views", ()))


def write_fits(path: Path, fits: Fits) -> None:
    """An array for each k, and in the header why any k failed."""
    write_archive(path, {"failures": fits.failures}, _named_by_k(fits.labels))


def read_fits(path: Path) -> Fits:
    header, arrays = read_archive(path)
    return Fits(_by_k(arrays, "k"), _by_k(header["failures"]))


def write_runs(path: Path, runs: Runs, first: int = 0, fits: Fits | None = None) -> None:
    """Store runs. `first` is the number of the first, by which shards are joined.

    The first shard also holds the `fits` to all samples.
    """
    header = {"first": first, "failures": runs.failures, "count_predicted": runs.count_predicted}
    arrays = _named_by_k(runs.labels) | _named_by_k(runs.predicted, "predicted_k")
    if fits:
        header["fit_failures"] = fits.failures
        arrays |= _named_by_k(fits.labels, "fit_k")
    write_archive(path, header, arrays)


def read_shards(paths: Sequence[Path]) -> tuple[Fits, Runs]:
    """Give the fits to all samples and the joined runs, from shards in any order."""
    shards = _in_sequence(map(_shard, paths))
    header, arrays = shards[0]
    fits = Fits(_by_k(arrays, "fit_k"), _by_k(header.get("fit_failures", {})))
    return fits, Runs.joined([_runs_in(*shard) for shard in shards])


def read_runs(paths: Sequence[Path]) -> Runs:
    """Join shards, given in any order."""
    return Runs.joined([_runs_in(*shard) for shard in _in_sequence(map(_shard, paths))])


def _runs_in(header: Any, arrays: Mapping[str, Any]) -> Runs:
    labels, predicted = _by_k(arrays, "k"), _by_k(arrays, "predicted_k")
    return Runs(labels, _by_k(header["failures"]), predicted, header["count_predicted"])


def write_null_scores(path: Path, scores: Mapping[str, NullScores], model: str, first: int) -> None:
    """Store each trial's scores under its digest. `first` is the number of the first data set."""
    reasons = {trial: own.reasons for trial, own in scores.items()}
    arrays = {f"values_{trial}": own.values for trial, own in scores.items()}
    arrays |= {f"totals_{trial}": own.totals for trial, own in scores.items()}
    write_archive(path, {"first": first, "model": model, "reasons": reasons}, arrays)


def read_null_scores(paths: Sequence[Path], trial: str) -> dict[str, NullScores]:
    """Join, for each model, what the shards have of the trial with this digest."""
    by_model: dict[str, list[_Shard]] = {}
    for header, arrays, path in map(_shard, paths):
        by_model.setdefault(header["model"], []).append((header, arrays, path))
    return {
        model: NullScores.joined([_null_scores_in(*shard)[trial] for shard in _in_sequence(shards)])
        for model, shards in by_model.items()
    }


def null_scores_among(paths: Iterable[Path]) -> dict[str, NullScores]:
    """Give what these shards of one block have of each trial. A damaged one has nothing."""
    found: dict[str, NullScores] = {}
    for path in paths:
        with suppress(CoassignError, OSError):
            found |= _null_scores_in(*read_archive(path))
    return found


def _null_scores_in(header: Any, arrays: Mapping[str, Any]) -> dict[str, NullScores]:
    return {
        trial: NullScores(arrays[f"values_{trial}"], reasons, arrays[f"totals_{trial}"])
        for trial, reasons in header["reasons"].items()
    }


def write_block(path: Path, values: Floats, first: int) -> None:
    """A row for each null data set, from the one numbered `first`."""
    write_archive(path, {"first": first}, {"values": values})


def read_blocks(paths: Sequence[Path]) -> Floats:
    """Join shards, given in any order."""
    return np.concatenate([arrays["values"] for _, arrays in _in_sequence(map(_shard, paths))])


def _named_by_k(labels: Mapping[int, Any], prefix: str = "k") -> dict[str, Any]:
    return {f"{prefix}{k}": array for k, array in labels.items()}


def _by_k(named: Mapping[str, Any], prefix: str = "") -> dict[int, Any]:
    return {
        int(name.removeprefix(prefix)): named[name] for name in named if name.startswith(prefix)
    }


def _shard(path: Path) -> _Shard:
    return *read_archive(path), path


def _in_sequence(shards: Iterable[_Shard]) -> list[tuple[Any, dict[str, Any]]]:
    """Sort shards, and make sure that nothing is counted twice or left out between them."""
    blocks = sorted(shards, key=lambda shard: shard[0]["first"])
    expected = 0
    for header, arrays, path in blocks:
        if arrays and header["first"] != expected:
            raise CoassignError(
                f"{path} starts at {header['first']}, but the shards before it end at {expected}. "
                "Delete its folder and run again."
            )
        expected += len(next(iter(arrays.values()), ()))
    return [(header, arrays) for header, arrays, _ in blocks]


def write_record(path: Path, content: Any) -> None:
    """Store anything that JSON can hold, as an archive without arrays."""
    write_archive(path, as_json(content), {})


def read_record(path: Path) -> Any:
    """Give the content that `write_record` stored."""
    return read_archive(path)[0]


def write_archive(
    path: Path, header: Any, arrays: Mapping[str, Any], compress: bool = True
) -> None:
    """The same content always gives the same bytes."""
    text = json.dumps(header)
    members = {"header": text.encode(), "sha256": content_hash(text, arrays), **arrays}
    method = ZIP_DEFLATED if compress else ZIP_STORED
    # NumPy's own level of compression takes longer than counting the labels does.
    with atomic(path) as draft, ZipFile(draft, "w", method, compresslevel=1) as archive:
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_archive(path: Path) -> tuple[Any, dict[str, Any]]:
    """The header and the arrays, once they have passed their checksum."""
    try:
        with path.open("rb") as file:
            arrays = dict(np.load(file))
        text, stated = arrays.pop("header").item().decode(), str(arrays.pop("sha256"))
        if stated == content_hash(text, arrays):
            return json.loads(text), arrays
    except (BadZipFile, EOFError, KeyError, ValueError, zlib.error):
        pass
    raise CoassignError(f"{path} is damaged: it fails its checksum. Delete it and run again.")
