"""A caller's DataFrames as sheets, and the test of the known factors on them."""

from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from coassign.errors import CoassignError, count, some, unknown
from coassign.inputs.columns import Column, JoinedSheet
from coassign.inputs.files import InputFile
from coassign.inputs.reading import Reading
from coassign.inputs.rows import typed_rows
from coassign.inputs.tables import Table, read_table
from coassign.notes.record import tell
from coassign.settings.models import Arguments
from coassign.settings.parse import parsed
from coassign.study.batches import about_depth
from coassign.study.by_name import counts_rows, in_order_of, sheet_rows
from coassign.study.factors import COLUMNS, PAIR_COLUMNS, Factors
from coassign.study.given import (
    as_matrix,
    given_clustered,
    given_prepared,
    given_values,
    index_of,
    is_anndata,
)

_SHARES = "r2 p_value q_value smallest_p r2_alone recognised spread_p spread_ratio"


def factor_table(
    X: Any, sheet: Any, unit: Any, preprocess: Any, pairs: bool, layer: str | None
) -> Any:
    """Give factors.tsv, or with `pairs` factor_pairs.tsv, for a caller's matrix and sheet."""
    import pandas as pd

    if is_anndata(X) and isinstance(sheet, str | list | tuple):
        named = [sheet] if isinstance(sheet, str) else list(sheet)
        if absent := [name for name in named if name not in X.obs]:
            raise CoassignError(f"sheet: {unknown('column', absent[0], map(str, X.obs))}")
        sheet = X.obs[named]
    sheet, names = pd.DataFrame(sheet), index_of(X)
    unit, sheet = _beside(sheet, unit, names), _matched(sheet, names)
    if isinstance(unit, str) and (unit in sheet or not is_anndata(X)):
        if unit not in sheet:
            raise CoassignError(f"unit: sheet has no column {unit!r}. It has {some(sheet, 40)}.")
        unit, sheet = sheet[unit].tolist(), sheet.drop(columns=unit)
    recipe = (
        preprocess
        and parsed(Arguments, {"seed": 1, "verdict": {}, "preprocess": preprocess}).preprocess
    )
    with threadpool_limits(1):
        prepared = given_prepared(given_values(X, layer), recipe)
        tell(prepared.notes, stacklevel=3)
        data, columns = given_clustered(prepared.matrix, X, unit, None), _typed(sheet)
        if len(sheet) != len(data.matrix.samples):
            samples = count(len(data.matrix.samples), "sample")
            raise CoassignError(f"sheet has {count(len(sheet), 'row')}, but X has {samples}.")
        tell(about_depth(columns, prepared.sample_measures, data.units), stacklevel=3)
        removed = [] if data.design is None else enumerate(data.design.T)
        tests = Factors(data, columns, [Column.of_amounts(f"design[{j}]", x) for j, x in removed])
        rows = tests.rows(dict.fromkeys(each.name for each in columns))
        found = list(tests.pairs(rows)) if pairs else rows
    table = pd.DataFrame(found, columns=(PAIR_COLUMNS if pairs else COLUMNS).split())
    # A column that is missing throughout must still be one of numbers.
    return table.astype({name: float for name in _SHARES.split() if name in table})


def given_reading(new: Any, sheet: Any) -> Reading:
    """Take a caller's new samples, and any DataFrame that has a row for each."""
    import pandas as pd

    if not (isinstance(new, pd.DataFrame) or is_anndata(new)):
        raise CoassignError("assign takes a DataFrame or an AnnData, whose features have names.")
    if sheet is None:
        return Reading(as_matrix(new))
    sheet = _matched(sheet, index_of(new)) if isinstance(sheet, pd.DataFrame) else ()
    if len(sheet) != len(new):
        raise CoassignError("sheet must be a DataFrame with a row for each sample.")
    joined = JoinedSheet(_table(sheet, "sheet"), list(range(len(sheet))))
    return Reading(as_matrix(new), joined, is_listed=True)


def feature_table(features: Any) -> Table | None:
    """Take a feature sheet's path, a DataFrame, or the symbols by their identifiers."""
    import pandas as pd

    if features is None:
        return None
    if isinstance(features, str | PathLike):
        return read_table(InputFile(Path(features), "features"))
    if not isinstance(features, pd.DataFrame):
        features = pd.Series(features).to_frame("symbol")
    is_numbered = isinstance(features.index, pd.RangeIndex) or features.index.name in features
    return _table(features.reset_index(drop=is_numbered), "features")


def _matched(sheet: Any, samples: Any) -> Any:
    """Put the sheet's rows in this Index's order, without the columns that only name them."""
    rows, naming = sheet_rows(sheet, samples)
    return sheet.drop(columns=naming).iloc[rows]


def _beside(sheet: Any, unit: Any, samples: Any) -> Any:
    """Put a Series that has the sheet's index in the samples' order, as the sheet itself is."""
    import pandas as pd

    if not isinstance(unit, pd.Series) or unit.index.equals(samples):
        return unit
    if not unit.index.equals(sheet.index):
        if samples is not None and not counts_rows(samples):
            return unit
        unit = in_order_of(sheet.index, unit, "unit")
    if len(unit) != len(sheet):
        return unit
    return unit.iloc[sheet_rows(sheet, samples)[0]].to_numpy()


def _table(frame: Any, argument: str) -> Table:
    names = list(map(str, frame.columns))
    if not names or len(set(names)) < len(names):
        raise CoassignError(f"{argument} needs at least one column, and a different name for each.")
    cells = frame.astype(object).where(frame.notna(), "NA").to_numpy().tolist()
    return Table(argument, typed_rows(cells), [], is_exact=True, header=names, header_line=0)


def _typed(sheet: Any) -> list[Column]:
    joined, columns = JoinedSheet(_table(sheet, "sheet"), list(range(len(sheet)))), []
    for name, dtype in zip(joined.table.header, sheet.dtypes, strict=True):
        is_groups = dtype.name == "category"
        column, notes = joined.typed(name, {"input.classes": "categorical" if is_groups else None})
        columns.append(column)
        tell((note for note in notes if note.name != "missing"), stacklevel=4)
    return columns
