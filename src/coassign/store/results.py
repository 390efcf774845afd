"""Open a published output folder."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coassign.arrays import Floats, Ints, Row
from coassign.clustering.labels import Clustering
from coassign.coclustering.matrices import Coclustering, cocluster
from coassign.errors import CoassignError, unknown
from coassign.preprocess.fitted import FittedStep
from coassign.store import archives
from coassign.store.cohort_layout import OF_COLUMNS, OF_SURVIVAL
from coassign.store.datasets import STORED_SYMBOLS, read_steps
from coassign.store.files import checksum, read_json
from coassign.store.layout import (
    FORMAT_VERSION,
    PROVENANCE,
    STORED_ANSWER,
    STORED_MATRIX,
    STORED_STEPS,
    TABLE_FOLDER,
    VERDICT,
    stored_fits,
    stored_runs,
)
from coassign.store.table_layout import TABLES
from coassign.store.tables import read_table
from coassign.study.given import carried

if TYPE_CHECKING:
    from coassign.study.cohort import Inherited, NewCohort
    from coassign.transfer.assignment import Assignment
    from coassign.transfer.origin import Origin


class StoredResults:
    """What a run stored. Files are read when first needed."""

    def __init__(self, outdir: str | PathLike[str]) -> None:
        self._folder = Path(outdir).expanduser().absolute()
        self._clusterings: dict[str, Clustering] = {}
        self.provenance = _provenance(self._folder)
        """The content of provenance.json."""

    @cached_property
    def matrix(self) -> Any:
        """The preprocessed samples x features, as a DataFrame that carries `units` and `design`."""
        stored = archives.read_clustered(self._stored(STORED_MATRIX))
        frame = stored.matrix.to_frame()
        frame.attrs |= carried(stored)
        return frame

    @cached_property
    def design(self) -> Floats | None:
        """Samples x the terms that were adjusted for, as `assess` takes them, or None."""
        return archives.read_clustered(self._stored(STORED_MATRIX)).design

    @cached_property
    def units(self) -> Ints | None:
        """Each sample's unit, as `assess` takes them. None without `input.unit`."""
        return archives.read_points(self._stored(STORED_MATRIX))[1].units

    @cached_property
    def fitted_steps(self) -> list[FittedStep] | None:
        """What the preprocessing learnt from these samples. Format 1 did not keep it."""
        is_kept = self.provenance["format_version"] >= 2
        return read_steps(self._stored(STORED_STEPS)) if is_kept else None

    def runs(self, method: str, k: int) -> Ints:
        """Runs x samples. Clusters count from 1; -1 is not drawn, -2 noise, -3 a failed fit."""
        runs = self._clustering(method, k).runs
        assert runs
        return runs.counted(k).copy()

    def coclustering(self, method: str, k: int) -> Coclustering:
        """C and E, counted anew from the stored labels."""
        return cocluster(self.runs(method, k))

    def merged(self, partition: str) -> Any:
        """Give one of your partitions with its clusters merged, as a categorical Series by sample.

        Clusters that mix and are not shown to be apart share a label, such as "2 + 5".
        """
        if (name := "tables/merged_partitions.tsv") not in self.provenance["files"]:
            raise CoassignError("These results judge no partition. Name some in input.partitions.")
        table = read_table(self._stored(name).parent, "merged_partitions").set_index("sample")
        if partition not in (known := table["method"].unique()):
            raise CoassignError(f"These results: {unknown('partition', partition, known)}")
        return table.loc[table["method"] == partition, "merged"].astype("category")

    def _clustering(self, method: str, k: int | None = None) -> Clustering:
        """Give a method's labels, and refuse a k that it was not run at."""
        methods = self.provenance["resampled_methods"]
        if method not in methods:
            raise CoassignError(f"These results: {unknown('method', method, methods)}")
        if method not in self._clusterings:
            has_fits = stored_fits(method) in self.provenance["files"]
            fits = archives.read_fits(self._stored(stored_fits(method))) if has_fits else None
            runs = archives.read_runs([self._stored(stored_runs(method))])
            self._clusterings[method] = Clustering(method, fits, runs)
        found = self._clusterings[method]
        assert found.runs
        if k is not None and k not in (ks := list(found.runs.labels)):
            raise CoassignError(f"These results have no k = {k!r}. Accepted: {ks}.")
        return found

    @property
    def _samples(self) -> list[str]:
        return list(self.matrix.index)

    def _verdict(self) -> dict[str, Any]:
        """Give verdict.json as its release wrote it. It is empty if that was deleted or edited."""
        return read_json(self._folder / VERDICT) if self._is_intact(VERDICT) else {}

    def _is_intact(self, name: str) -> bool:
        path = self._folder / name
        return path.is_file() and checksum(path) == self.provenance["files"].get(name)

    def _stored(self, name: str) -> Path:
        """A later run may have replaced the files since these results were opened."""
        path = self._folder / name
        if not self._is_intact(name):
            raise CoassignError(
                f"{path} is missing, or is not the file that {PROVENANCE} listed. If the pipeline "
                "has run since, load the results again; if not, delete the file and run it again."
            )
        return path


def origin_of(results: StoredResults) -> "Origin":
    """Give what new samples need of these results, or say why none can be assigned to them."""
    from coassign.store.answers import read_answer
    from coassign.transfer.origin import Origin

    where, settings = f"The results in {results._folder}", results.provenance["settings"]
    if results.fitted_steps is None:
        raise CoassignError(
            f"{where} are in format 1, which has no fitted steps to take new samples through. "
            "Run the same config again with this version of coassign."
        )
    if STORED_ANSWER not in results.provenance["files"]:
        raise CoassignError(f"{where} have no verdict. Run with a matrix first.")
    if settings.get("cluster") == "features":
        raise CoassignError(f"{where} are clusters of features, to which no sample can belong.")
    if (answer := read_answer(results._stored(STORED_ANSWER))).clusters is None:
        raise CoassignError(
            f"{where} have no clusters, so there are none to assign. To assign to a grouping all "
            "the same, run them again with --use."
        )
    if settings["input"].get("views"):
        raise CoassignError(f"{where} join several views. Assign to a single view's results.")
    has_symbols = STORED_SYMBOLS in results.provenance["files"]
    symbols = read_json(results._stored(STORED_SYMBOLS)) if has_symbols else {}
    looks = settings["report"].get("clusters", {})
    return Origin(
        archives.read_clustered(results._stored(STORED_MATRIX)),
        answer,
        results.fitted_steps,
        {feature: {"symbol": symbol} for feature, symbol in symbols.items()},
        {int(number): look["name"] for number, look in looks.items()},
        _old_table(results, "characteristics"),
    )


def inherited(results: StoredResults, origin: "Origin", standardize: bool) -> "Inherited":
    """Give the old analysis's columns. Its batches' effects mean nothing on another scale."""
    from coassign.study.cohort import Inherited

    tests = _old_table(results, "associations")
    tested = [row["column"] for row in tests if row["role"] == "covariate"]
    adjusted = {} if standardize else origin.adjusted
    return Inherited(results.provenance["settings"]["input"], adjusted, tested)


def compared(
    results: StoredResults, found: "Assignment", new: "NewCohort"
) -> dict[str, Sequence[Row]]:
    """Give a new cohort's tables, with those of these results on the same columns."""
    from coassign.transfer.comparison import cohort_tables

    settings = results.provenance["settings"]
    references = {row["column"]: row["reference"] for row in _old_table(results, "cox")}
    tables = cohort_tables(found, new, settings["verdict"]["level"], settings["seed"], references)
    shared = {row["column"] for row in tables.get("associations", ())}
    for name in OF_COLUMNS + OF_SURVIVAL:
        if rows := tables.get(name):
            # As in the published table.
            tables[name] = [{key: row[key] for key in TABLES[name].columns.split()} for row in rows]
            old = _old_table(results, name)
            if old := [row for row in old if name in OF_SURVIVAL or row["column"] in shared]:
                tables[f"old_{name}"] = old
    return tables


def _old_table(results: StoredResults, name: str) -> list[Row]:
    """Give a published table's rows. There are none if it was deleted or edited."""
    if not results._is_intact(f"{TABLE_FOLDER}/{name}.tsv"):
        return []
    table = read_table(results._folder / TABLE_FOLDER, name)
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _provenance(folder: Path) -> dict[str, Any]:
    try:
        provenance = read_json(folder / PROVENANCE)
        version = int(provenance["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        raise CoassignError(
            f"{folder} holds no finished results: a run writes {PROVENANCE} last, and it is "
            "missing or unreadable."
        ) from None
    if version > FORMAT_VERSION:
        raise CoassignError(
            f"{folder} is in format {version}, and this coassign reads up to {FORMAT_VERSION}. "
            "Upgrade coassign."
        )
    return provenance
