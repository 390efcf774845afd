"""Match the rows of a caller's Series and DataFrames to the samples, by name."""

from collections import Counter
from typing import Any

from coassign.errors import CoassignError, some


def in_order_of(samples: Any, given: Any, argument: str) -> Any:
    """Put a Series or DataFrame in the order of this Index, or refuse it.

    Anything else has no names, and is returned as it is. So is anything beside unnamed samples.
    """
    import pandas as pd

    if samples is None or not isinstance(given, pd.Series | pd.DataFrame):
        return given
    if given.index.equals(samples):
        return given
    names, index = as_texts(samples), as_texts(given.index)
    rows = places(names, index)
    if counts_rows(samples):
        return given if rows is None or len(given) != len(samples) else given.iloc[rows]
    # Row numbers can pass for the names of samples that are numbered.
    if counts_rows(given.index) and names != index:
        fault = "its index only counts the rows"
    elif rows is None:
        fault = f"its index {index_fault(names, index)}"
    else:
        return given.iloc[rows]
    raise CoassignError(
        f"{argument} is matched to the samples by name, but {fault}. Index it by the samples' "
        f"names, or pass {argument}.to_numpy() if it is in their order already."
    )


def sheet_rows(sheet: Any, samples: Any) -> tuple[list[int], list[Any]]:
    """Give each sample's row in a sheet, and the columns that only name the samples.

    The names may stand in the index or in a column. Only unnamed samples are taken by position.
    """
    as_they_are = list(range(len(sheet)))
    if samples is None or sheet.index.equals(samples):
        return as_they_are, []
    names, index = as_texts(samples), as_texts(sheet.index)
    by_index = places(names, index)
    if counts_rows(samples):
        return by_index or as_they_are, []
    # Row numbers can pass for names, so a column that holds the names must agree with them.
    if by_index is not None and set(index) != set(map(str, as_they_are)):
        return by_index, []
    found = {name: at for name, cells in sheet.items() if (at := places(names, as_texts(cells)))}
    orders = [*found.values(), *filter(None, [by_index])]
    if not orders:
        raise CoassignError(
            f"sheet must have a row for each sample of X, but its index {index_fault(names, index)}"
            ", and no column names each sample once. If the rows are in the same order, set "
            "sheet.index = X.index."
        )
    if any(each != orders[0] for each in orders):
        raise CoassignError(
            f"The samples of X match the rows of sheet in more than one way. Make the column that "
            f"names them its index: {some(found)} could be it."
        )
    return orders[0], list(found)


def counts_rows(index: Any) -> bool:
    """Tell whether an Index is the 0, 1, 2, ... that pandas gives to rows without names."""
    import pandas as pd

    return bool(index.equals(pd.RangeIndex(len(index))))


def as_texts(names: Any) -> list[str]:
    """Give names as text, so that 101, 101.0 and "101" are one name."""
    return [str(int(x) if isinstance(x, float) and x.is_integer() else x) for x in names]


def places(names: list[str], among: list[str]) -> list[int] | None:
    """Find each name's row, if each has exactly one."""
    times, rows = Counter(among), {name: i for i, name in enumerate(among)}
    return [rows[name] for name in names] if all(times[name] == 1 for name in names) else None


def index_fault(names: list[str], index: list[str]) -> str:
    """Say why these names have no row each."""
    present = set(index)
    lacking = [name for name in names if name not in present]
    return f"lacks {some(lacking)}" if lacking else "names a sample twice"
