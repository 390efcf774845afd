"""Numbers and lists for the reader. Only 0 reads as 0, only 1 as 1, and undefined as neither."""

from collections.abc import Sequence
from itertools import chain, groupby

from coassign.errors import listed as listed

UNDEFINED = "undefined"


def number(value: float | None, digits: int = 3, limits: Sequence[float] = ()) -> str:
    """With so many significant digits, or more where it would round to one of the `limits`."""
    if value is None or value != value:
        return UNDEFINED
    if 10**digits - 1 <= abs(value) < 1e9:
        return f"{value:,.0f}"
    return _rounded(value, digits, "g", limits)


def share(value: float | None, limits: Sequence[float] = ()) -> str:
    """With two decimals, which line up in a column."""
    if value is None or value != value:
        return UNDEFINED
    return f"{value:.1g}" if 0 < abs(value) < 0.005 else _rounded(value + 0.0, 2, "f", limits)


def percent(value: float) -> str:
    """A share in whole percent, unless that would pass for none or for all."""
    if 0 < value < 0.005:
        return f"{100 * value:.1g}%"
    return f"{100 * float(_rounded(value, 2, 'f')):.10g}%"


def _rounded(value: float, digits: int, kind: str, limits: Sequence[float] = ()) -> str:
    text = f"{value:.{digits}{kind}}"
    # What differs from a limit by round-off alone is that limit.
    if float(text) in (-1, 1, *limits) and abs(float(text) - value) > 1e-12:
        return _rounded(value, digits + 1, kind, limits)
    return text


def span(ks: Sequence[int]) -> str:
    """As in "2 to 8", or "2, 4 to 8 and 12" where there are gaps."""
    runs = [[k for _, k in run] for _, run in groupby(enumerate(ks), lambda x: x[1] - x[0])]
    parts = ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run) for run in runs)
    return listed(chain(*parts))
