"""Read a matrix, test known factors on it, and count labels that were made elsewhere."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from coassign.api.arguments import Data
from coassign.coclustering import matrices
from coassign.inputs.oddities import oddities
from coassign.inputs.reading import read_samples
from coassign.inputs.sparse import dense
from coassign.notes.record import tell
from coassign.settings.parse import parsed
from coassign.settings.study import Long

if TYPE_CHECKING:
    from pandas import DataFrame


def read_matrix(
    path: str | PathLike[str],
    samples_in: Literal["columns", "rows"] | None = None,
    *,
    encoding: str | None = None,
    sample_columns: str | None = None,
    layer: str | None = None,
    feature_id: str | None = None,
    long: Mapping[str, str | Sequence[str]] | None = None,
    exclude_samples: Sequence[str] = (),
    missing: Sequence[str | float] = (),
) -> "DataFrame":
    """Read a matrix in any layout that the pipeline takes.

    Whatever is dropped or assumed goes to the logger ``coassign``, which prints it by default.
    What is odd gives a warning, and a file that could be misread raises `CoassignError`.

    Parameters
    ----------
    path : path
        A file, or a folder with a file for each sample.
    samples_in : {"columns", "rows"}, optional
        By default the columns, unless the header shows otherwise. A layout that fixes its own
        orientation ignores it.
    encoding : str, optional
        If it is not UTF-8, UTF-16 or Windows-1252.
    sample_columns : str, optional
        A regular expression for the whole name of each sample's column, whose first group names
        the sample.
    layer : str, optional
        Chooses a layer, worksheet, column family, strand or rank.
    feature_id : str, optional
        The column that names the features.
    long : mapping, optional
        The columns ``sample``, ``feature`` and ``value`` of a long table.
    exclude_samples : list of str
        Samples to leave out.
    missing : list
        Further codes for a missing value, such as -999 or "ND".

    Returns
    -------
    DataFrame
        Samples x features. Names stay text, and missing values are NaN.

    Examples
    --------
    >>> import coassign
    >>> coassign.read_matrix("matrix.tsv").shape
    (20, 6)
    """
    excluded = [exclude_samples] if isinstance(exclude_samples, str) else exclude_samples
    codes = [missing] if isinstance(missing, str | int | float) else missing
    reading = read_samples(
        Path(path),
        samples_in=samples_in,
        encoding=encoding,
        sample_columns=sample_columns,
        layer=layer,
        feature_id=feature_id,
        long=parsed(Long, long) if long else None,
        exclude_samples=excluded,
        missing=list(map(str, codes)),
    )
    notes = [*reading.notes, *(odd for odd, _ in oddities(reading.matrix))]
    # The usual orientation is no news.
    tell((each for each in notes if each.name != "orientation_assumed"), stacklevel=2)
    return dense(reading.matrix).to_frame()


def factors(
    X: Data,
    sheet: "DataFrame | str | Sequence[str]",
    *,
    unit: ArrayLike | None = None,
    preprocess: str | Sequence[Any] | None = None,
    pairs: bool = False,
    layer: str | None = None,
) -> "DataFrame":
    """Test each column of a sample sheet against the data, given the other columns.

    Parameters
    ----------
    X : array, DataFrame or AnnData
        Samples x features.
    sheet : DataFrame
        If `X` names its samples, the sheet's index or one of its columns must hold those names.
        Its columns are typed as those of ``input.classes`` are, and a categorical one always
        holds groups. Beside an AnnData, it may name columns of ``obs``.
    unit : str or array-like, optional
        Marks replicates: a column's name, a Series with the index of `X` or of `sheet`, or an
        array in the order of `X`.
    preprocess, layer
        As in `assess`.
    pairs : bool, default False
        Compare every two groups.

    Returns
    -------
    DataFrame
        factors.tsv, or with `pairs` factor_pairs.tsv.

    Examples
    --------
    >>> import numpy as np, pandas as pd, coassign
    >>> X = np.random.default_rng(0).normal(size=(20, 5)) + 9 * np.eye(2, 5).repeat(10, axis=0)
    >>> table = coassign.factors(X, pd.DataFrame({"group": ["a"] * 10 + ["b"] * 10}))
    >>> bool(table["p_value"].item() < 0.01)
    True
    """
    from coassign.study.frames import factor_table

    return factor_table(X, sheet, unit, preprocess, pairs, layer)


def cocluster(labels: ArrayLike) -> matrices.Coclustering:
    """Count how often each pair of samples is clustered together.

    Parameters
    ----------
    labels : array-like of shape (runs, samples)
        Whole numbers, which need not match between runs. A negative or missing label means that
        the sample was not eligible in that run; 0 is an ordinary label. Runs that are Series are
        matched by name, in the order of the first.

    Returns
    -------
    Coclustering
        With the arrays `C`, `E` and `together`, and the method `pac`.

    Examples
    --------
    >>> import coassign
    >>> coassign.cocluster([[0, 0, 1], [5, -1, 5]]).C[0]
    array([1. , 1. , 0.5])
    """
    return matrices.cocluster(labels)
