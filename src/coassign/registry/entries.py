"""The kinds of registry entry."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from typing import Any, Literal, TypeVar

REQUIRED: Any = ...


@dataclass(frozen=True)
class Option:
    """A keyword argument of an entry's function that a config may set."""

    name: str
    type: Any
    default: Any
    meaning: str
    _: KW_ONLY
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Entry:
    """Something that a config can name, described without importing its code."""

    name: str
    function: str
    """`module:name`, below the `coassign` package."""
    meaning: str
    _: KW_ONLY
    source: str = ""
    options: tuple[Option, ...] = ()

    def load(self) -> Callable[..., Any]:
        """Import the function, which may bring NumPy or numba with it."""
        module, name = self.function.split(":")
        return getattr(import_module(f"coassign.{module}"), name)


@dataclass(frozen=True, kw_only=True)
class Algorithm(Entry):
    """A way to cluster, with what the workflow must know before it runs."""

    seeks: Literal["compactness", "connectedness", "parts", "unknown"] = "compactness"
    """Algorithms that seek the same tend to agree, so their agreement is little evidence."""
    any_distance: bool = False
    """It sees distances alone, so it takes each of them, and missing values too."""
    correlations: bool = False
    """Short of any distance, it takes those that are angles between vectors."""
    any_axes: bool = True
    """Rotating or shifting the data changes nothing."""
    is_random: bool = True
    """Its fits draw random numbers."""
    effort: float = 1
    """The time of a fit over that of k-means, roughly. A job's time limit follows from it."""


@dataclass(frozen=True, kw_only=True)
class Index(Entry):
    """A score of a solution that uses no known classes."""

    title: str
    type: str
    better: Literal["higher", "lower"]
    range: str
    bias: str
    needs: Literal[
        "partition", "ranked", "labels", "with_finest", "tree", "runs", "alignment", "refits"
    ] = "partition"
    any_axes: bool = True
    scheme: str | None = None
    """The one resampling scheme under which it is defined."""


@dataclass(frozen=True, kw_only=True)
class ExternalIndex(Entry):
    """A score of a partition against known classes."""

    best: float
    linear_in_pairs: bool
    """Its expectation under shuffled labels then has a formula."""


@dataclass(frozen=True, kw_only=True)
class NullModel(Entry):
    """A way to draw data without clusters. `caution` says what else can beat it."""

    caution: str


AnyEntry = TypeVar("AnyEntry", bound=Entry)


def by_name(*entries: AnyEntry) -> dict[str, AnyEntry]:
    """A registry, in the order that the tables and the manual follow."""
    return {entry.name: entry for entry in entries}


def index_type(type: str, module: str, **usual: Any) -> Callable[..., Index]:
    """Make the entries of one type of index, each named as its function in the module."""

    def entry(name: str, meaning: str, **own: Any) -> Index:
        return Index(name, f"{module}:{name}", meaning, type=type, **usual | own)

    return entry
