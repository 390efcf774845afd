"""Open the results of a run."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from coassign.arrays import Row
from coassign.errors import CoassignError, calling
from coassign.notes.record import tell
from coassign.report.notebook import as_html
from coassign.store.results import StoredResults, compared, inherited, origin_of

if TYPE_CHECKING:
    from anndata import AnnData
    from matplotlib.figure import Figure

    from coassign.study.cohort import NewCohort
    from coassign.transfer.assignment import Assignment

_ARGUMENTS = {
    "input.sample_sheet": "`sheet`",
    "input.covariates": "`covariates`",
    "features.sheet": "`features`",
    "features.symbol": "`symbol`",
    "--center": "center=True",
    "--standardize": "standardize=True",
}


class Results(StoredResults):
    """What a run stored, as `load` opens it. Files are read when first needed.

    Attributes
    ----------
    provenance : dict
        The content of provenance.json.
    matrix : DataFrame
        The preprocessed samples x features, whose rows give the order of every array.
    units, design : ndarray or None
        The replicates, and the model matrix that was adjusted for.
    """

    def assign(
        self, new: "pd.DataFrame | AnnData", sheet: pd.DataFrame | None = None, **options: Any
    ) -> pd.DataFrame:
        """Give new samples the verdict's clusters, and test nothing.

        Parameters
        ----------
        new, sheet, **options
            As in `validate`.

        Returns
        -------
        DataFrame
            assigned.tsv, indexed by sample.
        """
        with calling(_ARGUMENTS):
            return _frame(list(self._assigned(new, sheet, **options)[0].rows())).set_index("sample")

    def validate(
        self,
        new: "pd.DataFrame | AnnData",
        sheet: pd.DataFrame | None = None,
        *,
        features: Any = None,
        symbol: str | None = None,
        covariates: Sequence[str] = (),
        center: bool = False,
        standardize: bool = False,
        preprocess: str | Sequence[Any] | None = None,
    ) -> dict[str, pd.DataFrame]:
        """Assign a new cohort, and test whether the clusters hold in it.

        Doubts give warnings, and values of another kind than the old ones are refused.

        Parameters
        ----------
        new : DataFrame or AnnData
            Samples x features as `read_matrix` gives them, not preprocessed.
        sheet : DataFrame, optional
            A row for each sample.
        features : path, DataFrame, Series or dict, optional
            The new features' symbols, by their identifiers.
        symbol : str, optional
            The column of `features` that holds the symbols.
        covariates : list of str
            Columns of `sheet` to describe the clusters by.
        center : bool, default False
            Centre each feature within the cohort. It assumes a similar mix of subtypes.
        standardize : bool, default False
            Also scale each feature, after the cohort's own `preprocess`.
        preprocess : str or list, optional
            With `standardize`, the cohort's preset or steps. By default "auto".

        Returns
        -------
        dict of DataFrame
            The tables of ``coassign assign``, by their names.
        """
        with calling(_ARGUMENTS):
            given = features, symbol, covariates, center, standardize, preprocess
            tables = compared(self, *self._assigned(new, sheet, *given))
        return {name: _frame(rows) for name, rows in tables.items()}

    def plot(self, method: str | None = None, k: int | None = None) -> "Figure":
        """Draw the report's heat maps, without the bars of the sample sheet.

        Parameters
        ----------
        method : str, optional
            By default, the method and the k of the verdict's solution, or else the first method.
        k : int, optional
            With a k, C beside E. Without, C at every k.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from coassign.report.figures.on_demand import consensus_plot

        methods, verdict = self.provenance["resampled_methods"], self._verdict()
        if not methods:
            raise CoassignError("These results hold no resamples: the target was verdict.")
        if method is None and (solution := verdict.get("solution")):
            method, k = solution["method"], k or solution["k"]
        clustering = self._clustering(method or methods[0], k)
        return consensus_plot(clustering, self._samples, k, verdict.get("status"))

    def __repr__(self) -> str:
        methods = ", ".join(self.provenance["resampled_methods"]) or "none"
        lines = [self._title, *self._sentences(), f"Resampled methods: {methods}."]
        return "\n".join([*lines, *(f"Warning: {each}" for each in self._doubts())])

    def _repr_html_(self) -> str:
        methods = pd.DataFrame({"resampled method": self.provenance["resampled_methods"]})
        return as_html(self._title, self._sentences(), self._doubts(), methods)

    @property
    def _title(self) -> str:
        return f"Results in {self._folder.name}"

    def _sentences(self) -> list[str]:
        return [self._verdict().get("sentence", "There is no verdict.json with these results.")]

    def _doubts(self) -> list[str]:
        warnings = self._verdict().get("warnings", ())
        return [each["message"] for each in warnings if not each.get("remark")]

    def _assigned(
        self,
        new: Any,
        sheet: Any,
        features: Any = None,
        symbol: str | None = None,
        covariates: Sequence[str] = (),
        center: bool = False,
        standardize: bool = False,
        preprocess: Any = None,
    ) -> tuple["Assignment", "NewCohort"]:
        from coassign.study.cohort import new_cohort
        from coassign.study.frames import feature_table, given_reading

        origin, named = origin_of(self), [covariates] if isinstance(covariates, str) else covariates
        old = inherited(self, origin, standardize)
        cohort = new_cohort(given_reading(new, sheet), old, named, feature_table(features), symbol)
        found = origin.assign(cohort, center, standardize, preprocess)
        tell([*cohort.notes, *found.notes], stacklevel=3)
        return found, cohort


def _frame(rows: Sequence[Row]) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    return frame.astype(
        {name: "Int64" for name in frame if name.endswith("cluster") and frame[name].hasnans}
    )


def load(outdir: str | PathLike[str]) -> Results:
    """Open the results in an output folder. No code that their config named is run.

    Parameters
    ----------
    outdir : path
        Only its provenance.json and store/ are needed.

    Returns
    -------
    Results

    Examples
    --------
    >>> import coassign
    >>> results = coassign.load("results")
    >>> results.coclustering("ward", 3).C.shape
    (20, 20)
    """
    return Results(outdir)
